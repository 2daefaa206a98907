//! Models that are too large: `--constraint`, and the profile that says why.

use crate::support::{Folder, text};
use serde_json::Value;

const WAYS: [&str; 5] = [
    "",
    "--no-symmetry",
    "--no-reduce",
    "--engine symbolic",
    "--engine symbolic --no-reduce",
];

const TICKET: &str = "
    int next, serving; byte inside;
    active [3] proctype thread() {
        int mine;
        do
        :: atomic { mine = next; next++ };
           mine == serving; inside++; assert(inside == 1); inside--; serving++
        od
    }";

fn first_check(folder: &Folder, options: &str) -> Value {
    let ran = folder.run(&format!("m.pml --json --no-trail {options}"));
    ran.json()["checks"][0].take()
}

/// The verdict, or the reason why there is none.
fn outcome(folder: &Folder, options: &str) -> String {
    let check = first_check(folder, options);
    let reason = check["incomplete"]["reason"].as_str();
    reason.unwrap_or(text(&check["verdict"])).to_owned()
}

/// Such as `x 3, p 2`.
fn profile(folder: &Folder, options: &str) -> String {
    let check = first_check(folder, &format!("--profile {options}"));
    let parts = check["profile"].as_array().unwrap().iter();
    let part = |it: &Value| {
        assert_eq!(it["exact"], true, "{it}");
        format!("{} {}", text(&it["name"]), it["values"])
    };
    Vec::from_iter(parts.map(part)).join(", ")
}

#[test]
fn a_constraint_that_cuts_leaves_only_what_was_found() {
    let folder = Folder::with_model(TICKET);
    for way in WAYS {
        for (check, expected) in [
            ("--safety", "constraint"),
            ("--invariant 'serving <= next'", "constraint"),
            ("--invariant 'next < 7'", "violated"),
            ("--reach 'next == 7'", "holds"),
            ("--reach 'next == 8'", "constraint"),
            ("--reach 'next == 5' --constraint 'next < 4'", "constraint"),
        ] {
            let options = format!("--constraint 'next <= 6' {check} {way}");
            assert_eq!(outcome(&folder, &options), expected, "{options}");
        }
    }
}

#[test]
fn no_step_leaves_a_state_that_is_cut_not_even_a_private_one() {
    let model = "byte x; active proctype p() { byte y; x = 1; x = 2; y++; assert(y == 0); false }";
    let folder = Folder::with_model(model);
    for way in WAYS {
        let with = |bound| outcome(&folder, &format!("--constraint '{bound}' {way}"));
        assert_eq!(with("x < 2"), "constraint", "{way}");
        assert_eq!(with("false"), "constraint", "{way}");
        assert_eq!(with("x < 3"), "violated", "{way}");
    }
    // Nor is anything called unreached.
    (folder.run("m.pml --constraint 'x < 2'").exits(3)).logs_nothing();
}

#[test]
fn a_state_that_is_cut_is_no_deadlock_and_does_not_repeat() {
    let folder = Folder::with_model("byte x; active proctype p() { x = 1; x == 2 }");
    for check in [
        "--safety",
        "--ltl '<> (x == 2)'",
        "--ltl '<> (x == 2)' --fair",
    ] {
        let with = |bound| outcome(&folder, &format!("{check} --constraint '{bound}'"));
        assert_eq!(with("x < 1"), "constraint", "{check}");
        assert_eq!(with("x < 2"), "violated", "{check}");
    }
}

#[test]
fn a_constraint_that_cuts_nothing_changes_nothing_and_names_no_check() {
    let folder = Folder::with_model("byte x; active proctype p() { x = 1 } ltl f { <> (x == 1) }");
    let verdicts = folder.verdicts("m.pml --constraint 'x < 5'");
    assert_eq!(verdicts, "safety holds, f holds");
    (folder.run("m.pml --constraint 'y < 5'").exits(2)).logs("--constraint:1:1");
    folder.run("m.pml --constraint '[] x'").exits(2);
}

#[test]
fn a_trail_replays_though_its_constraint_made_a_jump_a_statement() {
    let model = "active proctype p() { skip; hop: goto on; on: assert(false) } active proctype q() { skip }";
    let folder = Folder::with_model(model);
    folder
        .run("m.pml --constraint '!p@hop || _nr_pr == 2'")
        .exits(1);
    folder.run("replay m.pml").exits(0);
}

#[test]
fn a_profile_counts_each_variable_channel_and_process() {
    let model = "
        typedef Pair { bit left; bit right }
        Pair pairs[3]; short n = -2; bool fixed;
        chan c = [3] of { bit };
        active [2] proctype p() {
            byte i;
            do :: i = (i + 1) % 3 + 3 * _pid :: pairs[_pid].left = 1; n = (n < 4 -> 4 : 5) od
        }
        active proctype q() { do :: c!0 :: c!1 :: c?_ od }";
    let folder = Folder::with_model(model);
    for engine in ["explicit", "explicit --threads 4", "symbolic"] {
        assert_eq!(
            profile(&folder, &format!("--no-reduce --engine {engine}")),
            "c 15, i 6, pairs.left 4, p 4, n 3, pairs.right 1, fixed 1, q 1",
            "{engine}"
        );
    }
    assert!(first_check(&folder, "").get("profile").is_none());
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("profile", folder.run("m.pml --profile --no-reduce").screen());
    });
    (folder.run("m.pml --profile --sweep N=1,2")).prints("stored for safety with N=2:");
}

#[test]
fn a_symbolic_profile_counts_beyond_what_could_be_listed() {
    let model = "bit flag[80]; active [80] proctype p() { do :: flag[_pid] = !flag[_pid] od }";
    let ran = Folder::with_model(model).run("m.pml --profile --engine symbolic --json");
    ran.prints(&format!("\"values\": {},", 1_u128 << 80));
}

#[test]
fn a_profile_under_symmetry_has_the_values_of_every_process() {
    let folder = Folder::with_model(TICKET);
    for way in WAYS {
        let parts = profile(&folder, &format!("--constraint 'next <= 40' {way}"));
        assert!(
            parts.contains("next 42, serving 41, mine 41"),
            "{way}: {parts}"
        );
    }
}

#[test]
fn a_search_that_is_cut_short_names_what_has_no_bound() {
    let folder = Folder::with_model(TICKET);
    let check = first_check(&folder, "--max-memory 1M");
    assert_eq!(check["incomplete"]["reason"], "memory");
    let parts = check["profile"].as_array().unwrap().iter();
    let unbounded = parts.filter(|it| it["unbounded"] == true);
    let mut names = Vec::from_iter(unbounded.map(|it| text(&it["name"])));
    names.sort_unstable();
    assert_eq!(names, ["mine", "next", "serving"]);
    let screen = folder.run("m.pml --max-memory 1M").exits(3).stdout;
    assert!(screen.contains("`--constraint") && !screen.contains("Raise"));
}

#[test]
fn a_bounded_model_gets_advice_about_its_largest_part() {
    for (model, advice) in [
        (
            "chan c = [30] of { byte }; active proctype p() { do :: c!0 :: c!1 :: c!2 :: c?_ od }",
            "Give `c` room for fewer messages",
        ),
        (
            "byte a, b, c, d; active proctype p() { do :: a++ :: b++ :: c++ :: d++ od }",
            "takes nearly every value of its type",
        ),
    ] {
        let ran = Folder::with_model(model).run("m.pml --max-memory 1M --engine explicit");
        let words = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
        assert!(words.contains(advice) && words.contains("Raise"), "{words}");
    }
}
