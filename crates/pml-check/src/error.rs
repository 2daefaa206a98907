//! Bad input, with its place.

use pml_source::{Diagnostic, Sources};
use std::fmt;

/// One or more errors, and the texts that they point into. It prints as the command line shows it.
#[derive(Clone)]
pub struct Error {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// With no final line feed.
    pub fn render(&self, colour: bool) -> String {
        let each = self.diagnostics.iter();
        let each = each.map(|diagnostic| diagnostic.render(&self.sources, colour));
        each.collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Error {
    /// For a diagnostic that has no place.
    fn from(diagnostic: Diagnostic) -> Self {
        Self {
            sources: Sources::default(),
            diagnostics: vec![diagnostic],
        }
    }
}

macro_rules! from_refusals {
    ($($refusal:ty),*) => {$(
        impl From<$refusal> for Error {
            fn from(refusal: $refusal) -> Self {
                Self {
                    sources: refusal.sources,
                    diagnostics: refusal.diagnostics,
                }
            }
        }
    )*};
}

from_refusals!(pml_model::Refusal, pml_monitor::Refusal);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(false))
    }
}

/// The same as `Display`, so that an `unwrap` in a test shows the excerpt.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
