//! Fair accepting cycles, straight from the definitions, by splitting components (Emerson and Lei 1987).

use super::graph::Pids;
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use pml_engine::Fairness;

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// In the state that the edge leaves.
    pub enabled: Pids,
    pub movers: Pids,
    pub accepting: bool,
}

/// All edges must be reachable.
pub fn has_fair_cycle(edges: &[Edge], fairness: Fairness) -> bool {
    components(edges).into_iter().any(|mut inside| {
        let movers = inside.iter().fold(0, |all, it| all | it.movers);
        let neglected = |edge: &Edge| edge.enabled & !movers;
        inside.iter().any(|it| it.accepting)
            && match fairness {
                Fairness::None => true,
                Fairness::Weak => inside.iter().fold(Pids::MAX, |all, it| all & neglected(it)) == 0,
                Fairness::Strong => {
                    inside.iter().all(|it| neglected(it) == 0) || {
                        inside.retain(|it| neglected(it) == 0);
                        has_fair_cycle(&inside, fairness)
                    }
                }
            }
    })
}

/// The edges inside each strongly connected component.
pub fn components(edges: &[Edge]) -> Vec<Vec<Edge>> {
    let graph = DiGraph::<(), (), usize>::from_edges(edges.iter().map(|it| (it.from, it.to)));
    let nodes = kosaraju_scc(&graph);
    let mut component_of = vec![0; graph.node_count()];
    for (number, nodes) in nodes.iter().enumerate() {
        nodes
            .iter()
            .for_each(|node| component_of[node.index()] = number);
    }
    let mut inside = vec![Vec::new(); nodes.len()];
    for edge in edges
        .iter()
        .filter(|it| component_of[it.from] == component_of[it.to])
    {
        inside[component_of[edge.from]].push(*edge);
    }
    inside
}
