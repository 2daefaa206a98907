//! The sets of processes and tasks in a graph. Edges have few different ones, so wide ones are numbered.

use super::fairness::{Duties, Obligations, StepSets};
use super::graph::Graph;
use super::node::{Edge, Node};
use crate::context::Context;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

type Numbering = FxHashMap<Arc<[u64]>, u32>;

/// Numbered as threads meet them.
#[derive(Default)]
pub struct NumberedSets(Mutex<Numbering>);

impl NumberedSets {
    /// All so far, in order of number.
    fn list(&self) -> Vec<Arc<[u64]>> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut list = vec![Arc::default(); all.len()];
        for (set, &number) in all.iter() {
            list[number as usize] = set.clone();
        }
        list
    }
}

/// The numbers that one thread has asked for.
#[derive(Default)]
pub struct KnownSets(Numbering);

impl KnownSets {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(never)]
    pub fn number(&mut self, all: &NumberedSets, set: &[u64]) -> u32 {
        if let Some(&known) = self.0.get(set) {
            return known;
        }
        let (mut all, set) = (
            all.0.lock().unwrap_or_else(PoisonError::into_inner),
            Arc::from(set),
        );
        let next = all.len() as u32;
        let number = *all.entry(Arc::clone(&set)).or_insert(next);
        self.0.insert(set, number);
        number
    }
}

/// Reads the sets of one node, and of one of its edges at a time.
pub struct SetReader<'a> {
    pub duties: Duties<'a>,
    pub step: StepSets,
    numbered: Vec<Arc<[u64]>>,
}

impl<'a> SetReader<'a> {
    pub fn new(context: Context<'a>, graph: &Graph) -> Self {
        let duties = Duties::new(context, graph.fairness);
        Self {
            step: StepSets::new(&duties),
            duties,
            numbered: graph.numbered_sets.list(),
        }
    }

    #[inline(always)]
    pub fn enter(&mut self, node: Node) {
        node.read_enabled(&mut self.step.enabled);
    }

    /// An edge of the node that was entered last.
    #[inline(always)]
    pub fn follow(&mut self, node: Node, edge: Edge) {
        node.read_movers(edge, &self.numbered, &mut self.step.movers);
    }

    /// Of a walk that starts at this node.
    pub fn obligations_at(&mut self, node: Node) -> Obligations {
        self.enter(node);
        Obligations::new(&self.duties, &self.step.enabled)
    }
}
