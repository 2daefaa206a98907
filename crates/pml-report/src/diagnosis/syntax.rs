//! The immediate parts of expressions and statements.

use pml_model::{Action, Expr};

pub(super) fn operands(expression: &Expr) -> Vec<&Expr> {
    let mut operands = Vec::new();
    expression.for_each_operand(&mut |operand| operands.push(operand));
    operands
}

/// The expression and everything in it, in the order written.
pub(super) fn subexpressions(expression: &Expr) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expression];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(operands(next).into_iter().rev());
        Some(next)
    })
}

/// The expressions that a statement evaluates.
pub(super) fn arguments(action: &Action) -> Vec<&Expr> {
    let mut arguments = Vec::new();
    action.for_each_operand(&mut |operand| arguments.push(operand));
    arguments
}
