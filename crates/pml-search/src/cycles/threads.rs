//! Fairness where steps rename processes (Emerson and Sistla 1997).
//!
//! A pid then means another process at each node, so each process is followed along the edges. Going
//! round a component may bring a process back to its first node under another pid. Such pids are one
//! *thread*: whatever one of them does in the component, each of them does in some turn of a real cycle.
//! A process takes its tasks along.

use super::fairness::{Duties, Obligations, StepSets};
use super::graph::Graph;
use super::node::Edge;
use super::sets::SetReader;
use crate::context::{Context, Fallible};
use crate::id::{Packed, StateId};
use pml_memory::Stack;
use pml_system::{Pid, tasks};
use std::sync::Arc;

/// The renamings of the recorded edges.
pub struct Permutations {
    all: Vec<Arc<[Pid]>>,
    /// No pid from this on is renamed.
    pub width: usize,
}

impl Permutations {
    pub fn of(context: Context, graph: &Graph) -> Self {
        let renamings = context.settings.renamings.filter(|_| graph.renames);
        let all = renamings.map(|it| it.list()).unwrap_or_default();
        Self {
            width: all.iter().map(|it| it.len()).max().unwrap_or(0),
            all,
        }
    }

    /// The pid at the edge's target of the process that has this one at its source.
    #[inline]
    pub fn over(&self, edge: Edge, pid: Pid) -> Pid {
        let pids = self.all.get(edge.renaming.0 as usize);
        *pids.and_then(|it| it.get(pid.index())).unwrap_or(&pid)
    }
}

/// Follows the processes through one component at a time.
pub struct Threads {
    pub permutations: Permutations,
    /// For each member, whether it has been reached, and then what each of its pids is at the first.
    names: Stack<u8>,
    /// Of the present edge, in the pids of the first member.
    at_first: StepSets,
}

impl Threads {
    pub fn new(context: Context, graph: &Graph, duties: &Duties) -> Self {
        Self {
            permutations: Permutations::of(context, graph),
            names: Stack::new(context.budget()),
            at_first: StepSets::new(duties),
        }
    }

    /// What the component lacks, in the pids of its first member. Each other member has an edge from
    /// an earlier one. `place_of` finds a node among them.
    pub fn obligations(
        &mut self,
        context: Context,
        graph: &Graph,
        sets: &mut SetReader,
        members: &[Packed],
        place_of: impl Fn(StateId) -> Option<usize>,
    ) -> Fallible<Obligations> {
        let width = self.permutations.width;
        let pids = || (0..width).map(|it| it as u8);
        self.names.truncate(0);
        for place in 0..members.len() {
            self.names.push((place == 0).into())?;
            pids().try_for_each(|it| self.names.push(it))?;
        }
        let mut threads: Vec<_> = pids().collect();
        let mut obligations = sets.obligations_at(graph.node(members[0].id()));
        for (place, id) in members.iter().map(|member| member.id()).enumerate() {
            context.check_stop()?;
            let node = graph.node(id);
            sets.enter(node);
            self.enabled_at_first(place, sets);
            for edge in node.edges() {
                let Some(target) = place_of(edge.target) else {
                    continue;
                };
                sets.follow(node, edge);
                let names = names_in(&self.names, width, place);
                (sets.duties.tasks).rename(&sets.step.movers, &mut self.at_first.movers, names);
                obligations.take(&sets.duties, &self.at_first, edge.accepting);
                let (from, to) = (place * (width + 1), target * (width + 1));
                let is_new = std::mem::replace(&mut self.names[to], 1) == 0;
                for pid in pids().map(Pid) {
                    let name = self.names[from + 1 + pid.index()];
                    let there = &mut self.names[to + 1 + self.permutations.over(edge, pid).index()];
                    let (one, other) = (threads[usize::from(name)], threads[usize::from(*there)]);
                    if is_new {
                        *there = name;
                    } else if one != other {
                        threads
                            .iter_mut()
                            .filter(|it| **it == other)
                            .for_each(|it| *it = one);
                    }
                }
            }
        }
        let tasks = sets.duties.tasks;
        obligations.share(&sets.duties, |set| {
            let mut whole = set.to_vec();
            for number in tasks::members(set) {
                let thread = threads.get(tasks.owner(number).index());
                for pid in pids()
                    .map(Pid)
                    .filter(|it| threads.get(it.index()) == thread)
                {
                    tasks::insert(&mut whole, tasks.counterpart(number, pid));
                }
            }
            whole
        });
        Ok(obligations)
    }

    /// What is enabled in the member in this place, which `sets` has entered, in the pids of the first.
    pub fn enabled_at_first(&mut self, place: usize, sets: &SetReader) -> &[u64] {
        let names = names_in(&self.names, self.permutations.width, place);
        (sets.duties.tasks).rename(&sets.step.enabled, &mut self.at_first.enabled, names);
        &self.at_first.enabled
    }
}

/// What each pid of the member in this place is at the first.
#[inline]
fn names_in(names: &[u8], width: usize, place: usize) -> impl Fn(Pid) -> Pid {
    move |pid| match pid.index() < width {
        true => Pid(names[place * (width + 1) + 1 + pid.index()]),
        false => pid,
    }
}
