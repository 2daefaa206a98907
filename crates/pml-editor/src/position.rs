//! Places as editors count them.

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use std::path::PathBuf;

/// Both count from 0, and the column counts UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    /// As `Files::resolve` gives it.
    pub path: PathBuf,
    pub range: Range,
}

/// Converts between one text's byte offsets and its positions.
pub(crate) struct Lines(LineIndex);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(LineIndex::new(text))
    }

    fn position(&self, offset: usize) -> Position {
        let narrow = self.0.try_line_col(TextSize::new(offset as u32));
        let wide = narrow.and_then(|narrow| self.0.to_wide(WideEncoding::Utf16, narrow));
        wide.map_or_else(Position::default, |wide| Position {
            line: wide.line,
            column: wide.col,
        })
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }

    /// A column past the end of its line means that end.
    pub fn offset(&self, text: &str, Position { line, column }: Position) -> Option<usize> {
        let bytes = std::ops::Range::<usize>::from(self.0.line(line)?);
        let length = text[bytes.clone()].trim_end_matches('\n').len();
        let col = column.min(length as u32);
        let narrow = (self.0).to_utf8(WideEncoding::Utf16, WideLineCol { line, col })?;
        Some(text.floor_char_boundary(bytes.start + length.min(narrow.col as usize)))
    }
}
