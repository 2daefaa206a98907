//! Explores the choices inside atomic sequences, whose states are not stored.
//!
//! Most sequences are short trees, and are unfolded with no bookkeeping. One that goes on for long is
//! explored as a graph, which merges equal states and finds the loops that need never end. Such a loop
//! is a step to a state that nobody leaves.

use super::stepper::Stepper;
use crate::Interruption;
use petgraph::{
    algo::{astar, kosaraju_scc},
    graph::{DiGraph, EdgeReference, NodeIndex},
    visit::{Dfs, EdgeFiltered, EdgeRef, Reversed},
};
use pml_layers::Chain;
use pml_lower::{CLAIM, Reduction};
use pml_system::{Expansion, Flags, Halt, Label, Origin, Processes};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many records are unfolded before equal ones are looked for.
const UNFOLDED: usize = 300;
/// What a state inside a sequence costs beyond its two copies.
const NODE_BYTES: usize = 256;
/// A larger graph keeps few of the states that have just one successor. That makes its loops longer
/// than they need be.
const SMALL_GRAPH_BYTES: usize = 512 << 10;

/// A state inside a step.
struct Node {
    /// With the history of the step so far.
    record: Box<[u64]>,
    /// All who have moved in the step, whether or not the check is fair.
    movers: Processes,
    can_end: bool,
}

/// One move, or a chain of them.
#[derive(Clone, Copy)]
struct Edge {
    marks: Flags,
    from: Origin,
    to: Origin,
}

type Inside = DiGraph<Node, Edge>;

impl Stepper<'_, '_> {
    /// Replaces each record from `start` on that is in mid-step by the ends of its step. False if it
    /// gave up.
    #[inline]
    pub fn unfold(&mut self, start: usize, out: &mut Expansion) -> Result<bool, Halt> {
        let mut parent = std::mem::take(&mut self.parent);
        let is_done = self.unfold_through(&mut parent, start, out);
        self.parent = parent;
        is_done
    }

    #[inline]
    fn unfold_through(
        &mut self,
        parent: &mut [u64],
        start: usize,
        out: &mut Expansion,
    ) -> Result<bool, Halt> {
        let (shape, mut place, mut budget) = (self.shape, start, UNFOLDED);
        while place < out.successors.end() {
            if !out.successors.label_at(place).has(Flags::CONTINUES) {
                place += shape.record_words();
                continue;
            }
            parent.copy_from_slice(out.successors.at(place));
            let end = out.successors.end();
            self.call_process(shape.label(parent).last_mover(), parent, out)?;
            if out.successors.end() == end {
                shape
                    .label_mut(out.successors.at_mut(place))
                    .remove(Flags::CONTINUES);
                continue;
            }
            out.successors.swap_remove(place);
            budget -= 1;
            let repeats = || shape.state(out.successors.at(place)) == shape.state(parent);
            if budget == 0 || (budget < UNFOLDED - 1 && repeats()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As [`Stepper::unfold`], for the first records of steps from `source`.
    #[cold]
    pub fn explore_as_graph(
        &mut self,
        start: usize,
        source: &[u64],
        out: &mut Expansion,
    ) -> Result<(), Halt> {
        let shape = self.shape;
        let (mut inside, mut numbers) = (Inside::new(), FxHashMap::default());
        let (mut ends, mut known_ends) = (Vec::new(), FxHashSet::default());
        let (mut from, mut movers) = (None::<NodeIndex>, Processes::default());
        loop {
            let before = from.map_or(Label::default(), |from| shape.label(&inside[from].record));
            for record in out.successors.iter_mut_from(start) {
                let own = shape.label(record);
                shape
                    .label_mut(record)
                    .insert(before.flags() & Flags::HISTORY);
                let mut key: Box<[u64]> = (&*record).into();
                let telling = shape.label(record).flags() & (Flags::HISTORY | Flags::FATAL);
                *shape.label_mut(&mut key) = Label::new(telling, CLAIM, own.last_mover());
                if !own.has(Flags::CONTINUES) {
                    from.into_iter()
                        .for_each(|from| inside[from].can_end = true);
                    if known_ends.insert(key) {
                        ends.extend_from_slice(record);
                    }
                    continue;
                }
                let movers = movers | movers_of(own);
                let to = *numbers.entry((key, movers)).or_insert_with(|| {
                    inside.add_node(Node {
                        record: (&*record).into(),
                        movers,
                        can_end: false,
                    })
                });
                let edge = Edge {
                    marks: own.flags() & Flags::MARKS,
                    from: before.origin(),
                    to: own.origin(),
                };
                from.into_iter()
                    .for_each(|from| _ = inside.add_edge(from, to, edge));
            }
            out.successors.truncate(start);
            let next = NodeIndex::new(from.map_or(0, |from| from.index() + 1));
            let Some(node) = inside.node_weight(next) else {
                break;
            };
            let bytes =
                (inside.node_count() + known_ends.len()) * (16 * shape.record_words() + NODE_BYTES);
            self.host.hold_inside(bytes)?;
            movers = node.movers | self.go_on_from(node, bytes > SMALL_GRAPH_BYTES, out)?;
            from = Some(next);
        }
        out.successors.extend(&ends);
        self.add_endless_steps(&mut inside, source, out)?;
        self.host.hold_inside(0)
    }

    /// Appends the records after a node's next move or, with `in_chains`, after all that leave no
    /// choice. They have only the history since the node. Gives who moved before the last of those.
    fn go_on_from(
        &mut self,
        node: &Node,
        in_chains: bool,
        out: &mut Expansion,
    ) -> Result<Processes, Halt> {
        let (shape, start) = (self.shape, out.successors.end());
        let (mut record, mut movers, mut chain) =
            (node.record.to_vec(), Processes::default(), Chain::default());
        shape.label_mut(&mut record).remove(Flags::HISTORY);
        loop {
            let flags = self.call_process(shape.label(&record).last_mover(), &record, out)?;
            let words = out.successors.end() - start;
            if words == 0 {
                // It blocks, so the step ends here.
                shape.label_mut(&mut record).remove(Flags::CONTINUES);
                break;
            } else if !(in_chains
                && words == shape.record_words()
                && flags.contains(Flags::CONTINUES))
            {
                return Ok(movers);
            }
            record.copy_from_slice(out.successors.at(start));
            out.successors.truncate(start);
            movers = movers | movers_of(shape.label(&record));
            if chain.ends_at(&mut record, shape) {
                break;
            }
        }
        out.successors.extend(&record);
        Ok(movers)
    }

    /// One step for each kind of loop that a check could tell apart: by its marks, by who moves, and
    /// by whether it can be left.
    fn add_endless_steps(
        &mut self,
        inside: &mut Inside,
        source: &[u64],
        out: &mut Expansion,
    ) -> Result<(), Halt> {
        spread_ends(inside);
        let (inside, shape) = (&*inside, self.shape);
        let mut added = FxHashSet::default();
        for marked in [false, true] {
            let is_usable = |edge: EdgeReference<Edge>| marked || edge.weight().marks.is_empty();
            let mut component = vec![0; inside.node_count()];
            for (number, nodes) in kosaraju_scc(&EdgeFiltered::from_fn(inside, is_usable))
                .into_iter()
                .enumerate()
            {
                nodes
                    .into_iter()
                    .for_each(|node| component[node.index()] = number);
            }
            let closes_loop = |edge: &EdgeReference<Edge>| {
                edge.weight().marks.is_empty() != marked
                    && component[edge.source().index()] == component[edge.target().index()]
            };
            for edge in inside.edge_references().filter(closes_loop) {
                let (node, marks) = (&inside[edge.source()], edge.weight().marks);
                let (encoding, mut label) = (&self.model.encoding, shape.label(&node.record));
                let process = encoding.layout.process(label.last_mover());
                self.endless.extend(
                    process.location_at(&encoding.facts, process.counter.read(&node.record) as u32),
                );
                if !added.insert((marks, node.movers, node.can_end)) {
                    continue;
                }
                let mut record = [shape.state(source), &node.record[shape.state_words..]].concat();
                // No cycle takes this step, and its tasks depend on which of its loops was found first.
                (encoding.tasks.tasks).remove_from(&mut record[shape.state_words + 1..]);
                // A claim that never ends its sequence stops nobody, and stays where it is.
                let stops_all = process.pid != CLAIM;
                if stops_all {
                    encoding.layout.diverge(&mut record, node.movers, marks);
                }
                let found = Flags::ENDLESS | Flags::TRAPPED.when(stops_all && !node.can_end);
                label.remove(Flags::MARKS | Flags::CONTINUES);
                label.insert(marks | found);
                if let Some(mut tracer) = self.model.tracer() {
                    // A value that reduction forgot settles in the first turn, so the second closes.
                    let turns = 1 + usize::from(encoding.setup.reduction != Reduction::None);
                    let turn = loop_through(inside, edge, is_usable);
                    if !(turn.repeat(turns).iter())
                        .all(|edge| tracer.repeat(&mut label, edge.from, edge.to))
                    {
                        return Err(self.host.halt(Interruption::OutOfMemory));
                    }
                    tracer.raise(label.origin(), found);
                }
                *shape.label_mut(&mut record) = label;
                out.successors.extend(&record);
                out.seen |= found;
            }
        }
        Ok(())
    }
}

fn movers_of(label: Label) -> Processes {
    Processes::from_iter([label.first_mover(), label.last_mover()])
}

/// A node can end if it leads to one that can.
fn spread_ends(inside: &mut Inside) {
    let mut search = Dfs::empty(&*inside);
    search
        .stack
        .extend(inside.node_indices().filter(|&node| inside[node].can_end));
    while let Some(node) = search.next(Reversed(&*inside)) {
        inside[node].can_end = true;
    }
}

/// A shortest loop that starts with this edge.
fn loop_through(
    inside: &Inside,
    first: EdgeReference<Edge>,
    is_usable: impl Fn(EdgeReference<Edge>) -> bool,
) -> Vec<Edge> {
    let usable = EdgeFiltered::from_fn(inside, is_usable);
    let (_, back) = astar(
        &usable,
        first.target(),
        |node| node == first.source(),
        |_| 1,
        |_| 0,
    )
    .unwrap_or_default();
    let between = |pair: &[NodeIndex]| {
        let parallel = inside
            .edges_connecting(pair[0], pair[1])
            .map(|edge| *edge.weight());
        parallel.min_by_key(|edge| edge.marks)
    };
    std::iter::once(*first.weight())
        .chain(back.windows(2).filter_map(between))
        .collect()
}
