//! Static analyses. Each errs towards doing nothing.

mod constants;
mod effort;
mod footprints;
mod graph;
mod independence;
mod judge;
mod liveness;
mod survey;
mod uses;

pub(crate) use constants::{Constants, operator};
pub(crate) use independence::Independence;
pub(crate) use liveness::Liveness;
pub use survey::{Survey, is_certain};
pub(crate) use uses::receives;
