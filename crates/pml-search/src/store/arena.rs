//! Keys, end to end in the order of their ids.
//!
//! A key is handled as 64-bit words and kept as 32-bit units. In a function with a parameter `W`,
//! that is the width in units, known at compile time, or else `ANY`.

use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::id::{IdRange, StateId};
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
        let (pairs, odd) = self.units::<W>(id).as_chunks();
        (pairs.iter().map(|[low, high]| load(low) | load(high) << 32)).chain(odd.first().map(load))
    }

    /// One word of each of these keys.
    #[inline(always)]
    pub fn column(&self, ids: IdRange, word: usize) -> impl Iterator<Item = u64> + Clone {
        let start = ids.start().index() * self.width;
        let keys = self.units[start..start + ids.len() * self.width].chunks_exact(self.width);
        // A last word of one unit reads that unit twice, and masks the second.
        let (low, high) = (2 * word, (2 * word + 1).min(self.width - 1));
        let mask = if low == high {
            u64::from(u32::MAX)
        } else {
            u64::MAX
        };

        keys.map(move |key| (load(&key[low]) | load(&key[high]) << 32) & mask)
    }

    #[inline(always)]
    pub fn holds<const W: usize>(&self, id: StateId, key: &[u64]) -> bool {
        let (pairs, odd) = self.units::<W>(id).as_chunks();
        let last = odd.first().map_or(0, |unit| load(unit) ^ key[pairs.len()]);
        let differ = |bits, ([low, high], word): (&[_; 2], &u64)| {
            bits | (load(low) | load(high) << 32) ^ word
        };
        pairs.iter().zip(&key[..pairs.len()]).fold(last, differ) == 0
    }

    #[inline(always)]
    pub fn write<const W: usize>(&self, id: StateId, key: &[u64]) {
        let (pairs, odd) = self.units::<W>(id).as_chunks();
        for ([low, high], &word) in pairs.iter().zip(&key[..pairs.len()]) {
            low.store(word as u32, Relaxed);
            high.store((word >> 32) as u32, Relaxed);
        }
        if let Some(unit) = odd.first() {
            unit.store(key[pairs.len()] as u32, Relaxed);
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
                let (key, padding) = units[id * width..][..width].split_at(old);
                // The two places may overlap.
                for (to, from) in key.iter().zip(&units[id * old..][..old]).rev() {
                    to.store(from.load(Relaxed), Relaxed);
                }
                padding.iter().for_each(|unit| unit.store(0, Relaxed));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn load(unit: &AtomicU32) -> u64 {
    unit.load(Relaxed).into()
}
