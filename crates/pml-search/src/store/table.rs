//! An open-addressing index from hashes to ids, in buckets of eight.
//!
//! A slot is zero, or an id with some bits of its hash (the tag) above it. Invariant: a slot is
//! written once, and only when every earlier slot on its hash's way is taken. So two threads that
//! insert one key compete for one slot.

use crate::context::Fallible;
use crate::cpu::{Snapshot, prefetch};
use crate::id::StateId;
use pml_memory::sync::{Array, AtomicU32};
use pml_memory::{Budget, HUGE_PAGE};
use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Buckets have eight slots, so this keeps an eighth of them free.
const IDS_PER_BUCKET: usize = 7;

pub struct Table {
    buckets: Array<[AtomicU32; 8]>,
    tag_mask: u32,
}

/// Where a missing key belongs.
pub struct Vacancy<'a> {
    slot: &'a AtomicU32,
    tag: u32,
}

impl Vacancy<'_> {
    /// Fails if another thread took the slot first.
    #[inline(always)]
    pub fn fill(self, id: StateId, contended: bool) -> bool {
        if !contended {
            self.slot.store(self.tag | id.to_bits(), Relaxed);
            return true;
        }
        (self
            .slot
            .compare_exchange(0, self.tag | id.to_bits(), Release, Relaxed))
        .is_ok()
    }
}

impl Table {
    pub const BYTES_PER_ID: f64 = 32.0 / IDS_PER_BUCKET as f64;

    /// A capacity near this one whose table wastes no part of a huge page.
    pub fn in_whole_pages(capacity: usize) -> usize {
        const IDS_PER_PAGE: usize = HUGE_PAGE / size_of::<[AtomicU32; 8]>() * IDS_PER_BUCKET;
        match (capacity + IDS_PER_PAGE / 2) / IDS_PER_PAGE {
            0 => capacity,
            pages => pages * IDS_PER_PAGE,
        }
    }

    /// For ids from 1 to below `capacity`.
    pub fn new(budget: &Budget, capacity: usize) -> Fallible<Table> {
        Ok(Table {
            buckets: Array::zeroed(
                budget,
                capacity.div_ceil(IDS_PER_BUCKET).next_multiple_of(2),
            )?,
            tag_mask: !(capacity.next_power_of_two() - 1) as u32,
        })
    }

    pub fn release(&mut self, budget: &Budget) {
        self.buckets = Array::new(budget);
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)));
    }

    /// Some id, most likely the one with this hash if there is one. It takes no branch.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> StateId {
        let bucket = &self.buckets[self.home(hash)];
        let matches = Snapshot::of(bucket).matching(self.tag_mask, hash as u32 & self.tag_mask);
        let slot = bucket[(matches | 0x80).trailing_zeros() as usize].load(Acquire);
        StateId::from_bits(select_unpredictable(matches == 0, 0, slot & !self.tag_mask))
    }

    #[inline(always)]
    pub fn find(
        &self,
        hash: u64,
        is_key: impl Fn(StateId) -> bool,
    ) -> Result<StateId, Vacancy<'_>> {
        let tag = hash as u32 & self.tag_mask;
        let home = self.home(hash);
        let mut index = home;
        loop {
            let bucket = &self.buckets[index];
            let snapshot = Snapshot::of(bucket);
            let mut matches = snapshot.matching(self.tag_mask, tag);
            while matches != 0 {
                let slot = bucket[matches.trailing_zeros() as usize % 8].load(Acquire);
                let id = StateId::from_bits(slot & !self.tag_mask);
                if is_key(id) {
                    return Ok(id);
                }
                matches &= matches - 1;
            }
            let free = snapshot.matching(u32::MAX, 0);
            if free != 0 {
                let slot = &bucket[free.trailing_zeros() as usize % 8];
                return Err(Vacancy { slot, tag });
            }
            // The other bucket of the same cache line comes before the next line.
            index ^= 1;
            if index % 2 == home % 2 {
                index = if index + 2 < self.buckets.len() {
                    index + 2
                } else {
                    index % 2
                };
            }
        }
    }

    /// For a key that is known to be missing.
    #[inline(always)]
    pub fn vacancy(&self, hash: u64) -> Vacancy<'_> {
        self.find(hash, |_| false).expect_err("no id is accepted")
    }
}
