//! Fairness to statements: what it means, and how it shows in results and trails.

use crate::support::{Folder, text};
use pml_check::{Fairness, Request, Settings};
use serde_json::json;

const LINKS: &str = "
#ifndef N
#define N 2
#endif
chan link[N] = [1] of { bit };
bool acked[N];
byte done;
active [N] proctype sender() {
    do
    :: atomic { !acked[_pid] && empty(link[_pid]) -> link[_pid] ! 1 }
    :: acked[_pid] -> break
    od
}
active [N] proctype medium() {
    byte i = _pid - N;
end:
    do
    :: link[i] ? _
    :: atomic { link[i] ? _ -> deliver: done = done + !acked[i]; acked[i] = true }
    od
}
ltl all_done { <> (done == N) }
";

/// Whether `<> goal` holds of these processes, which must not depend on how it is searched.
#[track_caller]
fn reaches_goal(processes: &str, options: &str) -> bool {
    let folder = Folder::with_model(&format!("bit goal, x;\n{processes}\nltl f {{ <> goal }}"));
    let [reduced, plain] = ["", " --no-reduce"].map(|way| {
        folder
            .run(&format!("m.pml --ltl f --no-trail {options}{way}"))
            .status
    });
    assert_eq!(reduced, plain);
    assert!(matches!(reduced, Some(0 | 1)), "{reduced:?}");
    reduced == Some(0)
}

#[test]
fn a_lossy_link_needs_strong_fairness_to_delivery() {
    let folder = Folder::with_model(LINKS);
    let cases = [
        ("--fair=strong", 1),
        ("--fair --fair-to deliver", 0),
        ("--fair --fair-to deliver=strong --threads 3", 0),
        ("--fair --fair-to deliver=weak", 1),
        (
            "--fair --fair-to deliver=weak --bitstate --max-memory 32M",
            1,
        ),
        ("--fair --fair-to deliver --bitstate --max-memory 32M", 3),
        ("--fair-to deliver", 0),
        ("--fair=statements", 0),
    ];
    for (options, status) in cases {
        folder
            .run(&format!("m.pml --ltl all_done {options}"))
            .exits(status);
    }
}

#[test]
fn fairness_to_a_label_adds_no_state() {
    let folder = Folder::with_model(LINKS);
    let states = |options| {
        folder
            .run(&format!("m.pml -DN=4 --no-reduce --json {options}"))
            .json()["checks"][0]["states"]
            .as_u64()
    };
    assert!(
        states("--ltl all_done --fair --fair-to deliver").unwrap() <= states("--safety").unwrap()
    );
}

#[test]
fn a_label_may_open_an_option_or_stand_for_any_first_statement() {
    let opening = "active proctype p() { do :: skip :: L: goal = 1 od }";
    assert!(reaches_goal(opening, "--fair-to L=weak"));
    let either = "active proctype p() { do :: skip :: L: if :: goal = 1 :: x = 1 fi od }";
    assert!(!reaches_goal(either, "--fair-to L"));
    assert!(reaches_goal(either, "--fair=statements"));
    assert!(reaches_goal(
        &either.replace("x = 1", "goal++"),
        "--fair-to L"
    ));
    let block = "active proctype p() { do :: x = 1 - x :: L: atomic { x -> goal = 1 } od }";
    assert!(reaches_goal(block, "--fair-to L"));
    assert!(!reaches_goal(block, "--fair-to L=weak"));
}

#[test]
fn a_statement_is_enabled_in_the_middle_of_a_step_but_not_of_an_option() {
    let model = |option| format!("active proctype p() {{ do :: skip :: {option} od }}");
    for inside in [
        "atomic { skip; L: goal = 1 }",
        "d_step { skip; L: goal = 1 }",
        "atomic { skip; L: break } od; goal = 1; do :: skip",
    ] {
        assert!(reaches_goal(&model(inside), "--fair-to L"), "{inside}");
    }
    for later in [
        "skip; L: goal = 1",
        "skip; L: break od; goal = 1; do :: skip",
    ] {
        assert!(!reaches_goal(&model(later), "--fair-to L"), "{later}");
    }
}

#[test]
fn a_handshake_executes_both_sides() {
    let model = "chan c = [0] of { bit };
        active proctype sender() { do :: skip :: S: c ! 1 od }
        active proctype greedy() { do :: c ? _ od }
        active proctype shy() { R: c ? _; goal = 1 }";
    assert!(!reaches_goal(model, "--fair=strong --fair-to S"));
    assert!(reaches_goal(model, "--fair --fair-to R=weak"));
    assert!(reaches_goal(model, "--fair=statements"));
}

#[test]
fn each_process_and_each_call_of_an_inline_counts_apart() {
    let calls = "inline set(v) { L: v = 1 } active proctype p() { do :: set(x) :: set(goal) od }";
    assert!(reaches_goal(calls, "--fair-to L"));
    let processes = "active [3] proctype p() { do :: skip :: L: goal = goal || _pid == 2 od }";
    assert!(reaches_goal(processes, "--fair-to L"));
}

#[test]
fn a_run_that_stops_is_fair_and_a_removal_is_a_statement() {
    assert!(!reaches_goal(
        "active proctype p() { if :: skip :: L: goal = 1 fi }",
        "--fair-to L --fair=statements"
    ));
    let removal = "active proctype p() { do :: _nr_pr == 1 -> goal = 1 :: skip od } active proctype q() { skip }";
    assert!(reaches_goal(removal, "--fair=statements"));
}

/// Each would hold if a private step were taken at once.
#[test]
fn reduction_keeps_the_runs_in_which_a_statement_is_not_enabled() {
    let late_arrival = "active proctype p() { bit n; do :: n = 1 - n; if :: L: atomic { x -> goal = 1 } :: skip fi od }
        active proctype q() { do :: x = 1 - x od }";
    assert!(!reaches_goal(late_arrival, "--fair=strong --fair-to L"));
    for receive in ["c ? _", "d_step { c ? _ }"] {
        let late_message = format!(
            "chan c = [1] of {{ bit }};
            active proctype p() {{ do :: c ! 1 od }}
            active proctype q() {{ do :: if :: L: {receive}; goal = 1 :: skip fi; c ? _ od }}"
        );
        assert!(!reaches_goal(&late_message, "--fair=strong --fair-to L"));
    }
}

#[test]
fn symmetry_follows_the_statements_of_each_process() {
    let folder = Folder::with_model("byte count; bool got[3];
        active [3] proctype p() { do :: skip :: L: atomic { count = count + !got[_pid]; got[_pid] = 1 } od }
        ltl all { <> (count == 3) } ltl again { [] <> (count == 0) }");
    for options in ["--fair-to L", "--fair=statements"] {
        folder
            .run(&format!("m.pml --ltl all {options}"))
            .exits(0)
            .prints("up to symmetry");
        folder
            .run(&format!("m.pml --ltl again {options}"))
            .exits(1)
            .prints("up to symmetry");
    }
}

#[test]
fn a_set_of_statements_may_be_wide() {
    let options = "do :: skip ".to_owned() + &":: x = 1 - x ".repeat(20) + ":: goal = 1 od";
    let model = format!(
        "active proctype q() {{ if {} fi }} active [2] proctype p() {{ {options} }}",
        ":: skip ".repeat(300)
    );
    assert!(reaches_goal(&model, "--fair=statements"));
    assert!(!reaches_goal(
        &model.replace("goal = 1", "goal = 0"),
        "--fair=statements"
    ));
}

#[test]
fn a_cycle_names_the_statement_that_it_starves_and_the_option_that_excludes_it() {
    let explain = |model: &str, options: &str| {
        let ran = Folder::with_model(model)
            .run(&format!("m.pml {options}"))
            .exits(1);
        Vec::from_iter(ran.stdout.split_whitespace()).join(" ")
    };
    let labelled = explain(LINKS, "-DN=1 --ltl all_done --fair");
    assert!(
        labelled.contains("could execute `deliver` (line 19) in 1 of its 2 states, but never does"),
        "{labelled}"
    );
    assert!(
        labelled.contains("Check again with `--fair-to deliver`,"),
        "{labelled}"
    );
    let bare = explain(
        &LINKS.replace("deliver:", ""),
        "-DN=1 --ltl all_done --fair",
    );
    assert!(
        bare.contains("could execute `link[i] ? _` (line 19)")
            && !bare.contains("could execute `done"),
        "{bare}"
    );
    assert!(
        bare.contains("Check again with `--fair=statements`,"),
        "{bare}"
    );
    let always = explain(
        "bit x; active proctype p() { do :: skip :: L: x = 1 od }",
        "--ltl '<> x'",
    );
    assert!(
        always.contains("all the time") && always.contains("`--fair-to L=weak`"),
        "{always}"
    );
}

#[test]
fn results_and_trails_carry_the_fairness() {
    let folder = Folder::with_model(LINKS);
    let json = folder
        .run("m.pml --ltl all_done --fair --fair-to deliver=weak --fair-to end --json")
        .exits(1)
        .json();
    assert_eq!(
        [&json["fair_to"], &json["weakly_fair_to"]],
        [&json!(["deliver", "end"]), &json!(["deliver"])]
    );
    let trail = text(&json["checks"][0]["violation"]["trail"]);
    folder
        .run(&format!("replay m.pml {trail}"))
        .exits(0)
        .prints("--fair-to");
    let saved = folder.read(trail);
    for (old, new) in [
        ("fair-to \"deliver=weak\"", "fair-to \"deliver\""),
        ("fairness weak", "fairness statements"),
    ] {
        folder.write(trail, &saved);
        folder.edit(trail, old, new);
        folder
            .run(&format!("replay m.pml {trail}"))
            .exits(2)
            .logs("the cycle is not fair");
    }
    let ran = folder.run("m.pml --ltl all_done --fair=statements --json");
    assert_eq!(ran.json()["fairness"], "statements");
    folder
        .run("m.pml --fair --fair-to deliver")
        .prints("under weak fairness and strong fairness to `deliver`");
}

#[test]
fn an_unknown_label_or_strength_is_refused() {
    let folder = Folder::with_model(&format!("{LINKS} never {{ watch: skip }}"));
    folder
        .run("m.pml --fair-to delivr")
        .exits(2)
        .logs("did you mean `deliver`?");
    folder
        .run("m.pml --fair-to watch")
        .exits(2)
        .logs("no process has a label `watch`");
    folder
        .run("m.pml --fair-to deliver=often")
        .exits(2)
        .logs("LABEL=weak");
}

#[test]
fn the_library_and_manifests_take_labels() {
    let settings = Settings {
        fairness: Fairness::Weak,
        ..Settings::default()
    };
    let holds = |request: Request| request.load().unwrap().verify(&settings).holds();
    assert!(holds(Request::from_text("m.pml", LINKS).fair_to("deliver")));
    assert!(!holds(
        Request::from_text("m.pml", LINKS).weakly_fair_to("deliver")
    ));
    let manifest = "[[case]]\nname = 'links'\nmodel = 'm.pml'\narguments = ['--fair', '--fair-to', 'deliver']\nexpect = 'holds'";
    Folder::with_model(LINKS)
        .with("pml-check.toml", manifest)
        .run("test")
        .exits(0);
}
