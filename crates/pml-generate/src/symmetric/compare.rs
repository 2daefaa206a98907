//! Holds the search with symmetry, under audit, to the search without.

use crate::compare::{Agreement, guarded, load, plain_options, same, warnings};
use pml_engine::{
    Check, Fairness, Options, Progress, Shortfall, Subject, Symmetry, Threads, Verdict, verify,
};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// One case in this many also runs on threads.
const THREADED_PERIOD: u64 = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct SymmetryTally {
    pub models: u64,
    pub too_large: u64,
    /// A case is one check of one model. These are of single states, or of finite runs.
    pub safety: Cases,
    pub unfair: Cases,
    pub weak: Cases,
    pub strong: Cases,
    /// Symmetric cases whose verdict depends on weak fairness, and on strong fairness.
    pub need_weak: u64,
    pub need_strong: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cases {
    pub all: u64,
    /// Those in which some processes were interchangeable, and of those, the ones that hold, and that
    /// then stored fewer states.
    pub symmetric: u64,
    pub holding: u64,
    pub shrunk: u64,
}

/// A model is passed over if it has more than `most_states` without symmetry.
pub fn compare_symmetry(text: &str, most_states: u64, tally: &mut SymmetryTally) -> Agreement {
    let model = &load(text)?;
    let (subject, stop) = (
        Subject {
            model,
            monitor: None,
        },
        &AtomicBool::new(false),
    );
    let options = Options {
        reduce: true,
        symmetry: Symmetry::Off,
        ..plain_options(stop)
    };
    guarded(|| {
        tally.models += 1;
        let exhaustive = Options {
            deadlocks: false,
            assertions: false,
            ..options
        };
        if !is_small(subject, most_states) {
            tally.too_large += 1;
            return Ok(());
        }
        case(subject, Check::Safety, exhaustive, &mut tally.safety)?;
        for check in Check::stated_by(model) {
            if matches!(check.name(model), "safety" | "invariant") {
                case(subject, check, options, &mut tally.safety)?;
                continue;
            }
            let under = |fairness, cases| {
                case(
                    subject,
                    check,
                    Options {
                        fairness,
                        ..options
                    },
                    cases,
                )
            };
            let unfair = under(Fairness::None, &mut tally.unfair)?;
            let weak = under(Fairness::Weak, &mut tally.weak)?;
            let strong = under(Fairness::Strong, &mut tally.strong)?;
            let differ =
                |a: &Option<_>, b: &Option<_>| u64::from(a.is_some() && b.is_some() && a != b);
            tally.need_weak += differ(&unfair, &weak);
            tally.need_strong += differ(&weak, &strong);
        }
        Ok(())
    })
}

/// Whether it has at most so many states without symmetry.
pub fn is_small(subject: Subject, most_states: u64) -> bool {
    let stop = &AtomicBool::new(false);
    let limited = Options {
        reduce: true,
        symmetry: Symmetry::Off,
        deadlocks: false,
        assertions: false,
        progress: &|it| stop.store(is_over(it, most_states), Relaxed),
        ..plain_options(stop)
    };
    let whole = verify(subject, &[Check::Safety], &limited);
    !stop.load(Relaxed) && whole.results[0].statistics.states <= most_states
}

fn is_over(progress: Progress, most_states: u64) -> bool {
    match progress {
        Progress::Searching { statistics, .. } => statistics.states > most_states,
        Progress::Result(result) => result.statistics.states > most_states,
        Progress::Violation { .. } => false,
    }
}

/// Gives the verdict, if symmetry was used.
fn case(
    subject: Subject,
    check: Check,
    without: Options,
    cases: &mut Cases,
) -> Agreement<Option<Verdict>> {
    let with = Options {
        symmetry: Symmetry::On,
        ..without
    };
    let (expected, found) = (
        verify(subject, &[check], &without),
        verify(
            subject,
            &[check],
            &Options {
                symmetry: Symmetry::Audited,
                ..with
            },
        ),
    );
    let (plain, result) = (&expected.results[0], &found.results[0]);
    let is_exhaustive = result.verdict == Verdict::Holds;
    let agreement = || {
        for result in &found.results {
            if let Verdict::Incomplete(shortfall) = &result.verdict
                && *shortfall != Shortfall::Constraint
            {
                same("shortfall", &Shortfall::RuntimeError, shortfall)?;
            }
        }
        same("verdict", &plain.verdict, &result.verdict)?;
        if plain.shortest && result.shortest {
            let [fewest, steps] = [plain, result].map(|it| it.counterexamples[0].steps.len());
            same("shortest trail", fewest, steps)?;
        }
        if is_exhaustive {
            same("warnings", warnings(&expected), warnings(&found))?;
        }
        if is_exhaustive
            && cases.holding.is_multiple_of(THREADED_PERIOD)
            && !result.symmetry.is_empty()
        {
            let threaded = verify(
                subject,
                &[check],
                &Options {
                    threads: Threads::Exactly(4),
                    ..with
                },
            );
            same(
                "states on threads",
                result.statistics.states,
                threaded.results[0].statistics.states,
            )?;
        }
        Ok(())
    };
    agreement().map_err(|it: crate::Disagreement| it.within(check.name(subject.model), &with))?;
    let is_symmetric = !result.symmetry.is_empty();
    cases.all += 1;
    cases.symmetric += u64::from(is_symmetric);
    cases.holding += u64::from(is_symmetric && is_exhaustive);
    cases.shrunk += u64::from(is_exhaustive && result.statistics.states < plain.statistics.states);
    Ok(is_symmetric.then(|| result.verdict.clone()))
}
