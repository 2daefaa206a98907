//! Numbers things in the order they are first seen.

use std::hash::Hash;
use std::ops::Index;

use rustc_hash::{FxBuildHasher, FxHashMap};

pub struct Numbering<K> {
    numbers: FxHashMap<K, usize>,
    keys: Vec<K>,
}

impl<K: Clone + Eq + Hash> Numbering<K> {
    pub fn new() -> Self {
        // Enough that most formulas never grow it.
        const CAPACITY: usize = 14;
        Numbering {
            numbers: FxHashMap::with_capacity_and_hasher(CAPACITY, FxBuildHasher),
            keys: Vec::with_capacity(CAPACITY),
        }
    }

    pub fn number(&mut self, key: K) -> usize {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() - 1
        })
    }

    pub fn keys(&self) -> &[K] {
        &self.keys
    }
}

impl<K> Index<usize> for Numbering<K> {
    type Output = K;

    fn index(&self, number: usize) -> &K {
        &self.keys[number]
    }
}
