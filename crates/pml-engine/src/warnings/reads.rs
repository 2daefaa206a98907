//! What the expressions of a check read.

use pml_model::{BinaryOp, Expr, ExprKind, LocationId, Model, Transition};
use rustc_hash::FxHashSet;

/// Every part that is not an operator or a constant, once, and after the parts of its indices.
pub fn distinct_parts<'a>(model: &Model, expressions: &[&'a Expr]) -> Vec<&'a Expr> {
    fn collect<'a>(expression: &'a Expr, parts: &mut Vec<&'a Expr>) {
        use ExprKind::{Binary, Conditional, Number, Symbol, Unary};
        expression.for_each_operand(&mut |operand| collect(operand, parts));
        if !matches!(
            expression.kind,
            Number(_) | Symbol(..) | Unary(..) | Binary(..) | Conditional(_)
        ) {
            parts.push(expression);
        }
    }
    let (mut parts, mut seen) = (Vec::new(), FxHashSet::default());
    expressions
        .iter()
        .for_each(|expression| collect(expression, &mut parts));
    parts.retain(|part| seen.insert(model.show(part)));
    parts
}

/// False if it needs a claim's own variables or pid, which no other search has.
pub fn is_about_system(model: &Model, expression: &Expr) -> bool {
    let mut is_about_system = true;
    expression.visit(&mut |part| {
        is_about_system &= match &part.kind {
            ExprKind::Read(place) | ExprKind::Channel(_, place) => {
                model[place.variable].owner.is_none()
            }
            ExprKind::Poll(poll) => model[poll.channel.variable].owner.is_none(),
            ExprKind::Pid | ExprKind::Timeout => false,
            _ => true,
        }
    });
    is_about_system
}

/// Whether only statements that go on atomically lead there.
pub fn is_inside_atomic(model: &Model, location: LocationId) -> bool {
    let mut arrivals = statements(model, location)
        .filter(|it| it.target == location)
        .peekable();
    model[location].in_d_step || arrivals.peek().is_some() && arrivals.all(|it| it.stays_atomic)
}

fn statements(model: &Model, beside: LocationId) -> impl Iterator<Item = &Transition> {
    (model[model[beside].owner].transition_ids()).map(|id| &model[id])
}

/// Whether a variable that they read is written in the middle of an atomic sequence.
pub fn is_written_inside_atomic(model: &Model, expressions: &[&Expr]) -> bool {
    let read = distinct_parts(model, expressions).into_iter();
    let read: FxHashSet<_> = read
        .filter_map(|part| match &part.kind {
            ExprKind::Read(place) | ExprKind::RemoteRead(_, place) => Some(place.variable),
            _ => None,
        })
        .collect();
    let hidden =
        (model.transitions.iter()).filter(|it| it.stays_atomic || model[it.target].in_d_step);
    (hidden.flat_map(|it| it.action.targets())).any(|place| read.contains(&place.variable))
}

pub fn binary(operator: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr {
        span: left.span,
        kind: ExprKind::Binary(operator, left.into(), right.into()),
    }
}

/// Their disjunction, as a balanced tree, since there may be thousands.
pub fn any(conditions: &[Expr]) -> Option<Expr> {
    match conditions {
        [] | [_] => conditions.first().cloned(),
        _ => {
            let (left, right) = conditions.split_at(conditions.len() / 2);
            Some(binary(BinaryOp::Or, any(left)?, any(right)?))
        }
    }
}
