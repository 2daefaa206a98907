//! Runs the stages in turn, on a model and then on the formulas that are asked of it.

use crate::ast::{Expr, Item};
use crate::index::Index;
use crate::inline::expand_inlines;
use crate::parse::{self, Context, SideTables};
use crate::preprocess::{BorrowedMacro, Preprocessor};
use crate::separators::insert_line_ends;
use crate::token::{Class, Gap, Symbol, Symbols, Token, word};
use crate::unsupported::refuse_unsupported;
use pml_source::{Diagnostic, FileId, Files, Sources, Span};
use rustc_hash::FxHashMap;
use std::cell::{RefCell, RefMut};
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

fn alone(error: Diagnostic) -> Vec<Diagnostic> {
    vec![error]
}

/// Each text that it reads sees the macros and proctypes of those before.
///
/// Reading a model goes on after most errors, so its items can be trusted only if
/// [`Reader::has_errors`] is false. [`Reader::finish`] gives those errors.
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

    /// From now on, keeps an [`Index`] of names.
    pub fn start_index(&mut self) {
        self.preprocessor.index = Some(RefCell::default());
    }

    pub fn index(&self) -> Option<RefMut<'_, Index>> {
        self.preprocessor.index.as_ref().map(RefCell::borrow_mut)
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
            sources,
            symbols,
            mistakes,
            index,
            ..
        } = &mut self.preprocessor;
        let (mistakes, index) = (mistakes.get_mut(), index.as_mut().map(RefCell::get_mut));
        let (expanded, inlines) =
            expand_inlines(&tokens, sources, symbols, mistakes, index).map_err(alone)?;
        self.inlines.extend(inlines);
        Ok(expanded)
    }

    pub fn items(&mut self, file: FileId) -> Result<Vec<Item>> {
        let tokens = insert_line_ends(&self.expand(file)?);
        // An inline that is never called may hold anything, so calls are expanded before tokens are refused.
        let tokens = self.seal(tokens, file);
        for (at, pair) in tokens.windows(2).enumerate() {
            if matches!(pair[0].symbol, word::PROCTYPE | word::D_PROCTYPE) {
                self.proctypes.entry(pair[1].symbol).or_insert(at);
            }
        }
        Ok(parse::items(&self.context(&tokens)))
    }

    /// A formula or an expression about the model.
    pub fn formula(&mut self, file: FileId) -> Result<Expr> {
        let tokens = self.preprocessor.run(file).map_err(alone)?;
        let tokens = self.seal_formula(tokens, file)?;
        parse::formula(&self.context(&tokens)).map_err(alone)
    }

    /// An expression about the model that must leave it as it is: its `P@label` makes no jump a step.
    pub fn aside(&mut self, file: FileId) -> Result<Expr> {
        let labels = self.side_tables.get_mut().remote_labels.clone();
        let expression = self.formula(file);
        self.side_tables.get_mut().remote_labels = labels;
        expression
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
        let tokens = self.seal_formula(tokens, file)?;
        parse::formula(&Context {
            proctypes: None,
            ..self.context(&tokens)
        })
        .map_err(alone)
    }

    /// Checks the tokens and marks their end.
    fn seal(&self, mut tokens: Vec<Token>, file: FileId) -> Vec<Token> {
        refuse_unsupported(
            &tokens,
            self.symbols(),
            &mut self.preprocessor.mistakes.borrow_mut(),
        );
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
        tokens
    }

    /// A formula is not read past an error, which `finish` gives.
    fn seal_formula(&self, tokens: Vec<Token>, file: FileId) -> Result<Vec<Token>> {
        let tokens = self.seal(tokens, file);
        if self.has_errors() {
            Err(Vec::new())
        } else {
            Ok(tokens)
        }
    }

    fn context<'a>(&'a self, tokens: &'a [Token]) -> Context<'a> {
        Context {
            tokens,
            sources: self.sources(),
            symbols: self.symbols(),
            proctypes: Some(&self.proctypes),
            inlines: &self.inlines,
            side_tables: &self.side_tables,
            mistakes: &self.preprocessor.mistakes,
            brackets: Default::default(),
        }
    }

    /// What the macros make of a text, with a space wherever one was written.
    pub fn expansion(&mut self, file: FileId) -> Result<String> {
        let mut text = String::new();
        for token in self.preprocessor.run(file).map_err(alone)? {
            if token.gap != Gap::None && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(&self.symbols()[token.symbol]);
        }
        Ok(text)
    }

    /// Whether some text had a mistake, and was passed over.
    pub fn has_errors(&self) -> bool {
        !self.preprocessor.mistakes.borrow().errors.is_empty()
    }

    /// Whether text that was passed over may have declared `name`.
    pub fn may_have_missed(&self, name: Symbol) -> bool {
        self.preprocessor.mistakes.borrow().may_hide(name)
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

    /// The sources, with every error and warning about them. `later` holds those of later stages,
    /// which mean nothing if an unknown part of the text is missing.
    pub fn finish(mut self, mut later: Vec<Diagnostic>) -> (Sources, Vec<Diagnostic>) {
        if !self.has_errors() {
            self.preprocessor.warn_of_unread_defines();
        }
        let Preprocessor {
            sources,
            mistakes,
            mut warnings,
            ..
        } = self.preprocessor;
        let mistakes = mistakes.into_inner();
        let mut all = mistakes.errors;
        all.append(&mut warnings);
        if !mistakes.text_is_unknown {
            all.append(&mut self.side_tables.get_mut().warnings);
            all.append(&mut later);
        }
        (sources, all)
    }
}
