//! Numbers the values of one part, for many threads at once.
//!
//! Looking up takes no lock, and the rare new value takes one. Invariant: nothing moves or is
//! freed. Each generation holds the next values, as many as all before it, and an index of all
//! values so far. A reader that misses in an outdated index looks again under the lock.

use pml_memory::{Array, Budget, OutOfMemory};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock};

const FIRST_BITS: u32 = 6;
const GENERATIONS: usize = 24;
const PANICKED: &str = "a thread panicked while adding a value";

struct Generation {
    values: Array<AtomicU64>,
    /// Numbers plus one, by linear probing. At most a quarter full.
    index: Array<AtomicU32>,
}

pub struct Dictionary {
    words: usize,
    generations: [OnceLock<Generation>; GENERATIONS],
    newest: AtomicUsize,
    len: Mutex<u32>,
    budget: Budget,
}

/// The generation that holds a number, and the number's place in it.
#[inline(always)]
fn locate(number: u32) -> (usize, usize) {
    match (number >> FIRST_BITS).checked_ilog2() {
        None => (0, number as usize),
        Some(log) => (
            log as usize + 1,
            (number ^ 1 << (log + FIRST_BITS)) as usize,
        ),
    }
}

impl Dictionary {
    pub fn new(budget: &Budget, words: usize) -> Dictionary {
        Dictionary {
            words,
            generations: Default::default(),
            newest: AtomicUsize::new(0),
            len: Mutex::new(0),
            budget: budget.clone(),
        }
    }

    #[inline(always)]
    fn value(&self, number: u32) -> impl Iterator<Item = u64> {
        let (generation, place) = locate(number);
        let generation = self.generations[generation]
            .get()
            .expect("the number was given out");
        let words = &generation.values[place * self.words..][..self.words];
        words.iter().map(|word| word.load(Relaxed))
    }

    pub fn has_given_out(&self, number: u32) -> bool {
        number < *self.len.lock().expect(PANICKED)
    }

    pub fn read(&self, number: u32, value: &mut [u64]) {
        for (word, stored) in value.iter_mut().zip(self.value(number)) {
            *word = stored;
        }
    }

    #[inline]
    pub fn number(&self, value: &[u64]) -> Result<u32, OutOfMemory> {
        let hash = FxBuildHasher.hash_one(value);
        self.find(hash, value)
            .map_or_else(|| self.add(hash, value), Ok)
    }

    #[inline(always)]
    fn find(&self, hash: u64, value: &[u64]) -> Option<u32> {
        let generation = self.generations[self.newest.load(Acquire)].get()?;
        for slot in generation.slots(hash) {
            let number = slot.load(Acquire).checked_sub(1)?;
            let pairs = self.value(number).zip(value);
            if pairs.fold(0, |difference, (stored, word)| difference | stored ^ word) == 0 {
                return Some(number);
            }
        }
        None
    }

    #[cold]
    fn add(&self, value_hash: u64, value: &[u64]) -> Result<u32, OutOfMemory> {
        let mut len = self.len.lock().expect(PANICKED);
        if let Some(number) = self.find(value_hash, value) {
            return Ok(number);
        }
        let number = *len;
        let (newest, place) = locate(number);
        let cell = self.generations.get(newest).ok_or(OutOfMemory)?;
        if place == 0 {
            let own = (number as usize).max(1 << FIRST_BITS);
            let generation = Generation {
                values: Array::zeroed(&self.budget, own * self.words)?,
                index: Array::zeroed(&self.budget, 4 * (number as usize + own))?,
            };
            let mut earlier = value.to_vec();
            for old in 0..number {
                self.read(old, &mut earlier);
                generation.enter(FxBuildHasher.hash_one(&earlier), old);
            }
            cell.get_or_init(|| generation);
            self.newest.store(newest, Release);
        }
        let generation = cell.get().expect("its first value made it");
        for (stored, &word) in generation.values[place * self.words..].iter().zip(value) {
            stored.store(word, Relaxed);
        }
        generation.enter(value_hash, number);
        *len += 1;
        Ok(number)
    }
}

impl Generation {
    #[inline(always)]
    fn slots(&self, hash: u64) -> impl Iterator<Item = &AtomicU32> {
        (hash as u32 as usize..).map(|slot| &self.index[slot & (self.index.len() - 1)])
    }

    fn enter(&self, hash: u64, number: u32) {
        let free = self.slots(hash).find(|slot| slot.load(Relaxed) == 0);
        free.expect("the index has room").store(number + 1, Release);
    }
}
