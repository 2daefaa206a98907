//! A Promela model with its names resolved and its control flow as graphs.
//!
//! `load` reads a model. `resolve` gives each name its meaning and makes a control-flow graph of
//! each body; `flow` turns that into locations and transitions. `meaningless` refuses questions that
//! cannot mean what they say, `lints` warns of doubtful ones, and `text` shows the result to people.
//! `examine` runs the same stages for an editor.

mod examine;
mod flow;
mod lints;
mod load;
mod meaningless;
mod model;
mod resolve;
mod text;
mod watch;

pub use examine::{Examination, evaluate_constant, examine, expand_macros};
pub use load::{Input, Loaded, Query, STACK_SIZE, load, parse_formula};
pub use model::*;
pub use pml_source::Refusal;
pub use watch::Watch;
