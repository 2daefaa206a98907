//! Sets of steps. A level that a relation skips is neither read nor changed.

use super::{ANY, EMPTY, Edge, FULL, Forest, KEEP, Kind, Node, Operation, Tag};
use pml_memory::OutOfMemory;
use rustc_hash::FxHashSet;

/// What a step does at one level.
#[derive(Clone, Copy)]
pub struct Effect {
    pub level: usize,
    /// Or [`ANY`].
    pub from: u32,
    /// Or [`KEEP`].
    pub to: u32,
}

/// A node whose edges are on the stack, from `base` on.
struct Draft {
    base: usize,
    /// Where the next value is likely to be.
    next: usize,
    has_grown: bool,
}

impl Forest {
    /// The effects go from the top down.
    pub fn step(&mut self, effects: &[Effect]) -> Result<Node, OutOfMemory> {
        (effects.iter().rev()).try_fold(FULL, |below, &effect| self.prefixed(effect, below))
    }

    fn prefixed(&mut self, effect: Effect, below: Node) -> Result<Node, OutOfMemory> {
        let write = self.single(Tag::new(Kind::Write, effect.level), effect.to, below)?;
        self.single(Tag::new(Kind::Read, effect.level), effect.from, write)
    }

    /// The same relation, with a node at this level.
    pub fn raised(&mut self, relation: Node, level: usize) -> Result<Node, OutOfMemory> {
        let (from, to) = (ANY, KEEP);
        match self.level(relation) == level {
            true => Ok(relation),
            false => self.prefixed(Effect { level, from, to }, relation),
        }
    }

    #[cold]
    pub(super) fn aligned(&mut self, a: Node, b: Node) -> Result<(Node, Node), OutOfMemory> {
        let level = self.level(a).min(self.level(b));
        Ok((self.raised(a, level)?, self.raised(b, level)?))
    }

    /// The nodes that say what is written where this value is read. Either may be empty.
    #[inline(always)]
    pub fn writes(&self, relation: Node, value: u32) -> [Node; 2] {
        [self.child(relation, value), self.otherwise(relation)]
    }

    /// Adds to `old` where the steps lead from the set, with no nodes for that image by itself. None if
    /// that takes more than this work. The cache then has the parts that it finished.
    #[inline(always)]
    pub fn with_image_within(
        &mut self,
        work: u64,
        old: Node,
        set: Node,
        relation: Node,
    ) -> Result<Option<Node>, OutOfMemory> {
        self.deadline = self.work + work;
        let new = self.with_image(old, set, relation)?;
        Ok((self.work <= self.deadline).then_some(new))
    }

    #[inline(always)]
    fn with_image(&mut self, old: Node, set: Node, relation: Node) -> Result<Node, OutOfMemory> {
        if relation == FULL {
            return self.union(old, set);
        } else if relation == EMPTY || set == EMPTY {
            return Ok(old);
        }
        match self.recall(Operation::ImageAddedTo(old), set, relation) {
            Some(known) => Ok(known),
            None => self.add_image(old, set, relation),
        }
    }

    fn add_image(&mut self, old: Node, set: Node, relation: Node) -> Result<Node, OutOfMemory> {
        if self.work > self.deadline {
            return Ok(old);
        }
        let (base, level, places) = (self.stack.len(), self.level(set), self.places(old));
        self.stack.extend_from_slice(&self.cells[places]);
        let mut draft = Draft {
            base,
            next: base,
            has_grown: false,
        };
        let is_skipped = self.level(relation) > level;
        for place in self.places(set) {
            let from = self.edge(place);
            if is_skipped {
                self.add_below(&mut draft, from, relation)?;
                continue;
            }
            for writes in self.writes(relation, from.value) {
                for place in self.places(writes) {
                    let to = self.edge(place);
                    let value = to.written_over(from.value);
                    self.add_below(&mut draft, Edge::new(value, from.child), to.child)?;
                }
            }
        }
        if self.work > self.deadline {
            self.stack.truncate(base);
            return Ok(old);
        }
        let new = match draft.has_grown {
            true => self.make(Tag::new(Kind::Set, level), base)?,
            false => old,
        };
        self.stack.truncate(base);
        Ok(self.remember(Operation::ImageAddedTo(old), set, relation, new))
    }

    /// Adds the image of an edge's child under its value.
    #[inline(always)]
    fn add_below(
        &mut self,
        draft: &mut Draft,
        edge: Edge,
        relation: Node,
    ) -> Result<(), OutOfMemory> {
        let place = match self.stack.get(draft.next) {
            Some(next) if next.value == edge.value => draft.next,
            _ => draft.base + self.stack[draft.base..].partition_point(|it| it.value < edge.value),
        };
        let old = self.stack.get(place).filter(|it| it.value == edge.value);
        let old = old.map_or(EMPTY, |it| it.child);
        let new = self.with_image(old, edge.child, relation)?;
        (draft.next, draft.has_grown) = (place + 1, draft.has_grown | (new != old));
        match old {
            _ if new == old => {}
            EMPTY => self.stack.insert(place, Edge::new(edge.value, new)),
            _ => self.stack[place].child = new,
        }
        Ok(())
    }

    /// The members of the set from which the relation has no step.
    pub fn outside_domain(&mut self, set: Node, relation: Node) -> Result<Node, OutOfMemory> {
        if relation == FULL || set == EMPTY {
            return Ok(EMPTY);
        } else if relation == EMPTY {
            return Ok(set);
        } else if let Some(known) = self.recall(Operation::OutsideDomain, set, relation) {
            return Ok(known);
        }
        let is_skipped = self.level(relation) > self.level(set);
        let rest = self.map(set, |it, edge| {
            if is_skipped {
                return it.outside_domain(edge.child, relation);
            }
            let writes = it.writes(relation, edge.value).map(|node| it.places(node));
            (writes.into_iter().flatten()).try_fold(edge.child, |rest, place| {
                it.outside_domain(rest, it.edge(place).child)
            })
        })?;
        Ok(self.remember(Operation::OutsideDomain, set, relation, rest))
    }

    /// Changes `state` to a member of the set from which the relation leads to it, if there is one.
    /// The levels above the set's stay as they are.
    pub fn step_back(&self, set: Node, relation: Node, state: &mut [u32]) -> bool {
        self.step_back_avoiding(set, relation, state, &mut FxHashSet::default())
    }

    fn step_back_avoiding(
        &self,
        set: Node,
        relation: Node,
        state: &mut [u32],
        tried: &mut FxHashSet<(Node, Node)>,
    ) -> bool {
        let level = self.level(set);
        if set == EMPTY || relation == EMPTY {
            return false;
        } else if relation == FULL {
            return self.contains(set, state.get(level..).unwrap_or_default());
        }
        let now = state[level];
        if self.level(relation) > level {
            return self.step_back_avoiding(self.child(set, now), relation, state, tried);
        } else if !tried.insert((set, relation)) {
            return false;
        }
        for from in self.edges(set) {
            let writes = self.writes(relation, from.value).map(|it| self.edges(it));
            let mut fitting =
                (writes.into_iter().flatten()).filter(|to| to.written_over(from.value) == now);
            if fitting.any(|to| self.step_back_avoiding(from.child, to.child, state, tried)) {
                state[level] = from.value;
                return true;
            }
        }
        false
    }
}

impl Edge {
    /// Of an edge that writes: the value that it leaves.
    #[inline(always)]
    pub fn written_over(self, old: u32) -> u32 {
        if self.value == KEEP { old } else { self.value }
    }
}
