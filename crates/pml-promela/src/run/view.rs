//! What a run shows of its state, and of each move.

use super::Run;
use crate::{Fault, Pid};
use pml_lower::{Encoding, Reduction, Setup, protocol::Note};
use pml_model::{ChannelType, Expr, LocationId, ProctypeId, TransitionId, VariableId};

pub(super) type Evaluation = (pml_ir::Routine, Vec<Note>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: Pid,
    pub proctype: ProctypeId,
    pub location: LocationId,
}

/// One element of a global, or of one process's local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub pid: Option<Pid>,
    pub variable: VariableId,
    pub element: u32,
}

/// The value of a `chan` variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChannelId(pub u8);

impl std::fmt::Display for ChannelId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Debug)]
pub struct Channel<'a> {
    /// The declaration that made it.
    pub declared: Cell,
    pub ty: &'a ChannelType,
    /// How many messages it holds.
    pub length: u32,
}

/// What one move did.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Each store in order, with the value stored, whether or not that changed anything.
    pub writes: Vec<Write>,
    /// A rendezvous has a send and a receive.
    pub messages: Vec<Message>,
    /// One for each `printf`.
    pub printed: Vec<String>,
    pub created: Vec<Pid>,
    pub faults: Vec<Fault>,
    /// How many of the writes, and of the messages, came before the first fault.
    pub before_fault: (usize, usize),
    /// Each once, with both sides of a rendezvous and those within a `d_step`, but no removal. Empty
    /// unless the run is [following them](Run::following_statements).
    pub executed: Vec<(Pid, TransitionId)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub cell: Cell,
    pub old: i32,
    pub new: i32,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub pid: Pid,
    pub channel: ChannelId,
    pub sent: bool,
    /// Where in the queue it was put, or taken from.
    pub position: u32,
    pub fields: Vec<i32>,
}

impl<'a> Run<'a> {
    /// The live processes, in order of pid.
    pub fn processes(&self) -> Vec<Process> {
        (0..self.layout().processes.len())
            .map_while(|pid| self.process(Pid(pid as u8)))
            .collect()
    }

    /// Also for the claim.
    pub(super) fn process(&self, pid: Pid) -> Option<Process> {
        let process = self.layout().process(pid);
        let location =
            process.location_at(&self.facts, process.counter.read(&self.state) as u32)?;
        Some(Process {
            pid,
            proctype: self.subject.model[location].owner,
            location,
        })
    }

    /// Where each `trace` and `notrace` is, if the check follows them.
    pub fn trace_locations(&self) -> impl Iterator<Item = LocationId> {
        let traces = self.layout().traces.iter();
        traces.map(|&(id, rank)| self.facts.ranked(id)[rank.read(&self.state) as usize])
    }

    fn instance(&self, pid: Pid) -> Option<usize> {
        let process = self.layout().processes.get(pid.index())?;
        process.instance_at(process.counter.read(&self.state) as u32)
    }

    /// A local of a process that is not there reads as 0.
    pub fn read(&self, cell: Cell) -> i32 {
        let model = self.subject.model;
        let present = |pid| {
            self.instance(pid)
                .map(|instance| self.layout().process(pid).instances[instance].proctype)
        };
        if model[cell.variable]
            .owner
            .is_some_and(|owner| cell.pid.and_then(present) != Some(owner))
        {
            return 0;
        }
        self.layout()
            .element(model, cell.pid, cell.variable, cell.element)
            .read(&self.state)
    }

    /// Whether this is a local whose present value nothing will ever read.
    pub fn is_dead_local(&self, cell: Cell) -> bool {
        let Some(pid) = cell.pid else { return false };
        let encoding = self.liveness.get_or_init(|| {
            let properties = self.subject.model.properties.iter();
            let read = properties.flat_map(|it| it.question.expressions());
            let setup = Setup {
                reduction: Reduction::DeadValues,
                propositions: read.cloned().collect(),
                ..self.setup.clone()
            };
            Box::new(Encoding::new(self.facts.clone(), &self.plan, setup))
        });
        (self.process(pid)).is_none_or(|it| encoding.is_dead(cell.variable, it.location))
    }

    /// The value of any expression or part of one, as process `pid` sees it. With no pid, it is as
    /// the never claim sees it, if there is one.
    pub fn evaluate(&mut self, expression: &Expr, pid: Option<Pid>) -> Result<i32, Fault> {
        let routine = self.evaluation(expression, pid);
        self.call_evaluation(&routine)
    }

    /// As [`Run::evaluate`] with no pid, for what is asked in every state. It is lowered only once.
    pub fn evaluate_often(&mut self, expression: &'a Expr) -> Result<i32, Fault> {
        let key = std::ptr::from_ref(expression).addr();
        let known = self.evaluations.remove(&key);
        let routine = known.unwrap_or_else(|| Box::new(self.evaluation(expression, None)));
        let value = self.call_evaluation(&routine);
        self.evaluations.insert(key, routine);
        value
    }

    fn evaluation(&self, expression: &Expr, pid: Option<Pid>) -> Evaluation {
        let claim = self.layout().claim.as_ref().map(|claim| (claim.pid, 0));
        let process = pid
            .and_then(|pid| Some((pid, self.instance(pid)?)))
            .or(claim);
        self.processor.library().evaluation(expression, process)
    }

    fn call_evaluation(&mut self, routine: &Evaluation) -> Result<i32, Fault> {
        let noted = self.host.log.len();
        let value = self.as_observed(|run| {
            run.processor
                .call_once(routine, &run.state, &mut run.records, &mut run.host)
        });
        let fault = self
            .host
            .log
            .entries()
            .skip(noted)
            .find_map(|entry| entry.fault());
        self.host.log.truncate(noted);
        fault.map_or(Ok(value), Err)
    }

    /// Of a process that cannot move: whether priorities alone could be holding back this statement,
    /// which is on offer at `source`.
    pub fn is_outranked(&mut self, pid: Pid, source: LocationId, id: TransitionId) -> bool {
        let code = self.processor.library();
        let probe = (self.instance(pid))
            .and_then(|instance| code.executability((pid, instance), source, id));
        let noted = self.host.log.len();
        let is_executable = probe.is_some_and(|probe| {
            (self.processor).call_once(&probe, &self.state, &mut self.records, &mut self.host) != 0
        });
        self.host.log.truncate(noted);
        is_executable
    }

    /// The live channels have the ids from 1 to some number.
    pub fn channel(&self, id: ChannelId) -> Option<Channel<'a>> {
        let channel = self.layout().channel(id.0.into(), &self.state)?;
        let (variable, element) = channel.declared;
        Some(Channel {
            declared: Cell {
                pid: channel.owner.map(|(pid, _)| pid),
                variable,
                element,
            },
            ty: channel.ty,
            length: channel.length(&self.state),
        })
    }

    /// The fields of one message in a channel, where the oldest is at 0.
    pub fn message(&self, id: ChannelId, position: u32) -> Option<Vec<i32>> {
        let channel = self.layout().channel(id.0.into(), &self.state)?;
        (position < channel.length(&self.state)).then(|| channel.message_at(position, &self.state))
    }

    pub(super) fn effects(&self, record: usize) -> Effects {
        let (model, mut effects) = (self.subject.model, Effects::default());
        let executed = self.host.log.executed.iter().filter(|it| it.0 == record);
        effects
            .executed
            .extend(executed.map(|&(_, pid, id)| (pid, id)));
        for entry in self.host.log.of_record(record) {
            match (entry.note, entry.arguments) {
                (Note::Wrote(variable), &[pid, element, old, new])
                    if Pid(pid as u8) != pml_lower::CLAIM || model[variable].owner.is_none() =>
                {
                    let cell = Cell {
                        pid: model[variable].owner.and(Some(Pid(pid as u8))),
                        variable,
                        element: element as u32,
                    };
                    effects.writes.push(Write { cell, old, new });
                }
                (Note::Message { sent }, &[pid, channel, position, ref fields @ ..]) => {
                    let (pid, channel, position) =
                        (Pid(pid as u8), ChannelId(channel as u8), position as u32);
                    effects.messages.push(Message {
                        pid,
                        channel,
                        sent,
                        position,
                        fields: fields.to_vec(),
                    });
                }
                (Note::Printed(transition), values) => effects
                    .printed
                    .push(crate::host::printed(model, transition, values)),
                (Note::Created, &[pid]) => effects.created.push(Pid(pid as u8)),
                _ if let Some(fault) = entry.fault() => {
                    if effects.faults.is_empty() {
                        effects.before_fault = (effects.writes.len(), effects.messages.len());
                    }
                    effects.faults.push(fault);
                }
                _ => {}
            }
        }
        effects
    }
}
