//! Runs the stages in turn, on a model and then on the formulas that are asked of it.

use crate::ast::{Expr, Item};
use crate::inline::expand_inlines;
use crate::parse::{self, Context, SideTables};
use crate::preprocess::{BorrowedMacro, Preprocessor};
use crate::separators::insert_line_ends;
use crate::token::{Class, Symbol, Symbols, Token, word};
use crate::unsupported::refuse_unsupported;
use pml_source::{Diagnostic, FileId, Files, Sources, Span};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

fn alone(error: Diagnostic) -> Vec<Diagnostic> {
    vec![error]
}

/// Each text that it reads sees the macros and proctypes of those before.
///
/// Parsing recurses up to `limits::NESTING` levels, which takes several megabytes of stack.
#[derive(Default)]
pub struct Reader {
    preprocessor: Preprocessor,
    proctypes: FxHashMap<Symbol, usize>,
    inlines: Vec<Symbol>,
    side_tables: RefCell<SideTables>,
}

impl Reader {
    pub fn new(files: Files) -> Self {
        let mut reader = Self::default();
        reader.preprocessor.file_system = files;
        reader
    }

    /// Takes the options `-D` and `-I`.
    pub fn configure(
        &mut self,
        defines: &[(String, String)],
        include_dirs: &[PathBuf],
    ) -> Result<()> {
        self.preprocessor.include_dirs = include_dirs.to_vec();
        self.preprocessor.define_all(defines).map_err(alone)
    }

    /// Lets the model's `#include` read only the files in these folders.
    pub fn confine_includes(&mut self, folders: &[PathBuf]) {
        self.preprocessor.include_only = Some(folders.to_vec());
    }

    /// Each later text is a question about `model`, whose macros can only stand for operands there.
    pub fn end_model(&mut self, model: FileId) {
        self.preprocessor.end_model(model);
    }

    /// Whether `span` was written outside the model and its includes.
    pub fn is_question(&self, span: Span) -> bool {
        self.preprocessor.is_question(span)
    }

    pub fn borrowed_macros(&self) -> &[BorrowedMacro] {
        self.preprocessor.borrowed_macros()
    }

    pub fn add_file(&mut self, path: &Path) -> Result<FileId> {
        self.preprocessor.read(path).map_err(alone)
    }

    pub fn add_text(&mut self, name: &str, text: &str) -> FileId {
        self.preprocessor.sources.add(name, text)
    }

    fn expand(&mut self, file: FileId) -> Result<Vec<Token>> {
        let tokens = self.preprocessor.run(file).map_err(alone)?;
        let Preprocessor {
            sources, symbols, ..
        } = &mut self.preprocessor;
        // An inline that is never called may hold anything, so calls are expanded before tokens are refused.
        let (expanded, inlines) = expand_inlines(&tokens, sources, symbols).map_err(|error| {
            refuse_unsupported(&tokens, symbols)
                .err()
                .unwrap_or_else(|| alone(error))
        })?;
        self.inlines.extend(inlines);
        Ok(expanded)
    }

    pub fn items(&mut self, file: FileId) -> Result<Vec<Item>> {
        let tokens = insert_line_ends(&self.expand(file)?);
        let tokens = self.seal(tokens, file)?;
        for (at, pair) in tokens.windows(2).enumerate() {
            if matches!(pair[0].symbol, word::PROCTYPE | word::D_PROCTYPE) {
                self.proctypes.entry(pair[1].symbol).or_insert(at);
            }
        }
        parse::items(&self.context(&tokens))
    }

    /// A formula or an expression about the model.
    pub fn formula(&mut self, file: FileId) -> Result<Expr> {
        let tokens = self.preprocessor.run(file).map_err(alone)?;
        let tokens = self.seal(tokens, file)?;
        parse::formula(&self.context(&tokens)).map_err(alone)
    }

    /// A formula about no model. Any word may be a proposition, and `Xp` is `X p`, as Spot prints it.
    pub fn free_formula(&mut self, file: FileId) -> Result<Expr> {
        let written = self.preprocessor.run(file).map_err(alone)?;
        let symbols = &mut self.preprocessor.symbols;
        let mut tokens = Vec::new();
        for (at, &(mut token)) in written.iter().enumerate() {
            if token.class == Class::Word {
                let text = symbols.shared(token.symbol);
                let mut rest = &*text;
                if !text
                    .trim_start_matches('X')
                    .starts_with(|c: char| !c.is_ascii_lowercase())
                {
                    while rest.len() > 1 && rest.starts_with('X') {
                        let span = Span {
                            end: token.span.start + 1,
                            ..token.span
                        };
                        tokens.push(Token {
                            symbol: word::X,
                            span,
                            ..token
                        });
                        (rest, token.span.start) = (&rest[1..], span.end);
                    }
                }
                token.symbol = symbols.intern(rest);
                let is_call = written
                    .get(at + 1)
                    .is_some_and(|next| next.symbol == word::OPEN);
                if token.symbol.is_keyword()
                    && !is_call
                    && !matches!(token.symbol, word::TRUE | word::FALSE)
                {
                    // The space makes it a symbol other than the keyword.
                    token.symbol = symbols.intern(&format!("{rest} "));
                }
            }
            tokens.push(token);
        }
        let tokens = self.seal(tokens, file)?;
        parse::formula(&Context {
            proctypes: None,
            ..self.context(&tokens)
        })
        .map_err(alone)
    }

    /// Checks the tokens and marks their end.
    fn seal(&self, mut tokens: Vec<Token>, file: FileId) -> Result<Vec<Token>> {
        refuse_unsupported(&tokens, self.symbols())?;
        let last = tokens.last().map_or(Span::new(file, 0..0), |last| {
            self.sources().in_body(last.span)
        });
        tokens.push(Token::marker(
            word::TEXT_END,
            Span {
                start: last.end,
                ..last
            },
        ));
        Ok(tokens)
    }

    fn context<'a>(&'a self, tokens: &'a [Token]) -> Context<'a> {
        Context {
            tokens,
            sources: self.sources(),
            symbols: self.symbols(),
            proctypes: Some(&self.proctypes),
            inlines: &self.inlines,
            side_tables: &self.side_tables,
        }
    }

    pub fn sources(&self) -> &Sources {
        &self.preprocessor.sources
    }

    pub fn symbols(&self) -> &Symbols {
        &self.preprocessor.symbols
    }

    /// The macros that are defined after the last text.
    pub fn macros(&self) -> impl Iterator<Item = Symbol> {
        self.preprocessor.macro_names()
    }

    /// Whether any text read so far holds `proctype@label`.
    pub fn is_watched(&self, proctype: Symbol, label: Symbol) -> bool {
        self.side_tables
            .borrow()
            .remote_labels
            .contains(&(proctype, label))
    }

    /// Once every text is read, refuses each `-D` that was meant for a macro in another case.
    pub fn check_defines(&self) -> Result<()> {
        let errors = self.preprocessor.miscased_defines();
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors)
        }
    }

    /// The sources, and the warnings about them.
    pub fn finish(mut self) -> (Sources, Vec<Diagnostic>) {
        self.preprocessor.warn_of_unread_defines();
        let Preprocessor {
            sources,
            mut warnings,
            ..
        } = self.preprocessor;
        warnings.append(&mut self.side_tables.get_mut().warnings);
        (sources, warnings)
    }
}
