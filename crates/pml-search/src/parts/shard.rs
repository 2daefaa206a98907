//! One thread's share of a set of states, which takes them as keys.

use crate::End;
use crate::id::{IdRange, StateId};
use crate::store::{Batch, Store};
use pml_memory::Budget;
use std::ops::Range;

/// Its states are numbered from 0 as they come, and the first is always the initial one.
///
/// Invariant: shards that were [widened](Shard::widen) alike give each state the same key.
pub struct Shard {
    store: Store,
    batch: Batch,
    count: usize,
}

impl Shard {
    pub fn new(budget: &Budget, initial: &[u64]) -> Result<Self, End> {
        Ok(Self {
            store: Store::new(budget, initial)?,
            batch: Batch::new(initial.len()),
            count: 1,
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn key_words(&self) -> usize {
        self.store.key_words()
    }

    #[inline]
    pub fn read(&self, number: usize, state: &mut [u64]) {
        self.store.read(StateId::from_index(number), state);
    }

    /// Replaces `states` by the first few of these.
    #[inline]
    pub fn read_some(&self, numbers: Range<usize>, states: &mut Vec<u64>) {
        self.store.read_some(&mut IdRange::new(numbers), states);
    }

    /// Replaces `keys`.
    pub fn copy_keys(&self, numbers: Range<usize>, keys: &mut Vec<u64>) {
        keys.clear();
        IdRange::new(numbers).for_each(|id| self.store.copy_key(id, keys));
    }

    /// Replaces `keys` by those of the states at the start of these records. If some have none, it gives
    /// the bits that the keys lack.
    pub fn pack(
        &self,
        records: &[u64],
        record_words: usize,
        keys: &mut Vec<u64>,
    ) -> Result<(), Vec<u64>> {
        match self.store.pack(records, record_words, keys) {
            true => Ok(()),
            false => Err(self.store.strays(records, record_words)),
        }
    }

    /// Lets these bits of each word vary too, which may change any key. All shards must be given the
    /// same count.
    pub fn widen(&mut self, bits: &[u64], typical_count: usize) -> Result<(), End> {
        self.store.widen_alike(bits, typical_count)
    }

    /// Whether these words are whole keys, with no bit that no state sets.
    pub fn are_keys(&self, words: &[u64]) -> bool {
        self.store.are_keys(words)
    }

    /// Makes room for so many states in all, and leaves `other_bytes` of the budget for each further
    /// one. After an error, states can still be read.
    pub fn reserve(&mut self, count: usize, other_bytes: f64) -> Result<(), End> {
        let more = count.saturating_sub(self.store.id_bound());
        self.store.reserve(more, other_bytes)
    }

    /// Stores the states that are new, and gives the number of each of them all.
    pub fn insert(
        &mut self,
        keys: &[u64],
        other_bytes: f64,
    ) -> Result<impl Iterator<Item = usize>, End> {
        let new = self.store.add_keys(&mut self.batch, keys, other_bytes)?;
        self.count += new.len();
        Ok(self.batch.ids().iter().map(|id| id.index()))
    }

    /// From then on, states can only be read.
    pub fn release_table(&mut self) {
        self.store.release_table();
    }
}
