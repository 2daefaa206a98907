//! Saturation (Ciardo, Lüttgen and Siminiceanu 2001): each node is closed under the steps that touch
//! nothing above it, before any step from above sees it.
//!
//! Invariant: in each state of a saturated node, every group that is open at that level or below has
//! been run, and the steps that were learnt there lead back into the node. So a saturated root is
//! closed under all steps of the first tier. A union of saturated nodes is saturated.

use super::{Break, Explorer};
use crate::diagram::{EMPTY, FULL, Kind, Node, Operation, Tag};

#[derive(Clone, Copy)]
pub struct Branch {
    value: u32,
    child: Node,
    /// The child as it was when the steps last fired from it.
    fired: Node,
}

impl Explorer<'_, '_> {
    pub(super) fn saturate(&mut self, set: Node) -> Result<Node, Break> {
        if self.own.forest.is_saturated(set) || self.must_pause() {
            return Ok(set);
        } else if let Some(known) = self.own.forest.recall(Operation::Saturate, set, EMPTY) {
            return Ok(known);
        }
        let (base, level) = (self.own.forest.stack.len(), self.own.forest.level(set));
        for place in self.own.forest.places(set) {
            let edge = self.own.forest.edge(place);
            self.values[level] = edge.value;
            let child = self.saturate(edge.child)?;
            self.own.forest.push(edge.value, child);
        }
        let node = self.own.forest.make(Tag::new(Kind::Set, level), base)?;
        let closed = self.close(level, node)?;
        Ok(self.conclude(Operation::Saturate, set, EMPTY, closed))
    }

    #[inline(always)]
    fn conclude(&mut self, operation: Operation, a: Node, b: Node, result: Node) -> Node {
        match self.is_pausing {
            true => result,
            false => self.own.forest.remember(operation, a, b, result),
        }
    }

    /// Saturates a node whose children are saturated.
    #[inline(always)]
    fn close(&mut self, level: usize, set: Node) -> Result<Node, Break> {
        match self.own.forest.is_saturated(set) || self.is_pausing {
            true => Ok(set),
            false => self.close_anew(level, set),
        }
    }

    fn close_anew(&mut self, level: usize, set: Node) -> Result<Node, Break> {
        let mut closed = set;
        let mut steps = self.own.events[level].steps;
        if steps != EMPTY
            && let Some(known) = self.own.forest.recall(Operation::Saturate, set, EMPTY)
        {
            return Ok(known);
        }
        loop {
            if steps != EMPTY {
                closed = self.fire_until_stable(level, closed, steps)?;
            }
            if self.own.forest.is_saturated(closed) {
                break;
            }
            self.learn(level, closed)?;
            if self.is_pausing {
                return Ok(closed);
            } else if std::mem::replace(&mut steps, self.own.events[level].steps) == steps {
                break;
            }
        }
        self.own.forest.mark_saturated(closed);
        if closed != set {
            self.conclude(Operation::Saturate, set, EMPTY, closed);
        }
        Ok(closed)
    }

    fn fire_until_stable(&mut self, level: usize, set: Node, steps: Node) -> Result<Node, Break> {
        let base = self.branches.len();
        (self.branches).extend(self.own.forest.edges(set).iter().map(|edge| Branch {
            value: edge.value,
            child: edge.child,
            fired: EMPTY,
        }));
        let (mut has_grown, mut is_stable) = (false, false);
        while !is_stable && !self.is_pausing {
            is_stable = true;
            let mut place = base;
            while let Some(branch) = self.branches.get_mut(place) {
                if branch.child == branch.fired {
                    place += 1;
                    continue;
                }
                branch.fired = branch.child;
                let from = *branch;
                for writes in self.own.forest.writes(steps, from.value) {
                    for edge in self.own.forest.places(writes) {
                        let to = self.own.forest.edge(edge);
                        let value = to.written_over(from.value);
                        let image = self.image_under(level, value, from.child, to.child)?;
                        if image != EMPTY && self.add_branch(base, value, image)? {
                            (has_grown, is_stable) = (true, false);
                        }
                    }
                }
            }
        }
        let (forest, edges) = (&mut self.own.forest, self.branches.drain(base..));
        if !has_grown {
            return Ok(set);
        }
        let start = forest.stack.len();
        edges.for_each(|branch| forest.push(branch.value, branch.child));
        Ok(forest.make(Tag::new(Kind::Set, level), start)?)
    }

    /// Whether it adds any state.
    #[inline(always)]
    fn add_branch(&mut self, base: usize, value: u32, child: Node) -> Result<bool, Break> {
        match self.branches[base..].binary_search_by_key(&value, |it| it.value) {
            Ok(found) => {
                let old = &mut self.branches[base + found].child;
                let new = self.own.forest.union(*old, child)?;
                Ok(std::mem::replace(old, new) != new)
            }
            Err(gap) => {
                let fired = EMPTY;
                (self.branches).insert(
                    base + gap,
                    Branch {
                        value,
                        child,
                        fired,
                    },
                );
                Ok(true)
            }
        }
    }

    /// The saturated image of a saturated set, which will be the child for `value` at `level`.
    #[inline(always)]
    fn image_under(
        &mut self,
        level: usize,
        value: u32,
        set: Node,
        relation: Node,
    ) -> Result<Node, Break> {
        if relation == FULL {
            return Ok(set);
        }
        match (self.own.forest).recall(Operation::SaturatedImage, set, relation) {
            Some(known) => Ok(known),
            None => {
                self.values[level] = value;
                self.saturated_image(level + 1, set, relation)
            }
        }
    }

    fn saturated_image(&mut self, level: usize, set: Node, relation: Node) -> Result<Node, Break> {
        if self.must_pause() {
            return Ok(EMPTY);
        }
        let (base, is_skipped) = (
            self.own.forest.stack.len(),
            self.own.forest.level(relation) > level,
        );
        for place in self.own.forest.places(set) {
            let from = self.own.forest.edge(place);
            if is_skipped {
                let image = self.image_under(level, from.value, from.child, relation)?;
                self.own.forest.push(from.value, image);
                continue;
            }
            for writes in self.own.forest.writes(relation, from.value) {
                for place in self.own.forest.places(writes) {
                    let to = self.own.forest.edge(place);
                    let value = to.written_over(from.value);
                    let image = self.image_under(level, value, from.child, to.child)?;
                    self.own.forest.push(value, image);
                }
            }
        }
        let image = self.own.forest.make_unsorted(level, base)?;
        let closed = self.close(level, image)?;
        Ok(self.conclude(Operation::SaturatedImage, set, relation, closed))
    }
}
