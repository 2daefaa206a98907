//! A violation in one line, with the place that an editor should go to.

use crate::qualifiers::for_values;
use crate::replay::{Explanation, summary};
use crate::view::shorten;
use pml_engine::{Check, CheckResult, Counterexample, Kind, Subject, Verdict};
use pml_model::Model;
use pml_source::Span;

const QUESTION_WIDTH: usize = 200;

#[derive(Clone, Debug)]
pub struct Finding {
    pub message: String,
    pub span: Option<Span>,
    /// The values of quantifiers that the run is about.
    pub bindings: Vec<(String, i32)>,
    /// The whole explanation, where that was asked for.
    pub explanation: Option<String>,
}

impl Finding {
    /// None if the result has nothing to show. A failed step or a deadlock is re-executed.
    pub fn new(subject: Subject, result: &CheckResult) -> Option<Self> {
        let mut finding = Self::brief(subject.model, result)?;
        let part = (result.counterexamples.first())
            .and_then(|first| pml_engine::part_shown(subject, first));
        finding.message += &for_values(part);
        finding.bindings = part.map(|it| it.bindings.clone()).unwrap_or_default();
        if let Some(first) = result.counterexamples.first()
            && !is_about_question(first)
            && first.cycle_start.is_none()
            && let Ok(explanation) = Explanation::new(subject, first, result.shortest)
        {
            finding.span = explanation.culprit.or(finding.span);
            if let Some(cause) = explanation.notes.first() {
                finding.message = format!("{}: {}", summary(first), cause.text);
            }
        }
        Some(finding)
    }

    /// From what is known without re-executing anything.
    pub fn brief(model: &Model, result: &CheckResult) -> Option<Self> {
        let first = result.counterexamples.first();
        let mut message = match first {
            Some(first) => summary(first),
            None if result.verdict == Verdict::Violated => "no run reaches it".to_owned(),
            None => return None,
        };
        let span = match first.filter(|first| !is_about_question(first)) {
            Some(first) => deciding_statement(model, first),
            None => place_of(model, result.check),
        };
        if let Check::Property(id) = result.check {
            let question = shorten(&model.text(model[id].span), QUESTION_WIDTH);
            message += &format!(": `{question}`");
        }
        Some(Self {
            message,
            span,
            bindings: Vec::new(),
            explanation: None,
        })
    }
}

/// Where a check is written, if it is.
pub(crate) fn place_of(model: &Model, check: Check) -> Option<Span> {
    match check {
        Check::Property(id) => Some(model[id].span),
        Check::Never(id) => Some(model[id].span),
        _ => None,
    }
}

fn is_about_question(counterexample: &Counterexample) -> bool {
    use Kind::{Invariant, Ltl, Never, Reached};
    matches!(counterexample.kind, Invariant | Reached | Ltl | Never)
}

/// The first of a cycle, or else the last of the run.
fn deciding_statement(model: &Model, counterexample: &Counterexample) -> Option<Span> {
    let steps = &counterexample.steps;
    let opening = (counterexample.cycle_start).and_then(|start| steps.get(start)?.moves.first());
    let chosen = opening.or_else(|| steps.last()?.moves.last())?;
    Some(model[chosen.transition].span)
}
