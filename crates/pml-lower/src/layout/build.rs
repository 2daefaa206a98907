//! Lays a state out for a plan.

use super::{
    CHANNEL_IDS, CLAIM, ChannelLayout, InstanceLayout, Layout, Pool, ProcessLayout, place,
    width_for, width_of,
};
use crate::{Facts, Pid, Plan, Setup, Slot, Stable};
use pml_ir::Width;
use pml_model::{Initial, MAX_PROCESSES, ProctypeId, Role, VariableId};
use rustc_hash::FxHashMap;
use std::ops::Range;

struct Placer<'a, 'm> {
    facts: &'a Facts<'m>,
    layout: Layout<'m>,
    /// The next free byte, and the next channel id.
    next: u32,
    next_id: u32,
    local_bytes: Vec<u32>,
}

impl<'m> Layout<'m> {
    pub(crate) fn new(facts: &Facts<'m>, plan: &Plan, setup: &Setup) -> Self {
        let layout = Self {
            shared_bytes: 0,
            state_words: 0,
            processes: Vec::new(),
            pool: None,
            anonymous: plan.anonymous,
            tallies: [None; 2],
            claim: None,
            traces: Vec::new(),
            observer: None,
            last: None,
            divergence: None,
            channels: Vec::new(),
            offsets: vec![0; facts.model.variables.len()],
            known_globals: if setup.specialise {
                plan.globals.clone().into_iter().collect()
            } else {
                FxHashMap::default()
            },
            aliases: setup.specialise.then(|| facts.aliases.clone()),
        };
        let mut placer = Placer {
            facts,
            layout,
            next: 0,
            next_id: 1,
            local_bytes: Vec::new(),
        };
        placer.local_bytes = facts
            .model
            .proctype_ids()
            .map(|id| placer.variables(Some(id)))
            .collect();
        placer.shared(setup);
        for (stable, pid) in plan.stable.iter().zip(0..) {
            placer.stable(Pid(pid), stable, setup);
        }
        if plan.has_pool() {
            placer.pool(plan);
        }
        placer.layout.state_words = (placer.next as usize).div_ceil(size_of::<u64>()).max(1);
        placer.layout
    }
}

impl<'m> Placer<'_, 'm> {
    fn slot(&mut self, is_needed: bool, width: Width) -> Option<Slot> {
        is_needed.then(|| place(&mut self.next, width))
    }

    /// All that comes before the first process.
    fn shared(&mut self, setup: &Setup) {
        let (facts, model) = (self.facts, self.facts.model);
        self.next = self.variables(None);
        let declared = self.channels(None, None);
        self.layout.known_globals.extend(as_values(declared));
        self.layout.last = self.slot(facts.features.last, Width::U8);
        self.layout.divergence = self.slot(facts.features.may_diverge, Width::U8);
        self.layout.observer = self.slot(
            setup.observer_states > 0,
            width_for(setup.observer_states.saturating_sub(1)),
        );
        for id in model
            .proctype_ids()
            .filter(|&id| setup.traces && matches!(model[id].role, Role::Trace | Role::Notrace))
        {
            let counter = place(&mut self.next, width_for(facts.ranked(id).len() as u32));
            self.layout.traces.push((id, counter));
        }
        if self.layout.anonymous {
            let census = facts.census();
            self.layout.tallies = [
                census.processes > MAX_PROCESSES as u32,
                census.channels >= CHANNEL_IDS,
            ]
            .map(|it| self.slot(it, Width::U8));
        }
        self.layout.claim = setup
            .claim
            .map(|claim| self.process(CLAIM, &[claim], |_, _| {}));
        self.layout.shared_bytes = self.next;
    }

    fn stable(&mut self, pid: Pid, stable: &Stable, setup: &Setup) {
        let constants = self
            .facts
            .constants(stable.proctype)
            .iter()
            .zip(&stable.constants)
            .filter(|_| setup.specialise);
        let process = self.process(pid, &[stable.proctype], |instance, declared| {
            instance.known.extend(as_values(declared));
            instance.known.extend(
                constants
                    .clone()
                    .filter_map(|(&id, &value)| Some((id, vec![value?]))),
            );
        });
        self.layout.processes.push(process);
    }

    fn pool(&mut self, plan: &Plan) {
        let proctypes: Vec<_> = plan.pooled.iter().copied().collect();
        let (first, start, channels_before) =
            (Pid(plan.stable.len() as u8), self.next, self.next_id - 1);
        let last_channel = self.slot(
            proctypes
                .iter()
                .any(|&it| self.facts.channel_count(Some(it)) > 0),
            Width::U8,
        );
        self.next_id = CHANNEL_IDS;
        let frame = self.process(first, &proctypes, |instance, declared| {
            instance.declared = declared
        });
        let pool = Pool {
            first,
            frames: plan.capacity as u32,
            frame_bytes: self.next - start,
            channels_before,
            last_channel,
        };
        for pid in (first.0..).take(plan.capacity).map(Pid) {
            let shift = pool.shift(pid);
            let shifted = |slot: Slot| Slot {
                offset: slot.offset + shift,
                ..slot
            };
            self.layout.processes.push(ProcessLayout {
                pid,
                counter: shifted(frame.counter),
                priority: frame.priority.map(shifted),
                locals: frame.locals.start + shift..frame.locals.end + shift,
                instances: frame.instances.clone(),
            });
        }
        self.next += pool.most_shift();
        self.layout.pool = Some(pool);
    }

    /// The proctypes overlay each other. `finish` gets each with the ids of its declared channels.
    fn process(
        &mut self,
        pid: Pid,
        proctypes: &[ProctypeId],
        finish: impl Fn(&mut InstanceLayout, Declared),
    ) -> ProcessLayout {
        let facts = self.facts;
        let counter = place(
            &mut self.next,
            width_for(proctypes.iter().map(|&it| facts.counter_values(it)).sum()),
        );
        let priority = self.slot(facts.features.priorities && pid != CLAIM, Width::U8);
        let (mut locals, mut instances, mut counters) = (self.next..self.next, Vec::new(), 1..1);
        for (number, &proctype) in proctypes.iter().enumerate() {
            self.next = locals.start + self.local_bytes[proctype.index()];
            counters = counters.end..counters.end + facts.counter_values(proctype);
            let first_id = self.next_id;
            let declared = if pid == CLAIM {
                Declared::default()
            } else {
                self.channels(Some(proctype), Some((pid, number)))
            };
            let mut instance = InstanceLayout {
                proctype,
                counters: counters.clone(),
                channels: first_id..self.next_id,
                declared: Declared::default(),
                known: FxHashMap::default(),
            };
            finish(&mut instance, declared);
            instances.push(instance);
            locals.end = locals.end.max(self.next);
        }
        self.next = locals.end;
        ProcessLayout {
            pid,
            counter,
            priority,
            locals,
            instances: instances.into(),
        }
    }

    /// Gives the bytes that they take.
    fn variables(&mut self, owner: Option<ProctypeId>) -> u32 {
        let (model, mut next) = (self.facts.model, 0);
        for &id in self.facts.variables(owner) {
            self.layout.offsets[id.index()] = next;
            next += model[id].elements() * width_of(model[id].ty).bytes();
        }
        next
    }

    fn channels(&mut self, proctype: Option<ProctypeId>, owner: Option<(Pid, usize)>) -> Declared {
        let (model, mut declared) = (self.facts.model, Declared::default());
        for &variable in self.facts.variables(proctype) {
            let Initial::Channels(ty) = &model[variable].initial else {
                continue;
            };
            let ids = self.next_id..self.next_id + model[variable].elements();
            for (id, element) in ids.clone().zip(0..) {
                self.layout.channels.push(ChannelLayout {
                    id,
                    ty,
                    offset: self.next,
                    owner,
                    declared: (variable, element),
                });
                self.next += ChannelLayout::bytes(ty);
            }
            self.next_id = ids.end;
            declared.extend((!self.facts.is_written(variable)).then_some((variable, ids)));
        }
        declared
    }
}

/// The ids of the channels of each variable that always names its own.
type Declared = FxHashMap<VariableId, Range<u32>>;

fn as_values(declared: Declared) -> impl Iterator<Item = (VariableId, Vec<i32>)> {
    (declared.into_iter()).map(|(variable, ids)| (variable, ids.map(|id| id as i32).collect()))
}
