//! Looks for wrong verdicts on random models.
//!
//! - `generate`: a model and its properties, from a seed.
//! - `oracle`: the answers, from an explicit graph, with no reduction and none of the search's code.
//! - `compare`: holds every way of running the engine to the oracle, and to each other.
//! - `shrink`: cuts a model down to what a disagreement needs.

mod compare;
mod generate;
mod oracle;
mod shrink;

pub use compare::{Disagreement, Tally, compare};
pub use generate::{Dialect, generate};
pub use shrink::shrink;
