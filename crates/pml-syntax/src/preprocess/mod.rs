//! C's preprocessor, on tokens.
//!
//! An expansion is pushed back in front of the input and read again. Its macro stays disabled
//! until the reader passes the expansion's end, which is how the C standard stops recursion.

mod command_line;
mod condition;
mod directive;
mod expand;
mod files;
mod macros;
mod questions;
#[cfg(test)]
mod tests;

pub use questions::BorrowedMacro;

use crate::index::Index;
use crate::limits::Budget;
use crate::mistakes::Mistakes;
use crate::token::{Class, Gap, Symbol, Symbols, Token, word};
use pml_source::{Diagnostic, FileId, Files, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cell::RefCell, path::PathBuf, rc::Rc};

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Default)]
pub(crate) struct Preprocessor {
    pub sources: Sources,
    pub symbols: Symbols,
    pub warnings: Vec<Diagnostic>,
    pub mistakes: RefCell<Mistakes>,
    /// Kept only for an editor.
    pub index: Option<RefCell<Index>>,
    pub file_system: Files,
    pub include_dirs: Vec<PathBuf>,
    /// If given, `#include` reads only files that really lie in these folders.
    pub include_only: Option<Vec<PathBuf>>,
    questions: questions::Questions,
    macros: FxHashMap<Symbol, Rc<macros::Macro>>,
    /// Where a directive first defines or tests each name.
    mentioned: FxHashMap<Symbol, Span>,
    given: Vec<command_line::Given>,
    files: FxHashMap<PathBuf, files::File>,
    /// The files being read, innermost last.
    open: Vec<files::OpenFile>,
    /// What is to be read before the files, last first.
    pending: Vec<Pending>,
    expanding: FxHashSet<Symbol>,
    /// How many arguments are being expanded within each other.
    argument_depth: usize,
    budget: Budget,
}

enum Pending {
    Token(Token),
    EndOfMacro(Symbol),
    /// Nothing beyond it may be read: an argument or a condition is expanded by itself.
    Barrier,
}

impl Preprocessor {
    /// The tokens of a text that is already in `sources`. Its macros stay defined afterwards.
    pub fn run(&mut self, file: FileId) -> Result<Vec<Token>> {
        let file = self.lex_file(file)?;
        let mut output = Vec::with_capacity(2 * file.tokens.len());
        self.open = vec![files::OpenFile::new(file)];
        self.pending.clear();
        self.expanding.clear();
        self.expand_into(&mut output)?;
        Ok(output)
    }

    /// Adds a use of `name` to the index, if it is a macro.
    fn index_use(&mut self, name: &Token) {
        if let (Some(index), Some(definition)) = (&mut self.index, self.macros.get(&name.symbol)) {
            let defined = Token {
                span: definition.span,
                ..*name
            };
            index.get_mut().refer(name.name(), defined.name());
        }
    }

    pub fn macro_names(&self) -> impl Iterator<Item = Symbol> {
        self.macros.keys().copied()
    }

    fn expand_into(&mut self, output: &mut Vec<Token>) -> Result<()> {
        // The gap before a macro's name belongs to whichever token comes out next.
        let mut gap = Gap::None;
        while let Some(mut token) = self.next_token()? {
            gap = gap.max(token.gap);
            if token.class == Class::Word && !token.spent {
                let is_expanded = match self.foreign_macro(&token) {
                    Some(_) => self.borrow_macro(token, output)?,
                    None => self.expand_macro(token)?,
                };
                if is_expanded {
                    continue;
                }
                if matches!(token.symbol, word::LINE | word::FILE) {
                    self.refuse_borrowed_position(&token)?;
                    token = self.position_macro(token);
                }
            }
            token.gap = std::mem::replace(&mut gap, Gap::None);
            output.push(token);
        }
        Ok(())
    }

    /// Expands `tokens` with nothing after them.
    fn expand_alone(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        self.pending.push(Pending::Barrier);
        self.push_back(tokens);
        let mut output = Vec::with_capacity(tokens.len());
        self.expand_into(&mut output)?;
        self.pending.pop();
        Ok(output)
    }

    fn push_back(&mut self, tokens: &[Token]) {
        self.pending
            .extend(tokens.iter().rev().copied().map(Pending::Token));
    }

    /// The next token, not yet expanded.
    fn next_token(&mut self) -> Result<Option<Token>> {
        loop {
            match self.pending.pop() {
                Some(Pending::Token(mut token)) => {
                    token.spent |=
                        token.class == Class::Word && self.expanding.contains(&token.symbol);
                    return Ok(Some(token));
                }
                Some(Pending::EndOfMacro(name)) => self.expanding.remove(&name),
                Some(Pending::Barrier) => {
                    self.pending.push(Pending::Barrier);
                    return Ok(None);
                }
                None => return self.next_in_files(),
            };
        }
    }
}
