//! Errors and warnings, at places that an editor can mark.

use crate::analysis::Analysis;
use crate::{Location, Range};
use pml_source::{Diagnostic, FileId, Severity, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub location: Location,
    pub severity: Severity,
    /// Lines after the first say more about the place, and give advice.
    pub message: String,
    /// Other places, such as the use of the macro that it is in.
    pub related: Vec<(Location, String)>,
}

impl Analysis {
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.diagnostics.iter().map(|it| self.problem(it)));
        // An included file may not be open, so its first error also marks the `#include`.
        let errors = (self.diagnostics.iter()).filter(|it| it.severity == Severity::Error);
        let mut marked = Vec::new();
        for error in errors {
            if let Some(include) = error.span().and_then(|it| self.include_of(it.file))
                && !marked.contains(&include)
                && let Some(location) = self.location(include)
            {
                marked.push(include);
                problems.push(Problem {
                    location,
                    severity: Severity::Error,
                    message: format!("in an included file: {}", error.message),
                    related: vec![(self.problem(error).location, "the error".into())],
                });
            }
        }
        problems
    }

    /// The `#include` in the model's own file through which `file` is first read.
    fn include_of(&self, file: FileId) -> Option<Span> {
        let includer = |file| {
            let first = self.includes.iter().find(|(_, start)| start.file == file);
            first.map(|&(named, _)| named)
        };
        std::iter::successors(includer(file), |named| includer(named.file)).last()
    }

    fn problem(&self, diagnostic: &Diagnostic) -> Problem {
        let mut levels = (diagnostic.span().into_iter()).flat_map(|it| self.sources.levels(it));
        let location = levels.find_map(|level| self.location(level));
        let label = (diagnostic.labels.first()).map(|(_, label)| label.clone());
        let help = (diagnostic.help.as_ref()).map(|help| format!("help: {help}"));
        let lines = [Some(diagnostic.message.clone()), label, help];
        let lines = lines.into_iter().flatten().filter(|line| !line.is_empty());

        let uses = (diagnostic.span().into_iter()).flat_map(|it| self.sources.expansions(it));
        let uses = uses.map(|each| (each.used_at, format!("in this use of {each}")));
        let related = diagnostic.labels.iter().skip(1).cloned().chain(uses);
        Problem {
            location: location.unwrap_or_else(|| Location {
                path: self.root().into(),
                range: Range::default(),
            }),
            severity: diagnostic.severity,
            message: Vec::from_iter(lines).join("\n"),
            related: related
                .filter_map(|(span, text)| Some((self.location(span)?, text)))
                .collect(),
        }
    }
}
