//! Routines with small footprints: one choice of a location, or one proposition.

use super::{
    Code, Lowering, Request,
    lowering::{Commit, Frame},
};
use crate::protocol::Note;
use pml_ir::{Operator, Routine, RoutineId};
use pml_model::{Action, LocationId, TransitionId};

impl Code<'_> {
    /// What the routine of a proposition gives at a run-time error.
    pub const UNDECIDED: i32 = 2;

    /// Into how many parts the steps from a location fall. They stay together if one may hold
    /// another back.
    pub fn parts_of(&self, location: LocationId) -> usize {
        let model = self.encoding.facts.model;
        let at = &model[location];
        let is_else = |id: &TransitionId| matches!(model[*id].action, Action::Else);
        let are_tied = !at.escapes.is_empty()
            || model[at.owner].deterministic
            || at.choices.iter().any(is_else);
        if are_tied { 1 } else { at.choices.len().max(1) }
    }

    /// Of [`Code::moves_of`] at a location with [several parts](Code::parts_of), just one.
    pub fn part(&self, moves: RoutineId, number: usize) -> (Routine, Vec<Note>) {
        let lowered = self.lower(moves, Some(number));
        (lowered.routine, lowered.notes)
    }

    /// A routine that gives 0, 1 or [`Code::UNDECIDED`] for one of the setup's propositions.
    pub fn proposition(&self, number: usize) -> (Routine, Vec<Note>) {
        let lowered = Lowering::new(self, None, Request::Move).lower(|it| {
            let fault = it.frame.fault;
            it.frame = Frame {
                commit: Commit::Probe(fault),
                ..it.frame
            };
            let value = it.value(&self.encoding.setup.propositions[number]);
            let truth = it.b.compute(Operator::NotEqual, value, 0);
            it.b.finish_with(truth);
            it.b.enter(fault);
            it.b.finish_with(Self::UNDECIDED);
        });
        (lowered.routine, lowered.notes)
    }

    /// Where the scratch space holds the sender's half of a rendezvous, which is part of the successor.
    pub fn staging(&self) -> usize {
        self.scratch.staging().offset as usize
    }
}
