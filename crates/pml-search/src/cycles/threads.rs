//! Fairness where steps rename processes (Emerson and Sistla 1997).
//!
//! A pid then means another process at each node, so each process is followed along the edges. Going
//! round a component may bring a process back to its first node under another pid. Such pids are one
//! *thread*: whatever one of them does in the component, each of them does in some turn of a real cycle.

use super::fairness::Obligations;
use super::graph::Graph;
use super::node::Edge;
use crate::context::{Context, Fallible};
use crate::id::{Packed, StateId};
use pml_memory::Stack;
use pml_system::{Pid, Processes};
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

    #[inline]
    pub fn set_over(&self, edge: Edge, set: Processes) -> Processes {
        renamed(set, self.width, |pid| self.over(edge, pid))
    }
}

#[inline]
fn renamed(set: Processes, width: usize, rename: impl Fn(Pid) -> Pid) -> Processes {
    let (mut old, mut new) = (Processes::default(), Processes::default());
    for pid in (0..width)
        .map(|it| Pid(it as u8))
        .filter(|&it| set.contains(it))
    {
        old.insert(pid);
        new.insert(rename(pid));
    }
    (set - old) | new
}

/// Follows the processes through one component at a time.
pub struct Threads {
    pub permutations: Permutations,
    /// For each member, whether it has been reached, and then what each of its pids is at the first.
    names: Stack<u8>,
}

impl Threads {
    pub fn new(context: Context, graph: &Graph) -> Self {
        Self {
            permutations: Permutations::of(context, graph),
            names: Stack::new(context.budget()),
        }
    }

    /// What the component lacks, in the pids of its first member. Each other member has an edge from
    /// an earlier one. `place_of` finds a node among them.
    pub fn obligations(
        &mut self,
        context: Context,
        graph: &Graph,
        members: &[Packed],
        place_of: impl Fn(StateId) -> Option<usize>,
    ) -> Fallible<Obligations> {
        let (width, fairness) = (self.permutations.width, graph.fairness);
        let pids = || (0..width).map(|it| it as u8);
        self.names.truncate(0);
        for place in 0..members.len() {
            self.names.push((place == 0).into())?;
            pids().try_for_each(|it| self.names.push(it))?;
        }
        let mut threads: Vec<_> = pids().collect();
        let mut obligations = Obligations::new(fairness, graph.node(members[0].id()).enabled());
        for (place, id) in members.iter().map(|member| member.id()).enumerate() {
            context.check_stop()?;
            let node = graph.node(id);
            let enabled = self.at_first(place, node.enabled());
            for edge in node.edges() {
                let Some(target) = place_of(edge.target) else {
                    continue;
                };
                let movers = self.at_first(place, node.movers(edge));
                obligations = obligations.after(fairness, enabled, movers, edge.accepting);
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
        let whole = |set: Processes| {
            let met = renamed(set, width, |it| Pid(threads[it.index()]));
            set | (pids()
                .map(Pid)
                .filter(|it| met.contains(Pid(threads[it.index()]))))
            .collect()
        };
        Ok(obligations.shared(fairness, whole))
    }

    /// What these pids of the member in this place are at the first.
    pub fn at_first(&self, place: usize, set: Processes) -> Processes {
        let width = self.permutations.width;
        renamed(set, width, |pid| {
            Pid(self.names[place * (width + 1) + 1 + pid.index()])
        })
    }
}
