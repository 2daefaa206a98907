//! The automaton reads a model's output line by line, however it is cut into pieces.

use pml_monitor::{Automaton, NoSuccessor, Specification, Verdict};

const PAIRS: &str = "a(n) matches {a: n}; b(n) matches {b: n}; Main = {let n; a(n) b(n)}*;";

fn automaton() -> Automaton {
    Automaton::new(&Specification::from_text("pairs.rml", PAIRS).unwrap())
}

/// The state after one step that prints these pieces.
fn step(automaton: &Automaton, pieces: &[&str]) -> Result<u32, NoSuccessor> {
    let state = (pieces.iter()).try_fold(0, |state, piece| automaton.print(state, piece))?;
    automaton.end_line(state)
}

#[test]
fn where_the_output_is_cut_makes_no_difference() {
    let automaton = automaton();
    for (output, verdict) in [
        ("{\"a\": 1}\n  {\"b\": 1}\r\n", Verdict::MaybeTrue),
        ("x = {1}\n\n{\"a\": 1}\nsaw {\"b\": 1}", Verdict::MaybeFalse),
        ("{\"a\": 1}\n{\"b\": 12}", Verdict::False),
    ] {
        let whole = step(&automaton, &[output]);
        let found = match &whole {
            Ok(state) if automaton.may_end(*state) => Verdict::MaybeTrue,
            Ok(_) => Verdict::MaybeFalse,
            Err(NoSuccessor::Rejected) => Verdict::False,
            Err(why) => panic!("{output}: {why:?}"),
        };
        let explained = automaton.specification().explain([output]).unwrap();
        assert_eq!((found, explained.verdict), (verdict, verdict));
        for second in 0..=output.len() {
            for first in 0..=second {
                let pieces = [&output[..first], &output[first..second], &output[second..]];
                assert_eq!(step(&automaton, &pieces), whole, "{pieces:?}");
            }
        }
    }
}

#[test]
fn a_line_that_opens_like_an_event_must_be_one() {
    for (output, problem) in [
        ("{\"a\": 1} {\"b\": 1}", "is not JSON: trailing characters"),
        (" {a: 1}", "is not JSON: key must be a string"),
        (
            "{\"a\":",
            "is not JSON: the line ends before its value does",
        ),
    ] {
        let Err(NoSuccessor::Malformed(event)) = step(&automaton(), &[output]) else {
            panic!("{output} was read");
        };
        assert_eq!((&*event.text, &*event.problem), (output.trim(), problem));
    }
}

#[test]
fn other_output_is_no_event_and_takes_no_room() {
    let automaton = automaton();
    let open = automaton.print(0, "tick").unwrap();
    assert!(Automaton::has_open_line(open));
    assert_eq!(automaton.print(open, "{\"b\": 1}"), Ok(open));
    assert_eq!(automaton.end_line(open), Ok(0));
    assert!(!automaton.has_read_event());
    assert!(!Automaton::has_open_line(
        step(&automaton, &["{\"a\": 1}"]).unwrap()
    ));
    assert!(automaton.has_read_event());
}

#[test]
fn an_unfinished_event_is_bounded() {
    let mut pieces = vec!["1, "; 30_000];
    pieces[0] = "{\"a\": [";
    let Err(NoSuccessor::Malformed(event)) = step(&automaton(), &pieces) else {
        panic!("the line was read");
    };
    assert_eq!(event.problem, "is still unfinished after 64 KB");
}
