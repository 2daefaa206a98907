//! The parsers' input, and the combinators that are particular to tokens.

use super::recovery::Brackets;
use super::syntax_error::SyntaxError;
use crate::ast::Name;
use crate::limits;
use crate::mistakes::Mistakes;
use crate::token::{Symbol, Symbols, Token, word};
use nom::{Err, Needed, Parser};
use pml_source::{Diagnostic, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};

/// What parsing learns beside the tree. It lasts from the model to the formulas asked of it.
#[derive(Default)]
pub(crate) struct SideTables {
    /// Each proctype and label in a `P@label`.
    pub remote_labels: FxHashSet<(Symbol, Symbol)>,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct Context<'a> {
    /// Ends with `word::TEXT_END`, which no rule consumes.
    pub tokens: &'a [Token],
    pub sources: &'a Sources,
    pub symbols: &'a Symbols,
    /// From which token on each name is a proctype's. None if there is no model to ask.
    pub proctypes: Option<&'a FxHashMap<Symbol, usize>>,
    pub inlines: &'a [Symbol],
    pub side_tables: &'a RefCell<SideTables>,
    pub mistakes: &'a RefCell<Mistakes>,
    pub brackets: Cell<Brackets>,
}

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub context: &'a Context<'a>,
    pub at: usize,
    depth: u16,
    pub in_formula: bool,
    /// Between the arrow and the colon of `(c -> a : b)`.
    pub awaits_colon: bool,
}

pub(super) type Parsed<'a, T> = nom::IResult<Input<'a>, T, SyntaxError>;

impl<'a> Input<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            at: 0,
            depth: 0,
            in_formula: false,
            awaits_colon: false,
        }
    }

    pub fn peek(self, ahead: usize) -> &'a Token {
        let tokens = self.context.tokens;
        &tokens[(self.at + ahead).min(tokens.len() - 1)]
    }

    pub fn symbol(self) -> Symbol {
        self.peek(0).symbol
    }

    pub fn previous(self) -> &'a Token {
        &self.context.tokens[self.at.saturating_sub(1)]
    }

    pub fn skip(self, count: usize) -> Self {
        Self {
            at: self.at + count,
            ..self
        }
    }

    pub fn text(self, token: &Token) -> &'a str {
        &self.context.symbols[token.symbol]
    }

    pub fn join(self, a: Span, b: Span) -> Span {
        self.context.sources.join(a, b)
    }

    /// From the first token of `start` to the last one consumed.
    pub fn span_since(self, start: Self) -> Span {
        self.join(start.peek(0).span, self.previous().span)
    }

    /// As `span_since`, but right even if both ends are arguments of one macro.
    pub fn span_of_all_since(self, start: Self) -> Span {
        let tokens = &self.context.tokens[start.at..self.at];
        tokens.iter().fold(start.peek(0).span, |span, token| {
            self.join(span, token.span)
        })
    }

    /// Only a proctype's name may be followed by `:variable`. A formula also sees later ones.
    pub fn names_proctype(self, name: Symbol) -> bool {
        self.context.proctypes.is_none_or(|all| {
            all.get(&name)
                .is_some_and(|&from| self.in_formula || from <= self.at)
        })
    }

    /// Whether `name:` in an expression starts a remote reference. It may name a later proctype
    /// wherever the colon can mean nothing else.
    pub fn may_be_remote(self, name: Symbol) -> bool {
        let is_later = || (self.context.proctypes).is_some_and(|all| all.contains_key(&name));
        self.names_proctype(name) || (!self.awaits_colon && is_later())
    }

    pub fn expected<T>(self, what: &'static str) -> Parsed<'a, T> {
        Err(Err::Error(SyntaxError::expected(self, what)))
    }

    pub fn rest(&self) -> &'a [Token] {
        &self.context.tokens[self.at..]
    }
}

impl<'a> nom::Input for Input<'a> {
    type Item = &'a Token;
    type Iter = std::slice::Iter<'a, Token>;
    type IterIndices = std::iter::Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.rest().len()
    }

    /// An input is a position, so a prefix has no end of its own. No rule reads one.
    fn take(&self, _: usize) -> Self {
        *self
    }

    fn take_from(&self, index: usize) -> Self {
        self.skip(index)
    }

    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.skip(index), *self)
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.rest().iter().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.rest().iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.rest().iter().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        (count <= self.input_len())
            .then_some(count)
            .ok_or(Needed::Unknown)
    }
}

/// Any parser of this grammar.
pub(super) trait Rule<'a, T>: Parser<Input<'a>, Output = T, Error = SyntaxError> {}
impl<'a, T, P: Parser<Input<'a>, Output = T, Error = SyntaxError>> Rule<'a, T> for P {}

pub(super) fn token<'a>(symbol: Symbol) -> impl Fn(Input<'a>) -> Parsed<'a, Span> {
    move |input| match input.peek(0) {
        found if found.symbol == symbol => Ok((input.skip(1), found.span)),
        _ => Err(Err::Error(SyntaxError::missing(input, symbol))),
    }
}

pub(super) fn name(input: Input<'_>) -> Parsed<'_, Name> {
    match input.peek(0) {
        found if found.is_name() => any_word(input),
        _ => input.expected("a name"),
    }
}

/// Takes a token that lookahead has already accepted.
pub(super) fn any_word(input: Input<'_>) -> Parsed<'_, Name> {
    Ok((input.skip(1), input.peek(0).name()))
}

/// `rule` must follow once `symbol` is seen.
pub(super) fn after<'a, T>(symbol: Symbol, rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    nom::sequence::preceded(token(symbol), nom::combinator::cut(rule))
}

/// `rule` between a pair of brackets, one level deeper.
pub(super) fn between<'a, T>(
    open: Symbol,
    mut rule: impl Rule<'a, T>,
    close: Symbol,
) -> impl Rule<'a, T> {
    move |start: Input<'a>| {
        let (input, _) = token(open)(start)?;
        let (input, inside) = nested(input, |input| rule.parse(input))?;
        match input.symbol() == close {
            true => Ok((input.skip(1), inside)),
            false => Err(Err::Failure(SyntaxError::unclosed(start, input, close))),
        }
    }
}

pub(super) fn parenthesised<'a, T>(rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    between(word::OPEN, rule, word::CLOSE)
}

pub(super) fn bracketed<'a, T>(rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    between(word::OPEN_BRACKET, rule, word::CLOSE_BRACKET)
}

pub(super) fn braced<'a, T>(rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    between(word::OPEN_BRACE, rule, word::CLOSE_BRACE)
}

/// One or more, with commas between.
pub(super) fn list<'a, T>(rule: impl Rule<'a, T>) -> impl Rule<'a, Vec<T>> {
    nom::multi::separated_list1(token(word::COMMA), nom::combinator::cut(rule))
}

/// Requires `rule`, one level deeper. Every recursion of the grammar passes through here.
pub(super) fn nested<'a, T>(
    input: Input<'a>,
    rule: impl FnOnce(Input<'a>) -> Parsed<'a, T>,
) -> Parsed<'a, T> {
    if usize::from(input.depth) == limits::NESTING {
        return fail(limits::exceeded(
            input.previous().span,
            "this is nested too deeply",
            limits::NESTING,
        ));
    }
    match rule(Input {
        depth: input.depth + 1,
        ..input
    }) {
        Ok((rest, value)) => Ok((
            Input {
                depth: input.depth,
                ..rest
            },
            value,
        )),
        Err(Err::Error(error)) => Err(Err::Failure(error)),
        Err(failure) => Err(failure),
    }
}

pub(super) fn fail<T>(error: Diagnostic) -> Result<T, Err<SyntaxError>> {
    Err(Err::Failure(SyntaxError::Described(Box::new(error))))
}
