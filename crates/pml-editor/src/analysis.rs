//! One model as the front end read it, with each of its files as written.

use crate::names::Names;
use crate::position::{Lines, Location, Position};
use pml_model::{Examination, Input};
use pml_monitor::Specification;
use pml_source::{Diagnostic, FileId, Severity, Sources, Span};
use pml_syntax::{Index, Lexeme, lexemes};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub struct Analysis {
    pub(crate) input: Input,
    root: PathBuf,
    pub(crate) sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The sources but those that hold a `-D` or a predefined macro.
    pub(crate) files: BTreeMap<FileId, File>,
    pub(crate) names: Names,
    pub(crate) includes: Vec<(Span, Span)>,
}

pub(crate) struct File {
    pub id: FileId,
    pub path: PathBuf,
    pub lines: Lines,
    pub lexemes: Vec<(Lexeme, Range<usize>)>,
}

pub(crate) fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl File {
    /// The index of the name that `offset` is in, or at the end of.
    pub fn name_at(&self, offset: usize) -> Option<usize> {
        let after = (self.lexemes).partition_point(|(_, range)| range.start <= offset);
        (after.saturating_sub(2)..after).rfind(|&index| {
            let (lexeme, range) = &self.lexemes[index];
            *lexeme == Lexeme::Name && offset <= range.end
        })
    }

    pub fn location(&self, bytes: Range<usize>) -> Location {
        Location {
            path: self.path.clone(),
            range: self.lines.range(bytes),
        }
    }
}

impl Analysis {
    /// An RML specification gets only its problems.
    pub fn new(input: Input) -> Self {
        let Examination {
            sources,
            diagnostics,
            index,
        } = examine(&input);
        let root = input.files.resolve(&input.path);
        let files = sources.files().filter_map(|id| {
            let (name, text) = (Path::new(sources.name(id)), sources.text(id));
            let path = match id == FileId::default() {
                true => root.clone(),
                false => input.files.identify(name)?,
            };
            let file = File {
                id,
                path,
                lines: Lines::new(text),
                lexemes: if is_rml(&input) {
                    Vec::new()
                } else {
                    lexemes(text)
                },
            };
            Some((id, file))
        });
        let files = files.collect();
        Self {
            names: Names::new(index.definitions, &index.uses, &files, &sources),
            includes: index.includes,
            input,
            root,
            sources,
            diagnostics,
            files,
        }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The model's own file.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether it is the model's file, or one that the model includes.
    pub fn reads(&self, path: &Path) -> bool {
        self.root == path || self.file(path).is_some()
    }

    /// Each file, with the text that was read.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        (self.files.values()).map(|file| (&*file.path, self.sources.text(file.id)))
    }

    pub fn has_errors(&self) -> bool {
        (self.diagnostics.iter()).any(|each| each.severity == Severity::Error)
    }

    /// `file` is any path to one of the files.
    pub fn locate(&self, file: &Path, bytes: Range<usize>) -> Option<Location> {
        Some(self.file(&self.input.files.resolve(file))?.location(bytes))
    }

    pub(crate) fn file(&self, path: &Path) -> Option<&File> {
        self.files.values().find(|file| file.path == path)
    }

    pub(crate) fn offset(&self, path: &Path, position: Position) -> Option<(&File, usize)> {
        let file = self.file(path)?;
        let offset = file.lines.offset(self.sources.text(file.id), position)?;
        Some((file, offset))
    }

    /// The file, and the index of a lexeme in it.
    pub(crate) fn name_at(&self, path: &Path, position: Position) -> Option<(&File, usize)> {
        let (file, offset) = self.offset(path, position)?;
        Some((file, file.name_at(offset)?))
    }

    pub(crate) fn spelling(&self, file: &File, lexeme: usize) -> &str {
        &self.sources.text(file.id)[file.lexemes[lexeme].1.clone()]
    }

    pub(crate) fn location(&self, span: Span) -> Option<Location> {
        Some(self.files.get(&span.file)?.location(bytes(span)))
    }
}

fn is_rml(input: &Input) -> bool {
    input.path.extension().is_some_and(|it| it == "rml")
}

/// Of a model, or of an RML specification if its path ends in `.rml`.
pub fn examine(input: &Input) -> Examination {
    if !is_rml(input) {
        return pml_model::examine(input);
    }
    let read = match &input.text {
        Some(text) => Specification::from_text(&input.path.to_string_lossy(), text),
        None => Specification::load_from(&input.files, &input.path),
    };
    let (sources, diagnostics) = match read {
        Ok(read) => (read.sources().clone(), read.warnings().to_vec()),
        Err(refusal) => (refusal.sources, refusal.diagnostics),
    };
    Examination {
        sources,
        diagnostics,
        index: Index::default(),
    }
}
