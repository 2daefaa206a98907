//! Declaring variables, and keeping their total size within limits.

use super::Resolver;
use super::names::Binding;
use super::types::{Element, Shape, Size};
use crate::{Action, Expr, Initial, Segment, Variable, VariableId};
use pml_source::Span;
use pml_syntax::ast::{Declaration, Declarator, Initialiser};
use pml_syntax::{NameKind, limits};

const STATE_BYTES: u64 = 1 << 20;
const CHANNELS: u64 = 255;
/// Scalars written out from records and lists, over the whole model.
const FLATTENED: u64 = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Time {
    /// When the model starts, or the process is created.
    AtStart,
    /// By a step of its own, on every pass.
    InBody,
}

#[derive(Default)]
pub(super) struct Totals {
    /// Of the globals, the active processes, and one instance of each other proctype.
    state: Size,
    flattened: u64,
}

impl Resolver<'_> {
    pub(super) fn declare(&mut self, declaration: &Declaration, time: Time) {
        for declarator in &declaration.variables {
            let binding = self.declare_one(declaration, declarator, time);
            let kind = self.current.map_or(NameKind::Global, |_| NameKind::Local);
            let shape = match binding {
                Some(Binding::Variable(_, shape)) => Some(shape),
                _ => None,
            };
            self.index_variable(kind, declaration.ty, declarator, shape);
            self.bind(declarator.name, binding.unwrap_or(Binding::Broken));
        }
    }

    fn declare_one(
        &mut self,
        declaration: &Declaration,
        declarator: &Declarator,
        time: Time,
    ) -> Option<Binding> {
        let shape = self.shape(declaration.ty, declarator)?;
        let mut initial = self.initial(shape, declarator)?;
        self.reserve(self.size(shape, &initial), declarator.span)?;
        if let Element::Record(record) = shape.element {
            let record = &self.records[record];
            self.spend_on_flattening(
                u64::from(record.variables) * record.depth as u64,
                declarator.span,
            )?;
        }
        let first = VariableId(self.model.variables.len() as u32);
        if time == Time::InBody {
            let span = self.reader.sources().in_body(declarator.span);
            match (shape.element, &initial) {
                (_, Initial::Channels(_)) => {}
                (Element::Record(_), _) => {
                    let sources = self.reader.sources();
                    self.cfg.add_step(
                        Action::Skip,
                        sources.in_body(sources.join(declaration.ty.name.span, span)),
                    );
                }
                (_, Initial::Zero) => {
                    self.cfg.add_generated(
                        Action::Initialise(first, vec![Expr::number(0, span)]),
                        span,
                    );
                }
                (_, Initial::Values(values)) => {
                    self.cfg
                        .add_generated(Action::Initialise(first, values.clone()), span);
                    // SPIN also sets a list of constants when the process is created.
                    let is_list = matches!(declarator.initialiser, Some(Initialiser::List(_)));
                    if !is_list || values.iter().any(|value| value.constant().is_none()) {
                        initial = Initial::Zero;
                    }
                }
            }
        }
        let path = vec![Segment {
            name: self.text(declarator.name).into(),
            length: shape.length,
        }];
        self.add_variables(
            path,
            shape,
            initial,
            declaration.hidden,
            declarator.name.span,
        );
        Some(Binding::Variable(first, shape))
    }

    pub(super) fn add_variables(
        &mut self,
        path: Vec<Segment>,
        shape: Shape,
        initial: Initial,
        hidden: bool,
        span: Span,
    ) {
        match shape.element {
            Element::Scalar(ty) => {
                if let Some(owner) = self.current {
                    let id = VariableId(self.model.variables.len() as u32);
                    self.model.proctypes[owner.index()].locals.push(id);
                }
                self.model.variables.push(Variable {
                    path,
                    ty,
                    owner: self.current,
                    hidden,
                    initial,
                    span,
                });
            }
            Element::Record(record) => {
                for index in 0..self.records[record].fields.len() {
                    let field = &self.records[record].fields[index];
                    let segment = Segment {
                        name: self.text(field.name).into(),
                        length: field.shape.length,
                    };
                    let path = path.iter().cloned().chain([segment]).collect();
                    self.add_variables(path, field.shape, field.initial.clone(), hidden, span);
                }
            }
        }
    }

    fn reserve(&mut self, size: Size, span: Span) -> Option<()> {
        let instances = self.current.map_or(1, |owner| self.model[owner].active);
        let mut total = self.totals.state;
        total.add(Size {
            bytes: size.times(instances.max(1)).bytes,
            ..size.times(instances)
        });
        if total.channels.max(size.channels) > CHANNELS {
            return self.refuse(limits::exceeded(
                span,
                "the model has too many channels",
                CHANNELS,
            ));
        }
        if total.bytes > STATE_BYTES {
            return self.refuse(limits::exceeded(
                span,
                "this makes the state too large",
                "1 MiB",
            ));
        }
        self.totals.state = total;
        Some(())
    }

    pub(super) fn spend_on_flattening(&mut self, scalars: u64, span: Span) -> Option<()> {
        let total = self.totals.flattened.saturating_add(scalars);
        if total > FLATTENED {
            let problem = "the model's records, lists and messages have too many parts";
            return self.refuse(limits::exceeded(
                span,
                problem,
                format!("{FLATTENED} in all"),
            ));
        }
        self.totals.flattened = total;
        Some(())
    }
}
