//! Fair accepting cycles, straight from the definitions, by splitting components (Emerson and Lei 1987).

use super::graph::{Pids, Statements};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use pml_engine::Fairness;

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// In the state that the edge leaves.
    pub enabled: Pids,
    pub executable: Statements,
    pub movers: Pids,
    pub executed: Statements,
    pub accepting: bool,
}

/// Statements of one process, one of which a fair cycle must execute.
#[derive(Clone, Copy)]
pub struct Owed {
    pub statements: Statements,
    pub is_weak: bool,
}

/// All edges must be reachable.
pub fn has_fair_cycle(edges: &[Edge], fairness: Fairness, owed: &[Owed]) -> bool {
    components(edges).into_iter().any(|inside| {
        let (movers, executed) =
            (inside.iter()).fold((0, 0), |all, it| (all.0 | it.movers, all.1 | it.executed));
        let neglected = |edge: &Edge| edge.enabled & !movers;
        let starves = |edge: &Edge, it: &Owed| {
            it.statements & edge.executable != 0 && it.statements & executed == 0
        };
        let is_weakly_unfair = (fairness == Fairness::Weak
            && inside.iter().fold(Pids::MAX, |all, it| all & neglected(it)) != 0)
            || (owed.iter()).any(|it| it.is_weak && inside.iter().all(|edge| starves(edge, it)));
        let is_strongly_unfair = |edge: &Edge| {
            (matches!(fairness, Fairness::Strong | Fairness::Statements) && neglected(edge) != 0)
                || owed.iter().any(|it| !it.is_weak && starves(edge, it))
        };
        let rest = Vec::from_iter(inside.iter().copied().filter(|it| !is_strongly_unfair(it)));
        inside.iter().any(|it| it.accepting)
            && !is_weakly_unfair
            && (rest.len() == inside.len() || has_fair_cycle(&rest, fairness, owed))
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
