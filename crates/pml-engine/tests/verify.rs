//! Which search each check gets, and what comes of it.

use pml_engine::*;
use pml_model::Input;
use std::sync::{Mutex, atomic::AtomicBool};

struct Verified {
    results: Vec<CheckResult>,
    /// How often a search that had made progress started again.
    restarts: usize,
}

fn verified(text: &str, reduce: bool) -> Verified {
    let input = Input {
        path: "m.pml".into(),
        text: Some(text.into()),
        ..Input::default()
    };
    let model = pml_model::load(&input).unwrap().model;
    let reported = Mutex::new(Vec::new());
    let options = Options {
        engine: pml_engine::Engine::Auto,
        fairness: Fairness::None,
        deadlocks: true,
        assertions: true,
        reduce,
        symmetry: pml_engine::Symmetry::On,
        threads: Threads::Exactly(1),
        max_memory: 1 << 26,
        bitstate: None,
        max_violations: 1,
        profile: false,
        execution: Execution::Tiered,
        audit: false,
        folder: None,
        clock: &SystemClock,
        stop: &AtomicBool::new(false),
        progress: &|progress| {
            if let Progress::Searching { statistics, .. } = progress {
                reported.lock().unwrap().push(statistics.states);
            }
        },
    };
    let subject = Subject {
        model: &model,
        monitor: None,
    };
    let results = verify(subject, &Check::stated_by(&model), &options).results;
    for counterexample in results.iter().flat_map(|it| &it.counterexamples) {
        assert_eq!(confirm(subject, counterexample), Ok(()));
    }
    let restarts = (reported.into_inner().unwrap().windows(2))
        .filter(|pair| pair[1] < pair[0] && pair[0] > 1000)
        .count();
    Verified { results, restarts }
}

/// Of a model that is safe, with reduction.
fn states(text: &str) -> u64 {
    let safety = verified(text, true).results.remove(0);
    assert_eq!(safety.verdict, Verdict::Holds);
    safety.statistics.states
}

/// What violates safety, which reduction must not change.
fn violation(text: &str) -> Option<Kind> {
    let [plain, reduced] = [false, true].map(|reduce| {
        let safety = verified(text, reduce).results.remove(0);
        assert!(
            !matches!(safety.verdict, Verdict::Incomplete(_)),
            "{safety:?}"
        );
        safety.counterexamples.first().map(|it| it.kind)
    });
    assert_eq!(plain, reduced);
    reduced
}

#[test]
fn properties_of_states_share_the_search_for_safety() {
    let model = "byte n; active [2] proctype p() { n++; n-- } ltl small { [] (n < 3) } ltl ends { <> [] (n == 0) }";
    let results = verified(model, true).results;
    assert!(results.iter().all(|it| it.verdict == Verdict::Holds));
    assert_eq!(results[0].statistics, results[1].statistics);
    assert_ne!(results[0].statistics, results[2].statistics);
}

#[test]
fn a_run_time_error_leaves_other_checks_incomplete() {
    let results = verified(
        "byte n, a[1]; active proctype p() { n++; a[n] = 1 } ltl small { [] (n < 3) }",
        true,
    )
    .results;
    let verdicts: Vec<_> = results.into_iter().map(|it| it.verdict).collect();
    assert_eq!(
        verdicts,
        [
            Verdict::Violated,
            Verdict::Incomplete(Shortfall::RuntimeError)
        ]
    );
}

#[test]
fn a_printf_that_cannot_fail_costs_no_states() {
    let model =
        r#"byte n; active [3] proctype p() { n++; printf("%d", SHOWN); printf("%d", SHOWN); n-- }"#;
    assert_eq!(
        states(&model.replace("SHOWN", "n")),
        states(&model.replace("SHOWN", "0"))
    );
}

#[test]
fn a_channel_between_caller_and_callee_is_private_however_it_is_passed() {
    let calls = [
        ("proctype f(chan r) { r!1 }", "run f(r)"),
        (
            "typedef T { chan r }; proctype f(T t) { t.r!1 }",
            "t.r = r; run f(t)",
        ),
        (
            "proctype f(chan mail) { chan r; mail?r; r!1 }",
            "run f(mail); mail!r",
        ),
    ];
    for (callee, call) in calls {
        let record = if callee.contains("typedef") {
            "T t;"
        } else {
            ""
        };
        let model = format!(
            "{callee} active [3] proctype caller() {{
                 chan r = [1] of {{ bit }}; chan mail = [1] of {{ chan }}; {record} byte i;
                 for (i : 1 .. 12) {{ {call}; r?_ }} }}"
        );
        assert!(states(&model) <= 4, "{call}");
    }
}

#[test]
fn a_late_run_does_not_undo_a_large_search() {
    for late in ["skip", "assert(_pid > 0)"] {
        let model = format!(
            "byte a, b; proctype late() {{ {late} }}
             active proctype p() {{ do :: a < 200 -> a++ :: a == 200 && b == 200 -> break od; run late() }}
             active proctype q() {{ do :: b < 200 -> b++ :: else -> break od }}"
        );
        let verified = verified(&model, true);
        assert_eq!(verified.results[0].verdict, Verdict::Holds);
        assert!(
            verified.results[0].statistics.states > 40_000 && verified.restarts == 0,
            "{late}"
        );
    }
}

#[test]
fn finished_processes_that_linger_reach_the_limits() {
    let calls = |times: u32, channels: u32, wait: &str| {
        violation(&format!(
            "proctype f(chan r) {{ chan own[{channels}] = [0] of {{ bit }}; r!1 }}
             init {{ chan r = [1] of {{ bit }}; short i; for (i : 1 .. {times}) {{ run f(r); r?_; {wait} }} }}"
        ))
    };
    assert_eq!(
        [calls(2, 100, "skip"), calls(3, 100, "skip")],
        [None, Some(Kind::RuntimeError)]
    );
    assert_eq!(
        [calls(254, 1, "skip"), calls(255, 1, "skip")],
        [None, Some(Kind::RuntimeError)]
    );
    // A timeout waits for each removal.
    assert_eq!(calls(300, 100, "timeout"), None);
}

#[test]
fn a_loop_that_starts_too_many_processes_is_found_without_trying_each_mix_of_them() {
    let model = "proctype a() { end: false } proctype b() { end: false } init { do :: run a() :: run b() od }";
    let safety = verified(model, true).results.remove(0);
    assert_eq!(safety.counterexamples[0].kind, Kind::RuntimeError);
    assert!(safety.statistics.states <= 255);
}

#[test]
fn a_channel_that_outlives_its_owner_is_an_error() {
    let model = "chan post = [1] of { chan }; active proctype server() { chan r; end: do :: post?r; r!1 od }
                 proctype client() { chan own = [1] of { bit }; post!own; WAIT }
                 init { run client(); run client() }";
    assert_eq!(violation(&model.replace("WAIT", "own?_")), None);
    assert_eq!(
        violation(&model.replace("WAIT", "skip")),
        Some(Kind::RuntimeError)
    );
}

#[test]
fn a_deadlock_among_anonymous_processes_is_shown_with_their_removals() {
    let model = "proctype f(chan r) { r!1 } init { chan r = [1] of { bit }; byte i; for (i : 1 .. 30) { run f(r); r?_ }; r?_ }";
    assert_eq!(violation(model), Some(Kind::Deadlock));
}
