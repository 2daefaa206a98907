//! The immediate parts of expressions and statements.

use pml_model::{Action, Expr, Pattern, Place};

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

/// Where a statement sends or receives.
pub(super) fn channel_of(action: &Action) -> Option<&Place> {
    match action {
        Action::Send { channel, .. } => Some(channel),
        Action::Receive { receive, .. } => Some(&receive.channel),
        _ => None,
    }
}

/// The places that a statement stores into, other than by a declaration.
pub(super) fn targets(action: &Action) -> Vec<&Place> {
    match action {
        Action::Assign(place, _)
        | Action::Run {
            result: Some(place),
            ..
        } => vec![place],
        Action::Receive { receive, .. } => {
            let bound = receive.patterns.iter().filter_map(|pattern| match pattern {
                Pattern::Bind(place) => Some(place),
                _ => None,
            });
            bound.collect()
        }
        _ => Vec::new(),
    }
}
