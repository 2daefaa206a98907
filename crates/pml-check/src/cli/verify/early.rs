//! Saves each trail of a list of violations as it is found, since the search may go on for long.

use crate::cli::files::Inputs;
use crate::cli::trails::TrailFolder;
use crate::cli::watchdog::lock;
use pml_check::{Check, Checker, Progress};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

/// Those of one model.
#[derive(Default)]
pub struct EarlyTrails {
    inputs: OnceLock<Inputs>,
    /// For each check, from the first on with no gap.
    paths: Mutex<rustc_hash::FxHashMap<Check, Vec<PathBuf>>>,
}

impl EarlyTrails {
    /// One that cannot be written is tried again at the end, which says why.
    pub fn note(&self, folder: &TrailFolder, checker: &Checker, progress: Progress) {
        let Progress::Violation {
            number,
            counterexample,
        } = progress
        else {
            return;
        };
        let write = |out: &mut dyn Write, way: &Path| {
            let (setup, subject) = (checker.setup(), checker.subject());
            pml_report::write_trail(out, setup, subject, counterexample, false, Some(way))
        };
        let inputs = self.inputs.get_or_init(|| Inputs::new(checker.inputs()));
        let mut stems = folder.stems(checker, counterexample.check, Some(counterexample));
        let (path, written) = folder.save(&mut stems, Some(number), inputs, write);
        let mut all = lock(&self.paths);
        let paths = all.entry(counterexample.check).or_default();
        // A sweep may repeat a run.
        paths.truncate(number - 1);
        if written.is_ok() && paths.len() + 1 == number {
            paths.push(path);
        }
    }

    /// It does not wait, since the search may have been abandoned with the lock.
    pub fn take(&self, check: Check) -> Vec<PathBuf> {
        let paths = self.paths.try_lock().ok();
        (paths.and_then(|mut it| it.remove(&check))).unwrap_or_default()
    }
}
