//! Bad input, with its place.

use crate::{Diagnostic, Sources};
use std::{fmt, io};

/// One or more errors, and the texts that they point into. It prints as the command line shows it.
#[derive(Clone)]
pub struct Refusal {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// For one error that points into `sources`.
    pub fn within(sources: &Sources, error: Diagnostic) -> Self {
        Self {
            sources: sources.clone(),
            diagnostics: vec![error],
        }
    }

    pub fn unreadable(name: impl fmt::Display, why: io::Error) -> Self {
        Self::new(format!("cannot read {name}: {why}"))
    }

    /// With no final line feed.
    pub fn render(&self, colour: bool) -> String {
        let each = self.diagnostics.iter();
        let each = each.map(|diagnostic| diagnostic.render(&self.sources, colour));
        each.collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Refusal {
    /// For a diagnostic that has no place.
    fn from(diagnostic: Diagnostic) -> Self {
        Self::within(&Sources::default(), diagnostic)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(false))
    }
}

/// The same as `Display`, so that an `unwrap` in a test shows the excerpt.
impl fmt::Debug for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Refusal {}
