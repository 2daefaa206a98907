//! The premises of a formula: `p` in `p -> q`, or in `!p || q`, where that is asked to be true.

use pml_ltl::Formula::{self, *};
use pml_model::{BinaryOp, Expr, ExprKind, UnaryOp};

pub enum Premise<'a> {
    /// With the propositions that it numbers.
    Formula(&'a Formula, &'a [Expr]),
    /// Inside a proposition, or an invariant.
    Condition(&'a Expr),
}

/// Where in a formula a part stands.
#[derive(Clone, Copy)]
struct Position {
    is_positive: bool,
    /// No temporal operator is around it, so it is asked only of the start of a run.
    is_initial: bool,
}

/// From left to right, each with whether it is asked only of the start of a run.
pub fn of_formula<'a>(formula: &'a Formula, propositions: &'a [Expr]) -> Vec<(Premise<'a>, bool)> {
    let top = Position {
        is_positive: true,
        is_initial: true,
    };
    let (mut premises, mut pending) = (Vec::new(), vec![(formula, top)]);
    while let Some((part, at)) = pending.pop() {
        let negated = Position {
            is_positive: !at.is_positive,
            ..at
        };
        if at.is_positive {
            let found = match part {
                Implies(premise, _) => vec![Premise::Formula(premise, propositions)],
                Or(a, b) | Or(b, a) if let (Not(premise), false) = (&**a, b.is_temporal_free()) => {
                    vec![Premise::Formula(premise, propositions)]
                }
                Proposition(number) => of_condition(&propositions[*number]),
                _ => Vec::new(),
            };
            premises.extend(found.into_iter().map(|premise| (premise, at.is_initial)));
        }
        match part {
            Not(a) => pending.push((a, negated)),
            Implies(a, b) => pending.extend([(&**b, at), (a, negated)]),
            And(a, b) | Or(a, b) => pending.extend([(&**b, at), (a, at)]),
            // Each side is in both positions at once.
            Equivalent(..) => {}
            _ => {
                let later = Position {
                    is_initial: false,
                    ..at
                };
                pending.extend(part.operands().rev().map(|operand| (operand, later)));
            }
        }
    }
    premises
}

pub fn of_condition(condition: &Expr) -> Vec<Premise<'_>> {
    let (mut premises, mut pending) = (Vec::new(), vec![condition]);
    while let Some(part) = pending.pop() {
        if let ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) = &part.kind
        {
            if let (BinaryOp::Or, ExprKind::Unary(UnaryOp::Not, premise)) = (operator, &left.kind) {
                premises.push(Premise::Condition(premise));
            }
            pending.extend([&**right, left]);
        }
    }
    premises
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn premises_are_in_positive_position() {
        for (text, expected) in [
            ("[] (a && !b -> <> c)", "a && !b"),
            ("[] (a -> b -> c) && <> (d -> e)", "a -> b, d"),
            ("[] (a -> (b -> c))", "a, b"),
            ("[] <> a -> [] (b -> <> c)", "[] <> a at the start, b"),
            ("[] (a -> b) -> c", "[] (a -> b) at the start"),
            ("[] (!a || <> b) && [] (<> c || !d)", "a, d"),
            ("! [] (a -> b)", ""),
            ("! <> ! (a -> b)", "a"),
            ("(a -> b) <-> c", ""),
        ] {
            let (formula, names, _) =
                pml_model::parse_formula(text).unwrap_or_else(|why| panic!("{why}"));
            let unused = Expr {
                kind: ExprKind::Number(1),
                span: Default::default(),
            };
            let propositions = vec![unused; names.len()];
            let shown =
                of_formula(&formula, &propositions)
                    .into_iter()
                    .map(|(premise, is_initial)| {
                        let Premise::Formula(premise, _) = premise else {
                            panic!("no proposition has a premise");
                        };
                        premise.show(&|number| names[number].clone())
                            + if is_initial { " at the start" } else { "" }
                    });
            assert_eq!(shown.collect::<Vec<_>>().join(", "), expected, "{text}");
        }
    }
}
