//! The immediate parts of expressions and statements.

use pml_model::{Action, Expr, ExprKind, Pattern, Place, Receive};

pub(super) fn operands(expression: &Expr) -> Vec<&Expr> {
    match &expression.kind {
        ExprKind::Read(place) | ExprKind::Channel(_, place) => place.indices.iter().collect(),
        ExprKind::Unary(_, operand)
        | ExprKind::Enabled(operand)
        | ExprKind::PcValue(operand)
        | ExprKind::Priority(operand) => vec![operand],
        ExprKind::Binary(_, left, right) => vec![left, right],
        ExprKind::Conditional(parts) => parts.iter().collect(),
        ExprKind::Poll(receive) => receive_operands(receive),
        ExprKind::At(remote, _) => remote.pid.as_deref().into_iter().collect(),
        ExprKind::RemoteRead(remote, place) => remote
            .pid
            .as_deref()
            .into_iter()
            .chain(&place.indices)
            .collect(),
        ExprKind::Number(_)
        | ExprKind::Symbol(..)
        | ExprKind::Pid
        | ExprKind::ProcessCount
        | ExprKind::Last
        | ExprKind::Timeout
        | ExprKind::NoProgress => Vec::new(),
    }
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
    match action {
        Action::Condition(value) | Action::Discard(value) | Action::Assert(value) => vec![value],
        Action::Assign(place, value) => place.indices.iter().chain([value]).collect(),
        Action::Initialise(_, values)
        | Action::Print {
            arguments: values, ..
        }
        | Action::Run {
            arguments: values, ..
        } => values.iter().collect(),
        Action::Send {
            channel, values, ..
        } => channel.indices.iter().chain(values).collect(),
        Action::Receive { receive, .. }
        | Action::Event {
            pattern: receive, ..
        } => receive_operands(receive),
        Action::SetPriority { pid, value } => vec![pid, value],
        Action::Skip | Action::Else | Action::DStep | Action::Exit => Vec::new(),
    }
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

pub(super) fn receive_operands(receive: &Receive) -> Vec<&Expr> {
    let patterns = receive.patterns.iter().flat_map(|pattern| match pattern {
        Pattern::Equal(value) => std::slice::from_ref(value),
        Pattern::Bind(place) => &place.indices,
        Pattern::Ignore => &[],
    });
    receive.channel.indices.iter().chain(patterns).collect()
}
