//! Finding the few layers of a chain that an event concerns.
//!
//! Each operand is stepped once with a fresh event: an imagined one that fits no shape. That records
//! every shape it tried, with the values that it wanted in the holes. A real event that has none of
//! those gets the same answer from each test, and so the same result. If that result leaves the
//! layer out of the step (a shuffle's operand refuses; an intersection's stays as it is), only the
//! events with one of those keys need visit it. Keys are hashes: a collision only adds a visit.

use super::environment::Environment;
use crate::{
    data::Variable,
    events::{Event, Outline, hash_value},
    program::{Program, ShapeId},
};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::{SmallVec, smallvec};
use std::{
    collections::hash_map::Entry,
    hash::{Hash, Hasher},
};

/// The key of the layers that every event visits.
const ALWAYS: u64 = 0;
/// An operand that tries more shapes than this is always visited.
const MAX_KEYS: usize = 64;

/// Past this many probes, a new one hashes no object's fields, since each event tries them all.
const MAX_OUTLINED_PROBES: usize = 256;

pub type Keys = SmallVec<[u64; 4]>;

/// When an event is offered to a layer: on its way in to the core, or on its way back out.
#[derive(Clone, Copy)]
pub enum Pass {
    Inwards,
    Outwards,
}

/// A shape, and as bits the holes whose values go into a key.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Probe {
    shape: ShapeId,
    holes: u32,
    /// Of the list of all its holes.
    outline: Outline,
}

/// What a fresh event was tried against.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// Of all operands so far.
    probes: Vec<Probe>,
    keys: Keys,
    gave_up: bool,
}

/// Positions in order: of the layers tried on the way in, and of those tried on the way out.
#[derive(Debug, Default)]
struct Bucket([SmallVec<[u64; 2]>; 2]);

#[derive(Debug, Default)]
pub struct Index {
    dependencies: Dependencies,
    buckets: FxHashMap<u64, Bucket>,
}

pub struct Concerned<'a>(SmallVec<[&'a Bucket; 4]>);

impl Probe {
    fn key(&self, mut hash_hole: impl FnMut(usize, &Outline, &mut FxHasher)) -> u64 {
        let mut hasher = FxHasher::default();
        (self.shape, self.holes).hash(&mut hasher);
        let mut holes = self.holes;
        while holes != 0 {
            let hole = holes.trailing_zeros() as usize;
            hash_hole(hole, self.outline.item(hole), &mut hasher);
            holes &= holes - 1;
        }
        hasher.finish()
    }
}

impl Dependencies {
    pub fn note(&mut self, shape: ShapeId, variables: &[Variable], environment: &Environment) {
        if self.keys.len() >= MAX_KEYS {
            return self.give_up();
        }
        let bound = (0..u32::BITS)
            .zip(variables)
            .filter(|&(_, &each)| environment.get(each).is_some());
        let holes = bound.fold(0, |holes, (hole, _)| holes | 1 << hole);
        let outline_of = |&each| environment.value(each).map_or(Outline::Flat, Outline::of);
        let outline = Outline::of_list(variables.iter().map(outline_of));
        let mut probe = Probe {
            shape,
            holes,
            outline,
        };
        if self.probes.len() >= MAX_OUTLINED_PROBES && !self.probes.contains(&probe) {
            probe.outline = Outline::Flat;
        }
        if !self.probes.contains(&probe) {
            self.probes.push(probe.clone());
        }
        let key = probe.key(|hole, outline, hasher| {
            if let Some(value) = environment.value(variables[hole]) {
                hash_value(value, outline, hasher);
            }
        });
        if !self.keys.contains(&key) {
            self.keys.push(key);
        }
    }

    /// The operand is too large to sum up after each change.
    pub fn give_up(&mut self) {
        self.gave_up = true;
    }
}

impl Bucket {
    fn side(&mut self, pass: Pass) -> &mut SmallVec<[u64; 2]> {
        &mut self.0[pass as usize]
    }
}

impl Index {
    /// `stays_out` tries the layer on a fresh event, and says whether that leaves it out of the step.
    pub fn insert(
        &mut self,
        position: u64,
        pass: Pass,
        stays_out: impl FnOnce(&mut Dependencies) -> bool,
    ) -> Keys {
        let stays_out = stays_out(&mut self.dependencies);
        let mut keys = std::mem::take(&mut self.dependencies.keys);
        if std::mem::take(&mut self.dependencies.gave_up) || !stays_out {
            keys = smallvec![ALWAYS];
        }
        for &key in &keys {
            let positions = self.buckets.entry(key).or_default().side(pass);
            positions.insert(positions.partition_point(|&each| each < position), position);
        }
        keys
    }

    pub fn remove(&mut self, position: u64, pass: Pass, keys: &Keys) {
        for &key in keys {
            if let Entry::Occupied(mut entry) = self.buckets.entry(key) {
                let positions = entry.get_mut().side(pass);
                positions.remove(positions.partition_point(|&each| each < position));
                if entry.get().0.iter().all(SmallVec::is_empty) {
                    entry.remove();
                }
            }
        }
    }

    pub fn concerned(&self, program: &Program, event: &mut Event) -> Concerned<'_> {
        let mut buckets = SmallVec::new();
        buckets.extend(self.buckets.get(&ALWAYS));
        for probe in &self.dependencies.probes {
            if let Some(first) = event.fit(program, probe.shape) {
                let key = probe.key(|hole, outline, hasher| {
                    event.json.hash(event.hole(first + hole), outline, hasher)
                });
                if let Some(bucket) = self.buckets.get(&key) {
                    buckets.push(bucket);
                }
            }
        }
        Concerned(buckets)
    }
}

impl Concerned<'_> {
    /// The next layer inside `from` that is tried on the way in.
    pub fn inwards(&self, from: u64) -> Option<u64> {
        let next = |Bucket([positions, _]): &&Bucket| {
            positions
                .get(positions.partition_point(|&each| each <= from))
                .copied()
        };
        self.0.iter().filter_map(next).min()
    }

    /// The next layer outside `from` that is tried on the way out.
    pub fn outwards(&self, from: u64) -> Option<u64> {
        let next = |Bucket([_, positions]): &&Bucket| {
            positions[..positions.partition_point(|&each| each < from)]
                .last()
                .copied()
        };
        self.0.iter().filter_map(next).max()
    }
}
