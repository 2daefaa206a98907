//! Holds a cluster on loopback to one machine: the same verdicts, counts, warnings and shortest trails.

use crate::compare::{Agreement, is_small, load, plain_options, same, warnings};
use crate::{Dialect, generate, generate_dynamic, generate_symmetric};
use pml_engine::cluster::{Cluster, Membership, follow, lead};
use pml_engine::{
    Check, CheckResult, Fairness, NEVER_STOP, Options, Subject, Verdict, Verification, verify,
};
use std::thread;

#[derive(Clone, Copy, Debug, Default)]
pub struct ClusterTally {
    pub models: u64,
    pub too_large: u64,
    /// A case is one check of one model, under one fairness. These searched every state,
    pub counted: u64,
    pub warnings: u64,
    /// these found a finite run or a cycle,
    pub traced: u64,
    pub cyclic: u64,
    /// and these were decided under weak fairness and symmetry.
    pub symmetric_holding: u64,
    pub symmetric_cyclic: u64,
    /// Checks whose verdict depends on weak fairness.
    pub need_weak: u64,
}

/// Each kind of model in turn.
pub fn generate_for_cluster(seed: u64) -> String {
    match seed % 3 {
        0 => generate(seed / 3, Dialect::Full),
        1 => generate_dynamic(seed / 3),
        _ => generate_symmetric(seed / 3),
    }
}

/// `turn` chooses the size of the cluster, and whether it reduces.
pub fn compare_cluster(
    text: &str,
    most_states: u64,
    turn: u64,
    tally: &mut ClusterTally,
) -> Agreement {
    let model = &load(text)?;
    let subject = Subject {
        model,
        monitor: None,
    };
    let options = Options {
        reduce: !turn.is_multiple_of(3),
        deadlocks: turn % 4 < 2,
        assertions: turn % 4 < 1,
        ..plain_options(&NEVER_STOP)
    };
    tally.models += 1;
    let checks = Check::stated_by(model);
    let is_large = |it: &CheckResult| it.statistics.states > most_states;
    if !is_small(subject, 8 * most_states)
        || verify(subject, &checks, &options)
            .results
            .iter()
            .any(is_large)
    {
        tally.too_large += 1;
        return Ok(());
    }
    let size = [(2, 1), (3, 1), (2, 2), (3, 1), (1, 2)][turn as usize % 5];
    let mut verdicts = Vec::new();
    for fairness in [Fairness::None, Fairness::Weak] {
        let options = &Options {
            fairness,
            ..options
        };
        let alone = verify(subject, &checks, options);
        let together = verify_across(size, subject, &checks, options);
        for (expected, found) in alone.results.iter().zip(&together.results) {
            (compare_results(expected, found, fairness, tally))
                .map_err(|it| it.within(found.check.name(model), options))?;
        }
        // A search that ends early may or may not have come far enough for a warning.
        if alone.results.iter().all(|it| it.counterexamples.is_empty()) {
            same("cluster's warnings", warnings(&alone), warnings(&together))?;
            tally.warnings += together.warnings.len() as u64;
        }
        verdicts.push(Vec::from_iter(
            alone.results.into_iter().map(|it| it.verdict),
        ));
    }
    let pairs = verdicts[0].iter().zip(&verdicts[1]);
    tally.need_weak += pairs.filter(|(unfair, fair)| unfair != fair).count() as u64;
    Ok(())
}

fn compare_results(
    expected: &CheckResult,
    found: &CheckResult,
    fairness: Fairness,
    tally: &mut ClusterTally,
) -> Agreement {
    same("cluster's verdict", &expected.verdict, &found.verdict)?;
    let shortest = |it: &CheckResult| it.shortest.then(|| it.counterexamples[0].steps.len());
    if let Some((fewest, steps)) = shortest(expected).zip(shortest(found)) {
        same("cluster's trail", fewest, steps)?;
    }
    let is_symmetric = fairness == Fairness::Weak && !found.symmetry.is_empty();
    match found.counterexamples.first() {
        Some(run) if run.cycle_start.is_some() => {
            tally.cyclic += 1;
            tally.symmetric_cyclic += u64::from(is_symmetric);
        }
        Some(_) => tally.traced += 1,
        None if found.verdict == Verdict::Holds => {
            let counts = |it: &CheckResult| {
                let it = it.statistics;
                (it.states, it.transitions, it.depth)
            };
            same("cluster's counts", counts(expected), counts(found))?;
            tally.counted += 1;
            tally.symmetric_holding += u64::from(is_symmetric);
        }
        None => {}
    }
    Ok(())
}

fn verify_across(
    (processes, threads): (usize, usize),
    subject: Subject,
    checks: &[Check],
    options: &Options,
) -> Verification {
    let mut members = Membership::on_loopback(processes, threads).expect("loopback has free ports");
    let join = |(membership, listener)| {
        Cluster::join(membership, listener, &|| false).expect("it can listen")
    };
    thread::scope(|scope| {
        for member in members.split_off(1) {
            scope.spawn(move || _ = follow(&join(member), subject, checks, options));
        }
        lead(&join(members.remove(0)), subject, checks, options)
    })
}
