//! Nested depth-first search (Courcoubetis, Vardi, Wolper and Yannakakis 1992), with acceptance on
//! edges and the early detection of Schwoon and Esparza (2005).
//!
//! The blue search starts a red one over each accepting edge, once it has finished with the edge's
//! target. Invariant: red searches start in that order, so a node that an earlier one reached lies
//! on no accepting cycle, and each node is entered at most once in each colour.

use crate::context::Fallible;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    Blue,
    Red,
}

/// A graph with colours, an explicit stack of nodes, and a current edge out of the top one.
pub trait ColouredGraph {
    /// Makes the top node's next edge the current one, if it has another.
    fn next_edge(&mut self) -> Fallible<bool>;
    fn edge_is_accepting(&self) -> bool;
    /// Whether the edge leads to a blue node on the stack, and so closes a cycle.
    fn edge_closes_cycle(&mut self) -> Fallible<bool>;
    /// Colours and pushes the edge's target, unless it has had this colour.
    fn enter(&mut self, colour: Colour) -> Fallible<bool>;
    /// Pops a node. The edge that led to it becomes the current one.
    fn leave(&mut self, colour: Colour);
}

/// Looks for an accepting cycle from the top node, which is blue. If there is one, the stack and
/// the current edge show it. If not, the node is popped.
#[inline]
pub fn search(graph: &mut impl ColouredGraph) -> Fallible<bool> {
    let mut depth = 0_usize;
    loop {
        if graph.next_edge()? {
            if graph.edge_is_accepting() && graph.edge_closes_cycle()? {
                return Ok(true);
            } else if graph.enter(Colour::Blue)? {
                depth += 1;
                continue;
            }
        } else {
            graph.leave(Colour::Blue);
            if depth == 0 {
                return Ok(false);
            }
            depth -= 1;
        }
        if graph.edge_is_accepting() && search_red(graph)? {
            return Ok(true);
        }
    }
}

#[inline]
fn search_red(graph: &mut impl ColouredGraph) -> Fallible<bool> {
    let mut depth = usize::from(graph.enter(Colour::Red)?);
    while depth > 0 {
        if !graph.next_edge()? {
            graph.leave(Colour::Red);
            depth -= 1;
        } else if graph.edge_closes_cycle()? {
            return Ok(true);
        } else if graph.enter(Colour::Red)? {
            depth += 1;
        }
    }
    Ok(false)
}
