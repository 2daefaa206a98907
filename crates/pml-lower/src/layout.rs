//! Where everything lies in a state.
//!
//! A state is the globals, then a part for each pid: a program counter and the locals of whichever
//! instance has the pid. It is all zero while none does. Values take whole bytes here, so that steps
//! are quick; the store packs them.

use crate::{Facts, Pid, Plan, Setup, Slot};
use pml_ir::Width;
use pml_model::{ChannelType, Initial, LocationId, Model, ProctypeId, Role, Type, VariableId};
use pml_system::{Flags, Processes};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The pid that stands for the never claim. No process has it.
pub const CLAIM: Pid = Pid(255);
/// Channel ids are bytes, and 0 is no channel.
pub(crate) const CHANNEL_IDS: u32 = 256;

pub fn width_of(ty: Type) -> Width {
    match (ty.bits(), ty.is_signed()) {
        (..=8, _) => Width::U8,
        (..=16, false) => Width::U16,
        (..=16, true) => Width::I16,
        _ => Width::I32,
    }
}

fn width_for(largest: u32) -> Width {
    width_of(Type::Unsigned((u32::BITS - largest.leading_zeros()) as u8))
}

pub struct Layout<'m> {
    /// The globals take the bytes before this, whatever the plan.
    pub shared_bytes: u32,
    pub state_words: usize,
    pub processes: Vec<ProcessLayout>,
    pub claim: Option<ProcessLayout>,
    /// For each trace and notrace that is followed, the rank of its location.
    pub traces: Vec<(ProctypeId, Slot)>,
    /// The state of the monitor, or of a formula's automaton.
    pub observer: Option<Slot>,
    pub last: Option<Slot>,
    /// If an atomic sequence might never end: see [`Layout::diverge`].
    pub divergence: Option<Slot>,
    /// In order of id. Channels of different instances may share one.
    pub channels: Vec<ChannelLayout<'m>>,
    /// Of a global from the start of the state, and of a local from [`ProcessLayout::locals`].
    offsets: Vec<u32>,
    known_globals: FxHashMap<VariableId, Vec<i32>>,
}

pub struct ProcessLayout {
    pub pid: Pid,
    /// 0 while no process has the pid.
    pub counter: Slot,
    pub priority: Option<Slot>,
    pub locals: Range<u32>,
    pub instances: Vec<InstanceLayout>,
}

pub struct InstanceLayout {
    pub proctype: ProctypeId,
    /// The counter's values: the start, plus the rank of the location. If the model may diverge, one
    /// more stands for no location.
    pub counters: Range<u32>,
    pub channels: Range<u32>,
    /// The elements of each local that never changes, where the plan knows them.
    pub(crate) known: FxHashMap<VariableId, Vec<i32>>,
    /// Whether specialised code may create it.
    pub(crate) seen: bool,
}

/// A length, then the messages from oldest to newest, then zeros. A rendezvous takes no room.
pub struct ChannelLayout<'m> {
    pub id: u32,
    pub ty: &'m ChannelType,
    pub offset: u32,
    /// The pid and the number of the instance, for a local.
    pub owner: Option<(Pid, usize)>,
    pub declared: (VariableId, u32),
}

impl ChannelLayout<'_> {
    pub(crate) fn length_width(ty: &ChannelType) -> Width {
        width_for(ty.capacity)
    }

    pub(crate) fn message_bytes(ty: &ChannelType) -> u32 {
        ty.fields.iter().map(|&field| width_of(field).bytes()).sum()
    }

    /// The fields of the oldest message, from the start of the channel.
    pub(crate) fn fields(ty: &ChannelType) -> impl Iterator<Item = Slot> {
        let mut next = Self::length_width(ty).bytes();
        ty.fields
            .iter()
            .map(move |&field| place(&mut next, width_of(field)))
    }

    fn bytes(ty: &ChannelType) -> u32 {
        if ty.capacity == 0 {
            0
        } else {
            Self::length_width(ty).bytes() + ty.capacity * Self::message_bytes(ty)
        }
    }

    /// The length, then each field of each message that there is room for.
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> + '_ {
        let length = (self.ty.capacity > 0).then(|| Slot {
            offset: self.offset,
            width: Self::length_width(self.ty),
        });
        length
            .into_iter()
            .chain((0..self.ty.capacity).flat_map(|position| self.message(position)))
    }

    fn message(&self, position: u32) -> impl Iterator<Item = Slot> + '_ {
        let start = self.offset + position * Self::message_bytes(self.ty);
        Self::fields(self.ty).map(move |field| Slot {
            offset: start + field.offset,
            ..field
        })
    }

    pub(crate) fn length(&self, state: &[u64]) -> u32 {
        self.slots()
            .next()
            .map_or(0, |length| length.read(state) as u32)
    }

    pub fn messages(&self, state: &[u64]) -> Vec<Vec<i32>> {
        let message = |position| {
            self.message(position)
                .map(|field| field.read(state))
                .collect()
        };
        (0..self.length(state)).map(message).collect()
    }
}

fn place(next: &mut u32, width: Width) -> Slot {
    let field = Slot {
        offset: *next,
        width,
    };
    *next = field.end();
    field
}

impl ProcessLayout {
    /// The number of the instance that a counter belongs to.
    pub fn instance_at(&self, counter: u32) -> Option<usize> {
        self.instances
            .iter()
            .position(|instance| instance.counters.contains(&counter))
    }

    pub fn location_at(&self, facts: &Facts, counter: u32) -> Option<LocationId> {
        let instance = &self.instances[self.instance_at(counter)?];
        facts
            .ranked(instance.proctype)
            .get((counter - instance.counters.start) as usize)
            .copied()
    }

    /// One more than the largest counter.
    pub fn counter_limit(&self) -> u32 {
        self.instances
            .last()
            .map_or(1, |instance| instance.counters.end)
    }

    /// Each counter but 0, with its instance's number and its location.
    pub fn points<'a>(
        &'a self,
        facts: &'a Facts,
    ) -> impl Iterator<Item = (u32, usize, LocationId)> + 'a {
        self.instances
            .iter()
            .enumerate()
            .flat_map(move |(number, instance)| {
                let locations = facts.ranked(instance.proctype);
                instance
                    .counters
                    .clone()
                    .zip(locations)
                    .map(move |(counter, &location)| (counter, number, location))
            })
    }
}

impl<'m> Layout<'m> {
    pub(crate) fn new(facts: &Facts<'m>, plan: &Plan, setup: &Setup) -> Self {
        let model = facts.model;
        let mut layout = Self {
            shared_bytes: 0,
            state_words: 0,
            processes: Vec::new(),
            claim: None,
            traces: Vec::new(),
            observer: None,
            last: None,
            divergence: None,
            channels: Vec::new(),
            offsets: vec![0; model.variables.len()],
            known_globals: if setup.specialise {
                plan.globals.clone()
            } else {
                FxHashMap::default()
            },
        };
        let local_bytes: Vec<_> = model
            .proctype_ids()
            .map(|id| layout.place_variables(facts, Some(id)))
            .collect();
        let mut next = layout.place_variables(facts, None);
        let (_, known) = layout.place_channels(facts, None, 1, &mut next);
        layout.known_globals.extend(known);
        layout.last = facts.features.last.then(|| place(&mut next, Width::U8));
        layout.divergence = facts
            .features
            .may_diverge
            .then(|| place(&mut next, Width::U8));
        layout.observer = (setup.observer_states > 0)
            .then(|| place(&mut next, width_for(setup.observer_states - 1)));
        let traces = model
            .proctype_ids()
            .filter(|&id| setup.traces && matches!(model[id].role, Role::Trace | Role::Notrace));
        layout.traces = traces
            .map(|id| {
                (
                    id,
                    place(&mut next, width_for(facts.ranked(id).len() as u32)),
                )
            })
            .collect();

        let mut place_process =
            |layout: &mut Self, pid: Pid, instances: &[crate::plan::Instance]| {
                let counters: u32 = instances
                    .iter()
                    .map(|it| facts.counter_values(it.proctype))
                    .sum();
                let counter = place(&mut next, width_for(counters));
                let priority = (facts.features.priorities && pid != CLAIM)
                    .then(|| place(&mut next, Width::U8));
                let mut process = ProcessLayout {
                    pid,
                    counter,
                    priority,
                    locals: next..next,
                    instances: Vec::new(),
                };
                for (number, instance) in instances.iter().enumerate() {
                    let mut end = process.locals.start + local_bytes[instance.proctype.index()];
                    let owner = (pid != CLAIM).then_some((pid, number, instance.proctype));
                    let (channels, mut known) = match owner {
                        Some(_) => {
                            layout.place_channels(facts, owner, instance.first_channel, &mut end)
                        }
                        None => Default::default(),
                    };
                    let constants = instance
                        .constants
                        .iter()
                        .flatten()
                        .filter(|_| setup.specialise);
                    let constants = facts.constants(instance.proctype).iter().zip(constants);
                    known.extend(constants.filter_map(|(&id, &value)| Some((id, vec![value?]))));
                    let start = process.counter_limit();
                    let counters = start..start + facts.counter_values(instance.proctype);
                    let seen = instance.constants.is_some();
                    process.instances.push(InstanceLayout {
                        proctype: instance.proctype,
                        counters,
                        channels,
                        known,
                        seen,
                    });
                    process.locals.end = process.locals.end.max(end);
                }
                next = process.locals.end;
                process
            };
        let claim = setup.claim.map(|proctype| crate::plan::Instance {
            proctype,
            first_channel: 0,
            constants: None,
        });
        layout.claim = claim.map(|claim| place_process(&mut layout, CLAIM, &[claim]));
        for (pid, instances) in plan.processes.iter().enumerate() {
            let process = place_process(&mut layout, Pid(pid as u8), instances);
            layout.processes.push(process);
        }
        layout.shared_bytes = layout
            .processes
            .first()
            .map_or(next, |process| process.counter.offset);
        layout.state_words = (next as usize).div_ceil(size_of::<u64>()).max(1);
        layout.channels.sort_by_key(|channel| channel.id);
        layout
    }

    /// Gives the bytes that they take.
    fn place_variables(&mut self, facts: &Facts, owner: Option<ProctypeId>) -> u32 {
        let mut next = 0;
        for &id in facts.variables(owner) {
            self.offsets[id.index()] = next;
            next += facts.model[id].elements() * width_of(facts.model[id].ty).bytes();
        }
        next
    }

    /// Gives their ids, and the values of the variables that always name them.
    fn place_channels(
        &mut self,
        facts: &Facts<'m>,
        owner: Option<(Pid, usize, ProctypeId)>,
        first_id: u32,
        next: &mut u32,
    ) -> (Range<u32>, FxHashMap<VariableId, Vec<i32>>) {
        let (mut id, mut known) = (first_id, FxHashMap::default());
        for &variable in facts.variables(owner.map(|(_, _, proctype)| proctype)) {
            let Initial::Channels(ty) = &facts.model[variable].initial else {
                continue;
            };
            let elements = facts.model[variable].elements();
            if !facts.is_written(variable) {
                known.insert(variable, (id as i32..).take(elements as usize).collect());
            }
            for element in 0..elements {
                let owner = owner.map(|(pid, number, _)| (pid, number));
                self.channels.push(ChannelLayout {
                    id,
                    ty,
                    offset: *next,
                    owner,
                    declared: (variable, element),
                });
                *next += ChannelLayout::bytes(ty);
                id += 1;
            }
        }
        (first_id..id, known)
    }

    /// Also for [`CLAIM`].
    pub fn process(&self, pid: Pid) -> &ProcessLayout {
        match &self.claim {
            Some(claim) if pid == CLAIM => claim,
            _ => &self.processes[pid.index()],
        }
    }

    /// Makes this the state that an endless atomic sequence leads to, which nobody leaves. What the
    /// sequence writes is never seen, but those who move in it are no longer at any location. `marks`
    /// are the labels that its loop passes.
    pub fn diverge(&self, state: &mut [u64], movers: Processes, marks: Flags) {
        let divergence = self.divergence.expect("the model has an atomic loop");
        divergence.write(state, (marks | Flags::ENDLESS).bits().into());
        for process in self.processes.iter().filter(|it| movers.contains(it.pid)) {
            if let Some(instance) = process.instance_at(process.counter.read(state) as u32) {
                process
                    .counter
                    .write(state, process.instances[instance].counters.end as i32 - 1);
            }
        }
    }

    /// If the state has diverged, the flags of the step that it repeats for ever.
    #[inline]
    pub fn divergence(&self, state: &[u64]) -> Option<Flags> {
        let flags = self.divergence?.read(state);
        (flags != 0).then(|| Flags::from_bits_retain(flags as u16))
    }

    /// `pid` matters only for a local.
    pub fn element(
        &self,
        model: &Model,
        pid: Option<Pid>,
        variable: VariableId,
        element: u32,
    ) -> Slot {
        let start = model[variable]
            .owner
            .and(pid)
            .map_or(0, |pid| self.process(pid).locals.start);
        let width = width_of(model[variable].ty);
        Slot {
            offset: start + self.offsets[variable.index()] + element * width.bytes(),
            width,
        }
    }

    /// The elements of a variable that has the same value whenever this process reads it.
    pub(crate) fn known(&self, actor: Option<Actor>, variable: VariableId) -> Option<&[i32]> {
        let local = actor.and_then(|actor| self.instance(actor).known.get(&variable));
        local
            .or_else(|| self.known_globals.get(&variable))
            .map(Vec::as_slice)
    }

    pub(crate) fn instance(&self, actor: Actor) -> &InstanceLayout {
        &self.process(actor.pid).instances[actor.instance]
    }

    /// Every instance of every process.
    pub(crate) fn actors(&self) -> impl Iterator<Item = Actor> + '_ {
        self.processes.iter().flat_map(|process| {
            (0..process.instances.len()).map(|instance| Actor {
                pid: process.pid,
                instance,
            })
        })
    }
}

/// One instance with one pid: what code is specialised for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Actor {
    pub pid: Pid,
    pub instance: usize,
}
