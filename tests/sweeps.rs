//! `--sweep`.

use crate::support::{Folder, text, verdicts};

#[test]
fn one_command_finds_the_largest_capital_that_deadlocks() {
    let folder = Folder::with_spec("bank_loans.pml");
    let ran = folder
        .run("bank_loans.pml --safety --sweep CAP=0..10")
        .exits(1);
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("bank_loans_sweep", ran.screen());
    });
    assert_eq!(folder.names().len(), 1 + 7);
}

#[test]
fn each_violation_keeps_its_own_trail() {
    let folder = Folder::with_spec("philosophers.pml");
    let json = folder
        .run("philosophers.pml --sweep ORDERED=0,1 --sweep N=2..4 --json")
        .exits(1)
        .json();
    assert!(json.get("checks").is_none());
    let runs = json["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 6);
    for (run, count) in runs[..3].iter().zip(2..) {
        assert_eq!(
            run["defines"],
            serde_json::json!({ "ORDERED": "0", "N": count.to_string() })
        );
        let violation = &run["checks"][0]["violation"];
        assert_eq!(violation["steps"], count);
        folder
            .run(&format!(
                "replay philosophers.pml {}",
                text(&violation["trail"])
            ))
            .exits(0);
    }
    assert!(runs[3..].iter().all(|run| verdicts(run) == "safety holds"));
}

#[test]
fn a_change_names_the_other_macros_only_if_it_depends_on_them() {
    let folder = Folder::with_model("active proctype p() { assert(A + B < 3 && A < 9) }");
    let ran = folder.run("m.pml --sweep A=1,2 --sweep B=0,1").exits(1);
    ran.prints("safety changes from holds at A=1 to violated at A=2, with B=1.")
        .prints("safety changes from holds at B=0 to violated at B=1, with A=2.");
    let ran = folder.run("m.pml --sweep A=0,9 --sweep B=0,1");
    ran.prints("safety changes from holds at A=0 to violated at A=9.");
    folder
        .run("m.pml -DA=0 --sweep B=0..2")
        .exits(0)
        .prints("No verdict changes.");
}

#[test]
fn names_are_defined_in_turn_and_may_add_checks() {
    let model = "bit x; active proctype p() { x = 1 }
        #ifdef UP
        ltl up { <> x }
        #endif
        #ifdef DOWN
        ltl down { [] !x }
        #endif";
    let folder = Folder::with_model(model);
    let json = folder.run("m.pml --sweep UP,DOWN --json").exits(1).json();
    assert_eq!(verdicts(&json["runs"][0]), "safety holds, up holds");
    assert_eq!(verdicts(&json["runs"][1]), "safety holds, down violated");
    folder
        .run("m.pml --sweep UP,DOWN")
        .prints("DOWN=1  holds   -      violated");
}

#[test]
fn a_value_that_breaks_the_model_is_named_and_nothing_is_verified() {
    let folder = Folder::with_model("byte a[N]; active proctype p() { assert(a[0]) }");
    folder.run("m.pml --sweep N=2..0").exits(2).logs("with N=0");
    assert_eq!(folder.names(), ["m.pml"]);
    folder
        .run("m.pml --sweep N=1..1000000")
        .exits(2)
        .logs("at most 1000 runs");
}

#[test]
fn a_warning_is_shown_once_with_the_runs_that_have_it() {
    let folder = Folder::with_model("byte x = 100; active proctype p() { x = x + (N > 1) * 200 }");
    let ran = folder
        .run("m.pml --sweep N=1..3")
        .exits(0)
        .logs("(with N=2, N=3)");
    assert_eq!(ran.stderr.matches("warning").count(), 1);
}

#[test]
fn a_warning_about_the_swept_macro_is_shown_once() {
    let folder = Folder::with_model("#define N 1\nbyte a[N]; init { a[0]++ }");
    for (sweep, message) in [
        ("N=2..9", "`--sweep N` replaces"),
        ("OTHER=2..9", "never reads `--sweep OTHER`"),
    ] {
        let ran = folder.run(&format!("m.pml --sweep {sweep}")).logs(message);
        assert_eq!(ran.stderr.matches("warning").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn each_run_gets_a_page() {
    let folder = Folder::with_spec("philosophers.pml");
    folder
        .run("philosophers.pml --sweep N=2,3 --no-trail --html out.html")
        .exits(1);
    assert_eq!(
        folder.names(),
        ["out.N=2.html", "out.N=3.html", "philosophers.pml"]
    );
}

#[test]
fn a_run_with_no_verdict_is_no_change_of_verdict() {
    let model = "int a, b; init { do :: a < N -> a++ :: b < N -> b++ :: break od }";
    let ran = Folder::with_model(model).run("m.pml --sweep N=1,100000 --max-memory 12M");
    let ran = ran.exits(3).prints("The first incomplete run is N=100000");
    assert!(!ran.stdout.contains("changes"), "{}", ran.stdout);
}
