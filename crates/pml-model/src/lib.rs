//! A Promela model with its names resolved and its control flow as graphs.

mod model;

pub use model::*;
