//! An open-addressing index from hashes to ids, in buckets of one cache line.
//!
//! A slot is zero, or an id with some bits of its hash (the tag) above it. Invariant: a slot is
//! written once, and only when every earlier slot on its hash's way is taken. So two threads that
//! insert one key compete for one slot.

use super::bucket::{BUCKET_BYTES, Bucket, Narrow, Wide};
use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::id::{StateId, number_of};
use pml_memory::sync::Array;
use pml_memory::{Budget, HUGE_PAGE};
use std::hint::select_unpredictable;

/// Narrow slots keep at least one bit for the tag.
const NARROW_BOUND: u64 = 1 << 31;

/// A table with the narrowest slots that hold its ids.
pub enum Index {
    Narrow(Table<Narrow>),
    Wide(Table<Wide>),
}

impl Index {
    /// For ids from 1 to below `capacity`.
    pub fn new(budget: &Budget, capacity: usize) -> Fallible<Index> {
        Ok(match number_of(capacity) {
            ..=NARROW_BOUND => Index::Narrow(Table::new(budget, capacity)?),
            _ => Index::Wide(Table::new(budget, capacity)?),
        })
    }

    /// One that takes no memory, and must not be asked anything.
    pub fn released(budget: &Budget) -> Index {
        Index::Narrow(Table {
            buckets: Array::new(budget),
            tag_mask: 0,
        })
    }

    /// The most ids that fit in `bytes`, if each takes `other_bytes` beside its slot.
    pub fn affordable(bytes: f64, other_bytes: f64) -> usize {
        let ids =
            |per_bucket: usize| bytes / (other_bytes + BUCKET_BYTES as f64 / per_bucket as f64);
        let narrow = ids(Narrow::IDS).min((NARROW_BOUND + 1).saturating_sub(number_of(1)) as f64);
        narrow.max(ids(Wide::IDS).min((1_u64 << StateId::BITS) as f64)) as usize
    }

    /// A capacity near this one whose table wastes no part of a huge page.
    pub fn in_whole_pages(capacity: usize) -> usize {
        const IDS_PER_PAGE: usize = HUGE_PAGE / BUCKET_BYTES * Narrow::IDS;
        match (capacity + IDS_PER_PAGE / 2) / IDS_PER_PAGE {
            0 => capacity,
            pages => pages * IDS_PER_PAGE,
        }
    }
}

pub struct Table<B: Bucket> {
    buckets: Array<B>,
    tag_mask: u64,
}

/// Where a missing key belongs.
pub struct Vacancy<'a, B> {
    bucket: &'a B,
    slot: usize,
    tag: u64,
}

impl<B: Bucket> Vacancy<'_, B> {
    /// Fails if another thread took the slot first.
    #[inline(always)]
    pub fn fill(self, id: StateId, contended: bool) -> bool {
        (self.bucket).fill(self.slot, self.tag | id.to_bits(), contended)
    }
}

impl<B: Bucket> Table<B> {
    fn new(budget: &Budget, capacity: usize) -> Fallible<Self> {
        let buckets = capacity.div_ceil(B::IDS);
        Ok(Table {
            buckets: Array::zeroed(budget, buckets)?,
            tag_mask: B::tag_mask(number_of(capacity)),
        })
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)));
    }

    /// Some id, most likely the one with this hash if there is one. It takes no branch.
    /// If the search for the key will go on past its first bucket, it starts to load the next.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> StateId {
        let home = self.home(hash);
        let bucket = &self.buckets[home];
        let matches = bucket.matcher()(self.tag_mask, B::tag(hash) & self.tag_mask);
        let slot = bucket.load((matches | 1 << (B::SLOTS - 1)).trailing_zeros() as usize);
        let goes_on = (matches == 0) & (slot != 0);
        prefetch((self.buckets.as_ptr()).wrapping_add(home + usize::from(goes_on)));
        StateId::from_bits(select_unpredictable(matches == 0, 0, slot & !self.tag_mask))
    }

    #[inline(always)]
    pub fn find(
        &self,
        hash: u64,
        is_key: impl Fn(StateId) -> bool,
    ) -> Result<StateId, Vacancy<'_, B>> {
        self.follow::<true>(hash, is_key)
    }

    /// For a key that is known to be missing.
    #[inline(always)]
    pub fn vacancy(&self, hash: u64) -> Vacancy<'_, B> {
        self.follow::<false>(hash, |_| false)
            .expect_err("no id is accepted")
    }

    /// Follows the way of a hash to its first free slot or, if it `SEEKS`, to an id that is accepted.
    #[inline(always)]
    fn follow<const SEEKS: bool>(
        &self,
        hash: u64,
        is_key: impl Fn(StateId) -> bool,
    ) -> Result<StateId, Vacancy<'_, B>> {
        let tag = B::tag(hash) & self.tag_mask;
        let mut index = self.home(hash);
        loop {
            let bucket = &self.buckets[index];
            let matching = bucket.matcher();
            let mut matches = if SEEKS {
                matching(self.tag_mask, tag)
            } else {
                0
            };
            while matches != 0 {
                let slot = bucket.load(matches.trailing_zeros() as usize);
                let id = StateId::from_bits(slot & !self.tag_mask);
                if is_key(id) {
                    return Ok(id);
                }
                matches &= matches - 1;
            }
            let free = matching(u64::MAX, 0);
            if free != 0 {
                let slot = free.trailing_zeros() as usize;
                return Err(Vacancy { bucket, slot, tag });
            }
            index = if index + 1 < self.buckets.len() {
                index + 1
            } else {
                0
            };
        }
    }
}
