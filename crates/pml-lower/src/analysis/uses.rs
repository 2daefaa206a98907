//! One walk over what a statement or an expression touches, for all analyses to share.

use pml_model::{
    Action, Expr, ExprKind, Initial, LocationId, Model, Pattern, Place, ProctypeId, Receive,
    VariableId,
};

#[derive(Clone, Copy)]
pub(crate) enum Use<'a> {
    Read(&'a Place),
    Write(&'a Place),
    WriteAll(VariableId),
    /// Every expression and each of its parts, in case its kind matters.
    Evaluate(&'a Expr),
}

pub(crate) fn expression_uses<'a>(expression: &'a Expr, visit: &mut impl FnMut(Use<'a>)) {
    visit(Use::Evaluate(expression));
    if let ExprKind::Poll(receive) = &expression.kind {
        return matching_uses(receive, visit);
    }
    expression.for_each_operand(&mut |operand| expression_uses(operand, visit));
    if let ExprKind::Read(place) | ExprKind::Channel(_, place) = &expression.kind {
        visit(Use::Read(place));
    }
}

/// A `run` also evaluates its proctype's [`initialisers`], which are not visited here.
pub(crate) fn action_uses<'a>(action: &'a Action, visit: &mut impl FnMut(Use<'a>)) {
    match action {
        Action::Skip | Action::Else | Action::DStep | Action::Exit => {}
        Action::Condition(value) | Action::Discard(value) | Action::Assert(value) => {
            expression_uses(value, visit)
        }
        Action::Assign(place, value) => {
            expression_uses(value, visit);
            place_uses(Use::Write(place), place, visit);
        }
        Action::Initialise(variable, values) => {
            all_uses(values, visit);
            visit(Use::WriteAll(*variable));
        }
        Action::Print { arguments, .. } => all_uses(arguments, visit),
        Action::Send {
            channel, values, ..
        } => {
            place_uses(Use::Read(channel), channel, visit);
            all_uses(values, visit);
        }
        Action::Receive { receive, .. } => {
            matching_uses(receive, visit);
            for pattern in &receive.patterns {
                if let Pattern::Bind(place) = pattern {
                    place_uses(Use::Write(place), place, visit);
                }
            }
        }
        Action::Run {
            arguments, result, ..
        } => {
            all_uses(arguments, visit);
            result
                .iter()
                .for_each(|place| place_uses(Use::Write(place), place, visit));
        }
        Action::SetPriority { pid, value } => all_uses([pid, value], visit),
        Action::Event { pattern, .. } => matching_uses(pattern, visit),
    }
}

/// What is evaluated when a process is created.
pub(crate) fn initialisers(model: &Model, proctype: ProctypeId) -> impl Iterator<Item = &Expr> {
    model[proctype]
        .locals
        .iter()
        .flat_map(|&local| match &model[local].initial {
            Initial::Values(values) => &values[..],
            Initial::Zero | Initial::Channels(_) => &[],
        })
}

/// Everything that a proctype's statements, initialisers and `provided` clause touch.
pub(crate) fn proctype_uses<'a>(
    model: &'a Model,
    proctype: ProctypeId,
    visit: &mut impl FnMut(Use<'a>),
) {
    all_uses(
        initialisers(model, proctype).chain(&model[proctype].provided),
        visit,
    );
    model[proctype]
        .transition_ids()
        .for_each(|id| action_uses(&model[id].action, visit));
}

pub(crate) fn all_uses<'a>(
    expressions: impl IntoIterator<Item = &'a Expr>,
    visit: &mut impl FnMut(Use<'a>),
) {
    expressions
        .into_iter()
        .for_each(|expression| expression_uses(expression, visit));
}

pub(crate) fn reads_timeout(action: &Action) -> bool {
    let mut found = false;
    action.visit_expressions(&mut |it| found |= matches!(it.kind, ExprKind::Timeout));
    found
}

/// The receives that a process at `location` offers.
pub(crate) fn receives<'m>(model: &'m Model, location: LocationId, found: &mut Vec<&'m Receive>) {
    for id in model[location].transitions() {
        match &model[id].action {
            Action::Receive {
                receive,
                keep: false,
            } => found.push(receive),
            Action::DStep => receives(model, model[id].target, found),
            _ => {}
        }
    }
}

fn place_uses<'a>(kind: Use<'a>, place: &'a Place, visit: &mut impl FnMut(Use<'a>)) {
    all_uses(&place.indices, visit);
    visit(kind);
}

fn matching_uses<'a>(receive: &'a Receive, visit: &mut impl FnMut(Use<'a>)) {
    place_uses(Use::Read(&receive.channel), &receive.channel, visit);
    for pattern in &receive.patterns {
        if let Pattern::Equal(value) = pattern {
            expression_uses(value, visit);
        }
    }
}
