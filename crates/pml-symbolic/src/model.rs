//! The system, as every order of its slots sees it.

use crate::order::Dependencies;
use indexmap::IndexSet;
use pml_system::{
    DynSystem, Expander, Expansion, Footprint, Goals, Group, GroupExpander, GroupedSystem, Halt,
    Slot, Width,
};
use rustc_hash::FxBuildHasher;

/// Stands in for the slots of a system that has none, since a diagram needs a level.
const PADDING: Slot = Slot {
    offset: 0,
    width: Width::U8,
};

pub struct Model<'s> {
    pub slots: Vec<Slot>,
    pub groups: Vec<Group>,
    pub initial: &'s [u64],
    expander: Box<dyn GroupExpander + 's>,
    pub whole: &'s dyn DynSystem,
    /// For each slot, the values that it was seen to have. Diagrams hold their numbers.
    values: Vec<IndexSet<i32, FxBuildHasher>>,
    /// Of the last firing.
    pub expansion: Expansion,
    /// Of the last firing. No slot is twice in a list, and `reads` ends with those that are written
    /// and may have been left as they were.
    pub footprint: Footprint,
    is_listed: Vec<bool>,
    pub dependencies: Dependencies,
}

impl<'s> Model<'s> {
    pub fn new(system: &'s impl GroupedSystem) -> Self {
        let slots = match system.slots() {
            [] => vec![PADDING],
            slots => slots.to_vec(),
        };
        Self {
            groups: system.groups(),
            initial: system.initial(),
            expander: Box::new(system.group_expander()),
            whole: system,
            values: vec![IndexSet::default(); slots.len()],
            expansion: Expansion::new(system.shape()),
            footprint: Footprint::default(),
            is_listed: vec![false; slots.len()],
            dependencies: Dependencies::new(slots.len()),
            slots,
        }
    }

    /// The number of a slot's value.
    pub fn number(&mut self, slot: usize, value: i32) -> u32 {
        self.values[slot].insert_full(value).0 as u32
    }

    /// In the order of their numbers.
    pub fn values(&self, slot: usize) -> &IndexSet<i32, FxBuildHasher> {
        &self.values[slot]
    }

    pub fn most_values(&self) -> usize {
        self.values.iter().map(IndexSet::len).max().unwrap_or(0)
    }

    /// `order` has the slot of each level.
    pub fn encode(&mut self, order: &[usize], state: &[u64]) -> Vec<u32> {
        let number = |&slot: &usize| self.number(slot, self.slots[slot].read(state));
        order.iter().map(number).collect()
    }

    pub fn decode(&self, order: &[usize], numbers: &[u32]) -> Vec<u64> {
        let mut state = vec![0; self.initial.len()];
        for (&slot, &number) in order.iter().zip(numbers) {
            self.slots[slot].write(&mut state, self.values[slot][number as usize]);
        }
        state
    }

    /// Only for reachable states, since the system takes note of what it does.
    pub fn fire(&mut self, group: Group, state: &[u64]) -> Result<(), Halt> {
        self.expander.select(group);
        let fired = self.expander.expand(state, &mut self.expansion);
        self.footprint.clear();
        self.expander.take_footprint(&mut self.footprint);
        fired?;
        let Footprint { reads, writes, .. } = &mut self.footprint;
        let successors = self.expansion.successors.iter();
        if self.expansion.successors.is_empty() {
            writes.clear();
        }
        deduplicate(writes, &mut self.is_listed);
        for &number in &*writes {
            let slot = self.slots[number as usize];
            let is_kept = |successor: &[u64]| slot.read(successor) == slot.read(state);
            if successors.clone().any(is_kept) {
                reads.push(number);
            }
            if !successors.clone().all(is_kept) {
                self.dependencies.note_change(number);
            }
        }
        deduplicate(reads, &mut self.is_listed);
        if !self.expansion.successors.is_empty() {
            self.dependencies.note_step(group, &self.footprint);
        }
        Ok(())
    }

    /// Those that the last expansion met.
    pub fn goals(&self) -> Goals {
        self.expansion.here | self.expansion.next
    }

    pub fn expand_whole(&mut self, state: &[u64]) -> Result<(), Halt> {
        self.whole.dyn_expander().expand(state, &mut self.expansion)
    }
}

fn deduplicate(slots: &mut Vec<u32>, is_listed: &mut [bool]) {
    slots.retain(|&slot| !std::mem::replace(&mut is_listed[slot as usize], true));
    (slots.iter()).for_each(|&slot| is_listed[slot as usize] = false);
}
