//! The automaton that the passes work on: generalised Büchi, with acceptance on its arcs.
//!
//! An arc may owe up to 64 debts, and a run is accepting if no debt is owed for ever from some
//! point on. In a state-based graph all the arcs of a state owe nothing (it is accepting) or
//! everything. State 0 is initial.

use std::hash::Hash;

use super::budget::{ALLOCATION, MAX_STATES, Result, within};
use super::guards::{Guard, Guards};
use super::numbering::Numbering;
use crate::components::Components;

pub type Debts = u64;
pub const EVERYTHING: Debts = Debts::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Arc {
    pub target: usize,
    pub owes: Debts,
    pub guard: Guard,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    pub states: Vec<Vec<Arc>>,
}

/// The cycles of a strongly connected component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cycles {
    None,
    Rejecting,
    SomeAccepting,
}

/// What a state of a state-based graph owes.
pub fn debts_of(accepting: bool) -> Debts {
    if accepting { 0 } else { EVERYTHING }
}

/// Sorts arcs, joins those that differ only in their guards, and drops impossible ones.
pub fn join_parallel(mut arcs: Vec<Arc>, guards: &mut Guards) -> Result<Vec<Arc>> {
    guards.spend(ALLOCATION + 16 * arcs.len())?;
    arcs.retain(|arc| arc.guard != Guard::FALSE);
    arcs.sort_unstable();
    let same = |a: &Arc, b: &Arc| (a.target, a.owes) == (b.target, b.owes);
    for index in (1..arcs.len()).rev() {
        if same(&arcs[index - 1], &arcs[index]) {
            arcs[index - 1].guard = guards.or(arcs[index - 1].guard, arcs[index].guard)?;
        }
    }
    arcs.dedup_by(|a, b| same(a, b));
    Ok(arcs)
}

impl Graph {
    /// The graph reachable from `starts`, and each state's key. `arcs` numbers the targets' keys.
    pub fn explore<K: Clone + Eq + Hash>(
        starts: impl IntoIterator<Item = K>,
        mut arcs: impl FnMut(K, &mut Numbering<K>) -> Result<Vec<Arc>>,
    ) -> Result<(Graph, Numbering<K>)> {
        let mut keys = Numbering::new();
        for start in starts {
            keys.number(start);
        }
        let mut states = Vec::new();
        while let Some(key) = keys.keys().get(states.len()).cloned() {
            within(keys.keys().len(), MAX_STATES)?;
            states.push(arcs(key, &mut keys)?);
        }
        Ok((Graph { states }, keys))
    }

    /// What is reachable once every way into a state leads to its `substitute`, or is cut for `None`.
    pub fn redirected(
        &self,
        guards: &mut Guards,
        substitute: impl Fn(usize) -> Option<usize>,
    ) -> Result<Graph> {
        let Some(initial) = substitute(0) else {
            return Ok(Graph {
                states: vec![Vec::new()],
            });
        };
        let explored = Graph::explore([initial], |state, keys| {
            let possible = self.states[state]
                .iter()
                .filter(|arc| arc.guard != Guard::FALSE);
            let arcs = possible.filter_map(|arc| {
                Some(Arc {
                    target: keys.number(substitute(arc.target)?),
                    ..*arc
                })
            });
            join_parallel(arcs.collect(), guards)
        });
        Ok(explored?.0)
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn arc_count(&self) -> usize {
        self.states.iter().map(Vec::len).sum()
    }

    /// For a state-based graph.
    pub fn is_accepting(&self, state: usize) -> bool {
        self.states[state].first().is_some_and(|arc| arc.owes == 0)
    }

    /// A state that accepts every word by staying where it is.
    pub fn universal_state(&self) -> Option<usize> {
        (0..self.len()).find(|&target| {
            self.states[target].contains(&Arc {
                target,
                owes: 0,
                guard: Guard::TRUE,
            })
        })
    }

    pub fn components(&self, guards: &mut Guards) -> Result<(Components, Vec<Cycles>)> {
        guards.spend(ALLOCATION * (4 + self.len()) + 8 * self.arc_count())?;
        let components = Components::new(self.len(), |state| {
            self.states[state].iter().map(|arc| arc.target)
        });
        let cycles = (0..components.members.len()).map(|component| {
            match self
                .arcs_within(&components, component)
                .map(|arc| arc.owes)
                .reduce(|a, b| a & b)
            {
                None => Cycles::None,
                Some(0) => Cycles::SomeAccepting,
                Some(_) => Cycles::Rejecting,
            }
        });
        let cycles = cycles.collect();
        Ok((components, cycles))
    }

    /// For each component, whether it is marked or leads to one that is.
    pub fn leading_to(&self, components: &Components, mut marked: Vec<bool>) -> Vec<bool> {
        for (component, states) in components.members.iter().enumerate() {
            let mut arcs = states.iter().flat_map(|&state| &self.states[state]);
            marked[component] |= arcs.any(|arc| marked[components.of[arc.target]]);
        }
        marked
    }

    pub fn arcs_within<'a>(
        &'a self,
        components: &'a Components,
        component: usize,
    ) -> impl Iterator<Item = &'a Arc> + Clone {
        let arcs = components.members[component]
            .iter()
            .flat_map(|&state| &self.states[state]);
        arcs.filter(move |arc| components.of[arc.target] == component)
    }
}
