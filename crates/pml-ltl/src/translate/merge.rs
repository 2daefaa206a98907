//! Merges states that simulation cannot, by trying it.
//!
//! Gluing two states together can only add words. It has added none if the result still shares no
//! word with the automaton of the negated formula, and that takes one emptiness check.

use super::budget::Result;
use super::graph::{Graph, debts_of};
use super::guards::Guards;

/// The state-based `graph` with one pair of states glued, if some pair adds no word of `complement`.
pub fn merge_one_pair(
    graph: &Graph,
    complement: &Graph,
    guards: &mut Guards,
) -> Result<Option<Graph>> {
    for second in 1..graph.len() {
        for first in 0..second {
            let glued = glue(graph, first, second, guards)?;
            if !glued.intersects(complement, guards)? {
                return Ok(Some(glued));
            }
        }
    }
    Ok(None)
}

fn glue(graph: &Graph, first: usize, second: usize, guards: &mut Guards) -> Result<Graph> {
    let mut glued = graph.clone();
    glued.states[first].extend(&graph.states[second]);
    let owes = debts_of(graph.is_accepting(first) || graph.is_accepting(second));
    glued.states[first]
        .iter_mut()
        .for_each(|arc| arc.owes = owes);
    glued.redirected(guards, |state| {
        Some(if state == second { first } else { state })
    })
}
