//! Looks for states in which a proposition is true.
//!
//! The graph and its paths are those of the system below.

use crate::OWN_GOAL;
use pml_system::{Evaluator, Expander, Expansion, Goals, Halt, Propositions, System};

pub struct StateGoals<'s, S, P> {
    pub inner: &'s S,
    pub propositions: &'s P,
    /// The first so many propositions, up to 32, are the goals from [`OWN_GOAL`] on.
    pub sought: usize,
}

impl<S: System, P: Propositions> System for StateGoals<'_, S, P> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        self.over(self.inner.expander(), self.propositions.evaluator())
    }
}

impl<S, P> StateGoals<'_, S, P> {
    pub(crate) fn over<E, V>(&self, inner: E, evaluator: V) -> Seeker<E, V> {
        Seeker {
            inner,
            evaluator,
            mask: (1 << self.sought) - 1,
        }
    }
}

pub(crate) struct Seeker<E, V> {
    pub inner: E,
    pub evaluator: V,
    mask: u64,
}

impl<E: Expander, V: Evaluator> Expander for Seeker<E, V> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.inner.expand(source, out)?;
        if let Some(first) = self.evaluator.evaluate(source).first() {
            let goals = |bits: u32| Goals::from_bits(OWN_GOAL, u64::from(bits) & self.mask);
            out.here |= goals(first.truths);
            out.undecided |= goals(first.errors);
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}
