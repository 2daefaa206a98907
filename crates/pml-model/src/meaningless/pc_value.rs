//! A model that is written for SPIN knows the numbers that its `pc_value` gives, and ours differ.
//! So such a value may be stored, passed on, printed and compared with another, and nothing else.
//!
//! This is a taint analysis, which ignores the order of statements.

use crate::{
    Action, Expr, ExprKind, Initial, Model, Pattern, Place, ProctypeId, Receive, VariableId,
};
use pml_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a value can pass through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carrier {
    /// `pc_value` itself.
    Source,
    Variable(VariableId),
    /// A field of the messages sent through a variable. None stands for all variables that are
    /// not declared with a channel, since those can name any.
    Field(Option<VariableId>, usize),
    /// That field, through whichever variable.
    AnyField(usize),
}

pub(super) struct PcValues<'m> {
    model: &'m Model,
    tainted: FxHashSet<Carrier>,
}

/// Where the value of `expression` is copied from.
fn origins(expression: &Expr) -> Vec<Carrier> {
    match &expression.kind {
        ExprKind::PcValue(_) => vec![Carrier::Source],
        ExprKind::Read(place) | ExprKind::RemoteRead(_, place) => {
            vec![Carrier::Variable(place.variable)]
        }
        ExprKind::Conditional(parts) => parts[1..].iter().flat_map(origins).collect(),
        _ => Vec::new(),
    }
}

fn declared_channel(model: &Model, channel: &Place) -> Option<VariableId> {
    matches!(model[channel.variable].initial, Initial::Channels(_)).then_some(channel.variable)
}

/// Where a field that is received through `channel` is copied from.
fn field_origins(model: &Model, channel: &Place, field: usize) -> Vec<Carrier> {
    match declared_channel(model, channel) {
        None => vec![Carrier::AnyField(field)],
        known => vec![Carrier::Field(known, field), Carrier::Field(None, field)],
    }
}

/// For each carrier, those that it is copied to.
fn copies(model: &Model) -> FxHashMap<Carrier, Vec<Carrier>> {
    let mut copies = FxHashMap::<_, Vec<_>>::default();
    let mut copy = |origins: Vec<Carrier>, to| {
        (origins.into_iter()).for_each(|from| copies.entry(from).or_default().push(to));
    };
    for id in model.variable_ids() {
        copy(
            model[id]
                .initial
                .values()
                .iter()
                .flat_map(origins)
                .collect(),
            Carrier::Variable(id),
        );
    }
    for transition in &model.transitions {
        match &transition.action {
            Action::Assign(place, value) => copy(origins(value), Carrier::Variable(place.variable)),
            Action::Initialise(variable, values) => {
                copy(
                    values.iter().flat_map(origins).collect(),
                    Carrier::Variable(*variable),
                );
            }
            Action::Run {
                proctype,
                arguments,
                ..
            } => {
                for (argument, parameter) in arguments.iter().zip(&model[*proctype].parameters) {
                    copy(origins(argument), Carrier::Variable(parameter.variable));
                }
            }
            Action::Send {
                channel, values, ..
            } => {
                for (field, value) in values.iter().enumerate() {
                    copy(
                        origins(value),
                        Carrier::Field(declared_channel(model, channel), field),
                    );
                    copy(origins(value), Carrier::AnyField(field));
                }
            }
            Action::Receive { receive, .. } => {
                for (field, pattern) in receive.patterns.iter().enumerate() {
                    if let Pattern::Bind(place) = pattern {
                        copy(
                            field_origins(model, &receive.channel, field),
                            Carrier::Variable(place.variable),
                        );
                    }
                }
            }
            _ => {}
        }
    }
    copies
}

impl<'m> PcValues<'m> {
    pub fn of(model: &'m Model) -> Self {
        let copies = copies(model);
        let (mut tainted, mut pending) = (FxHashSet::default(), vec![Carrier::Source]);
        while let Some(carrier) = pending.pop() {
            if tainted.insert(carrier) {
                pending.extend(copies.get(&carrier).into_iter().flatten());
            }
        }
        Self { model, tainted }
    }

    fn any_tainted(&self, origins: Vec<Carrier>) -> bool {
        origins.iter().any(|origin| self.tainted.contains(origin))
    }

    fn is_tainted(&self, expression: &Expr) -> bool {
        self.any_tainted(origins(expression))
    }

    pub fn in_proctype(&self, id: ProctypeId) -> Option<Diagnostic> {
        let model = self.model;
        let mut actions = model[id].transition_ids().map(|id| &model[id].action);
        (model
            .initialisers(id)
            .find_map(|value| self.in_value(value)))
        .or_else(|| self.in_number(model[id].provided.as_ref()?))
        .or_else(|| actions.find_map(|action| self.in_action(action)))
    }

    fn in_action(&self, action: &Action) -> Option<Diagnostic> {
        let mut operands = action.operands().into_iter();
        match action {
            Action::Print { .. } | Action::Discard(_) => None,
            Action::Condition(_) | Action::Assert(_) | Action::SetPriority { .. } => {
                operands.find_map(|operand| self.in_number(operand))
            }
            Action::Receive { receive, .. }
            | Action::Event {
                pattern: receive, ..
            } => self.in_receive(receive),
            _ => {
                let places = action.targets().chain(action.channel());
                (self.in_indices(places))
                    .or_else(|| operands.find_map(|value| self.in_value(value)))
            }
        }
    }

    fn in_indices<'a>(&self, places: impl Iterator<Item = &'a Place>) -> Option<Diagnostic> {
        (places.flat_map(|place| &place.indices)).find_map(|index| self.in_number(index))
    }

    fn in_receive(&self, receive: &Receive) -> Option<Diagnostic> {
        let in_field = |(field, pattern): (usize, &Pattern)| match pattern {
            Pattern::Equal(value) => {
                let sent = field_origins(self.model, &receive.channel, field);
                if self.any_tainted(sent) != self.is_tainted(value) {
                    return Some(error(
                        value.span,
                        "this matches a `pc_value` with another number",
                    ));
                }
                self.in_value(value)
            }
            Pattern::Bind(place) => self.in_indices([place].into_iter()),
            Pattern::Ignore => None,
        };
        (self.in_indices([&receive.channel].into_iter()))
            .or_else(|| receive.patterns.iter().enumerate().find_map(in_field))
    }

    /// For an expression whose number matters, as an operand, an index or a truth value.
    pub fn in_number(&self, expression: &Expr) -> Option<Diagnostic> {
        match &expression.kind {
            _ if !self.is_tainted(expression) => self.in_value(expression),
            ExprKind::PcValue(_) => Some(error(expression.span, "")),
            _ => Some(error(expression.span, "this can hold a `pc_value`")),
        }
    }

    /// For an expression that may itself be a `pc_value`.
    pub fn in_value(&self, expression: &Expr) -> Option<Diagnostic> {
        match &expression.kind {
            ExprKind::Binary(operator, left, right)
                if operator.compares() && self.is_tainted(left) && self.is_tainted(right) =>
            {
                self.in_value(left).or_else(|| self.in_value(right))
            }
            ExprKind::Conditional(parts) => (self.in_number(&parts[0]))
                .or_else(|| parts[1..].iter().find_map(|branch| self.in_value(branch))),
            ExprKind::Poll(receive) => self.in_receive(receive),
            _ => (expression.operands().into_iter()).find_map(|operand| self.in_number(operand)),
        }
    }
}

fn error(span: Span, note: &str) -> Diagnostic {
    Diagnostic::error("a `pc_value` can be compared only with another")
        .label(span, note)
        .help("its numbers are not SPIN's; to ask where a process is, label the place and write `P[pid]@label`")
}
