//! Traces at the level of the protocol, and the values that a user asks to see.

use crate::support::Case;
use pml_model::Watch;
use pml_report::{Length, write_explanation, write_steps_json};
use serde_json::{Value, json};

const VOTING: &str = r#"mtype = { Ask, Yes }; typedef Node { byte term; bool seen[2] }
Node node[2]; chan link[2] = [2] of { mtype, byte };
active proctype leader() { byte i, term;
    atomic { node[0].term++; for (i : 0 .. 1) { link[1] ! Ask, node[0].term + i }; printf("asked\n") };
    d_step { link[0] ? Yes, term; for (i : 0 .. 1) { node[0].seen[i] = true } }
    atomic { for (i : 0 .. 1) { node[i].term = 7 }; assert(term > node[1].term); node[1].term = 0 } }
active proctype voter() { byte asked, kept;
    atomic { link[1] ? Ask, asked; node[1].term = asked; kept = 4; link[0] ! Yes, asked }; end: kept == 0 }"#;

#[test]
fn an_atomic_step_is_one_entry_and_a_watch_is_a_column() {
    let case = Case::new(VOTING);
    let whole = case.show(|out, explanation| write_explanation(out, explanation, Length::Whole));
    assert!(
        whole.contains("asked = 1") && whole.contains("i = 2"),
        "{whole}"
    );
    let brief = case.text();
    let watched = case
        .watching("node[1].term")
        .watching("len(link[1]) > 1")
        .text();
    insta::assert_snapshot!(format!("{brief}\n{watched}"));
}

#[test]
fn a_watch_shows_whole_arrays_records_and_channels() {
    let expected = json!({
        "node": "[{term: 1, seen: [false, false]}, {term: 1, seen: [false, false]}]",
        "node[voter:kept / 4].seen": "[false, false]",
        "link": "[[(Yes, 1)], [(Ask, 2)]]",
        "voter@end": "true",
        "voter:asked": "1",
        "(voter:kept -> Yes : Ask)": "Yes",
        "1 / (voter:kept - 4)": "(division by zero)",
    });
    let texts = expected.as_object().unwrap().keys();
    let case = texts.fold(Case::new(VOTING), |case, text| case.watching(text));
    let all: Value = serde_json::from_str(&case.show(write_steps_json)).unwrap();
    assert_eq!(all["steps"][1]["watches"], expected);
    assert_eq!(all["initial"]["watches"]["voter@end"], "false");
}

#[test]
fn a_watch_that_would_mislead_is_refused() {
    let case =
        Case::new("byte big[2000]; active proctype p() { big[0]++; hop: goto on; on: skip }");
    for (text, said) in [
        ("p@hop", "no process ever stands at this label"),
        ("big", "too large"),
        ("_last + 1", "cannot be shown"),
        ("enabled(0)", "cannot be shown"),
        ("<> big[0]", "no value in a single state"),
        ("big[0] +", "expected"),
        ("", "expected"),
    ] {
        let refusal = Watch::new(&case.setup.input, &case.model, text).unwrap_err();
        assert!(refusal.to_string().contains(said), "{text}: {refusal}");
    }
}

#[test]
fn what_a_failing_step_wrote_counts_just_if_it_came_before_the_failure() {
    let text = Case::new(
        "chan c = [1] of { bit }; bit got, later;
        init { c ! 0; d_step { c ? got; assert(got || later || len(c)); later = 0; c ! 1 } }",
    )
    .text();
    for said in [
        "`got` is 0, last written by init in step 2",
        "`later` is 0, as it was at the start",
        "init last received from it in step 2",
    ] {
        assert!(text.contains(said), "{text}");
    }
}
