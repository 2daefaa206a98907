//! The strongly connected sets of nodes that hold an accepting, fair cycle through all of them.
//!
//! Components come from Tarjan's algorithm (1972), on explicit stacks. One that is unfair to a
//! process or a task loses the nodes that enable it, and what remains is
//! split again (Emerson and Lei 1987). Invariant: no node of a fair cycle is ever dropped.

use super::fairness::Obligations;
use super::graph::Graph;
use super::numbers::Numbers;
use super::sets::SetReader;
use super::threads::Threads;
use crate::context::{Context, Fallible};
use crate::id::{IdRange, Packed, StateId, index_of, number_of};
use bytemuck::Zeroable;
use pml_memory::Stack;

// A node's mark is one of these, its place on Tarjan's stack plus 1, or `FAIR` less a number. Those
// of finished nodes are kept as negative numbers, so they are above every place.
const UNSEEN: u64 = 0;
const FINISHED: u64 = 1 << 63;
const FAIR: u64 = u64::MAX - 2;
const AGAIN: u64 = u64::MAX - 1;
const DROPPED: u64 = u64::MAX;

struct Marks(Numbers);

impl Marks {
    /// Nodes beyond the part that is being split count as dropped.
    #[inline(always)]
    fn of(&self, id: StateId) -> u64 {
        match id.index() < self.0.len() {
            true => self.0.get(id.index()) as u64,
            false => DROPPED,
        }
    }

    #[inline(always)]
    fn set(&self, id: StateId, mark: u64) {
        self.0.set(id.index(), mark as i64);
    }
}

pub struct Components {
    marks: Marks,
    pub count: u64,
}

impl Components {
    /// The number of the fair component that holds the node.
    #[inline]
    pub fn of(&self, id: StateId) -> Option<u64> {
        let mark = self.marks.of(id);
        (FINISHED..=FAIR).contains(&mark).then(|| FAIR - mark)
    }
}

pub fn fair_components(context: Context, graph: &Graph, nodes: usize) -> Fallible<Components> {
    let mut marks = Numbers::new(context.budget());
    marks.grow_to(nodes, number_of(nodes + 3))?;
    let sets = SetReader::new(context, graph);
    let mut tarjan = Tarjan {
        context,
        graph,
        marks: Marks(marks),
        count: 0,
        threads: Threads::new(context, graph, &sets.duties),
        obligations: Obligations::new(&sets.duties, &sets.step.enabled),
        sets,
        open: Stack::new(context.budget()),
        calls: Stack::new(context.budget()),
        again: Stack::new(context.budget()),
    };
    for id in IdRange::new(0..nodes).rev() {
        tarjan.split_from(id)?;
    }
    while !tarjan.again.is_empty() {
        let again = std::mem::replace(&mut tarjan.again, Stack::new(context.budget()));
        for &id in again.iter() {
            tarjan.marks.set(id.id(), UNSEEN);
        }
        for &id in again.iter() {
            tarjan.split_from(id.id())?;
        }
    }
    let Tarjan { marks, count, .. } = tarjan;
    Ok(Components { marks, count })
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed)]
struct Call {
    id: Packed,
    next_edge: u32,
    /// The lowest mark that the node reaches.
    low: Packed,
}

struct Tarjan<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    marks: Marks,
    count: u64,
    threads: Threads,
    sets: SetReader<'a>,
    /// Of the last component.
    obligations: Obligations,
    /// Tarjan's stack: the visited nodes whose component is not complete.
    open: Stack<Packed>,
    calls: Stack<Call>,
    again: Stack<Packed>,
}

impl Tarjan<'_> {
    fn split_from(&mut self, root: StateId) -> Fallible<()> {
        if self.marks.of(root) != UNSEEN {
            return Ok(());
        } else if !self.graph.has_edges(root) {
            self.marks.set(root, DROPPED);
            return Ok(());
        }
        let (mut id, mut next_edge, mut low) = (root, 0, self.visit(root)?);
        'calls: loop {
            self.context.check_stop()?;
            let node = self.graph.node(id);
            while next_edge < node.degree {
                let target = node.edge(next_edge).target;
                next_edge += 1;
                let mark = self.marks.of(target);
                if mark == UNSEEN {
                    self.calls.push(Call {
                        id: id.packed(),
                        next_edge,
                        low: Packed::new(low),
                    })?;
                    (id, next_edge, low) = (target, 0, self.visit(target)?);
                    continue 'calls;
                }
                low = low.min(mark);
            }
            if low == self.marks.of(id) {
                self.pop_component(low)?;
            }
            let Some(caller) = self.calls.pop() else {
                return Ok(());
            };
            (id, next_edge, low) = (caller.id.id(), caller.next_edge, low.min(caller.low.get()));
        }
    }

    /// Returns the node's mark.
    #[inline(always)]
    fn visit(&mut self, id: StateId) -> Fallible<u64> {
        self.open.push(id.packed())?;
        let mark = number_of(self.open.len());
        self.marks.set(id, mark);
        for edge in self.graph.node(id).edges() {
            self.graph.prefetch(edge.target);
        }
        Ok(mark)
    }

    /// Takes the component whose root has the mark `first` off the stack.
    fn pop_component(&mut self, first: u64) -> Fallible<()> {
        let (graph, below) = (self.graph, index_of(first) - 1);
        let (sets, obligations) = (&mut self.sets, &mut self.obligations);
        let members = self.open[below..].iter().map(|member| member.id());
        sets.enter(graph.node(self.open[below].id()));
        obligations.restart(&sets.duties, &sets.step.enabled);
        for id in members.clone() {
            self.context.check_stop()?;
            let node = graph.node(id);
            sets.enter(node);
            for edge in node.edges() {
                if (first..FINISHED).contains(&self.marks.of(edge.target)) {
                    sets.follow(node, edge);
                    obligations.take(&sets.duties, &sets.step, edge.accepting);
                }
            }
        }
        if graph.renames && obligations.accepted {
            let place_of = |id| {
                let mark = self.marks.of(id);
                (first..FINISHED)
                    .contains(&mark)
                    .then(|| (mark - first) as usize)
            };
            *obligations = (self.threads).obligations(
                self.context,
                graph,
                sets,
                &self.open[below..],
                place_of,
            )?;
        }
        let (is_fair, splits) = (
            obligations.are_met(),
            obligations.accepted && sets.duties.any_is_strong(),
        );
        for (place, id) in members.enumerate() {
            let mut enables_neglected = || {
                sets.enter(graph.node(id));
                obligations.wait_for_any(self.threads.enabled_at_first(place, sets))
            };
            let mark = if is_fair {
                FAIR - self.count
            } else if splits && !enables_neglected() {
                self.again.push(id.packed())?;
                AGAIN
            } else {
                DROPPED
            };
            self.marks.set(id, mark);
        }
        self.count += u64::from(is_fair);
        self.open.truncate(below);
        Ok(())
    }
}
