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
use super::tags::WAITS;
use crate::archive::{Archive, Entries, Lookup, Run, RunWriter};
use crate::context::{Context, Fallible};
use crate::id::{IdRange, StateId};
use crate::store::{Shortage, Store};
use pml_memory::{Array, Budget, Charge};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The store leaves one part in this many of the budget to trails, and to the start of a merge.
pub const SPARE_SHARE: usize = 20;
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
}

impl Compact {
    fn new(budget: &Budget) -> Compact {
        Compact {
            archive: Archive::new(budget),
            stale: Array::new(budget),
            waiting: [Run::new(budget), Run::new(budget)],
        }
    }

    #[inline(always)]
    pub fn is_stale(&self, id: StateId) -> bool {
        (self.stale.get(id.index() / 64))
            .is_some_and(|it| it.load(Relaxed) >> (id.index() % 64) & 1 != 0)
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
}

impl StateSpace {
    /// Moves every state into the archive, on the terms of [`StateSpace::take_records`].
    pub fn archive_all(
        &mut self,
        context: Context,
        threads: usize,
        hints: Hints,
        shortage: &Shortage,
    ) -> Fallible<()> {
        let (budget, level) = (context.budget(), self.depth);
        let records = self.take_records(context, hints, shortage)?;
        let compact = self.compact.get_or_insert_with(|| Compact::new(budget));
        compact.stale = Array::new(budget);
        let key_words = self.store.key_words();
        let mut writers = (compact.waiting.each_mut()).map(|run| RunWriter::new(run, key_words));
        let keep_waiting = |key: &[u32], tag: u32| match tag.checked_sub(WAITS) {
            Some(depth) => writers[usize::from(depth == level + 1)].push(key),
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
        self.store
            .refit(fewest..=usize::MAX, other_bytes + 1.0 / 8.0)?;
        drop(spare);
        Ok(compact.stale.grow_to(self.store.capacity().div_ceil(64))?)
    }

    /// Queues up to so many of the level's waiting segments. It fails if the store has room for none.
    pub fn reload(&mut self, segments: usize) -> Fallible<()> {
        let compact = self.compact.as_ref().expect("states wait");
        let (mut entries, mut taken) = (Entries::default(), 0);
        entries.clear(self.store.key_words());
        for segment in compact.waiting[0].segments().take(segments) {
            if taken > 0 && entries.len() + segment.len > self.store.capacity() / RELOADED_SHARE {
                break;
            }
            segment.decode(&mut entries);
            taken += 1;
        }
        self.requeue(&entries, entries.len())?;
        let compact = self.compact.as_mut().expect("states wait");
        compact.waiting[0].skip(taken);
        Ok(())
    }
}
