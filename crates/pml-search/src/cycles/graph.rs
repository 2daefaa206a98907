//! The cyclic edges of the expanded states, recorded by many threads at once.
//!
//! A node's record is a header (its number of edges, and the 32-bit units in each of its sets of
//! processes), its depth and its enabled set. Then each edge is a target, with acceptance in the
//! top bit, and the set that moved. A state without cyclic edges has the empty record at 0.

use super::fairness::{Obligations, unit};
use crate::claim::claim;
use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::id::StateId;
use crate::store::Batch;
use crate::{End, Fairness};
use pml_memory::sync::AtomicUsize;
use pml_memory::{Array, Budget};
use pml_system::{Expansion, Flags, Label, Processes, Shape};
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

const HEADER_WORDS: usize = 2;
const UNITS_SHIFT: u32 = 28;
const ACCEPTING: u32 = 1 << 31;
/// The most words that a thread takes beyond its need.
const BLOCK: usize = 1 << 16;

/// The states whose successors are in one thread's batch.
pub struct GraphBatch {
    shape: Shape,
    /// Each state, and the words in its successors.
    nodes: Vec<(StateId, usize)>,
    enabled: Vec<u64>,
    /// Every process that this thread has seen is below this.
    processes: u32,
    /// At least the words that the records take.
    words: usize,
    /// The part of the graph that this thread writes next.
    block: std::ops::Range<usize>,
}

impl GraphBatch {
    pub fn new(shape: Shape) -> GraphBatch {
        GraphBatch {
            shape,
            nodes: Vec::new(),
            enabled: Vec::new(),
            processes: 0,
            words: 0,
            block: 0..0,
        }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.enabled.clear();
    }

    pub fn words(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub fn add(&mut self, id: StateId, expansion: &Expansion) {
        self.nodes.push((id, expansion.successors.end()));
        for word in 0..self.shape.process_words {
            self.enabled.push(expansion.enabled.0[word]);
        }
    }

    fn note_processes(&mut self, records: &[u64]) {
        let shape = self.shape;
        for word in 0..shape.process_words {
            let enabled = self.enabled.iter().skip(word).step_by(shape.process_words);
            let movers = records
                .iter()
                .skip(shape.state_words + 1 + word)
                .step_by(shape.record_words());
            let all = enabled.chain(movers).fold(0, |all, set| all | set);
            if all != 0 {
                self.processes = self.processes.max(64 * word as u32 + all.ilog2() + 1);
            }
        }
    }

    fn units(&self) -> usize {
        self.processes.div_ceil(32) as usize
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

    /// Whether a batch with these successors can be inserted. If not, it can after `make_room`.
    pub fn admit(&self, graph_batch: &mut GraphBatch, records: &[u64]) -> bool {
        if self.fairness != Fairness::None {
            graph_batch.note_processes(records);
        }
        let edges = records.len() / graph_batch.shape.record_words();
        let need = graph_batch.nodes.len() * (HEADER_WORDS + graph_batch.units())
            + edges * (1 + graph_batch.units());
        graph_batch.words = need;
        if need <= graph_batch.block.len() {
            return true;
        }
        let room = self.words.len().min(u32::MAX as usize);
        claim(&self.claimed, need, BLOCK, room)
            .map(|block| graph_batch.block = block)
            .is_some()
    }

    pub fn make_room(&mut self, nodes: usize, words: usize) -> Fallible<()> {
        self.starts.grow_to(nodes)?;
        let needed = self.claimed.load(Relaxed) + words;
        if needed > u32::MAX as usize {
            return Err(End::OutOfMemory);
        } else if needed > self.words.len() {
            self.words.grow_past(needed)?;
        }
        Ok(())
    }

    /// Inserts an admitted batch, after the batch of its successors has been inserted in the store.
    pub fn insert(&self, graph_batch: &mut GraphBatch, batch: &Batch, depth: u32) {
        let accepting = match graph_batch.units() {
            0 => self.write(graph_batch, batch, depth, 0),
            1 => self.write(graph_batch, batch, depth, 1),
            units => self.write(graph_batch, batch, depth, units),
        };
        if accepting && !self.has_accepting_edge() {
            self.accepting.store(true, Relaxed);
        }
        if graph_batch.processes as usize > self.process_bound() {
            self.processes.fetch_max(graph_batch.processes, Relaxed);
        }
    }

    /// Returns whether an edge was accepting. To spare branches, it writes every edge and node,
    /// and then steps past only those that count.
    #[inline(always)]
    fn write(&self, graph_batch: &mut GraphBatch, batch: &Batch, depth: u32, units: usize) -> bool {
        let (shape, words) = (graph_batch.shape, &*self.words);
        let write_set = |at: usize, set: &[u64]| {
            for i in 0..units {
                words[at + i].store(unit(set, i), Relaxed);
            }
        };
        let (records, mut ids) = (batch.records(), batch.ids().iter());
        let (mut start, mut record, mut accepting) = (graph_batch.block.start, 0, 0);
        for (node, &(id, length)) in graph_batch.nodes.iter().enumerate() {
            let (mut at, mut degree, end) = (start + HEADER_WORDS + units, 0, record + length);
            while record < end
                && let Some(target) = ids.next()
            {
                let label = &records[record + shape.state_words..];
                let cyclic = u32::from(Label::from_word(label[0]).has(Flags::CYCLIC));
                let accepts = u32::from(Label::from_word(label[0]).has(Flags::ACCEPTING));
                words[at].store(target.to_bits() | (accepts * ACCEPTING), Relaxed);
                write_set(at + 1, &label[1..]);
                accepting |= accepts & cyclic;
                at += cyclic as usize * (1 + units);
                degree += cyclic;
                record += shape.record_words();
            }
            words[start].store(degree | (units as u32) << UNITS_SHIFT, Relaxed);
            words[start + 1].store(depth, Relaxed);
            write_set(
                start + HEADER_WORDS,
                &graph_batch.enabled[node * shape.process_words..],
            );
            self.starts[id.index()]
                .store(select_unpredictable(degree > 0, start as u32, 0), Relaxed);
            start = select_unpredictable(degree > 0, at, start);
        }
        graph_batch.block.start = start;
        accepting != 0
    }

    #[inline(always)]
    pub fn has_edges(&self, id: StateId) -> bool {
        self.starts[id.index()].load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn prefetch(&self, id: StateId) {
        let start = self.starts[id.index()].load(Relaxed);
        prefetch(self.words.as_ptr().wrapping_add(start as usize));
    }

    #[inline(always)]
    pub fn node(&self, id: StateId) -> Node<'_> {
        let words = &self.words[self.starts[id.index()].load(Relaxed) as usize..];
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
    pub target: StateId,
    pub accepting: bool,
    at: usize,
}

impl Node<'_> {
    pub fn depth(self) -> u32 {
        self.words[1].load(Relaxed)
    }

    #[inline(always)]
    fn set(self, at: usize) -> Processes {
        let mut set = Processes::default();
        for (i, unit) in self.words[at..at + self.units].iter().enumerate() {
            set.0[i / 2] |= u64::from(unit.load(Relaxed)) << (i % 2 * 32);
        }
        set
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
            target: StateId::from_bits(word & !ACCEPTING),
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
    pub fn obligations_after(
        self,
        edge: Edge,
        fairness: Fairness,
        obligations: Obligations,
    ) -> Obligations {
        obligations.after(
            fairness,
            self.enabled(),
            self.set(edge.at + 1),
            edge.accepting,
        )
    }
}
