//! Reduction by bisimulation and direct simulation (Etessami and Holzmann, "Optimizing Büchi
//! automata", 2000).
//!
//! A state simulates another if it can answer each of its arcs, on each letter, with an arc that
//! owes no more and whose target simulates that arc's. Every state keeps its language, and a
//! state-based graph stays state-based.

use bit_set::BitSet;

use super::budget::{ALLOCATION, Result};
use super::graph::{Arc, Graph, join_parallel};
use super::guards::{Guard, Guards};
use super::numbering::Numbering;

/// Merges the states that no sequence of arcs tells apart. This is Moore's refinement, so it
/// minimises a deterministic graph.
pub fn merge_bisimilar(graph: &Graph, guards: &mut Guards) -> Result<Graph> {
    // A class is named by its first state.
    let mut classes = vec![0; graph.len()];
    loop {
        let mut signatures = Numbering::new();
        let mut firsts = Vec::new();
        let mut refined = Vec::with_capacity(graph.len());
        for (state, arcs) in graph.states.iter().enumerate() {
            let arcs = arcs.iter().map(|arc| Arc {
                target: classes[arc.target],
                ..*arc
            });
            let number = signatures.number(join_parallel(arcs.collect(), guards)?);
            if number == firsts.len() {
                firsts.push(state);
            }
            refined.push(firsts[number]);
        }
        if refined == classes || firsts.len() == graph.len() {
            return graph.redirected(guards, |state| Some(refined[state]));
        }
        classes = refined;
    }
}

/// Merges the states that simulate each other, and takes from each arc the letters on which a
/// better one is open.
pub fn reduce(graph: &Graph, guards: &mut Guards) -> Result<Graph> {
    let simulators = simulators(graph, guards)?;
    let first_equal = |state: usize| {
        simulators[state]
            .iter()
            .find(|&other| simulators[other].contains(state))
            .unwrap_or(state)
    };
    let classes: Vec<usize> = (0..graph.len()).map(first_equal).collect();
    let mut states = Vec::with_capacity(graph.len());
    for arcs in &graph.states {
        let arcs = join_parallel(
            arcs.iter()
                .map(|arc| Arc {
                    target: classes[arc.target],
                    ..*arc
                })
                .collect(),
            guards,
        )?;
        let needed = arcs.iter().map(|arc| {
            guards.spend(arcs.len())?;
            let guard = unanswered(
                arc,
                arcs.iter().filter(|&other| other != arc),
                &simulators,
                guards,
            )?;
            Ok(Arc { guard, ..*arc })
        });
        states.push(needed.collect::<Result<_>>()?);
    }
    Graph { states }.redirected(guards, |state| Some(classes[state]))
}

/// For each state, those that simulate it.
fn simulators(graph: &Graph, guards: &mut Guards) -> Result<Vec<BitSet>> {
    guards.spend(graph.len() * (ALLOCATION + graph.len()))?;
    let mut simulators = vec![(0..graph.len()).rev().collect::<BitSet>(); graph.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        // Differences spread backwards, and later states tend to lie further on.
        for (state, arcs) in graph.states.iter().enumerate().rev() {
            for (other, answers) in graph.states.iter().enumerate() {
                if other == state || !simulators[state].contains(other) {
                    continue;
                }
                for arc in arcs {
                    guards.spend(2 + answers.len())?;
                    if unanswered(arc, answers.iter(), &simulators, guards)? != Guard::FALSE {
                        changed |= simulators[state].remove(other);
                        break;
                    }
                }
            }
        }
    }
    Ok(simulators)
}

/// The letters of `arc` on which none of `answers` is as good.
fn unanswered<'a>(
    arc: &Arc,
    answers: impl Iterator<Item = &'a Arc>,
    simulators: &[BitSet],
    guards: &mut Guards,
) -> Result<Guard> {
    answers
        .filter(|answer| {
            answer.owes & !arc.owes == 0 && simulators[arc.target].contains(answer.target)
        })
        .try_fold(arc.guard, |left, answer| guards.and(left, !answer.guard))
}
