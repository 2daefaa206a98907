//! One snapshot for each kind of violation, and for each reason that a process can be stuck.

use crate::support::Case;
use pml_model::Query;
use pml_report::{Explanation, Length, write_explanation};

macro_rules! explained {
    ($($name:ident: $case:expr;)*) => {$(
        #[test]
        fn $name() {
            let text = $case.text();
            assert!(text.lines().all(|line| line.len() <= 100 && line == line.trim_end()), "{text}");
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(text);
            });
        }
    )*};
}

const COUNTER: &str = "byte a, b = 2;
    active proctype count() { a++; a++; a++ }";

const FILES: &str = "open(f) matches {open: f}; close(f) matches {close: f};
    Main = {let f; open(f) close(f)}*;";

explained! {
    false_conjunct: Case::new("byte a = 1, b, c[2];
        init { b = 3; c[1] = 4; assert(a == 1 && b + c[a] < 5 && (a > 1 || b == 3)) }");
    assertion_inside_a_d_step: Case::new("byte x;
        init { x = 1; d_step { x = 2; assert(x == 1); x = 3 } }");
    assertion_inside_an_atomic: Case::new("byte x;
        init { atomic { x = 2; printf(\"two\\nlines\\n\"); assert(x == 1); x = 3 } }");
    circular_wait_on_channels: Case::new("chan left = [1] of { bit }; chan right = [0] of { bit };
        active proctype p() { left ? _; right ! 1 }
        active proctype q() { right ? _; left ! 1 }");
    circular_wait_on_flags_never_set: Case::new("bool a, b;
        active proctype p() { a -> b = true }
        active proctype q() { b -> a = true }");
    circular_wait_through_servers: Case::new("chan fork[3] = [0] of { bit };
        proctype Fork(chan c) { do :: c ! 1; c ? _ od }
        proctype Phil(chan l, r) { do :: l ? _; r ? _; r ! 1; l ! 1 od }
        init { byte i; atomic { for (i : 0 .. 2) { run Fork(fork[i]); run Phil(fork[i], fork[(i + 1) % 3]) } } }");
    last_writer_has_ended: Case::new("bool lock, busy;
        active proctype holder() { lock = true; busy = true }
        active proctype waiter() { busy; d_step { !lock -> lock = true } }
        active proctype server() { end: false }");
    unexpected_message_and_full_channel: Case::new("mtype = { data, ack }; chan link = [1] of { mtype, byte };
        active proctype sender() { link ! data, 7; link ! data, 8 }
        active proctype receiver() { if :: link ? ack, _ :: empty(link) && false fi }");
    provided_clause: Case::new("byte turn;
        active proctype p() provided (turn == 0) { turn = 1; skip }");
    rendezvous_and_run: Case::new("chan c = [0] of { byte, chan };
        proctype server(byte scale) { byte n; chan reply; c ? n, reply; reply ! n * scale }
        init { chan mine = [1] of { byte }; byte got; run server(2); c ! 21, mine; mine ? got; assert(got == 21) }");
    bad_index: Case::new("byte a[3], i; init { i = 2; a[i + 1] = 1 }");
    division_by_zero: Case::new("byte n = 1; init { n = 6 / (n - 1) }");
    blocked_d_step: Case::new("byte n; init { d_step { n = 1; n == 2 } }");
    failed_start: Case::new("byte zero; byte n = 1 / zero; init { n++ }");
    error_in_a_property: Case::asking(COUNTER, Some(Query::Invariant("b / (2 - a) != 9".into())));
    invariant: Case::asking(COUNTER, Some(Query::Invariant("b == 2 && a <= b".into())));
    witness: Case::asking(COUNTER, Some(Query::Reach("a == b || a > 9".into())));
    finite_formula: Case::asking(COUNTER, Some(Query::Ltl("[] (a == 1 -> X (a == b - 1))".into())));
    run_that_stops: Case::asking(COUNTER, Some(Query::Ltl("<> (a == 4)".into())));
    unfair_cycle: Case::new("bool done;
        active proctype spin() { do :: skip od }
        active proctype work() { done = true }
        active proctype wait() { done }
        ltl ends { <> done }");
    weakly_fair_cycle: Case::new("bool open, done;
        active proctype door() { do :: open = !open od }
        active proctype guest() { atomic { open -> done = true } }
        ltl enters { [] (open -> <> done) }").fair();
    held_back_by_priority: Case::new("chan c = [1] of { bit };
        active proctype high() priority 2 { c ! 1; accept: do :: skip od }
        active proctype low() { c ? _ }");
    else_held_back: Case::new("bit x;
        active proctype high() priority 2 { accept: do :: skip od }
        active proctype low() { if :: x :: else fi }").fair();
    receiver_passed_over: Case::new("chan c = [0] of { bit };
        active proctype sender() { accept: do :: skip :: c ! 1; break od }
        active proctype receiver() { c ? _ }");
    sender_held_back: Case::new("chan c = [0] of { bit };
        active proctype high() priority 2 { accept: do :: skip od }
        active proctype low() { c ! 1 }
        active proctype receiver() { c ? _ }");
    atomic_sequence_with_no_way_out: Case::new("bool flag; byte n;
        active proctype p() { atomic { n = 2; do :: flag -> break
            :: else -> n = 5 - n od } }
        active proctype q() { flag = true }");
    cycle_inside_an_atomic_sequence: Case::new("bool done;
        active proctype p() { top: atomic { do :: skip :: break od }; done = true }
        active proctype q() { do :: skip od }
        ltl served { [] (p@top -> <> done) }").fair();
    choice_in_a_trace: Case::new("chan c = [2] of { byte }; init { c ! 1; c ! 2 }
        trace { c ! 1; if :: c ! 2; c ! 3 :: c ! _ fi }");
    choice_in_a_deterministic_process: Case::new("byte x = 1, y;
        active D_proctype p() { if :: y == 0 :: x == 7 :: x < 5 fi }");
    acceptance_in_a_trace: Case::new("chan c = [1] of { bit }; init { do :: c ! 1; c ? _ od }
        trace { accept: do :: c ! 1; c ? 1 od }");
    claim_that_ends: Case::new(&format!("{COUNTER}
        never {{ do :: a == b -> break :: else od }}"));
    claim_that_asserts: Case::new(&format!("{COUNTER}
        never {{ do :: assert(a < b) od }}"));
    claim_that_cycles: Case::new("bit x; init { x = 1; do :: skip od }
        never { x == 0; accept_high: do :: x == 1 od }");
    acceptance_cycle: Case::new("bit x; init { accept_retry: do :: x = 1 - x od }");
    non_progress_cycle: Case::new("bit x; init { do :: x = 1 - x :: x > 1 -> progress: skip od }");
    trace_assertion: Case::new("mtype = { hello, bye }; chan c = [2] of { mtype };
        init { c ! hello; c ! hello }
        trace { c ! hello; c ! bye }");
    event_after_the_trace: Case::new("chan c = [2] of { bit }; init { c ! 1; c ! 1 } trace { c ! 1 }");
    rejected_event: Case::new(r#"init { printf("{\"open\":3}\n"); printf("{\"close\":4}\n") }"#).monitored(FILES);
    event_owed: Case::new(r#"init { printf("{\"open\":3}\n") }"#).monitored(FILES);
    folded: Case::new("int n;
        init { do :: n < 500 -> n++ :: else -> break od; atomic { do :: n > 400 -> n-- :: else -> break od }; n < 0 }");
}

#[test]
fn a_whole_trace_has_every_step_and_a_folded_one_names_the_command() {
    let case = Case::new("int n; init { do :: n < 1500 -> n++ :: else -> break od; false }");
    let whole = case.show(|out, explanation| write_explanation(out, explanation, Length::Whole));
    let numbers = whole
        .lines()
        .filter_map(|line| line.split_whitespace().next()?.parse::<u32>().ok());
    assert!(numbers.eq(1..=3001));
    let length = Length::Folded {
        replay: Some("the command"),
    };
    let folded = case.show(|out, explanation| write_explanation(out, explanation, length));
    assert!(
        folded.ends_with("To see every step: the command\n"),
        "{folded}"
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let case = Case::new("init { printf(\"\u{1b}[2J%c\", 7); assert(false) }");
    assert!(case.text().contains(r"\u{1b}[2J\u{7}"), "{}", case.text());
    assert_eq!(case.show(pml_report::write_printed), r"\u{1b}[2J\u{7}");
}

#[test]
fn a_counterexample_that_does_not_fit_is_refused() {
    let case = Case::new("init { printf(\"a\"); assert(false) }");
    let mut counterexample = case.counterexample();
    counterexample.steps = std::iter::repeat_n(counterexample.steps[0].clone(), 2).collect();
    let misfit = Explanation::new(case.subject(), &counterexample, false)
        .err()
        .unwrap();
    assert_eq!(misfit.step, 2);
}

#[test]
fn an_unset_channel_is_blamed_and_its_message_is_not() {
    for statement in ["c[i] ! x", "c[i] ? eval(x)", "len(c[i]) > 0", "c[i] ? [1]"] {
        let text = Case::new(&format!("chan c[2]; byte i = 1, x; init {{ {statement} }}")).text();
        assert!(
            text.contains("`c[1]` is unset") && text.contains("`i` is 1"),
            "{text}"
        );
        assert!(!text.contains("`x` is"), "{text}");
    }
}

#[test]
fn an_endless_atomic_sequence_is_named() {
    let text =
        Case::new("bit x; init { atomic { do :: skip; accept: x = 1 - x :: break od } }").text();
    assert!(
        text.contains("loops inside its atomic sequence for ever"),
        "{text}"
    );
}

#[test]
fn a_last_state_too_wide_for_the_screen_is_left_out() {
    let text =
        |length: u32| Case::new(&format!("byte a[{length}]; init {{ a[0]++; false }}")).text();
    assert!(text(4).contains("After step 1: a = [1, 0, 0, 0]"));
    assert!(!text(40).contains("After step"));
}

/// The notes, each on one line.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_server_waits_for_the_client_that_holds_it() {
    let forks = [
        ("0", "take[me] ! 1; give[me] ? _", "take[F] ? _"),
        ("0", "take[me] ? _; give[me] ? _", "take[F] ! 1"),
        ("1", "take[me] ! 1; give[me] ? _", "take[F] ? _"),
    ];
    for (capacity, fork, take) in forks {
        let (left, right) = (take.replace('F', "l"), take.replace('F', "r"));
        let model = format!(
            "chan take[3] = [{capacity}] of {{ bit }}; chan give[3] = [0] of {{ bit }};
            active [3] proctype Fork() {{ byte me = _pid; do :: {fork} od }}
            active [3] proctype Phil() {{ byte l = _pid % 3, r = (_pid + 1) % 3;
                do :: {left}; {right}; give[l] ! 1; give[r] ! 1 od }}"
        );
        let text = unwrapped(&Case::new(&model).text());
        let circle = [
            "Phil[3]", "Fork[1]", "Phil[4]", "Fork[2]", "Phil[5]", "Fork[0]",
        ];
        let circle = format!("Fork[0] waits for {}.", circle.join(", which waits for "));
        assert!(text.ends_with(&circle), "{text}");
    }
}

#[test]
fn the_request_that_is_never_answered_is_named() {
    let model = "byte n; bit done; init { n = 1; n = 2; do :: n = 3; n = 4 od }";
    for (formula, cause) in [
        (
            "[] (n == 0 -> <> done)",
            "`n == 0` is true in the initial state, and `done` never follows",
        ),
        (
            "[] (n > 0 -> <> (n == 1))",
            "`n > 0` is true after step 2, and `n == 1` never follows",
        ),
        (
            "[] (!(n == 4) || <> done)",
            "`n == 4` is true after step 4, and `done` never follows",
        ),
        (
            "[] (<> done || n != 1)",
            "`n != 1` is false after step 1, and `done` never follows",
        ),
        (
            "([] <> (n == 3)) -> [] (n == 2 -> (n > 0) U done)",
            "`n == 2` is true after step 2, but `(n > 0) U done` does not hold there",
        ),
        (
            "<> (n == 1) && [] <> (n == 2)",
            "The part that fails is `<> (n == 2)`, after step 3",
        ),
    ] {
        let text = unwrapped(&Case::asking(model, Some(Query::Ltl(formula.into()))).text());
        assert!(text.contains(cause), "{text}");
    }
}

#[test]
fn an_unfair_cycle_does_not_promise_that_fairness_mends_the_formula() {
    let model = "bit done; active [2] proctype p() { do :: skip :: done = 1 od } ltl { <> done }";
    let text = unwrapped(&Case::new(model).text());
    assert!(text.contains("but may find another"), "{text}");
    assert!(Case::new(model).fair().text().contains("The cycle is fair"));
}

#[test]
fn nobody_is_passed_over_by_an_endless_atomic_sequence() {
    let model = "bit x; active proctype p() { atomic { x = 1; accept_once: x = 0; accept_loop: do :: x = 1 - x :: break od } }
        active proctype q() { x = 1 }";
    let cases = [
        Case::new(model),
        Case::asking(
            &model.replace("accept_", ""),
            Some(Query::Ltl("<> (_nr_pr == 0)".into())),
        ),
    ];
    let texts = cases.map(|case| unwrapped(&case.text()));
    for text in &texts {
        assert!(
            text.contains("p never leaves the atomic sequence"),
            "{text}"
        );
        assert!(
            !text.contains("unfair") && !text.contains("could move"),
            "{text}"
        );
    }
    assert!(texts[0].contains("at `accept_loop`") && !texts[0].contains("accept_once"));
}
