//! What `replay` and `simulate` share: the prompt, and the saving of a run.

use super::files::{self, Inputs};
use super::shell::for_shell;
use super::terminal;
use super::trails::TrailFolder;
use pml_check::{Checker, Counterexample, Error};
use pml_report::{Session, Trail};
use std::io::{self, Write};
use std::path::Path;

/// A run that is saved with no name goes to `folder`.
pub fn interact(session: &mut Session, checker: &Checker, folder: &Path) -> Result<(), Error> {
    let (mut input, mut out) = (io::stdin().lock(), anstream::stdout());
    let mut save = |run: &Counterexample, file: Option<&str>| {
        save_run(checker, run, folder, file.map(Path::new))
    };
    terminal::written(pml_report::interact(
        session, &mut input, &mut out, &mut save,
    ))
}

/// Gives the command that replays it. Nothing but a trail is replaced, and no verification's
/// unless `file` names it.
pub fn save_run(
    checker: &Checker,
    run: &Counterexample,
    folder: &Path,
    file: Option<&Path>,
) -> Result<String, Error> {
    let (setup, inputs) = (checker.setup(), Inputs::new(checker.inputs()));
    let folder = file.and_then(Path::parent).unwrap_or(folder);
    let folder = TrailFolder::new(folder, &setup.input.path);
    let write = |out: &mut dyn Write, way_to_model: &Path| {
        pml_report::write_trail(
            out,
            setup,
            checker.subject(),
            run,
            false,
            Some(way_to_model),
        )
    };
    let (path, saved) = match file {
        Some(file) => {
            let is_trail = |path: &Path| files::head(path).is_ok_and(|it| Trail::is_trail(&it));
            let saved = files::save(file, &inputs, is_trail, |out| {
                write(out, folder.way_to_model())
            });
            (file.to_owned(), saved)
        }
        None => folder.save(&mut folder.stems_of_run(checker, run), None, &inputs, write),
    };
    saved.map_err(|why| Error::new(format!("cannot write {}: {why}", path.display())))?;
    let (model, trail) = (for_shell(&setup.input.path), for_shell(&path));
    Ok(format!("pml-check replay {model} {trail}"))
}

/// A short one, since people type it back.
pub fn random_seed() -> u64 {
    fastrand::u64(..1_000_000)
}
