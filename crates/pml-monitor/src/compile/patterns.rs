//! Patterns and expressions, with the arguments of event types put in place of their parameters.

use super::Compiler;
use crate::{
    data::{Expression, Operator, Value, Variable},
    program::Shape,
    syntax::{Data, DataKind, MAX_NESTING, Name},
};
use pml_source::{Diagnostic, Span};

/// How many pieces the event types may expand to, in all.
const MAX_SIZE: usize = 2_000_000;

/// Gives the names in a piece of syntax their meaning.
pub enum Scope<'a, 's> {
    Equations,
    /// One use of a declaration. A name that is no parameter is local to that use.
    Declaration {
        number: u32,
        parameters: Vec<(&'a str, Argument<'a, 's>)>,
    },
}

#[derive(Clone, Copy)]
pub enum Argument<'a, 's> {
    Variable(Variable),
    Data(&'a Data<'a>, &'s Scope<'a, 's>),
}

/// One way to match a pattern: a shape, and the variable of each hole.
pub type Way = (Shape, Vec<Variable>);

impl<'a> Compiler<'a> {
    pub fn fresh(&mut self) -> u32 {
        self.fresh += 1;
        self.fresh
    }

    /// Counts `pieces` more, and says whether the expansion is still within its limits.
    pub fn may_grow(&mut self, pieces: usize, depth: usize, span: Span) -> bool {
        let was_within = self.size <= MAX_SIZE;
        self.size = self.size.saturating_add(if depth > 2 * MAX_NESTING {
            MAX_SIZE
        } else {
            pieces
        });
        if was_within && self.size > MAX_SIZE {
            let error = Diagnostic::error("the event types grow too large when they are expanded");
            self.report(error.at(span).help(format!(
                "the limits are {MAX_SIZE} pieces in all, nested {} deep",
                2 * MAX_NESTING
            )));
        }
        self.size <= MAX_SIZE
    }

    fn resolve<'s>(&mut self, name: Name<'a>, scope: &Scope<'a, 's>) -> Argument<'a, 's> {
        let Scope::Declaration { number, parameters } = scope else {
            return Argument::Variable(self.variable(name));
        };
        match parameters.iter().find(|(text, _)| *text == name.text) {
            Some(&(_, argument)) => argument,
            None => {
                let unused = Variable(self.fresh());
                Argument::Variable(*self.locals.entry((*number, name.text)).or_insert(unused))
            }
        }
    }

    pub fn argument<'s>(
        &mut self,
        data: &'a Data<'a>,
        scope: &'s Scope<'a, 's>,
    ) -> Argument<'a, 's> {
        let span = data.span;
        match data.kind {
            DataKind::Variable(text) => self.resolve(Name { text, span }, scope),
            DataKind::Wildcard => Argument::Variable(Variable(self.fresh())),
            _ => Argument::Data(data, scope),
        }
    }

    pub fn argument_ways(&mut self, argument: Argument<'a, '_>, depth: usize) -> Vec<Way> {
        match argument {
            Argument::Variable(variable) => vec![(Shape::Hole, vec![variable])],
            Argument::Data(data, scope) => self.ways(data, scope, depth),
        }
    }

    /// The ways to match a pattern, in the order to try them. Choices that bind variables become
    /// ways of their own, so that matching never backtracks.
    pub fn ways(&mut self, data: &'a Data<'a>, scope: &Scope<'a, '_>, depth: usize) -> Vec<Way> {
        if !self.may_grow(1, depth, data.span) {
            return Vec::new();
        }
        let mut part = |part| self.ways(part, scope, depth + 1);
        match &data.kind {
            DataKind::Literal(value) => vec![(Shape::Scalar(value.clone()), Vec::new())],
            DataKind::Wildcard => vec![(Shape::Anything, Vec::new())],
            DataKind::Variable(_) => {
                let argument = self.argument(data, scope);
                self.argument_ways(argument, depth + 1)
            }
            DataKind::Object(fields) => {
                let parts = fields.iter().map(|(_, value)| part(value)).collect();
                let keys = || fields.iter().map(|(key, _)| key.clone());
                self.combine(parts, data.span, |values| {
                    Shape::Object(keys().zip(values).collect())
                })
            }
            DataKind::List { items, open } => {
                let parts = items.iter().map(part).collect();
                self.combine(parts, data.span, |items| Shape::List { items, open: *open })
            }
            DataKind::Either(choices) => {
                let ways: Vec<_> = choices.iter().flat_map(part).collect();
                if ways.iter().any(|(_, holes)| !holes.is_empty()) {
                    return ways;
                }
                let shapes = ways.into_iter().map(|(shape, _)| shape).collect();
                vec![(Shape::Either(shapes), Vec::new())]
            }
            DataKind::Apply(..) => {
                let message = "this is used in a pattern, where RML does not evaluate it";
                let warning = Diagnostic::warning("never-matches", message);
                self.report(warning.label(data.span, "matches nothing").help(
                    "compare it in a `with`, or pass it to an equation first, as in `Next<k+1>`",
                ));
                Vec::new()
            }
        }
    }

    /// Every combination of one way for each part.
    pub fn combine(
        &mut self,
        parts: Vec<Vec<Way>>,
        span: Span,
        assemble: impl Fn(Vec<Shape>) -> Shape,
    ) -> Vec<Way> {
        let count = (parts.iter()).fold(1usize, |count, ways| count.saturating_mul(ways.len()));
        let largest = |ways: &Vec<Way>| ways.iter().map(|(shape, _)| size(shape)).max();
        let each: usize = parts.iter().filter_map(largest).sum();
        if !self.may_grow(count.saturating_mul(each), 0, span) {
            return Vec::new();
        }
        let combination = |number: usize| {
            let (mut shapes, mut variables, mut stride) = (Vec::new(), Vec::new(), count);
            for ways in &parts {
                stride /= ways.len();
                let (shape, holes) = &ways[number / stride % ways.len()];
                shapes.push(shape.clone());
                variables.extend(holes);
            }
            (assemble(shapes), variables)
        };
        (0..count).map(combination).collect()
    }

    pub fn expression(
        &mut self,
        data: &'a Data<'a>,
        scope: &Scope<'a, '_>,
        depth: usize,
    ) -> Expression {
        let no_number = Expression::Constant(Value::Null);
        if !self.may_grow(1, depth, data.span) {
            return no_number;
        }
        match &data.kind {
            DataKind::Literal(value) => Expression::Constant(value.clone()),
            DataKind::Variable(_) => match self.argument(data, scope) {
                Argument::Variable(variable) => Expression::Variable(variable),
                Argument::Data(data, _) if is_pattern(data) => no_number,
                Argument::Data(data, scope) => self.expression(data, scope, depth + 1),
            },
            DataKind::Apply(operator, operands) => {
                self.check_grouping(*operator, operands, data.span);
                let operands = operands.iter();
                let operands = operands.map(|operand| self.expression(operand, scope, depth + 1));
                Expression::Apply(*operator, operands.collect())
            }
            _ => {
                let error = Diagnostic::error("expected an expression, found a pattern");
                self.report(error.at(data.span));
                no_number
            }
        }
    }

    /// Warns where RML groups arithmetic against custom.
    fn check_grouping(&mut self, operator: Operator, operands: &[Data], span: Span) {
        let [_, right] = operands else { return };
        let DataKind::Apply(inner, parts) = &right.kind else {
            return;
        };
        let message = match (operator, inner) {
            (Operator::Subtract, Operator::Add) => "RML reads `a-b+c` as `a-(b+c)`",
            (Operator::Divide, Operator::Multiply) => "RML reads `a/b*c` as `a/(b*c)`",
            _ => return,
        };
        if parts[0].span.start == right.span.start {
            let warning = Diagnostic::warning("precedence", message);
            self.report(
                warning
                    .at(span)
                    .help("add parentheses to say what you mean"),
            );
        }
    }
}

fn is_pattern(data: &Data) -> bool {
    matches!(
        data.kind,
        DataKind::Object(_) | DataKind::List { .. } | DataKind::Either(_)
    )
}

fn size(shape: &Shape) -> usize {
    1 + match shape {
        Shape::Object(fields) => fields
            .iter()
            .map(|(key, value)| key.len() / 32 + size(value))
            .sum(),
        Shape::List { items, .. } | Shape::Either(items) => items.iter().map(size).sum(),
        Shape::Scalar(Value::String(text)) => text.len() / 32,
        _ => 0,
    }
}
