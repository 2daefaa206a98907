//! One thread's states on their way into the store.
//!
//! They go through each stage together, in short loops. That keeps many cache misses in flight
//! and leaves few branches to mispredict.

use super::packing::GROUP;
use super::{Id, Store, hash};
use crate::claim::claim;
use std::ops::Range;

/// A batch is full at this many states, or this many words.
const MOST_STATES: usize = 256;
const MOST_WORDS: usize = 3072;
/// The most ids that a thread takes beyond its need.
const BLOCK: usize = 16_384;
/// States that go through a stage of insertion together: about the misses that a core can overlap.
const WAVE: usize = 12;

pub struct Batch {
    record_words: usize,
    full_at: usize,
    records: Vec<u64>,
    len: usize,
    keys: Vec<u64>,
    hashes: Vec<u64>,
    ids: Vec<Id>,
    /// Empty, or the bits in which states of the batch did not fit the packing.
    strays: Vec<u64>,
    /// The ids that this thread gives to new states, in order.
    block: Range<Id>,
}

/// What a batch that was not admitted needs.
pub struct Shortage {
    pub(super) ids: usize,
    pub(super) strays: Vec<u64>,
}

impl Batch {
    /// For records of this length, each of which starts with a state.
    pub fn new(record_words: usize) -> Batch {
        Batch {
            record_words,
            full_at: MOST_WORDS.min(MOST_STATES * record_words),
            records: Vec::new(),
            len: 0,
            keys: Vec::new(),
            hashes: Vec::new(),
            ids: Vec::new(),
            strays: Vec::new(),
            block: 0..0,
        }
    }

    pub fn clear(&mut self) {
        self.records.clear();
    }

    #[inline(always)]
    pub fn extend(&mut self, records: &[u64]) {
        self.records.extend_from_slice(records);
    }

    pub fn records(&self) -> &[u64] {
        &self.records
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.records.len() >= self.full_at
    }

    pub fn shortage(&self) -> Shortage {
        Shortage {
            ids: self.len,
            strays: self.strays.clone(),
        }
    }

    /// After insertion, the id of each state.
    pub fn ids(&self) -> &[Id] {
        &self.ids[..self.len]
    }
}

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
        batch.block.len() >= batch.len || self.claim_block(batch)
    }

    fn claim_block(&self, batch: &mut Batch) -> bool {
        let Some(block) = claim(&self.claimed, batch.len, BLOCK, self.capacity) else {
            return false;
        };
        if block.start != batch.block.end as usize {
            batch.block.start = block.start as Id;
        }
        batch.block.end = block.end as Id;
        true
    }

    /// Inserts an admitted batch, and returns the ids of the states that were new.
    pub fn insert(&self, batch: &mut Batch) -> Range<Id> {
        let hash = |key: &[u64]| hash(key.iter().copied());
        with_width!(self, self.insert_hashed(batch, hash))
    }

    #[inline(never)]
    pub(super) fn insert_hashed<const W: usize>(
        &self,
        batch: &mut Batch,
        hash: impl Fn(&[u64]) -> u64,
    ) -> Range<Id> {
        let (len, first) = (batch.len, batch.block.start);
        lengthen(&mut batch.hashes, len);
        lengthen(&mut batch.ids, len);
        let (arena, table) = (&self.arena, &self.table);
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
        let mut fresh = first;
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
                    ids[at] = self.find_or_add::<W>(hashes[at], key(at), fresh);
                    fresh += Id::from(ids[at] == fresh);
                }
            }
        }
        batch.block.start = fresh;
        first..fresh
    }

    #[inline(always)]
    fn find_or_add<const W: usize>(&self, hash: u64, key: &[u64], fresh: Id) -> Id {
        if key.iter().fold(0, |bits, word| bits | word) == 0 {
            return 0;
        }
        loop {
            match self.table.find(hash, |id| self.arena.holds::<W>(id, key)) {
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
