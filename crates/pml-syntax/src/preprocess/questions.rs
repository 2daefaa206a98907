//! The texts that are read after a model, and ask about it. They may be someone else's, such as a
//! teacher's, so a macro of the model can stand for an operand in them, and do nothing more.

use super::macros::Macro;
use super::{Preprocessor, Result};
use crate::token::{Class, Gap, Symbol, Token, closing, word};
use pml_source::{Diagnostic, FileId, Span};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(super) struct Questions {
    /// Empty while the model is being read.
    model_files: FxHashSet<FileId>,
    borrowed: Vec<BorrowedMacro>,
    /// How many of the model's macros are being expanded within each other.
    depth: usize,
    in_directive: bool,
}

/// One use, in a question, of a macro of the model.
#[derive(Clone, Copy, Debug)]
pub struct BorrowedMacro {
    pub name: Symbol,
    /// The token before it, which tells a label or a field from a variable.
    pub after: Option<Symbol>,
    /// It opens an argument of another macro, which may put it after any token.
    pub opens_argument: bool,
    pub used_at: Span,
    pub defined_at: Span,
}

impl Preprocessor {
    pub fn end_model(&mut self, model: FileId) {
        // A header that a question includes too is read afresh, as that question's own.
        let included = self.files.drain().map(|(_, file)| file.id);
        self.questions.model_files = included.chain([model]).collect();
        self.include_only = None;
    }

    pub fn borrowed_macros(&self) -> &[BorrowedMacro] {
        &self.questions.borrowed
    }

    pub fn is_question(&self, span: Span) -> bool {
        let files = &self.questions.model_files;
        !files.is_empty() && !files.contains(&span.file)
    }

    /// The macro of the model that `name` names, if a question wrote it.
    pub(super) fn foreign_macro(&self, name: &Token) -> Option<&Macro> {
        if !self.is_question(name.span) {
            return None;
        }
        let definition = self.macros.get(&name.symbol)?;
        (!self.is_question(definition.span)).then_some(definition)
    }

    /// As `expand_macro`, for a `foreign_macro` that comes after the tokens `before`.
    pub(super) fn borrow_macro(&mut self, name: Token, before: &[Token]) -> Result<bool> {
        if self.questions.in_directive {
            self.refuse_foreign_macro(&name)?;
        }
        let Some(definition) = self.foreign_macro(&name) else {
            return Ok(false);
        };
        let is_number = definition.parameters.is_none()
            && matches!(definition.body[..], [only] if only.class == Class::Number);
        let after = before.last().map(|token| token.symbol);
        // `W` or `next` may well be a constant, and no number can pass for an operator.
        let is_reserved = name.symbol.is_keyword()
            || Symbol::PREDEFINED.contains(&name.symbol)
            || self.is_operator(name.symbol) && !is_number;
        if is_reserved || after == Some(word::LTL) {
            return Ok(false);
        }
        let borrowed = BorrowedMacro {
            name: name.symbol,
            after,
            opens_argument: after.is_none() && self.argument_depth > 0,
            used_at: name.span,
            defined_at: definition.span,
        };
        if let [.., quantifier, open] = before
            && open.symbol == word::OPEN
            && matches!(quantifier.symbol, word::FORALL | word::EXISTS)
        {
            return Err(self.refusal(borrowed, "has the name of this quantifier's variable"));
        }
        self.questions.depth += 1;
        let expansion = self.expand_sealed(name);
        self.questions.depth -= 1;
        let Some((mut tokens, used_at)) = expansion? else {
            return Ok(false);
        };
        if tokens.is_empty() || !is_balanced(&tokens) {
            return Err(self.refusal(borrowed, "is not a whole expression"));
        }
        if !self.is_operand(&tokens) {
            tokens.insert(0, Token::marker(word::OPEN, used_at));
            tokens.push(Token::marker(word::CLOSE, used_at));
        }
        tokens[0].gap = Gap::None;
        tokens.iter_mut().for_each(|token| token.spent = true);
        self.push_back(&tokens);
        self.questions.borrowed.push(borrowed);
        Ok(true)
    }

    /// All that a use of a macro stands for, which may read nothing after that use.
    fn expand_sealed(&mut self, name: Token) -> Result<Option<(Vec<Token>, Span)>> {
        let Some((replacement, used_at)) = self.replacement(name)? else {
            return Ok(None);
        };
        self.expanding.insert(name.symbol);
        let tokens = self.expand_alone(&replacement)?;
        self.expanding.remove(&name.symbol);
        Ok(Some((tokens, used_at)))
    }

    /// With `__LINE__` or `__FILE__`, one name could mean something else in each question.
    pub(super) fn refuse_borrowed_position(&self, token: &Token) -> Result<()> {
        if self.questions.depth == 0 {
            return Ok(());
        }
        let name = &self.symbols[token.symbol];
        let message = format!("a macro of the model cannot bring `{name}` into a property");
        Err(Diagnostic::error(message).at(token.span))
    }

    /// Expands the operand of an `#if` or an `#include`.
    pub(super) fn expand_in_directive(&mut self, operand: &[Token]) -> Result<Vec<Token>> {
        self.questions.in_directive = true;
        let expanded = self.expand_alone(operand);
        self.questions.in_directive = false;
        // The operands of `defined` are still there.
        (expanded.iter().flatten()).try_for_each(|name| self.refuse_foreign_macro(name))?;
        expanded
    }

    /// For a name that a directive reads: the model may not choose what is asked of it.
    pub(super) fn refuse_foreign_macro(&self, name: &Token) -> Result<()> {
        let Some(definition) = self.foreign_macro(name) else {
            return Ok(());
        };
        let text = &self.symbols[name.symbol];
        let message = format!("a directive outside the model cannot read the model's `{text}`");
        let error = Diagnostic::error(message).at(name.span);
        Err((error.label(definition.span, "the model defines it here"))
            .help(format!("give it on the command line, as `-D {text}=...`")))
    }

    /// Whether the `#ifndef name` just read only guards the definition that the model has too.
    pub(super) fn guards_same_macro(&self, name: &Token) -> bool {
        let next = self.open.last().map_or(&[][..], |open| open.next_line());
        match (self.foreign_macro(name), next) {
            (Some(models), [hash, keyword, line @ ..])
                if hash.symbol == word::HASH && &self.symbols[keyword.symbol] == "define" =>
            {
                Macro::parse(hash.span, line)
                    .is_ok_and(|own| own.name == models.name && own.has_same_body(models))
            }
            _ => false,
        }
    }

    /// A literal or a reference, which needs no parentheses, and could not always take them.
    fn is_operand(&self, tokens: &[Token]) -> bool {
        let mut rest = match tokens {
            [only] if !only.is_name() => return only.class == Class::Number,
            [first, rest @ ..] if first.is_name() && !self.is_operator(first.symbol) => rest,
            _ => return false,
        };
        loop {
            rest = match rest {
                [] => return true,
                [dot, field, rest @ ..] if dot.symbol == word::DOT && field.is_name() => rest,
                [open, ..]
                    if open.symbol == word::OPEN_BRACKET
                        && let Some(at) = closing(rest, open.symbol, word::CLOSE_BRACKET) =>
                {
                    &rest[at + 1..]
                }
                _ => return false,
            };
        }
    }

    fn is_operator(&self, symbol: Symbol) -> bool {
        (word::U..=word::EXISTS).contains(&symbol)
    }

    fn refusal(&self, borrowed: BorrowedMacro, problem: &str) -> Diagnostic {
        let name = &self.symbols[borrowed.name];
        Diagnostic::error(format!("the model's macro `{name}` {problem}"))
            .at(borrowed.used_at)
            .label(borrowed.defined_at, "it is defined here")
    }
}

/// The parser sees to it that each bracket is closed by its own kind.
fn is_balanced(tokens: &[Token]) -> bool {
    let depth = tokens
        .iter()
        .try_fold(0usize, |depth, token| match token.symbol {
            word::OPEN | word::OPEN_BRACKET | word::OPEN_BRACE => Some(depth + 1),
            word::CLOSE | word::CLOSE_BRACKET | word::CLOSE_BRACE => depth.checked_sub(1),
            _ => Some(depth),
        });
    depth == Some(0)
}
