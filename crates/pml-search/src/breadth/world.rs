//! What the workers share: the store, the recorded graph and the queue.

use super::findings::Open;
use super::worker::{Refusal, Report};
use crate::Query;
use crate::context::{Context, Fallible};
use crate::cycles::Graph;
use crate::store::{Id, Store};
use crossbeam_utils::CachePadded;
use std::ops::Range;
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
pub struct Work {
    ranges: Vec<Range<Id>>,
    taken: CachePadded<AtomicUsize>,
}

impl Work {
    #[inline]
    pub fn take(&self) -> Option<Range<Id>> {
        self.ranges.get(self.taken.fetch_add(1, Relaxed)).cloned()
    }

    pub fn is_done(&self) -> bool {
        self.taken.load(Relaxed) >= self.ranges.len()
    }

    fn put_back(&mut self, rest: Range<Id>) {
        let taken = self.taken.get_mut();
        *taken = self.ranges.len().min(*taken) - 1;
        self.ranges[*taken] = rest;
    }

    fn refill(&mut self, ranges: impl IntoIterator<Item = Range<Id>>, most: usize) {
        self.ranges.clear();
        *self.taken.get_mut() = 0;
        for range in ranges {
            let part = |start: Id| start..range.end.min(start + most as Id);
            self.ranges.extend(range.clone().step_by(most).map(part));
        }
    }
}

pub struct World {
    pub store: Store,
    pub graph: Option<Graph>,
    pub job: Job,
    /// The level that is being expanded, and its depth.
    pub work: Work,
    pub depth: u32,
    next_level: Vec<Range<Id>>,
    pub unindexed: Work,
    pub open: Open,
    pub transitions: CachePadded<AtomicU64>,
    /// The slice ends at this many transitions, or when a worker sets `pause`.
    pub pause_at: u64,
    pub pause: AtomicBool,
}

impl World {
    pub fn new(context: Context, query: &Query) -> Fallible<World> {
        let store = Store::new(context.budget(), context.initial())?;
        let graph = |fairness| Graph::new(context.budget(), fairness, store.capacity());
        let mut work = Work::default();
        work.refill(std::iter::once(0..1), 1);
        Ok(World {
            graph: query.cycles.map(graph).transpose()?,
            store,
            job: Job::Expand,
            work,
            depth: 0,
            next_level: Vec::new(),
            unindexed: Work::default(),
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
            self.work.put_back(rest);
        }
    }

    /// Starts the next level, and returns its number of states.
    pub fn descend(&mut self) -> usize {
        let states = self.next_level.iter().map(Range::len).sum();
        self.work
            .refill(self.next_level.drain(..), EXPANDED_AT_ONCE);
        self.depth += 1;
        states
    }

    /// Returns the ids that must be indexed again.
    pub fn make_room(&mut self, refusal: &Refusal) -> Fallible<Range<Id>> {
        let Some(graph) = &mut self.graph else {
            return self.store.make_room(&refusal.shortage, 0.0);
        };
        let bytes_per_node = graph.bytes_per_node(self.store.id_bound());
        let unindexed = self.store.make_room(&refusal.shortage, bytes_per_node)?;
        graph.make_room(self.store.capacity(), refusal.graph_words)?;
        Ok(unindexed)
    }

    pub fn plan_indexing(&mut self, ids: Range<Id>) {
        self.unindexed.refill([ids], INDEXED_AT_ONCE);
    }
}

/// Adds a range to a list, joining it to the last if they touch.
#[inline]
pub fn append(ranges: &mut Vec<Range<Id>>, range: Range<Id>) {
    match ranges.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => ranges.push(range),
    }
}
