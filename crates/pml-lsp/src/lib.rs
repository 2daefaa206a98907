//! The Language Server Protocol, on top of `pml-editor`.
//!
//! This crate does not know how to check a model. For each check it starts a *worker*, a process
//! that the caller names and that answers through [`work`]. So a check can always be stopped, gives
//! all its memory back, and cannot take the server down.

mod checks;
mod client;
mod convert;
mod queries;
mod server;
mod worker;

pub use pml_editor::Check;
pub use server::serve;
pub use worker::{Fairness, Job, Mark, Report, work};
