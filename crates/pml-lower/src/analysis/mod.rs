//! Static analyses. Each errs towards doing nothing.

mod aliases;
mod anonymity;
mod census;
mod constants;
mod effort;
mod facts;
mod graph;
mod independence;
mod liveness;
mod privacy;
mod roles;
mod tasks;
mod users;
mod uses;

pub(crate) use aliases::{Aliases, Holder};
pub(crate) use constants::{Constants, operator};
pub use facts::{Facts, is_certain};
pub(crate) use independence::{Independence, Need};
pub(crate) use liveness::Liveness;
pub(crate) use roles::Roles;
pub use tasks::{Followed, TaskTable};
pub(crate) use uses::receives;
