//! Variables, records, mtypes and remote references.

use super::model;
use pml_model::{Action, ExprKind, Initial, Type};

#[test]
fn mtypes_are_numbered_backwards_in_each_declaration() {
    let model = model("mtype = { a, b }; mtype:fruit = { fig }; mtype { c d }; init { skip }");
    assert_eq!(model.mtypes[0].values, ["b", "a", "d", "c"]);
    assert_eq!(model.mtypes[1].values, ["fig"]);
}

#[test]
fn records_are_flattened_element_by_element() {
    let model = model(
        "typedef Cell { bit on; short n[2] } typedef Row { Cell cell[2] } Row grid[3];
         chan c = [1] of { byte, Cell }; byte i; init { c!grid[i] }",
    );
    let Initial::Channels(channel) = &model.variables[2].initial else {
        panic!()
    };
    assert_eq!(
        channel.fields,
        [Type::Byte, Type::Bit, Type::Short, Type::Short]
    );
    let Action::Send { values, .. } = &model.transitions[0].action else {
        panic!()
    };
    let sent: Vec<_> = values
        .iter()
        .map(|value| model.show(value).replace("grid[i].cell", ""))
        .collect();
    assert_eq!(
        sent,
        [
            "[0].on", "[0].n[0]", "[0].n[1]", "[1].on", "[1].n[0]", "[1].n[1]"
        ]
    );
    assert_eq!(
        model.element_name(pml_model::VariableId(1), 9),
        "grid[2].cell[0].n[1]"
    );
}

#[test]
fn a_parameter_ignores_the_defaults_of_its_typedef() {
    let model = model("typedef T { byte f = 3 } active proctype P(T given) { T own }");
    assert!(matches!(model.variables[0].initial, Initial::Zero));
    assert!(matches!(model.variables[1].initial, Initial::Values(_)));
}

#[test]
fn lists_are_fitted_to_their_array() {
    let model = model(
        "byte short_list[3] = { 1, 'a' }, long_list[1] = { 010, 2 }, filled[3] = 7; init { skip }",
    );
    let lists = model
        .variables
        .iter()
        .map(|variable| match &variable.initial {
            Initial::Values(values) => values
                .iter()
                .map(|value| model.show(value))
                .collect::<Vec<_>>()
                .join(" "),
            other => panic!("{other:?}"),
        });
    assert_eq!(lists.collect::<Vec<_>>(), ["1 97 97", "10", "7"]);
}

#[test]
fn a_remote_label_is_at_each_call_of_its_inline() {
    let model = model(
        "inline enter() { skip; cs: skip } init { P@cs } active proctype P() { enter(); enter() }",
    );
    let Action::Condition(condition) = &model.transitions[0].action else {
        panic!()
    };
    let ExprKind::At(remote, locations) = &condition.kind else {
        panic!()
    };
    assert_eq!(model[remote.proctype].name, "P");
    let labels: Vec<_> = locations
        .iter()
        .flat_map(|&location| &model[location].labels)
        .collect();
    assert_eq!(labels, ["cs", "cs"]);
}
