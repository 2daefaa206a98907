//! One loaded model, and the verdicts that it has so far.

use super::early::EarlyTrails;
use crate::cli::model::Define;
use crate::cli::spellings::Spellings;
use crate::cli::watchdog::Overrun;
use pml_check::{Checker, Error, Interim, Outcome, Settings};
use std::path::{Path, PathBuf};

/// A sweep has one for each combination of its macros.
pub struct Instance {
    pub swept: Vec<Define>,
    pub checker: Checker,
    pub interim: Interim,
    pub early_trails: EarlyTrails,
}

impl Instance {
    pub fn new(swept: Vec<Define>, checker: Checker) -> Self {
        Self {
            swept,
            interim: Interim::new(&checker),
            early_trails: EarlyTrails::default(),
            checker,
        }
    }

    /// The verdicts so far, and `incomplete` for the rest.
    pub fn abandon(&self, overrun: Overrun, settings: &Settings) -> Outcome<'_> {
        Outcome {
            timed_out: overrun == Overrun::Time,
            ..(self.checker).outcome(self.interim.take(&overrun.shortfall()), settings)
        }
    }
}

/// One for each instance. In a sweep, `report.html` becomes `report.CAP=6.html`.
pub fn page_paths(instances: &[Instance], page: &Path) -> Vec<PathBuf> {
    let mut spellings = Spellings::default();
    let path = |instance: &Instance| {
        if instance.swept.is_empty() {
            return page.to_owned();
        }
        let parts: Vec<_> = instance.swept.chunks(1).map(label).collect();
        page.with_extension(spellings.claim(&pml_report::file_name_part(&parts)) + ".html")
    };
    instances.iter().map(path).collect()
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
