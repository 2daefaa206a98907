//! The recorded graph times the fairness counter, as a space for nested depth-first search.
//!
//! A fair cycle shows from any value of the counter. So when a search from a root finds none,
//! every node it entered is cleared for all values. Roots are taken deepest first, which keeps
//! most searches inside one strongly connected component.

use super::count_on;
use super::graph::{Graph, Node};
use super::nested::{self, Colour, Space};
use crate::context::{Context, Fallible};
use crate::memory::{Array, Bits, Stack};
use crate::store::Id;

const WHITE: u8 = 0;
const ON_STACK: u8 = 1;
const BLUE: u8 = 2;
const RED: u8 = 3;

#[derive(Clone, Copy, Default)]
struct Step {
    id: Id,
    counter: u32,
    accepting: bool,
}

struct Product<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    /// Two bits for each node and value of the counter.
    colours: Array<u8>,
    counters: usize,
    cleared: Bits,
    entered: Bits,
    entered_from_root: Stack<Id>,
    /// The nodes under the top one: id, counter with acceptance in its lowest bit, next edge.
    stack: Stack<[u32; 3]>,
    top: Step,
    node: Node<'a>,
    next: u32,
    edge: Step,
}

pub fn has_cycle(context: Context, graph: &Graph, nodes: usize) -> Fallible<bool> {
    let counters = graph.process_bound() + 1;
    let mut product = Product {
        context,
        graph,
        colours: Array::zeroed(context.budget, (nodes * counters).div_ceil(4))?,
        counters,
        cleared: Bits::new(context.budget, nodes)?,
        entered: Bits::new(context.budget, nodes)?,
        entered_from_root: Stack::new(context.budget),
        stack: Stack::new(context.budget),
        top: Step::default(),
        node: graph.node(0),
        next: 0,
        edge: Step::default(),
    };
    for id in (0..nodes as Id).rev() {
        context.check_stop()?;
        if product.cleared.contains(id) {
            continue;
        }
        if (graph.node(id).edges()).all(|edge| product.cleared.contains(edge.target)) {
            product.cleared.insert(id);
            continue;
        }
        product.edge = Step {
            id,
            ..Step::default()
        };
        product.enter(Colour::Blue)?;
        if nested::search(&mut product)? {
            return Ok(true);
        }
        while let Some(id) = product.entered_from_root.pop() {
            product.cleared.insert(id);
        }
    }
    Ok(false)
}

impl Product<'_> {
    #[inline(always)]
    fn place(&self, step: Step) -> (usize, usize) {
        let index = step.id as usize * self.counters + step.counter as usize;
        (index / 4, index % 4 * 2)
    }

    #[inline(always)]
    fn colour(&self, step: Step) -> u8 {
        let (byte, shift) = self.place(step);
        self.colours[byte] >> shift & 3
    }

    #[inline(always)]
    fn paint(&mut self, step: Step, colour: u8) {
        let (byte, shift) = self.place(step);
        self.colours[byte] = self.colours[byte] & !(3 << shift) | colour << shift;
    }
}

impl Space for Product<'_> {
    #[inline(always)]
    fn next_edge(&mut self) -> Fallible<bool> {
        let node = self.node;
        while self.next < node.degree {
            let edge = node.edge(self.next);
            self.next += 1;
            if !self.cleared.contains(edge.target) {
                let passed_over = |unit| node.passed_over(edge, unit);
                let (counter, accepting) =
                    count_on(self.top.counter, edge.accepting, node.units, passed_over);
                let id = edge.target;
                self.edge = Step {
                    id,
                    counter,
                    accepting,
                };
                return Ok(true);
            }
        }
        self.context.check_stop().map(|()| false)
    }

    #[inline(always)]
    fn edge_is_accepting(&self) -> bool {
        self.edge.accepting
    }

    #[inline(always)]
    fn edge_closes_cycle(&mut self) -> Fallible<bool> {
        Ok(self.colour(self.edge) == ON_STACK)
    }

    #[inline(always)]
    fn enter(&mut self, colour: Colour) -> Fallible<bool> {
        let (before, after) = match colour {
            Colour::Blue => (WHITE, ON_STACK),
            Colour::Red => (BLUE, RED),
        };
        let Step { id, .. } = self.edge;
        if self.colour(self.edge) != before {
            return Ok(false);
        }
        self.context.check_stop()?;
        self.paint(self.edge, after);
        if !self.entered.contains(id) {
            self.entered.insert(id);
            self.entered_from_root.push(id)?;
        }
        let label = self.top.counter << 1 | u32::from(self.top.accepting);
        self.stack.push([self.top.id, label, self.next])?;
        (self.top, self.node, self.next) = (self.edge, self.graph.node(id), 0);
        for edge in self.node.edges() {
            self.graph.prefetch(edge.target);
        }
        Ok(true)
    }

    #[inline(always)]
    fn leave(&mut self, colour: Colour) {
        if colour == Colour::Blue {
            self.paint(self.top, BLUE);
        }
        self.edge = self.top;
        let [id, label, next] = self.stack.pop().expect("a node was entered");
        self.top = Step {
            id,
            counter: label >> 1,
            accepting: label & 1 != 0,
        };
        (self.node, self.next) = (self.graph.node(id), next);
    }
}
