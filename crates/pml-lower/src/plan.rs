//! Which processes can exist, and which of their values never change.
//!
//! A plan is a guess that lowered code checks. It gives every model a fixed layout, and makes pids
//! and most parameters constants. A step that the plan does not cover halts, the plan learns from its
//! note, and the work starts again.

use crate::{Facts, Layout, Pid, layout::CHANNEL_IDS, protocol::Note};
use pml_model::{MAX_PROCESSES, ProctypeId, Role, VariableId};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// For each pid, what has had it. An instance keeps its number as the plan grows.
    pub(crate) processes: Vec<Vec<Instance>>,
    /// The elements of the globals that nothing writes.
    pub(crate) globals: FxHashMap<VariableId, Vec<i32>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub proctype: ProctypeId,
    /// Channels are numbered in order of creation, so this depends on the older processes.
    pub first_channel: u32,
    /// For each of [`Facts::constants`], its value if that has always been the same. None until an
    /// instance is seen.
    pub constants: Option<Vec<Option<i32>>>,
}

impl Plan {
    /// The active processes.
    pub fn new(facts: &Facts) -> Self {
        let model = facts.model;
        let mut plan = Self::default();
        let processes = model
            .proctype_ids()
            .filter(|&id| model[id].role == Role::Process);
        plan.cover(
            facts,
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
                let constants = &mut self.processes[pid.index()][instance as usize].constants;
                let known =
                    constants.get_or_insert_with(|| arguments.iter().copied().map(Some).collect());
                for (known, &seen) in known.iter_mut().zip(arguments) {
                    *known = known.filter(|&value| value == seen);
                }
            }
            _ => {}
        }
    }

    pub fn learn_globals(&mut self, facts: &Facts, layout: &Layout, initial: &[u64]) {
        let model = facts.model;
        for id in model
            .variable_ids()
            .filter(|&id| model[id].owner.is_none() && !facts.is_written(id))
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
    pub fn reserve(&mut self, facts: &Facts) {
        let Some(youngest) = self
            .processes
            .last()
            .and_then(|process| process.last())
            .cloned()
        else {
            return;
        };
        let channels = facts.channel_count(Some(youngest.proctype));
        for (pid, before) in (self.processes.len()..self.next_size()).zip(1..) {
            let first_channel = youngest.first_channel + before * channels;
            if first_channel + channels <= CHANNEL_IDS {
                self.instance(Pid(pid as u8), youngest.proctype, first_channel);
            }
        }
    }

    /// Drops the instances that were never created, since they could be anything.
    pub fn trim(&mut self) {
        self.processes
            .iter_mut()
            .for_each(|process| process.retain(|instance| instance.constants.is_some()));
        self.processes.truncate(
            self.processes
                .iter()
                .take_while(|process| !process.is_empty())
                .count(),
        );
    }

    fn next_size(&self) -> usize {
        (self.processes.len() + self.processes.len() / 2).min(MAX_PROCESSES)
    }

    /// Stops guessing closely, for a model that has proved the guesses wrong too often: any process
    /// that was seen to be created may have any later pid, with any values.
    pub fn widen(&mut self, facts: &Facts) {
        let actives = Self::new(facts).processes.len();
        let created = self
            .processes
            .iter()
            .enumerate()
            .flat_map(|(pid, process)| &process[usize::from(pid < actives)..]);
        let mut proctypes: Vec<_> = created.map(|instance| instance.proctype).collect();
        proctypes.sort_unstable();
        proctypes.dedup();
        for pid in actives.max(1)..self.next_size() {
            let older = self.processes.get(pid - 1).cloned().unwrap_or_default();
            for (older, &proctype) in older
                .iter()
                .flat_map(|older| proctypes.iter().map(move |it| (older, it)))
            {
                let first_channel = older.first_channel + facts.channel_count(Some(older.proctype));
                if first_channel + facts.channel_count(Some(proctype)) <= CHANNEL_IDS {
                    let unknown = vec![None; facts.constants(proctype).len()];
                    let instance = self.instance(Pid(pid as u8), proctype, first_channel);
                    self.processes[pid][instance].constants = Some(unknown);
                }
            }
        }
    }

    /// Makes room for processes of these types, in order of pid, and gives each one's instance.
    pub fn cover(
        &mut self,
        facts: &Facts,
        proctypes: impl Iterator<Item = ProctypeId>,
    ) -> Vec<usize> {
        let mut first_channel = facts.channel_count(None) + 1;
        let instances = proctypes
            .zip((0..=u8::MAX).map(Pid))
            .map(|(proctype, pid)| {
                let instance = self.instance(pid, proctype, first_channel);
                first_channel += facts.channel_count(Some(proctype));
                instance
            });
        instances.collect()
    }

    /// Whether it has gained instances since `layout` was made from it.
    pub fn outgrows(&self, layout: &Layout) -> bool {
        !self.processes.iter().map(Vec::len).eq(layout
            .processes
            .iter()
            .map(|process| process.instances.len()))
    }

    /// The number of such an instance, which is added if it is new.
    fn instance(&mut self, pid: Pid, proctype: ProctypeId, first_channel: u32) -> usize {
        let pid = pid.index();
        self.processes
            .resize_with(self.processes.len().max(pid + 1), Vec::new);
        let process = &mut self.processes[pid];
        let found = process
            .iter()
            .position(|it| (it.proctype, it.first_channel) == (proctype, first_channel));
        found.unwrap_or_else(|| {
            process.push(Instance {
                proctype,
                first_channel,
                constants: None,
            });
            process.len() - 1
        })
    }
}
