//! Creating and removing processes, and asking about them.

use super::{Lowering, Request, lowering::Frame, scratch};
use crate::{
    InstanceLayout, Pid, Problem, ProcessLayout,
    layout::{Actor, CHANNEL_IDS},
    protocol::Note,
};
use pml_ir::{BlockId, Operand, Operator, Width};
use pml_model::{
    Expr, Initial, LocationId, MAX_PROCESSES, Place, ProctypeId, Remote, Type, VariableId,
};
use pml_system::Flags;

pub(super) const DEFAULT_PRIORITY: u8 = 1;

impl<'c> Lowering<'c, '_> {
    pub(super) fn run(
        &mut self,
        proctype: ProctypeId,
        arguments: &[Expr],
        priority: Option<u8>,
        result: Option<&Place>,
    ) {
        let parameters = arguments.iter().zip(&self.model[proctype].parameters);
        let values: Vec<_> = parameters
            .map(|(value, to)| self.value_as(value, self.model[to.variable].ty))
            .collect();
        self.commit();
        let (new_pid, created) = (self.b.variable(0), self.b.block());
        // Pids are dense, so the new process takes the first free one.
        for youngest in self.layout.processes.iter().skip(self.actor().pid.index()) {
            let (pid, occupied) = (youngest.pid.index() + 1, self.b.block());
            if pid == MAX_PROCESSES {
                break;
            }
            if let Some(process) = self.layout.processes.get(pid) {
                let counter = self.load(process.counter);
                self.b.jump_if(Operator::NotEqual, counter, 0, occupied);
            }
            let mut first_channels: Vec<_> = youngest
                .instances
                .iter()
                .map(|it| it.channels.end)
                .collect();
            first_channels.sort_unstable();
            first_channels.dedup();
            for &first_channel in &first_channels {
                let other = self.b.block();
                if first_channels.len() > 1 {
                    self.require_instance(
                        youngest,
                        |_, it| it.channels.end == first_channel,
                        other,
                    );
                }
                self.create_planned(
                    Pid(pid as u8),
                    proctype,
                    first_channel,
                    &values,
                    priority.unwrap_or(DEFAULT_PRIORITY),
                );
                self.b.set(new_pid, pid as u32);
                self.b.jump(created);
                self.b.enter(other);
            }
            self.b.enter(occupied);
        }
        self.fail(Problem::TooManyProcesses, self.statement_span());
        self.b.enter(created);
        if let Some(place) = result {
            let element = self.element(place);
            let value = self.convert(new_pid.into(), Type::Byte, self.model[place.variable].ty);
            self.write(place.variable, element, value);
        }
    }

    fn create_planned(
        &mut self,
        pid: Pid,
        proctype: ProctypeId,
        first_channel: u32,
        arguments: &[Operand],
        priority: u8,
    ) {
        if first_channel + self.encoding.facts.channel_count(Some(proctype)) > CHANNEL_IDS {
            return self.fail(Problem::TooManyChannels, self.statement_span());
        }
        let mut planned = self
            .layout
            .processes
            .get(pid.index())
            .into_iter()
            .flat_map(|process| &process.instances);
        match planned.position(|it| it.proctype == proctype && it.channels.start == first_channel) {
            Some(instance) => self.create(Actor { pid, instance }, arguments, priority),
            None => {
                self.note(
                    Note::Unplanned {
                        pid,
                        proctype,
                        first_channel,
                    },
                    Vec::new(),
                );
                self.emit(Flags::HALT);
            }
        }
    }

    /// Gives a free pid to a new process.
    pub(super) fn create(&mut self, actor: Actor, arguments: &[Operand], priority: u8) {
        let (process, instance) = (self.layout.process(actor.pid), self.layout.instance(actor));
        let proctype = &self.model[instance.proctype];
        self.within(
            Frame {
                actor: Some(actor),
                creating: true,
                ..self.frame
            },
            |it| {
                it.store(process.counter, it.counter_at(proctype.entry));
                process
                    .priority
                    .into_iter()
                    .for_each(|field| it.store(field, u32::from(priority)));
                let mut locals = &proctype.locals[..];
                for (parameter, &value) in proctype.parameters.iter().zip(arguments) {
                    let element = it.element(parameter);
                    it.write(parameter.variable, element, value);
                    // Parameters come first. An argument replaces the default of a record's field.
                    locals = locals.strip_prefix(&[parameter.variable]).unwrap_or(locals);
                }
                it.initialise(locals, instance.channels.start);
                if actor.pid != crate::CLAIM {
                    it.check_constants(actor, instance);
                }
                for &local in &proctype.locals {
                    if it
                        .encoding
                        .liveness
                        .is_dead(it.model, local, proctype.entry)
                    {
                        it.forget(local);
                    }
                }
            },
        );
    }

    /// Sets the globals, or a new process's locals, which are zero so far.
    pub(super) fn initialise(&mut self, variables: &[VariableId], mut next_channel: u32) {
        for &variable in variables {
            match &self.model[variable].initial {
                Initial::Zero => {}
                Initial::Values(values) => self.fill(variable, values),
                Initial::Channels(_) => {
                    for element in 0..self.model[variable].elements() {
                        self.write(variable, element.into(), next_channel.into());
                        next_channel += 1;
                    }
                }
            }
        }
    }

    fn check_constants(&mut self, actor: Actor, instance: &InstanceLayout) {
        let constants = self.encoding.facts.constants(instance.proctype);
        let values: Vec<_> = constants
            .iter()
            .map(|&it| self.load(self.layout.element(self.model, Some(actor.pid), it, 0)))
            .collect();
        let note = Note::Created {
            pid: actor.pid,
            instance: actor.instance as u32,
        };
        if !self.encoding.setup.specialise {
            self.note(note, values);
            return;
        }
        let (surprising, planned) = (self.b.cold_block(), self.b.block());
        for (constant, &value) in constants.iter().zip(&values) {
            if let Some(known) = instance.known.get(constant) {
                self.b
                    .jump_if(Operator::NotEqual, value, known[0], surprising);
            }
        }
        self.b
            .jump(if instance.seen { planned } else { surprising });
        self.b.enter(surprising);
        self.note(note, values);
        self.emit(Flags::HALT);
        self.b.enter(planned);
    }

    /// Only the youngest process can be removed.
    pub(super) fn exit(&mut self, blocked: BlockId) {
        let process = self.layout.process(self.actor().pid);
        if let Some(younger) = self.layout.processes.get(process.pid.index() + 1) {
            let counter = self.load(younger.counter);
            self.b.jump_if(Operator::NotEqual, counter, 0, blocked);
        }
        self.commit();
        self.b.clear(
            self.frame.state.plus(process.counter.offset),
            process.locals.end - process.counter.offset,
        );
        self.set_last();
        self.emit(Flags::WAKES.when(self.encoding.independence.is_active()));
    }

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
            let (width, address) = it.address(Some(process.pid), place.variable, element);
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
            let answer = it.ask(process.pid, counter, Request::CanMove);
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
