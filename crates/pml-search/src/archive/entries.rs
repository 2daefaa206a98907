//! Keys and their depths, as they are outside a segment.

use crate::store::ANY;
use std::ops::Range;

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

    /// Appends the keys of both in order, each with its old depth if it has one.
    pub fn unite<const K: usize>(&mut self, old: &Entries, among: Range<usize>, new: &Entries) {
        let (words, mut at, mut next) = (known::<K>(self.key_words), among.start, 0);
        while at < among.end && next < new.len() {
            let (older, newer) = (old.key::<K>(at), new.key::<K>(next));
            let (takes_old, takes_new) = (!is_less(newer, older), !is_less(older, newer));
            let both = [(newer, new.depths[next]), (older, old.depths[at])];
            let (key, depth) = both[usize::from(takes_old)];
            self.push(&key[..words], depth);
            at += usize::from(takes_old);
            next += usize::from(takes_new);
        }
        for (entries, rest) in [(old, at..among.end), (new, next..new.len())] {
            (self.keys).extend(&entries.keys[rest.start * words..rest.end * words]);
            self.depths.extend(&entries.depths[rest]);
        }
    }

    /// Of the entries from `start` on, drops those that are not kept.
    pub fn retain_from(&mut self, start: usize, keep: impl FnMut(&[u64], u32) -> bool) {
        with_key_words!(self.key_words, self.retain_keys(start, keep));
    }

    fn retain_keys<const K: usize>(
        &mut self,
        start: usize,
        mut keep: impl FnMut(&[u64], u32) -> bool,
    ) {
        let (words, mut kept) = (known::<K>(self.key_words), start);
        for at in start..self.len() {
            let is_kept = keep(self.key::<K>(at), self.depths[at]);
            (self.keys).copy_within(at * words..at * words + words, kept * words);
            self.depths[kept] = self.depths[at];
            kept += usize::from(is_kept);
        }
        self.truncate(kept);
    }

    pub fn truncate(&mut self, len: usize) {
        self.keys.truncate(len * self.key_words);
        self.depths.truncate(len);
    }

    /// The fewest ranges of like length, and of at most `most` entries, that cover all.
    pub fn parts(&self, most: usize) -> impl Iterator<Item = Range<usize>> {
        let (len, parts) = (self.len(), self.len().div_ceil(most));
        (0..parts).map(move |part| len * part / parts..len * (part + 1) / parts)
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

/// The first number below `end` for which `is_before` fails, or else `end`.
pub fn partition_point(mut end: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let mut start = 0;
    while start < end {
        let middle = start.midpoint(end);
        match is_before(middle) {
            true => start = middle + 1,
            false => end = middle,
        }
    }
    start
}
