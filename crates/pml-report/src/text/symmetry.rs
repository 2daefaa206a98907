//! What a verdict says of symmetry.

use pml_engine::{CheckResult, Flaw, NearMiss};
use pml_model::Model;
use pml_source::Span;

/// Follows the number of states.
pub fn qualifier(result: &CheckResult) -> &'static str {
    match result.symmetry.is_empty() {
        true => "",
        false => " up to symmetry",
    }
}

/// For a search that was cut short, what kept symmetry from making it smaller.
pub fn hint(model: &Model, result: &CheckResult) -> Option<String> {
    let NearMiss {
        pids: (a, b),
        singled_out,
        flaw,
    } = result.near_miss?;
    let effect = match singled_out {
        Some(pid) => format!("singles out process {pid}"),
        None => format!("tells processes {a} and {b} apart"),
    };
    let line = |span: Span| {
        let place = model.sources.place(span);
        format!("{}:{}", place.file, place.line)
    };
    let reason = match flaw {
        Flaw::Statement(id) => format!(
            "at {}, `{}` {effect}",
            line(model[id].span),
            model.statement_text(id)
        ),
        Flaw::Loop(id) => format!(
            "at {}, the order in which the loop meets the ids may matter",
            line(model[id].span)
        ),
        Flaw::Removal(span) => format!(
            "at {}, the order in which processes are removed may matter",
            line(span)
        ),
        Flaw::Start => format!(
            "processes {a} and {b} start differently, and have options written out for each"
        ),
        Flaw::Elsewhere => return None,
    };
    Some(format!(
        "Symmetry could make the search much smaller, but {reason}."
    ))
}
