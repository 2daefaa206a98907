//! The compact, exact set of states: their keys in order, each with its depth, in two to four bytes.
//!
//! Neighbours in that order differ in a few bits, and in a product of processes the same few
//! differences come again and again. So a `segment` keeps a short code for each difference. The
//! archive never changes while threads look into it. It grows by a `merge` with the whole of a
//! store, which writes it again piece by piece, and so needs little memory beyond its own.
//!
//! A key is a number in little-endian words. Widening a packing only adds bits at the top, so the
//! order of old keys stands. A key's *rank* is the number of smaller ones.
//!
//! Invariant: the archive is empty or holds the zero key, and all its segments have one key length.

/// Calls a function whose parameter `K` is the words in a key, compiled for each small number.
macro_rules! with_key_words {
    ($words:expr, $receiver:ident.$method:ident($($argument:expr),*)) => {
        match $words {
            1 => $receiver.$method::<1>($($argument),*),
            2 => $receiver.$method::<2>($($argument),*),
            3 => $receiver.$method::<3>($($argument),*),
            _ => $receiver.$method::<{ $crate::store::ANY }>($($argument),*),
        }
    };
}

mod disk;
mod encoder;
mod entries;
mod lookup;
mod merge;
mod run;
mod segment;
mod sort;
#[cfg(all(test, not(loom)))]
mod tests;

pub use disk::{Destination, DiskArchive, Merger, Settled, Workspace};
pub use entries::Entries;
pub use lookup::{Lookup, Reader};
pub use run::{Run, RunWriter};
pub use segment::Segment;
pub use sort::Unsorted;

use pml_memory::Budget;

pub struct Archive {
    run: Run,
    key_words: usize,
    /// Each segment's first key, and its rank.
    first_keys: Vec<u64>,
    first_ranks: Vec<usize>,
    len: usize,
}

impl Archive {
    pub fn new(budget: &Budget) -> Archive {
        Archive::of(Run::new(budget), 1)
    }

    fn of(run: Run, key_words: usize) -> Archive {
        let (mut first_keys, mut first_ranks, mut len) = (Vec::new(), Vec::new(), 0);
        for segment in run.segments() {
            first_keys.extend(&segment.heads[..key_words]);
            first_ranks.push(len);
            len += segment.len;
        }
        Archive {
            run,
            key_words,
            first_keys,
            first_ranks,
            len,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn run(&self) -> &Run {
        &self.run
    }
}
