//! Empties the store into an archive, and fills it again. Once it has been emptied, its packing only
//! ever widens, so that a state keeps its key.

use super::arena::{ANY, Arena};

use super::table::Index;
use super::{Shortage, Store};
use crate::End;
use crate::archive::{Entries, Unsorted};
use crate::claim::claim;
use crate::context::{Context, Fallible};
use crate::id::{IdRange, StateId};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// Which bits of a state make up a key, lowest first: the numbers of words, and bits of each.
#[derive(Default, Serialize, Deserialize)]
pub struct BitOrder(Vec<(usize, u64)>);

impl Store {
    pub fn bit_order(&self) -> BitOrder {
        BitOrder(self.packing.order().collect())
    }

    /// Makes a new store like one of the same system that was emptied. It holds nothing until `refit`.
    pub fn adopt(&mut self, order: &BitOrder) {
        let mut varying = vec![0; self.packing.state_words()];
        for &(word, bits) in &order.0 {
            varying[word] = bits;
            self.packing = self.packing.widened(&varying);
            varying[word] = 0;
        }
        (self.capacity, self.turnovers) = (0, 1);
    }

    pub fn key_words(&self) -> usize {
        self.packing.width().div_ceil(2)
    }

    /// Appends the key of a stored state.
    #[inline]
    pub fn copy_key(&self, id: StateId, keys: &mut Vec<u64>) {
        keys.extend(self.arena.key::<ANY>(id));
    }

    /// Replaces `keys` by those of the states at the start of these records, if all of them have one.
    pub fn pack(&self, records: &[u64], record_words: usize, keys: &mut Vec<u64>) -> bool {
        self.packing.pack_all(records, record_words, keys)
    }

    #[inline]
    pub fn unpack(&self, key: &[u64], state: &mut [u64]) {
        self.packing.unpack(key.iter().copied(), state);
    }

    /// Widens for a batch that was not admitted, and returns whether that was enough. The keys keep
    /// their number of words.
    pub fn widen_within_words(&mut self, shortage: &Shortage) -> bool {
        let packing = self.packing.widened(&shortage.strays);
        packing.width().div_ceil(2) == self.key_words() && self.widen_in_place(packing, shortage)
    }

    /// Gives up the key of every id, in order, each with a zero tag. Then it widens for the batch
    /// that was not admitted. It holds nothing until `refit`.
    pub fn take_keys(&mut self, context: Context, shortage: &Shortage) -> Fallible<Unsorted> {
        self.release_table();
        if self.turnovers == 0
            && let Some(tidy) = self.packing.consolidated(0)
        {
            self.repack(tidy, || context.check_stop())?;
        }
        let (len, stride) = (self.id_bound(), self.width() + 1);
        self.arena.reshape(len, len, stride)?;
        let arena = std::mem::replace(&mut self.arena, Arena::new(&self.budget));
        let mut units = arena.into_shrinking();
        units.truncate(len * stride)?;
        self.packing = self.packing.widened(&shortage.strays);
        (self.capacity, self.claimed) = (0, 1.into());
        self.turnovers += 1;
        Ok(Unsorted { units, stride, len })
    }

    /// Takes what is left of the budget, but for `other_bytes` for each id, if that makes enough ids.
    pub fn refit(&mut self, ids: RangeInclusive<usize>, other_bytes: f64) -> Fallible<()> {
        let (width, bytes) = (self.packing.width(), self.budget.available() as f64 * 0.98);
        let capacity = Index::affordable(bytes, 4.0 * width as f64 + other_bytes).min(*ids.end());
        if capacity < *ids.start() {
            return Err(End::OutOfMemory);
        }
        self.arena.reshape(0, capacity, width)?;
        self.index = Index::new(&self.budget, capacity)?;
        self.capacity = capacity;
        Ok(())
    }

    /// Gives new ids to these keys if there is room, even to those that have an id already.
    pub fn append(&mut self, entries: &Entries) -> Option<IdRange> {
        let ids = IdRange::new(claim(&self.claimed, entries.len(), 0, self.capacity)?);
        for (id, (key, _)) in ids.clone().zip(entries.iter()) {
            self.arena.write::<ANY>(id, key);
        }
        self.index(ids.clone());
        Some(ids)
    }
}
