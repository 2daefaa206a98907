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

    /// The expressions directly within this one, indices included, in the order written.
    pub fn operands(&self) -> Vec<&Self> {
        let mut operands = Vec::new();
        self.for_each_operand(&mut |operand| operands.push(operand));
        operands
    }

    /// This expression and everything in it, in the order written.
    pub fn subexpressions(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            let first = pending.len();
            next.for_each_operand(&mut |operand| pending.push(operand));
            pending[first..].reverse();
            Some(next)
        })
    }

    pub(crate) fn count_parts(&self) -> u64 {
        self.subexpressions().count() as u64
    }
}

impl Action {
    /// The expressions directly within the action, indices included, in the order written.
    pub fn operands(&self) -> Vec<&Expr> {
        let mut operands = Vec::new();
        self.for_each_operand(&mut |operand| operands.push(operand));
        operands
    }
}

/// Defines one walk for shared references and one for mutable ones.
macro_rules! walks {
    ($operands:ident, $walk:ident, $walk_action:ident, $expressions:ident, $iter:ident, $slice:ident $(, $mut:tt)?) => {
        impl Place {
            fn $operands<'a>(&'a $($mut)? self, meet: &mut impl FnMut(&'a $($mut)? Expr)) {
                self.indices.$iter().for_each(meet);
            }
        }

        impl Receive {
            fn $operands<'a>(&'a $($mut)? self, meet: &mut impl FnMut(&'a $($mut)? Expr)) {
                self.channel.$operands(meet);
                for pattern in self.patterns.$iter() {
                    match pattern {
                        Pattern::Equal(value) => meet(value),
                        Pattern::Bind(place) => place.$operands(meet),
                        Pattern::Ignore => {}
                    }
                }
            }
        }

        impl Expr {
            /// Meets the expressions directly within this one, indices included, in the order written.
            pub fn $operands<'a>(&'a $($mut)? self, meet: &mut impl FnMut(&'a $($mut)? Expr)) {
                use ExprKind::*;
                match &$($mut)? self.kind {
                    Number(_) | Symbol(..) | Pid | ProcessCount | Last | Timeout | NoProgress => {}
                    Read(place) | Channel(_, place) => place.$operands(meet),
                    Unary(_, operand) | Enabled(operand) | PcValue(operand) | Priority(operand) => meet(operand),
                    Binary(_, left, right) => [left, right].into_iter().for_each(|side| meet(side)),
                    Conditional(parts) => parts.$iter().for_each(meet),
                    Poll(receive) => receive.$operands(meet),
                    At(remote, _) => remote.pid.$iter().for_each(|pid| meet(pid)),
                    RemoteRead(remote, place) => {
                        remote.pid.$iter().for_each(|pid| meet(pid));
                        place.$operands(meet);
                    }
                }
            }

            /// Meets this expression, then each one within it.
            pub fn $walk(&$($mut)? self, visitor: &mut impl FnMut(&$($mut)? Expr)) {
                visitor(self);
                self.$operands(&mut |operand| operand.$walk(visitor));
            }
        }

        impl Action {
            /// Meets the expressions directly within the action, indices included.
            pub fn $operands<'a>(&'a $($mut)? self, meet: &mut impl FnMut(&'a $($mut)? Expr)) {
                use Action::*;
                match self {
                    Skip | Else | DStep | Exit => {}
                    Condition(value) | Discard(value) | Assert(value) => meet(value),
                    Assign(place, value) => {
                        place.$operands(meet);
                        meet(value);
                    }
                    Initialise(_, values) | Print { arguments: values, .. } => values.$iter().for_each(meet),
                    Send { channel, values, .. } => {
                        channel.$operands(meet);
                        values.$iter().for_each(meet);
                    }
                    Receive { receive, .. } | Event { pattern: receive, .. } => receive.$operands(meet),
                    Run { arguments, result, .. } => {
                        arguments.$iter().for_each(&mut *meet);
                        result.$iter().for_each(|place| place.$operands(meet));
                    }
                    SetPriority { pid, value } => [pid, value].into_iter().for_each(meet),
                }
            }

            /// Meets every expression in the action, at any depth.
            pub fn $walk_action(&$($mut)? self, visitor: &mut impl FnMut(&$($mut)? Expr)) {
                self.$operands(&mut |operand| operand.$walk(visitor));
            }
        }

        impl Question {
            pub fn $expressions(&$($mut)? self) -> &$($mut)? [Expr] {
                match self {
                    Self::Ltl { propositions, .. } => propositions,
                    Self::Invariant(expr) | Self::Reach(expr) => std::slice::$slice(expr),
                }
            }
        }
    };
}

walks!(
    for_each_operand,
    visit,
    visit_expressions,
    expressions,
    iter,
    from_ref
);
walks!(
    for_each_operand_mut,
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
            .flat_map(|it| {
                let parts = it.parts.iter_mut().map(|part| &mut part.question);
                parts.chain([&mut it.question])
            })
            .flat_map(|question| question.expressions_mut());
        initial_values
            .chain(provided)
            .chain(asked)
            .for_each(|expr| expr.change(change));
        self.transitions
            .iter_mut()
            .for_each(|transition| transition.action.change_expressions(change));
    }
}
