//! Trails, explanations and reports for pml-check.

mod api;
mod json;
mod trail;
mod words;

pub use api::*;
pub use json::*;
pub use trail::*;
pub use words::*;
