use crate::support::Case;
use pml_report::{write_printed, write_steps_json};
use serde_json::{Value, json};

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
