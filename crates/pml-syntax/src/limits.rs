//! How large a text may be. They bound the time, memory and stack of every later stage.

use pml_source::{Diagnostic, Span};

/// Tokens read or made, in the preprocessor and again in expanding inlines.
pub const TOKENS: usize = 4_000_000;
pub const INCLUDE_DEPTH: usize = 200;
/// Macros within macros, or inlines within inlines.
pub const EXPANSION_DEPTH: usize = 250;
/// Brackets, prefix operators and compound statements within each other.
pub const NESTING: usize = 1000;
/// The height of an expression's tree, to which each operator of a chain adds one.
pub const EXPRESSION_HEIGHT: usize = 2000;
/// Quantifiers within each other, and the terms that all of them are written out to.
pub const QUANTIFIER_DEPTH: usize = 16;
pub const QUANTIFIED_TERMS: usize = 500_000;

/// How many errors one run reports.
pub const ERRORS: usize = 20;
/// How many it looks for, since the uses of a macro or an inline repeat them. An editor shows all.
pub const ERRORS_SOUGHT: usize = 100;

/// The error for any input past a limit.
pub fn exceeded(span: Span, problem: &str, limit: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(problem).label(span, format!("the limit is {limit}"))
}

/// Counts the tokens that a stage handles, since a short text can expand without bound.
#[derive(Default)]
pub(crate) struct Budget(usize);

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.0 > TOKENS
    }

    pub fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Diagnostic> {
        self.0 += tokens;
        if self.is_spent() {
            let limit = format!("{TOKENS} tokens");
            return Err(exceeded(span, "the model expands to too much text", limit));
        }
        Ok(())
    }
}
