//! Which statements ran, and which stores lost bits.

use super::{Code, Lowering};
use crate::{Facts, is_certain};
use bit_set::BitSet;
use pml_ir::Width;
use pml_model::{Action, LocationId, Role, TransitionId};

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    executed: BitSet,
    truncated: BitSet,
    reached: BitSet,
}

/// The statement that surely runs once `location` is reached, and so needs no mark of its own.
fn implied(facts: &Facts, location: LocationId) -> Option<TransitionId> {
    let location = &facts.model[location];
    match location.choices[..] {
        [only] if location.escapes.is_empty() && !facts.features.observes_scheduling => {
            is_certain(&facts.model[only].action).then_some(only)
        }
        _ => None,
    }
}

impl Coverage {
    /// Adds the marks in one thread's scratch space.
    pub fn gather(&mut self, code: &Code, scratch: &[u8]) {
        for id in code
            .encoding
            .facts
            .model
            .transition_ids()
            .filter(|_| code.encoding.setup.coverage)
        {
            if scratch[code.scratch.executed(id).offset as usize] != 0 {
                self.executed.insert(id.index());
            }
            if scratch[code.scratch.truncated(id).offset as usize] != 0 {
                self.truncated.insert(id.index());
            }
        }
    }

    /// Adds the marks of another process.
    pub fn add(&mut self, executed: &[TransitionId], truncated: &[TransitionId]) {
        self.executed.extend(executed.iter().map(|id| id.index()));
        self.truncated.extend(truncated.iter().map(|id| id.index()));
    }

    /// Works out the rest, after an exhaustive search that met no run-time error.
    pub fn complete(&mut self, facts: &Facts) {
        let model = facts.model;
        let actives = model
            .proctypes
            .iter()
            .filter(|it| it.role == Role::Process && it.active > 0);
        let mut locations: Vec<_> = actives.map(|proctype| proctype.entry).collect();
        let mut transitions: Vec<_> = self
            .executed
            .iter()
            .map(|id| TransitionId(id as u32))
            .collect();
        while !(transitions.is_empty() && locations.is_empty()) {
            for id in transitions.drain(..) {
                self.executed.insert(id.index());
                locations.push(model[id].target);
                if let Action::Run { proctype, .. } = model[id].action {
                    locations.push(model[proctype].entry);
                }
            }
            let new = locations
                .drain(..)
                .filter(|location| self.reached.insert(location.index()));
            transitions.extend(new.filter_map(|location| implied(facts, location)));
        }
    }

    /// Makes what is known of either statement of a pair true of both.
    pub fn mirror(&mut self, facts: &Facts, pairs: &[(TransitionId, TransitionId)]) {
        for set in [&mut self.executed, &mut self.truncated] {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for (a, b) in pairs.iter().map(|(a, b)| (a.index(), b.index())) {
                    has_grown |=
                        set.contains(a) != set.contains(b) && set.insert(a) | set.insert(b);
                }
            }
        }
        self.complete(facts);
    }

    pub fn is_executed(&self, transition: TransitionId) -> bool {
        self.executed.contains(transition.index())
    }

    pub fn is_truncated(&self, transition: TransitionId) -> bool {
        self.truncated.contains(transition.index())
    }

    pub fn is_reached(&self, location: LocationId) -> bool {
        self.reached.contains(location.index())
    }
}

impl Lowering<'_, '_> {
    pub(super) fn mark_executed(&mut self, source: LocationId, transition: TransitionId) {
        if self.encoding.setup.coverage && implied(&self.encoding.facts, source).is_none() {
            self.b
                .store(Width::U8, self.code.scratch.executed(transition), 1);
        }
    }

    pub(super) fn mark_if_truncated(&mut self, value: pml_ir::Operand, kept: pml_ir::Operand) {
        if let Some((_, transition)) = self
            .frame
            .statement
            .filter(|_| self.encoding.setup.coverage && value != kept)
        {
            let (lost, next) = (self.b.cold_block(), self.b.block());
            self.b
                .branch(pml_ir::Operator::Equal, value, kept, next, lost);
            self.b.enter(lost);
            self.b
                .store(Width::U8, self.code.scratch.truncated(transition), 1);
            self.b.enter(next);
        }
    }
}
