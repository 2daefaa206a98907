//! `forall` and `exists`: what they mean, and how a conjunction is checked part by part.

use crate::support::{Folder, text};
use serde_json::json;

const LOCK: &str = "
#ifndef N
#define N 4
#endif
byte owner = 255, i = 9;
bool wants[N], inside[N];
active [N] proctype thread() {
    do
    :: wants[_pid] = true;
       atomic { owner == 255 -> owner = _pid; inside[_pid] = true; wants[_pid] = false };
cs:    atomic { inside[_pid] = false; owner = 255 }
    od
}
ltl served { forall (i : 0 .. N - 1) [] (wants[i] -> <> inside[i]) }
";

#[test]
fn a_quantifier_means_its_instances() {
    let folder = Folder::with_model(
        "byte a[3] = { 1, 2, 4 }, i = 9; chan c = [1] of { byte };
        active proctype p() { c ! 2 }",
    );
    let cases = [
        ("forall (i : 0 .. 2) a[i] > 0", true),
        ("forall (i : 0 .. 2) a[i] > 1", false),
        ("exists (i : 0 .. 2) a[i] == 4", true),
        ("exists (i : 0 .. 1) a[i] == 4", false),
        (
            "forall (i : 0 .. 2) forall (j : i + 1 .. 2) a[i] < a[j]",
            true,
        ),
        (
            "forall (i : 0 .. 2) forall (j : 0 .. 2) (i != j -> a[i] != a[j])",
            true,
        ),
        ("forall (i : 0 .. 2) exists (j : 0 .. 2) a[j] > a[i]", false),
        ("forall (i : 0 .. 2) (i == 2 || a[i + 1] == 2 * a[i])", true),
        ("forall (i : -1 .. 1) a[i + 1] > i", true),
        (
            "(exists (i : 2 .. 2) a[i]) + (forall (i : 0 .. 2) a[i]) == 2",
            true,
        ),
        ("forall (i : 0 .. 2) a[i] && i == 9", true),
        ("!exists (i : 0 .. 2) a[i] == 3", true),
        ("empty(c) || exists (v : 1 .. 2) c?[v]", true),
        ("empty(c) || exists (v : 0 .. 1) c?[v]", false),
        ("forall (i : 1 .. 0) false", true),
        ("exists (i : 1 .. 0) true", false),
        ("forall (i : 0 .. 4999) a[i % 3] > 0", true),
    ];
    for (condition, is_true) in cases {
        let asked = format!(
            "m.pml --invariant '{condition}' --ltl '[] ({condition})' --reach '!({condition})'"
        );
        let (verdict, opposite) = if is_true {
            ("holds", "violated")
        } else {
            ("violated", "holds")
        };
        let json = folder.run(&format!("{asked} --json --no-trail")).json();
        let found = [0, 1, 2].map(|it| json["checks"][it]["verdict"].clone());
        assert_eq!(found, [verdict, verdict, opposite], "{condition}");
    }
}

#[test]
fn a_temporal_operator_may_stand_inside_or_outside() {
    let folder = Folder::with_model("byte x; active proctype p() { do :: x = (x + 1) % 3 od }");
    let cases = [
        ("forall (v : 0 .. 2) [] <> x == v", 0),
        ("forall (v : 0 .. 3) [] <> x == v", 1),
        ("[] exists (v : 0 .. 2) x == v", 0),
        ("exists (v : 0 .. 2) [] x == v", 1),
        ("[] forall (v : 0 .. 2) (x == v -> X x == (v + 1) % 3)", 0),
        ("<> forall (v : 0 .. 2) x == v", 1),
        ("forall (v : 0 .. 2) <> x == v && [] x < 2", 1),
        ("[] x < 3 && forall (v : 0 .. 2) <> x == v", 0),
        ("forall (v : 0 .. 3) <> x == v -> false", 0),
        ("exists (v : 2 .. 3) <> x == v -> [] x == 0", 1),
        ("!exists (v : 0 .. 2) <> [] x == v", 0),
        ("forall (v : 0 .. 3) <> x == v || [] <> x == 1", 0),
    ];
    for (formula, status) in cases {
        folder
            .run(&format!("m.pml --no-trail --ltl '{formula}'"))
            .exits(status);
    }
}

#[test]
fn interchangeable_processes_take_one_search() {
    let folder = Folder::with_model(LOCK);
    let states = |options: &str| {
        let json = folder
            .run(&format!("m.pml --fair=strong --json {options}"))
            .exits(0)
            .json();
        json["checks"][0]["states"].as_u64().unwrap()
    };
    let one = "--ltl '[] (wants[0] -> <> inside[0])'";
    assert_eq!(states("--ltl served"), states(one));
    assert_eq!(
        states("--ltl served -DN=3 --no-symmetry"),
        3 * states(&format!("{one} -DN=3 --no-symmetry"))
    );
    assert_eq!(
        states("--ltl '[] forall (i : 0 .. N - 1) <> thread[i]@cs'"),
        states("--ltl '[] <> thread[0]@cs'")
    );
    let pairs = "forall (i : 0 .. N - 1) forall (j : 0 .. N - 1) (i != j -> [] (inside[i] -> <> inside[j]))";
    assert_eq!(
        states(&format!("--ltl '{pairs}'")),
        states("--ltl '[] (inside[0] -> <> inside[1])'")
    );
}

#[test]
fn a_process_that_starts_otherwise_gets_its_own_search() {
    let threads = "proctype t(byte me) { do :: atomic { ready[me] -> served[me] = true } od }
        ltl all { forall (i : 0 .. 2) <> served[i] }
        ltl in_turn { forall (i : 0 .. 2) X ready[i] }";
    let starts = [
        "bool ready[3] = { 1, 1, 0 }, served[3]; init { atomic { run t(0); run t(1); run t(2) } }",
        "bool ready[3], served[3]; init { ready[0] = 1; ready[1] = 1; atomic { run t(0); run t(1); run t(2) } }",
    ];

    for start in starts {
        let folder = Folder::with_model(&format!("{start}\n{threads}"));
        folder
            .run("m.pml --ltl all --fair")
            .exits(1)
            .prints(", for i = 2");
    }
    // The processes start alike, but not the states before they do.
    let early = "bool ready[3], served[3];
        init { ready[0] = 1; atomic { ready[1] = 1; ready[2] = 1; run t(0); run t(1); run t(2) } }";
    let folder = Folder::with_model(&format!("{early}\n{threads}"));
    folder
        .run("m.pml --ltl in_turn")
        .exits(1)
        .prints(", for i = 1");
}

#[test]
fn a_violation_says_for_which_values_and_follows_only_those() {
    let folder = Folder::with_model(LOCK);
    let ran = folder
        .run("m.pml --ltl 'forall (i : 2 .. 3) [] (wants[i] -> <> inside[i])' --fair")
        .exits(1);
    assert!(!ran.stdout.contains("`wants[3]`"), "{}", ran.stdout);
    ran.prints(", for i = 2")
        .prints("and `inside[2]` never follows");

    let invariant =
        "forall (i : 0 .. N - 1) forall (j : 0 .. i) !(i == 3 && j == 1 && inside[i] && wants[j])";
    let json = folder
        .run(&format!("m.pml --invariant '{invariant}' --json"))
        .exits(1)
        .json();
    let violation = &json["checks"][0]["violation"];
    assert_eq!(violation["bindings"], json!({ "i": 3, "j": 1 }));
    let trail = text(&violation["trail"]);
    folder
        .run(&format!("replay m.pml {trail}"))
        .prints(", for i = 3 and j = 1");

    folder
        .run("m.pml --ltl 'forall (i : 0 .. N - 1) [] (i < 3 || !inside[i])'")
        .exits(1)
        .prints(", for i = 3");
    folder.run("m.pml --goal 'late=exists (i : 0 .. N - 1) (i > 1 && owner == i && wants[2])' --safety").prints(", for i = 3");
}

#[test]
fn a_quantified_invariant_keeps_the_symmetry() {
    let exclusion =
        "forall (i : 0 .. N - 1) forall (j : 0 .. N - 1) [] (i != j -> !(inside[i] && inside[j]))";
    let json = Folder::with_model(LOCK)
        .run(&format!("m.pml --ltl '{exclusion}' --json"))
        .exits(0)
        .json();
    assert_eq!(json["checks"][0]["symmetry"], json!([[0, 1, 2, 3]]));
    assert_eq!(json["warnings"], json!([]));
}

#[test]
fn each_part_has_its_own_place_in_a_state_folder() {
    let folder = Folder::with_model("byte x; active proctype p() { x = 1; x = 0 }");
    let formula = "forall (i : 0 .. 1) ((i == 0 -> X x) && (i == 1 -> X X x))";
    folder
        .run(&format!("m.pml --ltl '{formula}' --state-dir states"))
        .exits(1)
        .prints(", for i = 1");
}

#[test]
fn mistakes_are_refused_with_their_place() {
    let folder = Folder::with_model(LOCK);
    let cases = [
        (
            "forall (k : 0 .. 3) wants[k] -> <> inside[k]",
            "binds as tightly as `[]`",
        ),
        (
            "forall (k : 0 .. owner) [] wants[k]",
            "a quantifier's bound must be a constant",
        ),
        ("forall (k in wants) [] wants[k]", "expected `:`"),
        (
            "forall (k : 0 .. 3) [] len(k)",
            "`k` is a quantifier's number",
        ),
        (
            "forall (_pid : 0 .. 3) [] wants[_pid]",
            "`_pid` is predefined",
        ),
        ("forall (k : 0 .. 2147483647) [] true", "expand to too much"),
    ];
    for (formula, message) in cases {
        folder
            .run(&format!("m.pml --ltl '{formula}'"))
            .exits(2)
            .logs(message)
            .logs("--> --ltl:1:");
    }
    folder
        .run("m.pml --ltl 'forall (k : 4 .. 3) [] wants[k]'")
        .exits(0)
        .logs("`k` takes no value from 4 to 3");
}

#[test]
fn the_words_remain_names() {
    let folder = Folder::with_model(
        "bit exists, forall; active proctype p() { exists = 1; forall = exists }",
    );
    folder.run("m.pml --ltl '<> (exists && forall)'").exits(0);
}
