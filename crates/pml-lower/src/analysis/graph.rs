//! Graph questions about part of one proctype's control flow.

use petgraph::{Direction, graph::DiGraph, graph::NodeIndex};
use pml_model::{LocationId, Model, ProctypeId, TransitionId};

pub(crate) struct Flow {
    graph: DiGraph<(), TransitionId>,
    first: u32,
}

impl Flow {
    /// Has the transitions that `keep` accepts at each location.
    pub fn new(
        model: &Model,
        proctype: ProctypeId,
        mut keep: impl FnMut(LocationId, TransitionId) -> bool,
    ) -> Self {
        let mut flow = Self {
            graph: DiGraph::new(),
            first: model[proctype].locations.start,
        };
        for _ in model[proctype].location_ids() {
            flow.graph.add_node(());
        }
        for location in model[proctype].location_ids() {
            for id in model[location]
                .transitions()
                .filter(|&id| keep(location, id))
            {
                flow.graph
                    .add_edge(flow.node(location), flow.node(model[id].target), id);
            }
        }
        flow
    }

    /// Has the edges within atomic sequences and `d_step`s.
    pub fn continuing(model: &Model, proctype: ProctypeId) -> Self {
        Self::new(model, proctype, |_, it| model.goes_on(&model[it]))
    }

    /// The edges that lie on a cycle, grouped by component.
    pub fn cycles(&self) -> Vec<Vec<(LocationId, TransitionId)>> {
        let components = petgraph::algo::kosaraju_scc(&self.graph);
        let mut component_of = vec![0; self.graph.node_count()];
        for (number, nodes) in components.iter().enumerate() {
            nodes
                .iter()
                .for_each(|node| component_of[node.index()] = number);
        }
        let mut cycles = vec![Vec::new(); components.len()];
        for edge in self.graph.raw_edges() {
            let component = component_of[edge.source().index()];
            if component == component_of[edge.target().index()] {
                cycles[component].push((self.location(edge.source()), edge.weight));
            }
        }
        cycles.retain(|edges| !edges.is_empty());
        cycles
    }

    /// The targets of the back edges of a depth-first search: every cycle passes one.
    pub fn loop_heads(&self, entry: LocationId) -> Vec<LocationId> {
        let mut order = vec![0; self.graph.node_count()];
        let (mut search, mut finished) = (petgraph::visit::DfsPostOrder::empty(&self.graph), 0);
        for root in std::iter::once(self.node(entry)).chain(self.graph.node_indices()) {
            search.move_to(root);
            while let Some(node) = search.next(&self.graph) {
                order[node.index()] = finished;
                finished += 1;
            }
        }
        let back = self
            .graph
            .raw_edges()
            .iter()
            .filter(|edge| order[edge.target().index()] >= order[edge.source().index()]);
        back.map(|edge| self.location(edge.target())).collect()
    }

    /// The locations that `starts` lead to, or that lead to them, and `starts` themselves.
    pub fn closure(
        &self,
        starts: impl IntoIterator<Item = LocationId>,
        direction: Direction,
    ) -> Vec<LocationId> {
        let mut seen = vec![false; self.graph.node_count()];
        let mut pending: Vec<_> = starts.into_iter().map(|start| self.node(start)).collect();
        let mut found = Vec::new();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut seen[node.index()], true) {
                found.push(self.location(node));
                pending.extend(self.graph.neighbors_directed(node, direction));
            }
        }
        found
    }

    fn node(&self, location: LocationId) -> NodeIndex {
        NodeIndex::new((location.0 - self.first) as usize)
    }

    fn location(&self, node: NodeIndex) -> LocationId {
        LocationId(self.first + node.index() as u32)
    }
}
