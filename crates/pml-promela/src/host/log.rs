//! The notes that lowered code has made, record by record.

use crate::{Fault, Move, Pid, Problem};
use pml_lower::{CLAIM, protocol::Note};
use pml_model::{TransitionId, VariableId};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// One long `d_step` may write without end. Past this many notes, the writes to a cell are one.
const LONGEST_NARRATION: usize = 1 << 18;

pub struct Log {
    /// Whether writes, messages and printing are kept, and not only what decides a verdict.
    pub narrates: bool,
    stored: Vec<Stored>,
    arguments: Vec<i32>,
    /// The number of each note of a fault.
    faults: Vec<(usize, Problem)>,
    /// For a record, a process, a variable and an element, where the last value written is.
    merged_writes: FxHashMap<(usize, Pid, VariableId, i32), usize>,
    /// The followed statements that each record executed, each once.
    pub executed: Vec<(usize, Pid, TransitionId)>,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            narrates: true,
            stored: Vec::new(),
            arguments: Vec::new(),
            faults: Vec::new(),
            merged_writes: FxHashMap::default(),
            executed: Vec::new(),
        }
    }
}

struct Stored {
    record: usize,
    note: Note,
    arguments: Range<usize>,
    state: Option<Box<[u64]>>,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub note: Note,
    pub arguments: &'a [i32],
    /// For a fault in a step that had begun, the state at that moment.
    pub state: Option<&'a [u64]>,
}

impl Log {
    pub fn push(&mut self, record: usize, note: Note, arguments: &[i32], target: &[u64]) {
        match note {
            Note::Wrote(_) | Note::Message { .. } | Note::Printed(_) if !self.narrates => {
                return;
            }
            Note::Executed => {
                let new = (
                    record,
                    Pid(arguments[0] as u8),
                    TransitionId(arguments[1] as u32),
                );
                let mut same_record = self.executed.iter().rev().take_while(|it| it.0 == record);
                if !same_record.any(|it| *it == new) {
                    self.executed.push(new);
                }
                return;
            }
            Note::Wrote(variable) if self.len() >= LONGEST_NARRATION => {
                let (cell, next) = (
                    (record, Pid(arguments[0] as u8), variable, arguments[1]),
                    self.arguments.len() + 3,
                );
                let last = *self.merged_writes.entry(cell).or_insert(next);
                if last != next {
                    self.arguments[last] = arguments[3];
                    return;
                }
            }
            Note::Fault { problem, .. } => {
                let mut same_record = self
                    .faults
                    .iter()
                    .rev()
                    .take_while(|it| self.stored[it.0].record == record);
                if same_record.any(|it| it.1 == problem) {
                    return;
                }
                self.faults.push((self.len(), problem));
            }
            _ => {}
        }
        let state = matches!(note, Note::Fault { begun: true, .. }).then(|| target.into());
        let start = self.arguments.len();
        self.arguments.extend(arguments);
        self.stored.push(Stored {
            record,
            note,
            arguments: start..self.arguments.len(),
            state,
        });
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.stored.len()
    }

    /// Mostly there is nothing to drop.
    #[inline]
    pub fn clear(&mut self) {
        self.executed.clear();
        if !self.stored.is_empty() {
            self.truncate(0);
        }
    }

    pub fn truncate(&mut self, entries: usize) {
        self.stored.truncate(entries);
        self.faults.retain(|&(number, _)| number < entries);
        self.arguments
            .truncate(self.stored.last().map_or(0, |last| last.arguments.end));
        if !self.merged_writes.is_empty() {
            self.merged_writes
                .retain(|_, last| *last < self.arguments.len());
        }
    }

    /// Drops the notes of records from `first` on.
    pub fn forget(&mut self, first: usize) {
        self.executed.retain(|it| it.0 < first);
        self.truncate(self.stored.partition_point(|it| it.record < first));
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.stored.iter().map(|stored| self.entry(stored))
    }

    pub fn of_record(&self, record: usize) -> impl Iterator<Item = Entry<'_>> {
        let from = &self.stored[self.stored.partition_point(|it| it.record < record)..];
        from.iter()
            .take_while(move |it| it.record == record)
            .map(|stored| self.entry(stored))
    }

    /// In stepwise code, the move that made a record.
    pub fn move_of(&self, record: usize) -> Option<Move> {
        let last = &self.stored[self
            .stored
            .partition_point(|it| it.record <= record)
            .checked_sub(1)?];
        match (last.note, self.entry(last).arguments) {
            (Note::Moved(transition), &[pid, sender, sent]) => Some(Move {
                pid: Pid(sender as u8),
                transition: TransitionId(sent as u32),
                partner: Some((Pid(pid as u8), transition)),
            }),
            (Note::Moved(transition), &[pid]) => Some(Move {
                pid: Pid(pid as u8),
                transition,
                partner: None,
            }),
            _ => None,
        }
    }

    fn entry<'a>(&'a self, stored: &'a Stored) -> Entry<'a> {
        Entry {
            note: stored.note,
            arguments: &self.arguments[stored.arguments.clone()],
            state: stored.state.as_deref(),
        }
    }
}

impl Entry<'_> {
    pub fn fault(self) -> Option<Fault> {
        let Note::Fault {
            mut problem,
            span,
            transition,
            ..
        } = self.note
        else {
            return None;
        };
        if let Problem::Index { index, .. } = &mut problem {
            *index = self.arguments[1];
        }
        let pid = Some(Pid(self.arguments[0] as u8)).filter(|&pid| pid != CLAIM);
        Some(Fault {
            problem,
            span,
            pid,
            transition,
        })
    }
}
