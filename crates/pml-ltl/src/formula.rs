//! Formulas as their author wrote them.

/// Propositions are numbered; what they mean is the caller's business.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Constant(bool),
    Proposition(usize),
    Not(Box<Formula>),
    Next(Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Equivalent(Box<Formula>, Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
    WeakUntil(Box<Formula>, Box<Formula>),
    Release(Box<Formula>, Box<Formula>),
}

impl Formula {
    pub fn negated(&self) -> Formula {
        Formula::Not(Box::new(self.clone()))
    }

    /// Without `X`, a formula cannot tell a run from one that repeats some of its states.
    pub fn uses_next(&self) -> bool {
        matches!(self, Formula::Next(_)) || self.operands().any(Formula::uses_next)
    }

    pub fn is_temporal_free(&self) -> bool {
        use Formula::{Always, Eventually, Next, Release, Until, WeakUntil};
        !matches!(
            self,
            Next(_) | Always(_) | Eventually(_) | Until(..) | WeakUntil(..) | Release(..)
        ) && self.operands().all(Formula::is_temporal_free)
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Formula> {
        let operands = match self {
            Formula::Constant(_) | Formula::Proposition(_) => [None, None],
            Formula::Not(a) | Formula::Next(a) | Formula::Always(a) | Formula::Eventually(a) => {
                [Some(&**a), None]
            }
            Formula::And(a, b)
            | Formula::Or(a, b)
            | Formula::Implies(a, b)
            | Formula::Equivalent(a, b)
            | Formula::Until(a, b)
            | Formula::WeakUntil(a, b)
            | Formula::Release(a, b) => [Some(&**a), Some(&**b)],
        };
        operands.into_iter().flatten()
    }
}
