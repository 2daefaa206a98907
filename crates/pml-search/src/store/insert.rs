//! Inserts a batch.
//!
//! Its states go through each stage together, in short loops. That keeps many cache misses in
//! flight and leaves few branches to mispredict.

use super::Store;
use super::arena::ANY;
use super::batch::Batch;
use super::bucket::Bucket;
use super::hash::hash;
use super::packing::GROUP;
use super::table::{Index, Table};
use crate::claim::claim;
use crate::id::{IdRange, StateId};

/// The most ids that a thread takes beyond its need.
const BLOCK: usize = 16_384;
/// States that go through a stage of insertion together: about the misses that a core can overlap.
const WAVE: usize = 12;

fn lengthen<T: Clone + Default>(vector: &mut Vec<T>, len: usize) {
    if vector.len() < len {
        vector.resize(len, T::default());
    }
}

impl Store {
    /// Packs the batch, and returns whether it can be inserted. If not, `make_room` must come first.
    pub fn admit(&self, batch: &mut Batch) -> bool {
        batch.len = batch.records.len() / batch.record_words;
        batch.strays.clear();
        lengthen(
            &mut batch.keys,
            (batch.len + GROUP) * self.width().div_ceil(2),
        );
        if !(self.packing).pack_all(&batch.records, batch.record_words, &mut batch.keys) {
            batch.strays = self.packing.strays(&batch.records, batch.record_words);
            return false;
        }
        if std::mem::replace(&mut batch.turnovers, self.turnovers) != self.turnovers {
            batch.block = IdRange::default();
        }
        batch.block.len() >= batch.len || self.claim_block(batch)
    }

    fn claim_block(&self, batch: &mut Batch) -> bool {
        let Some(block) = claim(&self.claimed, batch.len, BLOCK, self.capacity) else {
            return false;
        };
        let block = IdRange::new(block);
        if !batch.block.join(&block) {
            batch.block = block;
        }
        true
    }

    /// Inserts an admitted batch, and returns the ids of the states that were new.
    pub fn insert(&self, batch: &mut Batch) -> IdRange {
        self.insert_hashed(batch, |key| hash(key.iter().copied()))
    }

    #[inline(always)]
    pub(super) fn insert_hashed(&self, batch: &mut Batch, hash: impl Fn(&[u64]) -> u64) -> IdRange {
        with_table!(self.insert_in(batch, hash))
    }

    #[inline(never)]
    fn insert_in<const W: usize>(
        &self,
        table: &Table<impl Bucket>,
        batch: &mut Batch,
        hash: impl Fn(&[u64]) -> u64,
    ) -> IdRange {
        let len = batch.len;
        lengthen(&mut batch.hashes, len);
        lengthen(&mut batch.ids, len);
        let arena = &self.arena;
        let (hashes, ids) = (&mut batch.hashes[..len], &mut batch.ids[..len]);
        let key_words = arena.key_words::<W>();
        let keys = &batch.keys[..len * key_words];
        let key = |at: usize| &keys[at * key_words..at * key_words + key_words];
        for (at, slot) in hashes.iter_mut().enumerate() {
            *slot = hash(key(at));
        }
        // While the buckets of two waves load, and the keys of a third, a fourth is decided.
        let wave = |number: usize, behind: usize| match number.checked_sub(behind) {
            Some(number) => (number * WAVE).min(len)..(number * WAVE + WAVE).min(len),
            None => 0..0,
        };
        let mut fresh = batch.block.clone();
        for number in 0..len.div_ceil(WAVE) + 3 {
            for &hash in &hashes[wave(number, 0)] {
                table.prefetch(hash);
            }
            for at in wave(number, 2) {
                ids[at] = table.guess(hashes[at]);
                arena.prefetch::<W>(ids[at]);
            }
            for at in wave(number, 3) {
                if !arena.holds::<W>(ids[at], key(at)) {
                    ids[at] = self.find_or_add::<W>(table, hashes[at], key(at), fresh.start());
                    fresh.advance_if(ids[at] == fresh.start());
                }
            }
        }
        let new = batch.block.before(&fresh);
        batch.block = fresh;
        new
    }

    #[inline(always)]
    fn find_or_add<const W: usize>(
        &self,
        table: &Table<impl Bucket>,
        hash: u64,
        key: &[u64],
        fresh: StateId,
    ) -> StateId {
        if key.iter().fold(0, |bits, word| bits | word) == 0 {
            return StateId::INITIAL;
        }
        loop {
            match table.find(hash, |id| self.arena.holds::<W>(id, key)) {
                Ok(id) => return id,
                Err(vacancy) => {
                    self.arena.write::<W>(fresh, key);
                    if vacancy.fill(fresh, self.contended) {
                        return fresh;
                    }
                    self.arena.erase(fresh);
                }
            }
        }
    }
}
