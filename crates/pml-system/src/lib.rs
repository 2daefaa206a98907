//! The seam between a model and whatever explores it. It knows no language and no algorithm.
//!
//! A [`System`] gives whole successors, which is all that an explicit search needs. A
//! [`GroupedSystem`] also says which [`Slot`]s each group of transitions reads and writes. A layer
//! wraps one system as another; some need a [`ProcessSystem`], or its [`Propositions`].

mod expansion;
mod goals;
mod groups;
mod label;
mod model;
mod processes;
mod records;
mod renaming;
mod slot;
mod system;
pub mod tasks;

pub use expansion::{Expansion, Status};
pub use goals::{Goal, Goals};
pub use groups::{
    Footprint, Group, GroupEvaluator, GroupExpander, GroupedPropositions, GroupedSystem, Term,
};
pub use label::{Flags, Label, Origin};
pub use model::{
    Evaluator, Privacy, ProcessExpander, ProcessSystem, Propositions, Stability, Valuation,
};
pub use processes::{Fairness, Pid, Processes};
pub use records::{Records, Shape};
pub use renaming::{Renaming, Renamings};
pub use slot::{Slot, Width, bytes, bytes_mut};
pub use system::{DynSystem, Expander, Halt, InvalidState, System};
pub use tasks::{NO_TASKS, Tasks};
