//! What the analyses conclude, which states are valid, and how routines are split.

use pml_lower::{Ample, Code, Encoding, Facts, Plan, Reduction, Setup, Style};
use pml_model::{Input, Model};
use pml_system::Pid;
use std::sync::Arc;

fn load(text: &str) -> Model {
    let input = Input {
        path: "m.pml".into(),
        text: Some(text.into()),
        ..Input::default()
    };
    pml_model::load(&input).unwrap().model
}

/// Each private location shows, since none is merged into the step before it.
fn reduced() -> Setup {
    Setup {
        reduction: Reduction::Order { fair: false },
        specialise: true,
        ..Setup::default()
    }
}

fn encode(model: &Model, setup: Setup) -> Encoding<'_> {
    let facts = Arc::new(Facts::new(model));
    Encoding::new(facts.clone(), &Plan::new(&facts), setup)
}

/// The statements of process 0 that may go before those of all others.
fn private_statements(text: &str) -> Vec<String> {
    let model = load(text);
    let encoding = encode(&model, reduced());
    let mut private: Vec<_> = (encoding.layout.process(Pid(0)).points(&encoding.facts))
        .filter(|&(_, instance, at)| encoding.ample(Pid(0), instance, at) == Ample::Always)
        .map(|(_, _, at)| model[at].choices[0])
        .collect();
    private.sort_unstable();
    private
        .into_iter()
        .map(|id| model.statement_text(id).to_string())
        .collect()
}

#[test]
fn a_step_is_private_if_nobody_else_touches_what_it_does() {
    let model =
        "byte g, own[2]; active [2] proctype p() { byte a; a++; own[_pid]++; own[a]; g++; g > 1 }";
    assert_eq!(private_statements(model), ["a++"]);
    assert_eq!(
        private_statements(&model.replace("own[a];", "")),
        ["a++", "own[_pid]++"]
    );
}

#[test]
fn a_send_is_private_unless_another_process_sends_or_looks() {
    let with = |other: &str| {
        private_statements(&format!(
            "chan c = [2] of {{ bit }}; active proctype p() {{ c!1 }} active proctype q() {{ {other} }}"
        ))
    };
    assert_eq!(with("c?_"), ["c!1"]);
    for other in [
        "c!0",
        "len(c) > 0",
        "if :: c?_ :: else fi",
        "atomic { c?_; c?_ }",
    ] {
        assert!(with(other).is_empty(), "{other}");
    }
}

#[test]
fn a_printf_is_private_unless_it_can_fail() {
    let model = r#"byte g, a[2]; active [2] proctype p() { g++; printf("%d", g + a[_pid]); printf("%d", a[g]); printf("%d", 1 / g) }"#;
    assert_eq!(private_statements(model), [r#"printf("%d", g + a[_pid])"#]);
}

#[test]
fn processes_are_anonymous_unless_something_could_tell_their_order() {
    let allows = |callee: &str, caller: &str| {
        let model = load(&format!(
            "byte g; chan kept; proctype f(chan done) {{ byte x; here: skip; {callee}; done!1 }}
             init {{ chan r = [1] of {{ bit }}; run f(r); r?_; {caller}; run f(r); r?_ }}"
        ));
        Facts::new(&model).allows_anonymity(&reduced())
    };
    for (callee, caller) in [
        ("g++", "g = _pid"),
        (r#"printf("%d %d", _pid, done)"#, "g = run f(r)"),
        ("kept = done", "kept != 0"),
    ] {
        assert!(allows(callee, caller), "{callee}, {caller}");
    }
    for callee in ["g = _pid", "g = done", "done = 1", "_nr_pr > 1"] {
        assert!(!allows(callee, "skip"), "{callee}");
    }
    for caller in [
        "f@here",
        "f:x > 0",
        "g = run f(r); g > 1",
        "kept = r; kept == r",
        "enabled(1)",
    ] {
        assert!(!allows("skip", caller), "{caller}");
    }
}

#[test]
fn a_pool_has_no_more_frames_than_a_run_can_fill() {
    let frames = |body: &str| {
        let model = load(&format!(
            "proctype g() {{ skip }} proctype f() {{ run g(); run g() }} init {{ byte i, j; {body} }}"
        ));
        let facts = Arc::new(Facts::new(&model));
        let mut plan = Plan::new(&facts);
        plan.pool(&facts, facts.started());
        plan.make_room(&facts, 255);
        Encoding::new(facts, &plan, reduced())
            .layout
            .processes
            .len()
            - 1
    };
    assert_eq!(frames("run f(); run g()"), 4);
    assert_eq!(frames("for (i : 1 .. 5) { run f() }"), 15);
    assert_eq!(
        frames("for (i : 0 .. 2) { for (j : 1 .. 4) { run g() }; run f() }"),
        21
    );
    for unbounded in [
        "do :: run g() od",
        "for (i : 1 .. 5) { run g(); i-- }",
        "for (i : 1 .. j) { run g() }",
        "for (i : 250 .. 255) { run g() }",
        "again: skip; for (i : 1 .. 2) { run g() }; goto again",
    ] {
        assert_eq!(frames(unbounded), 254, "{unbounded}");
    }
}

#[test]
fn a_state_is_invalid_if_code_could_not_index_by_it() {
    let model = load("chan c = [2] of { byte }; active [2] proctype p() { c!1 }");
    let encoding = encode(&model, Setup::default());
    let (layout, length) = (&encoding.layout, encoding.slots()[1]);
    let fault = |counters: [i32; 2], messages| {
        let mut state = vec![0; layout.state_words];
        (layout.processes.iter().zip(counters))
            .for_each(|(process, value)| process.counter.write(&mut state, value));
        length.write(&mut state, messages);
        encoding.validate(&state).err().map(|fault| fault.0)
    };
    assert_eq!([fault([1, 2], 2), fault([1, 0], 0)], [None, None]);
    assert!(fault([1, 1], 3).unwrap().contains("more messages"));
    assert!(
        [[1, 9], [0, 1]]
            .iter()
            .all(|&it| fault(it, 0).unwrap().contains("no location"))
    );
    assert!(encoding.validate(&[]).is_err());
}

#[test]
fn choices_are_lowered_apart_unless_one_may_hold_another_back() {
    let parts = |body: &str| {
        let model = load(&format!("byte x; active proctype p() {{ {body} }}"));
        let code = Code::new(Arc::new(encode(&model, Setup::default())), Style::Fast, 0);
        code.parts_of(model.proctypes[0].entry)
    };
    assert_eq!(parts("if :: x = 1 :: x = 2 :: x > 0 fi"), 3);
    assert_eq!(parts("if :: x > 1 :: x > 0 :: else fi"), 1);
    assert_eq!(parts("{ if :: x = 1 :: x = 2 fi } unless { x > 0 }"), 1);
}
