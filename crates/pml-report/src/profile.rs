//! What the parts in a profile are called, and how JSON lists them.

use pml_engine::{Part, PartProfile, Profile};
use pml_model::Model;
use serde::Serialize;
use serde_json::value::RawValue;

/// As it is declared, with the fields of a record after dots.
pub fn name(model: &Model, part: Part) -> String {
    match part {
        Part::Variable(id) | Part::Channel(id) => {
            Vec::from_iter(model[id].path.iter().map(|it| &*it.name)).join(".")
        }
        Part::Process(id) => model[id].name.clone(),
    }
}

/// The proctype of a local.
pub fn owner(model: &Model, part: Part) -> Option<&str> {
    match part {
        Part::Variable(id) | Part::Channel(id) => Some(&model[model[id].owner?].name),
        Part::Process(_) => None,
    }
}

#[derive(Serialize)]
pub struct PartObject<'a> {
    name: String,
    /// A number of any size.
    values: Box<RawValue>,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    proctype: Option<&'a str>,
    exact: bool,
    unbounded: bool,
}

pub fn objects<'a>(model: &'a Model, profile: &Profile) -> Vec<PartObject<'a>> {
    let object = |it: &PartProfile| PartObject {
        name: name(model, it.part),
        values: RawValue::from_string(it.values.to_string()).expect("digits are JSON"),
        kind: match it.part {
            Part::Variable(_) => "variable",
            Part::Channel(_) => "channel",
            Part::Process(_) => "process",
        },
        proctype: owner(model, it.part),
        exact: !it.is_partial && !it.is_estimate,
        unbounded: it.growth.is_some(),
    };
    profile.parts.iter().map(object).collect()
}
