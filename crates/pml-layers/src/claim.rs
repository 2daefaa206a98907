//! The product with a never claim: a process of the model that takes one step before each step of
//! the others.
//!
//! Its accepting cycles are the runs below that the claim accepts. A claim that ends or fails an
//! assertion meets [`OWN_GOAL`]. Each step below goes on from the record of the claim's, so its
//! origin names both.

use crate::{OWN_GOAL, stutter::expand_or_stutter};
use pml_system::{
    Expander, Expansion, Flags, Goals, Halt, Pid, ProcessExpander, ProcessSystem, Slot, Status,
    System,
};

pub struct Claim<'s, S, M> {
    pub inner: &'s S,
    pub model: &'s M,
    pub automaton: &'s ClaimAutomaton,
}

pub struct ClaimAutomaton {
    /// The model steps it only when asked.
    pub pid: Pid,
    pub counter: Slot,
    /// For each value of the counter.
    pub locations: Vec<ClaimLocation>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ClaimLocation {
    pub accept: bool,
    pub end: bool,
    /// The number of its strongly connected component, if some location of that accepts.
    pub component: Option<usize>,
}

impl<S: System, M: ProcessSystem> System for Claim<'_, S, M> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Follower {
            inner: self.inner.expander(),
            claim: self.model.process_expander(),
            automaton: self.automaton,
            claim_steps: Expansion::new(self.shape()),
            system_steps: Expansion::new(self.shape()),
        }
    }
}

struct Follower<'s, E, C> {
    inner: E,
    claim: C,
    automaton: &'s ClaimAutomaton,
    claim_steps: Expansion,
    system_steps: Expansion,
}

impl<E: Expander, C: ProcessExpander> Expander for Follower<'_, E, C> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let (automaton, shape) = (self.automaton, out.successors.shape());
        let location = |state: &[u64]| automaton.locations[automaton.counter.read(state) as usize];
        let (from, own, steps) = (
            location(source),
            &mut self.claim_steps,
            &mut self.system_steps,
        );
        own.clear();
        self.claim.step(automaton.pid, source, own)?;
        own.drop_fatal();
        out.clear();
        out.status = Status::Pruned;
        out.undecided = Goals::when(OWN_GOAL, own.seen.contains(Flags::FATAL));
        out.here = Goals::when(OWN_GOAL, from.end || own.seen.contains(Flags::ASSERTION));
        for record in own.successors.iter_mut_from(0) {
            let to = location(record);
            if to.end {
                out.here |= OWN_GOAL.into();
                continue;
            }
            let accepts = from.accept || shape.label(record).has(Flags::ACCEPT);
            shape
                .label_mut(record)
                .remove(Flags::MARKS | Flags::ENDLESS);
            expand_or_stutter(&mut self.inner, record, steps)?;
            if from.component.is_some() && from.component == to.component {
                let flags = Flags::CYCLIC | Flags::ACCEPTING.when(accepts);
                (steps.successors.iter_mut_from(0))
                    .for_each(|step| shape.label_mut(step).insert(flags));
            }
            out.successors.extend(steps.successors.words());
            out.enable(steps);
            (out.seen, out.status) = (out.seen | steps.seen, steps.status);
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
        self.claim.persist();
    }
}
