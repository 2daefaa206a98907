//! The values of expressions that the user has asked to see.

use super::{Binding, Wording};
use pml_engine::{ChannelId, Fault, Run};
use pml_model::{BinaryOp, ChannelQuery, Expr, ExprKind, Model, Type, UnaryOp, Watch};

/// One step on the way from a variable's name to a scalar.
#[derive(Clone, Copy, PartialEq)]
enum Selector<'a> {
    Field(&'a str),
    /// None if it is computed, as only those that the user wrote can be.
    Index(Option<i32>),
}

impl<'a> Wording<'a> {
    /// The value of each watch.
    pub fn watched(&self, run: &mut Run<'a>) -> Vec<Binding> {
        let binding = |watch: &'a Watch| {
            let values = watch.scalars.iter().map(|it| run.evaluate_often(it));
            let values = values.collect();
            Binding {
                name: watch.text.clone(),
                value: self.watch_value(run, watch, values),
            }
        };
        self.watches.iter().map(binding).collect()
    }

    /// `values` are those of its scalars. An array is `[1, 2]`, and a record `{term: 1, voted: true}`.
    pub fn watch_value(&self, run: &Run, watch: &Watch, values: Result<Vec<i32>, Fault>) -> String {
        let values = match values {
            Ok(values) => values,
            Err(fault) => return format!("({})", fault.problem),
        };
        let shown = watch.scalars.iter().zip(values).map(|(scalar, value)| {
            let ty = type_of(self.model, scalar);
            let queue = (ty == Type::Chan).then(|| self.contents(run, ChannelId(value as u8)));
            let text = (queue.flatten()).unwrap_or_else(|| self.value(run, ty, value));
            (selectors(self.model, scalar), text)
        });
        let shown: Vec<_> = shown.collect();
        let (first, last) = (&shown[0].0, &shown[shown.len() - 1].0);
        let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
        nest(&shown, shared)
    }
}

fn selectors<'a>(model: &'a Model, scalar: &Expr) -> Vec<Selector<'a>> {
    let ExprKind::Read(place) = &scalar.kind else {
        return Vec::new();
    };
    let (mut all, mut indices) = (Vec::new(), place.indices.iter());
    for segment in &model[place.variable].path {
        all.push(Selector::Field(&segment.name));
        let index = segment.length.and_then(|_| indices.next());
        all.extend(index.map(|it| Selector::Index(it.constant())));
    }
    all
}

/// The scalars share their first `depth` selectors.
fn nest(scalars: &[(Vec<Selector>, String)], depth: usize) -> String {
    let Some(&kind) = scalars[0].0.get(depth) else {
        return scalars[0].1.clone();
    };
    let parts = scalars.chunk_by(|a, b| a.0[depth] == b.0[depth]);
    let parts = parts.map(|part| match part[0].0[depth] {
        Selector::Field(name) => format!("{name}: {}", nest(part, depth + 1)),
        Selector::Index(_) => nest(part, depth + 1),
    });
    let parts = parts.collect::<Vec<_>>().join(", ");
    match kind {
        Selector::Field(_) => format!("{{{parts}}}"),
        Selector::Index(_) => format!("[{parts}]"),
    }
}

fn type_of(model: &Model, expression: &Expr) -> Type {
    use BinaryOp::*;
    match &expression.kind {
        ExprKind::Read(place) | ExprKind::RemoteRead(_, place) => model[place.variable].ty,
        ExprKind::Symbol(mtype, _) => Type::Mtype(*mtype),
        ExprKind::Conditional(parts) => match [&parts[1], &parts[2]].map(|it| type_of(model, it)) {
            [then, otherwise] if then == otherwise => then,
            _ => Type::Int,
        },
        ExprKind::Channel(query, _) if *query != ChannelQuery::Len => Type::Bool,
        ExprKind::Binary(
            And | Or | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual,
            ..,
        )
        | ExprKind::Unary(UnaryOp::Not, _)
        | ExprKind::Poll(_)
        | ExprKind::At(..)
        | ExprKind::NoProgress => Type::Bool,
        _ => Type::Int,
    }
}
