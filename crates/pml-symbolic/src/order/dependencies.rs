//! Which slots the steps so far have touched together.

use indexmap::IndexSet;
use pml_system::{Footprint, Group};
use rustc_hash::FxBuildHasher;

/// The most slots that it holds, over all steps.
const CAPACITY: usize = 1 << 18;

pub struct Dependencies {
    changes: Vec<bool>,
    /// How many slots change.
    pub changing: usize,
    /// Each with its process.
    steps: IndexSet<(u32, Vec<u32>), FxBuildHasher>,
    size: usize,
}

impl Dependencies {
    pub fn new(slots: usize) -> Self {
        Self {
            changes: vec![false; slots],
            changing: 0,
            steps: IndexSet::default(),
            size: 0,
        }
    }

    pub fn slots(&self) -> usize {
        self.changes.len()
    }

    pub fn changes(&self, slot: usize) -> bool {
        self.changes[slot]
    }

    pub fn note_change(&mut self, slot: u32) {
        self.changing += usize::from(!std::mem::replace(&mut self.changes[slot as usize], true));
    }

    pub fn note_step(&mut self, group: Group, footprint: &Footprint) {
        if let Group::Steps { process, .. } | Group::OnTimeout { process, .. } = group
            && self.size < CAPACITY
        {
            let mut slots = [&footprint.reads[..], &footprint.writes].concat();
            slots.sort_unstable();
            slots.dedup();
            let size = slots.len();
            self.size += size * usize::from(self.steps.insert((process, slots)));
        }
    }

    /// Each distinct step's process, and those of its slots that ever change.
    pub fn steps(&self) -> IndexSet<(u32, Vec<usize>), FxBuildHasher> {
        let changing = |(process, slots): &(u32, Vec<u32>)| {
            let slots = slots.iter().map(|&slot| slot as usize);
            (*process, slots.filter(|&it| self.changes[it]).collect())
        };
        self.steps.iter().map(changing).collect()
    }
}
