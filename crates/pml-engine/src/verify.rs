//! Gives each check its verdict.

use crate::engines;
use crate::job::Job;
use crate::parts;
use crate::progress::Furthest;
use crate::searcher::{Delegate, Searched, Searcher};
use crate::warnings::{self, Vacuity};
use crate::{
    Check, CheckResult, Counterexample, Kind, Options, Progress, Sequence, Shortfall, Subject,
    Verdict, Verification,
};
use pml_layers::SAFETY_GOAL;
use pml_lower::Reduction;
use pml_promela::Interruption;
use pml_search::End;
use pml_system::{Flags, Goal, Goals};

/// The results are in the order of `checks`. If safety was not asked for but found violated, its
/// result comes last.
pub fn verify(subject: Subject, checks: &[Check], options: &Options) -> Verification {
    verify_with(subject, checks, options, None)
}

pub fn verify_with(
    subject: Subject,
    checks: &[Check],
    options: &Options,
    delegate: Option<&dyn Delegate>,
) -> Verification {
    let (furthest, report) = (Furthest::default(), options.progress);
    let options = &Options {
        progress: &|progress| report(furthest.hold(progress)),
        ..*options
    };
    let unsearched = CheckResult::unsearched;
    let record = |results: &mut Vec<CheckResult>, result: CheckResult| {
        (options.progress)(Progress::Result(&result));
        result.enter_in(results);
    };
    let mut results: Vec<_> = checks
        .iter()
        .map(|&check| unsearched(check, Verdict::Incomplete(Shortfall::RuntimeError)))
        .collect();
    if let Some(check) = engines::refused(subject.model, checks, options) {
        return Verification {
            results: vec![unsearched(
                check,
                Verdict::Incomplete(Shortfall::NotSymbolic),
            )],
            warnings: Vec::new(),
        };
    }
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

    searcher.delegate = delegate;
    let (mut about_model, mut vacuity) = (
        None,
        Vacuity::new(subject, &searcher.facts, checks, options),
    );
    let mut sum = parts::Sum::default();
    for (group, turn) in parts::searches(&searcher, checks) {
        if sum.settled == Some(group[0]) {
            continue;
        }
        let mut record =
            |results: &mut _, result| sum.add(turn, result).map(|it| record(results, it));
        let started = options.clock.now();
        let job = match turn {
            Some(turn) => turn.job(subject.model, group[0], options),
            None => Job::new(subject.model, &group, vacuity.watched(&group), options),
        };
        let job = match job {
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
        if let Some(Shortfall::Folder(error)) = &searched.shortfall
            && error.is_refusal()
        {
            let verdict = Verdict::Incomplete(Shortfall::Folder(error.clone()));
            return Verification {
                results: vec![unsearched(group[0], verdict)],
                warnings: Vec::new(),
            };
        }
        let lacks_some = take_lists(&job, &mut searched);
        let safety_is_known = results
            .iter()
            .any(|it| it.check == Check::Safety && it.verdict == Verdict::Violated);
        if safety_is_known {
            searched.found.remove(&SAFETY_GOAL);
        }
        searcher.shorten(&job, &mut searched);
        vacuity.learn(&group, &job, &searched);
        about_model = about_model.or_else(|| warnings::about_model(&searcher.facts, &mut searched));

        let met_on_the_way = (Check::Safety, SAFETY_GOAL);
        let extra = (searched.found.contains_key(&SAFETY_GOAL)
            && !job.goals.contains(&met_on_the_way))
        .then_some(met_on_the_way);
        for (check, goal) in job.goals.iter().copied().chain(extra) {
            let mut result = CheckResult {
                statistics: searched.statistics,
                large_count: searched.large_count.clone(),
                symmetry: searched.symmetry.groups(),
                near_miss: searched.symmetry.near_miss,
                time: options.clock.now() - started,
                ..decide(subject, check, goal, &mut searched)
            };
            if options.profile || result.verdict.is_cut_short() {
                result.profile.clone_from(&searched.profile);
            }
            if job.listing.is_some() && job.goals.contains(&(check, goal)) {
                let count = result.counterexamples.len();
                let may_lack_some = lacks_some.contains(goal)
                    || searched.end != End::Exhausted
                    || searched.summary.cut;
                if count > 0 {
                    result.is_partial = may_lack_some && count < options.max_violations;
                }
            }
            record(&mut results, result);
        }
    }
    if let Some(result) = with_hidden_error(&results, &mut searcher, options) {
        record(&mut results, result);
    }
    let mut warnings = about_model.unwrap_or_default();
    warnings.extend(vacuity.finish(&results, &mut searcher, options));
    Verification { results, warnings }
}

/// Makes the job's lists its evidence, and gives the goals of those that lost some. None hides a fault.
fn take_lists(job: &Job, searched: &mut Searched) -> Goals {
    let mut partial = Goals::NONE;
    for goal in job.wanted().iter() {
        let is_faulty = matches!(searched.found.get(&goal), Some(Err(Shortfall::Internal(_))));
        if let Some(found) = (job.listing.as_ref())
            .filter(|_| !is_faulty)
            .and_then(|it| it.take(goal))
        {
            partial |= Goals::when(goal, found.is_partial);
            searched.found.insert(goal, Ok(found));
        }
    }
    partial
}

/// Safety shows only the first failure that it meets. If a run-time error left a check with no verdict
/// and is not that one, this is the check's result with a run to the error.
fn with_hidden_error(
    results: &[CheckResult],
    searcher: &mut Searcher,
    options: &Options,
) -> Option<CheckResult> {
    let has_erred = |it: &&CheckResult| it.verdict == Verdict::Incomplete(Shortfall::RuntimeError);
    let result = results.iter().find(has_erred)?;
    if results.iter().any(CheckResult::shows_runtime_error) {
        return None;
    }
    let job = Job::new(searcher.facts.model, &[result.check], Vec::new(), options)
        .ok()?
        .seeking_error();
    let mut searched = searcher.search(&job, job.reduction);
    searcher.shorten(&job, &mut searched);
    let mut found = searched.found.remove(&SAFETY_GOAL)?.ok()?;
    found.counterexamples[0].check = result.check;
    Some(CheckResult {
        counterexamples: found.counterexamples,
        ..result.clone()
    })
}

/// Reduction may run into an error early, and so miss a violation that comes before it. And a never
/// claim's trail has a move of the claim for every step, which a reduced path lacks.
fn needs_every_order(job: &Job, searched: &Searched) -> bool {
    let is_undecided = |&(_, goal): &(Check, Goal)| match job.listing {
        Some(_) => searched.end == End::Exhausted,
        None => !searched.found.contains_key(&goal),
    };
    let has_erred =
        searched.summary.seen.contains(Flags::FATAL) && job.goals.iter().any(is_undecided);
    let lacks_trail = job.setup.claim.is_some() && !searched.found.is_empty();
    matches!(job.reduction, Reduction::Order { .. })
        && !searched.statistics.techniques.symbolic
        && (has_erred || lacks_trail)
}

fn decide(subject: Subject, check: Check, goal: Goal, searched: &mut Searched) -> CheckResult {
    let has_no_event =
        check == Check::Monitor && subject.monitor.is_some_and(|it| !it.has_read_event());
    if has_no_event
        && searched.end == End::Exhausted
        && !searched.summary.cut
        && !searched.summary.seen.contains(Flags::FATAL)
    {
        return CheckResult::unsearched(check, Verdict::Incomplete(Shortfall::NoEvent));
    }
    let decided =
        |is_met| CheckResult::unsearched(check, Verdict::of_goal(subject.model, check, is_met));
    let summary = searched.summary;
    let has_erred = summary.seen.contains(Flags::FATAL) || summary.undecided.contains(goal);
    let shortfall = match (
        searched.found.remove(&goal),
        searched.observations.interruption.clone(),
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
        (None, ..) if let Some(shortfall) = &searched.shortfall => shortfall.clone(),
        (_, Some(Interruption::OutOfMemory), _) | (None, _, End::OutOfMemory) => {
            Shortfall::OutOfMemory
        }
        (_, Some(Interruption::StateTooLarge), _) => Shortfall::StateTooLarge,
        (_, Some(Interruption::MonitorTooLarge), _) => Shortfall::MonitorTooLarge,
        (_, Some(Interruption::MalformedEvent(event, printf)), _) => Shortfall::MalformedEvent {
            text: event.text,
            problem: event.problem,
            span: printf.map(|id| subject.model[id].span),
        },
        (_, Some(Interruption::Stopped), _) | (None, _, End::Stopped) => Shortfall::Stopped,
        (Some(Err(shortfall)), ..) => {
            let is_partial = shortfall == Shortfall::OutOfMemory;
            return CheckResult {
                is_partial,
                ..CheckResult::unsearched(check, Verdict::Incomplete(shortfall))
            };
        }
        (None, _, End::Inconsistent(reason)) => Shortfall::Internal(reason.into()),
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
        (None, _, End::Exhausted) if summary.cut => Shortfall::Constraint,
        (None, _, End::Exhausted) if has_erred => Shortfall::RuntimeError,
        (None, _, End::Exhausted) => return decided(false),
        (None, _, end) => {
            Shortfall::Internal(format!("the search ended as {end:?}, with no answer"))
        }
    };
    CheckResult::unsearched(check, Verdict::Incomplete(shortfall))
}
