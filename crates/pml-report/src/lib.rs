//! Trails, explanations and reports for pml-check.

mod api;

pub use api::*;
