//! The symbolic engine, and how one is chosen.

use crate::support::Folder;

/// Each of N processes has three places of its own, so there are 3^N states.
const SWITCHES: &str = "
    byte at[N];
    active [N] proctype switch() {
        do
        :: d_step { at[_pid] < 2 -> at[_pid]++ }
        :: d_step { at[_pid] == 2 -> at[_pid] = 0 }
        od
    }
";

#[test]
fn a_count_beyond_64_bits_is_exact() {
    let folder = Folder::with_model(SWITCHES);
    let line = "m.pml -DN=60 --engine symbolic --no-reduce";
    let json = folder.run(&format!("{line} --json")).exits(0);
    assert_eq!(json.json()["checks"][0]["engine"], "symbolic");
    json.prints(&format!(" {},", 3_u128.pow(60)));
    folder.run(line).prints("4.23e28 states (symbolic)");
}

#[test]
fn a_large_search_turns_symbolic_and_a_small_one_does_not() {
    let folder = Folder::with_spec("philosophers.pml");
    let engine = |arguments: &str| {
        let line = format!("philosophers.pml -DORDERED=1 --safety --json {arguments}");
        folder.run(&line).json()["checks"][0]["engine"].clone()
    };
    assert_eq!(engine("-DN=60 --max-memory 256M"), "symbolic");
    assert_eq!(engine("-DN=8"), "explicit");
    assert_eq!(engine("-DN=8 --bitstate --max-memory 1M"), "bitstate");
}

#[test]
fn the_engine_that_runs_out_of_memory_leaves_it_to_the_other() {
    let folder = Folder::with_model(SWITCHES);
    let line = "m.pml -DN=30 --max-memory 2M --no-reduce";
    assert_eq!(folder.verdicts(line), "safety incomplete");
    assert_eq!(
        folder.verdicts(&format!("{line} --engine auto")),
        "safety holds"
    );
}

#[test]
fn a_counter_with_no_bound_still_runs_out_of_memory() {
    let folder = Folder::with_model("int n; active proctype count() { do :: n++ :: n < 0 od }");
    let ran = folder.run("m.pml --max-memory 4M").exits(3);
    ran.prints("out of memory");
}

#[test]
fn a_violation_too_deep_for_the_explicit_engine_has_a_trail_that_replays() {
    let folder = Folder::with_spec("philosophers.pml");
    let line = "philosophers.pml -DN=40 --safety --engine symbolic --max-memory 32M --json";
    let json = folder.run(line).exits(1).json();
    let violation = &json["checks"][0]["violation"];
    assert_eq!(
        (&violation["kind"], &violation["steps"]),
        (&"deadlock".into(), &40.into())
    );
    let trail = crate::support::text(&violation["trail"]);
    folder
        .run(&format!("replay philosophers.pml {trail}"))
        .exits(0);
}

#[test]
fn warnings_are_denied_as_with_the_explicit_engine() {
    let model = SWITCHES.replace("od", ":: at[_pid] == 3 -> at[_pid] = 1\n od");
    let line = "m.pml -DN=50 --engine symbolic --deny unreached";
    let ran = Folder::with_model(&model).run(line).exits(1);
    ran.logs("no run reaches `at[_pid] = 1`");
}

#[test]
fn a_time_limit_stops_it() {
    let folder = Folder::with_model("int n; active proctype count() { do :: n++ :: n < 0 od }");
    let ran = folder
        .run("m.pml --engine symbolic --max-time 200ms")
        .exits(3);
    ran.prints("out of time").prints("(symbolic)");
}

#[test]
fn a_check_that_it_cannot_make_is_refused() {
    let folder = Folder::with_model(SWITCHES);
    for (arguments, check) in [
        ("--ltl '[]<> (at[0] == 1)'", "formula_0"),
        ("--all-violations", "safety"),
        ("--bitstate", "safety"),
    ] {
        let ran = folder.run(&format!("m.pml -DN=2 --engine symbolic {arguments}"));
        (ran.exits(2)).logs(&format!(
            "the symbolic engine cannot make the check `{check}`"
        ));
    }
}

#[test]
fn an_invariant_over_all_processes_is_checked_term_by_term() {
    let folder = Folder::with_model(SWITCHES);
    let terms = (1..40).map(|i| format!("(at[{}] != 1 || at[{i}] < LIMIT)", i - 1));
    let invariant = terms.collect::<Vec<_>>().join(" && ");
    let line = format!("m.pml -DN=40 --engine symbolic --invariant '{invariant}' --max-memory 32M");
    assert_eq!(
        folder.verdicts(&format!("{line} -DLIMIT=3")),
        "invariant_0 holds"
    );
    assert_eq!(
        folder.verdicts(&format!("{line} -DLIMIT=2")),
        "invariant_0 violated"
    );
}

#[test]
fn a_term_that_could_hide_a_run_time_error_is_not_checked_apart() {
    let folder = Folder::with_model(SWITCHES);
    for (goal, verdict) in [
        ("at[0] < 9 || at[at[0] + 1] == 7", "reach_0 holds"),
        (
            "at[at[0] + 2] == 7 || at[0] == 1",
            "reach_0 incomplete, safety violated",
        ),
    ] {
        let verdicts =
            |engine| folder.verdicts(&format!("m.pml -DN=2 --engine {engine} --reach '{goal}'"));
        assert_eq!([verdicts("explicit"), verdicts("symbolic")], [verdict; 2]);
    }
}

#[test]
fn both_engines_find_a_fault_in_the_provided_clause_of_a_process_that_only_waits() {
    let folder = Folder::with_model(
        "byte x, a[1]; chan c = [0] of { byte };
         active proctype p() provided (a[x] == 0) { end: c ? _ }
         active proctype q() { x = 1 }",
    );
    for engine in ["explicit", "symbolic"] {
        let line = format!("m.pml --engine {engine}");
        assert_eq!(folder.verdicts(&line), "safety violated");
    }
}
