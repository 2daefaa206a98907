//! Streaming a log in JSON Lines: one event to a line.

use super::{Event, event::quote};
use crate::LogError;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use pml_source::printable;
use std::io::{BufRead, BufReader, Read};

const MAX_LINE_BYTES: usize = 16 << 20;

/// A line of a log that is not one JSON object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} {problem}")]
pub struct BadLine {
    pub line: u64,
    pub column: usize,
    pub problem: String,
    /// The line, cut short if it is long.
    pub text: String,
}

impl BadLine {
    /// The text for a terminal, laid out like an error in a specification.
    pub fn render(&self, file: &str) -> String {
        let Self {
            line,
            column,
            problem,
            text,
        } = self;
        let margin = " ".repeat(line.to_string().len());
        let mut shown =
            format!("error: line {line} {problem}\n{margin}--> {file}:{line}:{column}\n");
        shown += &format!("{margin} |\n{line} | {text}");
        if *column <= text.chars().count() {
            let before: String = text.chars().take(column - 1).collect();
            let indent = " ".repeat(printable(&before).chars().count());
            shown += &format!("\n{margin} | {indent}^");
        }
        printable(&shown).into_owned()
    }
}

pub struct Log<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    bytes: Vec<u8>,
    line: u64,
}

impl<R: Read> Log<R> {
    pub fn new(reader: R) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoded = decoder.utf8_passthru(true).strip_bom(true).build(reader);
        Self {
            reader: BufReader::with_capacity(1 << 16, decoded),
            bytes: Vec::new(),
            line: 0,
        }
    }

    /// Reads the next event into `event`, waiting for no more than its line. False at the end.
    pub fn next(&mut self, event: &mut Event) -> Result<bool, LogError> {
        loop {
            self.bytes.clear();
            let mut limited = (&mut self.reader).take(MAX_LINE_BYTES as u64 + 1);
            if limited.read_until(b'\n', &mut self.bytes)? == 0 {
                return Ok(false);
            }
            self.line += 1;
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(self.bad(0, format!("is longer than {} MB", MAX_LINE_BYTES >> 20)));
            }
            let text = str::from_utf8(self.bytes.trim_ascii_end())
                .map_err(|error| self.bad(error.valid_up_to(), "is not UTF-8".to_owned()))?;
            if text.is_empty() {
                continue;
            }
            return match event.read_line(text, Some(self.line)) {
                Ok(()) => Ok(true),
                Err(flaw) => Err(self.bad(flaw.offset, flaw.problem)),
            };
        }
    }

    fn bad(&self, offset: usize, problem: String) -> LogError {
        let mut text = String::new();
        quote(
            &String::from_utf8_lossy(self.bytes.trim_ascii_end()),
            &mut text,
        );
        LogError::BadLine(BadLine {
            line: self.line,
            column: String::from_utf8_lossy(&self.bytes[..offset])
                .chars()
                .count()
                + 1,
            problem,
            text: text.replace('\t', " "),
        })
    }
}
