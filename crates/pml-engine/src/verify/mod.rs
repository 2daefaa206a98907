//! Gives each check its verdict.

mod claim;
mod evidence;
mod job;
mod options;
mod result;
mod scout;
mod searcher;
mod trail;
mod warnings;

pub use options::*;
pub use result::*;

use crate::{
    Check, Counterexample, Kind, Sequence, Subject, explore::SAFETY_GOAL, host::Interruption,
};
use job::Job;
use pml_lower::Reduction;
use pml_search::End;
use searcher::{Searched, Searcher};
use std::time::Instant;

/// The results are in the order of `checks`. If safety was not asked for but found violated, its
/// result comes last.
pub fn verify(subject: Subject, checks: &[Check], options: &Options) -> Verification {
    let unsearched = CheckResult::unsearched;
    let record = |results: &mut Vec<CheckResult>, result: CheckResult| {
        (options.progress)(Progress::Result(&result));
        result.enter_in(results);
    };
    let mut results: Vec<_> = checks
        .iter()
        .map(|&check| unsearched(check, Verdict::Incomplete(Shortfall::RuntimeError)))
        .collect();
    let Some(mut searcher) = Searcher::new(subject, options) else {
        let (kind, fairness) = (Kind::RuntimeError, options.fairness);
        let counterexamples = vec![Counterexample {
            check: Check::Safety,
            fairness,
            kind,
            steps: Sequence::default(),
            cycle_start: None,
        }];
        record(
            &mut results,
            CheckResult {
                counterexamples,
                shortest: true,
                ..unsearched(Check::Safety, Verdict::Violated)
            },
        );
        return Verification {
            results,
            warnings: Vec::new(),
        };
    };

    let mut warnings = warnings::Warnings::default();
    for group in job::groups(subject.model, checks, options) {
        let started = Instant::now();
        let job = match Job::new(subject.model, &group, options) {
            Ok(job) => job,
            Err(shortfall) => {
                record(
                    &mut results,
                    unsearched(group[0], Verdict::Incomplete(shortfall)),
                );
                continue;
            }
        };
        let mut searched = searcher.search(&job, job.reduction);
        if needs_every_order(&job, &searched) {
            searched = searcher.search(&job, Reduction::DeadValues);
        }
        let safety_is_known = results
            .iter()
            .any(|it| it.check == Check::Safety && it.verdict == Verdict::Violated);
        if safety_is_known {
            searched.found.remove(&SAFETY_GOAL);
        }
        searcher.shorten(&job, &mut searched);
        warnings.gather(&searcher.survey, &job, &mut searched);

        let met_on_the_way = (Check::Safety, SAFETY_GOAL);
        let extra = (searched.found.contains_key(&SAFETY_GOAL)
            && !job.goals.contains(&met_on_the_way))
        .then_some(met_on_the_way);
        for (check, goal) in job.goals.iter().copied().chain(extra) {
            let mut result = CheckResult {
                statistics: searched.statistics,
                time: started.elapsed(),
                ..decide(subject, check, goal, &mut searched)
            };
            let may_lack_some = searched.end != End::Exhausted
                && (1..options.max_violations).contains(&result.counterexamples.len());
            result.is_partial |= job.lists_violations && may_lack_some;
            record(&mut results, result);
        }
    }
    Verification {
        results,
        warnings: warnings.finish(),
    }
}

/// Reduction may run into an error early, and so miss a violation that comes before it. And a never
/// claim's trail has a move of the claim for every step, which a reduced path lacks.
fn needs_every_order(job: &Job, searched: &Searched) -> bool {
    let is_undecided = |&(_, goal): &(Check, u32)| !searched.found.contains_key(&goal);
    let has_erred = searched.findings.fatal && job.goals.iter().any(is_undecided);
    let lacks_trail = job.setup.claim.is_some() && !searched.found.is_empty();
    matches!(job.reduction, Reduction::Order { .. }) && (has_erred || lacks_trail)
}

fn decide(subject: Subject, check: Check, goal: u32, searched: &mut Searched) -> CheckResult {
    let decided =
        |is_met| CheckResult::unsearched(check, Verdict::of_goal(subject.model, check, is_met));
    let findings = &searched.findings;
    let shortfall = match (
        searched.found.remove(&goal),
        findings.interruption,
        searched.end,
    ) {
        (Some(Ok(found)), ..) => {
            return CheckResult {
                counterexamples: found.counterexamples,
                shortest: found.shortest,
                is_partial: found.is_partial,
                ..decided(true)
            };
        }
        (_, Some(Interruption::OutOfMemory), _) | (None, _, End::OutOfMemory) => {
            Shortfall::OutOfMemory
        }
        (_, Some(Interruption::StateTooLarge), _) => Shortfall::StateTooLarge,
        (_, Some(Interruption::MonitorTooLarge), _) => Shortfall::MonitorTooLarge,
        (_, Some(Interruption::Stopped), _) | (None, _, End::Stopped) => Shortfall::Stopped,
        (Some(Err(reason)), ..) => Shortfall::Internal(reason),
        (
            None,
            _,
            End::Lossy {
                coverage,
                depth_limited,
            },
        ) => Shortfall::Lossy {
            coverage,
            depth_limited,
        },
        (None, _, End::Exhausted) if findings.fatal || findings.doubtful & 1 << goal != 0 => {
            Shortfall::RuntimeError
        }
        (None, _, End::Exhausted) => return decided(false),
        (None, _, end) => {
            Shortfall::Internal(format!("the search ended as {end:?}, with no answer"))
        }
    };
    CheckResult::unsearched(check, Verdict::Incomplete(shortfall))
}
