//! The translator's result.

use crate::components::Components;

/// A Büchi automaton with accepting states. State 0 is initial, and always exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub states: Vec<State>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub accepting: bool,
    /// At most one for each target.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The edge may be taken when any of these holds.
    pub guard: Vec<Cube>,
    pub target: usize,
}

/// A conjunction; the empty one is true.
pub type Cube = Vec<Literal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub proposition: usize,
    pub value: bool,
}

impl Automaton {
    /// Whether the state is accepting and has a true self-loop, so that reaching it is enough.
    pub fn is_universal(&self, state: usize) -> bool {
        let State { accepting, edges } = &self.states[state];
        *accepting
            && edges
                .iter()
                .any(|edge| edge.target == state && edge.guard.iter().any(Cube::is_empty))
    }

    /// For each state, the number of its strongly connected component, if that holds an accepting
    /// cycle. Those components are numbered from 0 without gaps.
    pub fn accepting_components(&self) -> Vec<Option<usize>> {
        let targets = |state: usize| self.states[state].edges.iter().map(|edge| edge.target);
        let Components { of, members } = Components::new(self.states.len(), targets);
        let recurs = |&state: &usize| {
            self.states[state].accepting && targets(state).any(|target| of[target] == of[state])
        };
        let mut numbers = vec![None; self.states.len()];
        for (number, states) in members
            .iter()
            .filter(|states| states.iter().any(recurs))
            .enumerate()
        {
            for &state in states {
                numbers[state] = Some(number);
            }
        }
        numbers
    }
}

impl Edge {
    /// Whether the guard holds, given each proposition's value.
    pub fn allows(&self, value: impl Fn(usize) -> bool) -> bool {
        self.guard.iter().any(|cube| {
            cube.iter()
                .all(|literal| value(literal.proposition) == literal.value)
        })
    }
}
