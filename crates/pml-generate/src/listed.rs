//! Holds the lists of all violations to the oracle, and the reduced ones to the plain.

use crate::compare::{Agreement, guarded, load, plain_options, same};
use crate::oracle::Graph;
use pml_engine::{
    Check, CheckResult, Counterexample, Fairness, Kind, NEVER_STOP, Options, Run, Subject, verify,
};
use pml_model::LocationId;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Each violation is re-executed several times, so a larger model is passed over.
const MOST_STATES: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct ListTally {
    pub models: u64,
    pub too_large: u64,
    /// Safety checks that fail in several ways, whose lists reduction shortened, and that had symmetry.
    pub varied: u64,
    pub shrunk: u64,
    pub symmetric: u64,
    /// Other checks with several violating states, and with several lassos.
    pub finite: u64,
    pub cyclic: u64,
}

pub fn compare_lists(text: &str, tally: &mut ListTally) -> Agreement {
    let model = &load(text)?;
    let subject = Subject {
        model,
        monitor: None,
    };
    guarded(|| {
        tally.models += 1;
        let Some(graph) = Graph::explore(subject, MOST_STATES) else {
            tally.too_large += 1;
            return Ok(());
        };
        let fairness = [Fairness::None, Fairness::Weak][text.len() % 2];
        for check in Check::stated_by(model) {
            let one = Options {
                fairness,
                ..plain_options(&NEVER_STOP)
            };
            compare_case(subject, check, &one, &graph, tally)
                .map_err(|it| it.within(check.name(model), &one))?;
        }
        Ok(())
    })
}

fn compare_case(
    subject: Subject,
    check: Check,
    one: &Options,
    graph: &Graph,
    tally: &mut ListTally,
) -> Agreement {
    let result = |reduce, max_violations| {
        let options = Options {
            reduce,
            max_violations,
            ..*one
        };
        verify(subject, &[check], &options).results.swap_remove(0)
    };
    let (first, reduced, few) = (result(false, 1), result(true, usize::MAX), result(true, 3));
    let all = &reduced.counterexamples;
    for list in [&reduced, &few] {
        same("verdict of a list", &first.verdict, &list.verdict)?;
        same("a whole list", false, list.is_partial)?;
    }
    same("a short list", all.len().min(3), few.counterexamples.len())?;
    let repeats = (0..all.len()).any(|place| all[..place].contains(&all[place]));
    same("a repeated violation", false, repeats)?;
    if check != Check::Safety {
        let cyclic = all.iter().filter(|it| it.cycle_start.is_some()).count();
        tally.cyclic += u64::from(cyclic > 1);
        tally.finite += u64::from(all.len() - cyclic > 1);
        return Ok(());
    }
    let plain = result(false, usize::MAX);
    let states = (plain.counterexamples.iter()).map(|it| at_fault(subject, it).snapshot());
    let states = FxHashSet::from_iter(states).len();
    same("violating states", graph.unsafe_states(one), states)?;
    let expected = faults(subject, &plain);
    same("faults", &expected, &faults(subject, &reduced))?;
    tally.varied += u64::from(expected.len() > 1);
    tally.shrunk += u64::from(all.len() < plain.counterexamples.len());
    tally.symmetric += u64::from(!all.is_empty() && !reduced.symmetry.is_empty());
    Ok(())
}

/// The step that fails, unless it is a deadlock in which nobody moves.
fn failing_step(found: &Counterexample) -> Option<&pml_engine::Step> {
    (found.steps.last()).filter(|step| found.kind != Kind::Deadlock || step.endless)
}

/// At the state that is deadlocked, or from which a step fails.
fn at_fault<'a>(subject: Subject<'a>, found: &Counterexample) -> Run<'a> {
    let mut run = Run::start(subject, found.check, &NEVER_STOP).expect("it is confirmed");
    let before = found.steps.len() - usize::from(failing_step(found).is_some());
    for step in found.steps.iter().take(before) {
        run.take_step(step).expect("it is confirmed");
    }
    run
}

/// What no reduction may lose: each statement that fails, and each way to stand in a deadlock.
fn faults(subject: Subject, result: &CheckResult) -> BTreeSet<(u8, Vec<u32>)> {
    let fault = |found: &Counterexample| match failing_step(found) {
        Some(step) if step.endless => Vec::new(),
        Some(step) => Vec::from_iter(step.moves.last().map(|it| it.transition.0)),
        None => {
            let model = subject.model;
            let is_unfinished = |&at: &LocationId| at != model[model[at].owner].exit;
            let places = at_fault(subject, found).processes().into_iter();
            let places = places.map(|it| it.location).filter(is_unfinished);
            let mut places = Vec::from_iter(places.map(|at| at.0));
            places.sort_unstable();
            places
        }
    };
    let all = result.counterexamples.iter();
    all.map(|it| (it.kind as u8, fault(it))).collect()
}
