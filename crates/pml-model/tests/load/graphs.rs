//! The locations and transitions that each form of control flow gives.

use pml_model::{Model, TransitionId};
use std::fmt::Write;

fn draw(bodies: &[&str]) -> String {
    let mut out = String::new();
    for body in bodies {
        let globals = "byte x, a[2]; chan c = [0] of { byte }; chan q = [2] of { byte }; typedef T { byte f = 1 }";
        let inlines = "inline retry() { again: x++; if :: x < 3 -> goto again :: else fi } inline twice(v) { return v * 2 }";
        let model = super::model(&format!(
            "{globals} {inlines} active proctype P() {{ {body} }}"
        ));
        writeln!(out, "{body}").unwrap();
        for id in model.location_ids() {
            let location = &model[id];
            let entry = id == model.proctypes[0].entry;
            let flags = [
                (entry, " entry"),
                (location.end, " end"),
                (location.accept, " accept"),
                (location.progress, " progress"),
                (location.in_d_step, " d_step"),
            ];
            let flags: String = flags
                .iter()
                .filter(|flag| flag.0)
                .map(|flag| flag.1)
                .collect();
            let escapes: String = location
                .escapes
                .iter()
                .map(|escape| format!("unless {}; ", steps(&model, escape)))
                .collect();
            writeln!(
                out,
                "  {}{flags}: {escapes}{}",
                id.0,
                steps(&model, &location.choices)
            )
            .unwrap();
        }
    }
    out
}

/// `=>` keeps atomicity.
fn steps(model: &Model, steps: &[TransitionId]) -> String {
    let steps = steps.iter().map(|&id| {
        let arrow = if model[id].stays_atomic { "=>" } else { "->" };
        format!(
            "`{}` {arrow} {}",
            model.statement_text(id),
            model[id].target.0
        )
    });
    steps.collect::<Vec<_>>().join(" | ")
}

#[test]
fn jumps_are_free_unless_they_are_guards() {
    insta::assert_snapshot!(draw(&[
        "goto b; x = 1; b: goto d; d: x = 2",
        "do :: break :: x == 0 -> break od; { goto d }; d:",
        "x = 1; end: goto d; d: x = 2",
        "x = 1; seen: goto d; d: P@seen",
        "x = 1; self: goto self",
        "retry(); retry()",
    ]));
}

#[test]
fn selections_are_flattened() {
    insta::assert_snapshot!(draw(&[
        "if :: else :: if :: x == 1 :: x == 2 fi :: x == 3 fi",
        "if :: atomic { else; x = 1 } :: x == 2 fi",
        "if :: do :: x++ od :: x == 2 fi",
        "{ do :: x++ od }",
        "if :: skip; skip; printf(\"a\"); true; x = 1; skip; skip fi",
        "if :: progress: x == 0; x = 1 fi",
        "end: atomic { x == 1; x = 2 }",
    ]));
}

#[test]
fn atomicity_lasts_while_control_stays_inside() {
    insta::assert_snapshot!(draw(&[
        "atomic { x = 1; x = 2 }; atomic { x = 3; goto out; x = 4 }; out: x = 5",
        "atomic { x = 1; goto mid }; atomic { x = 2; mid: x = 3 }",
        "top: atomic { x++; goto top }",
        "atomic { if :: c!1 :: q!1 fi }",
        "atomic { x = 1; d_step { x = 2; x = 3 }; x = 4 }",
        "if :: d_step { else; x = 1 } :: x == 2 fi",
        "d_step { do :: x < 2 -> x++ :: else -> break od }",
    ]));
}

#[test]
fn a_provided_clause_can_stop_a_process_before_it_leaves_an_atomic() {
    let model =
        super::model("byte x; active proctype P() provided (x < 1) { atomic { if :: x++ fi } }");
    assert_eq!(super::statements(&model), ["x++", "skip"]);
    assert!(model.transitions[0].stays_atomic);
}

#[test]
fn escapes_guard_each_step_outermost_first() {
    insta::assert_snapshot!(draw(&[
        "{ { x = 1; x = 2 } unless { x == 1 } } unless { x == 2; x = 3 }",
        "{ do :: x++ od } unless { if :: x == 1 :: x == 2 fi }",
        "{ d_step { x = 1; x = 2 } } unless { x == 1 }",
        "end: atomic { x = 1; x = 2 } unless { x == 1; x = 3 }",
    ]));
}

#[test]
fn loops_and_declarations_stand_for_steps() {
    insta::assert_snapshot!(draw(&[
        "byte early = 1; skip; byte late, list[2] = { 1, 2 }; T t",
        "for (x in a) { a[x] = 1 }",
        "progress: for (x in q) { break }",
        "select (x : 1 .. 3)",
        "select (x : 1 .. (3))",
        "x = twice(1 + 2)",
    ]));
}
