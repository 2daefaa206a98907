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
