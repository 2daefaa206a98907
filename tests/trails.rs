//! Trail files: what they carry, what they are called, and when they are refused.

use crate::support::{Folder, repository, spec, text};
use pml_check::{Fairness, Kind, Replay};
use std::fs::File;
use std::time::{Duration, SystemTime};

const TRAIL: &str = "lock1.pml.safety.trail";
const REPLAY: &str = "replay lock1.pml lock1.pml.safety.trail";

fn deadlocked_lock() -> Folder {
    let folder = Folder::with_spec("lock1.pml");
    folder.run("lock1.pml").exits(1);
    folder
}

#[test]
fn a_stored_trail_of_version_1_opens() {
    let replay = Replay::open(
        spec("philosophers.pml"),
        repository("tests/stored/version1.txt"),
    )
    .unwrap();
    let found = replay.counterexample;
    assert_eq!((found.kind, found.fairness), (Kind::Ltl, Fairness::Weak));
    assert_eq!((found.steps.len(), found.cycle_start), (2, Some(2)));
}

#[test]
fn names_tell_check_fairness_and_macros_apart() {
    let model = "byte x; active proctype p() { x = N; assert(!x) } ltl safety { <> (x == 9) }";
    let folder = Folder::with_model(model);
    for options in [
        "-DN=1",
        "-DN=2 --ltl safety --no-assert --fair",
        "-DN=2 --ltl safety --no-assert --fair=strong",
        "-DN=4/2 --safety",
        "-DN=4*2 --safety",
        "-DN=2 --no-assert --invariant x<1 --invariant x>1",
    ] {
        folder.run(&format!("m.pml {options}")).exits(1);
    }
    let trails = &folder.names()[1..];
    assert_eq!(trails.len(), 8, "{trails:?}");
    for plain in [
        "safety.N=1",
        "property-safety.N=1",
        "property-safety.fair-strong.N=2",
    ] {
        assert!(
            trails.contains(&format!("m.pml.{plain}.trail")),
            "{trails:?}"
        );
    }
    for trail in trails {
        folder.run(&format!("replay m.pml {trail}")).exits(0);
    }
}

#[test]
fn a_trail_replays_from_another_folder_and_moves_with_its_model() {
    let model = "#include \"top.h\"\nbyte x; active proctype p() { x = TOP + N }";
    let folder = (Folder::new().with("work/m.pml", model))
        .with("work/lib/top.h", "#define TOP 2")
        .with("work/own.ltl", "ltl low { [] (x < TOP) }");
    let line = "work/m.pml -DN=1 -I work/lib --properties work/own.ltl --ltl low \
        --ltl '<>\n(x == TOP)' --trail-dir work/trails --json";
    let json = folder.run(line).exits(1).json();
    std::fs::rename(folder.path("work"), folder.path("moved")).unwrap();
    assert_eq!(json["checks"].as_array().unwrap().len(), 2);
    for check in json["checks"].as_array().unwrap() {
        let trail = text(&check["violation"]["trail"]).replacen("work", "moved", 1);
        let [model, trail] = ["moved/m.pml", &trail].map(|name| folder.path(name));
        Folder::new()
            .run(&format!(
                "replay '{}' '{}'",
                model.display(),
                trail.display()
            ))
            .exits(0);
    }
}

#[test]
fn comments_and_blank_lines_do_not_spoil_a_trail() {
    let folder = deadlocked_lock();
    folder.edit("lock1.pml", "bool flag", "\n\n// who wants in\nbool flag");
    folder.edit(
        "lock1.pml",
        "flag[_pid] = true",
        "flag[ _pid ] /* mine */ =\n true",
    );
    folder.run(REPLAY).exits(0).prints("deadlock");
}

#[test]
fn an_edited_model_is_refused_at_the_step_where_it_stops_fitting() {
    let model = "byte x; active proctype p() { x = 1; x > 0; x = 2; assert(x == 0) }";
    for (old, new, refusal) in [
        (
            "x = 2",
            "x = 3",
            "at step 3: the trail has `x = 2` (line 1) where the model has `x = 3`",
        ),
        (
            "proctype p",
            "proctype q",
            "at step 1: the model has no proctype `p`",
        ),
        ("x > 0;", "skip; x > 0;", "at step 2"),
        ("byte x;", "bit x;", "at step 4"),
    ] {
        let folder = Folder::with_model(model);
        folder.run("m.pml").exits(1);
        folder.edit("m.pml", old, new);
        folder.run("replay m.pml").exits(2).logs(refusal);
    }
}

#[test]
fn a_step_that_blocks_is_named_before_a_later_statement_that_changed() {
    let folder = Folder::with_model("byte x = 1; active proctype p() { x > 0; x = 2; assert(!x) }");
    folder.run("m.pml").exits(1);
    folder.write(
        "m.pml",
        "byte x = 0; active proctype p() { x > 0; x = 3; assert(!x) }",
    );
    folder.run("replay m.pml").exits(2).logs("at step 1");
}

#[test]
fn a_damaged_trail_gets_an_error_with_its_place() {
    let folder = deadlocked_lock();
    let whole = folder.read(TRAIL);
    for (old, new, message, line) in [
        ("trail 2", "trail 3", "up to version 2", 1),
        ("pml-check trail 2", "-2:3:-2", "SPIN's", 1),
        ("pml-check trail 2", "bool x;", "not a trail", 1),
        ("\"safety\"", "safety", "in quotes", 3),
        ("fairness none", "fairness some", "none, weak, strong", 4),
        ("shows", "shoes", "this word", 5),
        (
            "statement worker#",
            "statement worker#x",
            "PROCTYPE#ORDINAL@LINE",
            8,
        ),
        ("step 0:", "step 300:", "PID:STATEMENT", 10),
        ("step 0:worker", "step 0:walker", "no `statement` line", 10),
        ("end\n", "", "cut short", 11),
        ("end\n", "end\nstep", "nothing may follow", 13),
    ] {
        folder.write(TRAIL, &whole);
        folder.edit(TRAIL, old, new);
        folder
            .run(REPLAY)
            .exits(2)
            .logs(message)
            .logs(&format!("{TRAIL}:{line}:"));
    }
    folder.write(TRAIL, "");
    folder.run(REPLAY).exits(2).logs("not a trail");
}

#[test]
fn a_trail_that_claims_what_it_does_not_show_is_refused() {
    let folder = deadlocked_lock();
    let whole = folder.read(TRAIL);
    let kinds = [
        "assertion",
        "runtime-error",
        "invariant",
        "reached",
        "ltl",
        "never",
        "acceptance",
        "monitor",
    ];
    let lies = kinds.map(|kind| ("deadlock", kind)).into_iter().chain([
        ("step 1:", "step 7:"),
        ("step 1:", "step "),
        ("step 1:", "step 0:"),
        ("step 1:", "step\nstep 1:"),
        ("step 1:", "cycle\nstep 1:"),
        ("\nend", " endless\nend"),
        ("check safety", "check property"),
        ("safety \"safety\"", "monitor \"monitor\""),
        ("safety \"safety\"", "accept \"accept\""),
    ]);
    for (old, new) in lies {
        folder.write(TRAIL, whole.replacen(old, new, 1));
        let ran = folder.run(REPLAY);
        assert_eq!(ran.status, Some(2), "{new}: {}{}", ran.stderr, ran.stdout);
        ran.logs("fit");
    }
}

#[test]
fn a_trail_saved_on_windows_replays() {
    let folder = deadlocked_lock();
    folder.write(
        TRAIL,
        format!("\u{feff}{}", folder.read(TRAIL).replace('\n', "\r\n")),
    );
    folder.run(REPLAY).exits(0);
}

#[test]
fn replay_takes_the_models_newest_trail() {
    let folder = Folder::with_spec("philosophers.pml");
    folder
        .run("replay philosophers.pml")
        .exits(2)
        .logs("no trail");
    folder.run("philosophers.pml --sweep N=2..4").exits(1);
    let later = |name, seconds| {
        let file = File::options()
            .append(true)
            .create(true)
            .open(folder.path(name));
        file.unwrap()
            .set_modified(SystemTime::now() + Duration::from_secs(seconds))
            .unwrap();
    };
    later("philosophers.pml.safety.N=3.trail", 10);
    later("philosophers.pml.trail", 20);
    later("other.pml.safety.trail", 20);
    folder
        .run("replay philosophers.pml")
        .exits(0)
        .logs("N=3.trail");
    folder
        .run("philosophers.pml -DN=5 --trail-dir out")
        .exits(1);
    folder
        .run("replay philosophers.pml --trail-dir out")
        .exits(0)
        .logs("N=5.trail");
}

#[test]
fn no_two_files_differ_only_in_case() {
    let model = "mtype = { x, X }; byte n; init { n = M; n = 3; n = 4 }
        ltl a { [] (n != 3) } ltl A { [] (n != 4) }";
    for (lines, files) in [
        (&["-DM=1", "-DM=1"][..], 2),
        (&["-DM=1 --ltl A", "-DM=1 --ltl a", "-DM=1 --ltl A"], 2),
        (&["--ltl a --sweep M=x,X --html page.html"], 4),
    ] {
        let folder = Folder::with_model(model);
        for line in lines {
            folder.run(&format!("m.pml {line}")).exits(1);
        }
        let names = folder.names();
        let folded: std::collections::BTreeSet<_> =
            names.iter().map(|it| it.to_lowercase()).collect();
        assert_eq!([names.len(), folded.len()], [files + 1; 2], "{names:?}");
    }
}

#[test]
fn models_of_one_name_keep_their_own_trails() {
    let model = |who| format!("init {{ printf(\"{who}\\n\"); assert(false) }}");
    let folder = Folder::new();
    let homes = ["alice/", "bob/", "class/bob/", ""];
    for home in homes {
        folder.write(&format!("{home}m.pml"), model(home));
    }
    for options in ["", "--all-violations", "--trail-dir out/new"] {
        // Twice, and all at once, as a grading script might.
        for _ in 0..2 {
            let start = |home| folder.command(&format!("{home}m.pml {options}")).spawn();
            for mut child in homes.map(|home| start(home).unwrap()) {
                assert_eq!(child.wait().unwrap().code(), Some(1));
            }
        }
        let place = options.replace("--all-violations", "");
        for home in homes {
            let ran = folder.run(&format!("replay {home}m.pml --print-only {place}"));
            assert_eq!(ran.exits(0).stdout, format!("{home}\n"));
        }
    }
    let names = folder.names();
    let trails = names.iter().filter(|name| name.ends_with(".trail"));
    assert_eq!(trails.count(), 2 * homes.len(), "{names:?}");
}

#[test]
fn a_list_of_violations_replaces_the_earlier_one_and_replay_takes_its_first() {
    let model = "byte x; init { select(x : 1 .. 12); assert(x > 11) }";
    let folder = Folder::with_model(model).with("m.pml.safety.99.trail", "no trail of ours");
    let trails = |options| {
        folder.run(&format!("m.pml {options}"));
        let names = folder.names().into_iter().skip(1);
        let names = names.map(|name| name["m.pml.safety.".len()..].to_owned());
        Vec::from_iter(names.filter(|name| name != "99.trail"))
    };
    assert_eq!(trails("--all-violations").len(), 11);
    folder.run("replay m.pml").exits(0).logs("safety.1.trail");
    assert_eq!(trails("--all-violations --no-trail").len(), 11);
    assert_eq!(trails("--all-violations=2"), ["1.trail", "2.trail"]);
    assert_eq!(trails(""), ["trail"]);
    assert_eq!(trails("--all-violations=1"), ["1.trail", "trail"]);
    folder.edit("m.pml", "x > 11", "x > 0");
    assert_eq!(trails("--all-violations"), ["trail"]);
    assert_eq!(folder.read("m.pml.safety.99.trail"), "no trail of ours");
}

#[test]
fn a_trail_is_called_shortest_only_until_an_edit() {
    let model = "#include \"n.h\"\nbyte x; active proctype p() { x++; x++; assert(x < 2) }
        active proctype q() { assert(N) }";
    let folder = Folder::with_model(model).with("n.h", "#define N 1");
    let is_shortest = || {
        let ran = folder.run("replay m.pml").exits(0);
        ran.stdout.contains("no trace is shorter")
    };
    folder.run("m.pml --invariant x<9 --safety").exits(1);
    assert!(is_shortest());
    folder.edit("n.h", "1", "0");
    assert!(!is_shortest());
}
