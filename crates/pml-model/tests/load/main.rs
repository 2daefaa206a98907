//! Tests of `load`, in one binary.

mod capture;
mod data;
mod diagnostics;
mod files;
mod formulas;
mod graphs;
mod labels;
mod limits;
mod questions;
mod recovery;
mod slips;
mod text;

use pml_model::{Input, Loaded, Model, Query};

fn input(text: &str) -> Input {
    Input {
        path: "m.pml".into(),
        text: Some(text.into()),
        ..Input::default()
    }
}

fn asking(text: &str, queries: &[Query]) -> Input {
    Input {
        queries: queries.to_vec(),
        ..input(text)
    }
}

fn loaded(input: &Input) -> Loaded {
    pml_model::load(input).unwrap_or_else(|refusal| panic!("{refusal}"))
}

/// The message of the first error, if the input is refused.
fn refusal(input: &Input) -> Option<String> {
    Some(pml_model::load(input).err()?.diagnostics.remove(0).message)
}

fn model(text: &str) -> Model {
    loaded(&input(text)).model
}

/// The text of each transition but the exits.
fn statements(model: &Model) -> Vec<String> {
    let steps = model
        .transition_ids()
        .filter(|&id| !matches!(model[id].action, pml_model::Action::Exit));
    steps.map(|id| model.statement_text(id)).collect()
}
