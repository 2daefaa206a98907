//! Steps and states in the model's own words, ready for any kind of output.

mod state;
mod step;
mod wording;

pub(crate) use state::{Binding, StateView};
pub(crate) use step::{ActionView, StepView};
pub(crate) use wording::{Actor, Line, Wording, after, count, join_words, large_number, shorten};
