//! Lowers a blueprint to routines. This is the only place that says what a statement does.
//!
//! Each instance has a routine for each location, made when it is first called, so pids, addresses
//! and most channels are constants, and code that never runs is never lowered.

mod channel;
mod choice;
mod continuation;
mod coverage;
mod expression;
mod lowering;
mod process;
mod queue;
mod rendezvous;
mod scratch;
mod statement;
mod system;
mod trace;

pub use coverage::Coverage;

use crate::{Blueprint, CLAIM, Pid, layout::Actor, protocol::Note};
use lowering::Lowering;
use pml_ir::{Dimensions, Library, Routine};
use pml_model::Expr;
use scratch::Scratch;
use std::sync::{Arc, OnceLock};

/// Both styles reach the same states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Runs as much of an atomic sequence at once as it can.
    Fast,
    /// Emits a record for each statement, and notes all that it does.
    Stepwise,
}

/// The questions that can be put to a process at a location. Each gives 0 for no.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Request {
    /// Emit every step that the process can begin.
    Move,
    /// Emit every way to accept the rendezvous on offer.
    Receive,
    /// As above, but emit nothing.
    CanMove,
    CanReceive,
}

const REQUESTS: [Request; 4] = [
    Request::Move,
    Request::Receive,
    Request::CanMove,
    Request::CanReceive,
];

pub struct Code<'m> {
    pub blueprint: Arc<Blueprint<'m>>,
    style: Style,
    /// Records end in this many words for the caller's use.
    spare_words: usize,
    scratch: Scratch,
    /// The first routine of each slot, then of the claim, then the number of routines.
    first_routines: Vec<u32>,
    /// For each channel id, the pids and counters at which a rendezvous on it may be received.
    listeners: OnceLock<Vec<Vec<(Pid, u32)>>>,
}

impl<'m> Code<'m> {
    /// From the all-zero state, emits the initial state.
    pub const START: u32 = 0;
    /// Emits the steps of all processes. Gives 1 if `timeout` was true for them, and else 0.
    pub const MOVES: u32 = 1;
    /// Evaluates the setup's propositions; see [`Code::valuation`].
    pub const PROPOSITIONS: u32 = 2;

    pub fn new(blueprint: Arc<Blueprint<'m>>, style: Style, spare_words: usize) -> Self {
        let (layout, features) = (&blueprint.layout, &blueprint.survey.features);
        let probes = features.priorities || features.asks_enabled || layout.claim.is_some();
        let requests = if probes {
            REQUESTS.len() as u32
        } else {
            1 + u32::from(features.rendezvous)
        };
        let mut first_routines = vec![Self::PROPOSITIONS + 1];
        for slot in layout.slots.iter().chain(&layout.claim) {
            first_routines
                .push(first_routines[first_routines.len() - 1] + requests * slot.counter_limit());
        }
        Self {
            scratch: Scratch::new(&blueprint),
            blueprint,
            style,
            spare_words,
            first_routines,
            listeners: OnceLock::new(),
        }
    }

    /// The routine that emits the steps of one process, or of the claim.
    #[inline]
    pub fn moves_of(&self, pid: Pid, state: &[u8]) -> u32 {
        self.first_routine(pid, Request::Move)
            + self.blueprint.layout.slot(pid).counter.read(state) as u32
    }

    /// After [`Code::PROPOSITIONS`]: which of 32 propositions are true, and which hit a run-time error.
    #[inline]
    pub fn valuation(&self, scratch: &[u8], word: usize) -> (u32, u32) {
        let read = |offset: u32| pml_ir::Width::I32.read(&scratch[offset as usize..]) as u32;
        let at = self.scratch.valuation(word as u32).offset;
        (read(at), read(at + 4))
    }

    /// A routine that returns the value of `expression`, as one instance sees it.
    pub fn evaluation(
        &self,
        expression: &Expr,
        process: Option<(Pid, usize)>,
    ) -> (Routine, Vec<Note>) {
        let actor = process.map(|(pid, instance)| Actor { pid, instance });
        Lowering::new(self, actor, Request::Move).lower(|lowering| lowering.evaluation(expression))
    }

    #[inline]
    fn first_routine(&self, pid: Pid, request: Request) -> u32 {
        let layout = &self.blueprint.layout;
        let first = self.first_routines[if pid == CLAIM {
            layout.slots.len()
        } else {
            pid.into()
        }];
        if request == Request::Move {
            first
        } else {
            first + request as u32 * layout.slot(pid).counter_limit()
        }
    }
}

// SAFETY: every index that is not a constant is checked against its array or channel, every address
// comes from the layout, counters only ever hold their slot's values, and divisors are tested.
// Routines that are given a target as their source only probe.
unsafe impl Library for Code<'_> {
    type Note = Note;

    fn dimensions(&self) -> Dimensions {
        let state_words = self.blueprint.layout.state_words;
        Dimensions {
            state_words,
            record_words: state_words + 1 + self.spare_words,
            scratch_bytes: self.scratch.bytes(),
        }
    }

    fn routine_count(&self) -> u32 {
        self.first_routines[self.first_routines.len() - 1]
    }

    fn routine(&self, id: u32) -> (Routine, Vec<Note>) {
        let whole = || Lowering::new(self, None, Request::Move);
        match id {
            Self::START => return whole().lower(Lowering::start),
            Self::MOVES => return whole().lower(Lowering::all_moves),
            Self::PROPOSITIONS => return whole().lower(Lowering::propositions),
            _ => {}
        }
        let layout = &self.blueprint.layout;
        let number = self.first_routines.partition_point(|&first| first <= id) - 1;
        let slot = layout
            .slots
            .get(number)
            .unwrap_or_else(|| layout.slot(CLAIM));
        let within = id - self.first_routines[number];
        let (request, counter) = (
            REQUESTS[(within / slot.counter_limit()) as usize],
            within % slot.counter_limit(),
        );
        let actor = slot.instance_at(counter).map(|instance| Actor {
            pid: slot.pid,
            instance,
        });
        Lowering::new(self, actor, request).lower(|lowering| {
            match slot.location_at(&self.blueprint.survey, counter) {
                Some(location) => lowering.offer(location),
                None => lowering.b.finish_with(0),
            }
        })
    }
}
