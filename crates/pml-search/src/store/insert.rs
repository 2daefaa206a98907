//! Inserts a batch.
//!
//! While one state is decided, the stored key that a later one probably equals is loading, and so is the
//! bucket of a still later one. New states get their ids in the batch's order, whatever their hashes.

use super::Store;
use super::arena::ANY;
use super::batch::Batch;
use super::bucket::Bucket;
use super::hash::hash;

use super::table::{Index, Table};
use crate::claim::claim;
use crate::id::{IdRange, StateId};

/// The most ids that a thread takes beyond its need.
const BLOCK: usize = 16_384;
/// How many states ahead a stored key starts to load. A bucket starts twice as early.
const AHEAD: usize = 14;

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
        if !(self.packing).pack_all(&batch.records, batch.record_words, &mut batch.keys) {
            batch.strays = self.packing.strays(&batch.records, batch.record_words);
            return false;
        }
        if std::mem::replace(&mut batch.turnovers, self.turnovers) != self.turnovers {
            batch.block = IdRange::default();
        }
        batch.block.len() >= batch.len || self.claim_block(batch)
    }

    pub(super) fn claim_block(&self, batch: &mut Batch) -> bool {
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
        let (arena, len) = (&self.arena, batch.len);
        lengthen(&mut batch.hashes, len + 2 * AHEAD);
        lengthen(&mut batch.ids, len + AHEAD);
        let (hashes, ids) = (
            &mut batch.hashes[..len + 2 * AHEAD],
            &mut batch.ids[..len + AHEAD],
        );
        let keys = batch.keys.chunks_exact(arena.key_words::<W>());
        for (at, (slot, key)) in hashes.iter_mut().zip(keys.clone()).enumerate() {
            *slot = hash(key);
            if at < 2 * AHEAD {
                table.prefetch(*slot);
            }
        }
        for at in 0..AHEAD.min(len) {
            ids[at] = table.guess(hashes[at]);
            arena.prefetch::<W>(ids[at]);
        }
        let mut fresh = batch.block.clone();
        for (at, key) in (0..len).zip(keys) {
            table.prefetch(hashes[at + 2 * AHEAD]);
            ids[at + AHEAD] = table.guess(hashes[at + AHEAD]);
            arena.prefetch::<W>(ids[at + AHEAD]);
            if !arena.holds::<W>(ids[at], key) {
                ids[at] = self.find_or_add::<W>(table, hashes[at], key, &mut fresh);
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
        fresh: &mut IdRange,
    ) -> StateId {
        if key.iter().fold(0, |bits, word| bits | word) == 0 {
            return StateId::INITIAL;
        }
        loop {
            match table.find(hash, |id| self.arena.holds::<W>(id, key)) {
                Ok(id) => return id,
                Err(vacancy) => {
                    let id = fresh.start();
                    self.arena.write::<W>(id, key);
                    if vacancy.fill(id, self.contended) {
                        fresh.next();
                        return id;
                    }
                    self.arena.erase(id);
                }
            }
        }
    }
}
