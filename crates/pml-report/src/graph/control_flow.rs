//! Each proctype's locations and statements.

use super::{FONTS, label};
use crate::view::Wording;
use pml_model::{Action, LocationId, Model, ProctypeId};
use std::collections::BTreeSet;

/// Graphviz for each proctype's control flow.
pub fn control_flow_graph(model: &Model) -> String {
    let wording = Wording::new(model);
    let mut lines = vec!["digraph control_flow {".to_owned(), FONTS.to_owned()];
    for id in model.proctype_ids() {
        lines.push(format!("  subgraph cluster_{} {{", id.0));
        lines.push(format!(
            "    label={}; color=gray",
            label([&model[id].name])
        ));
        lines.push(format!(
            "    start_{0} [shape=point]; start_{0} -> n{1}",
            id.0, model[id].entry.0
        ));
        for location in reachable(model, id) {
            lines.push(node(&wording, location));
            lines.extend(edges(&wording, location));
        }
        lines.push("  }".to_owned());
    }
    lines.join("\n") + "\n}\n"
}

fn reachable(model: &Model, proctype: ProctypeId) -> BTreeSet<LocationId> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![model[proctype].entry]);
    while let Some(location) = pending.pop() {
        if seen.insert(location) {
            pending.extend(model[location].transitions().map(|id| model[id].target));
        }
    }
    seen
}

fn node(wording: &Wording, id: LocationId) -> String {
    let location = &wording.model[id];
    let line = wording.short_place(wording.line(location.span));
    let text = label(location.labels.iter().chain([&line]));
    let border = if location.end { ", peripheries=2" } else { "" };
    let fill = match location {
        _ if location.accept => ", style=filled, fillcolor=mistyrose",
        _ if location.progress => ", style=filled, fillcolor=honeydew",
        _ => "",
    };
    format!("    n{} [label={text}{border}{fill}]", id.0)
}

/// A statement is dashed if its process goes on uninterrupted, and an `unless` escape is blue.
fn edges(wording: &Wording, from: LocationId) -> Vec<String> {
    let model = wording.model;
    let drawn = model[from]
        .transitions()
        .filter(|&id| !matches!(model[id].action, Action::Exit));
    let edges = drawn.map(|id| {
        let transition = &model[id];
        let text = match transition.action {
            Action::DStep => "d_step",
            _ => wording.statement(id),
        };
        let goes_on = model.goes_on(transition);
        let style = if goes_on { ", style=dashed" } else { "" };
        let colour = if model[from].choices.contains(&id) {
            ""
        } else {
            ", color=blue, fontcolor=blue"
        };
        format!(
            "    n{} -> n{} [label={}{style}{colour}]",
            from.0,
            transition.target.0,
            label([format!(" {text}")])
        )
    });
    edges.collect()
}
