//! The trails and the page of one verification. A file that cannot be written costs no verdict.

use super::{Arguments, Job};
use crate::cli::files::{self, Inputs, for_shell};
use crate::cli::terminal;
use pml_check::{Check, CheckResult, Checker, Outcome};
use pml_engine::WITNESSES_AFTER_STOP;
use pml_source::{Diagnostic, Sources};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Saved {
    /// For each result.
    pub trails: Vec<Vec<PathBuf>>,
    failures: Vec<Diagnostic>,
}

/// Made before anything is saved, since making it may be cut short.
pub struct Page {
    path: PathBuf,
    html: io::Result<Vec<u8>>,
}

impl Page {
    pub fn new(path: PathBuf, outcome: &Outcome) -> Self {
        let mut html = Vec::new();
        let html = write_page(&mut html, outcome).map(|()| html);
        Self { path, html }
    }
}

impl Saved {
    /// A long list of violations is cut to those that were saved in time.
    pub(super) fn new(outcome: &mut Outcome, job: &Job, page: Option<Page>) -> Self {
        let (mut saved, checker) = (Saved::default(), outcome.checker);
        let inputs = std::cell::LazyCell::new(|| Inputs::new(checker.inputs()));
        for result in &mut outcome.results {
            let mut trails = Vec::new();
            for path in trail_paths(checker, result, job.arguments) {
                if trails.len() >= WITNESSES_AFTER_STOP && job.must_stop() {
                    result.counterexamples.truncate(trails.len());
                    result.is_partial = true;
                    break;
                }
                let shortest = result.shortest && trails.is_empty();
                let counterexample = &result.counterexamples[trails.len()];
                let write =
                    |out: &mut dyn Write| checker.write_trail(out, counterexample, shortest);
                if let Err(why) = files::save(&path, &inputs, write) {
                    let help = "--trail-dir names another folder, and --no-trail writes none";
                    saved.failures.push(failure(&path, &why).help(help));
                    break;
                }
                trails.push(path);
            }
            saved.trails.push(trails);
        }
        if let Some(Page { path, html }) = page
            && let Err(why) = files::save(&path, &inputs, |out| out.write_all(&html?))
        {
            saved.failures.push(failure(&path, &why));
        }
        saved
    }

    /// Says where the counterexamples are that the text does not show.
    pub fn write_others(&self, out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
        for (result, trails) in outcome.results.iter().zip(&self.trails) {
            let count = result.counterexamples.len();
            if count > 1 {
                writeln!(out, "\nThat is the first of {count} violations.")?;
            }
            if count > 0 && result.is_partial {
                writeln!(
                    out,
                    "A limit cut the list of violations short, so there may be more."
                )?;
            }
            if let [first, .., last] = &trails[..] {
                writeln!(
                    out,
                    "Their trails are {} to {}",
                    for_shell(first),
                    for_shell(last)
                )?;
            }
        }
        Ok(())
    }

    pub fn show_failures(&self) {
        for failure in &self.failures {
            terminal::warn(failure, &Sources::default());
        }
    }
}

fn failure(path: &Path, why: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {why}", path.display()))
}

fn trail_paths(checker: &Checker, result: &CheckResult, arguments: &Arguments) -> Vec<PathBuf> {
    let output = &arguments.output;
    let Some(first) = result.counterexamples.first().filter(|_| !output.no_trail) else {
        return Vec::new();
    };
    let name = pml_report::trail_name(checker.setup(), checker.model(), result.check, first);
    let folder = output.trail_dir.clone().unwrap_or_default();
    if arguments.search.all_violations.is_some() && result.check == Check::Safety {
        let numbers = 1..=result.counterexamples.len();
        numbers
            .map(|number| folder.join(format!("{name}.{number}.trail")))
            .collect()
    } else {
        vec![folder.join(format!("{name}.trail"))]
    }
}

fn write_page(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let input = &outcome.checker.setup().input;
    let mut title = input.path.display().to_string();
    title.extend(
        input
            .defines
            .iter()
            .map(|(name, value)| format!(" -D{name}={value}")),
    );
    let explained = outcome
        .results
        .iter()
        .filter_map(|result| outcome.explain(result));
    pml_report::write_html(
        out,
        &title,
        outcome.verdicts(),
        &explained.collect::<Vec<_>>(),
    )
}
