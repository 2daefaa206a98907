//! The slots of one cache line: of 32 bits while ids fit in 31, and of 64 beyond that.

use crate::cpu::Snapshot;
use crate::id::StateId;
use pml_memory::sync::{AtomicU32, AtomicU64, Element};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub const BUCKET_BYTES: usize = 64;

pub type Narrow = [AtomicU32; 16];
pub type Wide = [AtomicU64; 8];

pub trait Bucket: Element {
    const SLOTS: usize;
    /// What a table holds for each bucket, so that an eighth of its slots stay free.
    const IDS: usize = Self::SLOTS / 8 * 7;
    /// The bits of a slot that ids below `bound` leave to the tag.
    fn tag_mask(bound: u64) -> u64;
    /// Moves the lowest bits of a hash, which hardly bear on its bucket, to where tags are.
    fn tag(hash: u64) -> u64;
    /// Reads the slots, and tells for a mask and a value which of them had that value under it.
    fn matcher(&self) -> impl Fn(u64, u64) -> u32;
    fn load(&self, slot: usize) -> u64;
    /// Fails if another thread took the slot first.
    fn fill(&self, slot: usize, value: u64, contended: bool) -> bool;
}

macro_rules! access {
    ($number:ty) => {
        const SLOTS: usize = BUCKET_BYTES / size_of::<$number>();
        #[inline(always)]
        fn load(&self, slot: usize) -> u64 {
            self[slot % Self::SLOTS].load(Acquire).into()
        }

        #[inline(always)]
        fn fill(&self, slot: usize, value: u64, contended: bool) -> bool {
            let (slot, value) = (&self[slot % Self::SLOTS], value as $number);
            if !contended {
                slot.store(value, Relaxed);
                return true;
            }
            slot.compare_exchange(0, value, Release, Relaxed).is_ok()
        }
    };
}

impl Bucket for Narrow {
    fn tag_mask(bound: u64) -> u64 {
        u64::from(u32::MAX) & !(bound.next_power_of_two() - 1)
    }

    #[inline(always)]
    fn tag(hash: u64) -> u64 {
        hash
    }

    #[inline(always)]
    fn matcher(&self) -> impl Fn(u64, u64) -> u32 {
        let snapshot = Snapshot::of(self);
        move |mask, value| snapshot.matching(mask as u32, value as u32)
    }

    access!(u32);
}

impl Bucket for Wide {
    fn tag_mask(_: u64) -> u64 {
        u64::MAX << StateId::BITS
    }

    #[inline(always)]
    fn tag(hash: u64) -> u64 {
        hash << StateId::BITS
    }

    #[inline(always)]
    fn matcher(&self) -> impl Fn(u64, u64) -> u32 {
        let slots = self.each_ref().map(|slot| slot.load(Relaxed));
        move |mask, value| (0..8).fold(0, |bits, i| bits | u32::from(slots[i] & mask == value) << i)
    }

    access!(u64);
}
