//! Nested shuffles and intersections, laid flat.
//!
//! Each open resource wraps the rest of a specification in one more operator or two, as in
//! `((Main | b) /\ c) | a`. A chain holds that as a core (`Main`) inside layers (`a`, `c`, `b`,
//! outermost first), with the same meaning as the tree. An event goes in through the layers until
//! something takes or refuses it, and after a refusal comes back out until an operand takes it.

use super::index::{Concerned, Dependencies, Index, Keys, Pass};
use crate::with_stack;
use std::{collections::BTreeMap, mem::take};

/// A chain gets an index once it has this many layers.
const INDEXED_FROM: usize = 4;
/// The position of a first layer, with room on both sides.
const FIRST: u64 = u64::MAX / 2;
/// The position of the core, inside every layer.
pub const CORE: u64 = u64::MAX;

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

impl Role {
    fn pass(self) -> Pass {
        match self {
            Self::Both | Self::Before => Pass::Inwards,
            Self::After => Pass::Outwards,
        }
    }
}

/// What a chain needs to know of its operands to index them.
pub trait Indexer<T>: Copy {
    fn indexes(self) -> bool;

    /// Whether a fresh event leaves this layer out of the step. It records what was tried.
    fn stays_out(self, role: Role, operand: &T, tried: &mut Dependencies) -> bool;
}

#[derive(Debug)]
pub struct Layer<T> {
    pub role: Role,
    pub operand: T,
    /// What the index has it under.
    keys: Keys,
}

impl<T> Layer<T> {
    fn enter(&mut self, index: &mut Index, indexer: impl Indexer<T>, position: u64) {
        self.keys = index.insert(position, self.role.pass(), |tried| {
            indexer.stays_out(self.role, &self.operand, tried)
        });
    }
}

/// Once settled, it has a layer, and its core is no chain.
#[derive(Debug)]
pub struct Chain<T> {
    /// By position, outermost first.
    layers: BTreeMap<u64, Layer<T>>,
    pub core: T,
    intersections: usize,
    index: Option<Box<Index>>,
}

impl<T> Chain<T> {
    pub fn new(
        indexer: impl Indexer<T>,
        layers: impl IntoIterator<Item = (Role, T)>,
        core: T,
    ) -> Self {
        let mut chain = Self {
            layers: BTreeMap::new(),
            core,
            intersections: 0,
            index: None,
        };
        for (role, operand) in layers {
            chain.push(indexer, role, operand);
        }
        chain
    }

    /// Outermost first.
    pub fn layers(&self) -> impl Iterator<Item = (Role, &T)> {
        self.layers
            .values()
            .map(|layer| (layer.role, &layer.operand))
    }

    pub fn operands(&self) -> impl Iterator<Item = &T> {
        self.layers()
            .map(|(_, operand)| operand)
            .chain([&self.core])
    }

    pub fn only_shuffles(&self) -> bool {
        self.intersections == 0
    }

    /// Whether this is an intersection of a few operands.
    pub fn is_small_intersection(&self) -> bool {
        self.layers.len() < INDEXED_FROM && self.layers.len() == self.intersections
    }

    pub fn index(&self) -> Option<&Index> {
        self.index.as_deref()
    }

    /// The next layer inside `from` that is tried on the way in, among any that are `concerned`.
    pub fn inwards(&self, from: u64, concerned: Option<&Concerned>) -> Option<(u64, &Layer<T>)> {
        match concerned {
            Some(concerned) => concerned.inwards(from).map(|at| (at, &self.layers[&at])),
            None => (self
                .layers
                .range(from + 1..)
                .map(|(&at, layer)| (at, layer)))
            .find(|(_, layer)| layer.role != Role::After),
        }
    }

    /// Likewise, the next layer outside `from` that is tried on the way out.
    pub fn outwards(&self, from: u64, concerned: Option<&Concerned>) -> Option<(u64, &Layer<T>)> {
        match concerned {
            Some(concerned) => concerned.outwards(from).map(|at| (at, &self.layers[&at])),
            None => (self.layers.range(..from).map(|(&at, layer)| (at, layer)))
                .rfind(|(_, layer)| layer.role == Role::After),
        }
    }

    /// The position and role of the layer next to the core.
    pub fn innermost(&self) -> Option<(u64, Role)> {
        (self.layers.last_key_value()).map(|(&position, layer)| (position, layer.role))
    }

    /// Changes one layer's operand. `edit` says whether the layer is still needed.
    pub fn edit(
        &mut self,
        indexer: impl Indexer<T>,
        position: u64,
        edit: impl FnOnce(Role, &mut T) -> bool,
    ) {
        let layer = (self.layers.get_mut(&position)).expect("a layer of this chain");
        if !edit(layer.role, &mut layer.operand) {
            self.remove(position);
        } else if let Some(index) = &mut self.index {
            index.remove(position, layer.role.pass(), &layer.keys);
            layer.enter(index, indexer, position);
        }
    }

    /// Puts `inner` in place of the core, and lays it flat.
    pub fn absorb(&mut self, indexer: impl Indexer<T>, inner: &mut Self)
    where
        T: Default,
    {
        self.core = take(&mut inner.core);
        for layer in take(&mut inner.layers).into_values() {
            self.push(indexer, layer.role, layer.operand);
        }
    }

    pub fn index_if_long(&mut self, indexer: impl Indexer<T>) {
        if self.index.is_none() && indexer.indexes() && self.layers.len() >= INDEXED_FROM {
            self.reindex(indexer);
        }
    }

    /// For a change that finishes no operand.
    pub fn change_operands(&mut self, indexer: impl Indexer<T>, mut change: impl FnMut(&mut T)) {
        change(&mut self.core);
        for layer in self.layers.values_mut() {
            change(&mut layer.operand);
        }
        if self.index.is_some() {
            self.reindex(indexer);
        }
    }

    fn reindex(&mut self, indexer: impl Indexer<T>) {
        let index = self.index.insert(Box::default());
        for (&position, layer) in &mut self.layers {
            layer.enter(index, indexer, position);
        }
    }

    /// Adds a layer around the core.
    fn push(&mut self, indexer: impl Indexer<T>, role: Role, operand: T) {
        let position = self
            .layers
            .last_key_value()
            .map_or(FIRST, |(last, _)| last + 1);
        self.insert(indexer, position, role, operand);
    }

    /// Adds a layer around all others.
    pub fn wrap(&mut self, indexer: impl Indexer<T>, role: Role, operand: T) {
        let position = self
            .layers
            .first_key_value()
            .map_or(FIRST, |(first, _)| first - 1);
        self.insert(indexer, position, role, operand);
    }

    fn insert(&mut self, indexer: impl Indexer<T>, position: u64, role: Role, operand: T) {
        self.intersections += usize::from(role == Role::Both);
        let keys = Keys::new();
        let mut layer = Layer {
            role,
            operand,
            keys,
        };
        if let Some(index) = &mut self.index {
            layer.enter(index, indexer, position);
        }
        self.layers.insert(position, layer);
    }

    pub fn remove(&mut self, position: u64) -> Option<T> {
        let layer = self.layers.remove(&position)?;
        self.intersections -= usize::from(layer.role == Role::Both);
        if let Some(index) = &mut self.index {
            index.remove(position, layer.role.pass(), &layer.keys);
        }
        Some(layer.operand)
    }
}

impl<T> Drop for Chain<T> {
    fn drop(&mut self) {
        if !self.layers.is_empty() {
            with_stack(|| drop(take(&mut self.layers)));
        }
    }
}
