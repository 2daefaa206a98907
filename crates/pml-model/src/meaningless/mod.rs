//! Expressions that cannot mean what their author meant, so that any verdict on them would mislead.
//!
//! One in a process concerns every check. One in a formula or a never claim concerns only that.

mod pc_value;

use crate::{Action, Expr, ExprKind, Loaded, Model, ProctypeId, PropertyId, Role, Use, VariableId};
use pc_value::PcValues;
use pml_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

/// Moves such `ltl` blocks and claims to the lists of the uncheckable. Fails if a query, or every
/// check, depends on such an expression.
pub(crate) fn set_aside(loaded: &mut Loaded) -> Result<(), Vec<Diagnostic>> {
    let model = &loaded.model;
    let rules = Rules {
        model,
        namesakes: namesakes(model),
        pc_values: PcValues::of(model),
    };
    let globals = model.variables.iter().filter(|it| it.owner.is_none());
    let mut errors: Vec<_> = (globals.flat_map(|it| it.initial.values()))
        .filter_map(|value| {
            rules
                .ambiguity(value)
                .or_else(|| rules.pc_values.in_value(value))
        })
        .collect();
    let started = started(model);
    for id in model.proctype_ids() {
        match (rules.in_proctype(id), model[id].role) {
            (Some(error), Role::Never) => loaded.uncheckable_claims.push((id, error)),
            (_, Role::Process) if model[id].active == 0 && !started.contains(&id) => {}
            (error, _) => errors.extend(error),
        }
    }
    let mut refused = Vec::new();
    for id in model.property_ids() {
        let mut conditions = model[id].question.expressions().iter();
        match conditions.find_map(|condition| rules.in_question(condition)) {
            Some(error) if loaded.queries.contains(&id) => errors.push(error),
            Some(error) => {
                loaded.uncheckable.push((model[id].name.clone(), error));
                refused.push(id);
            }
            None => {}
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut ids = (0..).map(PropertyId);
    (loaded.model.properties).retain(|_| {
        ids.next()
            .is_some_and(|id| refused.binary_search(&id).is_err())
    });
    for query in &mut loaded.queries {
        query.0 -= refused.partition_point(|id| id < query) as u32;
    }
    Ok(())
}

/// The proctypes that some `run` names.
fn started(model: &Model) -> FxHashSet<ProctypeId> {
    let runs = model.transitions.iter().filter_map(|it| match it.action {
        Action::Run { proctype, .. } => Some(proctype),
        _ => None,
    });
    runs.collect()
}

/// For each local whose name its proctype declares more than once, the last such declaration.
fn namesakes(model: &Model) -> FxHashMap<VariableId, Span> {
    let key = |id: VariableId| (model[id].owner, &*model[id].path[0].name);
    let locals = model.variable_ids().filter(|&id| model[id].owner.is_some());
    let last: FxHashMap<_, _> = locals.clone().map(|id| (key(id), model[id].span)).collect();
    let declarations = locals.map(|id| (id, last[&key(id)]));
    (declarations.filter(|&(id, last)| last != model[id].span)).collect()
}

struct Rules<'m> {
    model: &'m Model,
    namesakes: FxHashMap<VariableId, Span>,
    pc_values: PcValues<'m>,
}

impl Rules<'_> {
    fn in_proctype(&self, id: ProctypeId) -> Option<Diagnostic> {
        let mut found = self.pc_values.in_proctype(id);
        self.model.for_each_use(id, &mut |used| {
            if let (Use::Evaluate(part), None) = (used, &found) {
                found = self.ambiguous_reference(part);
            }
        });
        found
    }

    fn in_question(&self, condition: &Expr) -> Option<Diagnostic> {
        (condition.subexpressions().find_map(timeout))
            .or_else(|| self.ambiguity(condition))
            .or_else(|| self.pc_values.in_number(condition))
    }

    fn ambiguity(&self, expression: &Expr) -> Option<Diagnostic> {
        (expression.subexpressions()).find_map(|part| self.ambiguous_reference(part))
    }

    fn ambiguous_reference(&self, part: &Expr) -> Option<Diagnostic> {
        let ExprKind::RemoteRead(remote, place) = &part.kind else {
            return None;
        };
        let other = *self.namesakes.get(&place.variable)?;
        let variable = &self.model[place.variable];
        let (owner, name) = (&self.model[remote.proctype].name, &variable.path[0].name);
        let error = Diagnostic::error(format!(
            "`{owner}` has more than one variable named `{name}`"
        ))
        .label(part.span, "this could mean any of them");
        let written_at = |span: Span| (span.file, span.start);
        let error = if written_at(variable.span) == written_at(other) {
            error.label(other, "each use of this text declares its own")
        } else {
            (error.label(variable.span, "one is declared here")).label(other, "and another here")
        };
        Some(error.help(format!(
            "declare `{name}` once, at the start of `{owner}`, or give each its own name"
        )))
    }
}

fn timeout(part: &Expr) -> Option<Diagnostic> {
    matches!(part.kind, ExprKind::Timeout).then(|| {
        Diagnostic::error("`timeout` is not a property of a state")
            .at(part.span)
            .help(
                "let a process set a variable when it sees `timeout`, and ask about that variable",
            )
    })
}
