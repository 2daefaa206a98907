//! The steps and values of a counterexample, for programs.

use super::Explanation;
use crate::Word;
use crate::view::{ActionView, Binding, StateView, StepView, Wording};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// One JSON object. It is written a step at a time, each on its own line.
pub fn write_steps_json(out: &mut dyn Write, explanation: &Explanation) -> io::Result<()> {
    let (wording, counterexample) = (&explanation.wording, explanation.counterexample);
    let mut cursor = explanation.cursor();
    let propositions = explanation.propositions.iter();
    let head = [
        ("format", json!(crate::json::FORMAT)),
        ("check", json!(explanation.check_name())),
        ("kind", json!(counterexample.kind.word())),
        ("summary", json!(explanation.headline())),
        ("cycle_start", json!(counterexample.cycle_start)),
        ("notes", json!(explanation.notes)),
        (
            "propositions",
            propositions
                .map(|each| (each.text.clone(), each.initially))
                .collect(),
        ),
        ("initial", state(wording, &cursor.state())),
    ];
    writeln!(out, "{{")?;
    for (key, value) in head {
        writeln!(out, "  \"{key}\": {value},")?;
    }
    write!(out, "  \"steps\": [")?;
    for view in &mut cursor {
        let separator = if view.number == 1 { "" } else { "," };
        write!(out, "{separator}\n    {}", step(wording, &view))?;
    }
    writeln!(
        out,
        "\n  ],\n  \"final\": {}\n}}",
        state(wording, &cursor.state())
    )
}

pub(crate) fn step(wording: &Wording, view: &StepView) -> Value {
    let claim = view.claim.iter().map(|&id| {
        let place = wording.model.sources.place(wording.model[id].span);
        json!({ "file": place.file, "line": place.line, "statement": wording.statement(id) })
    });
    let step = json!({
        "step": view.number,
        "claim": claim.collect::<Value>(),
        "actions": view.actions.iter().map(|each| action(wording, each)).collect::<Value>(),
        "channels": bindings(&view.channels),
        "propositions": view.propositions.iter().cloned().collect::<Value>(),
        "endless": view.endless,
    });
    with_watches(step, &view.watches)
}

fn action(wording: &Wording, view: &ActionView) -> Value {
    let changes = view.changes.iter().map(|change| {
        let Binding { name, value } = &change.binding;
        json!({ "name": name, "old": change.old, "new": change.new, "text": value })
    });
    let messages = view.messages.iter().map(|message| {
        json!({
            "sent": message.sent,
            "channel": message.channel_name,
            "fields": message.fields,
            "text": message.text,
        })
    });
    json!({
        "pid": view.actor.pid.0,
        "process": wording.process(view.actor),
        "file": wording.model.sources.name(view.line.file),
        "line": view.line.number,
        "statement": wording.statement(view.transition),
        "changes": changes.collect::<Value>(),
        "messages": messages.collect::<Value>(),
        "started": view.started.iter().map(|actor| actor.pid.0).collect::<Value>(),
        "printed": view.printed,
        "problems": view.problems.iter().map(ToString::to_string).collect::<Value>(),
    })
}

pub(crate) fn state(wording: &Wording, view: &StateView) -> Value {
    let processes = view.processes.iter().map(|process| {
        json!({
            "pid": process.actor.pid.0,
            "process": wording.process(process.actor),
            "file": wording.model.sources.name(process.line.file),
            "line": process.line.number,
            "locals": bindings(&process.locals),
        })
    });
    let state = json!({
        "globals": bindings(&view.globals),
        "channels": bindings(&view.channels),
        "processes": processes.collect::<Value>(),
    });
    with_watches(state, &view.watches)
}

fn with_watches(mut object: Value, watches: &[Binding]) -> Value {
    if !watches.is_empty() {
        object["watches"] = bindings(watches).into();
    }
    object
}

fn bindings(all: &[Binding]) -> Map<String, Value> {
    all.iter()
        .map(|each| (each.name.clone(), each.value.as_str().into()))
        .collect()
}
