//! Making and walking expressions.

use super::{Action, BinaryOp, Expr, ExprKind, Initial, Model, Pattern, Place, Question, Receive};
use pml_source::Span;

impl Expr {
    pub(crate) fn number(value: i32, span: Span) -> Self {
        Self {
            kind: ExprKind::Number(value),
            span,
        }
    }

    pub(crate) fn read(place: Place) -> Self {
        Self {
            span: place.span,
            kind: ExprKind::Read(place),
        }
    }

    pub(crate) fn binary(operator: BinaryOp, left: Self, right: Self, span: Span) -> Self {
        Self {
            kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)),
            span,
        }
    }

    pub(crate) fn count_parts(&self) -> u64 {
        let mut count = 0;
        self.visit(&mut |_| count += 1);
        count
    }
}

/// Defines one walk for shared references and one for mutable ones.
macro_rules! walks {
    ($walk:ident, $walk_action:ident, $expressions:ident, $iter:ident, $slice:ident $(, $mut:tt)?) => {
        impl Place {
            fn $walk(&$($mut)? self, visitor: &mut impl FnMut(&$($mut)? Expr)) {
                self.indices.$iter().for_each(|index| index.$walk(visitor));
            }
        }

        impl Receive {
            fn $walk(&$($mut)? self, visitor: &mut impl FnMut(&$($mut)? Expr)) {
                self.channel.$walk(visitor);
                for pattern in self.patterns.$iter() {
                    match pattern {
                        Pattern::Equal(value) => value.$walk(visitor),
                        Pattern::Bind(place) => place.$walk(visitor),
                        Pattern::Ignore => {}
                    }
                }
            }
        }

        impl Expr {
            /// Meets this expression, then each one within it, indices included.
            pub fn $walk(&$($mut)? self, visitor: &mut impl FnMut(&$($mut)? Expr)) {
                use ExprKind::*;
                visitor(self);
                match &$($mut)? self.kind {
                    Number(_) | Symbol(..) | Pid | ProcessCount | Last | Timeout | NoProgress => {}
                    Read(place) | Channel(_, place) => place.$walk(visitor),
                    Unary(_, operand) | Enabled(operand) | PcValue(operand) | Priority(operand) => operand.$walk(visitor),
                    Binary(_, left, right) => [left, right].into_iter().for_each(|side| side.$walk(visitor)),
                    Conditional(parts) => parts.$iter().for_each(|part| part.$walk(visitor)),
                    Poll(receive) => receive.$walk(visitor),
                    At(remote, _) => remote.pid.$iter().for_each(|pid| pid.$walk(visitor)),
                    RemoteRead(remote, place) => {
                        remote.pid.$iter().for_each(|pid| pid.$walk(visitor));
                        place.$walk(visitor);
                    }
                }
            }
        }

        impl Action {
            /// Meets every expression in the action, at any depth.
            pub fn $walk_action(&$($mut)? self, visitor: &mut impl FnMut(&$($mut)? Expr)) {
                use Action::*;
                match self {
                    Skip | Else | DStep | Exit => {}
                    Condition(value) | Discard(value) | Assert(value) => value.$walk(visitor),
                    Assign(place, value) => {
                        place.$walk(visitor);
                        value.$walk(visitor);
                    }
                    Initialise(_, values) | Print { arguments: values, .. } => values.$iter().for_each(|value| value.$walk(visitor)),
                    Send { channel, values, .. } => {
                        channel.$walk(visitor);
                        values.$iter().for_each(|value| value.$walk(visitor));
                    }
                    Receive { receive, .. } | Event { pattern: receive, .. } => receive.$walk(visitor),
                    Run { arguments, result, .. } => {
                        arguments.$iter().for_each(|value| value.$walk(visitor));
                        result.$iter().for_each(|place| place.$walk(visitor));
                    }
                    SetPriority { pid, value } => [pid, value].into_iter().for_each(|each| each.$walk(visitor)),
                }
            }
        }

        impl Question {
            pub(crate) fn $expressions(&$($mut)? self) -> &$($mut)? [Expr] {
                match self {
                    Self::Ltl { propositions, .. } => propositions,
                    Self::Invariant(expr) | Self::Reach(expr) => std::slice::$slice(expr),
                }
            }
        }
    };
}

walks!(visit, visit_expressions, expressions, iter, from_ref);
walks!(
    change,
    change_expressions,
    expressions_mut,
    iter_mut,
    from_mut,
    mut
);

impl ExprKind {
    /// The places that it holds directly.
    pub(crate) fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let (place, patterns) = match self {
            Self::Read(place) | Self::Channel(_, place) | Self::RemoteRead(_, place) => {
                (Some(place), &mut [][..])
            }
            Self::Poll(receive) => (Some(&mut receive.channel), &mut receive.patterns[..]),
            _ => (None, &mut [][..]),
        };
        let bound = patterns.iter_mut().filter_map(|pattern| {
            if let Pattern::Bind(place) = pattern {
                Some(place)
            } else {
                None
            }
        });
        place.into_iter().chain(bound)
    }
}

impl Model {
    /// Meets every expression of the model, at any depth.
    pub(crate) fn change_expressions(&mut self, change: &mut impl FnMut(&mut Expr)) {
        let initial_values =
            self.variables
                .iter_mut()
                .flat_map(|variable| match &mut variable.initial {
                    Initial::Values(values) => &mut values[..],
                    _ => &mut [],
                });
        let provided = self
            .proctypes
            .iter_mut()
            .flat_map(|proctype| &mut proctype.provided);
        let asked = self
            .properties
            .iter_mut()
            .flat_map(|property| property.question.expressions_mut());
        initial_values
            .chain(provided)
            .chain(asked)
            .for_each(|expr| expr.change(change));
        self.transitions
            .iter_mut()
            .for_each(|transition| transition.action.change_expressions(change));
    }
}
