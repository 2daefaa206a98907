//! Lines that a step has begun to print and not yet ended.

use super::NoSuccessor;
use crate::events::{MalformedEvent, opens_event, visible};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// The bit of a state's number that says that a line is open. Numbers stay below twice this.
pub const OPEN_LINE: u32 = 1 << 30;

const MAX_LINE_BYTES: usize = 64 << 10;
const MAX_BYTES: usize = 96 << 20;
/// What the table spends on a piece, beside its text.
const PIECE_BYTES: usize = 64;

/// A trie, so that a line printed in many pieces takes no more room than its text.
#[derive(Debug, Default)]
pub struct OpenLines {
    pieces: IndexSet<Piece, FxBuildHasher>,
    bytes: usize,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Piece {
    /// The state in which it was printed.
    after: u32,
    /// Of the line so far.
    length: u32,
    /// None stands for all of a line that is no event.
    text: Option<Box<str>>,
}

impl OpenLines {
    fn last_piece(&self, state: u32) -> Option<&Piece> {
        (state & OPEN_LINE != 0).then(|| &self.pieces[(state ^ OPEN_LINE) as usize])
    }

    /// The state in which the open line began, and the line, unless it is known to be no event.
    pub fn line(&self, mut state: u32) -> (u32, Option<String>) {
        let mut texts = Vec::new();
        while let Some(piece) = self.last_piece(state) {
            texts.push(piece.text.as_deref());
            state = piece.after;
        }
        (state, texts.into_iter().rev().collect())
    }

    /// The state after `text`, which holds no line feed.
    pub fn extend(&mut self, state: u32, text: &str) -> Result<u32, NoSuccessor> {
        let (before, text) = match self.last_piece(state) {
            Some(last) if last.text.is_none() => return Ok(state),
            Some(last) => (last.length as usize, text),
            None => (0, visible(text)),
        };
        if text.is_empty() {
            return Ok(state);
        }
        let text = (before > 0 || opens_event(text)).then_some(text);
        let added = text.map_or(0, str::len);
        if before + added > MAX_LINE_BYTES {
            let line = self.line(state).1.unwrap_or_default() + text.unwrap_or_default();
            let problem = format!("is still unfinished after {} KB", MAX_LINE_BYTES >> 10);
            return Err(MalformedEvent::new(&line, problem).into());
        }
        let piece = Piece {
            after: state,
            length: (before + added) as u32,
            text: text.map(Box::from),
        };
        if !self.pieces.contains(&piece) {
            if self.bytes + added + PIECE_BYTES > MAX_BYTES {
                return Err(NoSuccessor::TooManyStates);
            }
            self.bytes += added + PIECE_BYTES;
        }
        Ok(self.pieces.insert_full(piece).0 as u32 | OPEN_LINE)
    }
}
