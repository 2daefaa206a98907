//! One file's text as it is written, with its comments and directives, for editors.

use crate::lex::Scanner;
use crate::token::{Class, Gap, Symbol};
use rustc_hash::FxHashSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Name,
    Keyword,
    /// The `#` that opens a line, and the word after it.
    Directive,
    Number,
    /// Also a character constant.
    String,
    /// It may span lines, and hold several comments.
    Comment,
    Punctuation,
}

pub fn lexemes(text: &str) -> Vec<(Lexeme, Range<usize>)> {
    let keywords: FxHashSet<_> = Symbol::keywords().collect();
    let comment = |gap: Range<usize>| {
        let start = gap.start + text[gap.clone()].find('/')?;
        let length = text[start..gap.end].trim_end().len();
        Some((Lexeme::Comment, start..start + length))
    };
    let (mut found, mut end, mut follows_hash) = (Vec::new(), 0, false);
    for (class, gap, range) in Scanner::new(text) {
        found.extend(comment(end..range.start));
        let spelling = &text[range.clone()];
        let is_hash = spelling == "#" && (end == 0 || gap == Gap::Line);
        let lexeme = match class {
            _ if is_hash => Lexeme::Directive,
            Class::Word if follows_hash && gap != Gap::Line => Lexeme::Directive,
            Class::Word if keywords.contains(spelling) => Lexeme::Keyword,
            Class::Word => Lexeme::Name,
            Class::Number => Lexeme::Number,
            Class::String | Class::Character => Lexeme::String,
            Class::Stray if spelling.starts_with(['"', '\'']) => Lexeme::String,
            Class::Punctuation | Class::Stray => Lexeme::Punctuation,
        };
        (end, follows_hash) = (range.end, is_hash);
        found.push((lexeme, range));
    }
    found.extend(comment(end..text.len()));
    found
}
