//! What a "holds" rests on: the formula as it was read, the errors that were ignored, the fairness
//! that was assumed, and the warnings. Text, JSON and the page all take them from here.

use crate::Word;
use crate::view::join_words;
use pml_engine::{Check, Fairness, Kind};
use pml_model::{Model, Part, Question};
use pml_source::{Diagnostic, Severity, Sources};

/// A warning, with the files that it points into: the model's or the monitor's.
#[derive(Clone, Copy)]
pub struct Warning<'a> {
    pub diagnostic: &'a Diagnostic,
    pub sources: &'a Sources,
}

/// A property's formula or expression, with its macros expanded and its grouping made plain.
pub(crate) fn formula(model: &Model, check: Check) -> Option<String> {
    let Check::Property(id) = check else {
        return None;
    };
    Some(match &model[id].question {
        Question::Ltl {
            formula,
            propositions,
        } => formula.show(&|number| model.show(&propositions[number])),
        Question::Invariant(condition) | Question::Reach(condition) => model.show(condition),
    })
}

/// Such as ", for i = 2 and j = 0", or else nothing.
pub(crate) fn for_values(part: Option<&Part>) -> String {
    let bindings = part.iter().flat_map(|it| &it.bindings);
    let values = join_words(
        bindings.map(|(name, value)| format!("{name} = {value}")),
        "and",
    );
    if values.is_empty() {
        values
    } else {
        format!(", for {values}")
    }
}

/// Such as "under weak fairness", or "ignoring deadlocks".
pub(crate) fn assumption(
    model: &Model,
    check: Check,
    fairness: Fairness,
    ignored: &[Kind],
) -> Option<String> {
    let is_about_cycles = match check {
        Check::Property(id) => matches!(model[id].question, Question::Ltl { .. }),
        Check::Never(_) | Check::Accept | Check::Progress => true,
        Check::Safety | Check::Monitor => false,
    };
    if check == Check::Safety && !ignored.is_empty() {
        let errors = ignored.iter().map(|&kind| format!("{}s", kind.word()));
        return Some(format!("ignoring {}", join_words(errors, "and")));
    }
    let general = match fairness {
        Fairness::None => None,
        Fairness::Weak | Fairness::Strong => Some(format!("{} fairness", fairness.word())),
        Fairness::Statements => Some("fairness to every statement".to_owned()),
    };
    let to_labels =
        [(true, "weak"), (false, "strong")]
            .into_iter()
            .filter_map(|(is_weak, strength)| {
                let labels = model.fair_to.iter().filter(|it| it.is_weak == is_weak);
                let labels = join_words(labels.map(|it| format!("`{}`", it.label)), "and");
                (!labels.is_empty()).then(|| format!("{strength} fairness to {labels}"))
            });
    let all = join_words(general.into_iter().chain(to_labels), "and");
    (is_about_cycles && !all.is_empty()).then(|| format!("under {all}"))
}

/// The name that `--allow` and `--deny` know a warning by.
pub fn diagnostic_kind(diagnostic: &Diagnostic) -> &'static str {
    match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning(kind) => kind,
    }
}
