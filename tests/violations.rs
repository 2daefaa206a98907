//! `--all-violations`, for each kind of check.

use crate::support::{Folder, text};
use std::io::Read;

/// What each trail of the first check prints, sorted.
fn printed(folder: &Folder, options: &str) -> Vec<String> {
    let json = folder
        .run(&format!("m.pml --json {options}"))
        .exits(1)
        .json();
    let violation = &json["checks"][0]["violation"];
    assert_eq!(violation["partial"], false, "{options}");
    let replay = |trail| folder.run(&format!("replay m.pml {} --print-only", text(trail)));
    let trails = violation["trails"].as_array().unwrap().iter();
    let mut printed = Vec::from_iter(trails.map(|trail| replay(trail).exits(0).stdout));
    printed.sort();
    printed
}

const CHOICE: &str =
    r#"byte x, y; active proctype p() { atomic { select(y : 1 .. 4); printf("%d", y); x = y }"#;

#[test]
fn invariants_and_formulas_list_their_violating_states() {
    let folder = Folder::with_model(&format!("{CHOICE}; end: false }}"));
    for check in [
        "--invariant 'x < 2'",
        "--ltl '[] (x < 2)'",
        "--ltl '(x == 0) W (x == 1)'",
        "--ltl 'forall (i : 2 .. 4) ((x != i) W (x == 1))'",
    ] {
        for way in ["", "--no-reduce"] {
            let all = printed(&folder, &format!("{check} --all-violations {way}"));
            assert_eq!(all, ["2", "3", "4"], "{check} {way}");
        }
        assert_eq!(
            printed(&folder, &format!("{check} --all-violations=2")).len(),
            2
        );
    }
}

#[test]
fn a_reach_has_one_trail_beside_a_list() {
    let folder = Folder::with_model(&format!("{CHOICE}; end: false }}"));
    let json = (folder.run("m.pml --reach x --invariant '!x' --all-violations --json")).json();
    let count = |check: usize, field| {
        json["checks"][check][field]["trails"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!((count(0, "violation"), count(1, "witness")), (4, 1));
}

#[test]
fn each_check_for_cycles_lists_its_lassos() {
    let model = format!(
        "bit b; {CHOICE}; if :: x > 1 -> accept: do :: b = !b od :: else fi }}
        never {{ do :: true :: x > 1 -> break od; accept: do :: x > 1 od }}"
    );
    let folder = Folder::with_model(&model);
    for check in [
        "--ltl '<> (x == 1)'",
        "--ltl '<> (x == 1)' --fair",
        "--progress",
        "--never",
    ] {
        let all = printed(&folder, &format!("{check} --all-violations"));
        assert_eq!(all, ["2", "3", "4"], "{check}");
        assert_eq!(
            printed(&folder, &format!("{check} --all-violations=2")).len(),
            2
        );
    }
}

#[test]
fn a_few_lassos_end_a_search_that_has_no_end() {
    let model = "int n; bit b; active proctype p() { do :: n++ :: break od; do :: b = !b od }";
    let all = printed(
        &Folder::with_model(model),
        "--ltl '<> (n < 0)' --all-violations=5",
    );
    assert_eq!(all.len(), 5);
}

#[test]
fn assertions_that_fail_in_one_reduced_step_each_get_a_trail() {
    let model = r#"
        active proctype p() { printf("a"); assert(false); printf("b"); assert(1 > 2) }"#;
    let all = printed(&Folder::with_model(model), "--all-violations");
    assert_eq!(all, ["a", "ab"]);
}

#[test]
fn a_list_keeps_the_reductions_unless_they_are_switched_off() {
    let model =
        "byte owner = 9; active [3] proctype p() { atomic { owner == 9 -> owner = _pid }; false }";
    let folder = Folder::with_model(model);
    let count = |way| printed(&folder, &format!("--all-violations {way}")).len();
    assert_eq!(["", "--no-symmetry", "--no-reduce"].map(count), [1, 3, 3]);
}

#[test]
fn a_trail_is_saved_while_the_search_goes_on() {
    let model = "int a, b; active proctype p() { do :: a++ :: b++ :: assert(a + b != 1) od }";
    let folder = Folder::with_model(model);
    let mut search = folder
        .command("m.pml --all-violations --max-time 10m")
        .spawn()
        .unwrap();
    while !folder.path("m.pml.safety.2.trail").exists() {
        assert!(search.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    search.kill().unwrap();
    let mut shown = String::new();
    search
        .stdout
        .take()
        .unwrap()
        .read_to_string(&mut shown)
        .unwrap();
    search.wait().unwrap();
    assert_eq!(shown, "");
    folder.run("replay m.pml m.pml.safety.2.trail").exits(0);
}

#[test]
fn the_count_of_states_never_runs_backwards() {
    use pml_check::{Progress, Request, Settings};
    // A probe finds it, and a second search then tries to shorten its trail.
    let model = "byte n[4]; active [4] proctype p() { do :: n[_pid] = n[_pid] + _pid + 1; assert(n[0] < 90) od }";
    let checker = Request::from_text("m.pml", model).load().unwrap();
    let counts = std::sync::Mutex::new(Vec::new());
    let note = |progress: Progress| {
        if let Progress::Searching { statistics, .. } = progress {
            counts.lock().unwrap().push(statistics.states);
        }
    };
    checker.verify_watched(&Settings::default(), &false.into(), &note);
    let counts = counts.into_inner().unwrap();
    assert!(counts.is_sorted() && counts.len() > 3, "{counts:?}");
}
