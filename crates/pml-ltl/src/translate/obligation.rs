//! The minimal weak deterministic automaton of an obligation property (Dax, Eisinger and Klaedtke,
//! "Mechanizing the powerset construction for restricted classes of ω-automata", 2007; Löding,
//! "Efficient minimization of deterministic weak ω-automata", 2001).
//!
//! The result accepts every word that the input does. It accepts no other exactly when the
//! language is an obligation, which the caller must check.

use bit_set::BitSet;

use super::budget::{ALLOCATION, Result, within};
use super::graph::{Arc, Cycles, Graph, debts_of, join_parallel};
use super::guards::{Guard, Guards};
use super::product::Product;
use super::prune::{Acceptance, prune};
use super::simulation::merge_bisimilar;

pub struct Deterministic {
    pub graph: Graph,
    /// The language is co-safety, and the input has an accepting state that is not universal, or
    /// on some word reaches its universal state later than this graph does.
    pub accepts_sooner: bool,
}

/// Gives up once the result is unlikely to be as small as the input.
pub fn determinize(graph: &Graph, guards: &mut Guards) -> Result<Deterministic> {
    let max_subsets = 64 + 8 * graph.len();
    let universal = graph.universal_state();
    let (mut subsets, keys) = Graph::explore([vec![0]], |subset, keys| {
        within(keys.keys().len(), max_subsets)?;
        let arcs = successors(graph, &subset, universal, guards)?.into_iter();
        join_parallel(
            arcs.map(|(guard, targets)| Arc {
                target: keys.number(targets),
                owes: 0,
                guard,
            })
            .collect(),
            guards,
        )
    })?;

    // A component is accepting if the input can accept while the subsets stay in it.
    let (components, cycles) = subsets.components(guards)?;
    let product = Product::new(&subsets, graph, [(0, 0)], guards)?;
    let accepting: BitSet = (product.components.members.iter().zip(product.accepting))
        .filter(|(_, accepting)| *accepting)
        .map(|(states, _)| components.of[product.pairs[states[0]].0])
        .collect();

    // Löding's normal form: a rank is odd if accepting, never rises along an arc, and is as low as
    // it can be. It settles the acceptance of the states on no cycle, so that equal languages mean
    // bisimilar states.
    let mut ranks = vec![0; cycles.len()];
    let mut may_reject = BitSet::new();
    for (component, states) in components.members.iter().enumerate() {
        let below = || {
            states
                .iter()
                .flat_map(|&state| &subsets.states[state])
                .map(|arc| components.of[arc.target])
        };
        let rank = below().map(|other| ranks[other]).max().unwrap_or(0);
        let cyclic = cycles[component] != Cycles::None;
        ranks[component] =
            rank + usize::from(cyclic && accepting.contains(component) != (rank % 2 == 1));
        if (cyclic && !accepting.contains(component))
            || below().any(|other| may_reject.contains(other))
        {
            may_reject.insert(component);
        }
    }
    for (state, arcs) in subsets.states.iter_mut().enumerate() {
        arcs.iter_mut()
            .for_each(|arc| arc.owes = debts_of(ranks[components.of[state]] % 2 == 1));
    }

    let is_late = |state: usize| {
        !may_reject.contains(components.of[state]) && keys[state] != universal.as_slice()
    };
    let needs_cycle = |state: usize| graph.is_accepting(state) && Some(state) != universal;
    let is_co_safety = accepting.is_disjoint(&may_reject);
    let accepts_sooner =
        is_co_safety && ((0..subsets.len()).any(is_late) || (0..graph.len()).any(needs_cycle));
    let minimal = merge_bisimilar(&subsets, guards)?;
    Ok(Deterministic {
        graph: prune(minimal, Acceptance::OnStates, guards)?,
        accepts_sooner,
    })
}

/// Splits the alphabet by the set of states, possibly empty, to which a letter leads from `subset`.
/// A set with the universal state needs no other.
fn successors(
    graph: &Graph,
    subset: &[usize],
    universal: Option<usize>,
    guards: &mut Guards,
) -> Result<Vec<(Guard, Vec<usize>)>> {
    let arcs = subset
        .iter()
        .flat_map(|&state| &graph.states[state])
        .map(|arc| Arc { owes: 0, ..*arc });
    let mut arcs = join_parallel(arcs.collect(), guards)?;
    let done = arcs
        .iter()
        .position(|arc| Some(arc.target) == universal)
        .map(|index| arcs.remove(index));
    let mut parts = vec![(done.map_or(Guard::TRUE, |arc| !arc.guard), Vec::new())];
    for arc in arcs {
        for index in 0..parts.len() {
            guards.spend(ALLOCATION / 2 + parts[index].1.len())?;
            let inside = guards.and(parts[index].0, arc.guard)?;
            if inside == Guard::FALSE {
                continue;
            }
            if inside != parts[index].0 {
                parts.push((
                    guards.and(parts[index].0, !arc.guard)?,
                    parts[index].1.clone(),
                ));
                parts[index].0 = inside;
            }
            parts[index].1.push(arc.target);
        }
    }
    parts.retain(|(guard, _)| *guard != Guard::FALSE);
    parts.extend(done.map(|arc| (arc.guard, vec![arc.target])));
    Ok(parts)
}
