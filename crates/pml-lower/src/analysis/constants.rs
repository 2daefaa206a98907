//! What an expression must be for one instance, given its pid and the plan's constants.

use crate::{ChannelLayout, Layout, layout::Actor};
use pml_ir::Operator;
use pml_model::{BinaryOp, Expr, ExprKind, Model, Place, UnaryOp};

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

impl<'a, 'm> Constants<'a, 'm> {
    pub fn value(self, expression: &Expr) -> Option<i32> {
        match &expression.kind {
            &ExprKind::Number(value) | &ExprKind::Symbol(_, value) => Some(value),
            ExprKind::Pid => self.actor.map(|actor| actor.pid.0.into()),
            ExprKind::Read(place) => {
                Some(self.layout.known(self.actor, place.variable)?[self.element(place)? as usize])
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => {
                Operator::Subtract.apply(0, self.value(inner)?)
            }
            ExprKind::Binary(op, left, right) => {
                operator(*op)?.apply(self.value(left)?, self.value(right)?)
            }
            ExprKind::Conditional(parts) => {
                self.value(&parts[if self.value(&parts[0])? != 0 { 1 } else { 2 }])
            }
            _ => None,
        }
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
        let (ids, all) = (self.channel_ids(place), &self.layout.channels[..]);
        let near = match ids {
            Some(&[id]) => {
                &all[all.partition_point(|it| (it.id as i32) < id)
                    ..all.partition_point(|it| it.id as i32 <= id)]
            }
            _ => all,
        };
        // A process never sees the channels of another instance of its own pid.
        let rival = move |(pid, instance)| {
            self.actor
                .is_some_and(|actor| actor.pid == pid && actor.instance != instance)
        };
        near.iter().filter(move |it| {
            ids.is_none_or(|ids| ids.contains(&(it.id as i32))) && !it.owner.is_some_and(rival)
        })
    }
}
