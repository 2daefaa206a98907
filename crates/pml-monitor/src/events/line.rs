//! One line of text as an event, whether a log holds it or a model prints it.

use super::{Event, event::quote};

/// Why a line is not an event.
pub struct Flaw {
    /// In bytes.
    pub offset: usize,
    /// It completes a sentence that starts with the line.
    pub problem: String,
}

/// A printed line that opens like an event, but is not one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("the printed line `{text}` {problem}")]
pub struct MalformedEvent {
    /// The line, cut short if it is long.
    pub text: String,
    /// Such as "is not JSON: trailing comma".
    pub problem: String,
}

impl MalformedEvent {
    pub(crate) fn new(line: &str, problem: String) -> Self {
        let mut text = String::new();
        quote(line.trim(), &mut text);
        Self { text, problem }
    }
}

/// What a printed line holds from its first visible character on.
pub fn visible(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Whether a printed line, or the start of one, is meant as an event.
pub fn opens_event(line: &str) -> bool {
    visible(line).starts_with('{')
}

impl Event {
    /// Takes `text`, which must be one JSON object, as the next event.
    pub fn read_line(&mut self, text: &str, line: Option<u64>) -> Result<(), Flaw> {
        if let Err(error) = self.json.read(text) {
            let message = error.to_string();
            let problem =
                match (message.rsplit_once(" at line ")).map_or(&*message, |parts| parts.0) {
                    _ if error.is_eof() => "the line ends before its value does",
                    "recursion limit exceeded" => "it is nested more than 127 deep",
                    problem => problem,
                };
            return Err(Flaw {
                offset: error.column().saturating_sub(1),
                problem: format!("is not JSON: {problem}"),
            });
        }
        if !self.json.is_object() {
            return Err(Flaw {
                offset: 0,
                problem: "is not an event: an event is a JSON object".to_owned(),
            });
        }
        self.advance(text.trim_ascii(), line);
        Ok(())
    }

    /// Takes a line of a model's output as the next event. False if it is other output.
    pub fn read_printed(&mut self, line: &str) -> Result<bool, MalformedEvent> {
        if !opens_event(line) {
            return Ok(false);
        }
        match self.read_line(visible(line).trim_ascii_end(), None) {
            Ok(()) => Ok(true),
            Err(flaw) => Err(MalformedEvent::new(line, flaw.problem)),
        }
    }
}
