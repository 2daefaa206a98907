//! The strongly connected sets of nodes that hold an accepting, fair cycle through all of them.
//!
//! Components come from Tarjan's algorithm (1972), on explicit stacks. Under strong fairness, one
//! in which an enabled process never moves loses the nodes that enable it, and what remains is
//! split again (Emerson and Lei 1987). Invariant: no node of a fair cycle is ever dropped.

use super::{Debt, Graph};
use crate::Fairness;
use crate::context::{Context, Fallible};
use crate::store::Id;
use pml_memory::{Array, Stack};

// A node's mark is one of these, its place on Tarjan's stack plus 1, or `FAIR` plus a number.
const UNSEEN: u32 = 0;
const FAIR: u32 = 1 << 31;
const AGAIN: u32 = u32::MAX - 1;
const DROPPED: u32 = u32::MAX;

/// Nodes beyond the part that is being split count as dropped.
#[inline(always)]
fn mark_of(marks: &[u32], id: Id) -> u32 {
    marks.get(id as usize).copied().unwrap_or(DROPPED)
}

pub struct Components {
    marks: Array<u32>,
    pub count: u32,
}

impl Components {
    /// The number of the fair component that holds the node.
    #[inline]
    pub fn of(&self, id: Id) -> Option<u32> {
        let mark = self.marks[id as usize];
        (FAIR..AGAIN).contains(&mark).then(|| mark - FAIR)
    }
}

pub fn fair_components(context: Context, graph: &Graph, nodes: usize) -> Fallible<Components> {
    let mut splitter = Splitter {
        context,
        graph,
        marks: Array::zeroed(context.budget(), nodes)?,
        count: 0,
        open: Stack::new(context.budget()),
        calls: Stack::new(context.budget()),
        again: Stack::new(context.budget()),
    };
    for id in (0..nodes as Id).rev() {
        splitter.split_from(id)?;
    }
    while !splitter.again.is_empty() {
        let again = std::mem::replace(&mut splitter.again, Stack::new(context.budget()));
        for &id in again.iter() {
            splitter.marks[id as usize] = UNSEEN;
        }
        for &id in again.iter() {
            splitter.split_from(id)?;
        }
    }
    let Splitter { marks, count, .. } = splitter;
    Ok(Components { marks, count })
}

struct Splitter<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    marks: Array<u32>,
    count: u32,
    /// Tarjan's stack: the visited nodes whose component is not complete.
    open: Stack<Id>,
    /// A node, its next edge, and the lowest mark that it reaches.
    calls: Stack<[u32; 3]>,
    again: Stack<Id>,
}

impl Splitter<'_> {
    fn split_from(&mut self, root: Id) -> Fallible<()> {
        if self.marks[root as usize] != UNSEEN {
            return Ok(());
        } else if !self.graph.has_edges(root) {
            self.marks[root as usize] = DROPPED;
            return Ok(());
        }
        let [mut id, mut next, mut low] = self.visit(root)?;
        'calls: loop {
            self.context.check_stop()?;
            let node = self.graph.node(id);
            while next < node.degree {
                let target = node.edge(next).target;
                next += 1;
                let mark = mark_of(&self.marks, target);
                if mark == UNSEEN {
                    self.calls.push([id, next, low])?;
                    [id, next, low] = self.visit(target)?;
                    continue 'calls;
                }
                low = low.min(mark);
            }
            if low == self.marks[id as usize] {
                self.judge(low)?;
            }
            let Some(caller) = self.calls.pop() else {
                return Ok(());
            };
            [id, next, low] = [caller[0], caller[1], low.min(caller[2])];
        }
    }

    #[inline(always)]
    fn visit(&mut self, id: Id) -> Fallible<[u32; 3]> {
        self.open.push(id)?;
        let mark = self.open.len() as u32;
        self.marks[id as usize] = mark;
        for edge in self.graph.node(id).edges() {
            self.graph.prefetch(edge.target);
        }
        Ok([id, 0, mark])
    }

    /// Takes the component whose root has the mark `first` off the stack.
    fn judge(&mut self, first: u32) -> Fallible<()> {
        let (graph, fairness) = (self.graph, self.graph.fairness);
        let members = &self.open[first as usize - 1..];
        let mut debt = Debt::new(fairness, graph.node(members[0]).enabled());
        for &id in members {
            self.context.check_stop()?;
            let node = graph.node(id);
            for edge in node.edges() {
                if (first..FAIR).contains(&mark_of(&self.marks, edge.target)) {
                    debt = node.debt_after(edge, fairness, debt);
                }
            }
        }
        let splits = fairness == Fairness::Strong && debt.accepted;
        for &id in members {
            self.marks[id as usize] = if debt.is_paid() {
                FAIR + self.count
            } else if splits && (graph.node(id).enabled() & debt.owed).is_empty() {
                self.again.push(id)?;
                AGAIN
            } else {
                DROPPED
            };
        }
        self.count += u32::from(debt.is_paid());
        self.open.truncate(first as usize - 1);
        Ok(())
    }
}
