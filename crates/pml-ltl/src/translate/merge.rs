//! Merges states that simulation cannot, by trying it.
//!
//! Gluing two states together can only add words. It has added none if the result still shares no
//! word with the automaton of the negated formula, and that takes one emptiness check.

use bit_set::BitSet;

use super::budget::{ALLOCATION, Result};
use super::graph::{Graph, debts_of};
use super::guards::Guards;
use super::product::{Product, intersect};

/// The state-based `graph` with one pair of states glued, if some pair adds no word of `complement`.
pub fn merge_one_pair(
    graph: &Graph,
    complement: &Graph,
    guards: &mut Guards,
) -> Result<Option<Graph>> {
    let contexts = contexts(graph, complement, guards)?;
    // Most pairs fail on a run that comes in by one state and leaves by the other just once.
    let may_leave_by = |a: usize, b: usize| {
        contexts[a]
            .arrives_with
            .is_disjoint(&contexts[b].accepts_with)
    };
    for second in 1..graph.len() {
        guards.spend(second * (2 + complement.len() / 32))?;
        for first in
            (0..second).filter(|&first| may_leave_by(first, second) && may_leave_by(second, first))
        {
            let glued = glue(graph, first, second, guards)?;
            if !intersect(&glued, complement, guards)? {
                return Ok(Some(glued));
            }
        }
    }
    Ok(None)
}

/// How a state relates to the states of the complement.
#[derive(Clone, Default)]
struct Context {
    /// Those that some word leads to along with it.
    arrives_with: BitSet,
    /// Those with which it accepts a common word.
    accepts_with: BitSet,
}

fn contexts(graph: &Graph, complement: &Graph, guards: &mut Guards) -> Result<Vec<Context>> {
    guards.spend(ALLOCATION * graph.len() * complement.len())?;
    let every_pair =
        (0..graph.len()).flat_map(|own| (0..complement.len()).map(move |other| (own, other)));
    let Product {
        graph: product,
        pairs,
        components,
        accepting,
    } = Product::new(graph, complement, every_pair, guards)?;
    let accepts = product.leading_to(&components, accepting);
    let mut reachable = vec![false; accepts.len()];
    reachable[components.of[0]] = true;
    let mut contexts = vec![Context::default(); graph.len()];
    for (component, states) in components.members.iter().enumerate().rev() {
        for &state in states {
            let (own, other) = pairs[state];
            if accepts[component] {
                contexts[own].accepts_with.insert(other);
            }
            if reachable[component] {
                contexts[own].arrives_with.insert(other);
                product.states[state]
                    .iter()
                    .for_each(|arc| reachable[components.of[arc.target]] = true);
            }
        }
    }
    Ok(contexts)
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
