//! Guesses which processes can exist, from a few random runs. A wrong guess only costs a restart.

use crate::{Check, Run, Subject};
use pml_lower::{Facts, Plan};
use pml_memory::Budget;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

const RUNS: usize = 6;
/// A run is given up after this many moves that create no process.
const MOST_IDLE_MOVES: usize = 400;
/// Sampling ends when the states that it has made add up to this many bytes, or one is this wide.
const MOST_BYTES: usize = 1 << 30;
const WIDEST: usize = 1 << 20;

/// None if the model has a run-time error as it starts.
pub fn sample_plan<'a>(
    subject: Subject<'a>,
    facts: &Arc<Facts<'a>>,
    stop: &'a AtomicBool,
    budget: &Budget,
) -> Option<Plan> {
    let mut run = Run::with_facts(subject, facts.clone(), Check::Accept, stop)
        .ok()?
        .without_narration();
    let (start, mut random) = (run.snapshot(), fastrand::Rng::with_seed(0));
    run.limit_records(budget);
    let mut spent = 0;
    'runs: for _ in 0..RUNS {
        let (mut moves_left, mut had_choice, mut births) = (MOST_IDLE_MOVES, false, 0);
        while moves_left > 0
            && births < 2 * pml_model::MAX_PROCESSES
            && run.processes().iter().any(|it| facts.may_run(it.location))
        {
            let moves = run.moves();
            spent += moves.len() * run.state_bytes();
            if spent > MOST_BYTES || run.state_bytes() > WIDEST || stop.load(Ordering::Relaxed) {
                break 'runs;
            }
            had_choice |= moves.len() > 1;
            let Some(effects) = random.choice(moves).and_then(|chosen| run.take(chosen)) else {
                break;
            };
            births += effects.created.len();
            moves_left = if effects.created.is_empty() {
                moves_left - 1
            } else {
                MOST_IDLE_MOVES
            };
        }
        if !had_choice || births >= pml_model::MAX_PROCESSES {
            break;
        }
        run.restore(&start);
    }
    Some(run.into_plan())
}
