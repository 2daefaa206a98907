//! What a model tells the layers over it, besides its successors.

use crate::{Expander, Expansion, Halt, Pid, System};

/// A system whose steps are those of its processes, interleaved.
pub trait ProcessSystem: System {
    fn process_expander(&self) -> impl ProcessExpander;

    /// False if [`ProcessSystem::privacy`] is always `Shared`.
    fn has_private_steps(&self) -> bool;

    /// At least the processes whose [`ProcessSystem::privacy`] in this state is not `Shared`.
    fn reducible(&self, state: &[u64]) -> &[Pid];

    fn privacy(&self, pid: Pid, state: &[u64]) -> Privacy;

    /// Private steps need only commute up to this, for a model that cannot tell some states apart.
    fn identity(&self, state: &[u64]) -> Vec<u64> {
        state.to_vec()
    }
}

/// Whether the next steps of a process, if it has any and they are stable, are an ample set: they
/// commute with all that the others can do before them, and change nothing that is observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    Shared,
    /// They are, but a choice among them is not worth following.
    PrivateIfSingle,
    Private,
}

pub trait ProcessExpander: Expander {
    /// Appends the whole steps that one process begins, including those with a run-time error, and
    /// adds their flags to [`Expansion::seen`]. If `source` is a whole record, they inherit its
    /// [history](crate::Flags::HISTORY), its movers and its origin.
    fn step(&mut self, pid: Pid, source: &[u64], out: &mut Expansion) -> Result<Stability, Halt>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stability {
    Stable,
    /// They met something that another process could change, such as an empty channel.
    Unstable,
}

/// Numbered conditions on a state.
pub trait Propositions: Sync {
    /// The scratch space of one thread.
    fn evaluator(&self) -> impl Evaluator;
}

pub trait Evaluator {
    /// One word for each 32 propositions.
    fn evaluate(&mut self, state: &[u64]) -> &[Valuation];
}

/// A bit for each of 32 propositions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Valuation {
    pub truths: u32,
    /// Those with a run-time error, which are not true.
    pub errors: u32,
}
