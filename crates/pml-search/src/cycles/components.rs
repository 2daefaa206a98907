//! The strongly connected sets of nodes that hold an accepting, fair cycle through all of them.
//!
//! Components come from Tarjan's algorithm (1972), on explicit stacks. Under strong fairness, one
//! in which an enabled process never moves loses the nodes that enable it, and what remains is
//! split again (Emerson and Lei 1987). Invariant: no node of a fair cycle is ever dropped.

use super::fairness::Obligations;
use super::graph::Graph;
use crate::Fairness;
use crate::context::{Context, Fallible};
use crate::id::{IdRange, StateId};
use bytemuck::Zeroable;
use pml_memory::{Array, Stack};

// A node's mark is one of these, its place on Tarjan's stack plus 1, or `FAIR` plus a number.
const UNSEEN: u32 = 0;
const FAIR: u32 = 1 << 31;
const AGAIN: u32 = u32::MAX - 1;
const DROPPED: u32 = u32::MAX;

/// Nodes beyond the part that is being split count as dropped.
#[inline(always)]
fn mark_of(marks: &[u32], id: StateId) -> u32 {
    marks.get(id.index()).copied().unwrap_or(DROPPED)
}

pub struct Components {
    marks: Array<u32>,
    pub count: u32,
}

impl Components {
    /// The number of the fair component that holds the node.
    #[inline]
    pub fn of(&self, id: StateId) -> Option<u32> {
        let mark = self.marks[id.index()];
        (FAIR..AGAIN).contains(&mark).then(|| mark - FAIR)
    }
}

pub fn fair_components(context: Context, graph: &Graph, nodes: usize) -> Fallible<Components> {
    let mut tarjan = Tarjan {
        context,
        graph,
        marks: Array::zeroed(context.budget(), nodes)?,
        count: 0,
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
            tarjan.marks[id.index()] = UNSEEN;
        }
        for &id in again.iter() {
            tarjan.split_from(id)?;
        }
    }
    let Tarjan { marks, count, .. } = tarjan;
    Ok(Components { marks, count })
}

#[derive(Clone, Copy, Zeroable)]
struct Call {
    id: StateId,
    next_edge: u32,
    /// The lowest mark that the node reaches.
    low: u32,
}

struct Tarjan<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    marks: Array<u32>,
    count: u32,
    /// Tarjan's stack: the visited nodes whose component is not complete.
    open: Stack<StateId>,
    calls: Stack<Call>,
    again: Stack<StateId>,
}

impl Tarjan<'_> {
    fn split_from(&mut self, root: StateId) -> Fallible<()> {
        if self.marks[root.index()] != UNSEEN {
            return Ok(());
        } else if !self.graph.has_edges(root) {
            self.marks[root.index()] = DROPPED;
            return Ok(());
        }
        let mut call = self.visit(root)?;
        'calls: loop {
            self.context.check_stop()?;
            let node = self.graph.node(call.id);
            while call.next_edge < node.degree {
                let target = node.edge(call.next_edge).target;
                call.next_edge += 1;
                let mark = mark_of(&self.marks, target);
                if mark == UNSEEN {
                    self.calls.push(call)?;
                    call = self.visit(target)?;
                    continue 'calls;
                }
                call.low = call.low.min(mark);
            }
            if call.low == self.marks[call.id.index()] {
                self.pop_component(call.low)?;
            }
            let Some(caller) = self.calls.pop() else {
                return Ok(());
            };
            let low = call.low.min(caller.low);
            call = Call { low, ..caller };
        }
    }

    #[inline(always)]
    fn visit(&mut self, id: StateId) -> Fallible<Call> {
        self.open.push(id)?;
        let mark = self.open.len() as u32;
        self.marks[id.index()] = mark;
        for edge in self.graph.node(id).edges() {
            self.graph.prefetch(edge.target);
        }
        Ok(Call {
            id,
            next_edge: 0,
            low: mark,
        })
    }

    /// Takes the component whose root has the mark `first` off the stack.
    fn pop_component(&mut self, first: u32) -> Fallible<()> {
        let (graph, fairness) = (self.graph, self.graph.fairness);
        let members = &self.open[first as usize - 1..];
        let mut obligations = Obligations::new(fairness, graph.node(members[0]).enabled());
        for &id in members {
            self.context.check_stop()?;
            let node = graph.node(id);
            for edge in node.edges() {
                if (first..FAIR).contains(&mark_of(&self.marks, edge.target)) {
                    obligations = node.obligations_after(edge, fairness, obligations);
                }
            }
        }
        let splits = fairness == Fairness::Strong && obligations.accepted;
        for &id in members {
            self.marks[id.index()] = if obligations.are_met() {
                FAIR + self.count
            } else if splits && (graph.node(id).enabled() & obligations.waiting).is_empty() {
                self.again.push(id)?;
                AGAIN
            } else {
                DROPPED
            };
        }
        self.count += u32::from(obligations.are_met());
        self.open.truncate(first as usize - 1);
        Ok(())
    }
}
