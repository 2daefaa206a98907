//! Explores the choices inside atomic sequences, whose states are not stored.
//!
//! Most sequences are short trees, and are unfolded with no bookkeeping. One that goes on for long is
//! explored as a graph, which merges equal states and finds the loops that need never end. Such a loop
//! is a step that leads back to the state that it began in.

use super::stepper::{HISTORY, LABELS, Stepper};
use crate::words::bytes;
use petgraph::{
    algo::{astar, kosaraju_scc},
    graph::{DiGraph, EdgeReference, NodeIndex},
    visit::{EdgeFiltered, EdgeRef},
};
use pml_lower::{Reduction, protocol::flag};
use pml_search::Halt;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many records are unfolded before equal ones are looked for.
const UNFOLDED: usize = 300;
/// What a state inside a sequence costs beyond its two copies.
const NODE_BYTES: usize = 128;

/// Nodes are records. An edge is the flag word of its move alone.
type Inside = DiGraph<Box<[u64]>, u64>;

impl Stepper<'_, '_> {
    /// Replaces each record from `start` on that is in mid-step by the ends of its step.
    pub fn finish_steps(&mut self, start: usize, origin: &[u64]) -> Result<(), Halt> {
        let mut parent = std::mem::take(&mut self.parent);
        let unfolded = self.unfold(start, &mut parent);
        self.parent = parent;
        if unfolded? {
            Ok(())
        } else {
            self.explore_as_graph(start, origin)
        }
    }

    /// False if it gave up.
    #[inline]
    fn unfold(&mut self, start: usize, parent: &mut [u64]) -> Result<bool, Halt> {
        let (mut at, mut budget) = (start, UNFOLDED);
        if self
            .tracer
            .as_ref()
            .is_some_and(|tracer| tracer.expects_loop)
        {
            return Ok(false);
        }
        while at < self.end() {
            if self.flags(at) & flag::CONTINUES == 0 {
                at += self.stride;
                continue;
            }
            parent.copy_from_slice(self.record(at));
            let end = self.end();
            self.call_process(flag::last_mover(parent[self.flag_word]), parent)?;
            if self.end() == end {
                *self.flags_mut(at) &= !u64::from(flag::CONTINUES);
                continue;
            }
            self.swap_remove(at);
            budget -= 1;
            if budget == 0
                || (budget < UNFOLDED - 1
                    && self.record(at)[..self.flag_word] == parent[..self.flag_word])
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[cold]
    fn explore_as_graph(&mut self, start: usize, origin: &[u64]) -> Result<(), Halt> {
        let (words, stride) = (self.flag_word, self.stride);
        let (mut inside, mut numbers, mut ends) = (Inside::new(), FxHashMap::default(), Vec::new());
        let mut known_ends = FxHashSet::default();
        let mut from: Option<NodeIndex> = None;
        loop {
            let history = from.map_or(0, |from| inside[from][words] & HISTORY);
            let mut emitted = self.processor.records()[start..].to_vec();
            if let Some(blocked) = from.filter(|_| emitted.is_empty()) {
                emitted = inside[blocked].to_vec();
                emitted[words] &= !u64::from(flag::CONTINUES);
            }
            for record in emitted.chunks_exact_mut(stride) {
                let own_flags = record[words];
                record[words] |= history;
                let mut key: Box<[u64]> = (&*record).into();
                key[words] &= HISTORY | u64::from(flag::FATAL | u32::MAX << flag::LAST_SHIFT);
                if own_flags as u32 & flag::CONTINUES == 0 {
                    ends.extend(record.iter().filter({
                        let is_new = known_ends.insert(key);
                        move |_| is_new
                    }));
                    continue;
                }
                let to = *numbers
                    .entry(key)
                    .or_insert_with(|| inside.add_node((&*record).into()));
                from.into_iter()
                    .for_each(|from| _ = inside.add_edge(from, to, own_flags));
            }
            self.processor.truncate(start);
            let next = NodeIndex::new(from.map_or(0, |from| from.index() + 1));
            let Some(record) = inside.node_weight(next) else {
                break;
            };
            self.check_limits(
                (inside.node_count() + known_ends.len()) * (16 * stride + NODE_BYTES),
            )?;
            // Labels are inherited above, so that each edge shows its own.
            let mut source = record.clone();
            source[words] &= !HISTORY;
            self.call_process(flag::last_mover(source[words]), &source)?;
            from = Some(next);
        }
        self.processor.extend(&ends);
        self.add_endless_steps(&inside, origin);
        Ok(())
    }

    fn check_limits(&mut self, bytes: usize) -> Result<(), Halt> {
        let limit = self.space.conditions.max_atomic_bytes;
        self.host.is_within(bytes, limit).then_some(()).ok_or(Halt)
    }

    /// One step for each kind of loop that a check could care about: with no label, and with one.
    fn add_endless_steps(&mut self, inside: &Inside, origin: &[u64]) {
        let words = self.flag_word;
        let mut added = FxHashSet::default();
        for labelled in [false, true] {
            let usable = EdgeFiltered::from_fn(inside, |edge: EdgeReference<u64>| {
                labelled || edge.weight() & LABELS == 0
            });
            let mut component = vec![0; inside.node_count()];
            for (number, nodes) in kosaraju_scc(&usable).into_iter().enumerate() {
                nodes
                    .into_iter()
                    .for_each(|node| component[node.index()] = number);
            }
            for edge in inside
                .edge_references()
                .filter(|edge| (edge.weight() & LABELS != 0) == labelled)
            {
                let (from, labels) = (&inside[edge.source()], edge.weight() & LABELS);
                if component[edge.source().index()] != component[edge.target().index()] {
                    continue;
                }
                let blueprint = &self.space.blueprint;
                let slot = blueprint.layout.slot(flag::last_mover(from[words]));
                let counter = slot.counter.read(bytes(from)) as u32;
                self.endless
                    .extend(slot.location_at(&blueprint.survey, counter));
                if !added.insert((labels, &from[words + 1..])) {
                    continue;
                }
                let mut flags = (from[words] & !(LABELS | u64::from(flag::CONTINUES)))
                    | labels
                    | u64::from(flag::ENDLESS);
                if let Some(tracer) = &mut self.tracer {
                    let (_, back) = astar(
                        &usable,
                        edge.target(),
                        |node| node == edge.source(),
                        |_| 1,
                        |_| 0,
                    )
                    .unwrap_or_default();
                    let between = |pair: &[NodeIndex]| {
                        let parallel = inside
                            .edges_connecting(pair[0], pair[1])
                            .map(|edge| *edge.weight());
                        parallel.min_by_key(|flags| flags & LABELS)
                    };
                    let turn =
                        std::iter::once(*edge.weight()).chain(back.windows(2).filter_map(between));
                    flags = tracer.go_round(flags, turn.clone());
                    // A value that reduction forgot settles in the first turn, so the second closes.
                    if blueprint.setup.reduction != Reduction::None {
                        flags = tracer.go_round(flags, turn);
                    }
                }
                self.processor
                    .extend(&[&origin[..words], &[flags], &from[words + 1..]].concat());
                self.seen |= flag::ENDLESS;
            }
        }
    }
}
