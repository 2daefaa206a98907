//! A set of nodes that threads may share.

use crate::context::Fallible;
use crate::id::StateId;
use pml_memory::{Array, Budget};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A set of ids that starts with all those from a bound on.
pub struct NodeSet(Array<AtomicU64>);

impl NodeSet {
    pub fn new(budget: &Budget, bound: usize) -> Fallible<NodeSet> {
        let mut words = Array::zeroed(budget, bound / 64 + 1)?;
        words[bound / 64] = AtomicU64::new(u64::MAX << (bound % 64));
        Ok(NodeSet(words))
    }

    #[inline(always)]
    pub fn contains(&self, id: StateId) -> bool {
        let word = self.0.get(id.index() / 64);
        word.is_none_or(|word| word.load(Relaxed) >> (id.index() % 64) & 1 != 0)
    }

    /// Threads that insert at once may undo each other's insertions, but add nothing else.
    #[inline(always)]
    pub fn insert(&self, id: StateId) {
        let word = &self.0[id.index() / 64];
        word.store(word.load(Relaxed) | 1 << (id.index() % 64), Relaxed);
    }
}
