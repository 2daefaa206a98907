//! The recorded graph times the fairness counter, as a space for nested depth-first search.
//!
//! A fair cycle shows from any value of the counter. So when a search from a root finds none,
//! every node it entered is cleared for all values. Roots are taken deepest first, which keeps
//! most searches inside one strongly connected component.
//!
//! Threads take different roots, and share only what is cleared, as in CNDFS (Evangelista, Laarman,
//! Petrucci and van de Pol 2012). A cleared node leads to no fair cycle, so leaving it out, at any
//! moment, changes no search among the nodes that do.

use super::fairness::count_on;
use super::graph::Graph;
use super::nested::{self, Colour, ColouredGraph};
use super::node::Node;
use super::node_set::NodeSet;
use crate::context::{Context, Fallible};
use crate::id::{IdRange, Packed, StateId};
use crate::threads::share_out;
use crate::{End, Threads};
use bytemuck::Zeroable;
use pml_memory::{Array, Stack};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Each thread has colours of its own, which a smaller graph does not repay.
const NODES_FOR_A_THREAD: usize = 1 << 18;
/// A thread takes one part in this many of the roots that are left.
const ROOT_SHARE: usize = 1024;

const WHITE: u8 = 0;
const ON_STACK: u8 = 1;
const BLUE: u8 = 2;
const RED: u8 = 3;

/// An edge of the product, by the node that it leads to.
#[derive(Clone, Copy, Default)]
struct ProductEdge {
    id: StateId,
    counter: u32,
    accepting: bool,
}

#[derive(Clone, Copy, Zeroable)]
struct Frame {
    id: Packed,
    /// The counter, above whether the edge that led here was accepting.
    note: u16,
    next: u32,
}

struct Product<'a> {
    context: Context<'a>,
    graph: &'a Graph,
    /// Two bits for each node and value of the counter.
    colours: Array<u8>,
    counters: usize,
    cleared: &'a NodeSet,
    entered: NodeSet,
    entered_from_root: Stack<Packed>,
    /// The nodes under the top one.
    stack: Stack<Frame>,
    top: ProductEdge,
    node: Node<'a>,
    next: u32,
    edge: ProductEdge,
}

/// The roots that no thread has taken: the ids below a bound.
struct Roots(AtomicUsize);

impl Roots {
    fn take(&self) -> Option<IdRange> {
        let lower = |end: usize| (end > 0).then(|| end - end.div_ceil(ROOT_SHARE));
        let end = self.0.fetch_update(Relaxed, Relaxed, lower).ok()?;
        Some(IdRange::new(lower(end)?..end))
    }
}

pub fn has_cycle(context: Context, graph: &Graph, nodes: usize) -> Fallible<bool> {
    let threads = match context.settings.threads {
        Threads::Exactly(threads) => threads,
        Threads::UpTo(most) => most.min(nodes / NODES_FOR_A_THREAD),
    };
    let (cleared, roots) = (NodeSet::new(context.budget(), nodes)?, Roots(nodes.into()));
    let search = || {
        let found = search_roots(context, graph, nodes, &cleared, &roots);
        if found != Ok(false) {
            roots.0.store(0, Relaxed);
        }
        found
    };
    let each = vec![(); threads.max(1)];
    let answers = share_out(&mut each.clone(), each, |(), ()| search());
    if answers.contains(&Ok(true)) {
        return Ok(true);
    }
    match answers.into_iter().find(Result::is_err) {
        // One thread needs less memory, and skips what the others have cleared.
        Some(Err(End::OutOfMemory)) if threads > 1 => {
            search_roots(context, graph, nodes, &cleared, &Roots(nodes.into()))
        }
        failure => failure.unwrap_or(Ok(false)),
    }
}

fn search_roots(
    context: Context,
    graph: &Graph,
    nodes: usize,
    cleared: &NodeSet,
    roots: &Roots,
) -> Fallible<bool> {
    let counters = graph.process_bound() + 1;
    let mut product = Product {
        context,
        graph,
        colours: Array::zeroed(context.budget(), (nodes * counters).div_ceil(4))?,
        counters,
        cleared,
        entered: NodeSet::new(context.budget(), nodes)?,
        entered_from_root: Stack::new(context.budget()),
        stack: Stack::new(context.budget()),
        top: ProductEdge::default(),
        node: graph.node(StateId::INITIAL),
        next: 0,
        edge: ProductEdge::default(),
    };
    for id in std::iter::from_fn(|| roots.take()).flat_map(IdRange::rev) {
        context.check_stop()?;
        if cleared.contains(id) || product.entered.contains(id) {
            continue;
        }
        if (graph.node(id).edges()).all(|edge| product.cleared.contains(edge.target)) {
            product.cleared.insert(id);
            continue;
        }
        product.edge = ProductEdge {
            id,
            ..ProductEdge::default()
        };
        product.enter(Colour::Blue)?;
        if nested::search(&mut product)? {
            return Ok(true);
        }
        while let Some(id) = product.entered_from_root.pop() {
            product.cleared.insert(id.id());
        }
    }
    Ok(false)
}

impl Product<'_> {
    #[inline(always)]
    fn place(&self, edge: ProductEdge) -> (usize, usize) {
        let index = edge.id.index() * self.counters + edge.counter as usize;
        (index / 4, index % 4 * 2)
    }

    #[inline(always)]
    fn colour(&self, edge: ProductEdge) -> u8 {
        let (byte, shift) = self.place(edge);
        self.colours[byte] >> shift & 3
    }

    #[inline(always)]
    fn paint(&mut self, edge: ProductEdge, colour: u8) {
        let (byte, shift) = self.place(edge);
        self.colours[byte] = self.colours[byte] & !(3 << shift) | colour << shift;
    }
}

impl ColouredGraph for Product<'_> {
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
                self.edge = ProductEdge {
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
        let ProductEdge { id, .. } = self.edge;
        if self.colour(self.edge) != before {
            return Ok(false);
        }
        self.context.check_stop()?;
        self.paint(self.edge, after);
        if !self.entered.contains(id) {
            self.entered.insert(id);
            self.entered_from_root.push(id.packed())?;
        }
        let note = (self.top.counter as u16) << 1 | u16::from(self.top.accepting);
        self.stack.push(Frame {
            id: self.top.id.packed(),
            note,
            next: self.next,
        })?;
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
        let Frame { id, note, next } = self.stack.pop().expect("a node was entered");
        let id = id.id();
        self.top = ProductEdge {
            id,
            counter: (note >> 1).into(),
            accepting: note & 1 != 0,
        };
        (self.node, self.next) = (self.graph.node(id), next);
    }
}
