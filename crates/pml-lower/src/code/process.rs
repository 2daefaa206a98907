//! Asking about processes.

use super::{Lowering, Request, scratch};
use crate::{InstanceLayout, ProcessLayout};
use pml_ir::{BlockId, Operand, Operator, Width};
use pml_model::{Expr, LocationId, Place, Remote, Type};

impl<'c> Lowering<'c, '_> {
    pub(super) fn set_priority(&mut self, pid: &Expr, value: &Expr) {
        let value = self.value_as(value, Type::Byte);
        self.commit();
        self.about_process(pid, |it, process| {
            process
                .priority
                .into_iter()
                .for_each(|field| it.store(field, value));
            0.into()
        });
    }

    /// Goes on if the pid belongs to an instance that `accepts`, and else to `otherwise`.
    pub(super) fn require_instance(
        &mut self,
        process: &ProcessLayout,
        accepts: impl Fn(usize, &InstanceLayout) -> bool,
        otherwise: BlockId,
    ) {
        let accepted = process
            .instances
            .iter()
            .enumerate()
            .filter(|&(number, instance)| accepts(number, instance));
        let counters: Vec<_> = accepted
            .flat_map(|(_, instance)| instance.counters.clone())
            .collect();
        let counter = self.load(process.counter);
        self.require_among(counter, &counters, otherwise);
    }

    /// Goes on if the process is at a location that `accepts`, and else to `otherwise`.
    pub(super) fn require_location(
        &mut self,
        process: &ProcessLayout,
        accepts: impl Fn(usize, LocationId) -> bool,
        otherwise: BlockId,
    ) -> Operand {
        let accepted = process
            .points(&self.encoding.facts)
            .filter(|&(_, instance, at)| accepts(instance, at));
        let counters: Vec<_> = accepted.map(|(counter, _, _)| counter).collect();
        let counter = self.load(process.counter);
        self.require_among(counter, &counters, otherwise);
        counter
    }

    /// Runs `body` for the process that `remote` means, if there is one, and goes on.
    fn with_remote(&mut self, remote: &Remote, mut body: impl FnMut(&mut Self, &'c ProcessLayout)) {
        let (pid, finished) = (
            remote.pid.as_ref().map(|pid| self.value(pid)),
            self.b.block(),
        );
        for process in self.layout.processes.iter().filter(|process| {
            process
                .instances
                .iter()
                .any(|it| it.proctype == remote.proctype)
        }) {
            let next = self.b.block();
            pid.into_iter()
                .for_each(|pid| self.b.jump_if(Operator::NotEqual, pid, process.pid, next));
            if self.b.is_reachable() {
                self.require_instance(process, |_, it| it.proctype == remote.proctype, next);
                body(self, process);
            }
            self.b.jump(finished);
            self.b.enter(next);
        }
        self.b.enter(finished);
    }

    pub(super) fn is_at(
        &mut self,
        remote: &Remote,
        locations: &[LocationId],
        yes: BlockId,
        no: BlockId,
    ) {
        self.with_remote(remote, |it, process| {
            it.require_location(process, |_, at| locations.contains(&at), no);
            it.b.jump(yes);
        });
        self.b.jump(no);
    }

    pub(super) fn remote_read(&mut self, remote: &Remote, place: &Place) -> Operand {
        let (element, result) = (self.element(place), self.b.variable(0));
        self.with_remote(remote, |it, process| {
            let instance = process
                .instances
                .iter()
                .position(|it| it.proctype == remote.proctype);
            let frame = it.frame_of(process.pid, instance.unwrap_or_default());
            let (width, address) = it.within(frame, |it| it.address(place.variable, element));
            let value = it.b.load(width, address);
            it.b.set(result, value);
        });
        result.into()
    }

    /// What `body` says of the process with this pid, or 0 if there is none.
    pub(super) fn about_process(
        &mut self,
        pid: &Expr,
        mut body: impl FnMut(&mut Self, &'c ProcessLayout) -> Operand,
    ) -> Operand {
        let (pid, result) = (self.value(pid), self.b.variable(0));
        for process in &self.layout.processes {
            self.when(Operator::Equal, pid, process.pid, |it| {
                let counter = it.load(process.counter);
                it.when(Operator::NotEqual, counter, 0, |it| {
                    let value = body(it, process);
                    it.b.set(result, value);
                });
            });
        }
        result.into()
    }

    /// A process whose being enabled depends on that very question counts as not enabled.
    pub(super) fn is_enabled(&mut self, process: &ProcessLayout) -> Operand {
        let (result, asking) = (
            self.b.variable(0),
            self.b.load(Width::U8, scratch::asking(process.pid)),
        );
        let diverged = self.has_diverged();
        let barred = self.b.compute(Operator::Or, asking, diverged);
        self.when(Operator::Equal, barred, 0, |it| {
            it.b.store(Width::U8, scratch::asking(process.pid), 1);
            let counter = it.load(process.counter);
            let answer = it.ask(process.pid, process.pid.into(), counter, Request::CanMove);
            it.b.set(result, answer);
            it.b.store(Width::U8, scratch::asking(process.pid), 0);
        });
        result.into()
    }

    /// Not 0 once an atomic sequence goes on for ever.
    fn has_diverged(&mut self) -> Operand {
        self.layout.divergence.map_or(0.into(), |it| self.load(it))
    }

    /// `pc_value`: locations count from 1, in the order written, whatever the plan.
    pub(super) fn counter_value(&mut self, process: &ProcessLayout) -> Operand {
        let (counter, result) = (self.load(process.counter), self.b.variable(0));
        for (value, _, location) in process.points(&self.encoding.facts) {
            let number = location.0 - self.model[self.model[location].owner].locations.start + 1;
            self.when(Operator::Equal, counter, value, |it| {
                it.b.set(result, number)
            });
        }
        result.into()
    }

    pub(super) fn process_count(&mut self) -> Operand {
        self.layout
            .processes
            .iter()
            .fold(0.into(), |count, process| {
                let counter = self.load(process.counter);
                let alive = self.b.compute(Operator::NotEqual, counter, 0);
                self.b.compute(Operator::Add, count, alive)
            })
    }

    /// `timeout`, as a never claim reads it.
    pub(super) fn is_stuck(&mut self) -> Operand {
        let diverged = self.has_diverged();
        let enabled = self.layout.processes.iter().fold(diverged, |any, process| {
            let enabled = self.is_enabled(process);
            self.b.compute(Operator::Or, any, enabled)
        });
        self.b.compute(Operator::Equal, enabled, 0)
    }

    pub(super) fn no_progress(&mut self) -> Operand {
        let (result, model) = (self.b.variable(1), self.model);
        for process in &self.layout.processes {
            let next = self.b.block();
            self.require_location(process, |_, at| model[at].progress, next);
            self.b.set(result, 0);
            self.b.enter(next);
        }
        result.into()
    }
}
