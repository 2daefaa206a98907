//! The event being monitored. However many obligations test it, each shape is tried only once.

use super::{Json, Position};
use crate::program::{Program, ShapeId};
use serde::Serialize;
use std::{fmt, rc::Rc};

/// Events are quoted up to this many bytes, which bounds the memory that an open value keeps.
const QUOTED_BYTES: usize = 400;

/// An event of the trace, as an explanation quotes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct QuotedEvent {
    /// From 1.
    pub number: u64,
    /// If it came from a log.
    pub line: Option<u64>,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Event {
    pub json: Json,
    seen: QuotedEvent,
    shared: Option<Rc<QuotedEvent>>,
    /// By shape: the number of the event last tried, and where in `holes` its match starts.
    tried: Vec<(u64, Option<usize>)>,
    holes: Vec<Position>,
}

/// The start of `text`, if it is long.
pub fn quote(text: &str, into: &mut String) {
    into.push_str(&text[..text.floor_char_boundary(QUOTED_BYTES)]);
    if text.len() > QUOTED_BYTES {
        into.push_str("...");
    }
}

impl fmt::Display for QuotedEvent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { number, line, text } = self;
        match line {
            Some(line) => write!(f, "event {number}, line {line}: {text}"),
            None => write!(f, "event {number}: {text}"),
        }
    }
}

impl Event {
    /// Takes what is now in `json` as the next event.
    pub fn advance(&mut self, text: &str, line: Option<u64>) {
        self.seen.number += 1;
        self.seen.line = line;
        self.seen.text.clear();
        quote(text, &mut self.seen.text);
        self.shared = None;
        self.holes.clear();
    }

    pub fn quoted(&self) -> &QuotedEvent {
        &self.seen
    }

    pub fn shared_quoted(&mut self) -> Rc<QuotedEvent> {
        (self
            .shared
            .get_or_insert_with(|| Rc::new(self.seen.clone())))
        .clone()
    }

    /// If the event fits `shape`, the number to give [`Self::hole`] for its first hole.
    #[inline]
    pub fn fit(&mut self, program: &Program, shape: ShapeId) -> Option<usize> {
        match self.tried.get(shape.0 as usize) {
            Some(&(number, start)) if number == self.seen.number => start,
            _ => self.try_shape(program, shape),
        }
    }

    fn try_shape(&mut self, program: &Program, shape: ShapeId) -> Option<usize> {
        let start = self.holes.len();
        let start = (self.json.fits(0, &program[shape], &mut self.holes)).then_some(start);
        self.tried.resize(program.shapes.len(), (0, None));
        self.tried[shape.0 as usize] = (self.seen.number, start);
        start
    }

    pub fn hole(&self, number: usize) -> Position {
        self.holes[number]
    }
}
