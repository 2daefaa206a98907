//! One loaded model, and the verdicts that it has so far.

use crate::cli::model::Define;
use crate::cli::watchdog::{self, Overrun};
use pml_check::{CheckResult, Checker, Outcome, Progress, Settings, Shortfall, Verdict};
use std::sync::Mutex;

const UNFINISHED: Verdict = Verdict::Incomplete(Shortfall::Stopped);

/// A sweep has one for each combination of its macros.
pub struct Point {
    pub swept: Vec<Define>,
    pub checker: Checker,
    so_far: Mutex<Vec<CheckResult>>,
}

impl Point {
    pub fn new(swept: Vec<Define>, checker: Checker) -> Self {
        Self {
            swept,
            so_far: Mutex::new(checker.unsearched(Shortfall::Stopped)),
            checker,
        }
    }

    pub fn note(&self, progress: Progress) {
        match progress {
            Progress::Searching {
                checks,
                statistics,
                time,
            } => {
                let mut so_far = watchdog::lock(&self.so_far);
                let served = so_far.iter_mut().filter(|it| checks.contains(&it.check));
                // A search that shortens a trail counts from zero again.
                for result in served.filter(|it| it.statistics.states < statistics.states) {
                    (result.statistics, result.time) = (statistics, time);
                }
            }
            Progress::Result(result) => {
                let result = result.clone();
                // Last words need the lock, so this thread must not be halted while it has it.
                watchdog::undisturbed(|_| result.enter_in(&mut watchdog::lock(&self.so_far)));
            }
        }
    }

    /// The verdicts so far, and `incomplete` for the rest.
    pub fn abandon(&self, overrun: Overrun, settings: &Settings) -> Outcome<'_> {
        let mut results = std::mem::take(&mut *watchdog::lock(&self.so_far));
        for result in results.iter_mut().filter(|it| it.verdict == UNFINISHED) {
            result.verdict = Verdict::Incomplete(overrun.shortfall());
        }
        Outcome {
            checker: &self.checker,
            results,
            warnings: self.checker.warnings().to_vec(),
            monitor_warnings: self.checker.monitor_warnings().to_vec(),
            fairness: settings.fairness,
            ignored: settings.ignored(),
            timed_out: overrun == Overrun::Time,
        }
    }
}
