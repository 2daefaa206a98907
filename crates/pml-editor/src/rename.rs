//! Renaming that cannot change what the model means: the result is analysed before it is offered.

use crate::analysis::{Analysis, File};
use crate::names::Occurrence;
use crate::{Input, Location, Position, Range, Unsaved};
use pml_source::{FileSystem, Files, Severity};
use pml_syntax::{Lexeme, lexemes};
use std::path::Path;

impl Analysis {
    /// The name at `position`, or why it cannot be renamed.
    pub fn renamable(&self, path: &Path, position: Position) -> Result<Range, String> {
        Ok(self.to_rename(path, position)?.0)
    }

    /// The places where `name` must be written, or why it cannot be.
    pub fn rename(
        &self,
        path: &Path,
        position: Position,
        name: &str,
    ) -> Result<Vec<Location>, String> {
        let (_, occurrences) = self.to_rename(path, position)?;
        match &lexemes(name)[..] {
            [(Lexeme::Name, range)] if range.len() == name.len() => {}
            [(Lexeme::Keyword, _)] => return Err(format!("`{name}` is a keyword")),
            _ => return Err(format!("`{name}` is not a name")),
        }
        let renamed = self.with_name(&occurrences, name);
        if renamed.errors().count() > self.errors().count() {
            let is_new = |error: &&str| self.errors().all(|old| old != *error);
            let error = renamed.errors().find(is_new).unwrap_or_default();
            return Err(format!("renaming would cause an error: {error}"));
        }
        if renamed.names.meanings != self.names.meanings {
            return Err(format!("`{name}` already means something else there"));
        }
        let each = occurrences.into_iter().map(|(file, lexeme)| {
            let file = &self.files[&file];
            file.location(file.lexemes[lexeme].1.clone())
        });
        Ok(each.collect())
    }

    fn to_rename(
        &self,
        path: &Path,
        position: Position,
    ) -> Result<(Range, Vec<Occurrence>), String> {
        let (file, lexeme) = (self.name_at(path, position)).ok_or("there is no name here")?;
        let name = self.spelling(file, lexeme);
        let linked = self.names.linked(self.names.meaning(file, lexeme));
        let is_written = |&id: &usize| {
            let span = self.names.definitions[id].span;
            self.files.contains_key(&span.file) && self.sources.excerpt(span) == name
        };
        if linked.is_empty() || !linked.iter().all(is_written) {
            return Err(format!("no definition of `{name}` is written in the model"));
        }
        let is_unresolved = |file: &File| {
            (0..file.lexemes.len()).any(|it| {
                self.spelling(file, it) == name && self.names.meaning(file, it).is_empty()
            })
        };
        if self.has_errors() && self.files.values().any(is_unresolved) {
            return Err(format!(
                "mend the errors first: not every `{name}` is understood"
            ));
        }
        let range = file.lines.range(file.lexemes[lexeme].1.clone());
        Ok((range, self.names.occurrences(&linked)))
    }

    fn errors(&self) -> impl Iterator<Item = &str> {
        let errors = (self.diagnostics.iter()).filter(|it| it.severity == Severity::Error);
        errors.map(|error| &*error.message)
    }

    fn with_name(&self, occurrences: &[Occurrence], name: &str) -> Self {
        let mut unsaved = Unsaved {
            saved: self.input.files.clone(),
            ..Unsaved::default()
        };
        for file in self.files.values() {
            let (old, mut text, mut copied) = (self.sources.text(file.id), String::new(), 0);
            for &(_, lexeme) in occurrences.iter().filter(|(id, _)| *id == file.id) {
                let range = &file.lexemes[lexeme].1;
                text.extend([&old[copied..range.start], name]);
                copied = range.end;
            }
            let path = unsaved.resolve(&file.path);
            unsaved.texts.insert(path, (text + &old[copied..]).into());
        }
        Self::new(Input {
            text: None,
            files: Files::new(unsaved),
            ..self.input.clone()
        })
    }
}
