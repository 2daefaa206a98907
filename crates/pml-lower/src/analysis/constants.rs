//! What an expression must be for one instance, given its pid and the plan's constants.

use crate::{ChannelLayout, Layout, Setup, layout::Actor};
use pml_ir::Operator;

use pml_model::{Action, BinaryOp, Expr, ExprKind, Model, Place, UnaryOp};

#[derive(Clone, Copy)]
pub(crate) struct Constants<'a, 'm> {
    pub model: &'m Model,
    pub layout: &'a Layout<'m>,
    pub actor: Option<Actor>,
}

/// None for `&&` and `||`, which are branches.
pub(crate) fn operator(op: BinaryOp) -> Option<Operator> {
    Some(match op {
        BinaryOp::Add => Operator::Add,
        BinaryOp::Subtract => Operator::Subtract,
        BinaryOp::Multiply => Operator::Multiply,
        BinaryOp::Divide => Operator::Divide,
        BinaryOp::Remainder => Operator::Remainder,
        BinaryOp::ShiftLeft => Operator::ShiftLeft,
        BinaryOp::ShiftRight => Operator::ShiftRight,
        BinaryOp::BitAnd => Operator::And,
        BinaryOp::BitOr => Operator::Or,
        BinaryOp::BitXor => Operator::Xor,
        BinaryOp::Equal => Operator::Equal,
        BinaryOp::NotEqual => Operator::NotEqual,
        BinaryOp::Less => Operator::Less,
        BinaryOp::LessOrEqual => Operator::LessOrEqual,
        BinaryOp::Greater => Operator::Greater,
        BinaryOp::GreaterOrEqual => Operator::GreaterOrEqual,
        BinaryOp::And | BinaryOp::Or => return None,
    })
}

/// The value of an expression, if `leaf` knows those of the parts that are not arithmetic.
pub(super) fn fold(expression: &Expr, leaf: &impl Fn(&Expr) -> Option<i32>) -> Option<i32> {
    let value = |part| fold(part, leaf);
    match &expression.kind {
        &ExprKind::Number(value) | &ExprKind::Symbol(_, value) => Some(value),
        ExprKind::Unary(UnaryOp::Negate, inner) => Operator::Subtract.apply(0, value(inner)?),
        ExprKind::Binary(op, left, right) => operator(*op)?.apply(value(left)?, value(right)?),
        ExprKind::Conditional(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }]),
        _ => leaf(expression),
    }
}

/// Whether the action is a `printf` with no possible run-time error, given what `value` knows.
/// `has_channel` says whether a place surely names one.
pub(super) fn only_prints(
    model: &Model,
    action: &Action,
    value: impl Fn(&Expr) -> Option<i32>,
    has_channel: impl Fn(&Place) -> bool,
) -> bool {
    let Action::Print { arguments, .. } = action else {
        return false;
    };
    let is_in_range = |place: &Place| {
        let mut indices = model[place.variable].dimensions().zip(&place.indices);
        indices.all(|(length, index)| value(index).is_some_and(|index| (index as u32) < length))
    };
    arguments
        .iter()
        .flat_map(Expr::subexpressions)
        .all(|part| match &part.kind {
            ExprKind::Read(place) | ExprKind::RemoteRead(_, place) => is_in_range(place),
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                value(divisor).is_some_and(|it| it != 0)
            }
            ExprKind::Channel(_, place) => is_in_range(place) && has_channel(place),
            kind => !matches!(kind, ExprKind::Poll(_)),
        })
}

impl<'a, 'm> Constants<'a, 'm> {
    pub fn value(self, expression: &Expr) -> Option<i32> {
        fold(expression, &|leaf| match &leaf.kind {
            ExprKind::Pid => self
                .actor
                .filter(|it| !self.layout.is_pooled(it.pid))
                .map(|it| it.pid.0.into()),
            ExprKind::Read(place) => {
                Some(self.layout.known(self.actor, place.variable)?[self.element(place)? as usize])
            }
            _ => None,
        })
    }

    /// Whether the statement is a `printf` that nothing can observe, and so counts as `skip`.
    pub fn is_silent(self, setup: &Setup, action: &Action) -> bool {
        let is_global = |&id: &i32| {
            self.layout
                .channels
                .iter()
                .any(|it| it.id as i32 == id && it.owner.is_none())
        };
        let has_channel = |place: &Place| {
            self.channel_ids(place)
                .is_some_and(|ids| ids.iter().all(is_global))
        };
        setup.ignores_prints() && only_prints(self.model, action, |it| self.value(it), has_channel)
    }

    /// None if it varies, or is out of range.
    pub fn element(self, place: &Place) -> Option<u32> {
        self.model[place.variable]
            .dimensions()
            .zip(&place.indices)
            .try_fold(0, |element, (length, index)| {
                let index = u32::try_from(self.value(index)?)
                    .ok()
                    .filter(|&index| index < length)?;
                Some(element * length + index)
            })
    }

    /// The ids that a channel variable may hold, if they are known.
    pub fn channel_ids(self, place: &Place) -> Option<&'a [i32]> {
        let values = self.layout.known(self.actor, place.variable)?;
        Some(
            self.element(place)
                .map_or(values, |element| &values[element as usize..][..1]),
        )
    }

    /// Every channel that `place` may name.
    pub fn channels(
        self,
        place: &Place,
    ) -> impl Iterator<Item = &'a ChannelLayout<'m>> + Clone + use<'a, 'm> {
        let (layout, variable) = (self.layout, place.variable);
        let own = self
            .actor
            .and_then(|actor| layout.instance(actor).declared.get(&variable));
        let (ids, all) = (self.channel_ids(place), &layout.channels[..]);

        let in_pool = |id: &i32| {
            layout
                .pool
                .is_some_and(|pool| *id as u32 > pool.channels_before)
        };
        let near = match (ids, own) {
            (Some(&[id]), _) if !in_pool(&id) => layout.channels_in(id as u32..id as u32 + 1),
            (None, Some(own)) => layout.channels_in(own.clone()),
            _ => all,
        };
        let aliases = layout
            .aliases
            .as_ref()
            .filter(|_| ids.is_none())
            .map(|it| it.may_name(variable));
        near.iter().filter(move |it| match ids {
            Some(ids) if it.is_pooled() => ids.iter().any(in_pool),
            Some(ids) => ids.contains(&(it.id as i32)),
            None => aliases
                .as_ref()
                .is_none_or(|may_name| may_name(it.declared.0)),
        })
    }
}
