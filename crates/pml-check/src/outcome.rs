//! What a verification found.

use crate::{Checker, Error, state_dir};
use pml_engine::{CheckResult, Fairness, Kind, Shortfall, Verdict};
use pml_model::{Action, Model};
use pml_report::{Explanation, Length, Verdicts, Warning};
use pml_source::Diagnostic;
use std::fmt;
use std::io::{self, Write};

/// It prints as the command line shows it: each verdict, then each explanation.
#[derive(Clone)]
pub struct Outcome<'a> {
    pub checker: &'a Checker,
    /// In the order of the checks. If safety was not asked for but found violated, it comes last.
    pub results: Vec<CheckResult>,
    /// From loading and from the searches. They point into the model's `sources`.
    pub warnings: Vec<Diagnostic>,
    /// About the monitor's specification, into whose `sources` they point.
    pub monitor_warnings: Vec<Diagnostic>,
    pub fairness: Fairness,
    /// The kinds of error that the safety check passed over.
    pub ignored: &'static [Kind],
    /// Whether the time limit stopped a search.
    pub timed_out: bool,
}

impl Outcome<'_> {
    /// Whether every check holds, after an exhaustive search.
    pub fn holds(&self) -> bool {
        (self.results.iter()).all(|result| result.verdict == Verdict::Holds)
    }

    /// A mistake in the input that only the search could find. Its check is incomplete.
    pub fn bad_input(&self) -> Option<Error> {
        let model = self.checker.model();
        let error = self
            .results
            .iter()
            .find_map(|result| match &result.verdict {
                Verdict::Incomplete(Shortfall::NotSymbolic) => Some(engine_error(model, result)),
                Verdict::Incomplete(Shortfall::Folder(why)) => {
                    why.is_refusal().then(|| state_dir::refusal(why))
                }
                Verdict::Incomplete(why) => event_error(model, why),
                _ => None,
            })?;
        Some(Error::within(&model.sources, error))
    }

    /// By the name that the command line shows, such as `safety` or that of an `ltl` block.
    pub fn check(&self, name: &str) -> Option<&CheckResult> {
        let model = self.checker.model();
        (self.results.iter()).find(|result| result.check.name(model) == name)
    }

    /// The model's and the monitor's, each with its sources.
    pub fn all_warnings(&self) -> Vec<Warning<'_>> {
        let of_model = (&self.warnings, &self.checker.model().sources);
        let monitor = self.checker.subject().monitor;
        let of_monitor = monitor.map(|it| (&self.monitor_warnings, it.specification().sources()));
        let lists = std::iter::once(of_model).chain(of_monitor);
        let each = lists.flat_map(|(list, sources)| {
            (list.iter()).map(move |diagnostic| Warning {
                diagnostic,
                sources,
            })
        });
        each.collect()
    }

    pub fn verdicts(&self) -> Verdicts<'_> {
        Verdicts {
            model: self.checker.model(),
            results: &self.results,
            fairness: self.fairness,
            ignored: self.ignored,
            warnings: self.all_warnings(),
            timed_out: self.timed_out,
        }
    }

    /// The first counterexample of `result`, re-executed and diagnosed.
    pub fn explain<'a>(&'a self, result: &'a CheckResult) -> Option<Explanation<'a>> {
        let first = result.counterexamples.first()?;
        let explanation = Explanation::new(self.checker.subject(), first, result.shortest);
        Some(
            explanation
                .expect("the engine confirms each counterexample")
                .watching(self.checker.watches()),
        )
    }

    /// As the command line shows it, with no styles.
    pub fn explain_plainly(&self, result: &CheckResult) -> Option<String> {
        let (mut styled, length) = (Vec::new(), Length::Folded { replay: None });
        pml_report::write_explanation(&mut styled, &self.explain(result)?, length).ok()?;
        Some(anstream::adapter::strip_str(&String::from_utf8_lossy(&styled)).to_string())
    }

    /// The page of `--html`.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let input = &self.checker.setup().input;
        let mut title = input.path.display().to_string();
        title.extend((input.defines.iter()).map(|(name, value)| format!(" -D{name}={value}")));
        let explained = Vec::from_iter(self.results.iter().filter_map(|it| self.explain(it)));
        pml_report::write_html(out, &title, self.verdicts(), &explained)
    }

    /// With ANSI styles, each after a blank line. `replays` has, for each result, the command that
    /// shows its whole trace.
    pub fn write_explanations(
        &self,
        out: &mut dyn Write,
        replays: &[Option<String>],
    ) -> io::Result<()> {
        for (index, result) in self.results.iter().enumerate() {
            if let Some(explanation) = self.explain(result) {
                let replay = replays.get(index).and_then(Option::as_deref);
                writeln!(out)?;
                pml_report::write_explanation(out, &explanation, Length::Folded { replay })?;
                out.flush()?;
            }
        }
        Ok(())
    }
}

fn engine_error(model: &Model, result: &CheckResult) -> Diagnostic {
    let name = result.check.name(model);
    Diagnostic::error(format!(
        "the symbolic engine cannot make the check `{name}`"
    ))
    .help(
        "it seeks no cycles, follows no claim or monitor, and takes neither `--all-violations` nor \
         `--bitstate`; choose other checks, or leave out `--engine`",
    )
}

fn event_error(model: &Model, why: &Shortfall) -> Option<Diagnostic> {
    let (message, place, help) = match why {
        Shortfall::MalformedEvent {
            text,
            problem,
            span,
        } => (
            format!("the printed line `{text}` {problem}"),
            span.map(|span| (span, "")),
            "a line that opens with `{` must be one JSON object; the end of a step ends a line, \
             so the pieces of an event belong in one `atomic` or `d_step`",
        ),
        Shortfall::NoEvent => (
            "no run of the model prints an event for the monitor".to_owned(),
            (model.transitions.iter())
                .find(|it| matches!(it.action, Action::Print { .. }))
                .map(|it| (it.span, "this prints none, or is never reached")),
            r#"an event is a line that holds one JSON object, as from `printf("{\"id\": %d}\n", id)`"#,
        ),
        _ => return None,
    };
    let error = Diagnostic::error(message).help(help);
    Some(match place {
        Some((span, note)) => error.label(span, note),
        None => error,
    })
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut styled = Vec::new();
        pml_report::write_verdicts(&mut styled, self.verdicts())
            .and_then(|()| self.write_explanations(&mut styled, &[]))
            .map_err(|_| fmt::Error)?;
        anstream::adapter::strip_str(&String::from_utf8_lossy(&styled)).fmt(out)
    }
}
