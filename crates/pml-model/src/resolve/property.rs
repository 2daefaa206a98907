//! `ltl` blocks and questions from the command line.

use super::Resolver;
use crate::{Property, PropertyId, Question};
use pml_source::{Diagnostic, Span, closest};
use pml_syntax::ast::{self, ExprKind as Written, Item};
use pml_syntax::{NameKind, Symbol, Symbols, defined_twice};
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
            ids.push(
                question.map(|question| self.add_with_parts(name.clone(), span, question, formula)),
            );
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
            let id = self.add_with_parts(name, span, question?, written);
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
        Some(self.add_with_parts(name.into(), span, question, written))
    }

    fn add_with_parts(
        &mut self,
        name: String,
        span: Span,
        question: Question,
        written: &ast::Expr,
    ) -> PropertyId {
        let parts = self.parts(written, &question);
        let id = self.add_property(name, span, question);
        self.model.properties[id.index()].parts = parts;
        id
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
            parts: Vec::new(),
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
}
