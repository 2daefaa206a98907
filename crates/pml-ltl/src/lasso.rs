//! Evaluates a formula on a lasso straight from the meaning of its operators.
//!
//! It shares nothing with the translator, so each checks the other. Every subformula gets the set
//! of positions at which it holds (Markey and Schnoebelen, "Model checking a path", 2003).

use bit_set::BitSet;

use crate::Formula;

impl Formula {
    /// Whether the formula holds on the run that visits positions `0..length` and then repeats
    /// `cycle_start..length` for ever. `value` takes a position and a proposition.
    ///
    /// # Panics
    /// If the cycle is empty.
    pub fn holds_on_lasso(
        &self,
        length: usize,
        cycle_start: usize,
        value: impl Fn(usize, usize) -> bool,
    ) -> bool {
        self.positions_on_lasso(length, cycle_start, value)
            .contains(0)
    }

    /// The positions of that run from which the formula holds.
    ///
    /// # Panics
    /// If the cycle is empty.
    pub fn positions_on_lasso(
        &self,
        length: usize,
        cycle_start: usize,
        value: impl Fn(usize, usize) -> bool,
    ) -> BitSet {
        assert!(cycle_start < length, "a lasso's cycle cannot be empty");
        Lasso {
            length,
            cycle_start,
            value,
        }
        .positions(self)
    }
}

struct Lasso<V> {
    length: usize,
    cycle_start: usize,
    value: V,
}

impl<V: Fn(usize, usize) -> bool> Lasso<V> {
    fn positions(&self, formula: &Formula) -> BitSet {
        let operands: Vec<BitSet> = formula
            .operands()
            .map(|operand| self.positions(operand))
            .collect();
        let a = |at| operands[0].contains(at);
        let b = |at| operands[1].contains(at);
        match formula {
            Formula::Constant(constant) => self.select(|_| *constant),
            Formula::Proposition(proposition) => self.select(|at| (self.value)(at, *proposition)),
            Formula::Not(_) => self.select(|at| !a(at)),
            Formula::And(..) => self.select(|at| a(at) && b(at)),
            Formula::Or(..) => self.select(|at| a(at) || b(at)),
            Formula::Implies(..) => self.select(|at| !a(at) || b(at)),
            Formula::Equivalent(..) => self.select(|at| a(at) == b(at)),
            Formula::Next(_) => self.select(|at| {
                a(if at + 1 < self.length {
                    at + 1
                } else {
                    self.cycle_start
                })
            }),
            Formula::Always(_) => self.fixpoint(true, |at, later| a(at) && later),
            Formula::Eventually(_) => self.fixpoint(false, |at, later| a(at) || later),
            Formula::Until(..) => self.fixpoint(false, |at, later| b(at) || (a(at) && later)),
            Formula::WeakUntil(..) => self.fixpoint(true, |at, later| b(at) || (a(at) && later)),
            Formula::Release(..) => self.fixpoint(true, |at, later| b(at) && (a(at) || later)),
        }
    }

    /// The positions at which `holds`, which is asked from the last to the first.
    fn select(&self, mut holds: impl FnMut(usize) -> bool) -> BitSet {
        (0..self.length).rev().filter(|&at| holds(at)).collect()
    }

    /// The greatest or least solution of `step`, which gives a position's value from the next one's.
    fn fixpoint(&self, greatest: bool, step: impl Fn(usize, bool) -> bool) -> BitSet {
        // One turn of the cycle settles the value at its start.
        let mut later = (self.cycle_start..self.length)
            .rev()
            .fold(greatest, |later, at| step(at, later));
        self.select(|at| {
            later = step(at, later);
            later
        })
    }
}
