//! Keys, end to end in the order of their ids.
//!
//! A key is handled as 64-bit words and kept as 32-bit units. In a function with a parameter `W`,
//! that is the width in units, known at compile time, or else `ANY`.

use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::id::StateId;
use pml_memory::sync::{Array, AtomicU32};
use pml_memory::{Budget, Shrinking};
use std::sync::atomic::Ordering::Relaxed;

pub const ANY: usize = 0;

pub struct Arena {
    units: Array<AtomicU32>,
    width: usize,
}

impl Arena {
    pub fn new(budget: &Budget) -> Arena {
        let units = Array::new(budget);
        Arena { units, width: 1 }
    }

    pub fn into_shrinking(self) -> Shrinking {
        self.units.into_shrinking()
    }

    pub fn bytes(&self) -> usize {
        self.units.bytes()
    }

    #[inline(always)]
    pub fn width<const W: usize>(&self) -> usize {
        if W == ANY { self.width } else { W }
    }

    #[inline(always)]
    pub fn key_words<const W: usize>(&self) -> usize {
        self.width::<W>().div_ceil(2)
    }

    #[inline(always)]
    fn units<const W: usize>(&self, id: StateId) -> &[AtomicU32] {
        let width = self.width::<W>();
        &self.units[id.index() * width..id.index() * width + width]
    }

    #[inline(always)]
    pub fn prefetch<const W: usize>(&self, id: StateId) {
        let start = (self.units.as_ptr()).wrapping_add(id.index() * self.width::<W>());
        prefetch(start);
        if !matches!(W, 1 | 2 | 4) {
            prefetch(start.wrapping_add(self.width::<W>() - 1));
        }
    }

    #[inline(always)]
    pub fn key<const W: usize>(&self, id: StateId) -> impl Iterator<Item = u64> {
        let units = self.units::<W>(id);
        let unit = |i: usize| units.get(i).map_or(0, |unit| u64::from(unit.load(Relaxed)));
        (0..self.key_words::<W>()).map(move |word| unit(2 * word) | unit(2 * word + 1) << 32)
    }

    #[inline(always)]
    pub fn holds<const W: usize>(&self, id: StateId, key: &[u64]) -> bool {
        let words = self.key::<W>(id).zip(key);
        words.fold(0, |difference, (stored, word)| difference | stored ^ word) == 0
    }

    #[inline(always)]
    pub fn write<const W: usize>(&self, id: StateId, key: &[u64]) {
        for (i, unit) in self.units::<W>(id).iter().enumerate() {
            unit.store((key[i / 2] >> (i % 2 * 32)) as u32, Relaxed);
        }
    }

    pub fn erase(&self, id: StateId) {
        for unit in self.units::<ANY>(id) {
            unit.store(0, Relaxed);
        }
    }

    /// Makes room for `capacity` keys of `width`, and pads the first `len` to it with zeros.
    pub fn reshape(&mut self, len: usize, capacity: usize, width: usize) -> Fallible<()> {
        self.units.grow_to(capacity * width)?;
        let old = std::mem::replace(&mut self.width, width);
        if old < width {
            let units = &*self.units;
            for id in (0..len).rev() {
                for i in (0..width).rev() {
                    let unit = if i < old {
                        units[id * old + i].load(Relaxed)
                    } else {
                        0
                    };
                    units[id * width + i].store(unit, Relaxed);
                }
            }
        }
        Ok(())
    }
}
