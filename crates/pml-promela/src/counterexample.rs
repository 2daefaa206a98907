//! A run that violates a check, in terms of the source alone.

use crate::{Check, Fairness, Pid, Problem, Sequence};
use pml_model::TransitionId;
use pml_source::Span;
use pml_system::Processes;

/// One statement of one process, or a rendezvous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub pid: Pid,
    pub transition: TransitionId,
    /// The receiver of a rendezvous.
    pub partner: Option<(Pid, TransitionId)>,
}

/// What happens between two states that other processes and properties can see.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    /// What a never claim does first. Empty in other checks.
    pub claim: Vec<TransitionId>,
    /// Several for an atomic sequence; none where only a never claim moves.
    pub moves: Vec<Move>,
    /// The atomic sequence has come round to where it already was, and can do so for ever.
    /// Nobody sees what it writes, and nobody else moves again, so each later step is such a step too.
    pub endless: bool,
}

impl Step {
    /// Both partners of a rendezvous move.
    pub fn movers(&self) -> Processes {
        let pids = self
            .moves
            .iter()
            .flat_map(|it| [Some(it.pid), it.partner.map(|(pid, _)| pid)]);
        pids.flatten().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub check: Check,
    pub fairness: Fairness,
    pub kind: Kind,
    pub steps: Sequence<Step>,
    /// How many steps come before the cycle. If that is all of them, the run has ended or is
    /// stuck, and repeats its last state.
    pub cycle_start: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The last step has a [`Problem::Assertion`].
    Assertion,
    /// Nobody can move, or the last step is an endless one that could not have ended.
    Deadlock,
    /// The last step has a fatal [`Problem`]. With no steps, the model fails as it starts. It is
    /// also a property whose own expression fails in the last state.
    RuntimeError,
    Invariant,
    /// No violation: the way to a state that `--reach` asked for.
    Reached,
    /// A lasso, or a finite run that no continuation can mend.
    Ltl,
    /// A lasso, or a finite run on which the claim ends or fails an assertion.
    Never,
    Acceptance,
    NonProgress,
    /// The last step has a [`Problem::Trace`], a [`Problem::TraceChoice`] or a [`Problem::Notrace`].
    Trace,
    /// The last step has a [`Problem::Monitor`], or the run ends with something owed.
    Monitor,
    /// No violation: a run that a user has saved.
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub problem: Problem,
    /// The statement, or the part of an expression, at fault.
    pub span: Span,
    /// None in a claim, a property or a global's initialiser.
    pub pid: Option<Pid>,
    /// The statement that was executing; it may lie inside the move's `d_step`.
    pub transition: Option<TransitionId>,
}

/// Why a counterexample does not fit a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("step {step}: {reason}")]
pub struct Misfit {
    /// From 1; the number of steps if all of them run, but show no violation.
    pub step: usize,
    pub reason: String,
}
