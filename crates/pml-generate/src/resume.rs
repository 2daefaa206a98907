//! Holds a verification that is in a state folder, and is stopped again and again, to one in memory.

use crate::compare::{Agreement, Disagreement, is_small, load, plain_options, same, warnings};
use fastrand::Rng;
use pml_engine::{Check, CheckResult, Folder, Options, Progress, Subject, Threads, Verification};
use pml_engine::{identity, verify};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Each level of a larger model would take a checkpoint, and many small ones find more.
const MOST_TRANSITIONS: u64 = 10_000;
const STOPS: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub struct ResumeTally {
    pub models: u64,
    pub too_large: u64,
    /// Checks whose search was resumed and went through the disk, and those of them with a trail, under
    /// symmetry, and whose counts were compared.
    pub resumed: u64,
    pub traced: u64,
    pub symmetric: u64,
    pub counted: u64,
}

/// The seed chooses the options, and when to stop.
pub fn compare_resumed(text: &str, seed: u64, tally: &mut ResumeTally) -> Agreement {
    let (model, stop, mut random) = (load(text)?, AtomicBool::new(false), Rng::with_seed(seed));
    let subject = Subject {
        model: &model,
        monitor: None,
    };
    tally.models += 1;
    if !is_small(subject, MOST_TRANSITIONS) {
        tally.too_large += 1;
        return Ok(());
    }
    let (checks, sees_errors) = (Check::stated_by(&model), random.bool());
    let plain = Options {
        reduce: random.u8(..3) > 0,
        deadlocks: sees_errors,
        assertions: sees_errors,
        ..plain_options(&stop)
    };
    let expected = verify(subject, &checks, &plain);

    let unusable = |why: &dyn std::error::Error| Disagreement {
        about: "state folder",
        detail: why.to_string(),
    };
    let scratch = tempfile::tempdir().map_err(|why| unusable(&why))?;
    let identity = identity(subject, &checks, &plain);
    for attempt in 0.. {
        let period = [Duration::ZERO, Duration::MAX][usize::from(attempt % 3 > 0)];
        let folder =
            Folder::open(scratch.path(), &identity, period).map_err(|why| unusable(&why))?;
        let reports_left = AtomicU32::new(random.u32(..8));
        let progress = &|progress: Progress| {
            let is_report = attempt < STOPS && matches!(progress, Progress::Searching { .. });
            stop.fetch_or(
                is_report && reports_left.fetch_sub(1, Relaxed) == 0,
                Relaxed,
            );
        };
        let options = Options {
            folder: Some(&folder),
            threads: Threads::Exactly(random.usize(1..=2)),
            progress,
            ..plain
        };
        let found = verify(subject, &checks, &options);
        if !stop.swap(false, Relaxed) {
            return judge(&expected, &found, checks.len(), tally);
        }
    }
    unreachable!("the last attempt is not stopped")
}

/// Which searches meet a failure on their way depends on when they end, so only the results that were
/// asked for are compared.
fn judge(
    expected: &Verification,
    found: &Verification,
    checks: usize,
    tally: &mut ResumeTally,
) -> Agreement {
    let shortest = |it: &CheckResult| it.shortest.then(|| it.counterexamples[0].steps.len());
    let has_no_trail = (expected.results.iter()).all(|it| it.counterexamples.is_empty());
    for (expected, found) in expected.results.iter().zip(&found.results).take(checks) {
        same("resumed verdict", &expected.verdict, &found.verdict)?;
        if let Some((fewest, steps)) = shortest(expected).zip(shortest(found)) {
            same("resumed trail", fewest, steps)?;
        }
        let is_whole = expected.counterexamples.is_empty() && !expected.is_partial;
        if is_whole {
            let counts = |it: &CheckResult| {
                (
                    it.statistics.states,
                    it.statistics.transitions,
                    it.statistics.depth,
                )
            };
            same("resumed counts", counts(expected), counts(found))?;
        }
        let techniques = found.statistics.techniques;
        if techniques.resumed && techniques.spills > 0 {
            tally.resumed += 1;
            tally.traced += u64::from(!found.counterexamples.is_empty());
            tally.symmetric += u64::from(!found.symmetry.is_empty());
            tally.counted += u64::from(is_whole);
        }
    }
    if has_no_trail || expected.results.len() == found.results.len() {
        same("resumed warnings", warnings(expected), warnings(found))?;
    }
    Ok(())
}
