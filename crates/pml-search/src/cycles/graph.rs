//! The cyclic edges of the expanded states, recorded by many threads at once.
//!
//! A node's record is a header (its number of edges, and the 32-bit units in each of its sets of
//! processes), its depth and its enabled set. Then each edge is a target, with acceptance in the
//! top bit, and the set that moved. A state without cyclic edges has the empty record at 0.

use super::{Debt, Processes};
use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::memory::{Array, Budget};
use crate::store::Id;
use crate::{End, Expansion, Fairness, Shape, flag};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

const HEADER_WORDS: usize = 2;
const UNITS_SHIFT: u32 = 28;
const ACCEPTING: u32 = 1 << 31;
/// The most words that a thread takes beyond its need.
const BLOCK: usize = 1 << 16;

/// One thread's records, waiting for the ids of their targets.
#[derive(Default)]
pub struct Draft {
    words: Vec<u32>,
    /// Each node, and where in `words` it starts.
    nodes: Vec<(Id, usize)>,
    accepting: bool,
    processes: u32,
    /// The part of the graph that this thread writes next.
    block: std::ops::Range<usize>,
}

impl Draft {
    pub fn clear(&mut self) {
        self.words.clear();
        self.nodes.clear();
    }

    pub fn words(&self) -> usize {
        self.words.len()
    }

    /// Drafts a state, given as its id and depth, whose successors are in a batch from `first` on.
    #[inline]
    pub fn add(
        &mut self,
        graph: &Graph,
        (id, depth): (Id, u32),
        expansion: &Expansion,
        shape: Shape,
        first: usize,
    ) {
        let start = self.words.len();
        let (mut edges, mut units) = (0, 0);
        let mut rest = expansion.successors;
        let mut position = first as u32;
        while let Some((record, later)) = rest.split_at_checked(shape.record_words()) {
            let label = &record[shape.state_words..];
            if label[0] & flag::CYCLIC != 0 {
                if edges == 0 {
                    if graph.fairness != Fairness::None {
                        units = self.units_for(expansion, shape);
                    }
                    self.words.extend([0, depth]);
                    self.push_set(expansion.enabled, units);
                }
                let accepting = label[0] & flag::ACCEPTING != 0;
                self.accepting |= accepting;
                self.words
                    .push(position | (u32::from(accepting) * ACCEPTING));
                self.push_set(&label[1..], units);
                edges += 1;
            }
            rest = later;
            position += 1;
        }
        if edges > 0 {
            self.words[start] = edges | (units as u32) << UNITS_SHIFT;
            self.nodes.push((id, start));
        }
    }

    #[inline(always)]
    fn units_for(&mut self, expansion: &Expansion, shape: Shape) -> usize {
        for (word, &enabled) in expansion.enabled.iter().enumerate() {
            let mut all = enabled;
            let mut at = shape.state_words + 1 + word;
            while let Some(movers) = expansion.successors.get(at) {
                all |= movers;
                at += shape.record_words();
            }
            if all != 0 {
                self.processes = self.processes.max(64 * word as u32 + all.ilog2() + 1);
            }
        }
        self.processes.div_ceil(32) as usize
    }

    #[inline(always)]
    fn push_set(&mut self, set: &[u64], units: usize) {
        for i in 0..units {
            self.words.push((set[i / 2] >> (i % 2 * 32)) as u32);
        }
    }
}

pub struct Graph {
    pub fairness: Fairness,
    starts: Array<AtomicU32>,
    words: Array<AtomicU32>,
    claimed: AtomicUsize,
    accepting: AtomicBool,
    processes: AtomicU32,
}

impl Graph {
    pub fn new(budget: &Budget, fairness: Fairness, nodes: usize) -> Fallible<Graph> {
        Ok(Graph {
            fairness,
            starts: Array::zeroed(budget, nodes)?,
            words: Array::zeroed(budget, 1024)?,
            claimed: AtomicUsize::new(HEADER_WORDS),
            accepting: AtomicBool::new(false),
            processes: AtomicU32::new(0),
        })
    }

    pub fn has_accepting_edge(&self) -> bool {
        self.accepting.load(Relaxed)
    }

    /// Every recorded process is below this.
    pub fn process_bound(&self) -> usize {
        self.processes.load(Relaxed) as usize
    }

    pub fn bytes_per_node(&self, nodes: usize) -> f64 {
        4.0 + 4.0 * self.claimed.load(Relaxed) as f64 / nodes as f64
    }

    /// Whether `draft` can be inserted. If not, it can after `make_room`.
    pub fn admit(&self, draft: &mut Draft) -> bool {
        let need = draft.words.len();
        if need <= draft.block.len() {
            return true;
        }
        let room = self.words.len().min(u32::MAX as usize);
        let end = |start: usize| (start + need + BLOCK.min(start / 8)).min(room);
        let claim = |start| (start + need <= room).then(|| end(start));
        let claimed = self.claimed.fetch_update(Relaxed, Relaxed, claim);
        claimed.map(|start| draft.block = start..end(start)).is_ok()
    }

    pub fn make_room(&mut self, nodes: usize, words: usize) -> Fallible<()> {
        self.starts.grow_to(nodes)?;
        let needed = *self.claimed.get_mut() + words;
        if needed > u32::MAX as usize {
            return Err(End::OutOfMemory);
        } else if needed > self.words.len() {
            self.words.grow_past(needed)?;
        }
        Ok(())
    }

    /// Inserts an admitted draft, given the id of each state in its batch.
    pub fn insert(&self, draft: &mut Draft, ids: &[Id]) {
        let base = draft.block.start;
        for &(id, start) in &draft.nodes {
            let header = draft.words[start];
            let units = (header >> UNITS_SHIFT) as usize;
            let mut at = start + HEADER_WORDS + units;
            for _ in 0..header % (1 << UNITS_SHIFT) {
                let word = &mut draft.words[at];
                *word = *word & ACCEPTING | ids[(*word & !ACCEPTING) as usize];
                at += 1 + units;
            }
            self.starts[id as usize].store((base + start) as u32, Relaxed);
        }
        for (slot, &word) in self.words[base..].iter().zip(&draft.words) {
            slot.store(word, Relaxed);
        }
        draft.block.start += draft.words.len();
        if draft.accepting && !self.has_accepting_edge() {
            self.accepting.store(true, Relaxed);
        }
        if draft.processes as usize > self.process_bound() {
            self.processes.fetch_max(draft.processes, Relaxed);
        }
    }

    #[inline(always)]
    pub fn has_edges(&self, id: Id) -> bool {
        self.starts[id as usize].load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        let start = self.starts[id as usize].load(Relaxed);
        prefetch(self.words.as_ptr().wrapping_add(start as usize));
    }

    #[inline(always)]
    pub fn node(&self, id: Id) -> Node<'_> {
        let words = &self.words[self.starts[id as usize].load(Relaxed) as usize..];
        let header = words[0].load(Relaxed);
        Node {
            words,
            degree: header % (1 << UNITS_SHIFT),
            units: (header >> UNITS_SHIFT) as usize,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    words: &'a [AtomicU32],
    pub degree: u32,
    pub units: usize,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub index: u32,
    pub target: Id,
    pub accepting: bool,
    at: usize,
}

impl Node<'_> {
    pub fn depth(self) -> u32 {
        self.words[1].load(Relaxed)
    }

    #[inline(always)]
    fn set(self, at: usize) -> Processes {
        let units = &self.words[at..at + self.units];
        Processes::from_units(units.iter().map(|unit| unit.load(Relaxed)))
    }

    #[inline(always)]
    pub fn enabled(self) -> Processes {
        self.set(HEADER_WORDS)
    }

    #[inline(always)]
    pub fn edge(self, index: u32) -> Edge {
        let at = HEADER_WORDS + self.units + index as usize * (1 + self.units);
        let word = self.words[at].load(Relaxed);
        Edge {
            index,
            target: word & !ACCEPTING,
            accepting: word & ACCEPTING != 0,
            at,
        }
    }

    #[inline(always)]
    pub fn edges(self) -> impl Iterator<Item = Edge> {
        (0..self.degree).map(move |index| self.edge(index))
    }

    /// One unit of the processes that are enabled and do not move on `edge`.
    #[inline(always)]
    pub fn passed_over(self, edge: Edge, unit: usize) -> u32 {
        self.words[HEADER_WORDS + unit].load(Relaxed)
            & !self.words[edge.at + 1 + unit].load(Relaxed)
    }

    #[inline(always)]
    pub fn debt_after(self, edge: Edge, fairness: Fairness, debt: Debt) -> Debt {
        debt.after(
            fairness,
            self.enabled(),
            self.set(edge.at + 1),
            edge.accepting,
        )
    }
}
