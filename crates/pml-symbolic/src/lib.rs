//! A symbolic search of any system in groups. It needs no thread and no clock.
//!
//! - `diagram`: decision diagrams for sets, relations and patterns, with their table and cache.
//! - `model`: fires the system's groups, and numbers the values of its slots.
//! - `exploration`: saturation in one order of the slots, which learns the relations as it goes.
//! - `order`: guesses at good orders.
//! - `projection`: the values that some slots have together.
//! - `search`: the race between those orders.

mod diagram;
mod exploration;
mod model;
mod order;
mod projection;
mod search;

pub use num_bigint::BigUint;
pub use projection::Projection;
pub use search::Search;

use pml_memory::OutOfMemory;
use pml_system::{Goal, Halt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Every reachable state was found, and every goal that one meets has a witness.
    Exhausted,
    /// Every wanted goal has a witness.
    Answered,
    OutOfMemory,
    Halted,
    /// The system's groups broke their promises, or the search has a fault. Nothing is proved.
    Inconsistent(&'static str),
}

impl From<OutOfMemory> for End {
    fn from(_: OutOfMemory) -> Self {
        End::OutOfMemory
    }
}

impl From<Halt> for End {
    fn from(_: Halt) -> Self {
        End::Halted
    }
}

#[derive(Clone, Debug)]
pub struct Witness {
    pub goal: Goal,
    /// From the initial state to one whose expansion reports the goal.
    pub states: Vec<Vec<u64>>,
}
