//! Static analyses. Each errs towards doing nothing.

mod constants;
mod effort;
mod facts;
mod graph;
mod independence;
mod liveness;
mod privacy;
mod users;
mod uses;

pub(crate) use constants::{Constants, operator};
pub use facts::{Facts, is_certain};
pub(crate) use independence::Independence;
pub(crate) use liveness::Liveness;
pub(crate) use uses::receives;
