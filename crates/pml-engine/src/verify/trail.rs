//! Cuts the statements of a search's path into the steps of the model as written.

use crate::{Counterexample, Kind, Run, Step, Subject, explore::Leg, host::NEVER_STOP};
use pml_lower::{CLAIM, Survey};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

/// A value that reduction forgot settles after one turn of the cycle, so the second turn closes.
const TURNS_TO_CLOSE: usize = 2;

pub fn finite<'a>(
    subject: Subject<'a>,
    survey: &Arc<Survey<'a>>,
    blank: Counterexample,
    legs: &[Leg],
) -> Option<Counterexample> {
    let mut run = Run::with_survey(subject, survey.clone(), blank.check, &NEVER_STOP).ok()?;
    let steps: Vec<_> = cut(&mut run, legs, |_| ())?
        .into_iter()
        .map(|(step, ())| step)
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
    // A long run of wide states would not fit in memory. The result is confirmed later.
    let hasher = RandomState::new();
    let fingerprint = |run: &Run| hasher.hash_one(run.snapshot());
    let mut steps = cut(&mut run, stem, fingerprint)?;
    for _ in 0..TURNS_TO_CLOSE {
        let (mut start, first) = (steps.len(), run.snapshot());
        steps.extend(cut(&mut run, cycle, fingerprint)?);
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

/// Takes the legs, and gives each step with what `note` makes of the state that it starts in.
fn cut<T>(run: &mut Run, legs: &[Leg], note: impl Fn(&Run) -> T) -> Option<Vec<(Step, T)>> {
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
            let before = note(run);
            run.take_step(&step).ok()?;
            steps.push((step, before));
            continue;
        }
        for &chosen in moves {
            if !run.is_inside_atomic() {
                let mut step = Step::default();
                // Most steps have one move, and a trail may have millions of steps.
                step.moves.reserve_exact(1);
                steps.push((step, note(run)));
            }
            run.take(chosen)?;
            steps.last_mut()?.0.moves.push(chosen);
        }
    }
    Some(steps)
}
