//! Which processes can exist, and which of their values never change.
//!
//! A plan is a guess that lowered code checks. It gives every model a fixed layout, and makes pids
//! and most parameters constants. A step that the plan does not cover halts, the plan learns from its
//! note, and the work starts again.

use crate::{Layout, Pid, Survey, layout::CHANNEL_IDS, protocol::Note};
use pml_model::{MAX_PROCESSES, ProctypeId, Role, VariableId};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// For each pid, what has had it. An instance keeps its number as the plan grows.
    pub(crate) slots: Vec<Vec<Instance>>,
    /// The elements of the globals that nothing writes.
    pub(crate) globals: FxHashMap<VariableId, Vec<i32>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub proctype: ProctypeId,
    /// Channels are numbered in order of creation, so this depends on the older processes.
    pub first_channel: u32,
    /// For each of [`Survey::constants`], its value if that has always been the same. None until an
    /// instance is seen.
    pub constants: Option<Vec<Option<i32>>>,
}

impl Plan {
    /// The active processes.
    pub fn new(survey: &Survey) -> Self {
        let model = survey.model;
        let mut plan = Self::default();
        let processes = model
            .proctype_ids()
            .filter(|&id| model[id].role == Role::Process);
        plan.cover(
            survey,
            processes.flat_map(|id| std::iter::repeat_n(id, model[id].active as usize)),
        );
        plan
    }

    pub fn learn(&mut self, note: &Note, arguments: &[i32]) {
        match *note {
            Note::Unplanned {
                pid,
                proctype,
                first_channel,
            } => {
                self.instance(pid, proctype, first_channel);
            }
            Note::Created { pid, instance } => {
                let constants = &mut self.slots[usize::from(pid)][instance as usize].constants;
                let known =
                    constants.get_or_insert_with(|| arguments.iter().copied().map(Some).collect());
                for (known, &seen) in known.iter_mut().zip(arguments) {
                    *known = known.filter(|&value| value == seen);
                }
            }
            _ => {}
        }
    }

    pub fn learn_globals(&mut self, survey: &Survey, layout: &Layout, initial: &[u8]) {
        let model = survey.model;
        for id in model
            .variable_ids()
            .filter(|&id| model[id].owner.is_none() && !survey.is_written(id))
        {
            let elements = 0..model[id].elements();
            self.globals.insert(
                id,
                elements
                    .map(|element| layout.element(model, None, id, element).read(initial))
                    .collect(),
            );
        }
    }

    /// Makes room for more processes like the youngest, so that a growing crowd needs few new layouts.
    pub fn reserve(&mut self, survey: &Survey) {
        let Some(youngest) = self.slots.last().and_then(|slot| slot.last()).cloned() else {
            return;
        };
        let channels = survey.channel_count(Some(youngest.proctype));
        for (pid, before) in (self.slots.len()..self.next_size()).zip(1..) {
            let first_channel = youngest.first_channel + before * channels;
            if first_channel + channels <= CHANNEL_IDS {
                self.instance(pid as Pid, youngest.proctype, first_channel);
            }
        }
    }

    /// Drops the instances that were never created, since they could be anything.
    pub fn trim(&mut self) {
        self.slots
            .iter_mut()
            .for_each(|slot| slot.retain(|instance| instance.constants.is_some()));
        self.slots.truncate(
            self.slots
                .iter()
                .take_while(|slot| !slot.is_empty())
                .count(),
        );
    }

    fn next_size(&self) -> usize {
        (self.slots.len() + self.slots.len() / 2).min(MAX_PROCESSES)
    }

    /// Stops guessing closely, for a model that has proved the guesses wrong too often: any process
    /// that was seen to be created may have any later pid, with any values.
    pub fn widen(&mut self, survey: &Survey) {
        let actives = Self::new(survey).slots.len();
        let created = self
            .slots
            .iter()
            .enumerate()
            .flat_map(|(pid, slot)| &slot[usize::from(pid < actives)..]);
        let mut proctypes: Vec<_> = created.map(|instance| instance.proctype).collect();
        proctypes.sort_unstable();
        proctypes.dedup();
        for pid in actives.max(1)..self.next_size() {
            let older = self.slots.get(pid - 1).cloned().unwrap_or_default();
            for (older, &proctype) in older
                .iter()
                .flat_map(|older| proctypes.iter().map(move |it| (older, it)))
            {
                let first_channel =
                    older.first_channel + survey.channel_count(Some(older.proctype));
                if first_channel + survey.channel_count(Some(proctype)) <= CHANNEL_IDS {
                    let unknown = vec![None; survey.constants(proctype).len()];
                    let instance = self.instance(pid as Pid, proctype, first_channel);
                    self.slots[pid][instance].constants = Some(unknown);
                }
            }
        }
    }

    /// Makes room for processes of these types, in order of pid, and gives each one's instance.
    pub fn cover(
        &mut self,
        survey: &Survey,
        proctypes: impl Iterator<Item = ProctypeId>,
    ) -> Vec<usize> {
        let mut first_channel = survey.channel_count(None) + 1;
        let instances = proctypes.zip(0..=Pid::MAX).map(|(proctype, pid)| {
            let instance = self.instance(pid, proctype, first_channel);
            first_channel += survey.channel_count(Some(proctype));
            instance
        });
        instances.collect()
    }

    /// Whether it has gained instances since `layout` was made from it.
    pub fn outgrows(&self, layout: &Layout) -> bool {
        !self
            .slots
            .iter()
            .map(Vec::len)
            .eq(layout.slots.iter().map(|slot| slot.instances.len()))
    }

    /// The number of such an instance, which is added if it is new.
    fn instance(&mut self, pid: Pid, proctype: ProctypeId, first_channel: u32) -> usize {
        let pid = usize::from(pid);
        self.slots
            .resize_with(self.slots.len().max(pid + 1), Vec::new);
        let slot = &mut self.slots[pid];
        let found = slot
            .iter()
            .position(|it| (it.proctype, it.first_channel) == (proctype, first_channel));
        found.unwrap_or_else(|| {
            slot.push(Instance {
                proctype,
                first_channel,
                constants: None,
            });
            slot.len() - 1
        })
    }
}
