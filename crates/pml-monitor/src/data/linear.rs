//! Linear forms over unknowns, and whether bounds on them can all hold.

use super::Variable;
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use std::collections::BTreeMap;

/// A strict bound needs this much room: less could be rounding error.
const STRICT_MARGIN: f64 = 1e-9;

#[derive(Clone, Debug, Default)]
pub struct Linear {
    pub constant: f64,
    /// No coefficient is zero.
    pub terms: BTreeMap<Variable, f64>,
}

/// Says that `form` is above zero, or at least zero.
#[derive(Clone, Debug)]
pub struct Bound {
    pub form: Linear,
    pub strict: bool,
}

impl Linear {
    pub fn constant(constant: f64) -> Self {
        let terms = BTreeMap::new();
        Self { constant, terms }
    }

    pub fn unknown(variable: Variable) -> Self {
        Self {
            constant: 0.0,
            terms: [(variable, 1.0)].into(),
        }
    }

    pub fn as_constant(&self) -> Option<f64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        self.constant += factor * other.constant;
        for (&variable, &coefficient) in &other.terms {
            let added = factor * coefficient;
            let sum = self.terms.remove(&variable).unwrap_or(0.0) + added;
            // What is left of two terms that cancel is rounding error.
            if sum.abs() > added.abs() * 1e-12 {
                self.terms.insert(variable, sum);
            }
        }
        self
    }

    pub fn times(&self, factor: f64) -> Self {
        Self::default().plus(factor, self)
    }

    pub fn substitute(&mut self, variable: Variable, form: &Self) {
        if let Some(coefficient) = self.terms.remove(&variable) {
            *self = std::mem::take(self).plus(coefficient, form);
        }
    }

    /// Solves `self == 0` for the unknown with the largest coefficient, which rounds least.
    pub fn solve(mut self) -> Option<(Variable, Self)> {
        let largest = (self.terms.iter()).max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        let (&variable, &coefficient) = largest?;
        self.terms.remove(&variable);
        Some((variable, self.times(-1.0 / coefficient)))
    }
}

/// Whether some values satisfy all the bounds, or `None` if the solver cannot tell. It maximises
/// the room that the strict bounds have.
pub fn feasible(bounds: &[Bound]) -> Option<bool> {
    if bounds.is_empty() {
        return Some(true);
    }
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let room = problem.add_var(1.0, (0.0, 1.0));
    let mut columns = BTreeMap::new();
    for Bound { form, strict } in bounds {
        let mut row = Vec::from_iter(strict.then_some((room, -1.0)));
        for (&variable, &coefficient) in &form.terms {
            let free = || problem.add_var(0.0, (f64::NEG_INFINITY, f64::INFINITY));
            row.push((*columns.entry(variable).or_insert_with(free), coefficient));
        }
        problem.add_constraint(&row[..], ComparisonOp::Ge, -form.constant);
    }
    match problem.solve() {
        Ok(outcome) => Some(outcome.into_solution().ok()?.objective() > STRICT_MARGIN),
        Err(microlp::Error::Infeasible) => Some(false),
        Err(_) => None,
    }
}
