//! Which processes are proved interchangeable, and what the user is told of that.

use crate::support::Folder;

/// Each process raises and lowers its flag, so that there is something to permute.
fn workers(globals: &str, option: &str) -> String {
    format!(
        "bit up[3], g; {globals}
         active [3] proctype p() {{ byte i, n; end: do :: up[_pid] = !up[_pid] :: {option} od }}"
    )
}

/// The verdict must be the same without symmetry.
fn groups(model: &str, arguments: &str) -> String {
    let folder = Folder::with_model(model);
    let check = |more: &str| {
        let result = folder
            .run(&format!("m.pml {arguments} {more} --json --no-trail"))
            .json();
        result["checks"][0].clone()
    };
    let (with, without) = (check(""), check("--no-symmetry"));
    assert_eq!(with["verdict"], without["verdict"], "{model}");
    assert_ne!(with["verdict"], "incomplete", "{model}");
    assert!(without["symmetry"].is_null());
    with["symmetry"].to_string()
}

#[test]
fn each_form_that_the_manual_names_is_proved() {
    for (globals, option) in [
        (
            "byte owner = 255;",
            "owner = _pid :: owner < 3 -> g = up[owner] :: owner = 255",
        ),
        (
            "byte owner;",
            "atomic { owner == _pid -> select (owner : 0 .. 3 - 1); g = !g }",
        ),
        (
            "byte set;",
            "set = set ^ 1 << _pid :: g = (set >> _pid) & 1 :: set == 7 -> set = 0",
        ),
        (
            "chan q = [2] of { byte };",
            "q ! _pid :: q ? i -> g = up[i] :: q ?? eval(_pid)",
        ),
        (
            "chan box[3] = [1] of { bit };",
            "box[_pid] ? g :: box[0] ! 1 :: box[1] ! 1 :: box[2] ! 1",
        ),
        (
            "bit net[9];",
            "atomic { select (i : 0 .. 2); net[_pid * 3 + i] = !net[i * 3 + _pid] }",
        ),
        (
            "bit pair[6];",
            "pair[2 * _pid + 1] = pair[2 * _pid] :: pair[_pid * 2] = g",
        ),
        (
            "typedef R { byte who = 9 }; R r[3];",
            "r[_pid].who = _pid :: g = (r[_pid].who == 9)",
        ),
        (
            "",
            "g = up[0] + up[1] + up[2] > 1 :: up[2] && up[0] && up[1] -> g = 0",
        ),
        (
            "",
            "atomic { n = 0; for (i : 0 .. 2) { n = n + up[i] }; g = (n == 2) }",
        ),
        (
            "",
            "d_step { i = 0; g = !g; do :: i == 3 -> break :: else -> up[i] = g; i++ od; skip }",
        ),
        ("", "select (i : 0 .. 3 - 1); g = up[i]"),
        ("", "i = _pid; g = up[i]; i = 1; g = g + i > 1"),
        ("", "skip; up[0] = 0 :: skip; up[1] = 0 :: skip; up[2] = 0"),
        ("", "printf(\"%d\", _pid) -> break"),
    ] {
        assert_eq!(
            groups(&workers(globals, option), "--safety"),
            "[[0,1,2]]",
            "{option}"
        );
    }
}

#[test]
fn started_processes_and_several_groups_are_found() {
    let model = "byte count; bit asked[3]; chan calls = [1] of { chan };
        proctype client(byte me) { chan reply = [1] of { bit }; end: do :: calls ! reply; reply ? asked[me] od }
        proctype server() { chan back; end: do :: calls ? back -> back ! 1 od }
        init { byte i; atomic { for (i : 0 .. 2) { run client(i) }; run server(); run server() } }";
    assert_eq!(groups(model, "--safety"), "[[1,2,3],[4,5]]");
    let limits =
        "byte n; active [4] proctype p() { end: do :: atomic { n < 2 + _pid % 2 -> n++ } od }";
    assert_eq!(groups(limits, "--safety"), "[[0,2],[1,3]]");
    let named = "chan a = [1] of { bit }; chan b = [1] of { bit }; bit g;
        proctype p(chan own) { do :: own ! g :: own ? g :: g = !g od }
        init { atomic { run p(a); run p(b) } }";
    assert_eq!(groups(named, "--safety"), "[[1,2]]");
}

#[test]
fn waiting_for_all_to_end_is_symmetric_and_counting_them_is_not() {
    let model = |guard: &str| {
        format!(
            "byte n; proctype p() {{ byte t; t = n; n = t + 1 }}
             init {{ atomic {{ run p(); run p(); run p() }}; {guard}; assert(n > 1) }}"
        )
    };
    assert_eq!(groups(&model("_nr_pr == 1"), "--safety"), "[[1,2,3]]");
    assert_eq!(groups(&model("_nr_pr == 3"), "--safety"), "null");
}

#[test]
fn a_check_that_names_a_process_holds_it_fixed() {
    let model = workers("", "g = up[_pid]");
    assert_eq!(groups(&model, "--ltl []<>up[1] --fair"), "[[0,2]]");
    assert_eq!(groups(&model, "--ltl []<>g --fair=strong"), "[[0,1,2]]");
    // The search watches each premise, for the sake of a warning.
    let each = "ltl each { [] ((up[0] -> g < 2) && (up[1] -> g < 2) && (up[2] -> g < 2)) }";
    assert_eq!(
        groups(&format!("{model} {each}"), "--ltl each"),
        "[[0,1,2]]"
    );
}

#[test]
fn a_process_that_is_starved_under_changing_names_is_still_starved() {
    // Among sorted states, the worker that never moves is now the first and now the last.
    let model = "bit done; byte phase[2];
        active [2] proctype p() { do :: phase[_pid] = (phase[_pid] + 1) % 4; done = done || phase[0] + phase[1] == 9 od }
        ltl both { [] <> (phase[0] != 0 && phase[1] != 0) || [] <> (phase[0] + phase[1] == 0) }";
    assert_eq!(groups(model, "--ltl both --fair"), "[[0,1]]");
    let model = "byte n; active [3] proctype p() { byte k; do :: atomic { k = (k + 1) % 3; n = n + (k == 1) - (k == 2) } od }
        ltl moves { [] <> (n > 0) }";
    assert_eq!(groups(model, "--ltl moves --fair"), "[[0,1,2]]");
}

#[test]
fn a_search_that_is_cut_short_names_what_breaks_the_symmetry() {
    let model = "byte client; int count[4];
        active [4] proctype p() {
            do
            :: client = _pid; count[client]++
            :: client = 0
            od
        }";
    let ran = Folder::with_model(model)
        .run("m.pml --max-memory 32M")
        .exits(3);
    let screen = ran
        .screen()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert!(screen.contains("up to symmetry"), "{screen}");
    assert!(
        screen.contains("at m.pml:5, `client = 0` singles out process 0."),
        "{screen}"
    );
}

#[test]
fn a_loop_that_loses_bits_in_one_order_only_is_not_symmetric() {
    for (first, second, start, op) in [(1, -1, 0, '+'), (0, 200, 2, '*')] {
        let model = format!(
            "short d[2] = 7; byte n;
             active [2] proctype p() {{ byte i; end: do
             :: d_step {{ d[0] == 7 && d[1] == 7 -> d[_pid] = {first} }}
             :: d_step {{
                    d[_pid] == 7 && d[0] + d[1] != 14 -> d[_pid] = {second};
                    n = {start}; for (i : 0 .. 1) {{ n = n {op} d[i] }}
                }};
                assert(n == 0)
             od }}"
        );
        assert_eq!(groups(&model, ""), "null", "{op}");
    }
}
