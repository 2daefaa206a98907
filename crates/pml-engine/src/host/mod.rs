//! Answers what lowered code asks, and keeps what it tells.

mod log;

pub use log::Log;

use crate::Subject;
use pml_lower::protocol::{ANSWER_FAIL, ANSWER_HALT, LOOP_PERIOD, Note};
use pml_model::{Action, Model, TransitionId};
use pml_monitor::Step;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering};

/// The monitor's steps that one thread remembers, before it forgets them all.
const REMEMBERED_EVENTS: usize = 1 << 16;

/// For work that is worth finishing whatever happens.
pub static NEVER_STOP: AtomicBool = AtomicBool::new(false);

/// Why a step was abandoned, if not because the plan did not cover it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    Stopped,
    OutOfMemory,
    StateTooLarge,
    MonitorTooLarge,
}

pub struct Host<'a> {
    subject: Subject<'a>,
    pub stop: &'a AtomicBool,
    /// For the successors of one state.
    pub max_record_bytes: usize,
    pub max_d_step_turns: u64,
    pub log: Log,
    pub interruption: Option<Interruption>,
    loop_check: LoopCheck,
    /// From the transition, the monitor's state and the printed values to the answer.
    events: FxHashMap<Vec<i32>, i32>,
    key: Vec<i32>,
}

impl<'a> Host<'a> {
    pub fn new(subject: Subject<'a>, stop: &'a AtomicBool) -> Self {
        let (log, loop_check, events, key) = Default::default();
        Self {
            subject,
            stop,
            max_record_bytes: usize::MAX,
            max_d_step_turns: u64::MAX,
            log,
            interruption: None,
            loop_check,
            events,
            key,
        }
    }

    fn interrupt(&mut self, reason: Interruption) -> i32 {
        self.interruption = Some(reason);
        ANSWER_HALT
    }

    /// Whether work that holds `bytes` may go on. If not, [`Host::interruption`] says why.
    pub fn is_within(&mut self, bytes: usize, limit: usize) -> bool {
        if self.stop.load(Ordering::Relaxed) {
            self.interruption = Some(Interruption::Stopped);
        } else if bytes > limit {
            self.interruption = Some(Interruption::OutOfMemory);
        }
        self.interruption.is_none()
    }

    fn event(&mut self, transition: TransitionId, arguments: &[i32]) -> i32 {
        self.key.clear();
        self.key.push(transition.0 as i32);
        self.key.extend(arguments);
        if let Some(&answer) = self.events.get(&self.key) {
            return answer;
        }
        let (state, text) = (
            arguments[0],
            printed(self.subject.model, transition, &arguments[1..]),
        );
        let answer = match self
            .subject
            .monitor
            .map_or(Step::NotAnEvent, |it| it.step(state as u32, &text))
        {
            Step::NotAnEvent => state,
            Step::To(next) => next as i32,
            Step::Rejected | Step::Undefined => ANSWER_FAIL,
            Step::TooManyStates => return self.interrupt(Interruption::MonitorTooLarge),
        };
        if self.events.len() == REMEMBERED_EVENTS {
            self.events.clear();
        }
        self.events.insert(self.key.clone(), answer);
        answer
    }
}

impl pml_jit::Host<Note> for Host<'_> {
    fn answer(&mut self, note: &Note, arguments: &[i32], target: &[u64], record: usize) -> i32 {
        match *note {
            Note::Loop if self.stop.load(Ordering::Relaxed) => {
                self.interrupt(Interruption::Stopped)
            }
            Note::Loop
                if self
                    .loop_check
                    .repeats(arguments[0], arguments[1] != 0, target) =>
            {
                ANSWER_FAIL
            }
            Note::Loop if self.loop_check.samples * LOOP_PERIOD as u64 > self.max_d_step_turns => {
                self.interrupt(Interruption::Stopped)
            }
            Note::Loop => 0,
            Note::Event(transition) => self.event(transition, arguments),
            _ => {
                self.log.push(record, *note, arguments, target);
                0
            }
        }
    }

    fn forget(&mut self, first: usize) {
        self.log.forget(first);
    }

    fn allows(&mut self, bytes: usize) -> bool {
        self.is_within(bytes, self.max_record_bytes)
    }
}

pub fn printed(model: &Model, transition: TransitionId, values: &[i32]) -> String {
    match &model[transition].action {
        Action::Print { format, arguments } => model.printed(format, arguments, values),
        _ => String::new(),
    }
}

/// A `d_step` is deterministic, so it is endless just if it comes back to a state (Brent 1980).
#[derive(Default)]
struct LoopCheck {
    location: i32,
    state: Vec<u64>,
    samples: u64,
}

impl LoopCheck {
    fn repeats(&mut self, location: i32, is_first: bool, state: &[u64]) -> bool {
        if !is_first && self.location == location && self.state == state {
            return true;
        }
        self.samples = if is_first { 1 } else { self.samples + 1 };
        if self.samples.is_power_of_two() {
            self.location = location;
            state.clone_into(&mut self.state);
        }
        false
    }
}
