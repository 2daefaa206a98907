//! Accepting, fair cycles among the edges that a search has recorded.

mod components;
mod fairness;
mod graph;
mod lasso;
pub mod nested;
mod node;
mod node_set;
mod numbers;
mod product;
mod sets;
mod threads;

pub use fairness::{Duties, Obligations, StepSets, count_on, unit};
pub use graph::{Graph, GraphBatch, Tally};
pub use lasso::lassos;

use crate::Fairness;
use crate::context::{Context, Fallible};

/// Decides whether there is an accepting and fair cycle among the ids below `nodes`.
pub fn has_fair_cycle(context: Context, graph: &Graph, nodes: usize) -> Fallible<bool> {
    match graph.fairness {
        _ if !graph.has_accepting_edge() => Ok(false),
        Fairness::None | Fairness::Weak if !graph.renames && context.settings.tasks.is_empty() => {
            product::has_cycle(context, graph, nodes)
        }
        _ => Ok(components::fair_components(context, graph, nodes)?.count > 0),
    }
}
