//! The properties that a single run can be held to, state by state.

use crate::job::as_expression;
use pml_ltl::Formula;
use pml_model::{Expr, Model, PropertyId, Question};

/// What must be true in every state, if that is all that the property says.
pub fn invariant_of(model: &Model, id: PropertyId) -> Option<Expr> {
    match &model[id].question {
        _ if model[id].is_constraint => None,
        Question::Invariant(invariant) => Some(invariant.clone()),
        Question::Ltl {
            formula,
            propositions,
        } => as_expression(&under_always(formula)?, propositions, model[id].span),
        Question::Reach(_) => None,
    }
}

/// `f`, for a formula that means `[] f`.
fn under_always(formula: &Formula) -> Option<Formula> {
    match formula {
        Formula::Always(inner) => Some((**inner).clone()),
        Formula::Not(negated) if let Formula::Eventually(inner) = &**negated => {
            Some(Formula::Not(inner.clone()))
        }
        Formula::And(left, right) => Some(Formula::And(
            under_always(left)?.into(),
            under_always(right)?.into(),
        )),
        _ => None,
    }
}
