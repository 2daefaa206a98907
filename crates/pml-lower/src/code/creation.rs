//! Creating and removing processes.

use super::{Lowering, lowering::Frame, pool::shift_of};
use crate::layout::{Actor, CHANNEL_IDS};
use crate::{CLAIM, Pool, Problem, protocol::Note};
use pml_ir::{BlockId, Operand, Operator};
use pml_model::{Expr, Initial, MAX_PROCESSES, Place, ProctypeId, Type, VariableId};
use pml_system::Flags;

pub(super) const DEFAULT_PRIORITY: u8 = 1;

/// A process that is about to be created.
#[derive(Clone, Copy)]
pub(super) struct Birth<'a> {
    pub proctype: ProctypeId,
    pub arguments: &'a [Operand],
    pub priority: u8,
}

impl Lowering<'_, '_> {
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
        let birth = Birth {
            proctype,
            arguments: &values,
            priority: priority.unwrap_or(DEFAULT_PRIORITY),
        };
        self.commit();
        self.tally(proctype);
        let (new_pid, created) = (self.b.variable(0), self.b.block());
        // Pids are dense, so the new process takes the first free one.
        let stable = self.layout.stable_processes();
        for process in stable.iter().skip(self.actor().pid.index() + 1) {
            let counter = self.load(process.counter);
            self.when(Operator::Equal, counter, 0, |it| {
                match process.instances[0].proctype == proctype {
                    true => it.create(
                        it.frame_of(process.pid, 0),
                        birth,
                        process.instances[0].channels.start.into(),
                    ),
                    false => it.lack_room(proctype, process.pid.into()),
                }
                it.b.set(new_pid, process.pid);
                it.b.jump(created);
            });
        }
        let pid = match self.layout.pool {
            Some(pool) => self.run_in_pool(pool, birth),
            None => {
                self.lack_room(proctype, (stable.len() as u32).into());
                0.into()
            }
        };
        self.b.set(new_pid, pid);
        self.b.enter(created);
        if let Some(place) = result {
            let element = self.element(place);
            let value = self.convert(new_pid.into(), Type::Byte, self.model[place.variable].ty);
            self.write(place.variable, element, value);
        }
    }

    /// Gives the new pid.
    fn run_in_pool(&mut self, pool: Pool, birth: Birth) -> Operand {
        let channels = self.b.variable(pool.channels_before);
        let pid = self.each_pooled(pool, |it, _| {
            if let Some(last) = pool.last_channel {
                let last = it.load_own(last);
                it.b.set(channels, last);
            }
        });
        let end = u32::from(pool.first.0) + pool.frames;
        self.when(Operator::Equal, pid, end, |it| {
            it.lack_room(birth.proctype, pid)
        });
        let instances = &self.layout.process(pool.first).instances;
        let Some(instance) = instances
            .iter()
            .position(|it| it.proctype == birth.proctype)
        else {
            self.lack_room(birth.proctype, pid);
            return pid;
        };
        let last = self.b.compute(
            Operator::Add,
            channels,
            instances[instance].channels.len() as u32,
        );
        self.fail_if(
            Operator::Outside,
            last,
            CHANNEL_IDS,
            Problem::TooManyChannels,
            self.statement_span(),
        );
        let (shift, first) = (
            shift_of(&mut self.b, pool, pid),
            self.b.compute(Operator::Add, channels, 1),
        );
        self.create(
            Frame {
                actor: Some(Actor {
                    pid: pool.first,
                    instance,
                }),
                pid,
                shift,
                ..self.frame
            },
            birth,
            first,
        );
        pid
    }

    /// Ends the step, at the limit of the language or of the plan.
    fn lack_room(&mut self, proctype: ProctypeId, pid: Operand) {
        self.fail_if(
            Operator::Equal,
            pid,
            MAX_PROCESSES as u32,
            Problem::TooManyProcesses,
            self.statement_span(),
        );
        self.halt_with(Note::Unplanned(proctype), vec![pid]);
    }

    fn halt_with(&mut self, note: Note, arguments: Vec<Operand>) {
        self.note(note, arguments);
        self.emit(Flags::HALT);
    }

    /// Counts what an anonymous process adds to a run in which nobody is removed. Such a run is a real
    /// one unless it passes a `timeout`, which waits for every removal.
    fn tally(&mut self, proctype: ProctypeId) {
        let added = [
            (1, Problem::TooManyProcesses),
            (
                self.encoding.facts.channel_count(Some(proctype)),
                Problem::TooManyChannels,
            ),
        ];
        for (tally, (added, problem)) in self.layout.tallies.into_iter().zip(added) {
            let Some(tally) = tally else { continue };
            let before = self.load(tally);
            let after = self.b.compute(Operator::Add, before, added);
            self.when(Operator::Greater, after, u32::from(u8::MAX), |it| match it
                .encoding
                .facts
                .features
                .timeout
            {
                true => it.halt_with(Note::NotAnonymous, Vec::new()),
                false => it.fail(problem, it.statement_span()),
            });
            self.store(tally, after);
        }
    }

    /// Gives a free pid, the frame's, to a new process.
    pub(super) fn create(&mut self, frame: Frame, birth: Birth, first_channel: Operand) {
        self.within(
            Frame {
                creating: true,
                ..frame
            },
            |it| {
                let (actor, proctype) = (it.actor(), &it.model[birth.proctype]);
                let process = it.layout.process(actor.pid);
                it.store_own(process.counter, it.counter_at(proctype.entry));
                (process.priority.into_iter())
                    .for_each(|slot| it.store_own(slot, u32::from(birth.priority)));
                if let Some(last) = it
                    .layout
                    .pool
                    .filter(|pool| pool.first == actor.pid)
                    .and_then(|pool| pool.last_channel)
                {
                    let count = it.layout.instance(actor).channels.len() as i32;
                    let value = it.b.compute(Operator::Add, first_channel, count - 1);
                    it.store_own(last, value);
                }
                let mut locals = &proctype.locals[..];
                for (parameter, &value) in proctype.parameters.iter().zip(birth.arguments) {
                    let element = it.element(parameter);
                    it.write(parameter.variable, element, value);
                    // Parameters come first. An argument replaces the default of a record's field.
                    locals = locals.strip_prefix(&[parameter.variable]).unwrap_or(locals);
                }
                it.initialise(locals, first_channel);
                it.check_constants(birth.proctype);
                if it.is_stepwise() && actor.pid != CLAIM {
                    it.note(Note::Created, vec![it.frame.pid]);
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
    pub(super) fn initialise(&mut self, variables: &[VariableId], first_channel: Operand) {
        let mut channels = 0_u32..;
        for &variable in variables {
            match &self.model[variable].initial {
                Initial::Zero => {}
                Initial::Values(values) => self.fill(variable, values),
                Initial::Channels(_) => {
                    for (element, before) in (0..self.model[variable].elements()).zip(&mut channels)
                    {
                        let id = self.b.compute(Operator::Add, first_channel, before);
                        self.write(variable, element.into(), id);
                    }
                }
            }
        }
    }

    fn check_constants(&mut self, proctype: ProctypeId) {
        let (actor, constants) = (self.actor(), self.encoding.facts.constants(proctype));
        let (known, wrong, next) = (
            &self.layout.instance(actor).known,
            self.b.cold_block(),
            self.b.block(),
        );
        let slots = constants
            .iter()
            .map(|&it| self.layout.element(self.model, Some(actor.pid), it, 0));
        for (constant, slot) in constants.iter().zip(slots.clone()) {
            if let Some(known) = known.get(constant) {
                let value = self.load(slot);
                self.b.jump_if(Operator::NotEqual, value, known[0], wrong);
            }
        }
        self.b.jump(next);
        self.b.enter(wrong);
        let values = slots.map(|slot| self.load(slot)).collect();
        self.halt_with(Note::Misguessed(actor.pid), values);
        self.b.enter(next);
    }

    /// Only the youngest process can be removed.
    pub(super) fn exit(&mut self, blocked: BlockId) {
        let process = self.layout.process(self.actor().pid);
        let pool = self.layout.pool.filter(|pool| pool.first == process.pid);
        if let Some(pool) = pool {
            self.when(
                Operator::NotEqual,
                self.frame.shift,
                pool.most_shift(),
                |it| {
                    it.frame.shift =
                        it.b.compute(Operator::Add, it.frame.shift, pool.frame_bytes);
                    let younger = it.load_own(process.counter);
                    it.b.jump_if(Operator::NotEqual, younger, 0, blocked);
                },
            );
        } else if self.layout.anonymous {
            return self.b.jump(blocked);
        } else if let Some(younger) = self.layout.processes.get(process.pid.index() + 1) {
            let counter = self.load(younger.counter);
            self.b.jump_if(Operator::NotEqual, counter, 0, blocked);
        }
        self.commit();
        let first = pool
            .and_then(|pool| pool.last_channel)
            .unwrap_or(process.counter)
            .offset;
        let start = self.own(first);
        self.b.clear(start, process.locals.end - first);
        self.set_last();
        self.emit(Flags::WAKES.when(self.encoding.independence.is_active()));
    }
}
