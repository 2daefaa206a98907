//! Control flow, in two forms.
//!
//! A `Sketch` has one node for each statement and for each point where branches meet, in the order
//! written. `graph` keeps just the nodes at which a process can stand. The rules are those of SPIN's
//! verifier, so that a search without reductions counts the same states.

mod graph;
mod jumps;
mod sketch;

pub(crate) use graph::add_graph;
pub(crate) use sketch::{Context, Kind, Label, NodeId, Sketch, is_special};
