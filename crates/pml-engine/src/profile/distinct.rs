//! Counts different things exactly until it is thinned, and then by adaptive sampling (Flajolet
//! 1990): it keeps those whose hashes end in enough zeros, and each stands for all that do not.

use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};

#[derive(Default)]
pub struct Distinct {
    /// By hash. Neighbouring numbers share an entry, with a bit each, so a counter takes little room.
    kept: FxHashMap<u64, u64>,
    zeros: u32,
}

impl Distinct {
    /// False if it is known to be no news.
    pub fn insert(&mut self, thing: impl Hash) -> bool {
        self.mark(thing, 1)
    }

    pub fn insert_number(&mut self, number: i32) {
        self.mark(number >> 6, 1 << (number & 63));
    }

    fn mark(&mut self, key: impl Hash, bit: u64) -> bool {
        let hash = FxBuildHasher.hash_one(key);
        if hash.trailing_zeros() < self.zeros {
            return true;
        }
        let bits = self.kept.entry(hash).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    pub fn entries(&self) -> usize {
        self.kept.len()
    }

    /// Drops about half of its entries.
    pub fn thin(&mut self) {
        self.zeros += 1;
        (self.kept).retain(|hash, _| hash.trailing_zeros() >= self.zeros);
        self.kept.shrink_to_fit();
    }

    pub fn is_estimate(&self) -> bool {
        self.zeros > 0
    }

    pub fn count(&self) -> u64 {
        let bits = self.kept.values().map(|it| u64::from(it.count_ones()));
        bits.sum::<u64>() << self.zeros
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_exact_until_it_is_thinned_and_close_afterwards() {
        let (mut numbers, mut rows) = (Distinct::default(), Distinct::default());
        for number in (-100_000..100_000).chain(0..50) {
            numbers.insert_number(number);
            rows.insert(&number.to_le_bytes()[..]);
        }
        for mut set in [numbers, rows] {
            assert_eq!((set.count(), set.is_estimate()), (200_000, false));
            (0..3).for_each(|_| set.thin());
            assert!(set.is_estimate() && set.count().abs_diff(200_000) < 10_000);
        }
    }
}
