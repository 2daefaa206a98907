//! Warnings about the model's statements, which any one complete search settles.

use crate::searcher::Searched;
use pml_lower::{Coverage, Facts};
use pml_model::{Action, ExprKind, LocationId, Model, Role, TransitionId};
use pml_source::{Diagnostic, Span};
use pml_system::Flags;
use rustc_hash::FxHashSet;

/// None unless the search saw every state.
pub fn about_model(facts: &Facts, searched: &mut Searched) -> Option<Vec<Diagnostic>> {
    let summary = searched.summary;
    let deadlocked = summary.deadlocked || summary.seen.contains(Flags::TRAPPED);
    (searched.saw_every_state()).then(|| list(facts, searched, deadlocked))
}

fn list(facts: &Facts, searched: &mut Searched, deadlocked: bool) -> Vec<Diagnostic> {
    let (observations, symmetry) = (&mut searched.observations, &searched.symmetry);
    let (model, coverage) = (facts.model, &mut observations.coverage);
    coverage.complete(facts);
    // The quotient may have run the statement of one id, where real runs run that of each.
    coverage.mirror(facts, &symmetry.mirrored_statements);
    while let Some(&(a, b)) = (symmetry.mirrored_locations.iter())
        .find(|(a, b)| observations.endless.contains(a) != observations.endless.contains(b))
    {
        observations.endless.extend([a, b]);
    }
    let mut warnings = unreached(model, coverage);
    if !deadlocked {
        warnings.extend(never_executable(model, coverage));
    }
    let mut places = FxHashSet::default();
    for id in model
        .transition_ids()
        .filter(|&id| coverage.is_truncated(id) && places.insert(as_written(model[id].span)))
    {
        let message = format!(
            "`{}` stores a value that does not fit, and loses bits of it",
            model.statement_text(id)
        );
        warnings.push(Diagnostic::warning("truncation", message).at(model[id].span));
    }
    warnings.extend(
        facts
            .atomic_loops(&observations.endless)
            .into_iter()
            .map(|location| {
                Diagnostic::warning(
                    "endless-atomic",
                    "this atomic sequence can go on for ever, and then no other process moves",
                )
                .at(model[location].span)
            }),
    );
    warnings
}

/// The same for every use of an inline or a macro.
fn as_written(span: Span) -> Span {
    Span {
        expansion: None,
        ..span
    }
}

fn process_locations(model: &Model) -> impl Iterator<Item = LocationId> {
    model
        .location_ids()
        .filter(|&at| model[model[at].owner].role == Role::Process)
}

fn offer(model: &Model, location: LocationId, offered: &mut FxHashSet<Span>) {
    for id in model[location].transitions() {
        offered.insert(as_written(model[id].span));
        if matches!(model[id].action, Action::DStep) {
            offer(model, model[id].target, offered);
        }
    }
}

/// A statement of an inline counts as reached if any call reaches it.
fn unreached(model: &Model, coverage: &Coverage) -> Vec<Diagnostic> {
    let mut reached = FxHashSet::default();
    process_locations(model)
        .filter(|&at| coverage.is_reached(at))
        .for_each(|at| offer(model, at, &mut reached));
    let is_reached = |id: &TransitionId| reached.contains(&as_written(model[*id].span));
    let is_meant_to_be_unreached = |id: &TransitionId| match &model[*id].action {
        Action::Assert(condition) => matches!(condition.kind, ExprKind::Number(0)),
        action => matches!(action, Action::Exit),
    };

    let (mut warnings, mut warned) = (Vec::new(), FxHashSet::default());
    for proctype in model.proctypes.iter().filter(|it| it.role == Role::Process) {
        if !coverage.is_reached(proctype.entry) {
            warnings.push(
                Diagnostic::warning(
                    "unreached",
                    format!("no run creates a process of `{}`", proctype.name),
                )
                .at(proctype.span),
            );
            continue;
        }
        let statements: Vec<_> = proctype.transition_ids().collect();
        for stretch in statements.split(is_reached) {
            let mut news = stretch.iter().filter(|id| {
                !is_meant_to_be_unreached(id) && warned.insert(as_written(model[**id].span))
            });
            let Some(&first) = news.next() else { continue };
            let statement = model.statement_text(first);
            let message = match news.count() {
                0 => format!("no run reaches `{statement}`"),
                1 => format!("no run reaches `{statement}`, nor the statement after it"),
                more => format!("no run reaches `{statement}`, nor the {more} statements after it"),
            };
            warnings.push(Diagnostic::warning("unreached", message).at(model[first].span));
        }
    }
    warnings
}

fn never_executable(model: &Model, coverage: &Coverage) -> Vec<Diagnostic> {
    let is_dead_end = |&at: &LocationId| {
        coverage.is_reached(at)
            && !model[at].end
            && !model[at].in_d_step
            && !model[at].transitions().any(|id| coverage.is_executed(id))
    };
    let mut places = FxHashSet::default();
    let dead_ends = process_locations(model)
        .filter(is_dead_end)
        .filter(|&at| places.insert(as_written(model[at].span)));
    let warning = |at: LocationId| {
        let message = format!(
            "`{}` can get here, but no run takes it any further",
            model[model[at].owner].name
        );
        Diagnostic::warning("never-executable", message)
            .at(model[at].span)
            .help("if it may rest here, give this place an `end` label")
    };
    dead_ends.map(warning).collect()
}
