//! One run of a model, with its moves chosen at random or by the user.

mod interactive;
mod random;
mod walk;

pub use interactive::simulate_interactively;
pub use random::simulate;

use pml_model::Model;
use std::sync::atomic::AtomicBool;

#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    pub model: &'a Model,
    pub seed: u64,
    /// Each statement is a step here, also inside an atomic sequence, which may never end.
    pub max_steps: Option<u64>,
    /// Show each step in the log.
    pub trace: bool,
    pub stop: &'a AtomicBool,
}

/// Why a simulation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every process ended, or waits at an `end` label.
    Finished,
    /// A deadlock, a failed assertion or a run-time error.
    Violation,
    StepLimit,
    /// By the stop flag, a closed pipe or the user.
    Stopped,
}
