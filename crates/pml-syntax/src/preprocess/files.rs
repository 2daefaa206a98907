//! Reading files, and the stack of those that `#include` has opened.

use super::directive::Conditional;
use super::{Preprocessor, Result};
use crate::lex::lex;
use crate::limits;
use crate::token::{Class, Gap, Token, word};
use pml_source::{Diagnostic, FileId, SOURCE_MEBIBYTES, Span};
use std::path::{Component, Path, PathBuf};
use std::{cell::Cell, rc::Rc};

#[derive(Clone)]
pub(super) struct File {
    pub id: FileId,
    pub tokens: Rc<Vec<Token>>,
    /// It has said `#pragma once`.
    pub once: Rc<Cell<bool>>,
}

pub(super) struct OpenFile {
    pub file: File,
    next: usize,
    pub conditionals: Vec<Conditional>,
}

impl OpenFile {
    pub fn new(file: File) -> Self {
        Self {
            file,
            next: 0,
            conditionals: Vec::new(),
        }
    }

    pub fn next_line(&self) -> &[Token] {
        let rest = &self.file.tokens[self.next..];
        let mut lines = rest.chunk_by(|_, next| next.gap != Gap::Line);
        lines.next().unwrap_or_default()
    }

    pub fn is_skipping(&self) -> bool {
        self.conditionals
            .last()
            .is_some_and(|innermost| !innermost.active)
    }
}

impl Preprocessor {
    /// Adds a file's text to the sources.
    pub fn read(&mut self, path: &Path) -> Result<FileId> {
        let text = (self.file_system.read_text(path, SOURCE_MEBIBYTES))
            .map_err(|why| Diagnostic::error(format!("cannot read `{}`: {why}", path.display())))?;
        Ok(self.sources.add(path.to_string_lossy(), text))
    }

    pub(super) fn lex_file(&mut self, id: FileId) -> Result<File> {
        let tokens = Rc::new(lex(
            self.sources.text(id),
            id,
            &mut self.symbols,
            self.mistakes.get_mut(),
        )?);
        Ok(File {
            id,
            tokens,
            once: Rc::default(),
        })
    }

    pub(super) fn current(&mut self) -> &mut OpenFile {
        self.open
            .last_mut()
            .expect("a directive is read from an open file")
    }

    /// Obeys directives up to the next token that is kept.
    pub(super) fn next_in_files(&mut self) -> Result<Option<Token>> {
        while let Some(open) = self.open.last_mut() {
            let Some(&token) = open.file.tokens.get(open.next) else {
                if let Some(unclosed) = open.conditionals.last() {
                    let error = Diagnostic::error("this conditional has no `#endif`");
                    self.mistakes
                        .get_mut()
                        .report_unknown_text(error.at(unclosed.span));
                }
                self.open.pop();
                continue;
            };
            open.next += 1;
            if token.symbol == word::HASH && token.gap == Gap::Line {
                let tokens = open.file.tokens.clone();
                let rest = &tokens[open.next..];
                let length = rest
                    .iter()
                    .take_while(|token| token.gap != Gap::Line)
                    .count();
                open.next += length;
                if let Err(error) = self.directive(token.span, &rest[..length]) {
                    self.pass_over_directive(&rest[..length], error)?;
                }
            } else if !open.is_skipping() {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    pub(super) fn include(&mut self, span: Span, operand: &[Token]) -> Result<()> {
        if self.open.len() > limits::INCLUDE_DEPTH {
            return Err(limits::exceeded(
                span,
                "`#include` is nested too deeply",
                limits::INCLUDE_DEPTH,
            )
            .help("a file may be including itself"));
        }
        let name = match self.included_name(operand) {
            Some(name) => Some(name),
            None => {
                let expanded = self.expand_in_directive(operand)?;
                self.included_name(&expanded)
            }
        };
        let name = name
            .ok_or_else(|| Diagnostic::error("`#include` needs a file name in quotes").at(span))?;
        let (path, identity) =
            (self.find_include(&name)).ok_or_else(|| self.not_found(&name).at(span))?;
        let file = match self.files.get(&identity) {
            Some(file) => file.clone(),
            None => {
                let id = self.read(&path).map_err(|error| error.at(span))?;
                let file = self.lex_file(id)?;
                self.files.insert(identity, file.clone());
                file
            }
        };
        if let Some(index) = &mut self.index {
            let named = Span {
                start: operand[0].span.start,
                ..span
            };
            index
                .get_mut()
                .includes
                .push((named, Span::new(file.id, 0..0)));
        }
        // Finding a file takes about as long as reading this many tokens.
        self.budget.spend(file.tokens.len() + 100, span)?;
        if !file.once.get() {
            self.open.push(OpenFile::new(file));
        }
        Ok(())
    }

    fn included_name(&self, operand: &[Token]) -> Option<String> {
        match operand {
            [name, ..] if name.class == Class::String => {
                Some(self.symbols[name.symbol].trim_matches('"').into())
            }
            [open, name @ .., close]
                if (open.symbol, close.symbol) == (word::LESS, word::GREATER) =>
            {
                Some(name.iter().map(|part| &self.symbols[part.symbol]).collect())
            }
            _ => None,
        }
    }

    /// The path, and the identity of the file there.
    fn find_include(&self, name: &str) -> Option<(PathBuf, PathBuf)> {
        let beside = Path::new(self.sources.name(self.open.last()?.file.id)).parent();
        let folders = beside
            .into_iter()
            .chain(self.include_dirs.iter().map(PathBuf::as_path));
        folders
            .map(|folder| folder.join(name))
            .filter_map(|path| self.file_system.identify(&path).map(|file| (path, file)))
            .find(|(_, file)| self.may_include(file))
    }

    /// An identity holds no link and no `..`, so none of those leads out of a folder.
    fn may_include(&self, identity: &Path) -> bool {
        let holds = |folder: &PathBuf| identity.starts_with(self.file_system.resolve(folder));
        let is_plain = identity.components().all(|it| it != Component::ParentDir);
        (self.include_only.as_ref()).is_none_or(|folders| is_plain && folders.iter().any(holds))
    }

    /// It does not tell whether a file that may not be read exists.
    fn not_found(&self, name: &str) -> Diagnostic {
        let help = match self.include_only.as_deref() {
            None => "it is looked for beside this file, then in each folder given with `-I`".into(),
            Some([]) => "this model may include no file".into(),
            Some(folders) => {
                let each = Vec::from_iter(folders.iter().map(|it| format!("`{}`", it.display())));
                format!("this model may include only files in {}", each.join(", "))
            }
        };
        Diagnostic::error(format!("cannot find the file `{name}`")).help(help)
    }
}
