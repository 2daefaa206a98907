//! What the workers share: the store, the recorded graph and the queue.

use super::report::{Refusal, Report, append};
use super::witnesses::Open;
use crate::Query;
use crate::context::{Context, Fallible};
use crate::cycles::Graph;
use crate::id::IdRange;
use crate::store::Store;
use crossbeam_utils::CachePadded;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The most ids that a worker takes at once, to expand and to index.
const EXPANDED_AT_ONCE: usize = 256;
const INDEXED_AT_ONCE: usize = 16_384;

#[derive(Clone, Copy)]
pub enum Job {
    Expand,
    Index,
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
    pub graph: Option<Graph>,
    pub job: Job,
    /// The level that is being expanded, and its depth.
    pub frontier: WorkQueue,
    pub depth: u32,
    next_level: Vec<IdRange>,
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
        let graph = |fairness| Graph::new(context.budget(), fairness, store.capacity());
        let mut frontier = WorkQueue::default();
        frontier.refill([IdRange::new(0..1)], 1);
        Ok(StateSpace {
            graph: query.cycles.map(graph).transpose()?,
            store,
            job: Job::Expand,
            frontier,
            depth: 0,
            next_level: Vec::new(),
            unindexed: WorkQueue::default(),
            open: Open::default(),
            transitions: CachePadded::default(),
            pause_at: 0,
            pause: AtomicBool::new(false),
        })
    }

    /// Queues the states that a worker found, and those that it left.
    pub fn collect(&mut self, report: &mut Report) {
        for range in report.found.drain(..) {
            append(&mut self.next_level, range);
        }
        if let Some(rest) = report.unfinished.take() {
            self.frontier.put_back(rest);
        }
    }

    /// Starts the next level, and returns its number of states.
    pub fn descend(&mut self) -> usize {
        let states = self.next_level.iter().map(IdRange::len).sum();
        self.frontier
            .refill(self.next_level.drain(..), EXPANDED_AT_ONCE);
        self.depth += 1;
        states
    }

    /// Returns the ids that must be indexed again.
    pub fn make_room(&mut self, refusal: &Refusal) -> Fallible<IdRange> {
        let Some(graph) = &mut self.graph else {
            return self.store.make_room(&refusal.shortage, 0.0);
        };
        let bytes_per_node = graph.bytes_per_node(self.store.id_bound());
        let unindexed = self.store.make_room(&refusal.shortage, bytes_per_node)?;
        graph.make_room(self.store.capacity(), refusal.graph_words)?;
        Ok(unindexed)
    }

    pub fn plan_indexing(&mut self, ids: IdRange) {
        self.unindexed.refill([ids], INDEXED_AT_ONCE);
    }
}
