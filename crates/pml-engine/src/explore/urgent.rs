//! The run-time half of partial-order reduction: after each step, takes the private steps of any
//! process, and stores only where they lead. `pml-lower` says which steps are private, and why that is
//! sound.
//!
//! It is sound to stop at any point. The limits here only bound the effort, and depend on nothing but
//! the states, so that an expansion is the same on every thread.

use super::stepper::{LABELS, Stepper};
use crate::words::bytes;
use pml_lower::{
    Urgency,
    protocol::{UNSTABLE, flag},
};
use pml_search::Halt;
use std::hash::BuildHasher;

/// How many alternatives one successor may grow into.
const ALTERNATIVES: usize = 64;
/// A chain is watched for cycles from this length on.
const SHORT_CHAIN: u32 = 8;
/// A longer chain stops at one state in this many, chosen by hash, so that different chains stop at
/// the same states.
const LONG_CHAIN: u32 = 256;

#[derive(Default)]
pub struct Haste {
    current: Vec<u64>,
    /// Alternatives that are still to be followed, and those that are finished.
    waiting: Vec<u64>,
    finished: Vec<u64>,
    /// Where the steps of one process start among its records.
    order: Vec<usize>,
    cycle: CycleWatch,
}

impl Haste {
    /// Replaces each record from `start` on by where its private steps lead. Unless `all`, only those
    /// that may have gained a private step are looked at.
    pub fn hasten(&mut self, stepper: &mut Stepper, start: usize, all: bool) -> Result<(), Halt> {
        let stride = stepper.stride;
        self.waiting.clear();
        self.finished.clear();
        self.current.resize(stride, 0);
        for at in (start..stepper.end()).step_by(stride) {
            let flags = stepper.flags(at);
            if flags & (flag::FATAL | flag::ENDLESS) != 0 || (flags & flag::WAKES == 0 && !all) {
                continue;
            }
            self.current.copy_from_slice(stepper.record(at));
            let mut alternatives = ALTERNATIVES;
            self.follow(stepper, &mut alternatives)?;
            stepper.processor.records_mut()[at..at + stride].copy_from_slice(&self.current);
            while let Some(last) = self.waiting.len().checked_sub(stride) {
                self.current.copy_from_slice(&self.waiting[last..]);
                self.waiting.truncate(last);
                self.follow(stepper, &mut alternatives)?;
                self.finished.extend(&self.current);
            }
        }
        stepper.processor.extend(&self.finished);
        Ok(())
    }

    /// Takes private steps from the current record, each process in turn, until none is left.
    fn follow(&mut self, stepper: &mut Stepper, alternatives: &mut usize) -> Result<(), Halt> {
        let (points, words) = (&stepper.space.points, stepper.flag_word);
        let (mut turn, mut idle, mut length) = (0, 0, 0);
        while idle < points.hasty.len() && self.current[words] as u32 & flag::FATAL == 0 {
            let (slot, state) = (&points.hasty[turn], bytes(&self.current));
            let most = match slot.at(state).urgency {
                Urgency::Never => 0,
                Urgency::IfSingle => 1,
                // Following each choice only pays by sparing its interleavings with others.
                Urgency::Always if !points.has_company(state, slot.pid) => 1,
                Urgency::Always => *alternatives + 1,
                Urgency::IfNoRunIsLeft => usize::from(!points.any(state, |point| point.may_run)),
            };
            let taken = if most == 0 {
                0
            } else {
                self.take_private(stepper, slot.pid, most)?
            };
            if taken == 0 {
                idle += 1;
                turn = if turn + 1 == points.hasty.len() {
                    0
                } else {
                    turn + 1
                };
                continue;
            }
            *alternatives -= taken - 1;
            (idle, length) = (0, length + 1);
            if length >= SHORT_CHAIN && self.cycle.ends_chain(length, &mut self.current, words) {
                break;
            }
        }
        Ok(())
    }

    /// Takes the steps of one process, if they are stable and there are at most `most`. Gives their number.
    #[inline]
    fn take_private(&mut self, stepper: &mut Stepper, pid: u8, most: usize) -> Result<usize, Halt> {
        let (start, words, stride) = (stepper.end(), stepper.flag_word, stepper.stride);
        stepper.processor.scratch_mut()[UNSTABLE] = 0;
        stepper.step_process(pid, &self.current)?;
        let emitted = &stepper.processor.records()[start..];
        self.order.clear();
        if stepper.processor.scratch()[UNSTABLE] == 0 {
            self.order.extend((0..emitted.len()).step_by(stride));
        }
        if self.order.len() > 1 {
            // Fast and stepwise code emit the same steps, but not in the same order, nor as often.
            let key = |&at: &usize| {
                let flags = emitted[at + words];
                (flags as u32 & flag::FATAL == 0)
                    .then(|| (flags & LABELS, &emitted[at..at + words]))
            };
            self.order.sort_unstable_by_key(key);
            self.order.dedup_by(|a, b| key(a) == key(b));
        }
        let taken = if self.order.len() <= most {
            self.order.len()
        } else {
            0
        };
        if let Some((&first, others)) = self.order[..taken].split_first() {
            self.current
                .copy_from_slice(&emitted[first..first + stride]);
            others
                .iter()
                .for_each(|&at| self.waiting.extend(&emitted[at..at + stride]));
        }
        stepper.processor.truncate(start);
        Ok(taken)
    }
}

/// Finds a chain's cycle (Brent 1980), and ends the chain at the cycle's least state, so that the
/// whole cycle is one stored state.
#[derive(Default)]
struct CycleWatch {
    checkpoint: Vec<u64>,
    least: Vec<u64>,
}

impl CycleWatch {
    fn ends_chain(&mut self, length: u32, record: &mut Vec<u64>, words: usize) -> bool {
        if length > SHORT_CHAIN {
            if record[..words] < self.least[..words] {
                self.least.clone_from(record);
            }
            if record[..words] == self.checkpoint[..words] {
                record.clone_from(&self.least);
                return true;
            }
        }
        if length.is_power_of_two() {
            self.checkpoint.clone_from(record);
            self.least.clone_from(record);
        }
        length > LONG_CHAIN
            && (rustc_hash::FxBuildHasher.hash_one(&record[..words]) as u32)
                .is_multiple_of(LONG_CHAIN)
    }
}
