//! The edges that leave one worker's states and may lie on a cycle, in eight bytes each.
//!
//! An edge is recorded when its target's key is sent, and the owner answers with the target's id.

use crate::exchange::Fallible;
use crate::network::{bytes_in, words_of};
use bytemuck::Zeroable;
use indexmap::IndexSet;
use pml_memory::{Budget, Charge, Stack};
use pml_search::{End, Fairness};
use pml_system::{Flags, Pid, Processes, Shape};
use rustc_hash::FxBuildHasher;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// The id of a target that is not known yet, and the place of a step that is not recorded.
const NONE: u32 = u32::MAX;
/// What a label takes in its table, with room for that to double.
const LABEL_BYTES: usize = 160;

#[derive(Clone, Copy, Zeroable)]
pub struct Edge {
    pub target: u32,
    /// The target's owner in the low bits, and the code of the label above.
    rest: u32,
}

/// What an edge means for a cycle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label {
    /// Those that were enabled and did not move.
    passed_over: Processes,
    accepts: bool,
    renaming: u32,
}

pub struct Graph {
    pub budget: Budget,
    is_fair: bool,
    /// Where each node's edges start, and where the last one's end.
    bounds: Stack<u32>,
    edges: Stack<Edge>,
    worker_bits: u32,
    /// Those that are too large to be their own code.
    labels: IndexSet<Label, FxBuildHasher>,
    label_charge: Charge,
    /// For each worker, the edge of each key that it has yet to answer.
    unanswered: Vec<VecDeque<u32>>,
    ever_passed_over: Processes,
    pub accepting_edges: u64,
}

impl Graph {
    /// It starts with so many nodes that have no edge.
    pub fn new(
        budget: &Budget,
        fairness: Fairness,
        workers: usize,
        nodes: usize,
    ) -> Fallible<Self> {
        let mut bounds = Stack::new(budget);
        (0..=nodes).try_for_each(|_| bounds.push(0))?;
        Ok(Self {
            budget: budget.clone(),
            is_fair: fairness != Fairness::None,
            bounds,
            edges: Stack::new(budget),
            worker_bits: workers.next_power_of_two().ilog2(),
            labels: IndexSet::default(),
            label_charge: Charge::new(budget),
            unanswered: vec![VecDeque::new(); workers],
            ever_passed_over: Processes::default(),
            accepting_edges: 0,
        })
    }

    /// `steps` has the record of each successor, and its owner, in the order in which they are sent.
    pub fn add_node<'r>(
        &mut self,
        shape: Shape,
        enabled: Processes,
        steps: impl Iterator<Item = (&'r [u64], usize)>,
    ) -> Fallible<()> {
        let enabled = if self.is_fair {
            enabled
        } else {
            Processes::default()
        };
        for (record, owner) in steps {
            let (word, mut place) = (shape.label(record), NONE);
            if word.has(Flags::CYCLIC) {
                let label = Label {
                    passed_over: enabled - Processes::from_words(shape.movers(record)),
                    accepts: word.has(Flags::ACCEPTING),
                    renaming: if self.is_fair { word.renaming().0 } else { 0 },
                };
                self.ever_passed_over = self.ever_passed_over | label.passed_over;
                self.accepting_edges += u64::from(label.accepts);
                let rest = self.encode(label)? << self.worker_bits | owner as u32;
                place = self.edges.len() as u32;
                if place == NONE {
                    return Err(End::OutOfMemory);
                }
                self.edges.push(Edge { target: NONE, rest })?;
            }
            self.unanswered[owner].push_back(place);
        }
        Ok(self.bounds.push(self.edges.len() as u32)?)
    }

    /// An even code has acceptance and then the pids in its bits. An odd one has a place in the table.
    #[inline]
    fn encode(&mut self, label: Label) -> Fallible<u32> {
        let limit = 1_u64 << (u32::BITS - self.worker_bits);
        if let ([low, 0, 0, 0], 0) = (label.passed_over.0, label.renaming)
            && low < limit >> 2
        {
            return Ok((low as u32) << 2 | u32::from(label.accepts) << 1);
        }
        let (place, _) = self.labels.insert_full(label);
        self.label_charge.resize(LABEL_BYTES * self.labels.len())?;
        let code = (place as u64) << 1 | 1;
        (code < limit)
            .then_some(code as u32)
            .ok_or(End::OutOfMemory)
    }

    #[inline(always)]
    pub fn label(&self, edge: Edge) -> Label {
        match edge.rest >> self.worker_bits {
            code if code & 1 == 1 => self.labels[code as usize >> 1],
            code => Label {
                passed_over: Processes([u64::from(code >> 2), 0, 0, 0]),
                accepts: code & 2 != 0,
                renaming: 0,
            },
        }
    }

    #[inline(always)]
    pub fn owner(&self, edge: Edge) -> usize {
        (edge.rest & ((1 << self.worker_bits) - 1)) as usize
    }

    /// What the owner of some keys sends back.
    pub fn reply(ids: &[u32]) -> Vec<u64> {
        words_of(bytemuck::cast_slice(ids))
    }

    /// Takes a worker's reply. None if it is not one to what that worker was sent.
    pub fn complete(&mut self, owner: usize, reply: &[u64]) -> Option<()> {
        for &id in bytemuck::try_cast_slice(bytes_in(reply)?).ok()? {
            let place = self.unanswered[owner].pop_front()?;
            if let Some(edge) = self.edges.get_mut(place as usize) {
                edge.target = id;
            }
        }
        Some(())
    }

    /// The places of a node's edges.
    #[inline(always)]
    pub fn places(&self, node: usize) -> Range<usize> {
        self.bounds[node] as usize..self.bounds[node + 1] as usize
    }

    #[inline(always)]
    pub fn edge(&self, place: usize) -> Edge {
        self.edges[place]
    }

    /// The node that the edge in this place leaves.
    pub fn source(&self, place: usize) -> Option<usize> {
        let later = self.bounds.partition_point(|&it| it as usize <= place);
        (later < self.bounds.len()).then(|| later - 1)
    }

    /// No process from this pid on was ever passed over.
    pub fn processes(&self) -> usize {
        (self.ever_passed_over.iter().last()).map_or(0, |pid| pid.index() + 1)
    }

    pub fn bytes_per_node(&self) -> f64 {
        (self.bounds.bytes() + self.edges.bytes()) as f64 / self.bounds.len().max(1024) as f64
    }
}

/// What a cycle must serve: each process, by an edge that does not pass it over, and acceptance, which
/// counts as one more process.
pub struct Demands {
    pub all: Processes,
    acceptance: Pid,
    /// The 32-bit units that hold a set of them.
    pub units: usize,
    /// By this worker's numbers. Each gives, for a pid at an edge's source, the same process's at its target.
    renamings: Vec<Arc<[Pid]>>,
}

impl Demands {
    pub fn new(processes: u8, renamings: Vec<Arc<[Pid]>>) -> Self {
        Self {
            all: (0..=processes).map(Pid).collect(),
            acceptance: Pid(processes),
            units: usize::from(processes) / 32 + 1,
            renamings,
        }
    }

    /// In the pids of the edge's source.
    #[inline(always)]
    pub fn served_by(&self, label: Label) -> Processes {
        let mut unserved = label.passed_over;
        if !label.accepts {
            unserved.insert(self.acceptance);
        }
        self.all - unserved
    }

    /// From the pids of the edge's source to those of its target.
    #[inline(always)]
    pub fn forwards(&self, label: Label, set: Processes) -> Processes {
        match label.renaming {
            0 => set,
            _ => renamed(set, self.pairs(label)),
        }
    }

    pub fn backwards(&self, label: Label, set: Processes) -> Processes {
        renamed(set, self.pairs(label).map(|(old, new)| (new, old)))
    }

    fn pairs(&self, label: Label) -> impl Iterator<Item = (Pid, Pid)> {
        let pids = self.renamings.get(label.renaming as usize);
        let pids = pids.map_or(&[][..], |it| it).iter().enumerate();
        pids.map(|(old, &new)| (Pid(old as u8), new))
    }
}

fn renamed(set: Processes, pairs: impl Iterator<Item = (Pid, Pid)>) -> Processes {
    let (mut old, mut new) = (Processes::default(), Processes::default());
    for (from, to) in pairs.filter(|&(from, _)| set.contains(from)) {
        old.insert(from);
        new.insert(to);
    }
    (set - old) | new
}
