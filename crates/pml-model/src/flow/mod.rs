//! Control flow, in two forms.
//!
//! A `ControlFlowGraph` has one node for each statement and for each point where branches meet, in the order
//! written. `graph` keeps just the nodes at which a process can stand. The rules are those of SPIN's
//! verifier, so that a search without reductions counts the same states.

mod cfg;
mod graph;
mod jumps;

pub(crate) use cfg::{Context, ControlFlowGraph, Kind, Label, NodeId, is_special};
pub(crate) use graph::add_graph;
