//! `ltl` blocks and questions from the command line.

use super::Resolver;
use crate::{BinaryOp, Expr, Property, PropertyId, Question, UnaryOp};
use pml_ltl::Formula;
use pml_source::{Diagnostic, Sources, Span, closest};
use pml_syntax::ast::{self, Connective, ExprKind as Written, Item, TemporalOp};
use pml_syntax::{NameKind, Symbol, Symbols, defined_twice, one_line};
use rustc_hash::FxHashMap;

pub(crate) enum Asked {
    /// By its position among the `ltl` blocks.
    Block(usize),
    Ltl(ast::Expr),
    Invariant(ast::Expr),
    Reach(ast::Expr),
    Goal(String, ast::Expr),
    Constraint(ast::Expr),
    /// It comes last, and is no query.
    Watch(ast::Expr),
}

fn blocks(items: &[Item]) -> impl Iterator<Item = (Option<ast::Name>, &ast::Expr, Span)> {
    items.iter().filter_map(|item| match item {
        Item::Ltl {
            name,
            formula,
            span,
        } => Some((*name, formula, *span)),
        _ => None,
    })
}

pub(crate) fn block_names(items: &[Item], symbols: &Symbols) -> Vec<String> {
    let mut unnamed = (0..).map(|number| format!("ltl_{number}"));
    blocks(items)
        .filter_map(|(name, ..)| {
            name.map(|name| symbols[name.symbol].into())
                .or_else(|| unnamed.next())
        })
        .collect()
}

impl Resolver<'_> {
    /// Adds the blocks, then the other questions. Gives the property of each of `asked`.
    pub(super) fn properties(&mut self, items: &[Item], asked: &[Asked]) -> Vec<PropertyId> {
        let names = block_names(items, self.reader.symbols());
        let mut defined = FxHashMap::default();
        let mut ids = Vec::new();
        for (name, (written, formula, span)) in names.iter().zip(blocks(items)) {
            self.index_block(NameKind::Property, (written, name), span, span);
            if let Some(first) = defined.insert(name, span) {
                self.errors
                    .push(defined_twice(&format!("the formula `{name}`"), span, first));
            }
            let question = self.ltl(formula);
            ids.push(question.map(|question| self.add_property(name.clone(), span, question)));
        }
        let mut counts = FxHashMap::default();
        let queries = asked.iter().filter_map(|asked| {
            let (kind, written, question) = match asked {
                Asked::Block(block) => return ids[*block],
                Asked::Goal(name, written) => return self.goal(name, written),
                Asked::Watch(written) => {
                    self.watch(written);
                    return None;
                }
                Asked::Ltl(written) => ("formula", written, self.asked_ltl(written, &names)),
                Asked::Invariant(written) => (
                    "invariant",
                    written,
                    self.expression(written).map(Question::Invariant),
                ),
                Asked::Constraint(written) => (
                    "constraint",
                    written,
                    self.expression(written).map(Question::Invariant),
                ),
                Asked::Reach(written) => (
                    "reach",
                    written,
                    self.expression(written).map(Question::Reach),
                ),
            };
            let numbers = counts.entry(kind).or_insert(0..);
            let name = numbers
                .map(|number| format!("{kind}_{number}"))
                .find(|name| !names.contains(name))?;
            let span = self.reader.sources().in_body(written.span);
            let id = self.add_property(name, span, question?);
            self.model.properties[id.index()].is_constraint = matches!(asked, Asked::Constraint(_));
            Some(id)
        });
        queries.collect()
    }

    fn goal(&mut self, name: &str, written: &ast::Expr) -> Option<PropertyId> {
        let span = self.reader.sources().in_body(written.span);
        if let Some(first) = self.model.properties.iter().find(|it| it.name == name) {
            return self.refuse(defined_twice(&format!("`{name}`"), span, first.span));
        }
        let question = Question::Reach(self.expression(written)?);
        Some(self.add_property(name.into(), span, question))
    }

    pub(super) fn add_property(
        &mut self,
        name: String,
        span: Span,
        question: Question,
    ) -> PropertyId {
        if self.reader.is_question(self.reader.sources().in_body(span)) {
            self.refuse_captured_names(&question);
        }
        self.model.properties.push(Property {
            name,
            span,
            question,
            is_constraint: false,
        });
        PropertyId(self.model.properties.len() as u32 - 1)
    }

    /// A lone word is meant as the name of a block, unless it is a macro for a temporal formula.
    fn asked_ltl(&mut self, written: &ast::Expr, blocks: &[String]) -> Option<Question> {
        let sources = self.reader.sources();
        let span = sources.in_body(written.span);
        let text = sources.excerpt(span);
        let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !Symbol::keywords().any(|keyword| keyword == text);
        if !is_word {
            return self.ltl(written);
        }
        let is_unknown = matches!(&written.kind, Written::Reference(reference)
            if reference.span == span && self.names.get(reference.path[0].name.symbol).is_none());
        if !is_unknown {
            match self.ltl(written)? {
                Question::Ltl { formula, .. } if formula.is_temporal_free() => {}
                question => return Some(question),
            }
        }
        let meant = closest(text, blocks.iter().map(String::as_str));
        let error = Diagnostic::error(format!("the model has no `ltl` block named `{text}`"))
            .label(
                span,
                meant.map_or_else(String::new, |meant| format!("did you mean `{meant}`?")),
            );
        let listed = match blocks {
            [] => "it has none".into(),
            _ => format!("its blocks are {}", blocks.join(", ")),
        };
        self.refuse(error.help(match blocks {
            _ if !is_unknown => format!(
                "{listed}; to ask whether `{text}` is always true, write `--ltl '[] {text}'`"
            ),
            [] => format!("{listed}; a formula can be given in full, as in `--ltl '[] (x > 0)'`"),
            _ => listed,
        }))
    }

    fn ltl(&mut self, written: &ast::Expr) -> Option<Question> {
        let (mut propositions, mut numbers, mut complete) =
            (Vec::new(), FxHashMap::default(), true);
        let formula = translate(written, false, &mut |part| {
            let Some(proposition) = self.expression(part) else {
                complete = false;
                return 0;
            };
            *numbers.entry(identity(&proposition)).or_insert_with(|| {
                propositions.push(proposition);
                propositions.len() - 1
            })
        });
        complete.then_some(Question::Ltl {
            formula,
            propositions,
        })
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
    let (mut texts, mut numbers) = (Vec::new(), FxHashMap::default());
    let formula = translate(written, true, &mut |part| {
        let text = one_line(sources.excerpt(part.bare_span));
        *numbers.entry(text.replace(' ', "")).or_insert_with(|| {
            texts.push(text);
            texts.len() - 1
        })
    });
    (formula, texts)
}

/// With `splits_all`, `&&` and `||` are the formula's own even where nothing temporal lies below.
fn translate(
    written: &ast::Expr,
    splits_all: bool,
    number: &mut impl FnMut(&ast::Expr) -> usize,
) -> Formula {
    let mut part = |operand| Box::new(translate(operand, splits_all, number));
    match &written.kind {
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
        _ => Formula::Proposition(number(written)),
    }
}
