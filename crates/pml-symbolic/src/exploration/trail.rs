//! Finds a way to a goal. Saturation keeps no distances, so it searches again with the steps that it
//! has learnt, keeps each set on the way, and walks back through them.
//!
//! That search is breadth-first for as long as it can afford. Then it chains the levels' steps (Roig,
//! Cortadella and Pastor 1995), which gets there sooner by a longer way.

use super::{Break, Explorer};
use crate::diagram::{EMPTY, FULL, Node, Operation};
use crate::{End, Witness};
use pml_system::Goals;

/// The work that may go into breadth, besides as much as it took to meet the goal.
const BREADTH_WORK: u64 = 100_000_000;

const LOST: Break = Break::End(End::Inconsistent(
    "the steps that were learnt do not lead to a state that they had led to",
));

/// The states that match a pattern, and are in a set if there is one. Some are reachable.
#[derive(Clone, Copy)]
pub struct Target {
    goals: Goals,
    pattern: Node,
    within: Option<Node>,
    /// The work at which breadth ends.
    patience: u64,
}

impl Target {
    pub fn new(goals: Goals, pattern: Node, within: Option<Node>) -> Self {
        Self {
            goals,
            pattern,
            within,
            patience: 0,
        }
    }

    pub fn roots(&mut self) -> impl Iterator<Item = &mut Node> {
        std::iter::once(&mut self.pattern).chain(&mut self.within)
    }
}

impl Explorer<'_, '_> {
    /// Pauses to find a way there, if it meets any new goal.
    pub(super) fn aim_at(&mut self, mut target: Target) {
        let known = (self.own.targets.iter()).fold(self.findings.met(), |all, it| all | it.goals);
        target.goals = target.goals - known;
        if !target.goals.is_empty() {
            self.own.targets.push(target);
            self.is_pausing = true;
        }
    }

    pub(super) fn trace_targets(&mut self) -> Result<(), Break> {
        while let Some(target) = self.own.targets.last_mut() {
            if self.own.layers.is_empty() {
                target.patience = 2 * self.own.forest.work + BREADTH_WORK;
                let initial = self.model.encode(&self.own.order, self.model.initial);
                self.own.layers.push(self.own.forest.singleton(&initial)?);
                // Successors depend on what has been learnt.
                self.own.forest.forget_results();
            }
            let target = *target;
            let end = self.approach(target)?;
            let states = self.walk_back(end)?;
            (self.findings.witnesses).extend(target.goals.iter().map(|goal| Witness {
                goal,
                states: states.clone(),
            }));
            self.own.targets.pop();
            self.own.layers.clear();
        }
        Ok(())
    }

    fn last_layer(&self) -> Node {
        self.own.layers[self.own.layers.len() - 1]
    }

    /// Adds layers until one has a state of the target.
    fn approach(&mut self, target: Target) -> Result<Vec<u32>, Break> {
        loop {
            self.heed_pause()?;
            let start = self.last_layer();
            let mut hits = self.own.forest.filter(start, target.pattern)?;
            if let Some(within) = target.within {
                hits = self.own.forest.intersection(hits, within)?;
            }
            if let Some(state) = self.own.forest.pick(hits) {
                return Ok(state);
            }
            let all = 0..self.own.events.len();
            if self.own.forest.work < target.patience {
                let mut layer = self.successors(start)?;
                for events in all.skip(self.values.len()) {
                    layer = self.with_steps(layer, start, events)?;
                }
                self.add_layer(layer);
            } else {
                for events in all.rev() {
                    let layer = self.with_steps(self.last_layer(), self.last_layer(), events)?;
                    self.add_layer(layer);
                }
            }
            if self.last_layer() == start {
                return Err(LOST);
            }
        }
    }

    fn add_layer(&mut self, layer: Node) {
        if layer != self.last_layer() {
            self.own.layers.push(layer);
        }
    }

    /// The members of the set from which these events fire.
    fn sources(&mut self, events: usize, set: Node) -> Result<Node, Break> {
        Ok(match events.checked_sub(self.values.len()) {
            Some(later) => self.own.forest.intersection(self.own.stuck[later], set)?,
            None => set,
        })
    }

    fn with_steps(&mut self, old: Node, set: Node, events: usize) -> Result<Node, Break> {
        let steps = self.own.events[events].steps;
        if steps == EMPTY {
            return Ok(old);
        }
        let sources = self.sources(events, set)?;
        self.with_image(old, sources, steps)?.ok_or(Break::Pause)
    }

    /// The set, and where it leads in one step of the first tier that touches nothing above it.
    fn successors(&mut self, set: Node) -> Result<Node, Break> {
        if set == FULL {
            return Ok(FULL);
        } else if let Some(known) = self.own.forest.recall(Operation::Successors, set, EMPTY) {
            return Ok(known);
        }
        let below = self.map_children(set, Self::successors)?;
        let both = self.with_steps(below, set, self.own.forest.level(set))?;
        Ok((self.own.forest).remember(Operation::Successors, set, EMPTY, both))
    }

    /// Each step goes to the earliest layer that it can.
    fn walk_back(&mut self, mut state: Vec<u32>) -> Result<Vec<Vec<u64>>, Break> {
        let mut states = Vec::new();
        loop {
            states.push(self.model.decode(&self.own.order, &state));
            let (forest, layers) = (&self.own.forest, &self.own.layers);
            let mut found = layers.partition_point(|&layer| !forest.contains(layer, &state));
            if found == 0 {
                states.reverse();
                return Ok(states);
            }
            let (mut too_early, mut earliest) = (0, None);
            while too_early < found {
                let middle = too_early.midpoint(found);
                match self.predecessor(self.own.layers[middle], &state)? {
                    Some(before) => (found, earliest) = (middle, Some(before)),
                    None => too_early = middle + 1,
                }
            }
            state = earliest.ok_or(LOST)?;
        }
    }

    fn predecessor(&mut self, layer: Node, state: &[u32]) -> Result<Option<Vec<u32>>, Break> {
        let (mut before, mut below) = (state.to_vec(), layer);
        for events in 0..self.own.events.len() {
            let steps = self.own.events[events].steps;
            let sources = match state.get(events) {
                Some(&value) => {
                    let child = self.own.forest.child(below, value);
                    std::mem::replace(&mut below, child)
                }
                None if steps == EMPTY => continue,
                None => self.sources(events, layer)?,
            };
            if self.own.forest.step_back(sources, steps, &mut before) {
                return Ok(Some(before));
            }
        }
        Ok(None)
    }
}
