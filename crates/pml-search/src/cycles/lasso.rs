//! A short lasso in a graph that has an accepting, fair cycle.
//!
//! The shortest is NP-hard to find under fairness. From the shallowest nodes of the fair
//! components, a greedy walk goes to the nearest edge that meets one of its obligations, and at last home.
//! Then a breadth-first search over nodes and obligations tries, within a budget, to beat the best walk
//! or prove it shortest.
//!
//! Where edges rename processes, the obligations are renamed with them. The cycle is then fair if it is
//! repeated until the processes are back in their places.

use super::components::{Components, fair_components};
use super::fairness::Obligations;
use super::graph::Graph;
use super::node::{Edge, Node};
use super::sets::SetReader;
use super::threads::Permutations;
use crate::End;
use crate::context::{Context, Fallible};
use crate::id::{IdRange, Packed, StateId};
use bytemuck::Zeroable;
use pml_memory::{Array, Charge, Stack};
use pml_system::{Pid, tasks};
use rustc_hash::FxHashSet;
use std::collections::BinaryHeap;

const MOST_ENTRIES: usize = 512;
/// Edges followed in trying further entries greedily, and exactly.
const GREEDY_EFFORT: usize = 50_000;
const EXACT_EFFORT: usize = 10_000;

/// No process has this pid.
const NOBODY: Pid = Pid(u8::MAX);

/// Each node of a walk, and the edge taken from it.
type Walk = Vec<(StateId, u32)>;

pub struct GraphLasso {
    pub cycle: Walk,
    /// In the cycle and a shortest stem to its first node.
    pub steps: usize,
    pub shortest: bool,
}

/// A short lasso, and then others, up to `most` in all. `depth_of` gives a node's distance from the
/// initial state.
pub fn lassos(
    context: Context,
    graph: &Graph,
    nodes: usize,
    depth_of: &mut dyn FnMut(StateId) -> u32,
    most: usize,
) -> Fallible<Vec<GraphLasso>> {
    let components = fair_components(context, graph, nodes)?;
    let mut entries = BinaryHeap::new();
    for id in IdRange::new(0..nodes).filter(|&id| components.of(id).is_some()) {
        context.check_stop()?;
        let entry = (depth_of(id) as usize, id);
        if entries.len() < MOST_ENTRIES {
            entries.push(entry);
        } else if let Some(mut deepest) = entries.peek_mut().filter(|deepest| entry < **deepest) {
            *deepest = entry;
        }
    }
    let entries = entries.into_sorted_vec();
    let permutations = Permutations::of(context, graph);
    let mut search = LassoSearch {
        context,
        graph,
        components,
        reached: Array::zeroed(context.budget(), nodes * (permutations.width + 1))?,
        permutations,
        sets: SetReader::new(context, graph),
        queue: Stack::new(context.budget()),
        effort: 0,
    };
    let mut best: Option<GraphLasso> = None;
    for &(depth, entry) in &entries {
        if (best.as_ref())
            .is_some_and(|best| depth + 1 >= best.steps || search.effort > GREEDY_EFFORT)
        {
            break;
        }
        let cycle = search.greedy_cycle(entry)?;
        let steps = depth + cycle.len();
        if best.as_ref().is_none_or(|best| steps < best.steps) {
            best = Some(GraphLasso {
                cycle,
                steps,
                shortest: false,
            });
        }
    }
    let mut best = best.ok_or(End::Inconsistent("a fair cycle lies in no fair component"))?;
    search.effort = 0;
    for &(depth, entry) in &entries {
        if let Some(cycle) = search.exact_cycle(entry, best.steps.saturating_sub(depth), depth_of) {
            (best.steps, best.cycle) = (depth + cycle.len(), cycle);
        }
    }
    let untried = entries.get(MOST_ENTRIES - 1);
    best.shortest =
        search.effort <= EXACT_EFFORT && untried.is_none_or(|&(depth, _)| depth + 1 >= best.steps);
    let mut all = vec![best];
    if most > 1 {
        match search.cover(nodes, depth_of, most, &mut all) {
            // The caller will see the stop too.
            Ok(()) | Err(End::Stopped) => {}
            Err(end) => return Err(end),
        }
    }
    Ok(all)
}

/// Where a stem may meet a cycle.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed)]
struct Entry {
    depth: u32,
    id: Packed,
}

/// A node in the queue of a breadth-first search.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed)]
struct Visit {
    id: Packed,
    /// The place in the queue of the node before it, and the edge between them.
    parent: Packed,
    edge: u32,
    /// The pid that the process which is followed has here.
    followed: u8,
}

impl Visit {
    fn root(id: StateId) -> Visit {
        Visit {
            id: id.packed(),
            parent: Packed::new(0),
            edge: 0,
            followed: NOBODY.0,
        }
    }

    fn over(edge: Edge, parent: usize) -> Visit {
        Visit {
            id: edge.target.packed(),
            parent: Packed::new(parent as u64),
            edge: edge.index,
            followed: NOBODY.0,
        }
    }
}

struct LassoSearch<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    components: Components,
    permutations: Permutations,
    sets: SetReader<'a>,
    /// Nonzero for the visits in `queue`.
    reached: Array<u8>,
    queue: Stack<Visit>,
    effort: usize,
}

impl LassoSearch<'_> {
    /// Adds lassos until each node of a fair component is on a cycle: first one for each component, and
    /// the shallowest first.
    fn cover(
        &mut self,
        nodes: usize,
        depth_of: &mut dyn FnMut(StateId) -> u32,
        most: usize,
        all: &mut Vec<GraphLasso>,
    ) -> Fallible<()> {
        let budget = self.context.budget();
        let mut entries = Stack::new(budget);
        for id in IdRange::new(0..nodes).filter(|&id| self.components.of(id).is_some()) {
            self.context.check_stop()?;
            entries.push(Entry {
                depth: depth_of(id),
                id: id.packed(),
            })?;
        }
        entries.sort_unstable_by_key(|&Entry { depth, id }| (depth, id.id()));
        let mut is_covered = Array::<bool>::zeroed(budget, nodes)?;
        let mut served = FxHashSet::from_iter([self.components.of(all[0].cycle[0].0)]);
        all[0]
            .cycle
            .iter()
            .for_each(|(id, _)| is_covered[id.index()] = true);
        let mut memory = Charge::new(budget);
        let mut edges = 0;
        for is_first_pass in [true, false] {
            for &Entry { depth, id } in entries.iter() {
                if all.len() >= most {
                    return Ok(());
                } else if is_covered[id.id().index()]
                    || is_first_pass && !served.insert(self.components.of(id.id()))
                {
                    continue;
                }
                let cycle = self.greedy_cycle(id.id())?;
                cycle
                    .iter()
                    .for_each(|(id, _)| is_covered[id.index()] = true);
                edges += cycle.capacity();
                memory.resize(edges * size_of::<(StateId, u32)>())?;
                all.push(GraphLasso {
                    steps: depth as usize + cycle.len(),
                    cycle,
                    shortest: false,
                });
            }
        }
        Ok(())
    }

    fn greedy_cycle(&mut self, entry: StateId) -> Fallible<Walk> {
        let (graph, tasks) = (self.graph, self.sets.duties.tasks);
        let mut obligations = self.sets.obligations_at(graph.node(entry));
        let (mut cycle, mut at) = (Walk::new(), entry);
        while !(obligations.are_met() && at == entry) {
            let followed = tasks::members(&obligations.waiting)
                .next()
                .filter(|_| graph.renames);
            let owner = followed.map_or(NOBODY, |it| tasks.owner(it));
            let leg =
                self.nearest(
                    at,
                    owner,
                    |SetReader { duties, step, .. }, edge, pid| match followed
                        .map(|it| tasks.counterpart(it, pid))
                    {
                        Some(duty) => duties.discharged(step, duty / 64) >> (duty % 64) & 1 != 0,
                        None if obligations.are_met() => edge.target == entry,
                        None => obligations.gain_from(duties, step, edge.accepting),
                    },
                )?;
            for (id, index) in leg {
                let node = graph.node(id);
                self.take(node, node.edge(index), &mut obligations);
                at = node.edge(index).target;
                cycle.push((id, index));
            }
        }
        Ok(cycle)
    }

    /// Leaves the obligations in the pids of the edge's target.
    fn take(&mut self, node: Node, edge: Edge, obligations: &mut Obligations) {
        let sets = &mut self.sets;
        sets.enter(node);
        sets.follow(node, edge);
        obligations.take(&sets.duties, &sets.step, edge.accepting);
        if self.graph.renames {
            obligations.rename(&sets.duties, |pid| self.permutations.over(edge, pid));
        }
    }

    fn reached(&mut self, visit: Visit) -> &mut u8 {
        let width = self.permutations.width;
        &mut self.reached[visit.id.id().index() * (width + 1) + width.min(visit.followed.into())]
    }

    /// A shortest walk within the component that ends with a wanted edge. `wanted` is told which pid
    /// the process that is `followed` has at the edge's source.
    fn nearest(
        &mut self,
        from: StateId,
        followed: Pid,
        wanted: impl Fn(&SetReader, Edge, Pid) -> bool,
    ) -> Fallible<Walk> {
        while let Some(visit) = self.queue.pop() {
            *self.reached(visit) = 0;
        }
        let component = self.components.of(from);
        let root = Visit {
            followed: followed.0,
            ..Visit::root(from)
        };
        self.queue.push(root)?;
        *self.reached(root) = 1;
        let mut place = 0;
        while let Some(&Visit { id, followed, .. }) = self.queue.get(place) {
            self.context.check_stop()?;
            let node = self.graph.node(id.id());
            self.effort += node.degree as usize;
            self.sets.enter(node);
            for edge in node.edges() {
                if self.components.of(edge.target) != component {
                    continue;
                }
                self.sets.follow(node, edge);
                if wanted(&self.sets, edge, Pid(followed)) {
                    return Ok(walk_back(place, edge.index, |place| self.queue[place]));
                }
                let Pid(followed) = self.permutations.over(edge, Pid(followed));
                let visit = Visit {
                    followed,
                    ..Visit::over(edge, place)
                };
                if std::mem::replace(self.reached(visit), 1) == 0 {
                    self.queue.push(visit)?;
                }
            }
            place += 1;
        }
        Err(End::Inconsistent("a fair component holds no fair cycle"))
    }

    /// The shortest fair cycle from `entry`, if it has under `bound` steps and the effort allows.
    /// A cycle is best entered at its shallowest node, so shallower ones are left out.
    fn exact_cycle(
        &mut self,
        entry: StateId,
        bound: usize,
        depth_of: &mut dyn FnMut(StateId) -> u32,
    ) -> Option<Walk> {
        let graph = self.graph;
        let (component, depth) = (self.components.of(entry), depth_of(entry));
        let obligations = self.sets.obligations_at(graph.node(entry));
        let mut queue = vec![(Visit::root(entry), obligations, 0)];
        let mut seen = FxHashSet::default();
        let mut place = 0;
        while let Some(&(Visit { id, .. }, _, steps)) = queue.get(place)
            && steps + 1 < bound
            && self.effort <= EXACT_EFFORT
        {
            let node = graph.node(id.id());
            self.effort += node.degree as usize;
            for edge in node.edges() {
                let mut obligations = queue[place].1.clone();
                self.take(node, edge, &mut obligations);
                if edge.target == entry && obligations.are_met() {
                    return Some(walk_back(place, edge.index, |place| queue[place].0));
                } else if self.components.of(edge.target) == component
                    && depth_of(edge.target) >= depth
                    && seen.insert((edge.target, obligations.clone()))
                {
                    queue.push((Visit::over(edge, place), obligations, steps + 1));
                }
            }
            place += 1;
        }
        None
    }
}

/// The walk from the head of a queue to `place`, and on over `edge`.
fn walk_back(mut place: usize, mut edge: u32, queue: impl Fn(usize) -> Visit) -> Walk {
    let mut walk = Walk::new();
    loop {
        let visit = queue(place);
        walk.push((visit.id.id(), edge));
        if place == 0 {
            walk.reverse();
            return walk;
        }
        (place, edge) = (visit.parent.get() as usize, visit.edge);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::Fairness;
    use crate::testing::{settings, toys::*};
    use pml_memory::Budget;

    /// No system can make nested depth-first search see a cycle that the components lack.
    #[test]
    fn a_promised_cycle_that_is_missing_is_an_inconsistency() {
        let budget = Budget::new(1 << 20);
        let context = Context {
            system: &interleave(Philosophers(2)),
            uncollapsed: None,
            settings: settings(&budget),
        };
        let graph = Graph::new(context, Fairness::None, 1).unwrap();
        let lasso = lassos(context, &graph, 1, &mut |_| 0, 1);
        assert!(lasso.is_err_and(End::is_inconsistent));
    }
}
