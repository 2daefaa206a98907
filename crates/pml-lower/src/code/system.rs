//! The routines that concern the whole system rather than one process.

use super::{
    Lowering, Request,
    lowering::{Commit, Frame},
    process::DEFAULT_PRIORITY,
    scratch,
};
use crate::{CLAIM, ProcessLayout, analysis::Constants, layout::Actor};
use pml_ir::{Operator, Width};
use pml_model::{Action, Expr, LocationId, Role};
use pml_system::Flags;

impl Lowering<'_, '_> {
    pub(super) fn start(&mut self) {
        self.commit();
        self.frame.creating = true;
        self.initialise(self.encoding.facts.variables(None), 1);
        let actives = self
            .model
            .proctypes
            .iter()
            .filter(|it| it.role == Role::Process);
        let actives =
            actives.flat_map(|proctype| std::iter::repeat_n(proctype, proctype.active as usize));
        for (proctype, process) in actives.zip(&self.layout.processes) {
            self.create(
                Actor {
                    pid: process.pid,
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
            self.store(field, self.encoding.facts.rank(self.model[trace].entry));
        }
        for &global in self.encoding.facts.variables(None) {
            if self.encoding.liveness.is_tracked(global) {
                self.forget(global);
            }
        }
        self.emit(Flags::empty());
        self.b.enter(self.frame.fault);
        self.emit_fault();
        self.b.finish_with(0);
    }

    /// If no process can move, all try once more with `timeout` true.
    pub(super) fn all_moves(&mut self) {
        let (everyone, finished) = (self.b.block(), self.b.block());
        self.b.enter(everyone);
        for process in &self.layout.processes {
            let (next, constants) = (self.b.block(), self.constants());
            let may_move = |instance, at| may_begin_step(constants, process, instance, at);
            let often_idle = process
                .points(&self.encoding.facts)
                .any(|(_, instance, at)| !may_move(instance, at));
            let counter = if often_idle {
                self.require_location(process, may_move, next)
            } else {
                self.load(process.counter)
            };
            let moved = self.ask(process.pid, counter, Request::Move);
            self.b.update(self.moved, Operator::Or, moved);
            self.b.enter(next);
        }
        if self.encoding.facts.features.timeout {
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
        for (propositions, word) in self.encoding.setup.propositions.chunks(32).zip(0..) {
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
    process: &ProcessLayout,
    instance: usize,
    location: LocationId,
) -> bool {
    let constants = Constants {
        actor: Some(Actor {
            pid: process.pid,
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
            Action::DStep => may_begin_step(constants, process, instance, model[id].target),
            _ => true,
        })
}
