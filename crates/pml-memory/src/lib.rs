//! One limit on memory for everything that grows with a state space.
//!
//! An [`Array`] or a [`Stack`] charges a [`Budget`] by itself, and a [`Charge`] stands for any other
//! memory. Growth past the limit is an error, and never ends the process.

mod array;
mod budget;
mod mapping;
mod stack;
pub mod sync;

pub use array::{Array, HUGE_PAGE, Shrinking};
pub use budget::{Budget, Charge, OutOfMemory};
pub use stack::Stack;
