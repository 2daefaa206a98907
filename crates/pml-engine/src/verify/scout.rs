//! Guesses which processes can exist, from a few random runs. A wrong guess only costs a restart.

use crate::{Check, Run, Subject};
use pml_lower::{Plan, Survey};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

const RUNS: usize = 6;
/// A run is given up after this many moves that create no process.
const PATIENCE: usize = 400;
/// Scouting ends when the states that it has made add up to this many bytes, or one is this wide.
const BUDGET: usize = 1 << 30;
const WIDEST: usize = 1 << 20;

/// None if the model has a run-time error as it starts.
pub fn scout<'a>(
    subject: Subject<'a>,
    survey: &Arc<Survey<'a>>,
    stop: &'a AtomicBool,
    max_record_bytes: usize,
) -> Option<Plan> {
    let mut run = Run::with_survey(subject, survey.clone(), Check::Accept, stop).ok()?;
    let (start, mut random) = (run.snapshot(), fastrand::Rng::with_seed(0));
    run.limit_records(max_record_bytes);
    let mut spent = 0;
    'runs: for _ in 0..RUNS {
        let (mut patience, mut had_choice, mut births) = (PATIENCE, false, 0);
        while patience > 0
            && births < 2 * pml_model::MAX_PROCESSES
            && run.processes().iter().any(|it| survey.may_run(it.location))
        {
            let moves = run.moves();
            spent += moves.len() * run.state_bytes();
            if spent > BUDGET || run.state_bytes() > WIDEST || stop.load(Ordering::Relaxed) {
                break 'runs;
            }
            had_choice |= moves.len() > 1;
            let Some(effects) = random.choice(moves).and_then(|chosen| run.take(chosen)) else {
                break;
            };
            births += effects.created.len();
            patience = if effects.created.is_empty() {
                patience - 1
            } else {
                PATIENCE
            };
        }
        if !had_choice || births >= pml_model::MAX_PROCESSES {
            break;
        }
        run.restore(&start);
    }
    Some(run.into_plan())
}
