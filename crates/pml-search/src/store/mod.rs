//! The exact set of states: packed keys in an arena, indexed by a table of ids.
//!
//! Threads insert through a shared reference, without locks, each into its own block of ids.
//! Whatever needs more room is refused, and done again after `make_room`.
//!
//! Invariant: the initial state has id 0 and the zero key, and is not in the table. Any other id
//! with the zero key is unused. Only a comparison of whole keys says that two states are equal.

/// Calls a method with the store's table and other arguments. Its parameter `W` is the store's width,
/// and it is compiled for each small one.
macro_rules! with_table {
    ($store:ident.$method:ident($($argument:expr),*)) => {
        match (&$store.index, $store.width()) {
            (Index::Narrow(table), 1) => $store.$method::<1>(table, $($argument),*),
            (Index::Narrow(table), 2) => $store.$method::<2>(table, $($argument),*),
            (Index::Narrow(table), 3) => $store.$method::<3>(table, $($argument),*),
            (Index::Narrow(table), 4) => $store.$method::<4>(table, $($argument),*),
            (Index::Narrow(table), 5) => $store.$method::<5>(table, $($argument),*),
            (Index::Narrow(table), 6) => $store.$method::<6>(table, $($argument),*),
            (Index::Narrow(table), _) => $store.$method::<ANY>(table, $($argument),*),
            (Index::Wide(table), _) => $store.$method::<ANY>(table, $($argument),*),
        }
    };
}

mod arena;
mod batch;
mod bucket;
mod columns;
mod hash;
mod insert;
mod keyed;
mod packing;
mod table;
mod turnover;

pub use arena::ANY;
pub use batch::{Batch, Shortage};
pub use hash::{hash, mix};
pub use turnover::BitOrder;

use crate::End;
use crate::context::Fallible;
use crate::id::{IdRange, StateId};
use arena::Arena;
use bucket::Bucket;
use packing::Packing;
use pml_memory::Budget;
use pml_memory::sync::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use table::{Index, Table};

const FIRST_CAPACITY: usize = if cfg!(loom) { 28 } else { 384 };
/// Below this many ids, growing in big steps costs little memory.
const SMALL: usize = 300_000;
/// Repacking cannot be interrupted, so it is done only up to this many words of states.
const MOST_WORDS_REPACKED: usize = 16 << 20;

const STATES_READ_AT_ONCE: usize = 32;
const WORDS_READ_AT_ONCE: usize = 512;

pub struct Store {
    packing: Packing,
    arena: Arena,
    index: Index,
    capacity: usize,
    claimed: AtomicUsize,
    budget: Budget,
    repackings: u64,
    /// The times that it was emptied, which makes the blocks of ids that threads hold void.
    turnovers: u64,
    /// Must be set while more than one thread may insert or index.
    pub contended: bool,
}

impl Store {
    /// A store that holds the initial state.
    pub fn new(budget: &Budget, initial: &[u64]) -> Fallible<Store> {
        let mut arena = Arena::new(budget);
        arena.reshape(0, FIRST_CAPACITY, 1)?;
        Ok(Store {
            packing: Packing::new(initial),
            arena,
            index: Index::new(budget, FIRST_CAPACITY)?,
            capacity: FIRST_CAPACITY,
            claimed: AtomicUsize::new(1),
            budget: budget.clone(),
            repackings: 0,
            turnovers: 0,
            contended: false,
        })
    }

    fn width(&self) -> usize {
        self.arena.width::<ANY>()
    }

    pub fn key_bytes(&self) -> usize {
        4 * self.width()
    }

    /// No id reaches this before the next `make_room`.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Every id so far is below this.
    pub fn id_bound(&self) -> usize {
        self.claimed.load(Relaxed)
    }

    /// The times that every key was written again, to need fewer pieces.
    pub fn repackings(&self) -> u64 {
        self.repackings
    }

    #[inline(always)]
    pub fn read(&self, id: StateId, state: &mut [u64]) {
        self.packing.unpack(self.arena.key::<ANY>(id), state);
    }

    /// Takes the first few of `ids` off, and replaces `states` by theirs.
    #[inline]
    pub fn read_some(&self, ids: &mut IdRange, states: &mut Vec<u64>) -> IdRange {
        let ids = ids.take_first(
            (WORDS_READ_AT_ONCE / self.packing.state_words()).clamp(1, STATES_READ_AT_ONCE),
        );
        (self.packing).unpack_all(
            ids.len(),
            |word| self.arena.column(ids.clone(), word),
            states,
        );
        ids
    }

    /// `key` is scratch space.
    pub fn contains(&self, state: &[u64], key: &mut Vec<u64>) -> bool {
        self.pack(state, state.len(), key) && with_table!(self.contains_key(key))
    }

    fn contains_key<const W: usize>(&self, table: &Table<impl Bucket>, key: &[u64]) -> bool {
        let is_key = |id| self.arena.holds::<W>(id, key);
        is_key(StateId::INITIAL) || table.find(hash(key.iter().copied()), is_key).is_ok()
    }

    /// Inserts records as a batch, into a store that one thread owns.
    pub fn add(&mut self, batch: &mut Batch, records: &[u64]) -> Fallible<()> {
        batch.clear();
        batch.extend(records);
        while !self.admit(batch) {
            let unindexed = self.make_room(&batch.shortage(), 0.0)?;
            self.index(unindexed);
        }
        self.insert(batch);
        Ok(())
    }

    /// Widens or grows for a batch that was not admitted, leaving `other_bytes` of the budget for
    /// each further id. Returns the ids that must be indexed before the next insertion.
    /// After an error, states can still be read.
    pub fn make_room(&mut self, shortage: &Shortage, other_bytes: f64) -> Fallible<IdRange> {
        let (len, packing) = (self.id_bound(), self.packing.widened(&shortage.strays));
        if self.widen_in_place(packing.clone(), shortage) {
            return Ok(IdRange::default());
        }
        self.reallocate(packing, shortage.ids, other_bytes)?;
        self.tidy(len)?;
        Ok(IdRange::new(1..len))
    }

    /// Makes room for so many further ids, and leaves the table empty.
    fn reallocate(&mut self, packing: Packing, ids: usize, other_bytes: f64) -> Fallible<()> {
        let len = self.id_bound();
        self.release_table();
        let capacity = self.next_capacity(len + ids, packing.width(), other_bytes)?;
        self.arena.reshape(len, capacity, packing.width())?;
        self.packing = packing;
        self.index = Index::new(&self.budget, capacity)?;
        self.capacity = capacity;
        Ok(())
    }

    /// Repacks if that pays for so many states, and returns whether it did. The table is then void.
    fn tidy(&mut self, len: usize) -> Fallible<bool> {
        if self.turnovers == 0
            && len * self.packing.state_words() <= MOST_WORDS_REPACKED
            && let Some(tidy) = self.packing.consolidated(len)
        {
            return self.repack(tidy, || Ok(())).map(|()| true);
        }
        Ok(false)
    }

    fn widen_in_place(&mut self, packing: Packing, shortage: &Shortage) -> bool {
        let len = self.id_bound();
        let fits = len + shortage.ids <= self.capacity
            && (self.arena.reshape(len, self.capacity, packing.width())).is_ok();
        if fits {
            self.packing = packing;
        }
        fits
    }

    fn next_capacity(&self, needed: usize, width: usize, other_bytes: f64) -> Fallible<usize> {
        let grown = if self.capacity < SMALL {
            self.capacity * 4
        } else {
            self.capacity / 3 * 5
        };
        let wanted = Index::in_whole_pages(grown.max(needed + needed / 2));
        let bytes = self.budget.available() as f64 * 0.98
            + self.arena.bytes() as f64
            + needed as f64 * other_bytes;
        let capacity = wanted.min(Index::affordable(bytes, 4.0 * width as f64 + other_bytes));
        if capacity < needed + needed / 32 {
            return Err(End::OutOfMemory);
        }
        Ok(capacity)
    }

    /// After an error, no state can be read.
    fn repack(&mut self, tidy: Packing, check_stop: impl Fn() -> Fallible<()>) -> Fallible<()> {
        let (words, key_words) = (tidy.state_words(), self.arena.key_words::<ANY>());
        let (mut states, mut keys) = (Vec::new(), Vec::new());
        let mut rest = IdRange::new(1..self.id_bound());
        while !rest.is_empty() {
            check_stop()?;
            let group = self.read_some(&mut rest, &mut states);
            tidy.pack_all(&states, words, &mut keys);
            for (id, key) in group.zip(keys.chunks_exact(key_words)) {
                self.arena.write::<ANY>(id, key);
            }
        }
        self.packing = tidy;
        self.repackings += 1;
        Ok(())
    }

    /// Enters stored states in a new table. Threads may index different ids at once.
    pub fn index(&self, ids: IdRange) {
        with_table!(self.index_in(ids));
    }

    fn index_in<const W: usize>(&self, table: &Table<impl Bucket>, ids: IdRange) {
        let (arena, contended) = (&self.arena, self.contended);
        // The buckets of these are loading. The initial id stands for none.
        let mut loading = [(StateId::INITIAL, 0); 32];
        let enter = |(id, hash): (StateId, u64)| {
            while id != StateId::INITIAL && !table.vacancy(hash).fill(id, contended) {}
        };
        for (turn, id) in ids.enumerate() {
            if arena.key::<W>(id).fold(0, |bits, word| bits | word) != 0 {
                let hash = hash(arena.key::<W>(id));
                table.prefetch(hash);
                enter(std::mem::replace(
                    &mut loading[turn % loading.len()],
                    (id, hash),
                ));
            }
        }
        loading.into_iter().for_each(enter);
    }

    /// Frees the table. States can still be read.
    pub fn release_table(&mut self) {
        self.index = Index::released(&self.budget);
    }
}

#[cfg(all(test, loom))]
mod races;
#[cfg(all(test, not(loom)))]
mod tests;
