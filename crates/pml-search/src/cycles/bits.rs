//! A set of nodes that threads may share.

use crate::context::Fallible;
use pml_memory::{Array, Budget};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A set of numbers that starts with all those from a bound on.
pub struct Bits(Array<AtomicU64>);

impl Bits {
    pub fn new(budget: &Budget, bound: usize) -> Fallible<Bits> {
        let mut words = Array::zeroed(budget, bound / 64 + 1)?;
        words[bound / 64] = AtomicU64::new(u64::MAX << (bound % 64));
        Ok(Bits(words))
    }

    #[inline(always)]
    pub fn contains(&self, number: u32) -> bool {
        let word = self.0.get(number as usize / 64);
        word.is_none_or(|word| word.load(Relaxed) >> (number % 64) & 1 != 0)
    }

    /// Threads that insert at once may undo each other's insertions, but add nothing else.
    #[inline(always)]
    pub fn insert(&self, number: u32) {
        let word = &self.0[number as usize / 64];
        word.store(word.load(Relaxed) | 1 << (number % 64), Relaxed);
    }
}
