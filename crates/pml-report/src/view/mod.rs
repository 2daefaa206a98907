//! Steps and states in the model's own words, ready for any kind of output.

mod brief;
mod state;
mod step;
mod watch;
mod wording;

pub(crate) use brief::STATEMENT_WIDTH;
pub(crate) use state::{Binding, StateView};
pub(crate) use step::{ActionView, Change, StepView};
pub(crate) use wording::{Actor, Line, Wording, after, count, join_words, large_number, shorten};
