//! One loaded model, and the verdicts that it has so far.

use crate::cli::model::Define;
use crate::cli::watchdog::{self, Overrun};
use pml_check::{CheckResult, Checker, Error, Outcome, Progress, Settings, Shortfall, Verdict};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const UNFINISHED: Verdict = Verdict::Incomplete(Shortfall::Stopped);

/// A sweep has one for each combination of its macros.
pub struct Instance {
    pub swept: Vec<Define>,
    pub checker: Checker,
    /// The watchdog needs this lock, so nothing is allocated under it.
    so_far: Mutex<Vec<CheckResult>>,
}

impl Instance {
    pub fn new(swept: Vec<Define>, checker: Checker) -> Self {
        let mut so_far = checker.unsearched(Shortfall::Stopped);
        // For safety, which may be found violated though it was not asked for.
        so_far.reserve(1);
        Self {
            swept,
            so_far: Mutex::new(so_far),
            checker,
        }
    }

    /// In a sweep, `report.html` becomes `report.CAP=6.html`.
    pub fn page_path(&self, page: &Path) -> PathBuf {
        if self.swept.is_empty() {
            return page.to_owned();
        }
        let parts: Vec<_> = self.swept.chunks(1).map(label).collect();
        page.with_extension(pml_report::file_name_part(&parts) + ".html")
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
                let mut so_far = watchdog::lock(&self.so_far);
                let served = so_far.iter_mut().filter(|it| checks.contains(&it.check));
                // A search that shortens a trail counts from zero again.
                for result in served.filter(|it| it.statistics.states < statistics.states) {
                    (result.statistics, result.time) = (statistics, time);
                    result.symmetry = copies.pop().unwrap_or_default();
                    result.near_miss = near_miss;
                }
            }
            Progress::Result(result) => {
                let result = result.clone();
                let mut so_far = watchdog::lock(&self.so_far);
                match so_far.iter_mut().find(|it| it.check == result.check) {
                    Some(earlier) => *earlier = result,
                    None => so_far.push(result),
                }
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

/// Such as `N=3 CAP=6`.
pub fn label(defines: &[Define]) -> String {
    let each = defines
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    each.collect::<Vec<_>>().join(" ")
}

/// Says which run of a sweep an error in the model belongs to.
pub fn name_run(mut error: Error, swept: &[Define]) -> Error {
    for each in &mut error.diagnostics {
        if each.span().is_some() && !swept.is_empty() {
            each.message += &format!(" (with {})", label(swept));
        }
    }
    error
}
