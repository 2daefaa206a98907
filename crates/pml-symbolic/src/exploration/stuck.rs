//! The states in which no ordinary step can be taken. That depends on every group, so the later tiers
//! fire between saturations, from the whole set.

use super::{Break, Events, Explorer, Target};
use crate::End;
use crate::diagram::{EMPTY, FULL, Forest, Kind, Node, Operation, Tag};
use pml_memory::OutOfMemory;
use pml_system::{Group, Status};

impl Events {
    /// The members of the set in which none of these is busy, or with `Unblocked` in which none is blocked.
    fn sift(&self, forest: &mut Forest, sieve: Operation, set: Node) -> Result<Node, OutOfMemory> {
        let relations = match sieve {
            Operation::Unblocked => [self.blocked, EMPTY],
            _ => [self.steps, self.busy],
        };
        (relations.into_iter()).try_fold(set, |rest, it| forest.outside_domain(rest, it))
    }
}

impl Explorer<'_, '_> {
    /// The reached states are saturated.
    pub(super) fn fire_later_tiers(&mut self) -> Result<(), Break> {
        let levels = self.values.len();
        let mut stuck = self.sift(Operation::Stuck, self.own.reached)?;
        for later in 0..Group::TIERS - 1 {
            if later > 0 {
                let earlier = &self.own.events[levels + later - 1];
                stuck = earlier.sift(&mut self.own.forest, Operation::Stuck, stuck)?;
            }
            self.own.stuck[later] = stuck;
            self.learn(levels + later, stuck)?;
            self.heed_pause()?;
            let steps = self.own.events[levels + later].steps;
            self.own.reached =
                (self.with_image(self.own.reached, stuck, steps)?).ok_or(Break::Pause)?;
        }
        self.seek_deadlock(stuck)
    }

    /// As [`Events::sift`], for all of the first tier. Each state of the set has been learnt, so what
    /// is learnt later does not change the result.
    fn sift(&mut self, sieve: Operation, set: Node) -> Result<Node, Break> {
        if set == EMPTY || set == FULL {
            return Ok(set);
        } else if let Some(known) = self.own.forest.recall(sieve, set, EMPTY) {
            return Ok(known);
        }
        let (level, rest) = (
            self.own.forest.level(set),
            self.map_children(set, |it, child| it.sift(sieve, child))?,
        );
        let rest = self.own.events[level].sift(&mut self.own.forest, sieve, rest)?;
        Ok(self.own.forest.remember(sieve, set, EMPTY, rest))
    }

    pub(super) fn map_children(
        &mut self,
        set: Node,
        change: impl Fn(&mut Self, Node) -> Result<Node, Break>,
    ) -> Result<Node, Break> {
        self.heed_pause()?;
        let (base, level) = (self.own.forest.stack.len(), self.own.forest.level(set));
        for place in self.own.forest.places(set) {
            let edge = self.own.forest.edge(place);
            let child = change(self, edge.child)?;
            self.own.forest.push(edge.value, child);
        }
        Ok(self.own.forest.make(Tag::new(Kind::Set, level), base)?)
    }

    /// The system says what a deadlock means, when it expands one.
    fn seek_deadlock(&mut self, stuck: Node) -> Result<(), Break> {
        let resting = self.sift(Operation::Unblocked, stuck)?;
        let deadlocks = self.own.forest.minus(stuck, resting)?;
        let Some(deadlock) = self.own.forest.pick(deadlocks) else {
            return Ok(());
        };
        let state = self.model.decode(&self.own.order, &deadlock);
        self.model.expand_whole(&state)?;
        if self.model.expansion.status != Status::Deadlocked {
            let reason = "the groups of a state are deadlocked, but the whole is not";
            return Err(Break::End(End::Inconsistent(reason)));
        }
        // The goals that single groups meet are known already, so all deadlocks meet the rest.
        self.aim_at(Target::new(self.model.goals(), FULL, Some(deadlocks)));
        Ok(())
    }
}
