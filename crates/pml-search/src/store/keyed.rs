//! For a store of one thread that takes keys from other stores. Its packing changes only when it is told
//! to, so that all of them can keep the same.

use super::table::Index;
use super::{Batch, Shortage, Store};
use crate::context::Fallible;
use crate::id::IdRange;

impl Store {
    pub fn strays(&self, records: &[u64], record_words: usize) -> Vec<u64> {
        self.packing.strays(records, record_words)
    }

    /// The new packing depends only on the old one and on the arguments.
    pub fn widen_alike(&mut self, strays: &[u64], typical_len: usize) -> Fallible<()> {
        let packing = self.packing.widened(strays);
        let is_indexed = self.widen_in_place(packing.clone(), &Shortage::default());
        if !is_indexed {
            self.reallocate(packing, 0, 0.0)?;
        }
        if self.tidy(typical_len)? || !is_indexed {
            self.release_table();
            self.index = Index::new(&self.budget, self.capacity)?;
            self.index(IdRange::new(1..self.id_bound()));
        }
        Ok(())
    }

    pub fn are_keys(&self, words: &[u64]) -> bool {
        let keys = words.chunks_exact(self.key_words());
        let is_whole = keys.remainder().is_empty();
        let last_bits = keys.fold(0, |bits, key| bits | key[key.len() - 1]);
        let used = self.packing.bits() - 64 * (self.key_words() - 1);
        is_whole && last_bits.unbounded_shr(used as u32) == 0
    }

    /// Makes room for so many further ids.
    pub fn reserve(&mut self, ids: usize, other_bytes: f64) -> Fallible<()> {
        if self.id_bound() + ids > self.capacity {
            self.reallocate(self.packing.clone(), ids, other_bytes)?;
            self.index(IdRange::new(1..self.id_bound()));
        }
        Ok(())
    }

    /// Inserts them as a batch, and returns the ids of those that were new.
    pub fn add_keys(
        &mut self,
        batch: &mut Batch,
        keys: &[u64],
        other_bytes: f64,
    ) -> Fallible<IdRange> {
        batch.len = keys.len() / self.key_words();
        batch.keys.clear();
        batch.keys.extend_from_slice(keys);
        while batch.block.len() < batch.len && !self.claim_block(batch) {
            self.reserve(batch.len, other_bytes)?;
        }
        Ok(self.insert(batch))
    }
}
