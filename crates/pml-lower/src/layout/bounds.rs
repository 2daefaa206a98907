//! A quick way to pass most states as well formed, for a cluster, which validates each that it stores.

use crate::{Encoding, ProcessLayout, Slot};
use std::ops::Range;

/// Invariant: a state within them is valid. One that is not may be valid too.
pub struct Bounds {
    words: usize,
    /// Each pid's counter, and its values at a location.
    counters: Vec<(Slot, Range<u32>)>,
    others: Vec<(Slot, Range<u32>)>,
}

impl Bounds {
    /// None with a pool, where what a slot means depends on the state.
    pub fn new(encoding: &Encoding) -> Option<Self> {
        let (facts, layout) = (&encoding.facts, &encoding.layout);
        if layout.pool.is_some() {
            return None;
        }
        let locations = |process: &ProcessLayout| {
            let instance = &process.instances[0];
            let (start, count) = (
                instance.counters.start,
                facts.ranked(instance.proctype).len(),
            );
            (process.counter, start..start + count as u32)
        };
        let traces = (layout.traces.iter())
            .map(|&(trace, counter)| (counter, 0..facts.ranked(trace).len() as u32));
        let lengths = (layout.channels.iter())
            .filter_map(|it| Some((it.slots().next()?, 0..it.ty.capacity + 1)));
        let others = (layout
            .claim
            .iter()
            .map(locations)
            .chain(traces)
            .chain(lengths))
        .chain((layout.observer).map(|it| (it, 0..encoding.setup.observer_states)))
        .chain(layout.divergence.map(|it| (it, 0..1)));
        Some(Self {
            words: layout.state_words,
            counters: layout.processes.iter().map(locations).collect(),
            others: others.collect(),
        })
    }

    #[inline]
    pub fn admit(&self, state: &[u64]) -> bool {
        let is_within = |(slot, range): &(Slot, Range<u32>)| {
            (slot.read(state) as u32).wrapping_sub(range.start) < range.end - range.start
        };
        // The pids in use come first.
        let mut absent = self.counters.iter().skip_while(|it| is_within(it));
        state.len() == self.words
            && absent.all(|(slot, _)| slot.read(state) == 0)
            && self.others.iter().all(is_within)
    }
}
