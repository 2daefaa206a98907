//! Every state of a small model, by a plain breadth-first search that shares nothing with the real ones.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;

/// A state `S`, such as a [`Snapshot`](super::Snapshot), with its edges, labelled `L`.
pub struct Node<S, L> {
    pub state: S,
    pub depth: usize,
    /// Each with the number of its target, unless it ends the run.
    pub edges: Vec<(L, Option<usize>)>,
}

/// The states that `expand` reaches from `start`, in breadth-first order. The error is the first that
/// `expand` gives, or `too_many` once there are more states than `most`.
pub fn enumerate_states<S: Clone + Eq + Hash, L, E>(
    start: S,
    (most, too_many): (usize, E),
    mut expand: impl FnMut(&S) -> Result<Vec<(L, Option<S>)>, E>,
) -> Result<Vec<Node<S, L>>, E> {
    let mut numbers = IndexSet::<S, FxBuildHasher>::from_iter([start]);
    let (mut nodes, mut depths) = (Vec::new(), vec![0]);
    while let Some(state) = numbers.get_index(nodes.len()).cloned() {
        let mut number = |target| numbers.insert_full(target).0;
        let edges = expand(&state)?.into_iter();
        let edges = edges
            .map(|(label, target)| (label, target.map(&mut number)))
            .collect();
        if numbers.len() > most {
            return Err(too_many);
        }
        let depth = depths[nodes.len()];
        depths.resize(numbers.len(), depth + 1);
        nodes.push(Node {
            state,
            depth,
            edges,
        });
    }
    Ok(nodes)
}
