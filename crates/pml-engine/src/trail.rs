//! Cuts the statements of a search's path into the steps of the model as written.

use crate::{Counterexample, Kind, NEVER_STOP, Run, Sequence, Step, Subject, retrace::Leg};
use pml_lower::{CLAIM, Facts};
use pml_promela::Removals;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

/// A value that reduction forgot settles after one turn of the cycle, so the second turn closes.
const TURNS_TO_CLOSE: usize = 2;

pub fn finite<'a>(
    subject: Subject<'a>,
    facts: &Arc<Facts<'a>>,
    mut found: Counterexample,
    legs: &Sequence<Leg>,
) -> Option<Counterexample> {
    let mut run = Run::with_facts(subject, facts.clone(), found.check, &NEVER_STOP)
        .ok()?
        .without_narration();
    cut(&mut run, legs, &mut found.steps, |_| ())?;
    // A formula with `X` may fail only because a run that has stopped repeats its last state.
    let stutters = legs
        .iter()
        .rev()
        .skip(1)
        .any(|leg| leg.moves.is_empty() && !leg.endless);
    found.cycle_start = (stutters && found.kind == Kind::Ltl).then_some(found.steps.len());
    Some(found)
}

pub fn lasso<'a>(
    subject: Subject<'a>,
    facts: &Arc<Facts<'a>>,
    mut found: Counterexample,
    stem: &Sequence<Leg>,
    cycle: &Sequence<Leg>,
) -> Option<Counterexample> {
    let mut run = Run::with_facts(subject, facts.clone(), found.check, &NEVER_STOP)
        .ok()?
        .without_narration();
    let steps = &mut found.steps;
    // A long run of wide states would not fit in memory. The result is confirmed later.
    let (hasher, mut fingerprints) = (RandomState::new(), Vec::new());
    let mut note = |run: &Run| fingerprints.push(hasher.hash_one(run.snapshot()));
    cut(&mut run, stem, steps, &mut note)?;
    for _ in 0..TURNS_TO_CLOSE {
        let (mut start, first) = (steps.len(), run.snapshot());
        cut(&mut run, cycle, steps, &mut note)?;
        if run.snapshot() != first {
            continue;
        }
        // The automaton may need more turns of the cycle, and a longer stem, than the model does.
        // An endless step is written once, though only its repetitions start from where it leads.
        let alike = |a: usize, b: usize| {
            steps[a] == steps[b] && (fingerprints[a] == fingerprints[b] || steps[a].endless)
        };
        let length = steps.len() - start;
        let repeats = |&period: &usize| {
            length.is_multiple_of(period)
                && (start + period..steps.len()).all(|at| alike(at - period, at))
        };
        let period = (1..length).find(repeats).unwrap_or(length);
        while start > 0 && period > 0 && alike(start - 1, start - 1 + period) {
            start -= 1;
        }
        steps.truncate(start + period);
        found.cycle_start = Some(start);
        return Some(found);
    }
    None
}

/// The consecutive parts of a run of anonymous processes, as a real run.
pub fn with_removals<'a, const N: usize>(
    subject: Subject<'a>,
    facts: &Arc<Facts<'a>>,
    found: &Counterexample,
    mut parts: [Sequence<Leg>; N],
) -> Option<[Sequence<Leg>; N]> {
    // A run must remove those that it can to be stuck, to time out or to be fair. Any other is shorter
    // without, and only so does it reach the limits of 255.
    let removes = facts.reads_timeout()
        || !matches!(
            found.kind,
            Kind::Assertion | Kind::RuntimeError | Kind::Trace | Kind::Invariant | Kind::Reached
        );
    let run = Run::with_facts(subject, facts.clone(), found.check, &NEVER_STOP).ok()?;
    let mut removals = Removals::new(run.without_narration());
    for part in &mut parts {
        let mut real = Sequence::default();
        let mut moves = Vec::new();
        // A process with an empty body has finished at the start.
        if removes {
            removals.remove_finished(&mut moves);
        }
        if !moves.is_empty() {
            real.push(Leg {
                moves,
                endless: false,
            });
        }
        for (place, leg) in part.iter().enumerate() {
            let mut moves = Vec::new();
            for (number, &made) in leg.moves.iter().enumerate() {
                removals.take(made, &mut moves)?;
                // In a finite run, the last move is the one that fails.
                let is_last = N == 1 && (place + 1, number + 1) == (part.len(), leg.moves.len());
                if removes && !is_last {
                    removals.remove_finished(&mut moves);
                }
            }
            if leg.moves.is_empty() || !moves.is_empty() {
                real.push(Leg { moves, ..*leg });
            }
        }
        *part = real;
    }
    Some(parts)
}

/// Takes the legs and adds their steps. `note` sees the state that each step starts in.
fn cut(
    run: &mut Run,
    legs: &Sequence<Leg>,
    steps: &mut Sequence<Step>,
    mut note: impl FnMut(&Run),
) -> Option<()> {
    let mut unfinished = None;
    for leg in legs.iter() {
        let (claim, moves) = leg
            .moves
            .split_at(leg.moves.partition_point(|it| it.pid == CLAIM));
        // A claim and an endless sequence are never merged with other steps.
        if leg.endless || !claim.is_empty() {
            let repeated = steps.last().filter(|_| leg.endless && moves.is_empty());
            let step = Step {
                claim: claim.iter().map(|it| it.transition).collect(),
                moves: repeated.map_or(moves, |step| &step.moves).to_vec(),
                endless: leg.endless,
            };
            note(run);
            run.take_step(&step).ok()?;
            steps.push(step);
            continue;
        }
        for &chosen in moves {
            let step = unfinished.get_or_insert_with(|| {
                note(run);
                Step::default()
            });
            step.moves.push(chosen);
            run.take(chosen)?;
            if !run.is_inside_atomic() {
                steps.push(unfinished.take()?);
            }
        }
    }
    // A violation may lie in the middle of an atomic sequence.
    unfinished.into_iter().for_each(|step| steps.push(step));
    Some(())
}
