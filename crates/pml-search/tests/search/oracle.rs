//! Slow and plain answers about explicit graphs.

use crate::graph::{Edge, Graph};
use pml_search::*;
use pml_system::*;
use std::collections::{HashSet, VecDeque};

/// The distance of each node from `start` over the allowed edges.
fn distances(
    graph: &Graph,
    start: usize,
    allowed: impl Fn(usize, &Edge) -> bool,
) -> Vec<Option<usize>> {
    let mut distances = vec![None; graph.nodes.len()];
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((node, distance)) = queue.pop_front() {
        if distances[node].is_none() {
            distances[node] = Some(distance);
            let edges = graph.nodes[node]
                .edges
                .iter()
                .filter(|edge| allowed(node, edge));
            queue.extend(edges.map(|edge| (edge.target, distance + 1)));
        }
    }
    distances
}

/// Each reachable node and its depth.
pub fn reachable(graph: &Graph) -> Vec<(usize, usize)> {
    let depths = distances(graph, 0, |_, _| true).into_iter().enumerate();
    depths
        .filter_map(|(node, depth)| Some((node, depth?)))
        .collect()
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
                Fairness::Strong => !edges.iter().any(enabled),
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
    let nodes = || 0..graph.nodes.len();
    let sets = if fairness == Fairness::Strong { 16 } else { 1 };
    (0..sets).any(|idle: u64| {
        let allowed = |node: usize, edge: &Edge| {
            edge.flags.contains(Flags::CYCLIC) && graph.nodes[node].enabled & idle == 0
        };
        let reach: Vec<_> = nodes()
            .map(|node| distances(graph, node, allowed))
            .collect();
        reachable(graph).into_iter().any(|(root, _)| {
            let inside = |node: usize| reach[root][node].is_some() && reach[node][root].is_some();
            let edges: Vec<_> = (nodes().filter(|&node| inside(node)))
                .flat_map(|node| {
                    graph.nodes[node]
                        .edges
                        .iter()
                        .map(move |&edge| (node, edge))
                })
                .filter(|(node, edge)| allowed(*node, edge) && inside(edge.target))
                .collect();
            is_fair(graph, &edges, fairness)
        })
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
