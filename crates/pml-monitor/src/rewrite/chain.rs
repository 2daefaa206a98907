//! Nested shuffles and intersections, laid flat.
//!
//! Each open resource wraps the rest of a specification in one more operator or two, as in
//! `((Main | b) /\ c) | a`. A chain holds that as a core (`Main`) inside layers (`a`, `c`, `b`,
//! outermost first), with the same meaning as the tree. An event goes in through the layers until
//! something takes or refuses it, and after a refusal comes back out until an operand takes it.

use super::{
    Rewriter, Stepper, Term,
    change::Change,
    index::{Index, Keys},
    step::Sight,
};
use crate::with_stack;
use smallvec::SmallVec;
use std::{collections::BTreeMap, mem::take};

/// A chain gets an index once it has this many layers.
const INDEXED_FROM: usize = 4;
/// The position of a first layer, with room on both sides.
const FIRST: u64 = u64::MAX / 2;
/// The position of the core, inside every layer.
const CORE: u64 = u64::MAX;

/// How a layer's operand is joined to what is inside the layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// By intersection.
    Both,
    /// By a shuffle, on its left.
    Before,
    /// By a shuffle, on its right.
    After,
}

#[derive(Debug)]
struct Layer {
    role: Role,
    operand: Term,
    /// What the index has it under.
    keys: Keys,
}

/// Once settled, it has a layer, and its core is no chain.
#[derive(Debug)]
pub struct Chain {
    /// By position, outermost first.
    layers: BTreeMap<u64, Layer>,
    pub core: Term,
    intersections: usize,
    index: Option<Box<Index>>,
}

/// An operand that took the event, and where its bindings start.
struct Taker {
    position: u64,
    change: Change,
    bindings: usize,
}

impl Chain {
    pub fn new(
        rewriter: Rewriter,
        layers: impl IntoIterator<Item = (Role, Term)>,
        core: Term,
    ) -> Self {
        let mut chain = Self {
            layers: BTreeMap::new(),
            core,
            intersections: 0,
            index: None,
        };
        for (role, operand) in layers {
            chain.push(rewriter, role, operand);
        }
        chain
    }

    /// Outermost first.
    pub fn layers(&self) -> impl Iterator<Item = (Role, &Term)> {
        self.layers
            .values()
            .map(|layer| (layer.role, &layer.operand))
    }

    pub fn operands(&self) -> impl Iterator<Item = &Term> {
        self.layers()
            .map(|(_, operand)| operand)
            .chain([&self.core])
    }

    pub fn only_shuffles(&self) -> bool {
        self.intersections == 0
    }

    /// Whether this is a small intersection with `empty`, which takes no event.
    pub fn is_stuck(&self) -> bool {
        self.layers.len() < INDEXED_FROM
            && self.layers.len() == self.intersections
            && self.operands().any(|each| matches!(each, Term::Empty))
    }

    pub fn step(&self, stepper: &mut Stepper) -> Option<Change> {
        let concerned = match (&self.index, &mut stepper.sight) {
            (Some(_), Sight::Stranger(watch)) => {
                watch.give_up();
                return None;
            }
            (Some(index), Sight::Event(event)) if stepper.missed.is_none() => {
                Some(index.concerned(stepper.unfolder.program, event))
            }
            _ => None,
        };
        let inwards = |from: u64| match &concerned {
            Some(concerned) => concerned.inwards(from).map(|at| (at, &self.layers[&at])),
            None => (self
                .layers
                .range(from + 1..)
                .map(|(&at, layer)| (at, layer)))
            .find(|(_, layer)| layer.role != Role::After),
        };
        let outwards = |from: u64| match &concerned {
            Some(concerned) => concerned.outwards(from).map(|at| (at, &self.layers[&at])),
            None => (self.layers.range(..from).map(|(&at, layer)| (at, layer)))
                .rfind(|(_, layer)| layer.role == Role::After),
        };
        // Outermost first. All but the last are operands of intersections.
        let mut takers = SmallVec::<[Taker; 2]>::new();
        let offer = |stepper: &mut Stepper, takers: &mut SmallVec<_>, position, operand| {
            let bindings = stepper.bindings.len();
            let change = stepper.step(operand);
            change
                .map(|change| {
                    takers.push(Taker {
                        position,
                        change,
                        bindings,
                    })
                })
                .is_some()
        };

        let mut position = 0;
        let mut taken = loop {
            let Some((next, layer)) = inwards(position) else {
                position = CORE;
                break offer(stepper, &mut takers, CORE, &self.core);
            };
            position = next;
            let taken = offer(stepper, &mut takers, position, &layer.operand);
            if taken == (layer.role == Role::Before) {
                break taken;
            }
        };
        loop {
            if taken {
                let start = takers[0].bindings;
                if takers.len() == 1 || stepper.consistent(start) {
                    break;
                }
                let disagrees = |taker: &&Taker| !stepper.consistent(taker.bindings);
                position = takers.iter().rfind(disagrees)?.position;
            }
            let layer;
            (position, layer) = outwards(position)?;
            let kept = takers.partition_point(|taker| taker.position < position);
            if let Some(dropped) = takers.get(kept) {
                stepper.bindings.truncate(dropped.bindings);
            }
            takers.truncate(kept);
            taken = offer(stepper, &mut takers, position, &layer.operand);
        }
        let changed = takers
            .into_iter()
            .filter(|taker| !matches!(taker.change, Change::None));
        let edits: Vec<_> = changed
            .map(|taker| (taker.position, taker.change))
            .collect();
        Some(if edits.is_empty() {
            Change::None
        } else {
            Change::Inside(edits)
        })
    }

    pub fn edit(&mut self, rewriter: Rewriter, edits: Vec<(u64, Change)>) {
        for (position, change) in edits {
            let Some(layer) = self.layers.get_mut(&position) else {
                rewriter.apply(&mut self.core, change);
                continue;
            };
            rewriter.apply(&mut layer.operand, change);
            let is_finished = match layer.role {
                Role::Both => matches!(layer.operand, Term::All),
                Role::Before | Role::After => rewriter.is_spent(&layer.operand),
            };
            if is_finished {
                self.remove(position);
            } else if let Some(index) = &mut self.index {
                index.remove(position, layer.role, &layer.keys);
                layer.keys = index.insert(rewriter, position, layer.role, &layer.operand);
            }
        }
    }

    /// Takes in a core that is a chain, and drops one that is finished. Gives the core if no layer
    /// is left.
    pub fn settle(&mut self, rewriter: Rewriter) -> Option<Term> {
        loop {
            let Some((&position, innermost)) = self.layers.last_key_value() else {
                return Some(take(&mut self.core));
            };
            match (&mut self.core, innermost.role) {
                (Term::All, _) | (Term::Empty, Role::Before | Role::After) => {
                    self.core = self.remove(position)?;
                }
                (Term::Chain(inner), _) => {
                    let (layers, core) = (take(&mut inner.layers), take(&mut inner.core));
                    self.core = core;
                    for layer in layers.into_values() {
                        self.push(rewriter, layer.role, layer.operand);
                    }
                }
                _ => break,
            }
        }
        if self.index.is_none() && rewriter.indexes && self.layers.len() >= INDEXED_FROM {
            self.reindex(rewriter);
        }
        None
    }

    /// For a change that finishes no operand.
    pub fn change_operands(&mut self, rewriter: Rewriter, mut change: impl FnMut(&mut Term)) {
        change(&mut self.core);
        for layer in self.layers.values_mut() {
            change(&mut layer.operand);
        }
        if self.index.is_some() {
            self.reindex(rewriter);
        }
    }

    fn reindex(&mut self, rewriter: Rewriter) {
        let index = self.index.insert(Box::default());
        for (&position, layer) in &mut self.layers {
            layer.keys = index.insert(rewriter, position, layer.role, &layer.operand);
        }
    }

    /// Adds a layer around the core.
    fn push(&mut self, rewriter: Rewriter, role: Role, operand: Term) {
        let position = self
            .layers
            .last_key_value()
            .map_or(FIRST, |(last, _)| last + 1);
        self.insert(rewriter, position, role, operand);
    }

    /// Adds a layer around all others.
    pub fn wrap(&mut self, rewriter: Rewriter, role: Role, operand: Term) {
        let position = self
            .layers
            .first_key_value()
            .map_or(FIRST, |(first, _)| first - 1);
        self.insert(rewriter, position, role, operand);
    }

    fn insert(&mut self, rewriter: Rewriter, position: u64, role: Role, operand: Term) {
        self.intersections += usize::from(role == Role::Both);
        let keys = match &mut self.index {
            Some(index) => index.insert(rewriter, position, role, &operand),
            None => Keys::new(),
        };
        self.layers.insert(
            position,
            Layer {
                role,
                operand,
                keys,
            },
        );
    }

    fn remove(&mut self, position: u64) -> Option<Term> {
        let layer = self.layers.remove(&position)?;
        self.intersections -= usize::from(layer.role == Role::Both);
        if let Some(index) = &mut self.index {
            index.remove(position, layer.role, &layer.keys);
        }
        Some(layer.operand)
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        if !self.layers.is_empty() {
            with_stack(|| drop(take(&mut self.layers)));
        }
    }
}
