//! From what is written to a formula over numbered propositions.

use super::Resolver;
use super::quantifiers::joined;
use crate::{BinaryOp, Expr, ExprKind, Question, UnaryOp};
use pml_ltl::Formula;
use pml_source::{Sources, Span};
use pml_syntax::ast::{self, Connective, ExprKind as Written, TemporalOp};
use pml_syntax::one_line;
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Propositions {
    list: Vec<Expr>,
    numbers: FxHashMap<String, usize>,
    has_mistake: bool,
    /// Whether a quantifier may have left constants in the formula.
    is_expanded: bool,
}

impl Resolver<'_> {
    pub(super) fn ltl(&mut self, written: &ast::Expr) -> Option<Question> {
        let mut found = Propositions {
            is_expanded: self.quantifiers.is_expanding(),
            ..Propositions::default()
        };
        let mut formula = self.formula(written, &mut found);
        let mut propositions = found.list;
        if found.is_expanded {
            formula.fold_constants();
            let kept = formula.renumber();
            propositions = kept
                .into_iter()
                .map(|it| propositions[it].clone())
                .collect();
        }
        (!found.has_mistake).then_some(Question::Ltl {
            formula,
            propositions,
        })
    }

    fn formula(&mut self, written: &ast::Expr, found: &mut Propositions) -> Formula {
        if let Some(value) = self.quantifiers.omitted(written) {
            return Formula::Constant(value);
        }
        let formula = connected(written, false, |operand| self.formula(operand, found));
        formula
            .or_else(|| self.operand(written, found))
            .unwrap_or_else(|| {
                found.has_mistake = true;
                Formula::Constant(false)
            })
    }

    /// A quantifier or a proposition.
    fn operand(&mut self, written: &ast::Expr, found: &mut Propositions) -> Option<Formula> {
        if let (Written::Quantified(quantified), true) = (&written.kind, written.is_formula) {
            found.is_expanded = true;
            let instances = self.instances(written, quantified, |this, _| {
                Some(this.formula(&quantified.body, found)).filter(|_| !found.has_mistake)
            })?;
            let join = if quantified.is_universal {
                Formula::And
            } else {
                Formula::Or
            };
            let whole = joined(instances, &|left: Formula, right: Formula| {
                join(left.into(), right.into())
            });
            return Some(whole.unwrap_or(Formula::Constant(quantified.is_universal)));
        }
        let proposition = self.expression(written)?;
        if let ExprKind::Number(value) = proposition.kind {
            return Some(Formula::Constant(value != 0));
        }
        let number = found
            .numbers
            .entry(identity(&proposition))
            .or_insert_with(|| {
                found.list.push(proposition);
                found.list.len() - 1
            });
        Some(Formula::Proposition(*number))
    }
}

/// A text that two expressions share if they differ only in where they were written.
fn identity(expr: &Expr) -> String {
    let mut copy = expr.clone();
    copy.change(&mut |part| {
        part.span = Span::default();
        part.kind
            .places_mut()
            .for_each(|place| place.span = Span::default());
    });
    format!("{copy:?}")
}

/// A formula about no model, and the text of each proposition.
pub(crate) fn free_formula(written: &ast::Expr, sources: &Sources) -> (Formula, Vec<String>) {
    fn free(written: &ast::Expr, number: &mut dyn FnMut(&ast::Expr) -> usize) -> Formula {
        connected(written, true, |operand| free(operand, number))
            .unwrap_or_else(|| Formula::Proposition(number(written)))
    }
    let (mut texts, mut numbers) = (Vec::new(), FxHashMap::default());
    let formula = free(written, &mut |part| {
        let text = one_line(sources.excerpt(part.bare_span));
        *numbers.entry(text.replace(' ', "")).or_insert_with(|| {
            texts.push(text);
            texts.len() - 1
        })
    });
    (formula, texts)
}

/// None unless it is a constant, or its outermost operator is a formula's. With `splits_all`, `&&` and
/// `||` are that even where nothing temporal lies below.
fn connected(
    written: &ast::Expr,
    splits_all: bool,
    mut translate: impl FnMut(&ast::Expr) -> Formula,
) -> Option<Formula> {
    let mut part = |operand| Box::new(translate(operand));
    Some(match &written.kind {
        Written::Number(value) => Formula::Constant(*value != 0),
        Written::Unary(UnaryOp::Not, operand) => Formula::Not(part(operand)),
        Written::Temporal(TemporalOp::Always, operand) => Formula::Always(part(operand)),
        Written::Temporal(TemporalOp::Eventually, operand) => Formula::Eventually(part(operand)),
        Written::Temporal(TemporalOp::Next, operand) => Formula::Next(part(operand)),
        Written::Binary(operator @ (BinaryOp::And | BinaryOp::Or), operands)
            if splits_all || written.is_formula =>
        {
            let make = if *operator == BinaryOp::And {
                Formula::And
            } else {
                Formula::Or
            };
            make(part(&operands[0]), part(&operands[1]))
        }
        Written::Connective(connective, operands) => {
            let make = match connective {
                Connective::Implies => Formula::Implies,
                Connective::Equivalent => Formula::Equivalent,
                Connective::Until => Formula::Until,
                Connective::WeakUntil => Formula::WeakUntil,
                Connective::Release => Formula::Release,
            };
            make(part(&operands[0]), part(&operands[1]))
        }
        _ => return None,
    })
}
