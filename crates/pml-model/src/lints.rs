//! Warnings about properties that probably do not ask what their author meant, and so hold too easily.

use crate::{Action, Expr, ExprKind, Model, Proctype, Property, Question, Remote, Role};
use pml_source::Diagnostic;

pub(crate) fn about(model: &Model, property: &Property) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if matches!(&property.question, Question::Ltl { formula, .. } if formula.is_temporal_free()) {
        let message = format!(
            "`{}` has no temporal operator, so it is only about the initial state",
            property.name
        );
        let warning = Diagnostic::warning("initial-state", message).at(property.span);
        warnings.push(warning.help("to ask about every state, write `always (...)` around it"));
    }
    for expression in property.question.expressions() {
        expression.visit(&mut |part| {
            if let ExprKind::At(remote, _) | ExprKind::RemoteRead(remote, _) = &part.kind {
                warnings.extend(misdirected(model, remote).map(|warning| warning.at(part.span)));
            }
        });
    }
    warnings
}

fn misdirected(model: &Model, remote: &Remote) -> Option<Diagnostic> {
    let Proctype { name, active, .. } = &model[remote.proctype];
    let earlier = model.proctypes[..remote.proctype.index()].iter();
    let processes = earlier.filter(|it| it.role == Role::Process);
    let first: u32 = processes.map(|it| it.active).sum();
    let is_run = || {
        let mut actions = model.transitions.iter().map(|it| &it.action);
        actions.any(|it| matches!(it, Action::Run { proctype, .. } if *proctype == remote.proctype))
    };
    let (message, help) = match remote.pid.as_deref() {
        None if *active > 1 => (
            format!("of the {active} processes of `{name}`, this means only `{name}[{first}]`"),
            "name each process that you mean by its pid".into(),
        ),
        // Pids are known only in a model that has no error, and so has its transitions.
        Some(_) if model.transitions.is_empty() => return None,
        // `run` can give any pid but 0.
        Some(&Expr {
            kind: ExprKind::Number(pid),
            ..
        }) if !(first..first + active).contains(&(pid as u32)) && (pid == 0 || !is_run()) => {
            let own = match active {
                0 => String::new(),
                1 => format!("; `{name}` has {first}"),
                _ => format!("; `{name}` has {first} to {}", first + active - 1),
            };
            (
                format!("process {pid} is never a `{name}`"),
                format!("the number is a pid, and pids count all processes from 0{own}"),
            )
        }
        _ => return None,
    };
    Some(Diagnostic::warning("remote-reference", message).help(help))
}
