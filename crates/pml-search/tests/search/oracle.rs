//! Slow and plain answers about explicit graphs.

use crate::graph::{Edge, Graph};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use pml_search::*;
use pml_system::*;
use std::collections::{HashSet, VecDeque};

/// Each reachable node and its depth.
pub fn reachable(graph: &Graph) -> Vec<(usize, usize)> {
    let (mut reached, mut seen) = (Vec::new(), vec![false; graph.nodes.len()]);
    let mut queue = VecDeque::from([(0, 0)]);
    while let Some((node, depth)) = queue.pop_front() {
        if !std::mem::replace(&mut seen[node], true) {
            reached.push((node, depth));
            queue.extend(
                graph.nodes[node]
                    .edges
                    .iter()
                    .map(|edge| (edge.target, depth + 1)),
            );
        }
    }
    reached
}

pub fn steps_to_goal(graph: &Graph, (node, depth): (usize, usize), goal: Goal) -> Option<usize> {
    let node = &graph.nodes[node];
    let extra = [node.here, node.next]
        .iter()
        .position(|goals| goals.contains(goal))?;
    Some(depth + extra)
}

/// Whether taking all of these edges for ever is accepting and fair.
pub fn is_fair(graph: &Graph, edges: &[(usize, Edge)], fairness: Fairness) -> bool {
    let satisfied = |process: u32| {
        let enabled = |(node, _): &(usize, Edge)| graph.nodes[*node].enabled >> process & 1 != 0;
        edges
            .iter()
            .any(|(_, edge)| edge.movers >> process & 1 != 0)
            || match fairness {
                Fairness::None => true,
                Fairness::Weak => !edges.iter().all(enabled),
                Fairness::Strong | Fairness::Statements => !edges.iter().any(enabled),
            }
    };
    edges
        .iter()
        .all(|(_, edge)| edge.flags.contains(Flags::CYCLIC))
        && edges
            .iter()
            .any(|(_, edge)| edge.flags.contains(Flags::ACCEPTING))
        && (0..4).all(satisfied)
}

/// Tries each component of the graph without the nodes that enable each set of processes.
pub fn has_cycle(graph: &Graph, fairness: Fairness) -> bool {
    let sets = if fairness == Fairness::Strong { 16 } else { 1 };
    let reachable = reachable(graph);
    (0..sets).any(|idle: u64| {
        let edges: Vec<_> = (reachable.iter())
            .filter(|&&(node, _)| graph.nodes[node].enabled & idle == 0)
            .flat_map(|&(node, _)| {
                graph.nodes[node]
                    .edges
                    .iter()
                    .map(move |&edge| (node, edge))
            })
            .filter(|(_, edge)| edge.flags.contains(Flags::CYCLIC))
            .collect();
        let pairs = edges.iter().map(|&(node, edge)| (node, edge.target));
        let components = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(pairs));
        let mut component = vec![0; graph.nodes.len()];
        for (number, nodes) in components.iter().enumerate() {
            nodes
                .iter()
                .for_each(|node| component[node.index()] = number);
        }
        let mut inside = vec![Vec::new(); components.len()];
        for (node, edge) in edges {
            if component[node] == component[edge.target] {
                inside[component[node]].push((node, edge));
            }
        }
        inside.iter().any(|edges| is_fair(graph, edges, fairness))
    })
}

/// The fewest steps in a lasso, by a search over all that fairness can depend on.
pub fn shortest_lasso(graph: &Graph, fairness: Fairness) -> Option<usize> {
    let from = |(entry, depth): (usize, usize)| {
        let mut seen = HashSet::new();
        let mut queue = VecDeque::from([(entry, Vec::new(), [0; 4])]);
        while let Some((node, walk, [flags, moved, enabled, disabled])) = queue.pop_front() {
            if node == entry && is_fair(graph, &walk, fairness) {
                return Some(depth + walk.len());
            }
            let here = graph.nodes[node].enabled;
            for &edge in graph.nodes[node]
                .edges
                .iter()
                .filter(|edge| edge.flags.contains(Flags::CYCLIC))
            {
                let facts = [
                    flags | u64::from(edge.flags.bits() & 3),
                    moved | edge.movers,
                    enabled | here,
                    disabled | !here,
                ];
                if seen.insert((edge.target, facts)) {
                    queue.push_back((edge.target, [&walk[..], &[(node, edge)]].concat(), facts));
                }
            }
        }
        None
    };
    reachable(graph).into_iter().filter_map(from).min()
}

/// The edges of a path from `node`, which is left at its end.
pub fn follow(graph: &Graph, node: &mut usize, path: &Path) -> Vec<(usize, Edge)> {
    let step = |&index: &u32| {
        let edge = graph.nodes[*node].edges[index as usize];
        (std::mem::replace(node, edge.target), edge)
    };
    path.iter().map(step).collect()
}

pub fn assert_real(graph: &Graph, lasso: &Lasso, fairness: Fairness) {
    let mut node = 0;
    follow(graph, &mut node, &lasso.stem);
    let entry = node;
    let cycle = follow(graph, &mut node, &lasso.cycle);
    assert_eq!(node, entry, "the cycle closes");
    assert!(is_fair(graph, &cycle, fairness));
}
