//! The archive on disk, with delayed duplicate detection (Stern and Dill 1998, Korf 2004).
//!
//! It is made of the same segments, in several *runs*, each of which ascends. States that are new to
//! the store are *filed* as runs of *candidates*, with no look at what came before. *Settling* merges
//! those, drops what is in a *visited* run, and makes the rest a visited run of its own. Runs of like
//! size are merged, so that there are few, and yet no state is written often.
//!
//! Invariant: the visited runs have no key in common. Between any two calls, even in the middle of a
//! merge, this is plain data that can be part of a checkpoint.

mod filing;
mod merge;
mod piece;
mod run;

pub use filing::Destination;
pub use merge::Merger;

use super::Entries;
use super::segment::Segment;
use crate::context::{Context, Fallible};
use merge::{Merge, Purpose};
use pml_folder::{Extent, Shelf};
use run::{Filed, FiledRun};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The keys of a segment take one part in this many of the budget, and never more than the second.
const SEGMENT_SHARE: usize = 512;
const LARGEST_SHARE: usize = 32;
/// Within that, a segment has at least so many words for each of its keys' first few, and so many keys.
const FEWEST_WORDS: usize = 1 << 11;
const FEW_KEY_WORDS: usize = 4;
const FEWEST_KEYS: usize = 16;
const MOST_KEYS: usize = 1 << 15;
/// A thread's scratch space, in the keys of so many segments.
const SCRATCH_SEGMENTS: usize = 24;
/// All threads' scratch space takes one part in this many of the budget, or else this many bytes.
const SCRATCH_SHARE: usize = 8;
const FREE_BYTES: usize = 1 << 20;
/// The states of one in this many of the levels that were settled together come back to the store.
const RECENT_SHARE: u32 = 8;

/// What work on the files needs.
#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    pub context: Context<'a>,
    pub shelf: &'a Shelf<'a>,
    /// No key on disk is longer.
    pub key_words: usize,
    pub most_threads: usize,
}

impl Workspace<'_> {
    pub fn segment_keys(&self) -> usize {
        let budget = self.context.budget().limit() / size_of::<u64>();
        let words = (budget / SEGMENT_SHARE)
            .max(FEWEST_WORDS * self.key_words.min(FEW_KEY_WORDS))
            .min(budget / LARGEST_SHARE);
        (words / self.key_words).clamp(FEWEST_KEYS, MOST_KEYS)
    }

    fn bytes_a_thread(&self) -> usize {
        SCRATCH_SEGMENTS * self.segment_keys() * self.key_words * size_of::<u64>()
    }

    fn threads(&self) -> usize {
        let bytes = (self.context.budget().limit() / SCRATCH_SHARE).max(FREE_BYTES);
        (bytes / self.bytes_a_thread()).clamp(1, self.most_threads)
    }

    /// It is not charged, and the allocator may keep it after a merge.
    pub fn scratch_bytes(&self) -> usize {
        (self.threads() * self.bytes_a_thread()).min(self.context.budget().limit() / SCRATCH_SHARE)
    }
}

/// What the last settling met, or the present one so far.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Settled {
    /// Of the distinct candidates.
    pub new: u64,
    pub stale: u64,
    /// About how many keys of visited runs it had to decode.
    pub steps: u64,
}

pub struct Waiting {
    /// So many that have yet to be expanded come first.
    pub entries: Entries,
    pub unexpanded: usize,
    /// The number that they were in.
    pub segments: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct DiskArchive {
    /// Both oldest first.
    visited: Vec<FiledRun>,
    candidates: Vec<FiledRun>,
    /// Segments with states that are to come back to the store. Each counts only those. The states of the
    /// present level have yet to be expanded. Others, from depth `recent` on, keep a search that runs ahead
    /// from also running back.
    waiting: VecDeque<Filed>,
    recent: u32,
    merge: Option<Merge>,
    pub settled: Settled,
    /// Of the visited states.
    pub len: u64,
    pub deepest: u32,
}

impl DiskArchive {
    pub fn has_candidates(&self) -> bool {
        !self.candidates.is_empty()
    }

    pub fn level_waits(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn waiting_states(&self) -> usize {
        self.waiting.iter().map(|it| it.len).sum()
    }

    /// The first states that wait, up to about `most`.
    pub fn peek(&self, space: Workspace, level: u32, most: usize) -> Fallible<Waiting> {
        let (mut entries, mut words, mut segments) = (Entries::default(), Vec::new(), 0);
        let mut expanded = Entries::default();
        entries.clear(space.key_words);
        expanded.clear(space.key_words);
        for filed in &self.waiting {
            if segments > 0 && entries.len() + expanded.len() + filed.len > most {
                break;
            }
            let start = entries.len();
            filed.read(space.shelf, &mut words)?.decode(&mut entries);
            entries.retain_from(start, |key, depth| {
                if (self.recent..level).contains(&depth) {
                    expanded.push(key, depth);
                }
                depth == level
            });
            segments += 1;
        }
        let unexpanded = entries.len();
        expanded
            .iter()
            .for_each(|(key, depth)| entries.push(key, depth));
        Ok(Waiting {
            entries,
            unexpanded,
            segments,
        })
    }

    /// The states of so many segments wait no longer.
    pub fn skip(&mut self, segments: usize) {
        self.waiting.drain(..segments);
    }

    /// Nothing may wait. Once [`DiskArchive::advance`] is done, the new states of this depth do.
    pub fn begin_settling(&mut self, level: u32) {
        let sources = std::mem::take(&mut self.candidates);
        self.settled = Settled::default();
        self.recent = level - (level - self.deepest) / RECENT_SHARE;
        self.merge = Some(Merge::new(Purpose::Settle { level }, sources));
    }

    fn segments(&self) -> impl Iterator<Item = &Filed> {
        let merging = self.merge.iter().flat_map(Merge::runs);
        let runs = self.visited.iter().chain(&self.candidates).chain(merging);
        runs.flat_map(FiledRun::segments)
    }

    /// Every state that was filed is in one of these with its depth. It may be in others, with more.
    pub fn scan(
        &self,
        shelf: &Shelf,
        visit: &mut dyn FnMut(Segment) -> Fallible<()>,
    ) -> Fallible<()> {
        let mut words = Vec::new();
        (self.segments()).try_for_each(|filed| visit(filed.read(shelf, &mut words)?))
    }

    pub fn extents(&self) -> impl Iterator<Item = &Extent> {
        self.segments().chain(&self.waiting).map(|it| &it.extent)
    }

    /// About what it takes of memory, while a checkpoint is written.
    pub fn bytes(&self, key_words: usize) -> usize {
        self.extents().count() * 2 * (size_of::<Filed>() + key_words * size_of::<u64>())
    }
}
