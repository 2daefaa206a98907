//! Simplifications that follow from a graph's strongly connected components (Somenzi and Bloem,
//! "Efficient Büchi automata from LTL formulae", 2000). Every state keeps its language.

use rustc_hash::FxHashMap;

use super::budget::Result;
use super::graph::{Arc, Cycles, Debts, EVERYTHING, Graph, join_parallel};
use super::guards::Guards;
use crate::components::Components;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Acceptance {
    OnArcs,
    OnStates,
}

/// Drops the states that accept nothing and the debts that decide nothing. Afterwards, what lies
/// outside the components with accepting cycles owes everything.
pub fn prune(mut graph: Graph, acceptance: Acceptance, guards: &mut Guards) -> Result<Graph> {
    let (components, cycles) = graph.components(guards)?;
    let useful = graph.leading_to(
        &components,
        cycles
            .iter()
            .map(|&cycles| cycles == Cycles::SomeAccepting)
            .collect(),
    );
    for (component, states) in components.members.iter().enumerate() {
        let accepting = cycles[component] == Cycles::SomeAccepting;
        if accepting && acceptance == Acceptance::OnStates {
            continue;
        }
        let needed = if accepting {
            needed_debts(graph.arcs_within(&components, component), guards)?
        } else {
            Vec::new()
        };
        for &state in states {
            for arc in &mut graph.states[state] {
                arc.owes = if accepting && components.of[arc.target] == component {
                    needed
                        .iter()
                        .enumerate()
                        .map(|(new, old)| (arc.owes >> old & 1) << new)
                        .sum()
                } else {
                    EVERYTHING
                };
            }
        }
    }
    let twins = twins(&graph, &components, &cycles, guards)?;
    graph.redirected(guards, |state| {
        useful[components.of[state]].then_some(twins[state])
    })
}

/// The debts of a component, less each one that is paid whenever some other is.
fn needed_debts<'a>(
    arcs: impl Iterator<Item = &'a Arc> + Clone,
    guards: &mut Guards,
) -> Result<Vec<u32>> {
    let mut needed = arcs.clone().fold(0, |all, arc| all | arc.owes);
    guards.spend(arcs.clone().count() * needed.count_ones() as usize)?;
    for debt in 0..Debts::BITS - needed.leading_zeros() {
        let bit = 1 << debt;
        let owing = arcs.clone().filter(|arc| arc.owes & bit != 0);
        if owing.fold(needed & !bit, |common, arc| common & arc.owes) != 0 {
            needed &= !bit;
        }
    }
    Ok((0..Debts::BITS - needed.leading_zeros())
        .filter(|debt| needed >> debt & 1 == 1)
        .collect())
}

/// For each state on no cycle, a state on one that has the same arcs but for their debts, which
/// cannot matter to it. Every other state is its own twin.
fn twins(
    graph: &Graph,
    components: &Components,
    cycles: &[Cycles],
    guards: &mut Guards,
) -> Result<Vec<usize>> {
    let mut twins: Vec<usize> = (0..graph.len()).collect();
    if !cycles.contains(&Cycles::None) {
        return Ok(twins);
    }
    let mut by_arcs = FxHashMap::default();
    for (states, &cycles) in components.members.iter().zip(cycles) {
        for &state in states {
            let arcs = graph.states[state].iter().map(|arc| Arc {
                target: twins[arc.target],
                owes: 0,
                ..*arc
            });
            let first = *by_arcs
                .entry(join_parallel(arcs.collect(), guards)?)
                .or_insert(state);
            if cycles == Cycles::None {
                twins[state] = first;
            }
        }
    }
    Ok(twins)
}
