//! The crate's tests, through its public interface.

mod formulas;
mod limits;
mod meaning;
mod printers;
mod sizes;
mod support;
