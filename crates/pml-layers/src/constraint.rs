//! Cuts a model off where a proposition is not true: no process has a step there.
//!
//! It lies below [`PartialOrder`](crate::PartialOrder), so that no private step leaves such a state
//! either. The model must observe the proposition, and merge no step into another. Every path of
//! the layer is one of the model, with the same processes enabled wherever it goes on.

use pml_system::{
    Evaluator, Expander, Expansion, Halt, Pid, Privacy, ProcessExpander, ProcessSystem,
    Propositions, Stability, Status, System,
};

pub struct Constrained<'s, M> {
    pub inner: &'s M,
    /// With None, the layer changes nothing.
    pub proposition: Option<usize>,
}

impl<M> Constrained<'_, M> {
    pub(crate) fn over<E, V>(&self, inner: E, evaluator: impl FnOnce() -> V) -> Cutter<E, V> {
        Cutter {
            inner,
            constraint: self.proposition.map(|number| (number, evaluator())),
        }
    }
}

impl<M: System + Propositions> System for Constrained<'_, M> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        self.over(self.inner.expander(), || self.inner.evaluator())
    }
}

impl<M: ProcessSystem + Propositions> ProcessSystem for Constrained<'_, M> {
    fn process_expander(&self) -> impl ProcessExpander {
        self.over(self.inner.process_expander(), || self.inner.evaluator())
    }

    #[inline]
    fn has_private_steps(&self) -> bool {
        self.inner.has_private_steps()
    }

    #[inline]
    fn reducible(&self, state: &[u64]) -> &[Pid] {
        self.inner.reducible(state)
    }

    #[inline]
    fn privacy(&self, pid: Pid, state: &[u64]) -> Privacy {
        self.inner.privacy(pid, state)
    }

    fn identity(&self, state: &[u64]) -> Vec<u64> {
        self.inner.identity(state)
    }
}

pub(crate) struct Cutter<E, V> {
    pub inner: E,
    pub constraint: Option<(usize, V)>,
}

impl<E, V: Evaluator> Cutter<E, V> {
    #[inline(always)]
    fn cuts(&mut self, state: &[u64]) -> bool {
        (self.constraint.as_mut())
            .is_some_and(|(number, evaluator)| !is_true(*number, evaluator, state))
    }
}

/// Most searches have no constraint, so this stays out of their loop.
#[inline(never)]
fn is_true(proposition: usize, evaluator: &mut impl Evaluator, state: &[u64]) -> bool {
    evaluator.evaluate(state)[proposition / 32].truths >> (proposition % 32) & 1 != 0
}

impl<E: Expander, V: Evaluator> Expander for Cutter<E, V> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        if self.cuts(source) {
            out.clear();
            out.status = Status::Cut;
            return Ok(());
        }
        self.inner.expand(source, out)
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<E: ProcessExpander, V: Evaluator> ProcessExpander for Cutter<E, V> {
    #[inline]
    fn step(&mut self, pid: Pid, source: &[u64], out: &mut Expansion) -> Result<Stability, Halt> {
        match self.cuts(source) {
            true => Ok(Stability::Stable),
            false => self.inner.step(pid, source, out),
        }
    }
}
