//! Sets of states, each a value for every level.

use super::{EMPTY, Edge, FULL, Forest, Kind, Node, Operation, Tag};
use num_bigint::BigUint;
use pml_memory::OutOfMemory;
use rustc_hash::FxHashMap;

impl Forest {
    pub fn singleton(&mut self, values: &[u32]) -> Result<Node, OutOfMemory> {
        (values.iter().enumerate().rev()).try_fold(FULL, |below, (level, &value)| {
            self.single(Tag::new(Kind::Set, level), value, below)
        })
    }

    /// Of two sets, or of two relations.
    #[inline(always)]
    pub fn union(&mut self, a: Node, b: Node) -> Result<Node, OutOfMemory> {
        let (a, b) = (a.min(b), a.max(b));
        if a == b || a == EMPTY {
            return Ok(b);
        }
        match self.recall(Operation::Union, a, b) {
            Some(known) => Ok(known),
            None => self.merge(a, b),
        }
    }

    fn merge(&mut self, first: Node, second: Node) -> Result<Node, OutOfMemory> {
        let (a, b) = match self.level(first) == self.level(second) {
            true => (first, second),
            false => self.aligned(first, second)?,
        };
        let (base, mut left, mut right) = (self.stack.len(), self.places(a), self.places(b));
        let (mut is_a, mut is_b) = (true, true);
        while !left.is_empty() && !right.is_empty() {
            let (x, y) = (self.edge(left.start), self.edge(right.start));
            let edge = if x.value == y.value {
                Edge::new(x.value, self.union(x.child, y.child)?)
            } else if x.value < y.value {
                x
            } else {
                y
            };
            left.start += usize::from(x.value <= y.value);
            right.start += usize::from(y.value <= x.value);
            (is_a, is_b) = (is_a & (edge == x), is_b & (edge == y));
            self.stack.push(edge);
        }
        let node = if is_a && right.is_empty() {
            a
        } else if is_b && left.is_empty() {
            b
        } else {
            let rest = if left.is_empty() { right } else { left };
            self.stack.extend_from_slice(&self.cells[rest]);
            self.make(self.tag(a), base)?
        };
        self.stack.truncate(base);
        if self.is_saturated(a) && self.is_saturated(b) {
            self.mark_saturated(node);
        }
        Ok(self.remember(Operation::Union, first, second, node))
    }

    /// The set with each child replaced by what `change` makes of its edge.
    #[inline(always)]
    pub fn map(
        &mut self,
        set: Node,
        mut change: impl FnMut(&mut Self, Edge) -> Result<Node, OutOfMemory>,
    ) -> Result<Node, OutOfMemory> {
        let base = self.stack.len();
        for place in self.places(set) {
            let edge = self.edge(place);
            let child = change(self, edge)?;
            self.push(edge.value, child);
        }
        self.make(self.tag(set), base)
    }

    pub fn minus(&mut self, a: Node, b: Node) -> Result<Node, OutOfMemory> {
        if a == b || a == EMPTY {
            return Ok(EMPTY);
        } else if b == EMPTY {
            return Ok(a);
        } else if let Some(known) = self.recall(Operation::Minus, a, b) {
            return Ok(known);
        }
        let rest = self.map(a, |it, edge| it.minus(edge.child, it.child(b, edge.value)))?;
        Ok(self.remember(Operation::Minus, a, b, rest))
    }

    pub fn intersection(&mut self, a: Node, b: Node) -> Result<Node, OutOfMemory> {
        let outside = self.minus(a, b)?;
        self.minus(a, outside)
    }

    /// `values` start at the set's level.
    pub fn contains(&self, set: Node, values: &[u32]) -> bool {
        let below = |node, &value| Some(self.child(node, value)).filter(|&it| it != EMPTY);
        values.iter().try_fold(set, below) == Some(FULL)
    }

    /// Some member, unless it is empty.
    pub fn pick(&self, mut set: Node) -> Option<Vec<u32>> {
        let mut values = Vec::new();
        while set != FULL {
            let edge = self.edges(set).first()?;
            values.push(edge.value);
            set = edge.child;
        }
        Some(values)
    }

    /// It counts the paths to each node, a level at a time.
    pub fn count(&self, set: Node) -> BigUint {
        let mut paths = FxHashMap::from_iter([(set, BigUint::from(1_u8))]);
        while !paths.is_empty() {
            if let Some(count) = paths.remove(&FULL) {
                return count;
            }
            for (node, count) in std::mem::take(&mut paths) {
                for edge in self.edges(node) {
                    *paths.entry(edge.child).or_default() += &count;
                }
            }
        }
        BigUint::ZERO
    }
}
