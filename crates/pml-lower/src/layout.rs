//! Where everything lies in a state.
//!
//! A state is the globals, then one slot for each pid. A slot is a program counter and the locals of
//! whichever instance has the pid; it is all zero while none does. Values take whole bytes here, so
//! that steps are quick; the store packs them.

use crate::{Pid, Plan, Setup, Survey};
use pml_ir::Width;
use pml_model::{ChannelType, Initial, LocationId, Model, ProctypeId, Role, Type, VariableId};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The pid that stands for the never claim. No process has it.
pub const CLAIM: Pid = 255;
/// Channel ids are bytes, and 0 is no channel.
pub(crate) const CHANNEL_IDS: u32 = 256;

/// One number in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u32,
    pub width: Width,
}

impl Field {
    #[inline]
    pub fn read(self, state: &[u8]) -> i32 {
        self.width.read(&state[self.offset as usize..])
    }

    #[inline]
    pub fn write(self, state: &mut [u8], value: i32) {
        self.width.write(&mut state[self.offset as usize..], value);
    }

    pub fn end(self) -> u32 {
        self.offset + self.width.bytes()
    }
}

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
    pub slots: Vec<Slot>,
    pub claim: Option<Slot>,
    /// For each trace and notrace that is followed, the rank of its location.
    pub traces: Vec<(ProctypeId, Field)>,
    /// The state of the monitor, or of a formula's automaton.
    pub observer: Option<Field>,
    pub last: Option<Field>,
    /// In order of id. Channels of different instances may share one.
    pub channels: Vec<ChannelLayout<'m>>,
    /// Of a global from the start of the state, and of a local from [`Slot::locals`].
    offsets: Vec<u32>,
    known_globals: FxHashMap<VariableId, Vec<i32>>,
}

pub struct Slot {
    pub pid: Pid,
    /// 0 while the slot is empty.
    pub counter: Field,
    pub priority: Option<Field>,
    pub locals: Range<u32>,
    pub instances: Vec<InstanceLayout>,
}

pub struct InstanceLayout {
    pub proctype: ProctypeId,
    /// The counter's values: the start, plus the rank of the location.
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
    pub(crate) fn fields(ty: &ChannelType) -> impl Iterator<Item = Field> {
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

    pub fn messages(&self, state: &[u8]) -> Vec<Vec<i32>> {
        let bytes = &state[self.offset as usize..];
        let length = if self.ty.capacity == 0 {
            0
        } else {
            Self::length_width(self.ty).read(bytes)
        };
        let message =
            |position| &bytes[position as usize * Self::message_bytes(self.ty) as usize..];
        (0..length)
            .map(|position| {
                Self::fields(self.ty)
                    .map(|field| field.read(message(position)))
                    .collect()
            })
            .collect()
    }
}

fn place(next: &mut u32, width: Width) -> Field {
    let field = Field {
        offset: *next,
        width,
    };
    *next = field.end();
    field
}

impl Slot {
    /// The number of the instance that a counter belongs to.
    pub fn instance_at(&self, counter: u32) -> Option<usize> {
        self.instances
            .iter()
            .position(|instance| instance.counters.contains(&counter))
    }

    pub fn location_at(&self, survey: &Survey, counter: u32) -> Option<LocationId> {
        let instance = &self.instances[self.instance_at(counter)?];
        Some(survey.ranked(instance.proctype)[(counter - instance.counters.start) as usize])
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
        survey: &'a Survey,
    ) -> impl Iterator<Item = (u32, usize, LocationId)> + 'a {
        self.instances
            .iter()
            .enumerate()
            .flat_map(move |(number, instance)| {
                let locations = survey.ranked(instance.proctype);
                instance
                    .counters
                    .clone()
                    .zip(locations)
                    .map(move |(counter, &location)| (counter, number, location))
            })
    }
}

impl<'m> Layout<'m> {
    pub(crate) fn new(survey: &Survey<'m>, plan: &Plan, setup: &Setup) -> Self {
        let model = survey.model;
        let mut layout = Self {
            shared_bytes: 0,
            state_words: 0,
            slots: Vec::new(),
            claim: None,
            traces: Vec::new(),
            observer: None,
            last: None,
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
            .map(|id| layout.place_variables(survey, Some(id)))
            .collect();
        let mut next = layout.place_variables(survey, None);
        let (_, known) = layout.place_channels(survey, None, 1, &mut next);
        layout.known_globals.extend(known);
        layout.last = survey.features.last.then(|| place(&mut next, Width::U8));
        layout.observer = (setup.observer_states > 0)
            .then(|| place(&mut next, width_for(setup.observer_states - 1)));
        let traces = model
            .proctype_ids()
            .filter(|&id| setup.traces && matches!(model[id].role, Role::Trace | Role::Notrace));
        layout.traces = traces
            .map(|id| {
                (
                    id,
                    place(&mut next, width_for(survey.ranked(id).len() as u32)),
                )
            })
            .collect();

        let mut place_slot = |layout: &mut Self, pid: Pid, instances: &[crate::plan::Instance]| {
            let counters: u32 = instances
                .iter()
                .map(|it| survey.ranked(it.proctype).len() as u32)
                .sum();
            let counter = place(&mut next, width_for(counters));
            let priority =
                (survey.features.priorities && pid != CLAIM).then(|| place(&mut next, Width::U8));
            let mut slot = Slot {
                pid,
                counter,
                priority,
                locals: next..next,
                instances: Vec::new(),
            };
            for (number, instance) in instances.iter().enumerate() {
                let mut end = slot.locals.start + local_bytes[instance.proctype.index()];
                let owner = (pid != CLAIM).then_some((pid, number, instance.proctype));
                let (channels, mut known) = match owner {
                    Some(_) => {
                        layout.place_channels(survey, owner, instance.first_channel, &mut end)
                    }
                    None => Default::default(),
                };
                let constants = instance
                    .constants
                    .iter()
                    .flatten()
                    .filter(|_| setup.specialise);
                let constants = survey.constants(instance.proctype).iter().zip(constants);
                known.extend(constants.filter_map(|(&id, &value)| Some((id, vec![value?]))));
                let start = slot.counter_limit();
                let counters = start..start + survey.ranked(instance.proctype).len() as u32;
                let seen = instance.constants.is_some();
                slot.instances.push(InstanceLayout {
                    proctype: instance.proctype,
                    counters,
                    channels,
                    known,
                    seen,
                });
                slot.locals.end = slot.locals.end.max(end);
            }
            next = slot.locals.end;
            slot
        };
        let claim = setup.claim.map(|proctype| crate::plan::Instance {
            proctype,
            first_channel: 0,
            constants: None,
        });
        layout.claim = claim.map(|claim| place_slot(&mut layout, CLAIM, &[claim]));
        for (pid, instances) in plan.slots.iter().enumerate() {
            let slot = place_slot(&mut layout, pid as Pid, instances);
            layout.slots.push(slot);
        }
        layout.shared_bytes = layout
            .slots
            .first()
            .map_or(next, |slot| slot.counter.offset);
        layout.state_words = (next as usize).div_ceil(size_of::<u64>()).max(1);
        layout.channels.sort_by_key(|channel| channel.id);
        layout
    }

    /// Gives the bytes that they take.
    fn place_variables(&mut self, survey: &Survey, owner: Option<ProctypeId>) -> u32 {
        let mut next = 0;
        for &id in survey.variables(owner) {
            self.offsets[id.index()] = next;
            next += survey.model[id].elements() * width_of(survey.model[id].ty).bytes();
        }
        next
    }

    /// Gives their ids, and the values of the variables that always name them.
    fn place_channels(
        &mut self,
        survey: &Survey<'m>,
        owner: Option<(Pid, usize, ProctypeId)>,
        first_id: u32,
        next: &mut u32,
    ) -> (Range<u32>, FxHashMap<VariableId, Vec<i32>>) {
        let (mut id, mut known) = (first_id, FxHashMap::default());
        for &variable in survey.variables(owner.map(|(_, _, proctype)| proctype)) {
            let Initial::Channels(ty) = &survey.model[variable].initial else {
                continue;
            };
            let elements = survey.model[variable].elements();
            if !survey.is_written(variable) {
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
    pub fn slot(&self, pid: Pid) -> &Slot {
        match &self.claim {
            Some(claim) if pid == CLAIM => claim,
            _ => &self.slots[usize::from(pid)],
        }
    }

    /// `pid` matters only for a local.
    pub fn element(
        &self,
        model: &Model,
        pid: Option<Pid>,
        variable: VariableId,
        element: u32,
    ) -> Field {
        let start = model[variable]
            .owner
            .and(pid)
            .map_or(0, |pid| self.slot(pid).locals.start);
        let width = width_of(model[variable].ty);
        Field {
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
        &self.slot(actor.pid).instances[actor.instance]
    }

    /// Every instance of every process.
    pub(crate) fn actors(&self) -> impl Iterator<Item = Actor> + '_ {
        self.slots.iter().flat_map(|slot| {
            (0..slot.instances.len()).map(|instance| Actor {
                pid: slot.pid,
                instance,
            })
        })
    }
}

/// One instance in one slot: what code is specialised for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Actor {
    pub pid: Pid,
    pub instance: usize,
}
