//! The routines that concern the whole system rather than one process.

use super::{
    Lowering, Request,
    creation::{Birth, DEFAULT_PRIORITY},
    lowering::{Commit, Frame},
    scratch,
};
use crate::{CLAIM, Plan, ProcessLayout, analysis::Constants, layout::Actor};
use pml_ir::{Operand, Operator, Width};
use pml_model::{Action, Expr, LocationId};
use pml_system::Flags;

impl Lowering<'_, '_> {
    pub(super) fn start(&mut self) {
        self.commit();
        self.frame.creating = true;
        let facts = &self.encoding.facts;
        self.initialise(facts.variables(None), 1.into());
        let (actives, mut channels) = (Plan::new(facts).stable, facts.channel_count(None));
        let claim = self
            .encoding
            .setup
            .claim
            .map(|claim| (claim, self.layout.process(CLAIM)));
        for (proctype, process) in actives
            .iter()
            .map(|it| it.proctype)
            .zip(&self.layout.processes)
            .chain(claim)
        {
            let instance = process
                .instances
                .iter()
                .position(|it| it.proctype == proctype);
            let instance = instance.expect("a plan covers the active processes");
            let priority = self.model[proctype].priority.unwrap_or(DEFAULT_PRIORITY);
            self.create(
                self.frame_of(process.pid, instance),
                Birth {
                    proctype,
                    arguments: &[],
                    priority,
                },
                (channels + 1).into(),
            );
            channels += process.instances[instance].channels.len() as u32;
        }
        for (tally, count) in self
            .layout
            .tallies
            .into_iter()
            .zip([actives.len() as u32, channels])
        {
            tally.into_iter().for_each(|tally| self.store(tally, count));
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
        for process in self.layout.stable_processes() {
            let counter = self.load(process.counter);
            self.let_move(process, process.pid.into(), counter);
        }
        if let Some(pool) = self.layout.pool {
            self.each_pooled(pool, |it, counter| {
                it.let_move(it.layout.process(pool.first), it.frame.pid, counter)
            });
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

    fn let_move(&mut self, like: &ProcessLayout, pid: Operand, counter: Operand) {
        let (next, constants) = (self.b.block(), self.constants());
        let points = like.points(&self.encoding.facts);
        let (busy, idle): (Vec<_>, Vec<_>) =
            points.partition(|&(_, instance, at)| may_begin_step(constants, like, instance, at));
        if !idle.is_empty() {
            self.require_among(
                counter,
                &busy.iter().map(|it| it.0).collect::<Vec<_>>(),
                next,
            );
        }
        let moved = self.ask(like.pid, pid, counter, Request::Move);
        self.b.update(self.moved, Operator::Or, moved);
        self.b.enter(next);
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
    // The clause is evaluated whether or not a step follows, and may fail.
    if model[model[location].owner].provided.is_some() {
        return true;
    }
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
