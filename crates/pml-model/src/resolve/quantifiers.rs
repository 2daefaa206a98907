//! `forall` and `exists`, which are written out for each value, and the parts that they make of a property.
//!
//! A part is the property resolved once more, with some quantifiers *pinned* to one value each.

use super::Resolver;
use super::names::Binding;
use crate::{BinaryOp, Expr, ExprKind, Part, Question, Type, UnaryOp, VariableId};
use pml_source::{Diagnostic, Span};
use pml_syntax::ast::{self, Connective, ExprKind as Written, Quantified, TemporalOp};
use pml_syntax::{NameKind, limits};
use std::ops::RangeInclusive;

/// The most operands that are joined in a row. Longer rows are grouped, which keeps trees low.
const ROW: usize = 16;

#[derive(Default)]
pub(super) struct State {
    /// How many quantifiers are around what is being resolved.
    pub depth: usize,
    pins: Pins,
    /// The terms that have been written out, for all properties.
    terms: usize,
}

#[derive(Clone)]
enum Pin {
    /// A quantifier takes only this value. The name is its variable's.
    Value(String, i32),
    /// An operand is another part's business, and stands for this constant.
    Omitted(bool),
}

/// Each with the address of its expression.
type Pins = Vec<(*const ast::Expr, Pin)>;

impl State {
    fn pin(&self, written: &ast::Expr) -> Option<&Pin> {
        let pinned = self.pins.iter().find(|it| std::ptr::eq(it.0, written));
        pinned.map(|it| &it.1)
    }

    pub fn omitted(&self, written: &ast::Expr) -> Option<bool> {
        match self.pin(written)? {
            &Pin::Omitted(value) => Some(value),
            Pin::Value(..) => None,
        }
    }

    /// Whether constants may stand where the author wrote none.
    pub fn is_expanding(&self) -> bool {
        self.depth > 0 || !self.pins.is_empty()
    }
}

impl Resolver<'_> {
    /// None once too many terms have been written out.
    pub(super) fn count_term(&mut self, span: Span) -> Option<()> {
        self.quantifiers.terms += 1;
        if self.quantifiers.terms == limits::QUANTIFIED_TERMS + 1 {
            let limit = format!("{} terms", limits::QUANTIFIED_TERMS);
            self.errors.push(limits::exceeded(
                span,
                "the quantifiers expand to too much",
                limit,
            ));
        }
        (self.quantifiers.terms <= limits::QUANTIFIED_TERMS).then_some(())
    }

    /// Resolves the body for each value. `written` is the whole of `quantified`.
    pub(super) fn instances<T>(
        &mut self,
        written: &ast::Expr,
        quantified: &Quantified,
        mut resolve: impl FnMut(&mut Self, i32) -> Option<T>,
    ) -> Option<Vec<T>> {
        if self.quantifiers.depth == limits::QUANTIFIER_DEPTH {
            return self.refuse(limits::exceeded(
                written.span,
                "too many quantifiers are nested",
                limits::QUANTIFIER_DEPTH,
            ));
        }
        let values = match self.quantifiers.pin(written) {
            Some(&Pin::Value(_, value)) => value..=value,
            _ => self.values_of(quantified)?,
        };
        let variable = quantified.variable;
        self.index_name(NameKind::Parameter, variable, |_| ());
        self.quantifiers.depth += 1;
        let instances = values.map(|value| {
            self.count_term(written.span)?;
            self.shadowing(variable, Binding::Quantified(value), |this| {
                resolve(this, value)
            })
        });
        let instances = instances.collect();
        self.quantifiers.depth -= 1;
        instances
    }

    fn values_of(&mut self, quantified: &Quantified) -> Option<RangeInclusive<i32>> {
        let [from, to] = quantified.bounds.each_ref().map(|bound| {
            let resolved = self.expression(bound)?;
            self.constant(&resolved, "a quantifier's bound")
        });
        let (from, to) = from.zip(to)?;
        // An inner range may well be empty for some outer values.
        if from > to && self.quantifiers.depth == 0 {
            let message = format!(
                "`{}` takes no value from {from} to {to}",
                self.text(quantified.variable)
            );
            self.warnings
                .push(Diagnostic::warning("vacuous", message).at(quantified.variable.span));
        }
        Some(from..=to)
    }

    /// The value of a quantifier that is about one state.
    pub(super) fn quantified_value(
        &mut self,
        written: &ast::Expr,
        quantified: &Quantified,
    ) -> Option<Expr> {
        let (span, neutral) = (written.span, i32::from(quantified.is_universal));
        let operator = if quantified.is_universal {
            BinaryOp::And
        } else {
            BinaryOp::Or
        };
        let instances = self.instances(written, quantified, |this, _| {
            this.expression(&quantified.body)
        })?;
        let whole = joined(instances, &|left: Expr, right: Expr| {
            self.folded(Expr {
                kind: ExprKind::Binary(operator, left.into(), right.into()),
                span,
            })
        });
        Some(whole.map_or(Expr::number(neutral, span), |it| self.truth(it)))
    }

    /// Works out what the values of quantifiers decide, as in `i != j && ...`. The operands are folded.
    pub(super) fn folded(&self, expr: Expr) -> Expr {
        let number = |it: &Expr| match it.kind {
            ExprKind::Number(value) => Some(value),
            _ => None,
        };
        let (span, operands) = (expr.span, expr.operands());
        if !operands.is_empty()
            && operands.into_iter().all(|it| number(it).is_some())
            && let Some(value) = expr.constant()
        {
            return Expr::number(value, span);
        }
        let ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) = expr.kind
        else {
            return expr;
        };
        let is_neutral =
            |it: &Expr| number(it).map(|value| (value != 0) == (operator == BinaryOp::And));
        match (is_neutral(&left), is_neutral(&right)) {
            (Some(false), _) => self.truth(*left),
            (Some(true), _) => self.truth(*right),
            (_, Some(true)) => self.truth(*left),
            _ => Expr {
                kind: ExprKind::Binary(operator, left, right),
                span,
            },
        }
    }

    /// 1 if it is true, and else 0.
    fn truth(&self, expr: Expr) -> Expr {
        let span = expr.span;
        let is_bit =
            |variable: VariableId| matches!(self.model[variable].ty, Type::Bit | Type::Bool);
        match &expr.kind {
            &ExprKind::Number(value) => Expr::number((value != 0).into(), span),
            ExprKind::Read(place) if is_bit(place.variable) => expr,
            ExprKind::Binary(operator, ..)
                if operator.compares() || matches!(operator, BinaryOp::And | BinaryOp::Or) =>
            {
                expr
            }
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::At(..) | ExprKind::Poll(_) => expr,
            _ => Expr {
                kind: ExprKind::Binary(
                    BinaryOp::NotEqual,
                    expr.into(),
                    Expr::number(0, span).into(),
                ),
                span,
            },
        }
    }

    /// `whole` is what `written` was resolved to.
    pub(super) fn parts(&mut self, written: &ast::Expr, whole: &Question) -> Vec<Part> {
        let all = self.split(written, !matches!(whole, Question::Reach(_)));
        let parts = all
            .into_iter()
            .flatten()
            .filter(|it| !it.is_empty())
            .map_while(|pins| {
                let bindings = pins.iter().filter_map(|(_, pin)| match pin {
                    Pin::Value(name, value) => Some((name.clone(), *value)),
                    Pin::Omitted(_) => None,
                });
                let bindings = bindings.collect();
                self.quantifiers.pins = pins;
                let question = match whole {
                    Question::Ltl { .. } => self.ltl(written),
                    Question::Invariant(_) => self.expression(written).map(Question::Invariant),
                    Question::Reach(_) => self.expression(written).map(Question::Reach),
                };
                self.quantifiers.pins.clear();
                Some(Part {
                    bindings,
                    question: question?,
                })
            });
        let is_true = |it: &Part| {
            matches!(
                it.question,
                Question::Ltl {
                    formula: pml_ltl::Formula::Constant(true),
                    ..
                }
            )
        };
        parts.filter(|it| !is_true(it)).collect()
    }

    /// The pins of parts whose conjunction it is, or else whose disjunction. With no quantifier to pin,
    /// that is one part with no pins. None after an error.
    fn split(&mut self, written: &ast::Expr, is_conjunction: bool) -> Option<Vec<Pins>> {
        let is_whole = |all: &[Pins]| matches!(all, [only] if only.is_empty());
        let with = |pin: (*const ast::Expr, Pin), all: Vec<Pins>| {
            all.into_iter()
                .map(move |pins| [vec![pin.clone()], pins].concat())
        };
        let (joining, lasting) = match is_conjunction {
            true => (BinaryOp::And, TemporalOp::Always),
            false => (BinaryOp::Or, TemporalOp::Eventually),
        };
        // Of an operator that distributes over the parts of either operand, with the left one's sense.
        let ([left, right], left_is_conjunction) = match &written.kind {
            Written::Quantified(quantified) if quantified.is_universal == is_conjunction => {
                let name = self.text(quantified.variable);
                let all = self.instances(written, quantified, |this, value| {
                    let pin = (written as _, Pin::Value(name.into(), value));
                    Some(with(pin, this.split(&quantified.body, is_conjunction)?))
                });
                return Some(all?.into_iter().flatten().collect());
            }
            Written::Unary(UnaryOp::Not, operand) => return self.split(operand, !is_conjunction),
            Written::Temporal(operator, operand)
                if [lasting, TemporalOp::Next].contains(operator) =>
            {
                return self.split(operand, is_conjunction);
            }
            Written::Binary(operator, operands) if *operator == joining => {
                let [left, right] = &**operands;
                let (of_left, of_right) = (
                    self.split(left, is_conjunction)?,
                    self.split(right, is_conjunction)?,
                );
                if is_whole(&of_left) && is_whole(&of_right) {
                    return Some(of_left);
                }
                let without =
                    |other: &ast::Expr, all| with((other as _, Pin::Omitted(is_conjunction)), all);
                return Some(
                    without(right, of_left)
                        .chain(without(left, of_right))
                        .collect(),
                );
            }
            Written::Binary(BinaryOp::And | BinaryOp::Or, operands) => {
                (&**operands, is_conjunction)
            }
            Written::Connective(Connective::Implies, operands) if is_conjunction => {
                (&**operands, false)
            }
            _ => return Some(vec![Pins::new()]),
        };
        match self.split(right, is_conjunction)? {
            all if is_whole(&all) => self.split(left, left_is_conjunction),
            all => Some(all),
        }
    }
}

/// None if there are no operands.
pub(super) fn joined<T>(mut operands: Vec<T>, join: &impl Fn(T, T) -> T) -> Option<T> {
    while operands.len() > 1 {
        let mut rest = operands.into_iter();
        operands = std::iter::from_fn(|| rest.by_ref().take(ROW).reduce(join)).collect();
    }
    operands.pop()
}
