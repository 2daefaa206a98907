//! From debts on arcs to accepting states, one component at a time (Babiak et al., "Compositional
//! approach to suspension and other improvements to LTL translation", 2013).
//!
//! A copy of a state at level `n` has seen the first `n` conditions met, in order, since the last
//! accepting state. The copies at the top level are accepting. A run may enter a component at any
//! level, so only copies that the component keeps returning to are used.

use super::budget::Result;
use super::graph::{Arc, Cycles, Debts, Graph, debts_of, join_parallel};
use super::guards::{Guard, Guards};
use crate::components::Components;

/// Choices that change the result's size, in ways that are hard to foresee.
#[derive(Clone, Copy)]
pub struct Strategy {
    last_debt_first: bool,
    /// A debt that all of a state's arcs pay counts as paid on the way in.
    pay_on_entry: bool,
}

pub const STRATEGIES: [Strategy; 4] = [
    Strategy {
        last_debt_first: false,
        pay_on_entry: true,
    },
    Strategy {
        last_debt_first: false,
        pay_on_entry: false,
    },
    Strategy {
        last_debt_first: true,
        pay_on_entry: true,
    },
    Strategy {
        last_debt_first: true,
        pay_on_entry: false,
    },
];

#[derive(Clone, Copy)]
enum Condition {
    Pays(Debts),
    Reads(Guard),
}

/// A state-based graph for the words of `graph` on which each `recurring` guard is true infinitely often.
pub fn degeneralize(
    graph: &Graph,
    recurring: &[Guard],
    strategy: Strategy,
    guards: &mut Guards,
) -> Result<Graph> {
    let (components, cycles) = graph.components(guards)?;
    let inner = |state: usize| {
        let of = &components.of;
        graph.states[state]
            .iter()
            .filter(move |arc| of[arc.target] == of[state])
    };
    let ever_owed: Vec<Debts> = (0..graph.len())
        .map(|state| inner(state).fold(0, |all, arc| all | arc.owes))
        .collect();
    let conditions = components
        .members
        .iter()
        .zip(cycles)
        .map(|(states, cycles)| {
            if cycles != Cycles::SomeAccepting {
                return vec![Condition::Reads(Guard::FALSE)];
            }
            let owed = states.iter().fold(0, |all, &state| all | ever_owed[state]);
            let debts = (0..Debts::BITS - owed.leading_zeros())
                .map(|debt| 1 << debt)
                .filter(|debt| owed & debt != 0);
            let mut conditions: Vec<_> = debts.map(Condition::Pays).collect();
            if strategy.last_debt_first {
                conditions.reverse();
            }
            conditions.extend(recurring.iter().copied().map(Condition::Reads));
            conditions
        });
    let conditions = conditions.collect();
    let levels = Levels {
        graph,
        components: &components,
        conditions,
        ever_owed,
        strategy,
    };
    let entries = levels.entries(guards)?;
    let explored = Graph::explore([(0, entries[0])], |(state, level), keys| {
        let owes = debts_of(level == levels.conditions[components.of[state]].len());
        let mut arcs = levels.inner_arcs(state, level, guards, |copy| keys.number(copy))?;
        for arc in graph.states[state]
            .iter()
            .filter(|arc| components.of[arc.target] != components.of[state])
        {
            arcs.push(Arc {
                target: keys.number((arc.target, entries[arc.target])),
                owes,
                guard: arc.guard,
            });
        }
        join_parallel(arcs, guards)
    });
    Ok(explored?.0)
}

struct Levels<'a> {
    graph: &'a Graph,
    components: &'a Components,
    /// For each component.
    conditions: Vec<Vec<Condition>>,
    /// For each state, what any of its arcs within its component owes.
    ever_owed: Vec<Debts>,
    strategy: Strategy,
}

impl Levels<'_> {
    /// For each state, its highest level in a bottom component of the copies.
    fn entries(&self, guards: &mut Guards) -> Result<Vec<usize>> {
        let mut entries = vec![0; self.graph.len()];
        for (states, conditions) in self.components.members.iter().zip(&self.conditions) {
            if matches!(conditions[..], [] | [Condition::Reads(Guard::FALSE)]) {
                continue;
            }
            let (copies, keys) =
                Graph::explore([(states[0], conditions.len())], |(state, level), keys| {
                    self.inner_arcs(state, level, guards, |copy| keys.number(copy))
                })?;
            for &copy in &copies.components(guards)?.0.members[0] {
                let (state, level) = keys[copy];
                entries[state] = entries[state].max(level);
            }
        }
        Ok(entries)
    }

    /// A copy's arcs within its component. `number` takes a state and a level.
    fn inner_arcs(
        &self,
        state: usize,
        level: usize,
        guards: &mut Guards,
        mut number: impl FnMut((usize, usize)) -> usize,
    ) -> Result<Vec<Arc>> {
        let component = self.components.of[state];
        let conditions = &self.conditions[component];
        let accepting = level == conditions.len();
        let mut arcs = Vec::new();
        for arc in self.graph.states[state]
            .iter()
            .filter(|arc| self.components.of[arc.target] == component)
        {
            let unpaid = if self.strategy.pay_on_entry {
                (arc.owes | !self.ever_owed[state]) & self.ever_owed[arc.target]
            } else {
                arc.owes
            };
            let mut level = if accepting { 0 } else { level };
            let mut climbing = arc.guard;
            while climbing != Guard::FALSE {
                guards.spend(16)?;
                let passes = match conditions.get(level) {
                    Some(Condition::Pays(debt)) if unpaid & debt == 0 => Guard::TRUE,
                    Some(Condition::Reads(guard)) => *guard,
                    _ => Guard::FALSE,
                };
                let guard = guards.and(climbing, !passes)?;
                if guard != Guard::FALSE {
                    arcs.push(Arc {
                        target: number((arc.target, level)),
                        owes: debts_of(accepting),
                        guard,
                    });
                }
                climbing = guards.and(climbing, passes)?;
                level += 1;
            }
        }
        Ok(arcs)
    }
}
