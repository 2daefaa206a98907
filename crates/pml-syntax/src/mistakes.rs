//! The errors that reading has gone past, and what it can no longer be sure of.
//!
//! A stage that meets a mistake records it, passes over some text and goes on. Later stages must
//! then not report what merely follows from the missing text.

use crate::limits;
use crate::token::{Class, Symbol, Token};
use pml_source::Diagnostic;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct Mistakes {
    /// Never empty once any text has been passed over.
    pub errors: Vec<Diagnostic>,
    /// The names in text that was passed over, which may have declared them.
    skipped: FxHashSet<Symbol>,
    /// What may be a macro or an inline, and is left in the text as it was written.
    unexpanded: FxHashSet<Symbol>,
    /// A part of unknown content is missing, such as an included file. Nothing more can be said.
    pub text_is_unknown: bool,
}

impl Mistakes {
    pub fn report(&mut self, error: Diagnostic) {
        if !self.text_is_unknown {
            self.errors.push(error);
        }
    }

    /// The last error to be reported.
    pub fn report_unknown_text(&mut self, error: Diagnostic) {
        self.report(error);
        self.text_is_unknown = true;
    }

    /// For stages that take more than constant time to go past a mistake.
    pub fn report_or_give_up(&mut self, error: Diagnostic) -> Result<(), Diagnostic> {
        if self.are_too_many() {
            return Err(error);
        }
        self.report(error);
        Ok(())
    }

    pub fn are_too_many(&self) -> bool {
        self.errors.len() >= limits::ERRORS_SOUGHT
    }

    pub fn skip(&mut self, tokens: &[Token]) {
        let names = tokens.iter().filter(|token| token.is_name());
        self.skipped.extend(names.map(|name| name.symbol));
    }

    pub fn leave_unexpanded(&mut self, name: Symbol) {
        self.skipped.insert(name);
        self.unexpanded.insert(name);
    }

    pub fn may_hide(&self, name: Symbol) -> bool {
        self.skipped.contains(&name)
    }

    /// Whether an earlier stage has said why `tokens` cannot be parsed.
    pub fn explain(&self, tokens: &[Token]) -> bool {
        (tokens.iter())
            .any(|token| token.class == Class::Stray || self.unexpanded.contains(&token.symbol))
    }
}
