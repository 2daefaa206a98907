//! One thread's share of a level: the hot loop.

use super::findings::Hit;
use super::world::{Job, World, append};
use crate::End;
use crate::context::{Context, Fallible};
use crate::cycles::Draft;
use crate::store::{Batch, Id, Shortage, Store};
use pml_memory::{Budget, Stack};
use pml_system::{Expander, Expansion, Flags};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// The room that a batch lacked.
pub struct Refusal {
    pub shortage: Shortage,
    pub graph_words: usize,
}

/// What a worker hands to the calling thread.
pub struct Report {
    pub found: Vec<Range<Id>>,
    pub new_states: u64,
    pub hits: Vec<Hit>,
    pub unfinished: Option<Range<Id>>,
    pub refused: Option<Refusal>,
    pub failure: Option<End>,
    /// For each batch that found states, the first of them and the first state expanded. It
    /// stands in for a parent of each state, and ascends.
    pub origins: Stack<[Id; 2]>,
}

impl Report {
    pub fn new(budget: &Budget) -> Report {
        Report {
            found: Vec::new(),
            new_states: 0,
            hits: Vec::new(),
            unfinished: None,
            refused: None,
            failure: None,
            origins: Stack::new(budget),
        }
    }
}

pub struct Worker<'a> {
    context: Context<'a>,
    pub expander: Box<dyn Expander + 'a>,
    state: Vec<u64>,
    expansion: Expansion,
    batch: Batch,
    draft: Draft,
}

impl<'a> Worker<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Worker {
            context,
            expander: context.expander(),
            state: context.initial().to_vec(),
            expansion: Expansion::new(context.shape()),
            batch: Batch::new(context.shape().record_words()),
            draft: Draft::new(context.shape()),
        }
    }

    /// Works until the job is done or the slice is over.
    pub fn work(&mut self, world: &World, report: &mut Report) {
        match world.job {
            Job::Expand => self.expand_level(world, report),
            Job::Index => {
                while self.context.check_stop().is_ok()
                    && !world.pause.load(Relaxed)
                    && let Some(ids) = world.unindexed.take()
                {
                    world.store.index(ids);
                }
            }
        }
    }

    fn expand_level(&mut self, world: &World, report: &mut Report) {
        while !world.pause.load(Relaxed)
            && let Some(mut ids) = world.work.take()
        {
            let mut transitions = 0;
            let allowed = world
                .pause_at
                .saturating_sub(world.transitions.load(Relaxed));
            let mut pause = false;
            while !ids.is_empty() && !pause {
                match self.expand_batch(world, &mut ids, report) {
                    Ok(successors) => transitions += successors as u64,
                    Err(end) => report.failure = Some(end),
                }
                pause = transitions >= allowed
                    || report.failure.is_some()
                    || report.refused.is_some()
                    || !report.hits.is_empty();
            }
            world.transitions.fetch_add(transitions, Relaxed);
            if pause {
                report.unfinished = (!ids.is_empty()).then_some(ids);
                world.pause.store(true, Relaxed);
                return;
            }
        }
    }

    /// Expands the first few of `ids` and takes them off, unless room is refused. Returns the
    /// number of their successors.
    #[inline(always)]
    fn expand_batch(
        &mut self,
        world: &World,
        ids: &mut Range<Id>,
        report: &mut Report,
    ) -> Fallible<usize> {
        let (store, batch) = (&world.store, &mut self.batch);
        batch.clear();
        self.draft.clear();
        let mut id = ids.start;
        while id < ids.end && !batch.is_full() {
            self.context.check_stop()?;
            store.read(id, &mut self.state);
            let expansion = &mut self.expansion;
            self.expander.expand(&self.state, expansion)?;
            if !(expansion.here | expansion.next).is_empty() {
                world.open.note(id, expansion, &mut report.hits);
            }
            if world.graph.is_some() {
                self.draft.add(id, expansion);
            }
            batch.extend(expansion.successors.words());
            id += 1;
        }
        report.origins.reserve(1)?;
        let graph = world.graph.as_ref();
        let admitted = store.admit(batch);
        if !(graph.is_none_or(|graph| graph.admit(&mut self.draft, batch.records())) && admitted) {
            report.hits.clear();
            report.refused = Some(Refusal {
                shortage: batch.shortage(),
                graph_words: self.draft.words(),
            });
            return Ok(0);
        }
        let new = store.insert(batch);
        if let Some(graph) = graph {
            graph.insert(&mut self.draft, batch, world.depth);
        }
        if !new.is_empty() {
            report.origins.push([new.start, ids.start])?;
            report.new_states += new.len() as u64;
            append(&mut report.found, new);
        }
        ids.start = id;
        Ok(batch.ids().len())
    }

    /// The first state from `first` on that has `child` as a successor, and the successor's index.
    pub fn find_parent(&mut self, store: &Store, child: Id, first: Id) -> Fallible<(Id, u32)> {
        let mut target = self.state.clone();
        store.read(child, &mut target);
        for parent in first..store.id_bound() as Id {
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
        from: Id,
        edge: u32,
        to: Id,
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
