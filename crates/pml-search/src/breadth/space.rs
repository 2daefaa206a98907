//! What the workers share: the store, the archive, the recorded graph and the queue.

use super::compact::Compact;
use super::report::{Refusal, Report, append};
use super::witnesses::Open;
use crate::archive::{Archive, Entries};
use crate::context::{Context, Fallible};
use crate::cycles::{Graph, Tally};
use crate::id::{IdRange, StateId};
use crate::store::Store;
use crate::{End, Query};
use crossbeam_utils::CachePadded;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The most ids that a worker takes at once, to expand and to index.
const EXPANDED_AT_ONCE: usize = 256;
const INDEXED_AT_ONCE: usize = 16_384;

#[derive(Clone, Copy)]
pub enum Job {
    Expand,
    Index,
    Draw,
}

/// Where the graph of a search for cycles stands.
#[derive(Clone, Copy)]
pub enum Drawing {
    /// If there is one, it is recorded as states are expanded, and its nodes are the store's ids.
    Ids,
    /// It was dropped. Of the edges until then, the tally has only whether one accepts.
    Postponed(Tally),
    /// Every state is in the archive, and an id is a rank there.
    Ranks,
}

/// Ranges of ids, each of which goes to one worker.
#[derive(Default)]
pub struct WorkQueue {
    ranges: Vec<IdRange>,
    taken: CachePadded<AtomicUsize>,
}

impl WorkQueue {
    #[inline]
    pub fn take(&self) -> Option<IdRange> {
        self.ranges.get(self.taken.fetch_add(1, Relaxed)).cloned()
    }

    pub fn is_done(&self) -> bool {
        self.taken.load(Relaxed) >= self.ranges.len()
    }

    fn put_back(&mut self, rest: IdRange) {
        let taken = self.taken.get_mut();
        *taken = self.ranges.len().min(*taken) - 1;
        self.ranges[*taken] = rest;
    }

    fn refill(&mut self, ranges: impl IntoIterator<Item = IdRange>, most: usize) {
        self.ranges.clear();
        *self.taken.get_mut() = 0;
        for range in ranges {
            self.ranges.extend(range.chunks(most));
        }
    }
}

/// The part of the state space that is known so far.
pub struct StateSpace {
    pub store: Store,
    pub compact: Option<Compact>,
    pub graph: Option<Graph>,
    pub drawing: Drawing,
    pub job: Job,
    /// The level that is being expanded, and its depth.
    pub frontier: WorkQueue,
    pub depth: u32,
    next_level: Vec<IdRange>,
    pub next_level_states: usize,
    /// The ids of states that left the store and came back to be expanded, in ascending order.
    pub reloaded: Vec<IdRange>,
    pub unindexed: WorkQueue,
    pub open: Open,
    pub transitions: CachePadded<AtomicU64>,
    /// The slice ends at this many transitions, or when a worker sets `pause`.
    pub pause_at: u64,
    pub pause: AtomicBool,
}

impl StateSpace {
    pub fn new(context: Context, query: &Query) -> Fallible<StateSpace> {
        let store = Store::new(context.budget(), context.initial())?;
        let graph = |fairness| Graph::new(context, fairness, store.capacity());
        let mut frontier = WorkQueue::default();
        frontier.refill([IdRange::new(0..1)], 1);
        Ok(StateSpace {
            graph: query.cycles.map(graph).transpose()?,
            drawing: Drawing::Ids,
            store,
            compact: None,
            job: Job::Expand,
            frontier,
            depth: 0,
            next_level: Vec::new(),
            next_level_states: 0,
            reloaded: Vec::new(),
            unindexed: WorkQueue::default(),
            open: Open::default(),
            transitions: CachePadded::default(),
            pause_at: 0,
            pause: AtomicBool::new(false),
        })
    }

    /// Queues the states that a worker found, and those that it left.
    pub fn collect(&mut self, report: &mut Report) {
        self.next_level_states += std::mem::take(&mut report.new_states);
        if let Drawing::Postponed(tally) = &mut self.drawing {
            tally.add(std::mem::take(&mut report.tally));
        }
        for range in report.found.drain(..) {
            append(&mut self.next_level, range);
        }
        if let Some(rest) = report.unfinished.take() {
            self.frontier.put_back(rest);
        }
    }

    /// Whether the queue is empty, but more of the level waits outside the store.
    pub fn needs_reload(&self) -> bool {
        self.frontier.is_done() && self.compact.as_ref().is_some_and(Compact::level_waits)
    }

    /// Replaces the queue, which is done.
    pub fn queue(&mut self, ids: IdRange) {
        self.frontier.refill([ids], EXPANDED_AT_ONCE);
    }

    /// Takes back states that had left the store, if it has room. The first so many replace the queue,
    /// which is done.
    pub fn requeue(&mut self, entries: &Entries, unexpanded: usize) -> Fallible<()> {
        let ids = self.store.append(entries).ok_or(End::OutOfMemory)?;
        let first = ids.start().index();
        self.reloaded.push(ids);
        self.queue(IdRange::new(first..first + unexpanded));
        Ok(())
    }

    fn is_reloaded(&self, id: StateId) -> bool {
        let earlier = &self.reloaded[..self.reloaded.partition_point(|ids| ids.start() <= id)];
        (earlier.last()).is_some_and(|ids| id.index() < ids.start().index() + ids.len())
    }

    /// Takes the rest of this level and all of the next off the queues.
    pub fn take_unexpanded(&mut self) -> Vec<IdRange> {
        let mut ranges = std::mem::take(&mut self.next_level);
        ranges.extend(std::iter::from_fn(|| self.frontier.take()));
        ranges
    }

    /// Starts the next level, and returns its number of states.
    pub fn descend(&mut self) -> usize {
        self.frontier
            .refill(self.next_level.drain(..), EXPANDED_AT_ONCE);
        if let Some(compact) = &mut self.compact {
            compact.descend();
        }
        self.depth += 1;
        std::mem::take(&mut self.next_level_states)
    }

    #[inline(always)]
    pub fn is_stale(&self, id: StateId) -> bool {
        (self.compact.as_ref()).is_some_and(|compact| compact.is_stale(id))
    }

    /// Whether the state was found as a successor, since the last compaction.
    pub fn has_hint(&self, id: StateId) -> bool {
        id != StateId::INITIAL && !matches!(self.drawing, Drawing::Ranks) && !self.is_reloaded(id)
    }

    /// The archive, if ids are ranks there.
    pub fn ranked(&self) -> Option<&Archive> {
        let compact = self.compact.as_ref()?;
        matches!(self.drawing, Drawing::Ranks).then_some(&compact.archive)
    }

    /// The archive's states, and its bytes.
    pub fn archived(&self) -> (usize, usize) {
        let archive = self.compact.as_ref().map(|compact| &compact.archive);
        archive.map_or((0, 0), |it| (it.len(), it.run().bytes()))
    }

    pub fn postpone_drawing(&mut self) {
        if let Some(graph) = self.graph.take() {
            let accepts = graph.has_accepting_edge();
            self.drawing = Drawing::Postponed(Tally { edges: 0, accepts });
        }
    }

    /// Leaves `hint_bytes` for each further id, and returns the ids that must be indexed again.
    pub fn make_room(&mut self, refusal: &Refusal, hint_bytes: f64) -> Fallible<IdRange> {
        if refusal.lacks_hint {
            return Err(End::OutOfMemory);
        } else if self.compact.is_some() {
            let is_enough = self.store.widen_within_words(&refusal.shortage);
            return is_enough.then(IdRange::default).ok_or(End::OutOfMemory);
        }
        let Some(graph) = &mut self.graph else {
            return self.store.make_room(&refusal.shortage, hint_bytes);
        };
        let other_bytes = hint_bytes + graph.bytes_per_node(self.store.id_bound());
        let unindexed = self.store.make_room(&refusal.shortage, other_bytes)?;
        graph.make_room(self.store.capacity(), refusal.graph_words)?;
        Ok(unindexed)
    }

    pub fn plan_indexing(&mut self, ids: IdRange) {
        self.unindexed.refill([ids], INDEXED_AT_ONCE);
    }
}
