//! The cyclic edges of the expanded states, recorded by many threads at once.
//!
//! A node's record is a header (its number of edges, and the 32-bit units in each of its sets of
//! processes), its depth and its enabled set. Then each edge is a target, with acceptance in the
//! top bit, and the set that moved. A state without cyclic edges has the empty record at 0.

use super::fairness::{Debt, unit};
use crate::claim::claim;
use crate::context::Fallible;
use crate::cpu::prefetch;
use crate::store::{Batch, Id};
use crate::{End, Fairness};
use pml_memory::{Array, Budget};
use pml_system::{Expansion, Flags, Label, Processes, Shape};
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

const HEADER_WORDS: usize = 2;
const UNITS_SHIFT: u32 = 28;
const ACCEPTING: u32 = 1 << 31;
/// The most words that a thread takes beyond its need.
const BLOCK: usize = 1 << 16;

/// The states whose successors are in one thread's batch.
pub struct Draft {
    shape: Shape,
    /// Each state, and the words in its successors.
    nodes: Vec<(Id, usize)>,
    enabled: Vec<u64>,
    /// Every process that this thread has seen is below this.
    processes: u32,
    /// At least the words that the records take.
    words: usize,
    /// The part of the graph that this thread writes next.
    block: std::ops::Range<usize>,
}

impl Draft {
    pub fn new(shape: Shape) -> Draft {
        Draft {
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
    pub fn add(&mut self, id: Id, expansion: &Expansion) {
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

    /// Whether a draft with these successors can be inserted. If not, it can after `make_room`.
    pub fn admit(&self, draft: &mut Draft, records: &[u64]) -> bool {
        if self.fairness != Fairness::None {
            draft.note_processes(records);
        }
        let edges = records.len() / draft.shape.record_words();
        let need = draft.nodes.len() * (HEADER_WORDS + draft.units()) + edges * (1 + draft.units());
        draft.words = need;
        if need <= draft.block.len() {
            return true;
        }
        let room = self.words.len().min(u32::MAX as usize);
        claim(&self.claimed, need, BLOCK, room)
            .map(|block| draft.block = block)
            .is_some()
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

    /// Inserts an admitted draft, after its batch has been inserted in the store.
    pub fn insert(&self, draft: &mut Draft, batch: &Batch, depth: u32) {
        let accepting = match draft.units() {
            0 => self.write(draft, batch, depth, 0),
            1 => self.write(draft, batch, depth, 1),
            units => self.write(draft, batch, depth, units),
        };
        if accepting && !self.has_accepting_edge() {
            self.accepting.store(true, Relaxed);
        }
        if draft.processes as usize > self.process_bound() {
            self.processes.fetch_max(draft.processes, Relaxed);
        }
    }

    /// Returns whether an edge was accepting. To spare branches, it writes every edge and node,
    /// and then steps past only those that count.
    #[inline(always)]
    fn write(&self, draft: &mut Draft, batch: &Batch, depth: u32, units: usize) -> bool {
        let (shape, words) = (draft.shape, &*self.words);
        let write_set = |at: usize, set: &[u64]| {
            for i in 0..units {
                words[at + i].store(unit(set, i), Relaxed);
            }
        };
        let (records, mut ids) = (batch.records(), batch.ids().iter());
        let (mut start, mut record, mut accepting) = (draft.block.start, 0, 0);
        for (node, &(id, length)) in draft.nodes.iter().enumerate() {
            let (mut at, mut degree, end) = (start + HEADER_WORDS + units, 0, record + length);
            while record < end
                && let Some(target) = ids.next()
            {
                let label = &records[record + shape.state_words..];
                let cyclic = u32::from(Label::from_word(label[0]).has(Flags::CYCLIC));
                let accepts = u32::from(Label::from_word(label[0]).has(Flags::ACCEPTING));
                words[at].store(target | (accepts * ACCEPTING), Relaxed);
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
                &draft.enabled[node * shape.process_words..],
            );
            self.starts[id as usize]
                .store(select_unpredictable(degree > 0, start as u32, 0), Relaxed);
            start = select_unpredictable(degree > 0, at, start);
        }
        draft.block.start = start;
        accepting != 0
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
