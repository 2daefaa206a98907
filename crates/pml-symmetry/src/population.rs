//! The processes and channels of an encoding, and where they lie. Nothing else here reads a layout.

use pml_lower::{CLAIM, Encoding, TaskTable};
use pml_model::{ChannelType, LocationId, Model, ProctypeId, VariableId};
use pml_system::{Pid, Slot};
use std::ops::Range;

pub struct Population<'a> {
    encoding: &'a Encoding<'a>,
    pub model: &'a Model,
    /// In order of pid, and then the never claim.
    pub processes: Vec<Process>,
    /// In order of id, from 1.
    pub channels: Vec<Channel<'a>>,
}

pub struct Process {
    pub pid: Pid,
    pub proctype: ProctypeId,
    pub counter: Slot,
    /// The counter, the locals and the messages of its channels.
    pub bytes: Range<u32>,
    first_counter: u32,
}

pub struct Channel<'a> {
    pub ty: &'a ChannelType,
    pub owner: Option<Pid>,
    pub declared: (VariableId, u32),
    /// The length, then each field of each message. None for a rendezvous.
    pub slots: Vec<Slot>,
}

impl<'a> Population<'a> {
    /// None unless each pid always runs the same proctype, two run the same one, and a state holds
    /// nothing that a swap of them could not carry along.
    pub fn of(encoding: &'a Encoding<'a>) -> Option<Self> {
        let layout = &encoding.layout;
        let mut processes = Vec::new();
        for process in layout.processes.iter().chain(&layout.claim) {
            let ([only], None) = (&process.instances[..], process.priority) else {
                return None;
            };
            processes.push(Process {
                pid: process.pid,
                proctype: only.proctype,
                counter: process.counter,
                bytes: process.counter.offset..process.locals.end,
                first_counter: only.counters.start,
            });
        }
        let has_twin = |(at, process): (usize, &Process)| {
            (processes[..at].iter()).any(|it| it.proctype == process.proctype)
        };
        let is_suitable = layout.pool.is_none()
            && layout.last.is_none()
            && layout.traces.is_empty()
            && (layout.channels.iter().zip(1..)).all(|(channel, id)| channel.id == id)
            && processes.iter().enumerate().any(has_twin);
        let channels = layout.channels.iter().map(|channel| Channel {
            ty: channel.ty,
            owner: channel.owner.map(|(pid, _)| pid),
            declared: channel.declared,
            slots: channel.slots().collect(),
        });
        is_suitable.then(|| Self {
            encoding,
            model: encoding.facts.model,
            processes,
            channels: channels.collect(),
        })
    }

    /// The place of a process in [`Population::processes`].
    pub fn place_of(&self, pid: Pid) -> usize {
        match pid {
            CLAIM => self.processes.len() - 1,
            _ => pid.index(),
        }
    }

    pub fn channel(&self, id: i32) -> Option<&Channel<'a>> {
        self.channels.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    pub fn tasks(&self) -> &'a TaskTable {
        &self.encoding.tasks
    }

    /// The elements of a variable that never changes. Code has them built in.
    pub fn known(&self, pid: Option<Pid>, variable: VariableId) -> Option<&'a [i32]> {
        self.encoding.known(pid, variable)
    }

    /// Whether the variable is zero wherever it is dead.
    pub fn is_tracked(&self, variable: VariableId) -> bool {
        self.encoding.is_tracked(variable)
    }

    pub fn is_dead(&self, variable: VariableId, location: LocationId) -> bool {
        self.encoding.is_dead(variable, location)
    }

    /// Whether a process that has finished ever leaves the state.
    pub fn removes_processes(&self) -> bool {
        !self.encoding.layout.anonymous
    }

    pub fn is_merged(&self, pid: Pid, location: LocationId) -> bool {
        self.encoding.is_merged(pid, location)
    }

    pub fn may_run(&self, location: LocationId) -> bool {
        self.encoding.facts.may_run(location)
    }

    pub fn variables(&self, owner: Option<ProctypeId>) -> &'a [VariableId] {
        self.encoding.facts.variables(owner)
    }

    pub fn element(&self, pid: Option<Pid>, variable: VariableId, element: u32) -> Slot {
        (self.encoding.layout).element(self.model, pid, variable, element)
    }

    /// The value of the process's counter at a location outside any `d_step`.
    pub fn counter_at(&self, process: &Process, location: LocationId) -> i32 {
        (process.first_counter + self.encoding.facts.rank(location)) as i32
    }

    /// For each value of the process's counter, its location. At 0 there is no such process.
    pub fn locations(&self, process: &Process) -> impl Iterator<Item = Option<LocationId>> {
        let ranked = self.encoding.facts.ranked(process.proctype);
        std::iter::repeat_n(None, process.first_counter as usize)
            .chain(ranked.iter().copied().map(Some))
    }

    /// It is not zero once an atomic sequence goes on for ever.
    pub fn divergence(&self) -> Option<Slot> {
        self.encoding.layout.divergence
    }

    pub fn state_words(&self) -> usize {
        self.encoding.layout.state_words
    }
}
