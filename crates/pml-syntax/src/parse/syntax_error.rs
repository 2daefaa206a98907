//! Syntax errors. Rules fail cheaply, and only the failure that ends a parse is put into words.

use super::input::{Context, Input};
use crate::operator::BinaryOp;
use crate::token::{Class, Gap, Symbol, Token, word};
use pml_source::{Diagnostic, closest};

pub(super) enum SyntaxError {
    Expected {
        at: usize,
        what: &'static str,
    },
    Missing {
        at: usize,
        symbol: Symbol,
        opened_at: Option<usize>,
    },
    Described(Box<Diagnostic>),
}

impl<'a> nom::error::ParseError<Input<'a>> for SyntaxError {
    fn from_error_kind(input: Input<'a>, _: nom::error::ErrorKind) -> Self {
        Self::expected(input, "something else")
    }

    fn append(_: Input<'a>, _: nom::error::ErrorKind, inner: Self) -> Self {
        inner
    }
}

impl SyntaxError {
    pub fn of(error: nom::Err<Self>) -> Self {
        match error {
            nom::Err::Error(error) | nom::Err::Failure(error) => error,
            nom::Err::Incomplete(_) => unreachable!("no rule asks for more input"),
        }
    }

    pub fn expected(input: Input, what: &'static str) -> Self {
        Self::Expected { at: input.at, what }
    }

    pub fn missing(input: Input, symbol: Symbol) -> Self {
        Self::Missing {
            at: input.at,
            symbol,
            opened_at: None,
        }
    }

    pub fn unclosed(opening: Input, input: Input, symbol: Symbol) -> Self {
        Self::Missing {
            at: input.at,
            symbol,
            opened_at: Some(opening.at),
        }
    }

    pub fn describe(self, context: &Context) -> Diagnostic {
        let (at, what, opened_at) = match self {
            Self::Described(error) => return *error,
            Self::Expected { at, what } => (at, what.to_string(), None),
            Self::Missing {
                at,
                symbol,
                opened_at,
            } => (at, format!("`{}`", symbol.fixed_text()), opened_at),
        };
        let input = Input::new(context).skip(at);
        if let Some(error) = unknown_call(input) {
            return error;
        }
        let found = input.peek(0);
        let message = format!("expected {what}, found {}", quote(input, found));
        let mut error = Diagnostic::error(message).at(found.span);
        if let Some(opening) = opened_at.map(|at| &context.tokens[at]) {
            error = error.label(
                opening.span,
                format!("to close this {}", quote(input, opening)),
            );
        }
        error.help = advice(input, &what);
        error
    }
}

fn quote(input: Input, token: &Token) -> String {
    match token.symbol {
        word::LINE_END | word::TEXT_END | word::CALL => input.text(token).into(),
        _ if token.class == Class::String => "a string".into(),
        _ => format!("`{}`", input.text(token)),
    }
}

/// `name(` where no rule takes it.
fn unknown_call(input: Input) -> Option<Diagnostic> {
    let callee = input.previous();
    if input.symbol() != word::OPEN || !callee.is_name() {
        return None;
    }
    let (name, context) = (input.text(callee), input.context);
    let error =
        Diagnostic::error(format!("cannot find an inline or macro `{name}`")).at(callee.span);
    let inlines = context
        .inlines
        .iter()
        .map(|&inline| &context.symbols[inline]);
    Some(if context.inlines.contains(&callee.symbol) {
        error.help("an inline must be defined before the process that calls it")
    } else if context
        .proctypes
        .is_some_and(|all| all.contains_key(&callee.symbol))
    {
        error.help(format!("a process is started with `run {name}(...)`"))
    } else if let Some(advice) = foreign_word(name) {
        error.help(advice)
    } else {
        error.suggest(closest(name, inlines.chain(Symbol::keywords())))
    })
}

/// Promela's form of what other languages write with this word.
fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "while" => "a loop is written `do :: condition -> ... :: else -> break od`",
        "and" | "or" | "not" => "the logical operators are `&&`, `||` and `!`",
        "const" => "a constant is written `#define NAME 3`",
        "enum" => "names for values are declared as `mtype = { red, green }`",
        "struct" => "a record is declared as `typedef Name { byte field }`",
        "G" | "F" | "GF" | "FG" => "in a formula, write `[]` for G and `<>` for F",
        _ => return None,
    })
}

/// The usual causes, most of them habits from C.
fn advice(input: Input, expected: &str) -> Option<String> {
    let (before, found) = (input.previous(), input.peek(0));
    let is_operator = |token: &Token| BinaryOp::spelt(token.symbol).is_some();
    let advice = match found.symbol {
        word::ASSIGN if is_operator(before) && found.gap == Gap::None => {
            return Some(format!(
                "there is no `{0}=`; write `x = x {0} y`",
                input.text(before)
            ));
        }
        _ if is_macro_punctuation(input) => {
            "a macro is written `#define NAME 3`, with no `=` or `;`"
        }
        word::ASSIGN if input.peek(1).symbol == word::GREATER => {
            "an implication is written `->`, and a comparison `>=`"
        }
        word::ASSIGN if matches!(expected, "`)`" | "`;`" | "`}`") => "a comparison is written `==`",
        word::OPEN if before.symbol == word::INIT => {
            "`init` has no parameters: write `init { ... }`"
        }
        word::OF => "a channel is declared as `chan name = [2] of { byte }`",
        word::OPEN_BRACKET if super::declaration::is_type(before.symbol) => {
            "an array's length follows its name, as in `byte name[3]`"
        }
        word::INCREMENT | word::DECREMENT => {
            "`++` and `--` are statements, written after their variable"
        }
        word::QUERY if matches!(expected, "`)`" | "`;`") => {
            "a conditional expression is written `(condition -> a : b)`"
        }
        word::CALL => "an inline is a statement, or the whole right side of an assignment",
        word::OPEN_BRACKET if before.symbol == word::CLOSE_BRACKET => {
            "an array has one dimension; for more, use an array of a typedef that holds an array"
        }
        _ if expected == "`::`" => {
            "each option starts with `::`, as in `if :: x > 0 -> ... :: else -> ... fi`"
        }
        symbol if before.symbol == word::COMMA && super::declaration::is_type(symbol) => {
            "declarations are separated by `;`, in a parameter list too"
        }
        _ if expected == "a name" && found.symbol.is_keyword() => {
            return Some(format!("`{}` is a keyword", input.text(found)));
        }
        _ => {
            let mut recent = input.context.tokens.iter().take(input.at + 1).rev().take(3);
            if let Some(advice) = recent.find_map(|token| foreign_word(input.text(token))) {
                return Some(advice.into());
            }
            let mut names = [found, before].into_iter().filter(|token| token.is_name());
            let meant = names.find_map(|name| {
                let name = input.text(name);
                closest(name, Symbol::keywords()).filter(|_| name.len() > 3)
            });
            return meant.map(|meant| format!("did you mean `{meant}`?"));
        }
    };
    Some(advice.into())
}

/// Whether a macro starts with this `=`, or ends with this `;`.
fn is_macro_punctuation(input: Input) -> bool {
    let found = input.peek(0);
    let outside = match found.symbol {
        word::ASSIGN => input.previous(),
        word::SEMICOLON => input.peek(1),
        _ => return false,
    };
    found.span.expansion.is_some() && outside.span.expansion.is_none()
}
