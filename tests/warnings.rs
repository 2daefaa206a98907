//! Warnings, `--allow` and `--deny`.

use crate::support::{Folder, text};

const DEAD_BRANCH: &str = "byte x;
active proctype p() {
    if
    :: x == 0 -> x = 1
    :: x == 5 ->
        x = 2
    fi
}";

/// Each warning's kind and line.
fn warnings(model: &str, options: &str) -> Vec<(String, u64)> {
    let json = Folder::with_model(model)
        .run(&format!("m.pml --json {options}"))
        .exits(0)
        .json();
    let each = json["warnings"].as_array().unwrap().iter();
    each.map(|warning| {
        (
            text(&warning["kind"]).to_owned(),
            warning["line"].as_u64().unwrap_or(0),
        )
    })
    .collect()
}

#[test]
fn a_holds_for_a_poor_reason_is_flagged_with_its_place() {
    let stuck =
        "byte x;\nactive proctype spin() { do :: x = 0 od }\nactive proctype wait() { x == 1 }";
    let lossy = "byte x = 200;\nactive proctype p() {\n x = x + 100\n}";
    let idle = "bit a, b;\nactive proctype p() { b = 1 }\nltl served { [] (a -> <> b) }";
    for (model, kind, line) in [
        (DEAD_BRANCH, "unreached", 6),
        (stuck, "never-executable", 3),
        (lossy, "truncation", 3),
        (idle, "vacuous", 3),
    ] {
        for options in ["", "--no-reduce"] {
            assert_eq!(
                warnings(model, options),
                [(kind.to_owned(), line)],
                "{options}"
            );
        }
    }
}

#[test]
fn each_endless_atomic_sequence_is_flagged_whatever_the_order_of_the_search() {
    let model = "bit x;
        active proctype p() { atomic { do :: x = 0 od } }
        active proctype q() { byte a; a = 1; atomic { do :: x = 1 od } }";
    for options in ["-E", "-E --no-reduce"] {
        assert_eq!(
            warnings(model, options),
            [2, 3].map(|line| ("endless-atomic".to_owned(), line)),
            "{options}"
        );
    }
}

#[test]
fn a_question_that_misses_its_target_is_flagged() {
    let model = "init { run late() }
active [2] proctype pair() { here: skip }
proctype late() { here: skip }";
    for (formula, expected) in [
        ("!late@here", Some("initial-state")),
        ("<> pair@here", Some("remote-reference")),
        ("[] !pair[0]@here", Some("remote-reference")),
        ("[] !pair[3]@here", Some("remote-reference")),
        ("[] !late[0]@here", Some("remote-reference")),
        ("<> (pair[1]@here && pair[2]@here)", None),
        ("<> late@here || [] !late[3]@here", None),
    ] {
        let found = warnings(model, &format!("--ltl '{formula}'"));
        let kinds: Vec<_> = found.iter().map(|(kind, _)| kind.as_str()).collect();
        assert_eq!(kinds, expected.as_slice(), "{formula}");
    }
}

/// The messages about how a check holds, which reduction must not change.
fn vacuities(model: &str, options: &str) -> Vec<String> {
    let folder = Folder::with_model(model);
    let [reduced, plain] = ["", "--no-reduce"].map(|reduction| {
        let json = folder
            .run(&format!("m.pml --json --no-trail {options} {reduction}"))
            .json();
        let all = json["warnings"].as_array().unwrap().iter();
        let found = all.filter(|it| it["kind"] == "vacuous" || it["kind"] == "remote-reference");
        found
            .map(|it| text(&it["message"]).to_owned())
            .collect::<Vec<_>>()
    });
    assert_eq!(reduced, plain, "{options}");
    reduced
}

#[track_caller]
fn assert_vacuity(model: &str, options: &str, expected: Option<&str>) {
    match (&vacuities(model, options)[..], expected) {
        ([], None) => {}
        ([only], Some(part)) if only.contains(part) => {}
        (found, _) => panic!("{options}: {found:?}, but expected {expected:?}"),
    }
}

#[test]
fn a_premise_that_no_run_satisfies_is_flagged_but_not_an_unneeded_one() {
    let model = "byte n; bit done;
        active proctype count() { do :: n = (n + 1) % 3 od }
        active proctype work() { done = 1 }";
    for (options, expected) in [
        (
            "--ltl '[] (n == 1) -> <> (n == 9)'",
            Some("`[] (n == 1)` is true of no run"),
        ),
        (
            "--ltl '(<> [] (n == 1)) -> [] done'",
            Some("`<> [] (n == 1)` is true of no run"),
        ),
        (
            "--ltl '[] ((n == 1 && X (n == 0)) -> done)'",
            Some("is true of no run"),
        ),
        (
            "--ltl '([] !done) -> <> (n == 9)' --fair",
            Some("true of no fair run"),
        ),
        (
            "--ltl 'n == 1 -> <> (n == 9)'",
            Some("`n == 1` is false in the initial state"),
        ),
        (
            "--ltl '[] (!(n == 5) || <> done)'",
            Some("`n == 5` is never true"),
        ),
        (
            "--ltl '[] (!(n == 5) || done)'",
            Some("`n == 5` is never true"),
        ),
        (
            "--ltl '<> (n == 5 -> X done)'",
            Some("`n == 5` is never true"),
        ),
        ("--invariant 'n > 2 -> done'", Some("`n > 2` is never true")),
        ("--ltl '([] <> done) -> [] <> (n == 1)'", None),
        ("--ltl '([] !done) -> <> (n == 1)'", None),
        ("--ltl '[] (done -> <> (n == 1))'", None),
        ("--ltl '[] (<> (n == 2) -> n < 3)'", None),
        ("--ltl 'n == 0 -> <> (n == 1)'", None),
        ("--ltl '([] (n == 7) -> done) && [] done'", None),
    ] {
        assert_vacuity(model, options, expected);
    }
}

#[test]
fn a_label_or_process_where_nobody_stands_is_flagged() {
    let model = "byte n; init { atomic { run p(); run p() }; end: false }
        proctype p() { byte x; do :: x = 1; atomic { n++; inner: n--; skip }; seen: x = 0 od }"
        .to_owned();
    let claim =
        |condition: &str| format!("{model} never {{ do :: {condition} -> break :: true od }}");
    for (model, options, expected) in [
        (
            &model,
            "--ltl '[] !(p[1]@inner && p[2]@seen)'",
            Some("`p[1]@inner` is true in no state"),
        ),
        (
            &model,
            "--ltl '[] (p[1]@inner -> <> p[2]@seen)'",
            Some("`p[1]@inner` is true in no state"),
        ),
        (
            &model,
            "--invariant '!(p[2]@seen && p[3]@seen)'",
            Some("process 3 is never a `p`"),
        ),
        (
            &model,
            "--invariant 'p[3]:x <= p[1]:x'",
            Some("process 3 is never a `p`"),
        ),
        (&model, "--reach p[1]@inner", Some("is true in no state")),
        (
            &model,
            "--reach 'p[7]:x == 0'",
            Some("process 7 is never a `p`"),
        ),
        (
            &claim("p[1]@seen && p[3]@seen"),
            "",
            Some("process 3 is never a `p`"),
        ),
        (
            &claim("p[0]@seen && p[1]@seen"),
            "",
            Some("process 0 is never a `p`"),
        ),
        (
            &claim("p[1]@seen && p[2]@inner"),
            "",
            Some("`p[2]@inner` is true in no state"),
        ),
        (&claim("p[1]@seen && p[2]:x > 1"), "", None),
        (&model, "--invariant 'p[1]@seen -> p[1]:x == 1'", None),
    ] {
        assert_vacuity(model, options, expected);
    }
}

#[test]
fn a_check_that_reads_nothing_that_changes_is_flagged() {
    let model = "byte a[3], i, held = 4; chan idle = [1] of { bit }; chan busy = [2] of { bit };
        active proctype p() { do :: atomic { held++; held-- }; a[2] = 1; busy ! 1; busy ? _; a[2] = 0 od }";
    let claim = format!("{model} never {{ do :: held > 4 -> break :: else od }}");
    for (model, options, expected) in [
        (
            model,
            "--ltl '[] (held == 4)'",
            Some("ever changes: `held` is 4"),
        ),
        (
            model,
            "--ltl '<> (held > a[0] + a[i])'",
            Some("ever changes"),
        ),
        (
            model,
            "--invariant 'nfull(idle) && !idle?[1]'",
            Some("`len(idle)` is 0"),
        ),
        (model, "--invariant '3 > 2'", Some("reads no variable")),
        (&claim, "", Some("`held` is 4")),
        (model, "--ltl '[] (held > a[2])'", None),
        (model, "--invariant nfull(busy)", None),
        (model, "--invariant '!busy?[0]'", None),
        (model, "--ltl '[] (held == 5)'", None),
    ] {
        assert_vacuity(model, options, expected);
    }
}

#[test]
fn the_lecture_specs_hold_for_good_reasons() {
    for line in [
        "lock2.pml",
        "lock3.pml --fair",
        "bank_transfer.pml -DORDERED",
        "bank_loans.pml -DCAP=7 --fair=strong",
        "stop_and_wait.pml -DNUMBERED --fair",
    ] {
        let ran = Folder::with_spec(line.split(' ').next().unwrap()).run(line);
        ran.prints("holds").logs_nothing();
    }
}

#[test]
fn a_run_time_error_behind_an_assertion_is_shown() {
    for (step, check, cause) in [
        (
            "skip",
            "ltl ratio { [] <> (4 / (n - 1) < 9) }",
            "`4 / (n - 1)`",
        ),
        (
            "n = 4 / (n - 1)",
            "ltl ratio { [] <> (n < 9) }",
            "executes `n = 4 / (n - 1)`",
        ),
        (
            "n = 4 / (n - 1)",
            "never ratio { do :: n > 9 -> break :: else od }",
            "executes `n = 4 / (n - 1)`",
        ),
    ] {
        let folder = Folder::with_model(&format!(
            "byte n; init {{ assert(n); n = 1; {step} }} {check}"
        ));
        let ran = folder
            .run("m.pml")
            .exits(1)
            .prints("the trace of ratio shows");
        ran.prints(cause).prints("division by zero");
        let json = folder.run("m.pml --json").json();
        let error = &json["checks"][1]["incomplete"]["error"];
        assert_eq!(error["kind"], "runtime-error");
        folder
            .run(&format!("replay m.pml {}", text(&error["trail"])))
            .prints(cause);
    }
}

#[test]
fn a_sound_model_gets_none() {
    Folder::with_spec("lock3.pml")
        .run("lock3.pml --fair --deny all")
        .exits(0)
        .logs_nothing();
}

#[test]
fn a_lossy_search_calls_nothing_unreached() {
    Folder::with_model(DEAD_BRANCH)
        .run("m.pml --bitstate --max-memory 16M")
        .exits(3)
        .logs_nothing();
}

#[test]
fn allow_silences_a_kind() {
    for options in [
        "--allow unreached",
        "--allow vacuous,unreached",
        "--allow all",
        "-n",
    ] {
        assert_eq!(warnings(DEAD_BRANCH, options), [], "{options}");
    }
    let ran = Folder::with_model(DEAD_BRANCH).run("m.pml -DTYPO --allow unused-define");
    assert!(!ran.logs("unreached").stderr.contains("TYPO"));
}

#[test]
fn deny_makes_a_kind_fail() {
    let folder = Folder::with_model(DEAD_BRANCH);
    folder
        .run("m.pml --deny unreached")
        .exits(1)
        .logs("--deny unreached")
        .prints("holds");
    folder.run("m.pml --deny truncation").exits(0);
    folder.run("m.pml --deny all").exits(1);
    folder
        .run("m.pml --deny all --allow unreached")
        .exits(0)
        .logs_nothing();
    folder.run("m.pml --allow all --deny unreached").exits(1);
    folder
        .run("m.pml -n -DTYPO --deny unused-define")
        .exits(1)
        .logs("TYPO");
}

#[test]
fn a_flood_of_one_kind_is_cut_short_but_for_json() {
    let dead_option = "if :: x == 1 -> x = 2 :: else fi;\n";
    let folder = Folder::with_model(&format!("byte x; init {{ {} }}", dead_option.repeat(25)));
    let shown = folder.run("m.pml").stderr;
    assert_eq!(shown.matches("no run reaches").count(), 10);
    assert!(shown.contains("15 more of this kind"));
    let listed = folder.run("m.pml --json").json();
    assert_eq!(listed["warnings"].as_array().unwrap().len(), 25);
}

#[test]
fn json_lists_every_warning_from_reading_too() {
    let prints = "printf(\"{\\\"a\\\":1}\\n%s\", 1);\n".repeat(50);
    let types = (0..50).map(|n| format!("t{n} matches {{a: 1 + 1}};\n"));
    let folder = Folder::with_model(&format!("init {{ {prints} }}"))
        .with("s.rml", types.collect::<String>() + "Main = all;");
    let count = |options: &str, kind: &str| {
        let json = folder.run(&format!("m.pml --json {options}")).json();
        let listed = json["warnings"].as_array().unwrap().iter();
        listed.filter(|it| it["kind"] == kind).count()
    };
    assert_eq!(count("", "ignored"), 50);
    assert_eq!(count("--monitor s.rml", "never-matches"), 50);
}

#[test]
fn a_holds_carries_what_qualifies_it_in_every_form() {
    let model = "#define READY (x == 5)\n".to_owned() + DEAD_BRANCH;
    let folder = Folder::with_model(&model);
    let line = "m.pml --safety -E -A --ltl 'always (READY implies eventually x)'";
    let formula = "[] (x == 5 -> <> x)";
    let ignoring = "ignoring deadlocks and assertions";
    let warned = "read the warnings: `unreached` and `vacuous`";

    let ran = folder.run(&format!("{line} --html m.html")).exits(0);
    ran.prints(formula).prints(ignoring).prints(warned);
    let page = folder.read("m.html").replace("\\u003c", "<");
    for part in [formula, ignoring, "no run reaches `x = 2`"] {
        assert!(page.contains(part), "{part}");
    }
    let json = folder.run(&format!("{line} --json")).json();
    assert_eq!(
        json["ignored"],
        serde_json::json!(["deadlock", "assertion"])
    );
    assert_eq!(json["checks"][1]["formula"], formula);
    let swept = folder.run(&format!("{line} --sweep N=1..2 --allow unused-define"));
    swept.prints(formula).prints(ignoring).prints(warned);

    folder
        .run("m.pml --invariant x<N --sweep N=2..3")
        .prints("invariant_0 holds: `x<N`\n");

    let plain = "m.pml --allow unreached";
    assert_eq!(
        folder
            .run(&format!("{plain} --html m.html"))
            .stdout
            .lines()
            .count(),
        1
    );
    assert!(!folder.read("m.html").contains("no run reaches"));
    assert_eq!(
        folder.run(&format!("{plain} --json")).json()["ignored"],
        serde_json::json!([])
    );
}

#[test]
fn a_printf_that_cannot_print_what_it_says_is_flagged() {
    for (call, count) in [
        (r#""%s", 1"#, 1),
        (r#""%d %3d", 1"#, 1),
        (r#""100%% of %-3d, or 50%", 1, 2"#, 0),
    ] {
        let found = warnings(&format!("init {{ printf({call}) }}"), "");
        assert_eq!(found, vec![("ignored".to_owned(), 1); count], "{call}");
    }
}
