//! Runs pml-ir routines: interpreted at first, and compiled by Cranelift once they are hot.
//!
//! A [`Program`] is shared by all threads, and each thread has a [`Processor`].
//!
//! No routine and no state can make it touch memory that is not its own. A routine is checked
//! against its library's dimensions before it first runs, and every index is checked as it is used.

mod abi;
#[cfg(feature = "compiler")]
mod compiler;
mod processor;
mod program;
mod watch;

pub use processor::{Host, Processor};
pub use program::{Execution, Program};
pub use watch::Watch;
