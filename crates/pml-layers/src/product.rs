//! The product with a Büchi automaton (Vardi and Wolper 1986), which reads each state before the
//! system leaves it.
//!
//! Its accepting cycles are the runs below that the automaton accepts, with their movers. Reaching a
//! state that accepts every continuation meets [`OWN_GOAL`]. Each successor is a copy of one below,
//! or repeats a state that has none, so a path is a path below with the automaton's slot left out.

use crate::{OWN_GOAL, stutter::expand_or_stutter};
use pml_ltl::{Automaton, Cube};
use pml_system::{
    Evaluator, Expander, Expansion, Flags, Goals, Halt, Propositions, Slot, Status, System,
    Valuation,
};

const ON_ACCEPTING_CYCLE: Flags = Flags::CYCLIC.union(Flags::ACCEPTING);

pub struct Product<'s, S, P> {
    pub inner: &'s S,
    pub propositions: &'s P,
    pub automaton: &'s BuchiTable,
    /// Holds the automaton's state. The system below starts it at 0, and leaves it alone.
    pub slot: Slot,
}

impl<S: System, P: Propositions> System for Product<'_, S, P> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        self.over(self.inner.expander(), self.propositions.evaluator())
    }
}

impl<'s, S, P> Product<'s, S, P> {
    pub(crate) fn over<E, V>(&self, inner: E, evaluator: V) -> Follower<'s, E, V> {
        Follower {
            inner,
            evaluator,
            automaton: self.automaton,
            slot: self.slot,
        }
    }
}

pub(crate) struct Follower<'s, E, V> {
    pub inner: E,
    pub evaluator: V,
    pub automaton: &'s BuchiTable,
    pub slot: Slot,
}

impl<E: Expander, V: Evaluator> Expander for Follower<'_, E, V> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let (valuation, shape) = (self.evaluator.evaluate(source), out.successors.shape());
        let (mut steps, mut is_met, mut is_undecided) = (None, false, false);
        for edge in &self.automaton.edges[self.slot.read(source) as usize] {
            match edge.is_allowed(valuation) {
                Some(false) => {}
                None => is_undecided = true,
                Some(true) if edge.is_final => is_met = true,
                Some(true) => {
                    let start = steps.map_or(0, |_| out.successors.end());
                    match steps {
                        Some(end) => out.successors.repeat(end),
                        None => expand_or_stutter(&mut self.inner, source, out)?,
                    }
                    steps = steps.or(Some(out.successors.end()));
                    for record in out.successors.iter_mut_from(start) {
                        self.slot.write(record, edge.target as i32);
                        let label = shape.label_mut(record);
                        label.remove(ON_ACCEPTING_CYCLE);
                        label.insert(edge.flags);
                    }
                }
            }
        }
        if steps.is_none() {
            out.clear();
            out.status = Status::Pruned;
        }
        out.here |= Goals::when(OWN_GOAL, is_met);
        out.undecided |= Goals::when(OWN_GOAL, is_undecided);
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

/// A Büchi automaton, with its guards as masks.
pub struct BuchiTable {
    edges: Vec<Vec<Edge>>,
}

struct Edge {
    /// Any of these, each of which is all of its parts.
    cubes: Vec<Vec<CubePart>>,
    target: u32,
    flags: Flags,
    /// Every continuation is accepted from the target.
    is_final: bool,
}

/// The literals over one word of propositions.
struct CubePart {
    word: usize,
    tested: u32,
    wanted: u32,
}

impl BuchiTable {
    pub fn new(automaton: &Automaton) -> Self {
        let components = automaton.accepting_components();
        let edges = automaton
            .states
            .iter()
            .zip(&components)
            .map(|(state, component)| {
                let flags = Flags::CYCLIC | Flags::ACCEPTING.when(state.accepting);
                let edges = state.edges.iter().map(|edge| {
                    let cyclic = component.is_some() && *component == components[edge.target];
                    Edge {
                        cubes: edge.guard.iter().map(parts).collect(),
                        target: edge.target as u32,
                        flags: flags.when(cyclic),
                        is_final: automaton.is_universal(edge.target),
                    }
                });
                edges.collect()
            });
        Self {
            edges: edges.collect(),
        }
    }

    /// The propositions that the edges of a state test, some of them twice.
    pub(crate) fn tested_in(&self, state: usize) -> impl Iterator<Item = usize> {
        let parts = (self.edges[state].iter()).flat_map(|edge| edge.cubes.iter().flatten());
        parts.flat_map(|part| {
            let bits = (0..32).filter(|bit| part.tested >> bit & 1 != 0);
            bits.map(|bit| 32 * part.word + bit)
        })
    }

    /// Whether any violation needs a cycle to show it.
    pub fn has_cycles(&self) -> bool {
        (self.edges.iter().flatten()).any(|edge| edge.flags == ON_ACCEPTING_CYCLE && !edge.is_final)
    }
}

fn parts(cube: &Cube) -> Vec<CubePart> {
    let mut literals = cube.clone();
    literals.sort_unstable();
    let parts = literals
        .chunk_by(|a, b| a.proposition / 32 == b.proposition / 32)
        .map(|literals| CubePart {
            word: literals[0].proposition / 32,
            tested: literals.iter().map(|it| 1 << (it.proposition % 32)).sum(),
            wanted: literals
                .iter()
                .map(|it| u32::from(it.value) << (it.proposition % 32))
                .sum(),
        });
    parts.collect()
}

impl Edge {
    /// None if the answer depends on a proposition with a run-time error.
    #[inline]
    fn is_allowed(&self, valuation: &[Valuation]) -> Option<bool> {
        let mut answer = Some(false);
        for cube in &self.cubes {
            let (mut differing, mut faulty) = (0, 0);
            for part in cube {
                let Valuation { truths, errors } = valuation[part.word];
                differing |= (truths ^ part.wanted) & part.tested & !errors;
                faulty |= errors & part.tested;
            }
            match (differing, faulty) {
                (0, 0) => return Some(true),
                (0, _) => answer = None,
                _ => {}
            }
        }
        answer
    }
}
