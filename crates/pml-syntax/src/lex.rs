//! Splits text into tokens, as C's preprocessor does but with Promela's operators.

use crate::limits;
use crate::mistakes::Mistakes;
use crate::token::{Class, Gap, Symbols, Token, word};
use pml_source::{Diagnostic, FileId, Span};
use std::ops::Range;

pub(crate) fn lex(
    text: &str,
    file: FileId,
    symbols: &mut Symbols,
    mistakes: &mut Mistakes,
) -> Result<Vec<Token>, Diagnostic> {
    let mut scanner = Scanner::new(text);
    let mut tokens = Vec::with_capacity(text.len().min(limits::TOKENS) / 4);
    let mut budget = limits::Budget::default();
    for (class, gap, range) in &mut scanner {
        let span = Span::new(file, range.clone());
        budget.spend(1, span)?;
        let gap = if tokens.is_empty() { Gap::Line } else { gap };
        tokens.push(Token {
            symbol: match &text[range] {
                // SPIN reads this as an arrow, even in `x-->0`.
                "-->" => word::ARROW,
                spelling => symbols.intern(spelling),
            },
            class,
            gap,
            spent: false,
            span,
        });
    }
    if let Some(at) = scanner.open_comment {
        mistakes.report_unknown_text(
            Diagnostic::error("this comment is never closed")
                .label(Span::new(file, at..at + 2), "no `*/` follows"),
        );
    }
    Ok(tokens)
}

/// `text` with each run of spaces, line ends and comments made one space.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for (_, gap, range) in Scanner::new(text) {
        if gap != Gap::None && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&text[range]);
    }
    line
}

/// The characters that the inside of a string literal stands for.
pub fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        decoded.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(length) = continuation(rest.as_bytes()) {
            rest = &rest[length..];
            continue;
        }
        let mut after = rest[1..].chars();
        decoded.extend(after.next().map(escaped));
        rest = after.as_str();
    }
    decoded + rest
}

/// What a backslash makes of `c`. SPIN knows just these four escapes.
fn escaped(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'f' => '\x0c',
        other => other,
    }
}

/// The length of the backslash and line end that `rest` starts with.
fn continuation(rest: &[u8]) -> Option<usize> {
    let after = rest.strip_prefix(b"\\")?;
    let blanks = after
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    match after[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r' | b'\n', ..] => Some(blanks + 2),
        [] => Some(blanks + 1),
        _ => None,
    }
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    open_comment: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            open_comment: None,
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip_gap(&mut self) -> Gap {
        let (mut gap, mut continued) = (Gap::None, false);
        loop {
            let (length, kind) = match self.rest() {
                [b' ' | b'\t' | b'\x0b' | b'\x0c', ..] => (1, Gap::Space),
                [b'\n' | b'\r', ..] => (1, Gap::Line),
                rest @ [b'/', b'/', ..] => (line_length(rest), Gap::Space),
                [b'/', b'*', ..] => self.block_comment(),
                // SPIN ignores the `*/` that is left over when comments are nested.
                [b'*', b'/', after @ ..] if !matches!(after, [b'*' | b'/', ..]) => (2, Gap::Space),
                rest => match continuation(rest) {
                    Some(length) => {
                        continued = true;
                        (length, Gap::None)
                    }
                    // `cpp` starts a new line of output only at a token with space before it.
                    None if continued && gap == Gap::Space => return Gap::Break,
                    None => return gap,
                },
            };
            self.at += length;
            gap = gap.max(kind);
        }
    }

    fn block_comment(&mut self) -> (usize, Gap) {
        let inside = &self.text[self.at + 2..];
        match inside.find("*/") {
            Some(end) if inside[..end].contains('\n') => (end + 4, Gap::Break),
            Some(end) => (end + 4, Gap::Space),
            None => {
                self.open_comment = Some(self.at);
                (inside.len() + 2, Gap::Space)
            }
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Class, Gap, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let gap = self.skip_gap();
        let (start, rest) = (self.at, self.rest());
        let word = || {
            rest.iter()
                .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_')
                .count()
        };
        let found = match rest.first()? {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Some((Class::Word, word())),
            b'0'..=b'9' => Some((Class::Number, word())),
            b'"' => Some(quoted(rest, Class::String)),
            b'\'' => Some(quoted(rest, Class::Character)),
            _ => punctuation(rest).map(|length| (Class::Punctuation, length)),
        };
        let (class, length) = match found {
            Some(found) => found,
            None => (Class::Stray, self.text[start..].chars().next()?.len_utf8()),
        };
        self.at += length;
        Some((class, gap, start..self.at))
    }
}

fn line_length(rest: &[u8]) -> usize {
    let mut at = 0;
    while !matches!(rest.get(at), None | Some(b'\n' | b'\r')) {
        at += continuation(&rest[at..]).unwrap_or(1);
    }
    at
}

/// A literal that is not closed takes the rest of its line, as one stray token.
fn quoted(rest: &[u8], class: Class) -> (Class, usize) {
    let mut at = 1;
    loop {
        match rest.get(at) {
            None | Some(b'\n' | b'\r') => return (Class::Stray, at),
            Some(b'\\') => at += continuation(&rest[at..]).unwrap_or(2),
            Some(&byte) if byte == rest[0] => return (class, at + 1),
            Some(_) => at += 1,
        }
    }
}

fn punctuation(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'<' | b'-', b'-', b'>', ..] | [b'.', b'.', b'.', ..] => Some(3),
        [b'/', b'\\', ..] if continuation(&rest[1..]).is_none() => Some(2),
        [b'-' | b'<', b'>', ..]
        | [b'[', b']', ..]
        | [b'\\', b'/', ..]
        | [b'!' | b'<' | b'>', b'=', ..] => Some(2),
        [a, b, ..] if a == b && b":.#+-!?<>&|=".contains(a) => Some(2),
        [a, ..] if b"()[]{},;:.@#=+-*/%!?~<>&|^".contains(a) => Some(1),
        _ => None,
    }
}
