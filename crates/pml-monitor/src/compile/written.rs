//! Traces written as event types, such as `acquire(0,42) use(0,42)`.
//!
//! Such an event becomes a JSON object that holds its name and arguments, so that it matches by
//! name. If its type is declared, the object also has the fields of the declared pattern, so that
//! it matches the other types that a real event of that kind would.

use super::{Compiler, patterns::Argument, undefined};
use crate::{
    data::Value,
    program::{Alternative, Base, Shape},
    syntax::{Data, DataKind, Reference},
};
use pml_source::{Diagnostic, Severity};
use std::collections::BTreeMap;

/// The key of the name and arguments, which no pattern would use.
const TAG: &str = "\0written";

impl<'a> Compiler<'a> {
    pub fn named_alternatives(
        &mut self,
        event: &Reference<'a>,
        arguments: &[Argument<'a, '_>],
    ) -> Vec<Alternative> {
        let mut parts = vec![vec![(Shape::Scalar(event.name.text.into()), Vec::new())]];
        for &argument in arguments {
            parts.push(match argument {
                // Arithmetic is left to the declaration's constraints.
                Argument::Data(data, _) if matches!(data.kind, DataKind::Apply(..)) => Vec::new(),
                _ => self.argument_ways(argument, 0),
            });
        }
        let ways = self.combine(parts, event.span, |items| {
            Shape::Object(vec![(TAG.to_owned(), Shape::List { items, open: false })])
        });
        self.alternatives(ways)
    }

    pub fn written_event(&mut self, event: &'a Reference<'a>) -> Value {
        let values: Vec<_> = event
            .arguments
            .iter()
            .map(|each| self.ground(each))
            .collect();
        let mut object = BTreeMap::new();
        if self.declarations.contains_key(&event.signature()) {
            let size = self.size;
            let (variables, alternatives) = self.expand_freely(event);
            self.size = size;
            let value_of = |hole| {
                variables
                    .iter()
                    .position(|each| each == hole)
                    .map(|at| &values[at])
            };
            let mut examples = alternatives.iter().filter_map(|alternative| {
                let Base::Fits(shape, holes) = &alternative.base else {
                    return None;
                };
                match example(&self.program[*shape], &mut holes.iter().map(value_of)) {
                    Value::Object(fields) if !fields.contains_key(TAG) => Some(fields),
                    _ => None,
                }
            });
            object = examples.next().unwrap_or_default();
        } else if !self.used_types.contains(&event.signature()) {
            let mut known: Vec<_> = self.used_types.iter().copied().collect();
            known.sort_unstable();
            self.report(Diagnostic {
                severity: Severity::Warning("unknown-event"),
                ..undefined("event type", event.name, values.len(), known.into_iter())
            });
        }
        let tag = std::iter::once(event.name.text.into()).chain(values);
        object.insert(TAG.to_owned(), Value::Array(tag.collect()));
        Value::Object(object)
    }

    /// A bare word stands for that string.
    fn ground(&mut self, data: &Data) -> Value {
        match &data.kind {
            DataKind::Literal(value) => value.clone(),
            DataKind::Variable(word) => (*word).into(),
            DataKind::List { items, open: false } => {
                items.iter().map(|each| self.ground(each)).collect()
            }
            DataKind::Object(fields) => {
                let field = |(key, value): &(String, Data)| (key.clone(), self.ground(value));
                Value::Object(fields.iter().map(field).collect())
            }
            _ => {
                self.report(
                    Diagnostic::error("an event's arguments are plain values").at(data.span),
                );
                Value::Null
            }
        }
    }
}

/// A value that fits `shape`, with `null` wherever anything would.
fn example<'v>(shape: &Shape, holes: &mut impl Iterator<Item = Option<&'v Value>>) -> Value {
    match shape {
        Shape::Hole => holes.next().flatten().cloned().unwrap_or_default(),
        Shape::Anything => Value::Null,
        Shape::Scalar(value) => value.clone(),
        Shape::Object(fields) => {
            let field = |(key, shape): &(String, Shape)| (key.clone(), example(shape, holes));
            Value::Object(fields.iter().map(field).collect())
        }
        Shape::List { items, .. } => items.iter().map(|item| example(item, holes)).collect(),
        Shape::Either(choices) => choices
            .first()
            .map(|first| example(first, holes))
            .unwrap_or_default(),
    }
}
