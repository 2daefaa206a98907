//! Makes failures, deadlocks and questions with a run-time error meet [`SAFETY_GOAL`], and sums up
//! what a search met.
//!
//! The graph and its paths are those of the system below.

use crate::SAFETY_GOAL;
use pml_system::{Expander, Expansion, Flags, Goals, Halt, Status, System};
use std::sync::{Mutex, PoisonError};

pub struct Safety<'s, S> {
    pub inner: &'s S,
    /// The flags that make a step a violation.
    pub failures: Flags,
    pub deadlocks: bool,
    /// Each expander adds its part when it is dropped.
    pub summary: &'s Mutex<Summary>,
}

/// Of all expansions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub seen: Flags,
    pub undecided: Goals,
    pub deadlocked: bool,
    /// The check did not follow some run, so the search may have missed states of the model.
    pub pruned: bool,
    /// A constraint kept the search from following some run that the check would have.
    pub cut: bool,
}

impl Summary {
    #[inline(always)]
    pub fn add(&mut self, other: Summary) {
        self.seen |= other.seen;
        self.undecided |= other.undecided;
        self.deadlocked |= other.deadlocked;
        self.pruned |= other.pruned;
        self.cut |= other.cut;
    }
}

impl<S: System> System for Safety<'_, S> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        self.over(self.inner.expander())
    }
}

impl<'s, S> Safety<'s, S> {
    pub(crate) fn over<E>(&self, inner: E) -> Checker<'s, E> {
        Checker {
            inner,
            failures: self.failures,
            deadlocks: self.deadlocks,
            own: Summary::default(),
            all: self.summary,
        }
    }
}

pub(crate) struct Checker<'s, E> {
    pub inner: E,
    failures: Flags,
    deadlocks: bool,
    own: Summary,
    all: &'s Mutex<Summary>,
}

impl<E: Expander> Expander for Checker<'_, E> {
    #[inline]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.inner.expand(source, out)?;
        let deadlocked = out.status == Status::Deadlocked;
        out.here |= Goals::when(
            SAFETY_GOAL,
            (deadlocked & self.deadlocks) | !out.undecided.is_empty(),
        );
        out.next |= Goals::when(SAFETY_GOAL, out.seen.intersects(self.failures));
        self.own.add(Summary {
            seen: out.seen,
            undecided: out.undecided,
            deadlocked,
            pruned: out.status == Status::Pruned,
            cut: out.status == Status::Cut,
        });
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<E> Drop for Checker<'_, E> {
    fn drop(&mut self) {
        (self.all.lock().unwrap_or_else(PoisonError::into_inner)).add(self.own);
    }
}
