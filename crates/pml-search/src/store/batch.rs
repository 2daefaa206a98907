//! One thread's states on their way into the store.

use crate::id::{IdRange, StateId};

/// A batch is full at this many states, or this many words.
const MOST_STATES: usize = 256;
const MOST_WORDS: usize = 3072;

pub struct Batch {
    pub(super) record_words: usize,
    full_at: usize,
    pub(super) records: Vec<u64>,
    pub(super) len: usize,
    pub(super) keys: Vec<u64>,
    pub(super) hashes: Vec<u64>,
    pub(super) ids: Vec<StateId>,
    /// Empty, or the bits in which states of the batch did not fit the packing.
    pub(super) strays: Vec<u64>,
    /// The ids that this thread gives to new states, in order.
    pub(super) block: IdRange,
    /// The store's turnovers when the block was claimed.
    pub(super) turnovers: u64,
}

/// What a batch that was not admitted needs.
#[derive(Default)]
pub struct Shortage {
    pub ids: usize,
    pub(super) strays: Vec<u64>,
}

impl Shortage {
    pub fn widens(&self) -> bool {
        !self.strays.is_empty()
    }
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
            block: IdRange::default(),
            turnovers: 0,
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
    pub fn ids(&self) -> &[StateId] {
        &self.ids[..self.len]
    }
}
