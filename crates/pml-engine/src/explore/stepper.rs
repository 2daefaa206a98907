//! Runs lowered code, and keeps the records that it emits.
//!
//! A record is a state, a flag word and, under fairness, the set of processes that moved. A record
//! inherits the labels and the movers of the one that it goes on from. Its failures are gathered as
//! soon as it is emitted, so nothing that merges or drops records can lose one.

use super::{Space, retrace::Tracer};
use crate::{Pid, host::Host, words::bytes};
use pml_jit::{Processor, Program};
use pml_lower::{CLAIM, Code, protocol::flag};
use pml_model::LocationId;
use pml_search::Halt;
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub const LABELS: u64 = (flag::ACCEPT | flag::PROGRESS) as u64;
/// The flags that a record inherits.
pub const HISTORY: u64 = LABELS | flag::WAKES as u64;

pub struct Stepper<'s, 'a> {
    pub space: &'s Space<'a>,
    pub processor: Processor<Code<'a>>,
    pub host: Host<'a>,
    /// Where a record's flag word is, and how long a record is.
    pub flag_word: usize,
    pub stride: usize,
    /// The flags of all records since this was cleared.
    pub seen: u32,
    /// What the last routine returned.
    pub result: i32,
    pub endless: FxHashSet<LocationId>,
    pub tracer: Option<Tracer>,
    /// Holds a record while the processor goes on from it.
    pub parent: Vec<u64>,
}

impl<'s, 'a> Stepper<'s, 'a> {
    pub fn new(
        space: &'s Space<'a>,
        program: Arc<Program<Code<'a>>>,
        tracer: Option<Tracer>,
    ) -> Self {
        let mut host = Host::new(space.conditions.subject, space.conditions.stop);
        host.max_record_bytes = space.conditions.max_record_bytes;
        Self {
            space,
            processor: Processor::new(program),
            host,
            flag_word: space.shape.state_words,
            stride: space.shape.record_words(),
            seen: 0,
            result: 0,
            endless: FxHashSet::default(),
            tracer,
            parent: vec![0; space.shape.record_words()],
        }
    }

    /// The number of words in all records.
    #[inline]
    pub fn end(&self) -> usize {
        self.processor.records().len()
    }

    #[inline]
    pub fn record(&self, at: usize) -> &[u64] {
        &self.processor.records()[at..at + self.stride]
    }

    #[inline]
    pub fn flags(&self, at: usize) -> u32 {
        self.processor.records()[at + self.flag_word] as u32
    }

    #[inline]
    pub fn flags_mut(&mut self, at: usize) -> &mut u64 {
        &mut self.processor.records_mut()[at + self.flag_word]
    }

    /// Puts the last record in the place of this one.
    #[inline]
    pub fn swap_remove(&mut self, at: usize) {
        let last = self.end() - self.stride;
        self.processor.records_mut().copy_within(last.., at);
        self.processor.truncate(last);
    }

    /// Appends what a routine emits from `source`, which is a state or a whole record. Gives the flags
    /// of the new records.
    #[inline(always)]
    pub fn call(&mut self, routine: u32, source: &[u64]) -> Result<u32, Halt> {
        let start = self.end();
        self.result = self.processor.call(routine, source, &mut self.host);
        let (words, stride) = (self.flag_word, self.stride);
        let mut flags = 0;
        for record in self.processor.records()[start..].chunks_exact(stride) {
            flags |= record[words] as u32;
        }
        if flags & flag::HALT != 0 || self.host.interruption.is_some() {
            return Err(Halt);
        }
        self.seen |= flags;
        let history = source.get(words).copied().unwrap_or(0);
        if stride > words + 1 || history & HISTORY != 0 {
            for record in self.processor.records_mut()[start..].chunks_exact_mut(stride) {
                inherit(&mut record[words..], &source[words..]);
            }
        }
        if let Some(tracer) = &mut self.tracer {
            let records = self
                .processor
                .records_mut()
                .chunks_exact_mut(stride)
                .enumerate()
                .skip(start / stride);
            records.for_each(|(number, record)| {
                tracer.extend(history, self.host.log.move_of(number), &mut record[words])
            });
            self.host.log.truncate(0);
        }
        Ok(flags)
    }

    /// Appends the records of one process's next statement, or of as much as is lowered with it.
    #[inline(always)]
    pub fn call_process(&mut self, pid: Pid, source: &[u64]) -> Result<u32, Halt> {
        self.call(
            self.processor.library().moves_of(pid, bytes(source)),
            source,
        )
    }

    /// Appends the whole steps of one process, or of the claim.
    #[inline]
    pub fn step_process(&mut self, pid: Pid, source: &[u64]) -> Result<(), Halt> {
        let start = self.end();
        if self.call_process(pid, source)? & flag::CONTINUES != 0 {
            self.finish_steps(start, source)?;
        }
        Ok(())
    }
}

/// Both are a flag word and the movers; `parent` is empty for a stored state.
#[inline]
fn inherit(child: &mut [u64], parent: &[u64]) {
    let Some((flags, movers)) = child.split_first_mut() else {
        return;
    };
    *flags |= parent.first().map_or(0, |flags| flags & HISTORY);
    for (number, word) in movers.iter_mut().enumerate() {
        let own =
            |pid: Pid| u64::from(usize::from(pid) / 64 == number && pid != CLAIM) << (pid % 64);
        *word = parent.get(number + 1).unwrap_or(&0)
            | own(flag::first_mover(*flags))
            | own(flag::last_mover(*flags));
    }
}
