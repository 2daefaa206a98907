//! The layers of a check without cycles, over a system in groups.
//!
//! Each does to the expansion of a group what it does to a whole one.

use crate::{
    Constrained, Product, Safety, StateGoals, constraint::Cutter, product::Follower,
    safety::Checker, state_goals::Seeker,
};
use pml_system::{
    Expander, Expansion, Footprint, Group, GroupEvaluator, GroupExpander, GroupedPropositions,
    GroupedSystem, Halt, Slot, Term,
};

macro_rules! same_groups {
    () => {
        fn slots(&self) -> &[Slot] {
            self.inner.slots()
        }

        fn groups(&self) -> Vec<Group> {
            self.inner.groups()
        }
    };
}

fn term_of(group: Group) -> Option<Term> {
    match group {
        Group::Proposition(term) => Some(term),
        _ => None,
    }
}

/// Every group reads the constraint, and is busy where that cuts, so no such state is stuck.
impl<M: GroupedSystem + GroupedPropositions> GroupedSystem for Constrained<'_, M> {
    same_groups!();

    fn group_expander(&self) -> impl GroupExpander {
        self.over(self.inner.group_expander(), || {
            let mut evaluator = self.inner.group_evaluator();
            evaluator.select(self.proposition.into_iter(), None);
            evaluator
        })
    }
}

impl<E: GroupExpander, V: GroupEvaluator> GroupExpander for Cutter<E, V> {
    fn select(&mut self, group: Group) {
        self.inner.select(group);
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        if let Some((_, evaluator)) = &mut self.constraint {
            evaluator.take_footprint(out);
        }
        self.inner.take_footprint(out);
    }
}

/// No group is a deadlock by itself, so the search must expand one as a whole.
impl<S: GroupedSystem> GroupedSystem for Safety<'_, S> {
    same_groups!();

    fn group_expander(&self) -> impl GroupExpander {
        self.over(self.inner.group_expander())
    }
}

impl<E: GroupExpander> GroupExpander for Checker<'_, E> {
    fn select(&mut self, group: Group) {
        self.inner.select(group);
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        self.inner.take_footprint(out);
    }
}

/// Only the groups of a proposition read it.
impl<S: GroupedSystem, P: GroupedPropositions> GroupedSystem for StateGoals<'_, S, P> {
    same_groups!();

    fn group_expander(&self) -> impl GroupExpander {
        self.over(
            self.inner.group_expander(),
            self.propositions.group_evaluator(),
        )
    }
}

impl<E: GroupExpander, V: GroupEvaluator> GroupExpander for Seeker<E, V> {
    fn select(&mut self, group: Group) {
        self.inner.select(group);
        self.evaluator.select(std::iter::empty(), term_of(group));
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        self.inner.take_footprint(out);
        self.evaluator.take_footprint(out);
    }
}

/// Every group reads the automaton's state, and the propositions that its edges test.
impl<S: GroupedSystem, P: GroupedPropositions> GroupedSystem for Product<'_, S, P> {
    same_groups!();

    fn group_expander(&self) -> impl GroupExpander {
        let slot = self.slots().iter().position(|&it| it == self.slot);
        GroupFollower {
            follower: self.over(
                self.inner.group_expander(),
                self.propositions.group_evaluator(),
            ),
            slot: slot.expect("the automaton has a slot") as u32,
            term: None,
            state: 0,
        }
    }
}

struct GroupFollower<'s, E, V> {
    follower: Follower<'s, E, V>,
    slot: u32,
    /// That of the selected group.
    term: Option<Term>,
    /// The automaton's, in the last expansion.
    state: i32,
}

impl<E: GroupExpander, V: GroupEvaluator> Expander for GroupFollower<'_, E, V> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let follower = &mut self.follower;
        self.state = follower.slot.read(source);
        let tested = follower.automaton.tested_in(self.state as usize);
        follower.evaluator.select(tested, self.term);
        follower.expand(source, out)
    }

    fn persist(&mut self) {
        self.follower.persist();
    }
}

impl<E: GroupExpander, V: GroupEvaluator> GroupExpander for GroupFollower<'_, E, V> {
    fn select(&mut self, group: Group) {
        self.follower.inner.select(group);
        self.term = term_of(group);
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        out.reads.push(self.slot);
        out.writes.push(self.slot);
        out.route.push(self.state);
        self.follower.evaluator.take_footprint(out);
        self.follower.inner.take_footprint(out);
    }
}
