//! Errors and warnings that point into the sources, in the style of rustc.

use crate::{Sources, Span, printable};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Deep expansions are cut to this many uses, so that one error fits a screen.
const SHOWN_EXPANSIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    /// With the kind that `--allow` and `--deny` name.
    Warning(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first is the primary place.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    pub fn warning(kind: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning(kind),
            ..Self::error(message)
        }
    }

    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Offers the name that was probably meant, if there is one.
    pub fn suggest(self, meant: Option<&str>) -> Self {
        match meant {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|&(span, _)| span)
    }

    /// The text for a terminal, with no final line feed.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let message = printable(&self.message);
        let title = match self.severity {
            Severity::Error => Level::ERROR.primary_title(message),
            Severity::Warning(kind) => Level::WARNING.primary_title(message).id(kind),
        };
        let uses = self
            .span()
            .into_iter()
            .flat_map(|span| sources.expansions(span));
        let uses = uses.take(SHOWN_EXPANSIONS);
        let uses = uses.map(|each| (each.used_at, format!("in this use of {each}")));
        let labels: Vec<_> = self.labels.iter().cloned().chain(uses).collect();

        let mut group = Group::with_title(title);
        let mut kind = AnnotationKind::Primary;
        for in_file in labels.chunk_by(|a, b| a.0.file == b.0.file) {
            let file = in_file[0].0.file;
            let mut snippet =
                Snippet::source(sources.text(file)).path(printable(sources.name(file)));
            for (span, text) in in_file {
                let label = (!text.is_empty()).then(|| printable(text));
                snippet = snippet.annotation(
                    kind.span(span.start as usize..span.end as usize)
                        .label(label),
                );
                kind = AnnotationKind::Context;
            }
            group = group.element(snippet);
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        let renderer = if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        // Of the controls in an excerpt, the renderer lets only these through. One column stands
        // for each, so the marks below stay in place.
        let is_c1_control = |c| matches!(c, '\u{80}'..='\u{9f}');
        renderer.render(&[group]).replace(is_c1_control, "\u{fffd}")
    }
}
