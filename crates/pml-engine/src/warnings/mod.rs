//! Reasons to distrust a "holds". Each is a fact about the model, from a search that saw every state.
//!
//! - `coverage`: statements that no run reaches, leaves or executes without loss.
//! - `suspicion`, with `premises` and `reads`: how a check might hold vacuously.
//! - `vacuity`: decides those suspicions.

mod coverage;
mod premises;
mod reads;
mod suspicion;
mod vacuity;

pub use coverage::about_model;
pub use vacuity::Vacuity;
