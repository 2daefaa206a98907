//! Lowers an encoding to routines. This is the only place that says what a statement does.
//!
//! Each stable process, and each proctype of the pool, has a routine for each location, made when it is
//! first called. For the first, pids, addresses and most channels are constants. For the second they
//! are values, and the lowering is the same.

mod channel;
mod choice;
mod continuation;
mod coverage;
mod creation;
mod expression;
mod footprint;
mod lowering;
mod pool;
mod process;
mod queue;
mod rendezvous;
mod scratch;
mod statement;
mod system;
mod trace;

pub use coverage::Coverage;

use crate::{CLAIM, Encoding, Pid, layout::Actor, protocol::Note};
use lowering::{Lowered, Lowering};
use pml_ir::{Dimensions, Library, Routine, RoutineId};
use pml_model::{Expr, LocationId, TransitionId};
use pml_system::{Shape, Valuation};
use scratch::Scratch;
use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

/// All styles reach the same states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Runs as much of an atomic sequence at once as it can.
    Fast,
    /// Emits a record for each statement, and notes all that it does.
    Stepwise,
    /// Stepwise, with no note of moves, writes and messages.
    Silent,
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
    pub encoding: Arc<Encoding<'m>>,
    style: Style,
    pub shape: Shape,
    scratch: Scratch,
    /// The first routine of each stable process, of the pool and of the claim, then the number of routines.
    first_routines: Vec<u32>,
    /// The same, by pid.
    first_by_pid: [u32; 256],
    /// For each channel id, the pids and counters at which a rendezvous on it may be received.
    listeners: OnceLock<Vec<Vec<(Pid, u32)>>>,
}

impl<'m> Code<'m> {
    /// From the all-zero state, emits the initial state.
    pub const START: RoutineId = RoutineId(0);
    /// Emits the steps of all processes. Gives 1 if `timeout` was true for them, and else 0.
    pub const MOVES: RoutineId = RoutineId(1);
    /// Evaluates the setup's propositions; see [`Code::valuation`].
    pub const PROPOSITIONS: RoutineId = RoutineId(2);

    /// Looks for a channel in the pool.
    const FIND_CHANNEL: RoutineId = RoutineId(3);

    pub fn new(encoding: Arc<Encoding<'m>>, style: Style, process_words: usize) -> Self {
        let (layout, features) = (&encoding.layout, &encoding.facts.features);
        let probes = features.priorities || features.asks_enabled || layout.claim.is_some();
        let requests = if probes {
            REQUESTS.len() as u32
        } else {
            1 + u32::from(features.rendezvous)
        };
        let mut first_routines = vec![Self::FIND_CHANNEL.0 + 1];
        for process in layout.distinct_processes().iter().chain(&layout.claim) {
            first_routines.push(
                first_routines[first_routines.len() - 1] + requests * process.counter_limit(),
            );
        }
        let distinct = layout.distinct_processes().len();
        let first_of = |pid: usize| {
            first_routines[layout.specialised_for(Pid(pid as u8)).index().min(distinct)]
        };
        Self {
            first_by_pid: std::array::from_fn(first_of),
            scratch: Scratch::new(&encoding),
            shape: Shape {
                state_words: layout.state_words,
                process_words,
            },
            encoding,
            style,
            first_routines,
            listeners: OnceLock::new(),
        }
    }

    /// The routine that emits the steps of one process, or of the claim. The scratch space must
    /// hold its [`PID`](crate::protocol::PID).
    #[inline]
    pub fn moves_of(&self, pid: Pid, state: &[u64]) -> RoutineId {
        RoutineId(
            self.first_routine(pid) + self.encoding.layout.process(pid).counter.read(state) as u32,
        )
    }

    /// After [`Code::PROPOSITIONS`]: what it found of 32 propositions.
    #[inline]
    pub fn valuation(&self, scratch: &[u8], word: usize) -> Valuation {
        let read = |offset: u32| pml_ir::Width::I32.read(&scratch[offset as usize..]) as u32;
        let at = self.scratch.valuation(word as u32).offset;
        Valuation {
            truths: read(at),
            errors: read(at + 4),
        }
    }

    /// A routine that returns the value of `expression`, as one instance sees it.
    pub fn evaluation(
        &self,
        expression: &Expr,
        process: Option<(Pid, usize)>,
    ) -> (Routine, Vec<Note>) {
        let lowered = Lowering::new(self, None, Request::Move).lower(|it| {
            it.frame = process.map_or(it.frame, |(pid, instance)| it.frame_of(pid, instance));
            it.evaluation(expression)
        });
        (lowered.routine, lowered.notes)
    }

    /// A routine that returns whether a statement is executable, whatever the priorities. None in a
    /// model without them, which lacks the routines that ask a receiver.
    pub fn executability(
        &self,
        (pid, instance): (Pid, usize),
        source: LocationId,
        id: TransitionId,
    ) -> Option<(Routine, Vec<Note>)> {
        self.encoding.facts.features.priorities.then(|| {
            let lowered = Lowering::new(self, None, Request::CanMove).lower(|it| {
                it.frame = it.frame_of(pid, instance);
                it.executability(source, id)
            });
            (lowered.routine, lowered.notes)
        })
    }

    #[inline]
    fn first_routine(&self, pid: Pid) -> u32 {
        self.first_by_pid[pid.index()]
    }

    /// One for each value of the process's counter.
    fn routines(&self, pid: Pid, request: Request) -> Range<u32> {
        let count = self.encoding.layout.process(pid).counter_limit();
        let first = self.first_routine(pid) + request as u32 * count;
        first..first + count
    }

    fn lower(&self, id: RoutineId, only_choice: Option<usize>) -> Lowered {
        let whole = || Lowering::new(self, None, Request::Move);
        match id {
            Self::START => return whole().lower(Lowering::start),
            Self::MOVES => return whole().lower(Lowering::all_moves),
            Self::PROPOSITIONS => return whole().lower(Lowering::propositions),
            Self::FIND_CHANNEL => return whole().lower(Lowering::find_channel),
            _ => {}
        }
        let (layout, id) = (&self.encoding.layout, id.0);
        let number = self.first_routines.partition_point(|&first| first <= id) - 1;
        let process = layout
            .distinct_processes()
            .get(number)
            .unwrap_or_else(|| layout.process(CLAIM));
        let within = id - self.first_routines[number];
        let (request, counter) = (
            REQUESTS[(within / process.counter_limit()) as usize],
            within % process.counter_limit(),
        );
        let actor = process.instance_at(counter).map(|instance| Actor {
            pid: process.pid,
            instance,
        });
        Lowering::new(self, actor, request).lower(|lowering| {
            match process.location_at(&self.encoding.facts, counter) {
                Some(location) => lowering.offer(location, only_choice),
                None => lowering.b.finish_with(0),
            }
        })
    }
}

impl Library for Code<'_> {
    type Note = Note;

    fn dimensions(&self) -> Dimensions {
        Dimensions {
            shape: self.shape,
            scratch_bytes: self.scratch.bytes(),
            routines: self.first_routines[self.first_routines.len() - 1],
        }
    }

    fn routine(&self, id: RoutineId) -> (Routine, Vec<Note>) {
        let lowered = self.lower(id, None);
        (lowered.routine, lowered.notes)
    }
}
