//! Keys and their depths, as they are outside a segment.

use crate::store::ANY;

#[derive(Default)]
pub struct Entries {
    pub key_words: usize,
    pub keys: Vec<u64>,
    pub depths: Vec<u32>,
}

impl Entries {
    pub fn clear(&mut self, key_words: usize) {
        self.key_words = key_words;
        self.keys.clear();
        self.depths.clear();
    }

    pub fn len(&self) -> usize {
        self.depths.len()
    }

    #[inline(always)]
    pub fn key<const K: usize>(&self, at: usize) -> &[u64] {
        nth(&self.keys, known::<K>(self.key_words), at)
    }

    /// `units` are the key's halves of words, but for zeros at the top.
    #[inline(always)]
    pub fn push_units<const K: usize>(&mut self, units: &[u32], depth: u32) {
        let unit = |i: usize| u64::from(units.get(i).copied().unwrap_or(0));
        for word in 0..known::<K>(self.key_words) {
            self.keys.push(unit(2 * word) | unit(2 * word + 1) << 32);
        }
        self.depths.push(depth);
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u64], depth: u32) {
        self.keys.extend_from_slice(key);
        self.depths.push(depth);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u64], u32)> {
        (self.keys.chunks_exact(self.key_words)).zip(self.depths.iter().copied())
    }
}

/// A length, which is `N` unless that is `ANY`.
#[inline(always)]
pub fn known<const N: usize>(length: usize) -> usize {
    if N == ANY { length } else { N }
}

/// One of some items that lie end to end.
#[inline(always)]
pub fn nth<T>(items: &[T], length: usize, at: usize) -> &[T] {
    &items[at * length..at * length + length]
}

/// Compares little-endian numbers of one length, without a branch.
#[inline(always)]
pub fn is_less<T: Ord + Copy>(left: &[T], right: &[T]) -> bool {
    (left.iter().zip(right)).fold(false, |less, (l, r)| (l < r) | (l == r) & less)
}

/// Unlike `==`, it calls no function.
#[inline(always)]
pub fn is_same(left: &[u64], right: &[u64]) -> bool {
    (left.iter().zip(right)).fold(0, |difference, (l, r)| difference | l ^ r) == 0
}
