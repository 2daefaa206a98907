//! The trails and the page of one verification. A file that cannot be written costs no verdict.

use super::early::EarlyTrails;
use crate::cli::files::Inputs;
use crate::cli::shell::for_shell;
use crate::cli::trails::TrailFolder;
use crate::cli::{pages, terminal};
use pml_check::{Check, CheckResult, Checker, Outcome, Verdict};
use pml_engine::WITNESSES_AFTER_STOP;
use pml_model::Question;
use pml_report::{Finding, JsonRun};
use pml_source::{Diagnostic, Sources, printable};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// For each result, the command that replays its first trail.
pub type Replays = Vec<Option<String>>;

pub type Findings = Vec<Option<Finding>>;

/// One verification, with what it left on disk.
pub struct Finished<'a> {
    pub outcome: Outcome<'a>,
    pub saved: Saved,
    /// For each result.
    pub findings: Findings,
}

/// How trails are saved.
pub struct Destination<'a> {
    pub folder: TrailFolder,
    /// Whether those of violations are numbered.
    pub all_violations: bool,
    pub must_stop: &'a (dyn Fn() -> bool + Sync),
}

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
        let html = outcome.write_html(&mut html).map(|()| html);
        Self { path, html }
    }
}

impl Saved {
    pub fn new(
        outcome: &mut Outcome,
        to: Option<&Destination>,
        early: &EarlyTrails,
        page: Option<Page>,
    ) -> Self {
        let (mut saved, checker) = (Saved::default(), outcome.checker);
        let inputs = std::cell::LazyCell::new(|| Inputs::new(checker.inputs()));
        for result in &mut outcome.results {
            let trails = match to.filter(|to| to.concerns(checker, result)) {
                Some(to) => {
                    saved.save_trails(to, checker, early.take(result.check), result, &inputs)
                }
                None => Vec::new(),
            };
            saved.trails.push(trails);
        }
        if let Some(Page { path, html }) = page
            && let Err(why) = html.and_then(|html| pages::save(&path, &inputs, &html))
        {
            saved.failures.push(failure(&path, &why));
        }
        saved
    }

    /// A long list of violations is cut to those that were saved in time. Of the `early` ones, only the first
    /// may have changed.
    fn save_trails(
        &mut self,
        to: &Destination,
        checker: &Checker,
        early: Vec<PathBuf>,
        result: &mut CheckResult,
        inputs: &Inputs,
    ) -> Vec<PathBuf> {
        let mut stems = (to.folder).stems(checker, result.check, result.counterexamples.first());
        let mut trails = Vec::new();
        for (counterexample, number) in result.counterexamples.iter().zip(1..) {
            if number > 1
                && let Some(path) = early.get(number - 1)
            {
                trails.push(path.clone());
                continue;
            } else if trails.len() >= WITNESSES_AFTER_STOP && (to.must_stop)() {
                result.counterexamples.truncate(trails.len());
                result.is_partial = true;
                break;
            }
            let shortest = result.shortest && number == 1;
            let write = |out: &mut dyn Write, way_to_model: &Path| {
                let (setup, subject, way) =
                    (checker.setup(), checker.subject(), Some(way_to_model));
                pml_report::write_trail(out, setup, subject, counterexample, shortest, way)
            };
            let number = to.numbers(checker, result).then_some(number);
            match to.folder.save(&mut stems, number, inputs, write) {
                (path, Ok(())) => trails.push(path),
                (path, Err(why)) => {
                    let help = "--trail-dir names another folder, and --no-trail writes none";
                    self.failures.push(failure(&path, &why).help(help));
                    return trails;
                }
            }
        }
        // A search that was abandoned has saved more than its result shows.
        trails.extend(early.into_iter().skip(trails.len()));
        to.folder.remove_stale(&stems, &trails);
        trails
    }

    /// Says where the counterexamples are that the text does not show.
    pub fn write_others(&self, out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
        for (result, trails) in outcome.results.iter().zip(&self.trails) {
            let count = result.counterexamples.len();
            let name = printable(result.check.name(outcome.checker.model()));
            if count > 1 {
                writeln!(
                    out,
                    "\nThe trace of {name} is the first of {count} violations."
                )?;
            }
            if count > 0 && result.is_partial {
                writeln!(
                    out,
                    "A limit or a constraint cut the list short, so there may be more."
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

impl Destination<'_> {
    fn numbers(&self, checker: &Checker, result: &CheckResult) -> bool {
        let is_reach = matches!(result.check, Check::Property(id) if matches!(checker.model()[id].question, Question::Reach(_)));
        self.all_violations && !is_reach
    }

    /// A list of violations that is now empty replaces the earlier one too.
    fn concerns(&self, checker: &Checker, result: &CheckResult) -> bool {
        !result.counterexamples.is_empty()
            || self.numbers(checker, result) && result.verdict == Verdict::Holds
    }
}

impl Finished<'_> {
    pub fn has_counterexample(&self) -> bool {
        let mut results = self.outcome.results.iter();
        results.any(|result| !result.counterexamples.is_empty())
    }

    pub fn json(&self) -> JsonRun<'_> {
        let checker = self.outcome.checker;
        JsonRun {
            model: checker.model(),
            defines: &checker.setup().input.defines,
            results: &self.outcome.results,
            trails: &self.saved.trails,
            findings: &self.findings,
            warnings: self.outcome.all_warnings(),
        }
    }

    pub fn replay_commands(&self) -> Replays {
        let model = for_shell(&self.outcome.checker.setup().input.path);
        let firsts = self.saved.trails.iter().map(|trails| trails.first());
        let command = |trail| format!("pml-check replay {model} {}", for_shell(trail));
        firsts
            .map(|first| first.map(|trail| command(trail)))
            .collect()
    }
}

fn failure(path: &Path, why: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {why}", path.display()))
}
