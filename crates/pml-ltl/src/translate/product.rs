//! Two graphs that read the same word side by side.

use super::budget::{ALLOCATION, Result};
use super::graph::{Arc, Cycles, Graph};
use super::guards::{Guard, Guards};
use super::numbering::Numbering;
use crate::components::Components;

pub struct Product {
    pub graph: Graph,
    /// For each state, those of the two graphs.
    pub pairs: Numbering<(usize, usize)>,
    pub components: Components,
    /// For each component, whether it has a cycle that both graphs accept.
    pub accepting: Vec<bool>,
}

impl Product {
    /// The pairs of states reachable from `starts`. The first graph must be state-based.
    pub fn new(
        first: &Graph,
        second: &Graph,
        starts: impl IntoIterator<Item = (usize, usize)>,
        guards: &mut Guards,
    ) -> Result<Product> {
        let (graph, pairs) = Graph::explore(starts, |(a, b), pairs| {
            let (first, second) = (&first.states[a], &second.states[b]);
            guards.spend(2 * ALLOCATION + first.len() * second.len())?;
            let mut arcs = Vec::new();
            for a in first {
                for b in second {
                    let guard = guards.and(a.guard, b.guard)?;
                    if guard != Guard::FALSE {
                        guards.spend(16)?;
                        arcs.push(Arc {
                            target: pairs.number((a.target, b.target)),
                            owes: b.owes,
                            guard,
                        });
                    }
                }
            }
            Ok(arcs)
        })?;
        let (components, cycles) = graph.components(guards)?;
        let accepting = components
            .members
            .iter()
            .zip(cycles)
            .map(|(states, cycles)| {
                cycles == Cycles::SomeAccepting
                    && states
                        .iter()
                        .any(|&state| first.is_accepting(pairs[state].0))
            });
        let accepting = accepting.collect();
        Ok(Product {
            graph,
            pairs,
            components,
            accepting,
        })
    }
}

/// Whether a state-based graph and any other graph accept a common word.
pub fn intersect(first: &Graph, second: &Graph, guards: &mut Guards) -> Result<bool> {
    Ok(Product::new(first, second, [(0, 0)], guards)?
        .accepting
        .contains(&true))
}
