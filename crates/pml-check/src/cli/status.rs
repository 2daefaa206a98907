//! How a command ends.

use super::terminal;
use pml_check::Error;

/// In rising order of precedence, for a command that has several results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Incomplete,
    Violated,
    BadInput,
}

impl Status {
    /// Of another process.
    pub fn from_code(code: u8) -> Self {
        let all = [Status::Success, Status::Violated, Status::BadInput];
        (all.into_iter().find(|it| it.code() == code)).unwrap_or(Status::Incomplete)
    }

    pub fn code(self) -> u8 {
        match self {
            Status::Success => 0,
            Status::Violated => 1,
            Status::BadInput => 2,
            Status::Incomplete => 3,
        }
    }
}

pub fn fail(error: &Error) -> Status {
    terminal::log(&error.render(true));
    Status::BadInput
}
