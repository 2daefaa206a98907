//! A short lasso in a graph that has an accepting, fair cycle.
//!
//! The shortest is NP-hard to find under fairness. From the shallowest nodes of the fair
//! components, a greedy walk goes to the nearest edge that pays some of its debt, and at last home.
//! Then a breadth-first search over nodes and debts tries, within a budget, to beat the best walk
//! or prove it shortest.

use super::Debt;
use super::components::{Components, fair_components};
use super::graph::{Edge, Graph, Node};
use crate::End;
use crate::context::{Context, Fallible};
use crate::store::Id;
use pml_memory::{Array, Stack};
use rustc_hash::FxHashSet;
use std::collections::BinaryHeap;

const MOST_ENTRIES: usize = 512;
/// Edges followed in trying further entries greedily, and exactly.
const GREEDY_EFFORT: usize = 50_000;
const EXACT_EFFORT: usize = 10_000;

/// Each node of a walk, and the edge taken from it.
type Walk = Vec<(Id, u32)>;

pub struct Found {
    pub cycle: Walk,
    /// In the cycle and a shortest stem to its first node.
    pub steps: usize,
    pub shortest: bool,
}

pub fn short_lasso(context: Context, graph: &Graph, nodes: usize) -> Fallible<Found> {
    let components = fair_components(context, graph, nodes)?;
    let mut entries = BinaryHeap::new();
    for id in (0..nodes as Id).filter(|&id| components.of(id).is_some()) {
        context.check_stop()?;
        let entry = (graph.node(id).depth() as usize, id);
        if entries.len() < MOST_ENTRIES {
            entries.push(entry);
        } else if let Some(mut deepest) = entries.peek_mut().filter(|deepest| entry < **deepest) {
            *deepest = entry;
        }
    }
    let entries = entries.into_sorted_vec();
    let mut walker = Walker {
        context,
        graph,
        components,
        reached: Array::zeroed(context.budget(), nodes)?,
        queue: Stack::new(context.budget()),
        effort: 0,
    };
    let mut best: Option<Found> = None;
    for &(depth, entry) in &entries {
        if (best.as_ref())
            .is_some_and(|best| depth + 1 >= best.steps || walker.effort > GREEDY_EFFORT)
        {
            break;
        }
        let cycle = walker.greedy_cycle(entry)?;
        let steps = depth + cycle.len();
        if best.as_ref().is_none_or(|best| steps < best.steps) {
            best = Some(Found {
                cycle,
                steps,
                shortest: false,
            });
        }
    }
    let mut best = best.ok_or(End::Inconsistent("a fair cycle lies in no fair component"))?;
    walker.effort = 0;
    for &(depth, entry) in &entries {
        if let Some(cycle) = walker.exact_cycle(entry, best.steps.saturating_sub(depth)) {
            (best.steps, best.cycle) = (depth + cycle.len(), cycle);
        }
    }
    let untried = entries.get(MOST_ENTRIES - 1);
    best.shortest =
        walker.effort <= EXACT_EFFORT && untried.is_none_or(|&(depth, _)| depth + 1 >= best.steps);
    Ok(best)
}

struct Walker<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    components: Components,
    /// Nonzero for the nodes in `queue`.
    reached: Array<u8>,
    /// A node, the place in the queue of the node before it, and the edge between them.
    queue: Stack<[u32; 3]>,
    effort: usize,
}

impl Walker<'_> {
    fn greedy_cycle(&mut self, entry: Id) -> Fallible<Walk> {
        let (graph, fairness) = (self.graph, self.graph.fairness);
        let mut debt = Debt::new(fairness, graph.node(entry).enabled());
        let (mut cycle, mut at) = (Walk::new(), entry);
        while !(debt.is_paid() && at == entry) {
            let leg = self.nearest(at, |node, edge| match debt.is_paid() {
                true => edge.target == entry,
                false => node.debt_after(edge, fairness, debt).pays_some_of(debt),
            })?;
            for (id, index) in leg {
                let node = graph.node(id);
                debt = node.debt_after(node.edge(index), fairness, debt);
                at = node.edge(index).target;
                cycle.push((id, index));
            }
        }
        Ok(cycle)
    }

    /// A shortest walk within the component that ends with a wanted edge.
    fn nearest(&mut self, from: Id, wanted: impl Fn(Node, Edge) -> bool) -> Fallible<Walk> {
        while let Some([id, ..]) = self.queue.pop() {
            self.reached[id as usize] = 0;
        }
        let component = self.components.of(from);
        self.queue.push([from, 0, 0])?;
        self.reached[from as usize] = 1;
        let mut place = 0;
        while let Some(&[id, ..]) = self.queue.get(place as usize) {
            self.context.check_stop()?;
            let node = self.graph.node(id);
            self.effort += node.degree as usize;
            for edge in node.edges() {
                if self.components.of(edge.target) != component {
                    continue;
                } else if wanted(node, edge) {
                    return Ok(walk_back(place, edge.index, |place| self.queue[place]));
                } else if std::mem::replace(&mut self.reached[edge.target as usize], 1) == 0 {
                    self.queue.push([edge.target, place, edge.index])?;
                }
            }
            place += 1;
        }
        Err(End::Inconsistent("a fair component holds no fair cycle"))
    }

    /// The shortest fair cycle from `entry`, if it has under `bound` steps and the effort allows.
    /// A cycle is best entered at its shallowest node, so shallower ones are left out.
    fn exact_cycle(&mut self, entry: Id, bound: usize) -> Option<Walk> {
        let (graph, fairness) = (self.graph, self.graph.fairness);
        let (component, depth) = (self.components.of(entry), graph.node(entry).depth());
        let debt = Debt::new(fairness, graph.node(entry).enabled());
        let mut queue = vec![([entry, 0, 0], debt, 0)];
        let mut seen = FxHashSet::default();
        let mut place = 0;
        while let Some(&([id, ..], debt, steps)) = queue.get(place as usize)
            && steps + 1 < bound
            && self.effort <= EXACT_EFFORT
        {
            let node = graph.node(id);
            self.effort += node.degree as usize;
            for edge in node.edges() {
                let debt = node.debt_after(edge, fairness, debt);
                if edge.target == entry && debt.is_paid() {
                    return Some(walk_back(place, edge.index, |place| queue[place].0));
                } else if self.components.of(edge.target) == component
                    && graph.node(edge.target).depth() >= depth
                    && seen.insert((edge.target, debt))
                {
                    queue.push(([edge.target, place, edge.index], debt, steps + 1));
                }
            }
            place += 1;
        }
        None
    }
}

/// The walk from the head of a queue to `place`, and on over `edge`.
fn walk_back(mut place: u32, mut edge: u32, queue: impl Fn(usize) -> [u32; 3]) -> Walk {
    let mut walk = Walk::new();
    loop {
        let [id, before, edge_in] = queue(place as usize);
        walk.push((id, edge));
        if place == 0 {
            walk.reverse();
            return walk;
        }
        (place, edge) = (before, edge_in);
    }
}
