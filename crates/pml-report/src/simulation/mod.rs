//! Runs of a model whose moves are drawn at random.
//!
//! A run is first taken in silence, which is several times faster. Only one that ends badly is
//! taken again from its seed, to be explained.

mod random;
mod trials;
mod walk;

pub use random::simulate;
pub(crate) use trials::finite;
pub use trials::{Trials, try_seeds};
pub(crate) use walk::End;

use pml_engine::{Check, Fault, Run, Subject, invariant_of};
use pml_model::{Model, PropertyId, Watch};
use std::sync::atomic::AtomicBool;

/// Under a limit on steps, a `d_step` may still loop this often.
pub(crate) const D_STEP_TURNS: u64 = 1 << 22;

#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    pub model: &'a Model,
    /// The properties to check in each state. Any that is no invariant is passed over.
    pub invariants: &'a [PropertyId],
    /// Whether a deadlock is a violation.
    pub deadlocks: bool,
    pub seed: u64,
    /// Each statement is a step of a random run, also inside an atomic sequence, which may never end.
    pub max_steps: Option<u64>,
    /// Show each step in the log.
    pub trace: bool,
    pub watches: &'a [Watch],
    pub stop: &'a AtomicBool,
}

/// Why a simulation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every process ended, or waits at an `end` label.
    Finished,
    /// A deadlock, a failed assertion, a broken invariant or a run-time error.
    Violation,
    StepLimit,
    /// By the stop flag, a closed pipe or the user.
    Stopped,
}

impl<'a> Simulation<'a> {
    /// With no limit and no watch, checking deadlocks and no invariant.
    pub fn new(model: &'a Model, seed: u64) -> Self {
        Self {
            model,
            invariants: &[],
            deadlocks: true,
            seed,
            max_steps: None,
            trace: false,
            watches: &[],
            stop: &pml_engine::NEVER_STOP,
        }
    }

    pub(crate) fn subject(&self) -> Subject<'a> {
        Subject {
            model: self.model,
            monitor: None,
        }
    }

    pub(crate) fn d_step_turns(&self) -> u64 {
        (self.max_steps).map_or(u64::MAX, |steps| steps.max(D_STEP_TURNS))
    }

    /// The run checks the invariants in the order of [`Simulation::invariant`].
    pub(crate) fn start_as(&self, subject: Subject<'a>, check: Check) -> Result<Run<'a>, Fault> {
        let conditions = (self.invariants.iter()).filter_map(|&id| invariant_of(self.model, id));
        let mut run = Run::start(subject, check, self.stop)?.checking(conditions.collect());
        run.limit_d_steps(self.d_step_turns());
        Ok(run.accelerated())
    }

    fn start(&self) -> Result<Run<'a>, Fault> {
        self.start_as(self.subject(), Check::Safety)
    }

    fn invariant(&self, number: usize) -> PropertyId {
        let all = self.invariants.iter().copied();
        let mut checked = all.filter(|&id| invariant_of(self.model, id).is_some());
        checked.nth(number).expect("the run was given it")
    }
}
