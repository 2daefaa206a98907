//! One thread's share of a level: the hot loop.

use super::hints::Hint;
use super::report::{Refusal, Report, append};
use super::space::{Drawing, Job, StateSpace};
use crate::End;
use crate::archive::{Lookup, Reader};
use crate::context::{Context, Fallible};
use crate::cycles::{GraphBatch, Tally};
use crate::id::{IdRange, StateId};
use crate::store::{Batch, Shortage, Store};
use pml_system::{Expander, Expansion, Flags, Records};
use std::sync::atomic::Ordering::Relaxed;

pub struct Worker<'a> {
    context: Context<'a>,
    pub expander: Box<dyn Expander + 'a>,
    state: Vec<u64>,
    /// The next few to expand, which are unpacked together.
    states: Vec<u64>,
    expansion: Expansion,
    batch: Batch,
    graph_batch: GraphBatch,
    lookup: Lookup,
    /// For a graph that is drawn on ranks.
    has_drawn: bool,
    reader: Reader,
    targets: Vec<StateId>,
}

impl<'a> Worker<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Worker {
            context,
            expander: context.expander(),
            state: context.initial().to_vec(),
            states: Vec::new(),
            expansion: Expansion::new(context.shape()),
            batch: Batch::new(context.shape().record_words()),
            graph_batch: GraphBatch::new(context.shape()),
            lookup: Lookup::default(),
            has_drawn: false,
            reader: Reader::default(),
            targets: Vec::new(),
        }
    }

    /// Works until the job is done or the slice is over.
    pub fn work(&mut self, space: &StateSpace, report: &mut Report) {
        match space.job {
            Job::Expand => self.expand_level(space, report, Self::expand_batch),
            Job::Draw => {
                if !std::mem::replace(&mut self.has_drawn, true) {
                    self.graph_batch.forget_block();
                }
                self.expand_level(space, report, Self::draw_batch);
            }
            Job::Index => {
                while self.context.check_stop().is_ok()
                    && !space.pause.load(Relaxed)
                    && let Some(ids) = space.unindexed.take()
                {
                    space.store.index(ids);
                }
            }
        }
    }

    fn expand_level(
        &mut self,
        space: &StateSpace,
        report: &mut Report,
        batch: impl Fn(&mut Self, &StateSpace, &mut IdRange, &mut Report) -> Fallible<usize>,
    ) {
        while !space.pause.load(Relaxed)
            && let Some(mut ids) = space.frontier.take()
        {
            let mut transitions = 0;
            let allowed = space
                .pause_at
                .saturating_sub(space.transitions.load(Relaxed));
            let mut pause = false;
            while !ids.is_empty() && !pause {
                match batch(self, space, &mut ids, report) {
                    Ok(successors) => transitions += successors as u64,
                    Err(end) => report.failure = Some(end),
                }
                pause = transitions >= allowed
                    || report.failure.is_some()
                    || report.refused.is_some()
                    || !report.hits.is_empty();
            }
            space.transitions.fetch_add(transitions, Relaxed);
            if pause {
                report.unfinished = (!ids.is_empty()).then_some(ids);
                space.pause.store(true, Relaxed);
                return;
            }
        }
    }

    /// Expands the first few of `ids` and takes them off, unless room is refused. Returns the
    /// number of their successors.
    #[inline(always)]
    fn expand_batch(
        &mut self,
        space: &StateSpace,
        ids: &mut IdRange,
        report: &mut Report,
    ) -> Fallible<usize> {
        let (store, batch) = (&space.store, &mut self.batch);
        batch.clear();
        self.graph_batch.clear();
        let (mut rest, mut tally) = (ids.clone(), Tally::default());
        let mut unread = rest.clone();
        let mut states = [].chunks_exact(self.state.len());
        while !batch.is_full()
            && let Some(id) = rest.next()
        {
            let state = match states.next() {
                Some(state) => state,
                None => {
                    store.read_some(&mut unread, &mut self.states);
                    states = self.states.chunks_exact(self.state.len());
                    states.next().expect("an id was left")
                }
            };
            if space.is_stale(id) {
                continue;
            }
            self.context.check_stop()?;
            let expansion = &mut self.expansion;
            self.expander.expand(state, expansion)?;
            if !(expansion.here | expansion.next).is_empty() {
                space.open.note(id, expansion, &mut report.hits);
            }
            if space.graph.is_some() {
                self.graph_batch
                    .add(id, expansion.successors.end(), expansion);
            } else if let Drawing::Postponed(_) = space.drawing {
                tally.count(&expansion.successors);
            }
            batch.extend(expansion.successors.words());
        }
        let (graph, lacks_hint) = (space.graph.as_ref(), report.hints.reserve(1).is_err());
        let admitted = store.admit(batch) && !lacks_hint;
        if !(graph.is_none_or(|graph| graph.admit(&mut self.graph_batch, batch.records()))
            && admitted)
        {
            report.hits.clear();
            report.refused = Some(Refusal {
                shortage: batch.shortage(),
                graph_words: self.graph_batch.words(),
                lacks_hint,
            });
            return Ok(0);
        }
        let new = store.insert(batch);
        if let Some(graph) = graph {
            graph.insert(&mut self.graph_batch, batch.records(), batch.ids());
        }
        if !new.is_empty() {
            (report.hints).push(Hint::new(new.start(), ids.start(), space.depth + 1))?;
            report.new_states += match &space.compact {
                Some(compact) => compact.sift(store, new.clone(), &mut self.lookup),
                None => new.len(),
            };
            append(&mut report.found, new);
        }
        report.tally.add(tally);
        report.has_advanced = true;
        *ids = rest;
        Ok(batch.ids().len())
    }

    /// Like `expand_batch`, for states that are all in the archive. It only records their edges.
    fn draw_batch(
        &mut self,
        space: &StateSpace,
        ids: &mut IdRange,
        report: &mut Report,
    ) -> Fallible<usize> {
        let (archive, graph) =
            (space.ranked().zip(space.graph.as_ref())).expect("it is being drawn");
        let (shape, mut rest) = (self.context.shape(), ids.clone());
        self.batch.clear();
        self.graph_batch.clear();
        while !self.batch.is_full()
            && let Some(id) = rest.next()
        {
            self.context.check_stop()?;
            self.read(space, id);
            self.expander.expand(&self.state, &mut self.expansion)?;
            let before = self.batch.records().len();
            for record in self.expansion.successors.iter() {
                if shape.label(record).has(Flags::CYCLIC) {
                    self.batch.extend(record);
                }
            }
            let words = self.batch.records().len() - before;
            self.graph_batch.add(id, words, &self.expansion);
        }
        let records = self.batch.records();
        if !graph.admit(&mut self.graph_batch, records) {
            report.refused = Some(Refusal {
                shortage: Shortage::default(),
                graph_words: self.graph_batch.words(),
                lacks_hint: false,
            });
            return Ok(0);
        }
        if !(space.store).pack(records, shape.record_words(), &mut self.lookup.keys) {
            return Err(End::IMPURE);
        }
        archive.look_up(&mut self.lookup);
        self.targets.clear();
        for rank in &self.lookup.ranks {
            (self.targets).push(StateId::from_index(rank.ok_or(End::IMPURE)?));
        }
        graph.insert(&mut self.graph_batch, records, &self.targets);
        *ids = rest;
        Ok(self.targets.len())
    }

    #[inline]
    pub fn read(&mut self, space: &StateSpace, id: StateId) -> &[u64] {
        match space.ranked() {
            Some(archive) => {
                let (key, _) = self.reader.read(archive, id.index());
                space.store.unpack(key, &mut self.state);
            }
            None => space.store.read(id, &mut self.state),
        }
        &self.state
    }

    /// The state with this key, and its successors.
    pub fn expand_key(&mut self, store: &Store, key: &[u64]) -> Fallible<(&[u64], &Records)> {
        store.unpack(key, &mut self.state);
        self.expander.expand(&self.state, &mut self.expansion)?;
        Ok((&self.state, &self.expansion.successors))
    }

    /// The first state from `first` on that has `child` as a successor, and the successor's index.
    pub fn find_parent(
        &mut self,
        space: &StateSpace,
        child: StateId,
        first: StateId,
    ) -> Fallible<(StateId, u32)> {
        let target = self.read(space, child).to_vec();
        let later = IdRange::new(first.index()..space.store.id_bound());
        for parent in later.filter(|&id| !space.is_stale(id)) {
            self.read(space, parent);
            self.expander.expand(&self.state, &mut self.expansion)?;
            let mut records = self.expansion.successors.iter();
            if let Some(index) = records.position(|record| record.starts_with(&target)) {
                return Ok((parent, index as u32));
            }
        }
        Err(End::IMPURE)
    }

    /// The index among the successors of `from` of the one that the graph has as this edge.
    pub fn cyclic_successor(
        &mut self,
        space: &StateSpace,
        from: StateId,
        edge: u32,
        to: StateId,
    ) -> Fallible<u32> {
        self.read(space, from);
        self.expander.expand(&self.state, &mut self.expansion)?;
        self.read(space, to);
        let (shape, records) = (self.context.shape(), self.expansion.successors.iter());
        let mut cyclic =
            (records.zip(0..)).filter(|(record, _)| shape.label(record).has(Flags::CYCLIC));
        match cyclic.nth(edge as usize) {
            Some((record, index)) if record.starts_with(&self.state) => Ok(index),
            _ => Err(End::IMPURE),
        }
    }
}
