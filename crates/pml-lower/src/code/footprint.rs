//! Routines with small footprints: one choice of a location, or one term of a proposition.

use super::{
    Code, Lowering, Request,
    lowering::{Commit, Frame},
};
use crate::protocol::Note;
use pml_ir::{Routine, RoutineId, Terminator};
use pml_model::{Action, BinaryOp, Expr, ExprKind, LocationId, TransitionId, UnaryOp};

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

    /// Routines that give 0, 1 or [`Code::UNDECIDED`], for one of the setup's propositions. It is true
    /// just where one of them gives 1. There is only one if it can have a run-time error.
    pub fn terms_of(&self, proposition: usize) -> Vec<(Routine, Vec<Note>)> {
        let whole = &self.encoding.setup.propositions[proposition];
        let (mut pending, mut terms) = (vec![(whole, true)], Vec::new());
        while let Some((condition, wanted)) = pending.pop() {
            match (&condition.kind, wanted) {
                (ExprKind::Unary(UnaryOp::Not, inner), _) => pending.push((inner, !wanted)),
                (ExprKind::Binary(BinaryOp::Or, left, right), true)
                | (ExprKind::Binary(BinaryOp::And, left, right), false) => {
                    pending.extend([(&**right, wanted), (&**left, wanted)]);
                }
                _ => match self.term(condition, wanted) {
                    (term, false) => terms.push(term),
                    (_, true) => return vec![self.term(whole, true).0],
                },
            }
        }
        terms
    }

    /// It gives 1 where the condition has the truth that is wanted. With it, whether it can fail.
    fn term(&self, condition: &Expr, wanted: bool) -> ((Routine, Vec<Note>), bool) {
        let lowered = Lowering::new(self, None, Request::Move).lower(|it| {
            let (fault, truth, falsehood) = (it.frame.fault, it.b.block(), it.b.block());
            it.frame = Frame {
                commit: Commit::Probe(fault),
                ..it.frame
            };
            it.branch(condition, truth, falsehood);
            let ends = [
                (truth, wanted.into()),
                (falsehood, (!wanted).into()),
                (fault, Self::UNDECIDED),
            ];
            for (block, result) in ends {
                it.b.enter(block);
                it.b.finish_with(result);
            }
        });
        let failure = Terminator::Return(Self::UNDECIDED.into());
        let can_fail = (lowered.routine.blocks.iter()).any(|it| it.terminator == failure);
        ((lowered.routine, lowered.notes), can_fail)
    }

    /// Where the scratch space holds the sender's half of a rendezvous, which is part of the successor.
    pub fn staging(&self) -> usize {
        self.scratch.staging().offset as usize
    }
}
