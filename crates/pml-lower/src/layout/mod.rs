//! Where everything lies in a state.
//!
//! A state is the globals, then a part for each pid: a program counter, and the locals and channels of
//! the process that has the pid. It is all zero while none does. The parts of the pool are *frames* of
//! one size. Values take whole bytes here, so that steps are quick; the store packs them.

mod bounds;
mod build;
mod channel;
mod parts;
mod slots;

pub(crate) use bounds::Bounds;
pub use channel::ChannelLayout;
pub use parts::{Contents, Part, View};

use crate::{Facts, Pid, Slot, analysis::Aliases};
use pml_ir::Width;
use pml_model::{LocationId, Model, ProctypeId, Type, VariableId};
use pml_system::{Flags, Processes};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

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
    /// The stable ones, then those of the pool.
    pub processes: Vec<ProcessLayout>,
    pub pool: Option<Pool>,
    /// See [`Facts::allows_anonymity`].
    pub anonymous: bool,
    /// How many processes and channels a run has created, if they are anonymous and it could reach a limit.
    pub(crate) tallies: [Option<Slot>; 2],
    pub claim: Option<ProcessLayout>,
    /// For each trace and notrace that is followed, the rank of its location.
    pub traces: Vec<(ProctypeId, Slot)>,
    /// The state of the monitor, or of a formula's automaton.
    pub observer: Option<Slot>,
    pub last: Option<Slot>,
    /// If an atomic sequence might never end: see [`Layout::diverge`].
    pub divergence: Option<Slot>,
    /// In order of id.
    pub channels: Vec<ChannelLayout<'m>>,
    /// Of a global from the start of the state, and of a local from [`ProcessLayout::locals`].
    offsets: Vec<u32>,
    known_globals: FxHashMap<VariableId, Vec<i32>>,
    /// If the code is specialised. The code that confirms counterexamples does not rely on them.
    pub(crate) aliases: Option<Arc<Aliases>>,
}

#[derive(Clone, Copy)]
pub struct Pool {
    pub first: Pid,
    pub(crate) frames: u32,
    pub(crate) frame_bytes: u32,
    /// The channels of the globals and the stable processes.
    pub(crate) channels_before: u32,
    /// In the first frame, if any process there has channels: how many exist up to its own last.
    pub(crate) last_channel: Option<Slot>,
}

impl Pool {
    /// How far the last frame lies from the first.
    pub(crate) fn most_shift(self) -> u32 {
        (self.frames - 1) * self.frame_bytes
    }

    pub(crate) fn shift(self, pid: Pid) -> u32 {
        u32::from(pid.0 - self.first.0) * self.frame_bytes
    }
}

pub struct ProcessLayout {
    pub pid: Pid,
    /// 0 while no process has the pid.
    pub counter: Slot,
    pub priority: Option<Slot>,
    pub locals: Range<u32>,
    /// What may have the pid: one proctype if it is stable, and else any of the pool.
    pub instances: Arc<[InstanceLayout]>,
}

pub struct InstanceLayout {
    pub proctype: ProctypeId,
    /// The counter's values: the start, plus the rank of the location. If the model may diverge, one
    /// more stands for no location.
    pub counters: Range<u32>,
    /// The ids of its channels.
    pub channels: Range<u32>,
    /// In the pool, those of each variable that always names its own.
    pub(crate) declared: FxHashMap<VariableId, Range<u32>>,
    /// The elements of each local that never changes, where the plan knows them.
    pub(crate) known: FxHashMap<VariableId, Vec<i32>>,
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
        let instance = self
            .instances
            .partition_point(|it| it.counters.end <= counter);
        (counter > 0 && instance < self.instances.len()).then_some(instance)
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
    #[inline]
    pub fn is_pooled(&self, pid: Pid) -> bool {
        self.pool
            .is_some_and(|pool| pid >= pool.first && pid != CLAIM)
    }

    /// Whether its anonymous processes may be too many, which takes a long run to show.
    pub fn may_reach_limits(&self) -> bool {
        self.tallies.iter().any(Option::is_some)
    }

    /// The pid whose code and analyses serve this one.
    #[inline]
    pub(crate) fn specialised_for(&self, pid: Pid) -> Pid {
        self.pool
            .filter(|_| self.is_pooled(pid))
            .map_or(pid, |pool| pool.first)
    }

    /// The stable processes, and the first of the pool.
    pub(crate) fn distinct_processes(&self) -> &[ProcessLayout] {
        &self.processes[..self
            .pool
            .map_or(self.processes.len(), |pool| pool.first.index() + 1)]
    }

    pub(crate) fn stable_processes(&self) -> &[ProcessLayout] {
        &self.processes[..self
            .pool
            .map_or(self.processes.len(), |pool| pool.first.index())]
    }

    /// The processes that exist. Pids are dense.
    #[inline]
    pub fn live_processes(&self, state: &[u64]) -> &[ProcessLayout] {
        &self.processes[..self
            .processes
            .partition_point(|it| it.counter.read(state) != 0)]
    }

    /// One more than the largest of [`Layout::channels`].
    pub(crate) fn channel_id_limit(&self) -> usize {
        self.channels.last().map_or(1, |it| it.id as usize + 1)
    }

    pub(crate) fn channels_in(&self, ids: Range<u32>) -> &[ChannelLayout<'m>] {
        let before = |id| self.channels.partition_point(|it| it.id < id);
        &self.channels[before(ids.start)..before(ids.end)]
    }

    /// The channels that exist, which have the ids from 1 on.
    pub fn live_channels(&self, state: &[u64]) -> impl Iterator<Item = ChannelLayout<'m>> {
        let globals = self
            .channels
            .iter()
            .take_while(|it| it.owner.is_none())
            .copied();
        let locals = self
            .live_processes(state)
            .iter()
            .flat_map(move |it| self.channels_of(it, state));
        globals
            .chain(locals)
            .zip(1..)
            .map(|(channel, id)| ChannelLayout { id, ..channel })
    }

    fn channels_of(
        &self,
        process: &ProcessLayout,
        state: &[u64],
    ) -> impl ExactSizeIterator<Item = ChannelLayout<'m>> {
        let (pid, instance) = (
            process.pid,
            process.instance_at(process.counter.read(state) as u32),
        );
        let ids = instance.map_or(0..0, |it| process.instances[it].channels.clone());
        let shift = self
            .pool
            .filter(|_| self.is_pooled(pid))
            .map_or(0, |pool| pool.shift(pid));
        self.channels_in(ids).iter().map(move |it| ChannelLayout {
            offset: it.offset + shift,
            owner: instance.map(|number| (pid, number)),
            ..*it
        })
    }

    /// None if no channel has this id in this state.
    pub fn channel(&self, id: u32, state: &[u64]) -> Option<ChannelLayout<'m>> {
        let Some(pool) = self.pool.filter(|pool| id > pool.channels_before) else {
            let channel = *self.channels_in(id..id + 1).first()?;
            return (channel
                .owner
                .is_none_or(|(pid, _)| self.process(pid).counter.read(state) != 0))
            .then_some(channel);
        };
        let last_of = |process: &ProcessLayout| {
            self.last_channel(process.pid)
                .map_or(0, |it| it.read(state) as u32)
        };
        let owner = self
            .live_processes(state)
            .get(pool.first.index()..)?
            .iter()
            .find(|it| last_of(it) >= id)?;
        let mut own = self.channels_of(owner, state);
        let channel =
            own.nth((id as usize + own.len()).checked_sub(last_of(owner) as usize + 1)?)?;
        Some(ChannelLayout { id, ..channel })
    }

    /// See [`Pool::last_channel`].
    fn last_channel(&self, pid: Pid) -> Option<Slot> {
        let pool = self.pool.filter(|_| self.is_pooled(pid))?;
        pool.last_channel.map(|slot| Slot {
            offset: slot.offset + pool.shift(pid),
            ..slot
        })
    }

    /// Sets what a frame says of channel ids, which follows from the proctypes.
    pub fn number_channels(&self, state: &mut [u64]) {
        let mut count = self
            .channels
            .iter()
            .take_while(|it| it.owner.is_none())
            .count();
        for process in self.live_processes(state) {
            count += self.channels_of(process, state).len();
            self.last_channel(process.pid)
                .into_iter()
                .for_each(|slot| slot.write(state, count as i32));
        }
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

    /// Each stable process, and each proctype of the pool.
    pub(crate) fn actors(&self) -> impl Iterator<Item = Actor> + '_ {
        self.distinct_processes().iter().flat_map(|process| {
            (0..process.instances.len()).map(|instance| Actor {
                pid: process.pid,
                instance,
            })
        })
    }
}

/// What code is specialised for: a stable process, or a proctype with the pool's first pid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Actor {
    pub pid: Pid,
    pub instance: usize,
}
