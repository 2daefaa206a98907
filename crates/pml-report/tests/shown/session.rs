//! A run that a person steers: through its methods, and at the prompt.

use crate::support::{Case, plain};
use pml_engine::{Counterexample, Kind};
use pml_report::{Explanation, Session, Simulation, interact};

const RACE: &str = "#define BOTH (x + y)
byte x, y; chan c = [1] of { byte };
active proctype left() { if :: x = 1 :: x = 2 fi; c ! x }
active proctype right() { byte got; c ? got; atomic { y = got; y++ }; x == 1 }";

fn session<'a>(case: &'a Case, trail: Option<&'a Counterexample>) -> Session<'a> {
    let simulation = Simulation::new(&case.model, 1);
    let explain = |trail| Explanation::new(case.subject(), trail, false).unwrap();
    match trail.map(explain) {
        Some(trail) => Session::following(&case.setup, simulation, trail).unwrap(),
        None => Session::new(&case.setup, simulation).unwrap(),
    }
}

/// The screen, with each command echoed as a terminal would.
fn converse(mut session: Session, commands: &str) -> String {
    let mut save = |run: &Counterexample, file: Option<&str>| {
        Ok(format!(
            "{:?} of {} steps, in {file:?}",
            run.kind,
            run.steps.len()
        ))
    };
    let screen = plain(|out| interact(&mut session, &mut commands.as_bytes(), out, &mut save));
    let mut commands = commands.lines();
    let echo = |line: &str| match line.split_once("> ").filter(|_| line.starts_with("step ")) {
        Some((prompt, rest)) => {
            let typed = format!("{prompt}> {}", commands.next().unwrap_or_default());
            format!("{}\n{rest}\n", typed.trim_end())
        }
        None => format!("{line}\n"),
    };
    screen.lines().map(echo).collect()
}

fn replay(case: &Case, commands: &str) -> String {
    converse(session(case, Some(&case.counterexample())), commands)
}

fn values<'s>(screen: &'s str, prefix: &str) -> Vec<&'s str> {
    (screen.lines().filter_map(|line| line.strip_prefix(prefix))).collect()
}

#[test]
fn a_simulation_at_the_prompt() {
    let commands =
        "u\n9\nwhat\n1\nb\n2\np BOTH * 10\np z\n\np c\ns\ne\n\ns my.trail\ng 3\n1\nl\n?\n";
    let screen = converse(session(&Case::new(RACE), None), commands);
    assert!(!screen.contains("seed"));
    insta::assert_snapshot!(screen);
}

#[test]
fn a_replay_can_leave_its_trail_and_come_back() {
    let screen = replay(
        &Case::new(RACE),
        "1\r\ns\r\nu\r\n2\r\nw\r\ne\r\n\r\ns\r\nq\r\n",
    );
    insta::assert_snapshot!(screen);
}

#[test]
fn any_step_can_be_reached_from_any_other() {
    let case = Case::new("int n; init { do :: atomic { n < 2000 -> n++ } od }");
    let screen = replay(
        &case,
        "\ng 1500\nb\nb\ng 65\nb\nb\ng 2001\ne\n\ng 0\nb\nq\ng 7\n",
    );
    assert_eq!(
        values(&screen, "  globals: n = "),
        [
            "0", "1", "1500", "1499", "1498", "65", "64", "63", "2000", "0"
        ]
    );
    for hint in [
        "no such step.",
        "the last step.",
        "the start.",
        "waits at line 1",
    ] {
        assert!(screen.contains(hint), "{screen}");
    }
}

#[test]
fn a_lasso_goes_round_again() {
    let case = Case::new("byte x; init { x = 5; accept: do :: x = 11 - x od }");
    let screen = replay(&case, "c\n\n\n\n");
    assert_eq!(
        values(&screen, "  globals: x = "),
        ["0", "5", "6", "5", "6"]
    );
}

#[test]
fn every_point_of_any_kind_of_trail_can_be_saved_and_left() {
    for text in [
        RACE,
        "byte x; init { x = 1; x = 2 } never { x == 0; accept: do :: x > 0 od }",
        "byte x; active proctype p() { x = 1; atomic { do :: x = 3 - x od } } active proctype q() { x = 2 }",
        "byte x; active [2] proctype p() { x++; atomic { x = 1 / (2 - x); x++ } }",
        "chan c = [0] of { bit }; active proctype p() { atomic { c ! 1; skip } }
        active proctype q() { atomic { c ? _; assert(false); skip } }",
        "bit x; active [2] proctype p() { do :: x = 1 - x :: skip od } ltl { <> [] x }",
    ] {
        let case = Case::new(text);
        let trail = case.counterexample();
        let mut session = session(&case, Some(&trail));
        for step in 0..trail.steps.len() {
            assert!(session.go_to_trail(step) && session.conclusion().is_none());
            assert_eq!(session.counterexample().unwrap().kind, Kind::Run, "{text}");
            let state = session.state();
            for offer in 0..session.offers().len() {
                assert!(session.take(offer));
                session.blocked();
                session.counterexample().unwrap();
                assert!(session.undo());
                assert_eq!(session.state(), state);
            }
        }
        assert!(session.go_to_trail(trail.steps.len()));
        assert!(session.conclusion().unwrap().is_violation);
        assert_eq!(session.counterexample().unwrap(), trail);
    }
}

#[test]
fn a_select_offers_its_values_and_an_atomic_sequence_is_one_step() {
    let case = Case::new(
        "byte n = 2, x; init { byte i;
        atomic { select (i : 0 .. n); if :: x = i :: x = 10 * i fi; x++ }; assert(x != 21) }",
    );
    let mut session = session(&case, None);
    let statements = |session: &Session| {
        Vec::from_iter((session.offers().into_iter()).map(|it| it.parties[0].statement.clone()))
    };
    let expected = [0, 1, 2].map(|it| format!("i = {it}, in select (i : 0 .. n)"));
    assert_eq!(statements(&session), expected);
    assert!(session.take(2) && session.is_inside_atomic());
    assert_eq!(statements(&session), ["x = i", "x = 10 * i"]);
    assert_eq!(session.counterexample().unwrap().kind, Kind::Run);
    assert!(session.take(1) && !session.take(1));
    assert_eq!(
        (session.steps(), &*session.evaluate("x").unwrap()),
        (1, "21")
    );
    assert!(session.advance() && !session.advance());
    let found = session.counterexample().unwrap();
    assert_eq!((found.kind, found.steps.len()), (Kind::Assertion, 2));
    assert_eq!(session.last_step().unwrap()["step"], 2);
}

#[test]
fn an_endless_atomic_sequence_comes_back_to_the_prompt() {
    let case = Case::new("int n; init { atomic { do :: n++ od } }");
    let screen = converse(session(&case, None), "e\ng 5\nb\n");
    assert_eq!(
        values(&screen, "  globals: n = "),
        ["0", "10000", "20000", "10000"]
    );
}
