//! Many random runs, in search of one that fails.

use super::walk::{End, walk};
use super::{Ending, Simulation};
use crate::view::{Wording, count};
use pml_engine::{Check, Counterexample, Fairness, Kind, Misfit, Sequence, Step, confirm};
use rustc_hash::FxHashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub struct Trials {
    /// What happened, in a sentence.
    pub summary: String,
    /// The run that failed, less its loops. It is confirmed.
    pub counterexample: Option<Counterexample>,
}

/// Tries the simulation's seed and those after it, until a run fails. Nothing is printed.
pub fn try_seeds(simulation: Simulation, runs: u64) -> Result<Trials, Misfit> {
    let Ok(run) = simulation.start() else {
        let verdict = (Check::Safety, Kind::RuntimeError);
        return Ok(Trials {
            summary: "No run can start.".to_owned(),
            counterexample: Some(finite(verdict, Sequence::default())),
        });
    };
    let (start, mut run) = (run.snapshot(), run.silenced().without_narration());
    let (mut taken, mut all_steps, mut given_up) = (0, 0_u64, 0);
    while taken < runs {
        let seed = simulation.seed.wrapping_add(taken);
        let trial = Simulation { seed, ..simulation };
        run.restore(&start);
        let (end, steps) = walk(&trial, &mut run, |run, drawn, _| {
            run.take_quietly(drawn, &mut String::new()).map(End::Fault)
        });
        all_steps += steps as u64;
        if end == End::Stopped {
            break;
        }
        taken += 1;
        given_up += u64::from(matches!(end, End::LongDStep(_)));
        if end.ending() == Ending::Violation {
            let phrase = end.phrase(&Wording::new(simulation.model), steps);
            return Ok(Trials {
                summary: format!("Run {taken} {phrase} (--seed {seed})."),
                counterexample: Some(retrace(trial)?),
            });
        }
    }
    let (runs, steps) = (count(taken, "run"), count(all_steps, "step"));
    let seed = simulation.seed;
    let mut summary = format!("No violation in {runs}, of {steps} in all (--seed {seed}).");
    if given_up > 0 {
        summary += &format!(" A long `d_step` cut {} short.", count(given_up, "run"));
    }
    Ok(Trials {
        summary: summary + " Only a verification can say that there is none.",
        counterexample: None,
    })
}

/// Takes the run again, and drops the steps between two visits to a state.
fn retrace(simulation: Simulation) -> Result<Counterexample, Misfit> {
    // What has been found is worth finishing.
    let simulation = Simulation {
        stop: &pml_engine::NEVER_STOP,
        ..simulation
    };
    let mut run = (simulation.start().expect("it started before")).without_narration();
    // Hashes stand for the states, which may be wide. The result is confirmed.
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let mut path = vec![hasher.hash_one(run.snapshot())];
    let mut depths = FxHashMap::from_iter([(path[0], 0)]);
    let (mut steps, mut step) = (Sequence::default(), Step::default());
    let (end, _) = walk(&simulation, &mut run, |run, drawn, _| {
        step.moves.push(run.name(drawn));
        let end = End::of_faults(&run.take_drawn(drawn).faults);
        if end.is_some() {
            steps.push(std::mem::take(&mut step));
        } else if !run.is_inside_atomic() {
            steps.push(std::mem::take(&mut step));
            let state = hasher.hash_one(run.snapshot());
            path.push(state);
            let depth = *depths.entry(state).or_insert(steps.len());
            steps.truncate(depth);
            for left in path.drain(depth + 1..).filter(|&left| left != state) {
                depths.remove(&left);
            }
        }
        end
    });
    let counterexample = finite(end.verdict(&simulation), steps);
    confirm(simulation.subject(), &counterexample).map(|()| counterexample)
}

pub(crate) fn finite((check, kind): (Check, Kind), steps: Sequence<Step>) -> Counterexample {
    Counterexample {
        check,
        fairness: Fairness::None,
        kind,
        steps,
        cycle_start: None,
    }
}
