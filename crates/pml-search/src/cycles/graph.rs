//! The cyclic edges of the expanded states, recorded by many threads at once.
//!
//! The records of nodes lie end to end. A state without cyclic edges has the empty record at 0.

use super::node::{EMPTY_WORDS, Form, Node};
use super::numbers::Numbers;
use super::sets::{KnownSets, NumberedSets};
use crate::Fairness;
use crate::claim::claim;
use crate::context::{Context, Fallible};
use crate::cpu::prefetch;
use crate::id::{StateId, index_of, number_of};
use pml_memory::Array;
use pml_memory::sync::AtomicUsize;
use pml_system::{Expansion, Flags, Label, Records, Shape};
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// The most words that a thread takes beyond its need.
const BLOCK: usize = 1 << 16;

/// What is known of a graph that is not recorded.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub edges: usize,
    pub accepts: bool,
}

impl Tally {
    #[inline]
    pub fn count(&mut self, successors: &Records) {
        for record in successors.iter() {
            let flags = successors.shape().label(record).flags();
            self.edges += usize::from(flags.contains(Flags::CYCLIC));
            self.accepts |= flags.contains(Flags::CYCLIC | Flags::ACCEPTING);
        }
    }

    pub fn add(&mut self, other: Tally) {
        self.edges += other.edges;
        self.accepts |= other.accepts;
    }
}

/// The states whose successors are in one thread's batch.
pub struct GraphBatch {
    shape: Shape,
    /// Each state, and the words in its successors.
    nodes: Vec<(StateId, usize)>,
    enabled: Vec<u64>,
    /// Every process and task that this thread has seen is below this.
    processes: u32,
    known_sets: KnownSets,
    form: Form,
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
            known_sets: KnownSets::default(),
            form: Form::Short { processes: 0 },
            words: 0,
            block: 0..0,
        }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.enabled.clear();
    }

    /// Forgets its part of a graph that is gone.
    pub fn forget_block(&mut self) {
        self.block = 0..0;
        self.known_sets.clear();
    }

    pub fn words(&self) -> usize {
        self.words
    }

    /// A state whose successors take the next `words` of the batch.
    #[inline(always)]
    pub fn add(&mut self, id: StateId, words: usize, expansion: &Expansion) {
        self.nodes.push((id, words));
        for word in 0..self.shape.process_words {
            self.enabled.push(expansion.enabled_word(word));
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
}

pub struct Graph {
    pub fairness: Fairness,
    /// Whether fairness must follow processes that edges rename.
    pub renames: bool,
    has_tasks: bool,
    pub numbered_sets: NumberedSets,
    starts: Numbers,
    words: Array<AtomicU32>,
    claimed: AtomicUsize,
    accepting: AtomicBool,
    processes: AtomicU32,
}

impl Graph {
    pub fn new(context: Context, fairness: Fairness, nodes: usize) -> Fallible<Graph> {
        let (budget, has_tasks) = (context.budget(), !context.settings.tasks.is_empty());
        let mut graph = Graph {
            fairness,
            renames: (fairness != Fairness::None || has_tasks)
                && context.settings.renamings.is_some(),
            has_tasks,
            numbered_sets: NumberedSets::default(),
            starts: Numbers::new(budget),
            words: Array::zeroed(budget, 1024)?,
            claimed: AtomicUsize::new(EMPTY_WORDS),
            accepting: AtomicBool::new(false),
            processes: AtomicU32::new(0),
        };
        graph.make_room(nodes, 0).map(|()| graph)
    }

    pub fn fewest_bytes(nodes: usize, edges: usize) -> usize {
        size_of::<u32>() * (nodes + edges)
    }

    pub fn has_accepting_edge(&self) -> bool {
        self.accepting.load(Relaxed)
    }

    /// Every recorded process is below this.
    pub fn process_bound(&self) -> usize {
        self.processes.load(Relaxed) as usize
    }

    pub fn bytes_per_node(&self, nodes: usize) -> f64 {
        self.starts.bytes() as f64 / self.starts.len() as f64
            + 4.0 * self.claimed.load(Relaxed) as f64 / nodes as f64
    }

    /// Whether a batch with these successors can be inserted. If not, it can after `make_room`.
    pub fn admit(&self, graph_batch: &mut GraphBatch, records: &[u64]) -> bool {
        if self.fairness != Fairness::None || self.has_tasks {
            graph_batch.note_processes(records);
        }
        let edges = records.len() / graph_batch.shape.record_words();
        let bound = number_of(self.starts.len());
        let form = Form::shortest(
            graph_batch.processes,
            edges,
            bound,
            self.renames,
            self.has_tasks,
        );
        let need = graph_batch.nodes.len() * form.header_words() + edges * form.edge_words();
        (graph_batch.form, graph_batch.words) = (form, need);
        need <= graph_batch.block.len()
            || claim(&self.claimed, need, BLOCK, self.words.len())
                .map(|block| graph_batch.block = block)
                .is_some()
    }

    pub fn make_room(&mut self, nodes: usize, words: usize) -> Fallible<()> {
        let needed = self.claimed.load(Relaxed) + words;
        if needed > self.words.len() {
            self.words.grow_past(needed)?;
        }
        self.starts.grow_to(nodes, number_of(self.words.len()))
    }

    /// Like `make_room`, with little to spare, since the search for cycles will need the rest.
    pub fn make_tight_room(&mut self, words: usize) -> Fallible<()> {
        let needed = self.claimed.load(Relaxed) + words;
        self.words.grow_to(needed + needed / 64)?;
        self.make_room(0, 0)
    }

    /// Inserts an admitted batch, whose successors have these ids.
    pub fn insert(&self, graph_batch: &mut GraphBatch, records: &[u64], ids: &[StateId]) {
        // Each call is compiled for its form.
        let accepting = match graph_batch.form {
            form @ Form::Short { .. } => self.write(graph_batch, records, ids, form),
            form @ Form::Long { .. } => self.write(graph_batch, records, ids, form),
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
    fn write(&self, batch: &mut GraphBatch, records: &[u64], ids: &[StateId], form: Form) -> bool {
        let (shape, words, mut ids) = (batch.shape, &*self.words, ids.iter());
        let (mut start, mut record, mut accepting) = (batch.block.start, 0, false);
        for (node, &(id, length)) in batch.nodes.iter().enumerate() {
            let (mut at, mut degree, end) = (start + form.header_words(), 0, record + length);
            while record < end
                && let Some(&target) = ids.next()
            {
                let rest = &records[record + shape.state_words..];
                let label = Label::from_word(rest[0]);
                let cyclic = label.has(Flags::CYCLIC);
                let movers = match form {
                    Form::Long {
                        is_numbered: true, ..
                    } => &[batch
                        .known_sets
                        .number(&self.numbered_sets, &rest[1..=shape.process_words])
                        .into()],
                    _ => &rest[1..],
                };
                form.write_edge(&words[at..], target, label, movers);
                accepting |= label.has(Flags::ACCEPTING) & cyclic;
                at += usize::from(cyclic) * form.edge_words();
                degree += u32::from(cyclic);
                record += shape.record_words();
            }
            let enabled = &batch.enabled[node * shape.process_words..];
            form.write_header(&words[start..], degree, enabled);
            let number = select_unpredictable(degree > 0, number_of(start), 0);
            self.starts.set(id.index(), number as i64);
            start = select_unpredictable(degree > 0, at, start);
        }
        batch.block.start = start;
        accepting
    }

    #[inline(always)]
    fn start(&self, id: StateId) -> usize {
        index_of(self.starts.get(id.index()) as u64)
    }

    #[inline(always)]
    pub fn has_edges(&self, id: StateId) -> bool {
        self.start(id) != 0
    }

    #[inline(always)]
    pub fn prefetch(&self, id: StateId) {
        prefetch(self.words.as_ptr().wrapping_add(self.start(id)));
    }

    #[inline(always)]
    pub fn node(&self, id: StateId) -> Node<'_> {
        Node::read(&self.words[self.start(id)..])
    }
}
