//! A Bloom filter with all the bits of a hash in one cache line (Putze, Sanders and Singler 2007).
//!
//! It uses fewer bits for each hash as it fills, which lets it take more states. Those are the
//! first of the bits used before, so it never forgets a hash.

use crate::End;
use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::memory::{Array, Budget};

/// The share of ones up to which a hash gets 5, 4, 3 and 2 bits. After that it gets one.
const FILL_LIMITS: [f64; 4] = [0.02, 0.06, 0.55, 0.8];
/// Hashes added between updates of the estimates, for each 65,536 bits.
const UPDATE_INTERVAL: u64 = 64;

pub struct Filter {
    lines: Array<[u64; 8]>,
    bits_per_hash: usize,
    ones: u64,
    added: u64,
    next_update: u64,
    /// The chance that a new hash is taken for an old one, and how many probably were.
    false_positives: f64,
    omitted: f64,
}

impl Filter {
    /// Takes `bytes`, or as much of them as the system gives.
    pub fn new(budget: &Budget, bytes: usize) -> Fallible<Filter> {
        let sizes = std::iter::successors(Some(bytes / 64), |lines| Some(lines / 4 * 3));
        let mut allocations = sizes
            .take_while(|&lines| lines > 0)
            .map(|lines| Array::zeroed(budget, lines));
        Ok(Filter {
            lines: allocations.find_map(Result::ok).ok_or(End::OutOfMemory)?,
            bits_per_hash: FILL_LIMITS.len() + 1,
            ones: 0,
            added: 0,
            next_update: 0,
            false_positives: 0.0,
            omitted: 0.0,
        })
    }

    #[inline(always)]
    fn line(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.lines.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.lines.as_ptr().wrapping_add(self.line(hash)));
    }

    /// Returns whether the hash is new.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64) -> bool {
        let line = self.line(hash);
        let line = &mut self.lines[line];
        let mut places = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut set = 0;
        for _ in 0..self.bits_per_hash {
            places = places.rotate_left(9);
            let word = &mut line[places as usize / 64 % 8];
            set += !*word >> (places % 64) & 1;
            *word |= 1 << (places % 64);
        }
        if set == 0 {
            return false;
        }
        self.ones += set;
        self.added += 1;
        if self.added >= self.next_update {
            self.update();
        }
        true
    }

    #[cold]
    fn update(&mut self) {
        let bits = self.lines.len() as u64 * 512;
        let interval = (bits / 65_536 * UPDATE_INTERVAL).max(1);
        let fill = self.ones as f64 / bits as f64;
        self.omitted +=
            interval as f64 * self.false_positives / (1.0 - self.false_positives).max(1e-6);
        self.bits_per_hash = 1 + FILL_LIMITS.iter().filter(|&&limit| fill < limit).count();
        self.false_positives = fill.powi(self.bits_per_hash as i32);
        self.next_update = self.added + interval;
    }

    /// The estimated share of the new hashes that were recognised as new, if `unseen` more were
    /// never offered. States behind the omitted ones are unknown, so it errs on the high side.
    pub fn coverage(&self, unseen: u64) -> f64 {
        let added = self.added.max(1) as f64;
        added / (added + self.omitted + unseen as f64)
    }
}
