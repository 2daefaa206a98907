//! Remembers how each record of one expansion came about.

use crate::Move;
use pml_memory::{Budget, Charge};
use pml_system::{Flags, Label, Origin};

/// A move, and the record that it went on from.
#[derive(Clone, Copy)]
struct Node {
    parent: Origin,
    made: Move,
    flags: Flags,
}

pub struct Tracer {
    nodes: Vec<Node>,
    memory: Charge,
}

impl Tracer {
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            nodes: Vec::new(),
            memory: Charge::new(budget),
        }
    }

    /// Before each expansion.
    pub fn clear(&mut self) {
        self.nodes.clear();
    }

    /// The moves that lead to a record.
    pub fn moves(&self, origin: Origin) -> Vec<Move> {
        self.moves_between(Origin::default(), origin)
    }

    /// The records whose own move and flags pass the test, with those flags.
    pub fn find(
        &self,
        test: impl Fn(Move, Flags) -> bool,
    ) -> impl Iterator<Item = (Origin, Flags)> {
        let passing =
            (self.nodes.iter().zip(1..)).filter(move |(node, _)| test(node.made, node.flags));
        passing.map(|(node, number)| (Origin(number), node.flags))
    }

    /// Numbers a new record. False if there is no memory for it.
    pub(super) fn extend(&mut self, parent: Origin, made: Move, label: &mut Label) -> bool {
        self.nodes.push(Node {
            parent,
            made,
            flags: label.flags(),
        });
        label.set_origin(Origin(self.nodes.len() as u32));
        self.nodes.len() < u32::MAX as usize
            && self
                .memory
                .resize(self.nodes.capacity() * size_of::<Node>())
                .is_ok()
    }

    /// Goes on from a record with the moves that led from one other record to a later one.
    pub(super) fn repeat(&mut self, label: &mut Label, from: Origin, to: Origin) -> bool {
        let mut unflagged = Label::default();
        unflagged.set_origin(label.origin());
        let moves = self.moves_between(from, to);
        let has_room =
            (moves.into_iter()).all(|made| self.extend(unflagged.origin(), made, &mut unflagged));
        label.set_origin(unflagged.origin());
        has_room
    }

    /// For what is found out about a record after it was emitted.
    pub(super) fn raise(&mut self, origin: Origin, flags: Flags) {
        self.nodes[origin.0 as usize - 1].flags |= flags;
    }

    fn moves_between(&self, from: Origin, mut to: Origin) -> Vec<Move> {
        let mut moves = Vec::new();
        while to != from {
            let node = self.nodes[to.0 as usize - 1];
            moves.push(node.made);
            to = node.parent;
        }
        moves.reverse();
        moves
    }
}
