//! A random run from start to end, and why a run is over.

use super::{Ending, Simulation};
use crate::replay::kind_of;
use crate::view::{Wording, count};
use pml_engine::{Check, Drawn, Fault, Kind, Run};
use pml_model::{LocationId, PropertyId, Question};
use std::sync::atomic::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    Deadlock,
    /// A deadlock, where those are no violations.
    Stuck,
    Fault(Fault),
    Invariant(PropertyId),
    /// An invariant has a run-time error.
    Undefined(PropertyId),
    StepLimit,
    /// A `d_step` looped here too often.
    LongDStep(LocationId),
    Stopped,
}

/// Draws moves until the run is over, and gives their number. `take` takes each, with its number,
/// and may end the run.
#[inline]
pub(super) fn walk<'a>(
    simulation: &Simulation,
    run: &mut Run<'a>,
    mut take: impl FnMut(&mut Run<'a>, Drawn, usize) -> Option<End>,
) -> (End, usize) {
    let (mut random, mut steps) = (fastrand::Rng::with_seed(simulation.seed), 0);
    let end = loop {
        if simulation.stop.load(Ordering::Relaxed) {
            break End::Stopped;
        }
        if let Some(end) = End::of_invariants(simulation, run) {
            break end;
        }
        let Some(drawn) = run.draw(&mut random) else {
            break End::of_standstill(simulation, run);
        };
        if simulation.max_steps == Some(steps as u64) {
            break End::StepLimit;
        }
        steps += 1;
        if let Some(end) = take(run, drawn, steps) {
            break end;
        }
    };
    (end, steps)
}

impl End {
    #[inline]
    pub fn of_invariants(simulation: &Simulation, run: &mut Run) -> Option<Self> {
        let breach = run.breach()?;
        let id = simulation.invariant(breach.invariant);
        Some(match breach.is_undefined {
            true => End::Undefined(id),
            false => End::Invariant(id),
        })
    }

    #[inline]
    pub fn of_faults(faults: &[Fault]) -> Option<Self> {
        faults.first().copied().map(End::Fault)
    }

    /// For a run that has just been found to have no move.
    pub fn of_standstill(simulation: &Simulation, run: &mut Run) -> Self {
        let may_stay = |at: LocationId| simulation.model[at].end;
        match run.take_long_d_step() {
            Some(at) => End::LongDStep(at),
            None if simulation.stop.load(Ordering::Relaxed) => End::Stopped,
            None if run.processes().iter().all(|it| may_stay(it.location)) => End::Finished,
            None if simulation.deadlocks => End::Deadlock,
            None => End::Stuck,
        }
    }

    pub fn ending(self) -> Ending {
        match self {
            End::Finished | End::Stuck => Ending::Finished,
            End::Deadlock | End::Fault(_) | End::Invariant(_) | End::Undefined(_) => {
                Ending::Violation
            }
            End::StepLimit | End::LongDStep(_) => Ending::StepLimit,
            End::Stopped => Ending::Stopped,
        }
    }

    /// What a trail that ends so is about.
    pub fn verdict(self, simulation: &Simulation) -> (Check, Kind) {
        match self {
            End::Deadlock => (Check::Safety, Kind::Deadlock),
            End::Fault(fault) => match kind_of(fault.problem) {
                Kind::Monitor => (Check::Monitor, Kind::Monitor),
                kind => (Check::Safety, kind),
            },
            End::Invariant(id) => match simulation.model[id].question {
                Question::Ltl { .. } => (Check::Property(id), Kind::Ltl),
                _ => (Check::Property(id), Kind::Invariant),
            },
            End::Undefined(id) => (Check::Property(id), Kind::RuntimeError),
            _ => (Check::Safety, Kind::Run),
        }
    }

    /// Such as "deadlocked after 2 steps".
    pub fn phrase(self, wording: &Wording, steps: usize) -> String {
        let (model, after) = (wording.model, format!("after {}", count(steps, "step")));
        let what = match self {
            End::Finished => "finished",
            End::Deadlock | End::Stuck => "deadlocked",
            End::Fault(fault) if fault.problem.is_fatal() => "met a run-time error",
            End::Fault(_) => "failed an assertion",
            End::Invariant(id) => &format!("broke {}", model[id].name),
            End::Undefined(id) => &format!("met a run-time error in {}", model[id].name),
            End::StepLimit => "reached the step limit",
            End::LongDStep(at) => {
                let place = wording.place(model[at].span);
                &format!("was given up in a `d_step` that still loops at {place},")
            }
            End::Stopped => "was stopped",
        };
        format!("{what} {after}")
    }
}
