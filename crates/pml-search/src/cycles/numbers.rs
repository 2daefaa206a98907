//! An array of signed numbers, in four bytes each while they fit, and else in five.

use crate::context::Fallible;
use pml_memory::{Array, Budget};
use std::sync::atomic::{AtomicI8, AtomicU32, Ordering::Relaxed};

/// Threads may set different numbers at once.
pub struct Numbers {
    low: Array<AtomicU32>,
    /// Empty, or as long as `low`.
    high: Array<AtomicI8>,
}

impl Numbers {
    pub fn new(budget: &Budget) -> Numbers {
        Numbers {
            low: Array::new(budget),
            high: Array::new(budget),
        }
    }

    /// Makes room for `len` numbers whose size is at most `largest`. None so far may be negative.
    pub fn grow_to(&mut self, len: usize, largest: u64) -> Fallible<()> {
        let len = len.max(self.low.len());
        if largest > i32::MAX as u64 || !self.high.is_empty() {
            self.high.grow_to(len)?;
        }
        Ok(self.low.grow_to(len)?)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.low.len()
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> i64 {
        let low = self.low[at].load(Relaxed);
        match self.high.get(at) {
            None => i64::from(low as i32),
            Some(high) => i64::from(high.load(Relaxed)) << 32 | i64::from(low),
        }
    }

    #[inline(always)]
    pub fn set(&self, at: usize, number: i64) {
        self.low[at].store(number as u32, Relaxed);
        if let Some(high) = self.high.get(at) {
            high.store((number >> 32) as i8, Relaxed);
        }
    }

    pub fn bytes(&self) -> usize {
        self.low.bytes() + self.high.bytes()
    }
}
