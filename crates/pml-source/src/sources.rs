//! The texts that were read, and positions in them.

use std::{num::NonZeroU32, sync::Arc};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExpansionId(NonZeroU32);

/// A range of bytes where some text was written, and the expansion that carried it elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    pub expansion: Option<ExpansionId>,
}

impl Span {
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self {
            file,
            start: range.start as u32,
            end: range.end as u32,
            expansion: None,
        }
    }
}

/// One use of a name that stands for text written elsewhere.
#[derive(Clone, Debug)]
pub struct Expansion {
    pub kind: ExpansionKind,
    pub name: Arc<str>,
    pub used_at: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpansionKind {
    Macro,
    Inline,
    /// Of an inline. The text it stands for is the argument in the call.
    Parameter,
}

impl std::fmt::Display for Expansion {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            ExpansionKind::Macro => "macro",
            ExpansionKind::Inline => "inline",
            ExpansionKind::Parameter => "parameter",
        };
        write!(out, "{kind} `{}`", self.name)
    }
}

/// A position as people count it, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    line_starts: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    expansions: Vec<Expansion>,
}

impl Sources {
    /// Adds a file, or a command-line argument under a name such as `--ltl`.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        let text = text.into();
        let later_lines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(later_lines).collect();
        self.files.push(File {
            name: name.into(),
            text,
            line_starts,
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn add_expansion(&mut self, expansion: Expansion) -> ExpansionId {
        let id = NonZeroU32::MIN.saturating_add(self.expansions.len() as u32);
        self.expansions.push(expansion);
        ExpansionId(id)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].text
    }

    pub fn excerpt(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    pub fn expansion(&self, id: ExpansionId) -> &Expansion {
        &self.expansions[id.0.get() as usize - 1]
    }

    /// The expansions that carried `span`, innermost first.
    pub fn expansions(&self, span: Span) -> impl Iterator<Item = &Expansion> {
        let carrier = |span: Span| span.expansion.map(|id| self.expansion(id));
        std::iter::successors(carrier(span), move |inner| carrier(inner.used_at))
    }

    /// `span`, then each use that carried it, innermost first.
    pub fn levels(&self, span: Span) -> impl Iterator<Item = Span> {
        std::iter::once(span).chain(self.expansions(span).map(|each| each.used_at))
    }

    /// The smallest stretch of written text that holds both spans.
    pub fn join(&self, mut a: Span, mut b: Span) -> Span {
        // An expansion is added after the one it is used in, so the later one is never the common one.
        while let Some(later) = a.expansion.max(b.expansion)
            && a.expansion != b.expansion
        {
            let inner = if a.expansion == Some(later) {
                &mut a
            } else {
                &mut b
            };
            *inner = self.expansion(later).used_at;
        }
        if a.file == b.file {
            (a.start, a.end) = (a.start.min(b.start), a.end.max(b.end));
        }
        a
    }

    /// The place in a process or inline body that `span` came to, out of any macro or argument.
    pub fn in_body(&self, mut span: Span) -> Span {
        while let Some(carrier) = span.expansion.map(|id| self.expansion(id))
            && carrier.kind != ExpansionKind::Inline
        {
            span = carrier.used_at;
        }
        span
    }

    pub fn place(&self, span: Span) -> Place<'_> {
        let file = &self.files[span.file.0 as usize];
        let line = file
            .line_starts
            .partition_point(|&start| start <= span.start);
        let before = &file.text[file.line_starts[line - 1] as usize..span.start as usize];
        Place {
            file: &file.name,
            line: line as u32,
            column: before.chars().count() as u32 + 1,
        }
    }
}
