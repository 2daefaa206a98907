//! Small questions about what statements touch.

use super::users::conjuncts;
use pml_model::{Action, Expr, ExprKind, LocationId, Model, Receive, Use};

pub(crate) fn all_uses<'a>(
    expressions: impl IntoIterator<Item = &'a Expr>,
    visit: &mut impl FnMut(Use<'a>),
) {
    (expressions.into_iter()).for_each(|expression| expression.for_each_use(visit));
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

/// If a process here may move on `timeout`, the guards on which it may also move without.
pub(crate) fn rivals_of_timeout(model: &Model, location: LocationId) -> Vec<&Action> {
    let mut guards = Vec::new();
    for transition in model[location].transitions().map(|id| &model[id]) {
        match transition.action {
            Action::DStep => guards.extend(
                model[transition.target]
                    .transitions()
                    .map(|id| &model[id].action),
            ),
            _ => guards.push(&transition.action),
        }
    }
    let needs_timeout = |guard: &Action| {
        let mut parts = Vec::new();
        if let Action::Condition(condition) = guard {
            conjuncts(condition, &mut parts);
        }
        parts.iter().any(|it| matches!(it.kind, ExprKind::Timeout))
    };
    let may_time_out = guards.iter().copied().any(reads_timeout);
    guards.retain(|it| may_time_out && !needs_timeout(it));
    guards
}
