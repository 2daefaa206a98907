//! Promela's text, up to its syntax tree.
//!
//! The stages are `lex`, `preprocess` (C's directives and macros), `inline` (which SPIN also
//! expands as text), `separators` (line ends that stand for `;`) and `parse`. Each token keeps the
//! place where it was written and the chain of uses that carried it.

pub mod ast;
mod inline;
mod lex;
pub mod limits;
mod operator;
mod parse;
mod preprocess;
mod reader;
mod screen;
mod separators;
mod token;

pub use lex::{one_line, unescape};
pub use operator::{BinaryOp, ChannelQuery, UnaryOp};
pub use reader::Reader;
pub use token::{Symbol, Symbols, word};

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
