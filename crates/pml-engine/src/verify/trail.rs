//! Cuts the statements of a search's path into the steps of the model as written.

use crate::{Counterexample, Kind, Run, Snapshot, Step, Subject, explore::Leg};
use pml_lower::{CLAIM, Survey};
use std::sync::{Arc, atomic::AtomicBool};

/// A value that reduction forgot settles after one turn of the cycle, so the second turn closes.
const TURNS_TO_CLOSE: usize = 2;

/// Finding a trail is worth finishing, even after the search was stopped.
static NEVER_STOP: AtomicBool = AtomicBool::new(false);

pub fn finite<'a>(
    subject: Subject<'a>,
    survey: &Arc<Survey<'a>>,
    blank: Counterexample,
    legs: &[Leg],
) -> Option<Counterexample> {
    let mut run = Run::with_survey(subject, survey.clone(), blank.check, &NEVER_STOP).ok()?;
    let steps: Vec<_> = cut(&mut run, legs)?
        .into_iter()
        .map(|(step, _)| step)
        .collect();
    // A formula with `X` may fail only because a run that has stopped repeats its last state.
    let stutters = legs.iter().rev().skip(1).any(|leg| leg.moves.is_empty());
    Some(Counterexample {
        cycle_start: (stutters && blank.kind == Kind::Ltl).then_some(steps.len()),
        steps,
        ..blank
    })
}

pub fn lasso<'a>(
    subject: Subject<'a>,
    survey: &Arc<Survey<'a>>,
    blank: Counterexample,
    stem: &[Leg],
    cycle: &[Leg],
) -> Option<Counterexample> {
    let mut run = Run::with_survey(subject, survey.clone(), blank.check, &NEVER_STOP).ok()?;
    let mut steps = cut(&mut run, stem)?;
    for _ in 0..TURNS_TO_CLOSE {
        let (mut start, first) = (steps.len(), run.snapshot());
        steps.extend(cut(&mut run, cycle)?);
        if run.snapshot() != first {
            continue;
        }
        // The automaton may need more turns of the cycle, and a longer stem, than the model does.
        let length = steps.len() - start;
        let repeats = |&period: &usize| {
            length.is_multiple_of(period)
                && steps[start..steps.len() - period] == steps[start + period..]
        };
        steps.truncate(start + (1..length).find(repeats).unwrap_or(length));
        while start > 0 && start < steps.len() && steps[start - 1] == steps[steps.len() - 1] {
            steps.pop();
            start -= 1;
        }
        return Some(Counterexample {
            steps: steps.into_iter().map(|(step, _)| step).collect(),
            cycle_start: Some(start),
            ..blank
        });
    }
    None
}

/// Takes the legs, and gives each step with the state that it starts in.
fn cut(run: &mut Run, legs: &[Leg]) -> Option<Vec<(Step, Snapshot)>> {
    let mut steps = Vec::new();
    for leg in legs {
        let (claim, moves) = leg
            .moves
            .split_at(leg.moves.partition_point(|it| it.pid == CLAIM));
        let claim: Vec<_> = claim.iter().map(|it| it.transition).collect();
        // A claim and an endless sequence are never merged with other steps.
        if leg.endless || !claim.is_empty() {
            let step = Step {
                claim,
                moves: moves.to_vec(),
                endless: leg.endless,
            };
            let before = run.snapshot();
            run.take_step(&step).ok()?;
            steps.push((step, before));
            continue;
        }
        for &chosen in moves {
            if !run.is_inside_atomic() {
                steps.push((Step::default(), run.snapshot()));
            }
            run.take(chosen)?;
            steps.last_mut()?.0.moves.push(chosen);
        }
    }
    Some(steps)
}
