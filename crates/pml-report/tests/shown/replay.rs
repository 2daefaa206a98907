use crate::support::Case;
use pml_report::{replay_interactively, write_printed, write_steps_json};
use serde_json::{Value, json};

fn browse(case: &Case, commands: &str) -> String {
    case.show(|out, explanation| replay_interactively(&mut commands.as_bytes(), out, explanation))
}

#[test]
fn json_has_each_step_with_its_values() {
    let case = Case::new(
        r#"mtype = { ping }; chan c = [1] of { mtype }; mtype last;
        init { c ! ping; c ? last; printf("%e\n", last); assert(false) }"#,
    );
    let all: Value = serde_json::from_str(&case.show(write_steps_json)).unwrap();
    assert_eq!(
        [&all["kind"], &all["cycle_start"]],
        [&json!("assertion"), &Value::Null]
    );
    assert_eq!(all["steps"][0]["channels"], json!({ "c": "[ping]" }));
    assert_eq!(
        all["steps"][1]["actions"],
        json!([{
            "pid": 0, "process": "init", "file": "m.pml", "line": 2, "statement": "c ? last",
            "changes": [{ "name": "last", "old": 0, "new": 1, "text": "ping" }],
            "messages": [{ "sent": false, "channel": "c", "fields": [1], "text": "ping" }],
            "started": [], "printed": "", "problems": [],
        }])
    );
    assert_eq!(all["steps"][2]["actions"][0]["printed"], "ping\n");
    assert_eq!(
        [
            &all["initial"]["globals"]["last"],
            &all["final"]["globals"]["last"]
        ],
        ["0", "ping"]
    );
    assert_eq!(case.show(write_printed), "ping\n");
}

#[test]
fn json_of_no_steps_is_valid() {
    for text in [
        "init { false }",
        "byte zero; byte n = 1 / zero; init { n++ }",
    ] {
        let all: Value = serde_json::from_str(&Case::new(text).show(write_steps_json)).unwrap();
        assert_eq!(all["steps"], json!([]));
    }
}

#[test]
fn any_step_can_be_reached_from_any_other() {
    let case = Case::new("int n; init { do :: atomic { n < 2000 -> n++ } od }");
    let screen = browse(&case, "\n1500\nb\nb\n8\nb\n2001\nwhat\ne\n\n0\nb\nq\n7\n");
    let values = screen
        .lines()
        .filter_map(|line| line.strip_prefix("  globals: n = "));
    assert_eq!(
        Vec::from_iter(values),
        ["0", "1", "1500", "1499", "1498", "8", "7", "2000", "0"]
    );
    for hint in [
        "There is no such step.",
        "This is the last step.",
        "This is the start.",
        "waits at line 1",
    ] {
        assert!(screen.contains(hint), "{screen}");
    }
}

#[test]
fn a_lasso_goes_round_again() {
    let case = Case::new("byte x; init { x = 5; accept: do :: x = 11 - x od }");
    let screen = browse(&case, "c\n\n\n\n");
    let values = screen
        .lines()
        .filter_map(|line| line.strip_prefix("  globals: x = "));
    assert_eq!(Vec::from_iter(values), ["0", "5", "6", "5", "6"]);
}
