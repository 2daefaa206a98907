//! From a state-based graph to the public automaton, whose guards are sums of products.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::budget::Result;
use super::graph::Graph;
use super::guards::{Guard, Guards, cube_cost};
use crate::{Automaton, Cube, Edge, State};

/// The work allowed to writing out a guard exactly, where a looser one would do.
const EXACT: usize = 50_000;

pub fn export(graph: &Graph, guards: &mut Guards) -> Result<Automaton> {
    let universal = graph.universal_state();
    let mut known = FxHashMap::default();
    let mut states = Vec::with_capacity(graph.len());
    for (state, arcs) in graph.states.iter().enumerate() {
        let accepted = arcs
            .iter()
            .find(|arc| Some(arc.target) == universal)
            .map_or(Guard::FALSE, |arc| arc.guard);
        let mut edges = Vec::with_capacity(arcs.len());
        for arc in arcs {
            let cubes = match known.entry((arc.guard, accepted)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(cubes(arc.guard, accepted, guards)?),
            };
            guards.spend(cubes.iter().map(cube_cost).sum())?;
            edges.push(Edge {
                guard: cubes.clone(),
                target: arc.target,
            });
        }
        states.push(State {
            accepting: graph.is_accepting(state),
            edges,
        });
    }
    Ok(Automaton { states })
}

/// Excluding the letters that are `accepted` anyway keeps an automaton deterministic, but can take
/// exponentially many cubes, as in `<>(a && b || c && d || ...)`.
fn cubes(guard: Guard, accepted: Guard, guards: &mut Guards) -> Result<Vec<Cube>> {
    let harmless = guards.or(guard, accepted)?;
    if harmless != guard
        && let Some(exact) = guards.attempt(EXACT, |guards| guards.cubes(guard, guard))?
    {
        return Ok(exact);
    }
    guards.cubes(guard, harmless)
}
