//! Bounds on a translation's time and memory.
//!
//! Work is counted rather than timed, so the result never depends on the machine. A unit stands
//! for a few nanoseconds.

use std::sync::atomic::{AtomicBool, Ordering};

/// The most states that an automaton, or any step towards it, may have.
pub const MAX_STATES: usize = 100_000;
/// The deepest nesting of operators.
pub const MAX_DEPTH: usize = 5_000;
/// The most distinct propositions.
pub const MAX_PROPOSITIONS: usize = 10_000;
/// The work allowed for the steps that cannot be left out.
pub const MAX_WORK: usize = 330_000_000;
/// The most memory that a unit of work takes.
pub const BYTES_OF_WORK: usize = 2;
/// The work of making something on the heap, or of an entry in a hash table.
pub const ALLOCATION: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TranslationError {
    #[error("the formula's translation was stopped")]
    Stopped,
    #[error("the formula is too large to translate")]
    TooLarge,
    #[error("there is too little memory to translate the formula")]
    OutOfMemory,
}

pub type Result<T> = std::result::Result<T, TranslationError>;

pub struct Budget<'a> {
    pub left: usize,
    stop: &'a AtomicBool,
}

impl<'a> Budget<'a> {
    pub fn new(work: usize, stop: &'a AtomicBool) -> Self {
        Budget { left: work, stop }
    }

    pub fn spend(&mut self, work: usize) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(TranslationError::Stopped);
        }
        self.left = self
            .left
            .checked_sub(work)
            .ok_or(TranslationError::TooLarge)?;
        Ok(())
    }
}

pub fn within(size: usize, limit: usize) -> Result<()> {
    if size <= limit {
        Ok(())
    } else {
        Err(TranslationError::TooLarge)
    }
}
