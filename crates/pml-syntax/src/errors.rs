//! Errors that several stages give.

use pml_source::{Diagnostic, Span};

/// The error for a use of a macro, inline or proctype with the wrong number of arguments.
pub fn wrong_count(
    what: &str,
    wanted: usize,
    given: usize,
    used: Span,
    defined: Span,
) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::error(format!("{what} takes {wanted} argument{plural}"))
        .label(used, format!("{given} given here"))
        .label(defined, "defined here")
}

pub fn defined_twice(what: &str, again: Span, first: Span) -> Diagnostic {
    Diagnostic::error(format!("{what} is defined twice"))
        .at(again)
        .label(first, "first defined here")
}
