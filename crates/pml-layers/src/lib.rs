//! Layers, each of which maps a system to a system. None knows a language or a search.
//!
//! A check stacks them in this order, from the model up:
//!
//! | Layer | Adds |
//! |---|---|
//! | [`Constrained`] | gives no steps beyond a bound |
//! | [`PartialOrder`] | takes private steps at once |
//! | [`StateGoals`], [`Product`], [`Claim`], [`Marks`] or [`Monitor`] | what the check looks for |
//! | [`Safety`] | the failures that every check reports |
//! | [`Sampling`] | shows states to a profile |
//! | [`symmetry`] | keeps one of the states that differ only in the order of processes |
//! | [`FootprintAudit`], [`IndependenceAudit`], [`SymmetryAudit`] | in tests, a check of what the model declares |
//! | [`collapse`] | shares the parts of wide states |
//!
//! Each module says what its layer preserves, and how a path of the layer is one of the system
//! below. [`Lifter`] follows a path down a whole stack.

/// The methods of `System` for a layer that has the states of the system in this field.
macro_rules! same_states {
    ($inner:ident) => {
        fn shape(&self) -> pml_system::Shape {
            self.$inner.shape()
        }

        fn initial(&self) -> &[u64] {
            self.$inner.initial()
        }

        fn validate(&self, state: &[u64]) -> Result<(), pml_system::InvalidState> {
            self.$inner.validate(state)
        }
    };
}

mod audit;
mod chain;
mod claim;
pub mod collapse;
mod constraint;
mod grouped;
mod lift;
mod marks;
mod monitor;
mod partial_order;
mod product;
mod safety;
mod sampling;
mod state_goals;
mod stutter;
pub mod symmetry;

pub use audit::{FootprintAudit, IndependenceAudit, SymmetryAudit};
pub use chain::Chain;
pub use claim::{Claim, ClaimAutomaton, ClaimLocation};
pub use constraint::Constrained;
pub use lift::Lifter;
pub use marks::{Cycles, Marks};
pub use monitor::Monitor;
pub use partial_order::PartialOrder;
pub use product::{BuchiTable, Product};
pub use safety::{Safety, Summary};
pub use sampling::{Sampling, Sink};
pub use state_goals::StateGoals;

use pml_system::Goal;

/// A failure or a deadlock: see [`Safety`].
pub const SAFETY_GOAL: Goal = Goal::new(0);
/// A finite violation of the check's own property. [`StateGoals`] has several, from here on.
pub const OWN_GOAL: Goal = Goal::new(1);
