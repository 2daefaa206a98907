//! The low-level code that a model's steps are lowered to, and its interpreter.
//!
//! A [`Routine`] reads one state and emits successors. It knows 32-bit integers, bytes of memory
//! and branches, and nothing of Promela.

mod builder;
mod interpreter;
mod operator;
mod routine;
mod tidy;

pub use builder::Builder;
pub use interpreter::{Machine, interpret};
pub use operator::Operator;
pub use routine::*;

/// The sizes of the memory that a library's routines work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    pub state_words: usize,
    /// A state, the flag word of [`Instruction::Emit`], and any words that the caller wants.
    pub record_words: usize,
    pub scratch_bytes: usize,
}

/// Numbered routines, each made when it is first called.
///
/// # Safety
/// Compiled code trusts the routines. On the all-zero state and on every state that they emit,
/// they must stay within the [`Dimensions`], call only routines that exist, never write the source
/// state, never divide by zero, and never emit while their source is a caller's target.
pub unsafe trait Library: Sync {
    /// What a routine tells its host, or asks of it.
    type Note: Send + Sync;

    fn dimensions(&self) -> Dimensions;
    fn routine_count(&self) -> u32;
    fn routine(&self, id: u32) -> (Routine, Vec<Self::Note>);
}
