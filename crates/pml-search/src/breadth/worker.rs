//! One thread's share of a level: the hot loop.

use super::report::{ParentHint, Refusal, Report, append};
use super::space::{Job, StateSpace};
use crate::End;
use crate::context::{Context, Fallible};
use crate::cycles::GraphBatch;
use crate::id::{IdRange, StateId};
use crate::store::{Batch, Store};
use pml_system::{Expander, Expansion, Flags};
use std::sync::atomic::Ordering::Relaxed;

pub struct Worker<'a> {
    context: Context<'a>,
    pub expander: Box<dyn Expander + 'a>,
    state: Vec<u64>,
    expansion: Expansion,
    batch: Batch,
    graph_batch: GraphBatch,
}

impl<'a> Worker<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Worker {
            context,
            expander: context.expander(),
            state: context.initial().to_vec(),
            expansion: Expansion::new(context.shape()),
            batch: Batch::new(context.shape().record_words()),
            graph_batch: GraphBatch::new(context.shape()),
        }
    }

    /// Works until the job is done or the slice is over.
    pub fn work(&mut self, space: &StateSpace, report: &mut Report) {
        match space.job {
            Job::Expand => self.expand_level(space, report),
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

    fn expand_level(&mut self, space: &StateSpace, report: &mut Report) {
        while !space.pause.load(Relaxed)
            && let Some(mut ids) = space.frontier.take()
        {
            let mut transitions = 0;
            let allowed = space
                .pause_at
                .saturating_sub(space.transitions.load(Relaxed));
            let mut pause = false;
            while !ids.is_empty() && !pause {
                match self.expand_batch(space, &mut ids, report) {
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
        let mut rest = ids.clone();
        while !batch.is_full()
            && let Some(id) = rest.next()
        {
            self.context.check_stop()?;
            store.read(id, &mut self.state);
            let expansion = &mut self.expansion;
            self.expander.expand(&self.state, expansion)?;
            if !(expansion.here | expansion.next).is_empty() {
                space.open.note(id, expansion, &mut report.hits);
            }
            if space.graph.is_some() {
                self.graph_batch.add(id, expansion);
            }
            batch.extend(expansion.successors.words());
        }
        report.parent_hints.reserve(1)?;
        let graph = space.graph.as_ref();
        let admitted = store.admit(batch);
        if !(graph.is_none_or(|graph| graph.admit(&mut self.graph_batch, batch.records()))
            && admitted)
        {
            report.hits.clear();
            report.refused = Some(Refusal {
                shortage: batch.shortage(),
                graph_words: self.graph_batch.words(),
            });
            return Ok(0);
        }
        let new = store.insert(batch);
        if let Some(graph) = graph {
            graph.insert(&mut self.graph_batch, batch, space.depth);
        }
        if !new.is_empty() {
            report.parent_hints.push(ParentHint {
                first_found: new.start(),
                first_expanded: ids.start(),
            })?;
            report.new_states += new.len() as u64;
            append(&mut report.found, new);
        }
        *ids = rest;
        Ok(batch.ids().len())
    }

    /// The first state from `first` on that has `child` as a successor, and the successor's index.
    pub fn find_parent(
        &mut self,
        store: &Store,
        child: StateId,
        first: StateId,
    ) -> Fallible<(StateId, u32)> {
        let mut target = self.state.clone();
        store.read(child, &mut target);
        for parent in IdRange::new(first.index()..store.id_bound()) {
            store.read(parent, &mut self.state);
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
        store: &Store,
        from: StateId,
        edge: u32,
        to: StateId,
    ) -> Fallible<u32> {
        store.read(from, &mut self.state);
        self.expander.expand(&self.state, &mut self.expansion)?;
        store.read(to, &mut self.state);
        let (shape, records) = (self.context.shape(), self.expansion.successors.iter());
        let mut cyclic =
            (records.zip(0..)).filter(|(record, _)| shape.label(record).has(Flags::CYCLIC));
        match cyclic.nth(edge as usize) {
            Some((record, index)) if record.starts_with(&self.state) => Ok(index),
            _ => Err(End::IMPURE),
        }
    }
}
