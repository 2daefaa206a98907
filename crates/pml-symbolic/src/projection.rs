//! The reached states, with all but some slots left out.

use crate::diagram::{EMPTY, FULL, Forest, Kind, Node, Tag};
use crate::model::Model;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

pub struct Projection<'p, 's> {
    model: &'p Model<'s>,
    forest: &'p Forest,
    /// The slot of each level.
    order: &'p [usize],
    root: Node,
}

impl<'p, 's> Projection<'p, 's> {
    /// None if the memory or the `effort`, which it draws on, runs out.
    pub(crate) fn new(
        model: &'p Model<'s>,
        (forest, order, set): (&'p mut Forest, &'p [usize], Node),
        slots: &[usize],
        effort: &mut u64,
    ) -> Option<Self> {
        let (before, mut is_kept) = (forest.work, vec![false; order.len()]);
        slots.iter().for_each(|&slot| is_kept[slot] = true);
        let is_kept = Vec::from_iter(order.iter().map(|&slot| is_kept[slot]));
        let mut projector = Projector {
            last_kept: is_kept.iter().rposition(|&it| it).unwrap_or(0),
            is_kept,
            deadline: before + *effort,
            forest,
            done: FxHashMap::default(),
        };
        let root = projector.project(set);
        forest.stack.clear();
        *effort = effort.saturating_sub(forest.work - before);
        Some(Self {
            model,
            forest,
            order,
            root: root?,
        })
    }

    /// The combinations of values that the slots have.
    pub fn count(&self) -> BigUint {
        self.forest.count(self.root)
    }

    /// Shows each combination, in a state whose other slots are zero.
    pub fn for_each(&self, mut show: impl FnMut(&[u64])) {
        let mut state = vec![0; self.model.initial.len()];
        let mut pending = vec![(self.root, self.forest.places(self.root))];
        while let Some((node, places)) = pending.last_mut() {
            let Some(edge) = places.next().map(|place| self.forest.edge(place)) else {
                pending.pop();
                continue;
            };
            let slot = self.order[self.forest.level(*node)];
            self.model.slots[slot].write(&mut state, self.model.values(slot)[edge.value as usize]);
            match edge.child {
                FULL => show(&state),
                child => pending.push((child, self.forest.places(child))),
            }
        }
    }
}

struct Projector<'f> {
    forest: &'f mut Forest,
    /// For each level.
    is_kept: Vec<bool>,
    last_kept: usize,
    deadline: u64,
    done: FxHashMap<Node, Node>,
}

impl Projector<'_> {
    fn project(&mut self, set: Node) -> Option<Node> {
        let level = self.forest.level(set);
        if level > self.last_kept {
            return Some(FULL);
        } else if let Some(&known) = self.done.get(&set) {
            return Some(known);
        }
        let (base, mut result) = (self.forest.stack.len(), EMPTY);
        for place in self.forest.places(set) {
            self.forest.work += 1;
            if self.forest.work > self.deadline {
                return None;
            }
            let edge = self.forest.edge(place);
            let below = self.project(edge.child)?;
            match self.is_kept[level] {
                true => self.forest.push(edge.value, below),
                false => result = self.forest.union(result, below).ok()?,
            }
        }
        if self.is_kept[level] {
            result = self.forest.make(Tag::new(Kind::Set, level), base).ok()?;
        }
        self.done.insert(set, result);
        Some(result)
    }
}
