//! Saturation (Ciardo, Lüttgen and Siminiceanu 2001): each node is closed under the steps that touch
//! nothing above it, before any step from above sees it.
//!
//! Invariant: in each state of a saturated node, every group that is open at that level or below has
//! been run, and the steps that were learnt there lead back into the node. So a saturated root is
//! closed under all steps of the first tier. A union of saturated nodes is saturated.
//!
//! Unlike in the paper, an image is added to what is known before it is saturated. Most of it is known
//! already, so that is several times as fast.

use super::{Break, Explorer};
use crate::diagram::{EMPTY, Kind, Node, Operation, Tag};

#[derive(Clone, Copy)]
pub struct Branch {
    value: u32,
    child: Node,
    /// The child as it was when the steps last fired from it.
    fired: Node,
}

impl Explorer<'_, '_> {
    #[inline(always)]
    pub(super) fn saturate(&mut self, set: Node) -> Result<Node, Break> {
        if self.own.forest.is_saturated(set) {
            return Ok(set);
        }
        match self.own.forest.recall(Operation::Saturate, set, EMPTY) {
            Some(known) => Ok(known),
            None => self.saturate_anew(set),
        }
    }

    fn saturate_anew(&mut self, set: Node) -> Result<Node, Break> {
        let (level, mut closed) = (self.own.forest.level(set), set);
        while !self.must_pause() {
            let steps = self.own.events[level].steps;
            closed = self.fire_until_stable(level, closed, steps)?;
            if !self.own.forest.is_saturated(closed) {
                self.learn(level, closed)?;
            }
            if !self.is_pausing && self.own.events[level].steps == steps {
                self.own.forest.mark_saturated(closed);
                if closed != set {
                    self.own
                        .forest
                        .remember(Operation::Saturate, set, EMPTY, closed);
                }
                break;
            }
        }
        Ok(closed)
    }

    /// It always goes on with the first branch that has grown. Values are numbered as they are met, so
    /// that one is likely to feed the others.
    fn fire_until_stable(&mut self, level: usize, set: Node, steps: Node) -> Result<Node, Break> {
        let base = self.branches.len();
        (self.branches).extend(self.own.forest.edges(set).iter().map(|edge| Branch {
            value: edge.value,
            child: edge.child,
            fired: EMPTY,
        }));
        let (mut place, mut has_grown) = (base, false);
        while let Some(&branch) = self.branches.get(place) {
            if branch.child == branch.fired {
                place += 1;
                continue;
            } else if self.must_pause() {
                break;
            }
            self.values[level] = branch.value;
            let child = self.saturate(branch.child)?;
            has_grown |= child != branch.child;
            (self.branches[place].child, self.branches[place].fired) = (child, child);
            if steps != EMPTY
                && !self.is_pausing
                && let Some(first) = self.fire(base, self.branches[place], steps)?
            {
                (place, has_grown) = (place.min(first), true);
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

    /// Gives the place of the first branch that grew. The steps that stay in this branch go first, and
    /// the others wait if those add anything.
    #[inline(always)]
    fn fire(&mut self, base: usize, from: Branch, steps: Node) -> Result<Option<usize>, Break> {
        let forest = &self.own.forest;
        let writes = forest.writes(steps, from.value).map(|it| forest.places(it));
        let mut first = None;
        for stays in [true, false] {
            for place in writes.clone().into_iter().flatten() {
                let to = self.own.forest.edge(place);
                let value = to.written_over(from.value);
                if (value == from.value) != stays {
                    continue;
                }
                let found = self.branches[base..].binary_search_by_key(&value, |it| it.value);
                let old = found.map_or(EMPTY, |it| self.branches[base + it].child);
                let Some(child) = self.with_image(old, from.child, to.child)? else {
                    return Ok(first);
                };
                let fired = EMPTY;
                match found {
                    _ if child == old => continue,
                    Ok(found) => self.branches[base + found].child = child,
                    Err(gap) => (self.branches).insert(
                        base + gap,
                        Branch {
                            value,
                            child,
                            fired,
                        },
                    ),
                }
                let grown = base + found.unwrap_or_else(|gap| gap);
                first = Some(grown.min(first.unwrap_or(grown)));
            }
            if first.is_some() {
                break;
            }
        }
        Ok(first)
    }
}
