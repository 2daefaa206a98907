//! `--state-dir`: opens the folder before the searches, and clears it once they are reported.

use crate::cli::terminal;
use pml_check::{CHECKPOINT_PERIOD, Checker, Diagnostic, Engine, Error, Folder, Settings};
use std::path::Path;
use std::time::Duration;

pub fn open(
    checker: &mut Checker,
    path: &Path,
    settings: &Settings,
    period: Option<Duration>,
) -> Result<(), Error> {
    if settings.engine == Some(Engine::Symbolic) {
        let error = Diagnostic::error("the symbolic engine keeps nothing on disk");
        return Err(error.help("leave out `--engine` or `--state-dir`").into());
    }
    checker.keep_state_in(path, settings, period.unwrap_or(CHECKPOINT_PERIOD))?;
    if checker.state_folder().is_some_and(Folder::has_checkpoint) {
        terminal::note(&format!(
            "resuming from the checkpoint in {}",
            path.display()
        ));
    }
    Ok(())
}

pub fn close(folder: &Folder, is_cut_short: bool) {
    let path = folder.path().display();
    if is_cut_short && folder.has_checkpoint() {
        return terminal::note(&format!(
            "the same command resumes from the checkpoint in {path}"
        ));
    } else if is_cut_short {
        terminal::note(&format!(
            "there is no checkpoint in {path}; searches for cycles and with a monitor take none"
        ));
    }
    if let Err(error) = folder.clear() {
        terminal::note(&error.to_string());
    }
}
