//! Words and symbols, and the record of how far parsing got, from which errors are made.

use super::{MAX_NESTING, Name};
use crate::{
    data::{Number, Value},
    with_stack,
};
use nom::{
    IResult, Parser as _,
    branch::alt,
    bytes::complete::{tag, take_till, take_while, take_while_m_n, take_while1},
    character::complete::{anychar, char, digit1, none_of, one_of, satisfy},
    combinator::{opt, recognize},
    multi::{fold_many0, many0_count},
    sequence::preceded,
};
use pml_source::{Diagnostic, FileId, Span};
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};

/// Errors carry nothing: the parser remembers the one that got farthest.
pub type Parsed<'a, T> = IResult<&'a str, T, ()>;

const KEYWORDS: [&str; 12] = [
    "all", "else", "empty", "false", "if", "let", "matches", "not", "null", "true", "var", "with",
];

#[derive(Clone, Copy)]
enum Problem {
    Expected(&'static str),
    ExpectedSymbol(&'static str),
    TooDeep,
    BadEscape,
}

pub struct Parser<'a> {
    text: &'a str,
    file: FileId,
    farthest: Cell<Option<(&'a str, Problem)>>,
    depth: Cell<usize>,
    /// The event types, by name and arity, and the variables seen so far.
    pub event_types: RefCell<FxHashSet<(&'a str, usize)>>,
    pub variables: RefCell<FxHashSet<&'a str>>,
}

/// Skips spaces and comments.
pub fn skip(input: &str) -> &str {
    let comment = preceded(tag("//"), take_till(|c| c == '\n' || c == '\r'));
    let skipped: Parsed<_> =
        many0_count(alt((take_while1(char::is_whitespace), comment))).parse(input);
    skipped.map_or(input, |(rest, _)| rest)
}

pub fn symbol<'a>(text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    move |input| tag(text).parse(skip(input))
}

pub fn word(input: &str) -> Parsed<'_, &str> {
    let rest = take_while(|c: char| c.is_ascii_alphanumeric() || c == '_');
    recognize((satisfy(|c| c.is_ascii_alphabetic() || c == '_'), rest)).parse(skip(input))
}

pub fn keyword<'a>(text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    move |input| nom::combinator::verify(word, |found: &str| found == text).parse(input)
}

pub fn number(input: &str) -> Parsed<'_, Value> {
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let digits = recognize((digit1, opt((char('.'), digit1)), opt(exponent)));
    digits
        .map_opt(Number::parse)
        .map(Value::Number)
        .parse(skip(input))
}

/// What follows a backslash: an escape of JSON, or `'`.
fn unescape(input: &str) -> Parsed<'_, char> {
    let unit = || {
        let digits = take_while_m_n(4, 4, |c: char| c.is_ascii_hexdigit());
        preceded(char('u'), digits).map_res(|digits| u16::from_str_radix(digits, 16))
    };
    let single = unit().map_opt(|unit| char::from_u32(unit.into()));
    let surrogates = (unit(), preceded(char('\\'), unit()))
        .map_opt(|(high, low)| char::decode_utf16([high, low]).next()?.ok());
    let letter = anychar.map_opt(|c| match c {
        'b' => Some('\u{8}'),
        'f' => Some('\u{c}'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '\\' | '/' | '"' | '\'' => Some(c),
        _ => None,
    });
    alt((single, surrogates, letter)).parse(input)
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, file: FileId) -> Self {
        Self {
            text,
            file,
            farthest: Cell::new(None),
            depth: Cell::new(0),
            event_types: RefCell::new([("any", 0), ("none", 0)].into_iter().collect()),
            variables: RefCell::default(),
        }
    }

    /// From the first token of `input` up to `rest`.
    pub fn span(&self, input: &str, rest: &str) -> Span {
        let offset = |tail: &str| self.text.len() - tail.len();
        Span::new(self.file, offset(skip(input))..offset(rest))
    }

    fn note(&self, input: &'a str, problem: Problem) {
        let at = skip(input);
        if (self.farthest.get()).is_none_or(|(known, _)| at.len() <= known.len()) {
            self.farthest.set(Some((at, problem)));
        }
    }

    pub fn expected<T>(&self, what: &'static str, input: &'a str) -> Parsed<'a, T> {
        self.note(input, Problem::Expected(what));
        Err(nom::Err::Error(()))
    }

    /// A symbol or keyword that has to come next.
    pub fn require(&self, text: &'static str) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
        move |input| {
            let token = if word(text).is_ok() {
                keyword(text)(input)
            } else {
                symbol(text)(input)
            };
            token.inspect_err(|_| self.note(input, Problem::ExpectedSymbol(text)))
        }
    }

    /// Parses something that sits `levels` deeper in the tree.
    pub fn nested<T>(
        &self,
        levels: usize,
        input: &'a str,
        parse: impl FnOnce(&'a str) -> Parsed<'a, T>,
    ) -> Parsed<'a, T> {
        let depth = self.depth.get();
        if depth + levels > MAX_NESTING {
            self.farthest.set(Some((skip(input), Problem::TooDeep)));
            return Err(nom::Err::Failure(()));
        }
        self.depth.set(depth + levels);
        let parsed = with_stack(|| parse(input));
        self.depth.set(depth);
        parsed
    }

    /// One or more items with `separator` between them.
    pub fn separated<T>(
        &self,
        separator: &'static str,
        mut input: &'a str,
        item: impl Fn(&'a str) -> Parsed<'a, T>,
    ) -> Parsed<'a, Vec<T>> {
        let mut items = Vec::new();
        loop {
            let (rest, next) = item(input)?;
            items.push(next);
            match symbol(separator)(rest) {
                Ok((after, _)) => input = after,
                Err(_) => return Ok((rest, items)),
            }
        }
    }

    fn name(&self, input: &'a str, initial: fn(char) -> bool) -> Parsed<'a, Name<'a>> {
        let is_name = |text: &str| text.starts_with(initial) && !KEYWORDS.contains(&text);
        let (rest, text) = nom::combinator::verify(word, is_name).parse(input)?;
        let span = self.span(input, rest);
        Ok((rest, Name { text, span }))
    }

    pub fn lower_name(&self, input: &'a str) -> Parsed<'a, Name<'a>> {
        self.name(input, char::is_lowercase)
    }

    pub fn upper_name(&self, input: &'a str) -> Parsed<'a, Name<'a>> {
        self.name(input, char::is_uppercase)
    }

    pub fn string(&self, input: &'a str) -> Parsed<'a, String> {
        let (rest, quote) = one_of("'\"").parse(skip(input))?;
        let escape = |input: &'a str| {
            let (after, _) = char('\\').parse(input)?;
            unescape(after).map_err(|_| {
                self.farthest.set(Some((input, Problem::BadEscape)));
                nom::Err::Failure(())
            })
        };
        let plain = none_of(if quote == '"' { "\"\r\n" } else { "'\r\n" });
        let push = |mut text: String, c| {
            text.push(c);
            text
        };
        let (rest, text) = fold_many0(alt((escape, plain)), String::new, push).parse(rest)?;
        match rest.strip_prefix(quote) {
            Some(rest) => Ok((rest, text)),
            None => {
                let problem = Problem::Expected("a string that is closed on its line");
                self.farthest.set(Some((skip(input), problem)));
                Err(nom::Err::Failure(()))
            }
        }
    }

    /// The error that got farthest, and the text from there on.
    pub fn take_error(&self, input: &'a str) -> (Diagnostic, &'a str) {
        let unknown = (skip(input), Problem::Expected("something else"));
        let (at, problem) = self.farthest.take().unwrap_or(unknown);
        let first = at.chars().next();
        let token = word(at).map_or(&at[..first.map_or(0, char::len_utf8)], |(_, word)| word);
        let (found, span) = match first {
            None => {
                let end = self.text.trim_end().len();
                ("the end".to_owned(), Span::new(self.file, end..end))
            }
            Some(c) if c.is_ascii() => (format!("`{token}`"), self.span(at, &at[token.len()..])),
            Some(c) => (
                format!("`{c}` (U+{:04X})", c as u32),
                self.span(at, &at[token.len()..]),
            ),
        };
        let error = Diagnostic::error(match problem {
            Problem::Expected(what) => format!("expected {what}, found {found}"),
            Problem::ExpectedSymbol(text) => format!("expected `{text}`, found {found}"),
            Problem::TooDeep => format!("this is nested more than {MAX_NESTING} deep"),
            Problem::BadEscape => "this is not an escape".to_owned(),
        });
        let help = match token {
            _ if matches!(problem, Problem::BadEscape) => Some(
                r"write `\\` for a backslash; the other escapes are `\'` and JSON's, such as `\n` and `\u00e9`",
            ),
            "‘" | "’" | "“" | "”" => Some("this is a typographic quote; write `'`"),
            "–" | "—" | "−" => Some("this is a typographic dash; write `-`"),
            "∧" => Some("write `/\\`"),
            "∨" => Some("write `\\/`"),
            "…" => Some("write `...`"),
            "=" | "matches" if matches!(problem, Problem::ExpectedSymbol(";")) => {
                Some("a `;` may be missing at the end of the line before")
            }
            _ => None,
        };
        let help = help.map(str::to_owned);
        (Diagnostic { help, ..error }.at(span), at)
    }
}
