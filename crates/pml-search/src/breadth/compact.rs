//! How the search goes on when the store can grow no further: in compact form.
//!
//! A *compaction* moves every state from the store into the archive, and the store starts again in
//! the memory that is left. From then on a state that is new to the store is looked up in the
//! archive. If it is there it is *stale*: it keeps its id, to spare the next lookup, but is neither
//! counted nor expanded. States that were still to be expanded also *wait* in runs of their own, one
//! for this level and one for the next, from which they are *reloaded* a segment at a time.
//!
//! Invariant: each state found so far is in the archive, or has an id that is neither stale nor
//! reloaded, and not both. Each is expanded once, in its level, so counts and depths are unchanged.

use super::hints::Hints;
use super::space::StateSpace;
use crate::End;
use crate::archive::{Archive, Entries, Lookup, Run, RunWriter, Unsorted};
use crate::context::{Context, Fallible};
use crate::id::{IdRange, StateId};
use crate::store::{Shortage, Store};
use pml_memory::{Array, Budget, Charge};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A record's tag is its depth, under a bit that says that it has yet to be expanded.
const WAITS: u32 = 1 << 31;
/// Takes the place of a depth.
const RELOADED: u32 = WAITS - 1;
/// Levels that a search may have.
pub const DEPTH_LIMIT: u32 = RELOADED - 1;

/// The store leaves one part in this many of the budget to trails, and to the start of a merge.
const SPARE_SHARE: usize = 20;
/// Each compaction writes the whole archive, so memory has run out when the store has room for less
/// than one part in this many of the states.
const SMALLEST_SHARE: usize = 64;
/// At most one id in this many is reloaded at once.
const RELOADED_SHARE: usize = 4;

pub struct Compact {
    pub archive: Archive,
    stale: Array<AtomicU64>,
    /// Of the level that is being expanded, and of the next.
    waiting: [Run; 2],
    /// In ascending order.
    reloaded: Vec<IdRange>,
}

impl Compact {
    fn new(budget: &Budget) -> Compact {
        Compact {
            archive: Archive::new(budget),
            stale: Array::new(budget),
            waiting: [Run::new(budget), Run::new(budget)],
            reloaded: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn is_stale(&self, id: StateId) -> bool {
        self.stale[id.index() / 64].load(Relaxed) >> (id.index() % 64) & 1 != 0
    }

    pub fn is_reloaded(&self, id: StateId) -> bool {
        let earlier = &self.reloaded[..self.reloaded.partition_point(|ids| ids.start() <= id)];
        (earlier.last()).is_some_and(|ids| id.index() < ids.start().index() + ids.len())
    }

    /// Marks those of these new ids whose states are in the archive, and returns how many are not.
    pub fn sift(&self, store: &Store, ids: IdRange, lookup: &mut Lookup) -> usize {
        lookup.keys.clear();
        (ids.clone()).for_each(|id| store.copy_key(id, &mut lookup.keys));
        self.archive.look_up(lookup);
        let (mut marks, mut new, end) = (0, ids.len(), ids.start().index() + ids.len());
        for (index, rank) in ids.map(StateId::index).zip(&lookup.ranks) {
            marks |= u64::from(rank.is_some()) << (index % 64);
            if index % 64 == 63 || index + 1 == end {
                new -= marks.count_ones() as usize;
                self.stale[index / 64].fetch_or(std::mem::take(&mut marks), Relaxed);
            }
        }
        new
    }

    pub fn level_waits(&self) -> bool {
        !self.waiting[0].is_empty()
    }

    pub fn descend(&mut self) {
        self.waiting.swap(0, 1);
    }

    /// Gives each record its tag, and drops those that the archive and the runs have no need of.
    fn tag(
        &self,
        records: &mut Unsorted,
        hints: Hints,
        unexpanded: impl Iterator<Item = IdRange>,
        level: u32,
    ) {
        let (stride, units) = (records.stride, records.units.units());
        let tag_of = |id: StateId| id.index() * stride + stride - 1;
        let reloaded = self.reloaded.iter().map(|ids| (ids.start(), RELOADED));
        for (id, depth) in (hints.iter().map(|it| (it.first_found(), it.depth()))).chain(reloaded) {
            units[tag_of(id)] = depth;
        }
        for id in unexpanded.flatten() {
            units[tag_of(id)] |= WAITS;
        }
        let (mut kept, mut depth) = (0, 0);
        for id in IdRange::new(0..records.len) {
            let (key, tag) = (id.index() * stride..tag_of(id), units[tag_of(id)]);
            // A hint holds until the next.
            if tag & !WAITS != 0 {
                depth = tag & !WAITS;
            }
            let is_needed = if units[key.clone()].iter().all(|&unit| unit == 0) {
                id == StateId::INITIAL
            } else if depth == RELOADED {
                tag & WAITS != 0
            } else {
                self.stale.is_empty() || !self.is_stale(id)
            };
            for (i, unit) in key.enumerate() {
                units[kept * stride + i] = units[unit];
            }
            units[kept * stride + stride - 1] =
                tag & WAITS | if depth == RELOADED { level } else { depth };
            kept += usize::from(is_needed);
        }
        records.len = kept;
    }
}

impl StateSpace {
    /// Moves every state into the archive. The initial one must have been expanded. The ids and
    /// hints so far mean nothing afterwards, and after an error no state can be read.
    pub fn archive_all(
        &mut self,
        context: Context,
        threads: usize,
        hints: Hints,
        shortage: &Shortage,
    ) -> Fallible<()> {
        let (budget, level) = (context.budget(), self.depth);
        let unexpanded = self.take_unexpanded();
        let compact = self.compact.get_or_insert_with(|| Compact::new(budget));
        let mut records = self.store.take_keys(context, shortage)?;
        compact.tag(&mut records, hints, unexpanded.into_iter(), level);
        compact.stale = Array::new(budget);
        compact.reloaded.clear();
        let key_words = self.store.key_words();
        let mut writers = (compact.waiting.each_mut()).map(|run| RunWriter::new(run, key_words));
        let keep_waiting = |key: &[u32], tag: u32| match tag.checked_sub(WAITS) {
            Some(depth) => writers[(depth - level) as usize].push(key),
            None => Ok(()),
        };
        (compact.archive).merge(context, threads, records, (key_words, !WAITS), keep_waiting)?;
        writers.iter_mut().try_for_each(RunWriter::flush)
    }

    /// Lets the store start again after `archive_all`, with `other_bytes` left over for each id.
    pub fn refit(
        &mut self,
        budget: &Budget,
        shortage: &Shortage,
        other_bytes: f64,
    ) -> Fallible<()> {
        let compact = self.compact.as_mut().expect("the states were archived");
        let mut spare = Charge::new(budget);
        spare.resize((budget.used() + budget.available()) / SPARE_SHARE)?;
        let segment = compact.archive.run().segment_keys(self.store.key_words());
        let fewest = (compact.archive.len() / SMALLEST_SHARE)
            .max(RELOADED_SHARE * segment + 2 * shortage.ids);
        self.store.refit(fewest, other_bytes + 1.0 / 8.0)?;
        drop(spare);
        Ok(compact.stale.grow_to(self.store.capacity().div_ceil(64))?)
    }

    /// Queues up to so many of the level's waiting segments. It fails if the store has room for none.
    pub fn reload(&mut self, segments: usize) -> Fallible<()> {
        let compact = self.compact.as_mut().expect("states wait");
        let (mut entries, mut taken) = (Entries::default(), 0);
        entries.clear(self.store.key_words());
        for segment in compact.waiting[0].segments().take(segments) {
            if taken > 0 && entries.len() + segment.len > self.store.capacity() / RELOADED_SHARE {
                break;
            }
            segment.decode(&mut entries);
            taken += 1;
        }
        let ids = self.store.append(&entries).ok_or(End::OutOfMemory)?;
        compact.waiting[0].skip(taken);
        compact.reloaded.push(ids.clone());
        self.queue(ids);
        Ok(())
    }
}
