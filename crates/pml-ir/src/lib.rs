//! The low-level code that a model's steps are lowered to, and its interpreter.
//!
//! A [`Routine`] reads one state and emits successors. It knows 32-bit integers, bytes of memory
//! and branches, and nothing of Promela.

mod access;
mod builder;
mod interpreter;
mod operator;
mod routine;
mod tidy;

pub use access::Access;
pub use builder::Builder;
pub use interpreter::{Machine, OUT_OF_RANGE, interpret};
pub use operator::Operator;
pub use pml_system::Width;
pub use routine::*;

/// The sizes of the memory that a library's routines work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    pub shape: pml_system::Shape,
    pub scratch_bytes: usize,
    pub routines: u32,
}

/// Numbered routines, each made when it is first called. Nothing trusts them: see [`Routine::fits`].
pub trait Library: Sync {
    /// What a routine tells its host, or asks of it.
    type Note: Send + Sync;

    fn dimensions(&self) -> Dimensions;
    fn routine(&self, id: RoutineId) -> (Routine, Vec<Self::Note>);
}
