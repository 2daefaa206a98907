//! Checkpoints of a search that records no graph. All workers take one between the same two rounds,
//! when no state is on its way, and each writes what it has stored since the last.
//!
//! Invariant: no worker begins a checkpoint before all have finished the last, and each keeps two. So
//! whenever a process dies, there is one that all have.

use super::{Hit, Worker};
use crate::exchange::Fallible;
use pml_folder::{Error, Extent, Fingerprint, Folder, Shelf};
use pml_search::End;
use serde::{Deserialize, Serialize};

/// The most that are written, and read, at once.
const CHUNK_WORDS: usize = 1 << 17;

/// Where a search keeps its checkpoints, and what the system's owner keeps with them.
pub struct Keeping<'a> {
    pub folder: &'a Folder,
    /// The first tells it from other searches there. A checkpoint counts only if it has the second too.
    pub name: Fingerprint,
    pub fingerprint: Fingerprint,
    /// What the dropped expanders of this process have noticed, and a way to tell them that again.
    pub notes: &'a (dyn Fn() -> String + Sync),
    pub absorb: &'a (dyn Fn(&str) -> Option<()> + Sync),
}

/// One worker's files.
pub struct Journal<'a> {
    keeping: &'a Keeping<'a>,
    shelf: Shelf<'a>,
    record: Record,
    /// The states and the hints that are in the entries.
    states: usize,
    hints: usize,
}

#[derive(Serialize, Deserialize)]
struct Record {
    fingerprint: Fingerprint,
    worker: usize,
    workers: usize,
    /// To go through them in order builds the shard again, with the same keys and ids.
    entries: Vec<Entry>,
    checkpoints: Vec<Checkpoint>,
}

#[derive(Serialize, Deserialize)]
enum Entry {
    Widening { bits: Vec<u64>, states: usize },
    Keys(Extent),
    Hints(Extent),
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    /// Random, and the same on all workers. So the files of two runs never pass for those of one.
    mark: u64,
    entries: usize,
    states: usize,
    level_start: usize,
    cursor: usize,
    level_end: usize,
    depth: u64,
    transitions: u64,
    nearest: Vec<Hit>,
    notes: String,
}

impl<'a> Journal<'a> {
    pub fn new(keeping: &'a Keeping<'a>, thread: usize, worker: usize, workers: usize) -> Self {
        Self {
            keeping,
            shelf: (keeping.folder).shelf(Fingerprint::of(&(keeping.name, thread))),
            record: Record {
                fingerprint: keeping.fingerprint,
                worker,
                workers,
                entries: Vec::new(),
                checkpoints: Vec::new(),
            },
            states: 1,
            hints: 0,
        }
    }

    pub fn is_due(&self) -> bool {
        self.shelf.is_due()
    }

    pub fn has_checkpoint(&self) -> bool {
        !self.record.checkpoints.is_empty()
    }

    pub fn note_widening(&mut self, bits: Vec<u64>, states: usize) {
        self.record.entries.push(Entry::Widening { bits, states });
    }
}

impl<'a> Worker<'a, '_> {
    pub(super) fn save(&mut self) -> Fallible<()> {
        let Some(mut journal) = self.journal.take() else {
            return Ok(());
        };
        let own = getrandom::u64().map_err(|_| End::Inconsistent("there is no randomness"))?;
        let [mark] = self.exchange.gather_each([own])?[0];
        // An expander hands in what it has noticed when it is dropped.
        self.expander = self.system.dyn_expander();
        let written = self.write(&mut journal, mark);
        self.journal = Some(journal);
        written.map_err(|error| self.folder_fault(&error))?;
        self.exchange.gather(&[]).map(drop)
    }

    fn write(&self, journal: &mut Journal, mark: u64) -> Result<(), Error> {
        let Journal { shelf, record, .. } = journal;
        let mut keys = Vec::new();
        while journal.states < self.shard.count() {
            let most = (CHUNK_WORDS / self.shard.key_words()).max(1);
            let end = self.shard.count().min(journal.states + most);
            self.shard.copy_keys(journal.states..end, &mut keys);
            record.entries.push(Entry::Keys(shelf.append(&keys)?));
            journal.states = end;
        }
        for hints in self.hints[journal.hints..].chunks(CHUNK_WORDS / 2) {
            let extent = shelf.append(bytemuck::cast_slice(hints))?;
            record.entries.push(Entry::Hints(extent));
        }
        journal.hints = self.hints.len();
        (record.checkpoints).drain(..record.checkpoints.len().saturating_sub(1));
        record.checkpoints.push(Checkpoint {
            mark,
            entries: record.entries.len(),
            states: self.shard.count(),
            level_start: self.level_start,
            cursor: self.cursor,
            level_end: self.level_end,
            depth: self.depth,
            transitions: self.transitions,
            nearest: self.nearest.to_vec(),
            notes: (journal.keeping.notes)(),
        });
        let extents = record.entries.iter().filter_map(|entry| match entry {
            Entry::Keys(extent) | Entry::Hints(extent) => Some(extent),
            Entry::Widening { .. } => None,
        });
        shelf.commit(&*record, extents)
    }

    /// Goes on from the last checkpoint that all workers have, if there is one. Unless all keep
    /// checkpoints, none does.
    pub(super) fn resume(&mut self, journal: Option<Journal<'a>>) -> Fallible<()> {
        let keep = self.exchange.gather_each([journal.is_some().into()])?;
        if let Some(odd) = keep.iter().position(|&it| it != keep[0]) {
            let deed = "and rank 0 must both have a state folder, or neither";
            return Err(self.exchange.refuse(odd, deed));
        }
        let Some(mut journal) = journal else {
            return Ok(());
        };
        let saved = (journal.shelf.load::<Record>()).map_err(|error| self.folder_fault(&error))?;
        let saved = saved.filter(|it| it.fingerprint == journal.record.fingerprint);
        let (worker, workers) = (self.exchange.worker, self.exchange.workers);
        if let Some(other) =
            (saved.as_ref()).filter(|it| (it.worker, it.workers) != (worker, workers))
        {
            let deed = format!(
                "has a checkpoint of other hosts or threads: {} threads in all, and now {workers}",
                other.workers
            );
            return Err(self.exchange.refuse(worker, &deed));
        }
        let marks = Vec::from_iter(
            saved
                .iter()
                .flat_map(|it| &it.checkpoints)
                .map(|it| it.mark),
        );
        let all = self.exchange.gather(&marks)?;
        let common = (marks.iter()).rposition(|mark| all.iter().all(|it| it.contains(mark)));
        if let Some((mut record, place)) = saved.zip(common) {
            record.checkpoints = vec![record.checkpoints.swap_remove(place)];
            record.entries.truncate(record.checkpoints[0].entries);
            journal.record = record;
            self.restore(&journal)?;
            (journal.states, journal.hints) = (self.shard.count(), self.hints.len());
        }
        self.journal = Some(journal);
        Ok(())
    }

    fn restore(&mut self, journal: &Journal) -> Fallible<()> {
        let Journal { shelf, record, .. } = journal;
        let (checkpoint, mut words) = (&record.checkpoints[0], Vec::new());
        let damaged = |it: &Self| it.folder_fault(&shelf.reject_checkpoint());
        for entry in &record.entries {
            if let Entry::Keys(extent) | Entry::Hints(extent) = entry {
                (shelf.read(extent, &mut words)).map_err(|error| self.folder_fault(&error))?;
            }
            match entry {
                Entry::Widening { bits, states } if bits.len() == self.scratch.state.len() => {
                    self.shard.widen(bits, *states)?;
                }
                Entry::Keys(_) if self.shard.are_keys(&words) => self.insert(&words, |_| {})?,
                Entry::Hints(_) if let Ok(hints) = bytemuck::try_cast_slice(&words) => {
                    hints.iter().try_for_each(|&it| self.hints.push(it))?;
                }
                _ => return Err(damaged(self)),
            }
        }
        let &Checkpoint {
            level_start,
            cursor,
            level_end,
            ..
        } = checkpoint;
        self.nearest = (checkpoint.nearest[..].try_into().ok())
            .filter(|_| [level_start, cursor, level_end, checkpoint.states].is_sorted())
            .filter(|_| checkpoint.states == self.shard.count())
            .filter(|_| (journal.keeping.absorb)(&checkpoint.notes).is_some())
            .ok_or_else(|| damaged(self))?;
        (self.level_start, self.cursor, self.level_end) = (level_start, cursor, level_end);
        (self.depth, self.transitions) = (checkpoint.depth, checkpoint.transitions);
        self.outcome.statistics.techniques.resumed = true;
        Ok(())
    }

    fn folder_fault(&self, error: &Error) -> End {
        let (worker, deed) = (self.exchange.worker, format!("cannot go on: {error}"));
        match error.is_refusal() {
            true => self.exchange.refuse(worker, &deed),
            false => self.exchange.blame(worker, &deed),
        }
    }
}
