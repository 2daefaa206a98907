//! The routines that concern the whole system rather than one process.

use super::{
    Lowering, Request,
    lowering::{Commit, Frame},
    process::DEFAULT_PRIORITY,
    scratch,
};
use crate::{CLAIM, Slot, analysis::Constants, layout::Actor};
use pml_ir::{Operator, Width};
use pml_model::{Action, Expr, LocationId, Role};

impl Lowering<'_, '_> {
    pub(super) fn start(&mut self) {
        self.commit();
        self.frame.creating = true;
        self.initialise(self.blueprint.survey.variables(None), 1);
        let actives = self
            .model
            .proctypes
            .iter()
            .filter(|it| it.role == Role::Process);
        let actives =
            actives.flat_map(|proctype| std::iter::repeat_n(proctype, proctype.active as usize));
        for (proctype, slot) in actives.zip(&self.layout.slots) {
            self.create(
                Actor {
                    pid: slot.pid,
                    instance: 0,
                },
                &[],
                proctype.priority.unwrap_or(DEFAULT_PRIORITY),
            );
        }
        if self.layout.claim.is_some() {
            self.create(
                Actor {
                    pid: CLAIM,
                    instance: 0,
                },
                &[],
                DEFAULT_PRIORITY,
            );
        }
        for &(trace, field) in &self.layout.traces {
            self.store(field, self.blueprint.survey.rank(self.model[trace].entry));
        }
        for &global in self.blueprint.survey.variables(None) {
            if self.blueprint.liveness.is_tracked(global) {
                self.forget(global);
            }
        }
        self.emit(0);
        self.b.enter(self.frame.fault);
        self.emit_fault();
        self.b.finish_with(0);
    }

    /// If no process can move, all try once more with `timeout` true.
    pub(super) fn all_moves(&mut self) {
        let (everyone, finished) = (self.b.block(), self.b.block());
        self.b.enter(everyone);
        for slot in &self.layout.slots {
            let (next, constants) = (self.b.block(), self.constants());
            let may_move = |instance, at| may_begin_step(constants, slot, instance, at);
            let often_idle = slot
                .points(&self.blueprint.survey)
                .any(|(_, instance, at)| !may_move(instance, at));
            let counter = if often_idle {
                self.require_location(slot, may_move, next)
            } else {
                self.load(slot.counter)
            };
            let moved = self.ask(slot.pid, counter, Request::Move);
            self.b.update(self.moved, Operator::Or, moved);
            self.b.enter(next);
        }
        if self.blueprint.survey.features.timeout {
            let timed_out = self.b.load(Width::U8, scratch::TIMEOUT);
            self.b.store(Width::U8, scratch::TIMEOUT, 0);
            self.when(Operator::NotEqual, timed_out, 0, |it| it.b.finish_with(1));
            self.b.jump_if(Operator::NotEqual, self.moved, 0, finished);
            self.b.store(Width::U8, scratch::TIMEOUT, 1);
            self.b.jump(everyone);
        }
        self.b.enter(finished);
        self.b.finish_with(0);
    }

    /// A proposition with a run-time error is marked, as the formula may not need it.
    pub(super) fn propositions(&mut self) {
        for (propositions, word) in self.blueprint.setup.propositions.chunks(32).zip(0..) {
            let (truths, errors) = (self.b.variable(0), self.b.variable(0));
            for (proposition, bit) in propositions.iter().zip(0..) {
                let (fault, next) = (self.b.cold_block(), self.b.block());
                let value = self.within(
                    Frame {
                        fault,
                        commit: Commit::Probe(fault),
                        ..self.frame
                    },
                    |it| it.value(proposition),
                );
                let truth = self.b.compute(Operator::NotEqual, value, 0);
                let truth = self.b.compute(Operator::ShiftLeft, truth, bit);
                self.b.update(truths, Operator::Or, truth);
                self.b.jump(next);
                self.b.enter(fault);
                self.b.update(errors, Operator::Or, 1_u32 << bit);
                self.b.enter(next);
            }
            self.b
                .store(Width::I32, self.code.scratch.valuation(word), truths);
            self.b.store(
                Width::I32,
                self.code.scratch.valuation(word).plus(4),
                errors,
            );
        }
        self.b.finish_with(0);
    }

    pub(super) fn evaluation(&mut self, expression: &Expr) {
        let value = self.value(expression);
        self.b.finish_with(value);
        self.b.enter(self.frame.fault);
        self.b.finish_with(0);
    }
}

/// False where the process only listens for a rendezvous, or waits for what is never true.
fn may_begin_step(
    constants: Constants,
    slot: &Slot,
    instance: usize,
    location: LocationId,
) -> bool {
    let constants = Constants {
        actor: Some(Actor {
            pid: slot.pid,
            instance,
        }),
        ..constants
    };
    let model = constants.model;
    model[location]
        .transitions()
        .any(|id| match &model[id].action {
            Action::Condition(condition) => constants.value(condition) != Some(0),
            Action::Receive {
                receive,
                keep: false,
            } => {
                let mut named = constants.channels(&receive.channel).peekable();
                let is_fixed = constants.element(&receive.channel).is_some()
                    && constants.channel_ids(&receive.channel).is_some();
                !(is_fixed
                    && named.peek().is_some()
                    && named.all(|it| it.ty.capacity == 0 && it.owner.is_none()))
            }
            Action::DStep => may_begin_step(constants, slot, instance, model[id].target),
            _ => true,
        })
}
