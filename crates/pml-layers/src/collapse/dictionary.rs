//! Numbers the values of one part, for many threads at once.
//!
//! Looking up takes no lock, and the rare new value takes one. Invariant: nothing moves or is
//! freed. Each generation holds the next values, as many as all before it, and an index of all
//! values so far. A reader that misses in an outdated index looks again under the lock.

use pml_memory::sync::{Array, AtomicU32, AtomicU64, AtomicUsize, Mutex};
use pml_memory::{Budget, OutOfMemory};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const FIRST_BITS: u32 = if cfg!(loom) { 1 } else { 6 };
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

#[cfg(all(test, loom))]
mod races {
    use super::*;
    use std::sync::Arc;

    /// Values that start at one slot, in the indices of the first generations. The first is zero,
    /// which is what a thread would see of a value that was entered before it was written.
    fn colliding(which: usize) -> [u64; 2] {
        let slot = |value: &[u64]| FxBuildHasher.hash_one(value) % 32;
        let mut all = (0..).map(|i| [i, i]).filter(|it| slot(it) == slot(&[0, 0]));
        all.nth(which).unwrap()
    }

    /// The first value fills half a generation, so the second new one starts another.
    fn race(ours: [usize; 2], theirs: [usize; 2]) {
        loom::model(move || {
            let dictionary = Arc::new(Dictionary::new(&Budget::new(1 << 20), 2));
            let number = |dictionary: &Dictionary, which: usize| {
                let (value, mut read) = (colliding(which), [0; 2]);
                let number = dictionary.number(&value).unwrap();
                dictionary.read(number, &mut read);
                assert_eq!(read, value);
                number
            };
            number(&dictionary, 3);
            let shared = Arc::clone(&dictionary);
            let other = loom::thread::spawn(move || theirs.map(|which| number(&shared, which)));
            let numbers = [
                ours.map(|which| number(&dictionary, which)),
                other.join().unwrap(),
            ];
            let again = [ours, theirs].map(|all| all.map(|which| number(&dictionary, which)));
            assert_eq!(numbers, again);
        });
    }

    #[test]
    fn equal_values_get_one_number() {
        race([1, 2], [1, 2]);
        race([1, 2], [2, 1]);
    }

    #[test]
    fn colliding_values_get_different_numbers() {
        race([0, 3], [1, 2]);
        race([1, 3], [0, 2]);
    }
}
