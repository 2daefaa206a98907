//! Runs pml-ir routines: interpreted at first, and compiled by Cranelift once they are hot.
//!
//! A [`Program`] is shared by all threads, and each thread has a [`Processor`].

mod abi;
mod compiler;
mod processor;
mod program;
mod translate;

pub use processor::{Host, Processor};
pub use program::{Execution, Program};
