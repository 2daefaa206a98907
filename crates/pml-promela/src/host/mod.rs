//! Answers what lowered code asks, and keeps what it tells.

mod log;

pub use log::Log;

use crate::Subject;
use pml_lower::protocol::{ANSWER_FAIL, ANSWER_HALT, LOOP_PERIOD, MONITOR_REJECTED, Note};
use pml_memory::{Budget, Charge};
use pml_model::{Action, LocationId, Model, TransitionId};
use pml_monitor::{Automaton, MalformedEvent, NoSuccessor};
use pml_system::{Halt, Slot};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering};

/// The monitor's steps that one thread remembers, before it forgets them all.
const REMEMBERED_EVENTS: usize = 1 << 16;

/// A thread may hold this much in successors, and as much inside atomic sequences, uncharged.
const UNCHARGED_BYTES: usize = 1 << 20;

/// For work that is worth finishing whatever happens.
pub static NEVER_STOP: AtomicBool = AtomicBool::new(false);

/// Why a step was abandoned, if not because the plan did not cover it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interruption {
    Stopped,
    OutOfMemory,
    StateTooLarge,
    MonitorTooLarge,
    /// With the last `printf` that added to the line.
    MalformedEvent(Box<MalformedEvent>, Option<TransitionId>),
}

pub struct Host<'a> {
    subject: Subject<'a>,
    pub stop: &'a AtomicBool,
    /// For the successors of one state, and for the states inside one atomic sequence.
    charges: Option<[Charge; 2]>,
    pub max_d_step_turns: u64,
    /// Where a `d_step` went past them.
    pub long_d_step: Option<LocationId>,
    pub log: Log,
    pub interruption: Option<Interruption>,
    loop_check: LoopCheck,
    /// From the transition, the monitor's state and the printed values to the answer.
    events: FxHashMap<Vec<i32>, i32>,
    key: Vec<i32>,
    /// For a monitor state with an open line, the `printf` that last led to it.
    printers: FxHashMap<u32, TransitionId>,
}

impl<'a> Host<'a> {
    pub fn new(subject: Subject<'a>, stop: &'a AtomicBool) -> Self {
        let (log, loop_check, events, key, printers) = Default::default();
        Self {
            subject,
            stop,
            charges: None,
            max_d_step_turns: u64::MAX,
            long_d_step: None,
            log,
            interruption: None,
            loop_check,
            events,
            key,
            printers,
        }
    }

    fn interrupt(&mut self, reason: Interruption) -> i32 {
        self.interruption = Some(reason);
        ANSWER_HALT
    }

    pub fn halt(&mut self, reason: Interruption) -> Halt {
        self.interrupt(reason);
        Halt
    }

    /// With none, its memory is not limited.
    pub fn charge_to(&mut self, budget: Option<&Budget>) {
        self.charges = budget.map(|budget| [(); 2].map(|()| Charge::new(budget)));
    }

    /// An error if an atomic sequence that holds this much may not go on.
    pub fn hold_inside(&mut self, bytes: usize) -> Result<(), Halt> {
        self.hold(1, bytes)
    }

    fn hold(&mut self, charge: usize, bytes: usize) -> Result<(), Halt> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(self.halt(Interruption::Stopped));
        }
        let bytes = bytes.saturating_sub(UNCHARGED_BYTES);
        match self
            .charges
            .as_mut()
            .map(|charges| charges[charge].resize(bytes))
        {
            Some(Err(_)) => Err(self.halt(Interruption::OutOfMemory)),
            _ => Ok(()),
        }
    }

    /// At the end of a step, lets the monitor in this slot read the line that is still open. False if
    /// it rejects that.
    pub fn end_line(&mut self, slot: Slot, state: &mut [u64]) -> Result<bool, Halt> {
        let open = slot.read(state) as u32;
        let Some(monitor) = self
            .subject
            .monitor
            .filter(|_| Automaton::has_open_line(open))
        else {
            return Ok(true);
        };
        match self.answer_for(monitor.end_line(open), self.printers.get(&open).copied()) {
            ANSWER_HALT => Err(Halt),
            ANSWER_FAIL => {
                slot.write(state, MONITOR_REJECTED);
                Ok(false)
            }
            next => {
                slot.write(state, next);
                Ok(true)
            }
        }
    }

    fn answer_for(&mut self, next: Result<u32, NoSuccessor>, printf: Option<TransitionId>) -> i32 {
        match next {
            Ok(next) => next as i32,
            Err(NoSuccessor::Rejected | NoSuccessor::Undefined) => ANSWER_FAIL,
            Err(NoSuccessor::TooManyStates) => self.interrupt(Interruption::MonitorTooLarge),
            Err(NoSuccessor::Malformed(event)) => {
                self.interrupt(Interruption::MalformedEvent(event.into(), printf))
            }
        }
    }

    fn event(&mut self, transition: TransitionId, arguments: &[i32]) -> i32 {
        let answer = self.print(transition, arguments);
        if u32::try_from(answer).is_ok_and(Automaton::has_open_line) {
            if self.printers.len() == REMEMBERED_EVENTS {
                self.printers.clear();
            }
            self.printers.insert(answer as u32, transition);
        }
        answer
    }

    fn print(&mut self, transition: TransitionId, arguments: &[i32]) -> i32 {
        if arguments[0] == MONITOR_REJECTED {
            return MONITOR_REJECTED;
        }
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
        let next = self
            .subject
            .monitor
            .map_or(Ok(state as u32), |it| it.print(state as u32, &text));
        let answer = self.answer_for(next, Some(transition));
        if answer == ANSWER_HALT {
            return answer;
        }
        if self.events.len() == REMEMBERED_EVENTS {
            self.events.clear();
        }
        self.events.insert(self.key.clone(), answer);
        answer
    }
}

impl pml_exec::Host<Note> for Host<'_> {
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
                self.long_d_step = Some(LocationId(arguments[0] as u32));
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
        self.hold(0, bytes).is_ok()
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
