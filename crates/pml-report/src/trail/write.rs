//! Writing a trail.

use super::statement::{Statement, proctype_names};
use super::{SIGNATURE, Setup, VERSION, check_word, digest, folder_of};
use crate::Word;
use pml_engine::{Check, Counterexample, Step, Subject};
use pml_model::{Input, Query, TransitionId};
use serde_json::Value;
use std::io::{self, Write};
use std::path::Path;

/// `shortest` says that no counterexample has fewer steps. `way_to_model` starts from the
/// trail's folder, if it has one.
pub fn write_trail(
    out: &mut dyn Write,
    setup: &Setup,
    subject: Subject,
    counterexample: &Counterexample,
    shortest: bool,
    way_to_model: Option<&Path>,
) -> io::Result<()> {
    let (model, check) = (subject.model, counterexample.check);
    writeln!(out, "{SIGNATURE} {VERSION}")?;
    if let Some(path) = way_to_model {
        writeln!(out, "model {}", quoted(&path.to_string_lossy()))?;
    }
    write_setup(out, setup, check)?;
    let name = quoted(check.name(model));
    writeln!(out, "check {} {name}", check_word(check))?;
    writeln!(out, "fairness {}", counterexample.fairness.word())?;
    writeln!(out, "shows {}", counterexample.kind.word())?;
    if shortest {
        writeln!(out, "shortest {}", digest(subject, check == Check::Monitor))?;
    }

    writeln!(out)?;
    let names = proctype_names(model);
    let mut keys = vec![String::new(); model.transitions.len()];
    for id in counterexample.steps.iter().flat_map(transitions) {
        if keys[id.index()].is_empty() {
            let statement = Statement::of(model, &names, id);
            let key = statement.key();
            writeln!(out, "statement {key} {}", quoted(&statement.text))?;
            keys[id.index()] = key;
        }
    }

    writeln!(out)?;
    let steps = &counterexample.steps;
    let stem = counterexample.cycle_start.unwrap_or(steps.len());
    write_steps(out, steps.iter().take(stem), &keys)?;
    if counterexample.cycle_start.is_some() {
        writeln!(out, "cycle")?;
    }
    write_steps(out, steps.iter().skip(stem), &keys)?;
    writeln!(out, "end")
}

fn write_setup(out: &mut dyn Write, setup: &Setup, check: Check) -> io::Result<()> {
    let input = &setup.input;
    let path = |path: &Path| quoted(&from_model(input, path));
    for (name, value) in &input.defines {
        writeln!(out, "define {}", quoted(&format!("{name}={value}")))?;
    }
    for folder in &input.include_dirs {
        writeln!(out, "include {}", path(folder))?;
    }
    if let Some(file) = &input.properties_file {
        writeln!(out, "properties {}", path(file))?;
    }
    if let Some(file) = &input.claims_file {
        writeln!(out, "claims {}", path(file))?;
    }
    // All of them, since a label that any formula names can make its jump a statement.
    for query in &input.queries {
        let (word, text) = query_parts(query);
        writeln!(out, "{word} {}", quoted(text))?;
    }
    for fair_to in &input.fair_to {
        writeln!(out, "fair-to {}", quoted(&fair_to.to_string()))?;
    }
    match &setup.monitor {
        Some(file) if check == Check::Monitor => writeln!(out, "monitor {}", path(file)),
        _ => Ok(()),
    }
}

fn write_steps<'a>(
    out: &mut dyn Write,
    steps: impl Iterator<Item = &'a Step>,
    keys: &[String],
) -> io::Result<()> {
    for step in steps {
        write!(out, "step")?;
        for id in &step.claim {
            write!(out, " {}", keys[id.index()])?;
        }
        for each in &step.moves {
            write!(out, " {}:{}", each.pid, keys[each.transition.index()])?;
            if let Some((pid, id)) = each.partner {
                write!(out, ">{pid}:{}", keys[id.index()])?;
            }
        }
        writeln!(out, "{}", if step.endless { " endless" } else { "" })?;
    }
    Ok(())
}

fn transitions(step: &Step) -> impl Iterator<Item = TransitionId> {
    let moved = step
        .moves
        .iter()
        .flat_map(|each| std::iter::once(each.transition).chain(each.partner.map(|(_, id)| id)));
    step.claim.iter().copied().chain(moved)
}

fn query_parts(query: &Query) -> (&'static str, &str) {
    match query {
        Query::Ltl(text) => ("ltl", text),
        Query::Invariant(text) => ("invariant", text),
        Query::Reach(text) => ("reach", text),
        Query::Goal(text) => ("goal", text),
        Query::Constraint(text) => ("constraint", text),
    }
}

fn quoted(text: &str) -> Value {
    Value::from(text)
}

/// Relative if it lies in the model's folder, so that the two can move together; otherwise absolute.
fn from_model(input: &Input, path: &Path) -> String {
    let real = |path: &Path| input.files.resolve(path);
    let path = real(path);
    let short = path.strip_prefix(real(folder_of(&input.path)));
    short.unwrap_or(&path).to_string_lossy().into_owned()
}
