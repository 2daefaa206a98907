//! A Promela model with its names resolved and its control flow as graphs.
//!
//! `load` reads a model. `resolve` gives each name its meaning and sketches each body as nodes;
//! `flow` turns the nodes into locations and transitions; `text` shows the result to people.

mod doubts;
mod flow;
mod load;
mod model;
mod resolve;
mod text;

pub use load::{Input, Loaded, Query, STACK_SIZE, load, parse_formula};
pub use model::*;
pub use pml_source::Refusal;
