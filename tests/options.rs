//! Which checks are made, how, and what `--json` says of them.

use crate::support::{Folder, text};
use serde_json::json;

/// States a check of every kind. `x` goes round 0, 1, 2 for ever.
const EVERYTHING: &str = "
    #define TOP 2
    byte x;
    active proctype counter() {
        do
        :: x < TOP -> x++
        :: else -> accept: progress: x = 0
        od
    }
    ltl bounded { [] (x <= TOP) }
    ltl { <> [] (x == 0) }
    never high { do :: x > TOP -> break :: else od }
";

#[test]
fn by_default_all_that_the_model_states_is_checked() {
    let all =
        "safety holds, bounded holds, ltl_0 violated, high holds, accept violated, progress holds";
    let folder = Folder::with_model(EVERYTHING);
    assert_eq!(folder.verdicts("m.pml"), all);
    assert_eq!(folder.verdicts("m.pml -a"), all);
}

#[test]
fn only_the_checks_that_are_named_are_made() {
    let folder = Folder::with_model(EVERYTHING);
    for (options, expected) in [
        ("--safety", "safety holds"),
        (
            "--ltl ltl_0 --ltl bounded --ltl ltl_0",
            "ltl_0 violated, bounded holds",
        ),
        ("--ltl '[] <> (x == TOP)'", "formula_0 holds"),
        ("--never", "high holds"),
        ("--never=high --safety", "safety holds, high holds"),
        ("--accept", "accept violated"),
        ("--progress", "progress holds"),
        (
            "--invariant 'x <= TOP' --invariant 'x < TOP'",
            "invariant_0 holds, invariant_1 violated",
        ),
        ("--invariant '-1 < x'", "invariant_0 holds"),
        (
            "--reach 'x == 2' --reach 'x == 3'",
            "reach_0 holds, reach_1 violated",
        ),
        ("-l", "progress holds"),
        ("-a -N bounded", "bounded holds"),
        ("-a -Nhigh", "high holds"),
    ] {
        assert_eq!(
            folder.verdicts(&format!("m.pml {options}")),
            expected,
            "{options}"
        );
    }
}

#[test]
fn a_properties_file_replaces_the_models_formulas() {
    let formulas = "ltl returns { [] <> (x == 0) }\nltl bounded { [] (x < TOP) }";
    let folder = Folder::with_model(EVERYTHING).with("teacher.ltl", formulas);
    let verdicts = |options| folder.verdicts(&format!("m.pml --properties teacher.ltl {options}"));
    let all = "safety holds, returns holds, bounded violated, high holds, accept violated, progress holds";
    assert_eq!(verdicts(""), all);
    assert_eq!(verdicts("-a"), all);
    assert_eq!(verdicts("--ltl returns"), "returns holds");
    assert_eq!(
        verdicts("--safety"),
        "safety holds, returns holds, bounded violated"
    );
}

#[test]
fn a_question_about_nothing_is_refused() {
    let model = "bit b; init { do :: b = 0 od } ltl p { <> b } never { accept: do :: b od }";
    let folder = Folder::with_model(model).with("none.ltl", "/* to do */");
    for (options, message) in [
        ("--accept", "no process has an `accept` label"),
        ("--accept --safety", "leave out `--accept`"),
        ("--properties none.ltl", "must hold `ltl` blocks"),
    ] {
        folder
            .run(&format!("m.pml {options}"))
            .exits(2)
            .logs(message);
    }
    // With no label, no cycle makes progress.
    assert_eq!(folder.verdicts("m.pml --progress"), "progress violated");
}

#[test]
fn a_wrong_name_lists_the_right_ones() {
    let folder = Folder::with_model(EVERYTHING);
    folder
        .run("m.pml --ltl bonded")
        .exits(2)
        .logs("bounded, ltl_0");
    folder
        .run("m.pml -N hihg")
        .exits(2)
        .logs("did you mean `high`")
        .logs("bounded, ltl_0, high");
    folder.run("m.pml --never=low").exits(2).logs("high");
    Folder::with_spec("lock1.pml")
        .run("lock1.pml --never")
        .exits(2)
        .logs("no never claim");
}

#[test]
fn an_error_points_into_its_argument_and_into_the_json() {
    let ran = Folder::with_model(EVERYTHING).run("m.pml --invariant 'x + yy' --json");
    let error = &ran.exits(2).logs("--invariant:1:5").json()["errors"][0];
    assert_eq!(
        (text(&error["file"]), &error["column"]),
        ("--invariant", &json!(5))
    );
}

#[test]
fn json_has_the_documented_fields() {
    let folder = Folder::with_spec("philosophers.pml");
    let mut json = folder
        .run("philosophers.pml -DN=2 --fair --json")
        .exits(1)
        .json();
    for measure in ["states", "transitions", "depth", "bytes", "seconds"] {
        let value = json["checks"][0].as_object_mut().unwrap().remove(measure);
        assert!(value.unwrap().is_number());
    }
    let violation = json!({
        "kind": "deadlock", "steps": 2, "cycle_start": null, "shortest": true,
        "trail": "philosophers.pml.safety.N=2.trail",
        "message": "deadlock after 2 steps: philosopher[0] waits at line 23 for `!taken[f]`, in `pick_up(second)` at line 33",
        "file": "philosophers.pml", "line": 23, "column": 14,
    });
    let expected = json!({
        "format": 1, "version": env!("CARGO_PKG_VERSION"), "model": "philosophers.pml",
        "defines": { "N": "2" }, "fairness": "weak", "fair_to": [],
        "ignored": [], "warnings": [],
        "checks": [{ "name": "safety", "verdict": "violated", "engine": "explicit", "symmetry": [[0, 1]], "violation": violation }],
    });
    assert_eq!(json, expected);
}

#[test]
fn reach_shows_the_way_and_an_unreachable_state_has_no_trail() {
    let folder = Folder::with_model(EVERYTHING);
    let missed = folder.run("m.pml --reach 'x == 3' --json").exits(1).json();
    assert_eq!(missed["checks"][0]["violation"]["kind"], "unreachable");
    assert_eq!(folder.names(), ["m.pml"]);

    let reached = folder.run("m.pml --reach 'x == 2' --json").exits(0).json();
    let witness = &reached["checks"][0]["witness"];
    assert_eq!(witness["steps"], 4);
    folder
        .run(&format!("replay m.pml {}", text(&witness["trail"])))
        .exits(0);
}

#[test]
fn deadlocks_and_assertions_can_be_ignored() {
    let folder = Folder::with_model("active proctype p() { assert(false); false }");
    let kind = |options| {
        let json = folder.run(&format!("m.pml --json {options}")).json();
        json["checks"][0]["violation"]["kind"].clone()
    };
    assert_eq!(kind("--no-deadlock"), "assertion");
    assert_eq!(kind("--no-assert"), "deadlock");
    assert_eq!(folder.verdicts("m.pml -E -A"), "safety holds");
}

#[test]
fn an_assertion_met_in_another_check_is_a_violation_of_safety() {
    let folder =
        Folder::with_model("byte x; active proctype p() { assert(x); x = 1 } ltl up { <> x }");
    assert_eq!(
        folder.verdicts("m.pml --ltl up"),
        "up holds, safety violated"
    );
    folder.run("m.pml --ltl up").exits(1);
    folder.run("replay m.pml m.pml.safety.trail").exits(0);
}

#[test]
fn all_violations_numbers_a_trail_for_each() {
    let model = r#"byte x; active proctype p() { select(x : 1 .. 3); printf("x=%d\n", x); assert(x == 0) }"#;
    let folder = Folder::with_model(model);
    let printed = |options| {
        let json = folder
            .run(&format!("m.pml --json {options}"))
            .exits(1)
            .json();
        let trails = json["checks"][0]["violation"]["trails"]
            .as_array()
            .unwrap()
            .iter();
        let replay = |trail| folder.run(&format!("replay m.pml {} --print-only", text(trail)));
        let mut printed: Vec<_> = trails.map(|trail| replay(trail).exits(0).stdout).collect();
        printed.sort();
        printed
    };
    assert_eq!(printed("--all-violations=2").len(), 2);
    assert_eq!(printed("--all-violations"), ["x=1\n", "x=2\n", "x=3\n"]);
    folder
        .run("m.pml --all-violations")
        .prints("m.pml.safety.1.trail to m.pml.safety.3.trail");
}

#[test]
fn threads_and_execution_change_no_count() {
    let folder = Folder::with_spec("philosophers.pml");
    for options in [
        "--threads 1",
        "--threads 8",
        "--execution interpreted",
        "--execution compiled",
    ] {
        let line = format!("philosophers.pml -DN=8 -DORDERED --no-reduce --json {options}");
        assert_eq!(
            folder.run(&line).exits(0).json()["checks"][0]["states"],
            985
        );
    }
}

#[test]
fn macros_and_includes_work_as_for_a_c_compiler() {
    let model = "#include \"size.h\"\n#define N 1\nactive proctype p() { assert(N == SIZE) }";
    let folder = Folder::with_model(model).with("lib/size.h", "#define SIZE 3");
    folder.run("m.pml").exits(2).logs("size.h");
    folder.run("m.pml -I lib").exits(1);
    folder
        .run("-Ilib -D N=2 -DN=3 m.pml")
        .exits(0)
        .logs("overridden-define");
    folder
        .run("m.pml -D 3=N")
        .exits(2)
        .logs("not a macro's name");
}

#[test]
fn a_monitor_watches_what_every_run_prints() {
    let model = r#"active [N] proctype p() { printf("{\"do\":\"open\"}\n"); printf("{\"do\":\"close\"}\n") }"#;
    let rules = "open matches {do: 'open'}; close matches {do: 'close'}; Main = (open close)*;";
    let folder = Folder::with_model(model).with("door.rml", rules);
    assert_eq!(
        folder.verdicts("m.pml -DN=1 --monitor door.rml"),
        "monitor holds"
    );
    let json = folder
        .run("m.pml -DN=2 --monitor door.rml --json")
        .exits(1)
        .json();
    let violation = &json["checks"][0]["violation"];
    assert_eq!(
        (text(&violation["kind"]), &violation["steps"]),
        ("monitor", &json!(2))
    );
    folder.run("replay m.pml").exits(0);
    folder
        .run("m.pml -DN=1 --monitor absent.rml")
        .exits(2)
        .logs("absent.rml");
}

#[test]
fn a_course_s_pan_command_keeps_working() {
    let folder = Folder::with_spec("lock3.pml");
    folder.run("lock3.pml -a -N zero_not_starved").exits(1);
    let ran = folder.run("lock3.pml -a -f -n -m100000 -w24 -N zero_not_starved");
    ran.exits(0)
        .logs("`-m` is not needed")
        .logs("`-w` is not needed");
}

#[test]
fn other_flags_of_spin_and_pan_name_our_equivalent() {
    let folder = Folder::with_spec("lock3.pml");
    for (flags, ours) in [
        ("-t", "pml-check replay"),
        ("-p -g", "--trace"),
        ("-search -a", "pml-check MODEL"),
        ("-run", "pml-check MODEL"),
        ("-a -b", "no depth limit"),
        ("-c0", "--all-violations"),
        ("-ltl p", "--ltl NAME"),
        ("-noclaim", "--safety"),
        ("-bitstate", "--bitstate"),
        ("-o3", "--no-reduce"),
        ("-n42", "--seed"),
        ("-u100", "--steps"),
        ("-hc", "compressed"),
        ("-hash", "--seed"),
        ("-h5", "--seed"),
        ("-rhash", "--seed"),
        ("-p_permute", "--seed"),
        ("-t_reverse", "--seed"),
        ("-J", "outer escape"),
        ("-O", "no equivalent"),
        ("-o6", "priorities"),
        ("-o7", "`;`"),
        ("-x", "--trail-dir"),
        ("-dfspar", "--threads"),
        ("-bcs", "context switches"),
        ("-bit", "--bitstate"),
        ("-k3", "--bitstate"),
        ("-k", "pml-check replay"),
        ("-m", "full channel"),
        ("-link", "embedded C"),
        ("-nh", "unexpected argument `-nh`"),
        ("-Verbose", "unexpected argument `-Verbose`"),
        ("--invariant -x --bogus", "unexpected argument '--bogus'"),
    ] {
        folder
            .run(&format!("{flags} lock3.pml"))
            .exits(2)
            .logs(ours);
    }
    folder.run("-f '[] p'").exits(2).logs("pml-check ltl");
    folder
        .run("lock3.pml --fair -DSAFETY")
        .exits(0)
        .logs("--safety");
}

#[test]
fn slips_on_the_command_line_are_explained() {
    let folder = Folder::with_spec("lock3.pml");
    for (line, message) in [
        ("lock3.pml --fair strong", "--fair=strong"),
        ("verify lock3.pml", "pml-check MODEL"),
        ("simluate lock3.pml", "`simulate`"),
        ("lock3.pml --max-memory 512", "with a unit"),
        ("lock3.pml --max-time soon", "90s"),
        ("lock3.pml --max-time 5M", "minutes are `m`"),
        ("lock3.pml --max-time 1h30M", "minutes are `m`"),
        ("lock3.pml -I", "shortened"),
        ("lock3.pml -D", "pml-check graph"),
        ("lock3.pml --threads 0", "--threads"),
        ("lock3.pml --seed 1", "--bitstate"),
        ("lock3.pml --allow unreachd", "unreached"),
        ("--safety", "MODEL"),
        ("absent.pml", "absent.pml"),
        (".", "cannot read"),
    ] {
        assert_eq!(folder.run(line).exits(2).logs(message).stdout, "");
    }
}

#[test]
fn a_stray_word_is_told_where_it_belongs() {
    let folder = Folder::with_spec("lock1.pml");
    for (rest, help) in [
        ("N=2", "`-DN=2`"),
        ("--ltl [] flag[0]", "quotes around a formula"),
        ("--fair replay", "`pml-check replay ...`"),
    ] {
        folder.run(&format!("lock1.pml {rest}")).exits(2).logs(help);
    }
}

#[test]
fn a_formula_with_timeout_is_refused_only_when_it_is_asked_for() {
    let blocks = "ltl stuck { <> timeout } ltl fine { [] true }";
    let folder = Folder::with_model(&format!("init {{ false }} {blocks}")).with("p.ltl", blocks);
    for options in [
        "",
        "-a",
        "-a --reach true",
        "--ltl stuck",
        "-N stuck",
        "--properties p.ltl",
    ] {
        folder
            .run(&format!("m.pml {options}"))
            .exits(2)
            .logs("`timeout` is not a property")
            .logs("<> timeout");
    }
    for (line, status) in [
        ("m.pml --safety", 1),
        ("replay m.pml", 0),
        ("m.pml -N fine", 0),
        ("simulate m.pml", 1),
        ("graph m.pml", 0),
    ] {
        folder.run(line).exits(status);
    }
}
