//! The verdicts so far, for a verification that may be abandoned and never return.

use crate::{CheckResult, Checker, Progress, Shortfall, Verdict};
use std::sync::{Mutex, MutexGuard, PoisonError};

const UNFINISHED: Verdict = Verdict::Incomplete(Shortfall::Stopped);

/// Follows the progress of [`Checker::verify_watched`].
pub struct Interim {
    /// A watchdog may need this lock once memory has run out, so a search allocates nothing under it.
    results: Mutex<Vec<CheckResult>>,
}

impl Interim {
    pub fn new(checker: &Checker) -> Self {
        let mut results = checker.unsearched(Shortfall::Stopped);
        // For safety, which may be found violated though it was not asked for.
        results.reserve(1);
        Self {
            results: Mutex::new(results),
        }
    }

    pub fn note(&self, progress: Progress) {
        match progress {
            Progress::Searching {
                checks,
                statistics,
                time,
                symmetry,
                near_miss,
            } => {
                let mut copies = vec![symmetry.to_vec(); checks.len()];
                let mut so_far = self.lock();
                let served = so_far.iter_mut().filter(|it| checks.contains(&it.check));

                for result in served.filter(|it| it.statistics.states < statistics.states) {
                    (result.statistics, result.time) = (statistics, time);
                    result.symmetry = copies.pop().unwrap_or_default();
                    result.near_miss = near_miss;
                }
            }
            Progress::Violation { .. } => {}
            Progress::Result(result) => {
                let result = result.clone();
                let mut so_far = self.lock();
                match so_far.iter_mut().find(|it| it.check == result.check) {
                    Some(earlier) => *earlier = result,
                    None => so_far.push(result),
                }
            }
        }
    }

    /// The verdicts so far. The other checks are incomplete because of `why`.
    pub fn copy(&self, why: &Shortfall) -> Vec<CheckResult> {
        cut_short(self.lock().clone(), why)
    }

    /// The same without copying, which leaves none here.
    pub fn take(&self, why: &Shortfall) -> Vec<CheckResult> {
        cut_short(std::mem::take(&mut self.lock()), why)
    }

    /// A panic under the lock is no reason to lose the verdicts.
    fn lock(&self) -> MutexGuard<'_, Vec<CheckResult>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn cut_short(mut results: Vec<CheckResult>, why: &Shortfall) -> Vec<CheckResult> {
    for result in results.iter_mut().filter(|it| it.verdict == UNFINISHED) {
        result.verdict = Verdict::Incomplete(why.clone());
    }
    results
}
