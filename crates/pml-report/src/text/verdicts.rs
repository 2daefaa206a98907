//! One line for each check.

use super::prose::write_paragraph;
use super::qualifiers::write_formulas_and_warnings;
use super::style::{BAD, FAINT, GOOD, NOTABLE, PLAIN, paint};
use super::{profile, symmetry};
use crate::qualifiers::{self, Warning};
use crate::replay::summary;
use crate::view::count;
use pml_engine::{Check, CheckResult, Fairness, FolderError, Kind, Shortfall, Verdict};
use pml_model::Model;
use serde::Serialize;
use std::io::{self, Write};

/// A longer name does not widen its column.
const NAME_WIDTH: usize = 28;

/// The results of one verification.
#[derive(Clone)]
pub struct Verdicts<'a> {
    pub model: &'a Model,
    pub results: &'a [CheckResult],
    pub fairness: Fairness,
    /// The kinds of error that the safety check was told to pass over.
    pub ignored: &'a [Kind],
    /// Those that were not silenced.
    pub warnings: Vec<Warning<'a>>,
    /// Whether it was the time limit, and not the user, that stopped a search.
    pub timed_out: bool,
}

/// A result in words.
#[derive(Serialize)]
pub(crate) struct VerdictView {
    pub name: String,
    pub verdict: &'static str,
    pub detail: String,
    formula: Option<String>,
    states: String,
    /// Follows `states`.
    qualifier: &'static str,
    time: String,
    /// For an incomplete check: how far it got, and what to try next.
    advice: Option<String>,
}

pub fn write_verdicts(out: &mut dyn Write, verdicts: Verdicts) -> io::Result<()> {
    let views = verdicts.views();
    let widest = |width: fn(&VerdictView) -> usize| views.iter().map(width).max().unwrap_or(0);
    let a = widest(|view| view.name.chars().count()).min(NAME_WIDTH);
    let b = widest(|view| view.verdict.len());
    let c = widest(|view| view.detail.len() + if view.detail.is_empty() { 0 } else { 2 });
    let d = widest(|view| view.states.len());
    for (view, result) in views.iter().zip(verdicts.results) {
        let style = match result.verdict {
            Verdict::Holds => GOOD,
            Verdict::Violated => BAD,
            Verdict::Incomplete(_) => NOTABLE,
        };
        let name = paint(PLAIN, &format!("{:a$}", view.name));
        let verdict = paint(style, &format!("{:b$}", view.verdict));
        let effort = paint(
            FAINT,
            &format!("{:>d$}{}, {}", view.states, view.qualifier, view.time),
        );
        writeln!(out, "{name}  {verdict}  {:c$}{effort}", view.detail)?;
    }
    write_formulas_and_warnings(out, &verdicts)?;
    profile::write_profiles(out, &verdicts, "")?;
    let mut advice: Vec<_> = views
        .iter()
        .filter_map(|view| view.advice.as_ref())
        .collect();
    advice.dedup();
    advice.iter().try_for_each(|advice| {
        writeln!(out)?;
        write_paragraph(out, 0, advice)
    })
}

/// In place of verdicts, when a limit ended the command before the model was read.
pub fn write_unread(out: &mut dyn Write, shortfall: &Shortfall, timed_out: bool) -> io::Result<()> {
    let (why, _) = why_and_remedy(shortfall, timed_out);
    let remedy = more_room(shortfall, timed_out);
    writeln!(
        out,
        "every check  {}  {why}\n",
        paint(NOTABLE, "incomplete")
    )?;
    let advice = format!(
        "No verdicts: the model was still being read. {remedy}, or see whether a macro or an inline expands too far."
    );
    write_paragraph(out, 0, &advice)
}

impl Verdicts<'_> {
    /// What follows the verdict, such as "deadlock after 2 steps, 10 states".
    pub fn summary(&self, result: &CheckResult) -> String {
        let VerdictView { detail, states, .. } = self.view(result);
        if detail.is_empty() {
            states
        } else {
            format!("{detail}, {states}")
        }
    }

    pub(crate) fn views(&self) -> Vec<VerdictView> {
        self.results
            .iter()
            .map(|result| self.view(result))
            .collect()
    }

    fn view(&self, result: &CheckResult) -> VerdictView {
        let name = result.check.name(self.model);
        let mut advice = None;
        let detail = match &result.verdict {
            Verdict::Holds => self
                .finding(result)
                .or_else(|| self.assumption(result.check))
                .unwrap_or_default(),
            Verdict::Violated => self
                .finding(result)
                .unwrap_or_else(|| "no run reaches it".to_owned()),
            Verdict::Incomplete(shortfall) => {
                let (why, mut remedy) = why_and_remedy(shortfall, self.timed_out);
                if *shortfall == Shortfall::RuntimeError
                    && let Some(shown) = self.results.iter().find(|it| it.shows_runtime_error())
                {
                    let name = shown.check.name(self.model);
                    remedy = format!(
                        "Fix the run-time error that the trace of {name} shows, then check again."
                    );
                }
                if matches!(shortfall, Shortfall::Stopped | Shortfall::OutOfMemory) {
                    remedy = self.why_so_large(result, remedy);
                }
                let so_far = result.statistics;
                advice = Some(if result.is_partial {
                    format!(
                        "No verdict for {name}: the search found a run that may decide it, but could not follow that run within the limits. {}.",
                        more_room(shortfall, self.timed_out),
                    )
                } else if so_far.techniques.symbolic {
                    let states = states_of(result);
                    format!("No verdict for {name}: no violation was found in {states}. {remedy}")
                } else {
                    format!(
                        "No verdict for {name}: nothing is violated in the {} and {} searched, to depth {}. {remedy}",
                        count(so_far.states, "state"),
                        count(so_far.transitions, "transition"),
                        so_far.depth,
                    )
                });
                why
            }
        };
        VerdictView {
            name: name.to_owned(),
            verdict: crate::verdict_word(&result.verdict),
            detail,
            formula: qualifiers::formula(self.model, result.check),
            states: states_of(result),
            qualifier: symmetry::qualifier(result),
            time: format!("{:.3} s", result.time.as_secs_f64()),
            advice,
        }
    }

    /// `remedy` is for a search that would end within wider limits.
    fn why_so_large(&self, result: &CheckResult, remedy: String) -> String {
        let (model, parts) = (self.model, result.profile.as_ref());
        // Checks that shared a search say this once.
        let first = self.results.iter().find(|it| it.profile == result.profile);
        let is_first = first.is_some_and(|it| it.check == result.check);
        let largest = parts
            .filter(|_| is_first)
            .and_then(|it| profile::largest(model, it));
        let sentences = match parts.and_then(|it| profile::endless_growth(model, it)) {
            Some(growth) => [Some(growth), largest, None],
            None => [Some(remedy), largest, symmetry::hint(model, result)],
        };
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    fn finding(&self, result: &CheckResult) -> Option<String> {
        let first = summary(result.counterexamples.first()?);
        Some(
            match (result.counterexamples.len() - 1, result.is_partial) {
                (0, false) => first,
                (0, true) => format!("{first}, and maybe more"),
                (more, false) => format!("{first}, and {more} more"),
                (more, true) => format!("{first}, and at least {more} more"),
            },
        )
    }

    pub(super) fn assumption(&self, check: Check) -> Option<String> {
        qualifiers::assumption(self.model, check, self.fairness, self.ignored)
    }
}

fn states_of(result: &CheckResult) -> String {
    let states = count(result.states(), "state");
    match result.statistics.techniques.symbolic {
        true => format!("{states} (symbolic)"),
        false => states,
    }
}

fn more_room(shortfall: &Shortfall, timed_out: bool) -> &'static str {
    match shortfall {
        Shortfall::OutOfMemory => "Raise `--max-memory`",
        _ if timed_out => "Raise `--max-time`",
        _ => "Let it run for longer",
    }
}

/// Why a search fell short, and what to try next.
fn why_and_remedy(shortfall: &Shortfall, timed_out: bool) -> (String, String) {
    let (why, remedy) = match shortfall {
        Shortfall::Stopped if timed_out => (
            "out of time",
            "Raise `--max-time`, or try smaller constants in the model.",
        ),
        Shortfall::Stopped => (
            "interrupted",
            "Let it run for longer, or try smaller constants in the model.",
        ),
        Shortfall::OutOfMemory => (
            "out of memory",
            "Raise `--max-memory`, try smaller constants in the model, let a safety search go on to disk with `--state-dir`, or hunt for bugs in fixed memory with `--bitstate`.",
        ),
        Shortfall::Lossy {
            coverage,
            depth_limited,
        } => {
            // Rounding down, as a lossy search must never seem complete.
            let percent = (coverage * 1000.0).floor().min(999.0) / 10.0;
            let covered = format!("at most about {percent:.1}% covered");
            let remedy = "repeat it with another `--seed` or more `--max-memory`, or drop `--bitstate` for a proof.";
            return match depth_limited {
                true => (
                    "bitstate, depth limit reached".to_owned(),
                    format!(
                        "A bitstate search goes only as deep as its memory allows, and above that depth this one has {covered}: {remedy}"
                    ),
                ),
                false => (
                    format!("bitstate, {covered}"),
                    format!("A bitstate search can miss states: {remedy}"),
                ),
            };
        }
        Shortfall::Constraint => (
            "cut by the constraint",
            "No run was followed past a state in which `--constraint` is false. Widen it to see more, or bound the model itself for a proof.",
        ),
        Shortfall::RuntimeError => (
            "a run-time error ends some runs",
            "To see that error, check again with `--safety --no-assert --no-deadlock`.",
        ),
        Shortfall::AutomatonTooLarge => (
            "the formula is too large",
            "Split the formula into smaller ones, or replace its fairness premises with `--fair` or `--fair-to`.",
        ),
        Shortfall::StateTooLarge => (
            "a state is too large",
            "Create fewer processes, or give them smaller arrays and channels.",
        ),
        Shortfall::MonitorTooLarge => (
            "the monitor grows without bound",
            "Bound what the model can leave open at once, and the values in its events.",
        ),
        Shortfall::MalformedEvent { .. } => (
            "the model prints a malformed event",
            "A line that opens with `{` must be one JSON object.",
        ),
        Shortfall::NoEvent => (
            "no run prints an event",
            "An event is a line that holds one JSON object.",
        ),
        Shortfall::NotSymbolic => (
            "the symbolic engine cannot make this check",
            "Leave the choice of engine to pml-check.",
        ),
        Shortfall::Folder(error) => {
            let (why, remedy) = match error {
                FolderError::Full(..) => ("the disk is full", "Make room"),
                _ => ("the state folder failed", "Mend that"),
            };
            let remedy =
                format!("It stopped here: {error}. {remedy}, and the same command resumes.");
            return (why.to_owned(), remedy);
        }
        Shortfall::Cluster(reason) => {
            let remedy = "Each process that `--hosts` lists must run the same command, until rank 0 is done.";
            return (
                pml_source::printable(reason).into_owned(),
                remedy.to_owned(),
            );
        }
        Shortfall::Internal(reason) => {
            let remedy = format!(
                "This is a fault in pml-check ({reason}). Please report it; `--no-reduce` may avoid it."
            );
            return ("internal error".to_owned(), remedy);
        }
    };
    (why.to_owned(), remedy.to_owned())
}
