//! Small questions about what statements touch.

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
