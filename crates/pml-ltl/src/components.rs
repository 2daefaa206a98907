//! Strongly connected components.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// Components are numbered so that no edge leads to a higher one.
pub(crate) struct Components {
    /// Each state's component.
    pub of: Vec<usize>,
    pub members: Vec<Vec<usize>>,
}

impl Components {
    pub fn new<E: Iterator<Item = usize>>(states: usize, targets: impl Fn(usize) -> E) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(states, 4 * states);
        for _ in 0..states {
            graph.add_node(());
        }
        for source in 0..states {
            for target in targets(source).filter(|&target| target != source) {
                graph.add_edge(NodeIndex::new(source), NodeIndex::new(target), ());
            }
        }
        // Unlike petgraph's Tarjan, this does not recurse.
        let members: Vec<Vec<usize>> = kosaraju_scc(&graph)
            .into_iter()
            .map(|component| component.into_iter().map(NodeIndex::index).collect())
            .collect();
        let mut of = vec![0; states];
        for (component, states) in members.iter().enumerate() {
            for &state in states {
                of[state] = component;
            }
        }
        Components { of, members }
    }
}
