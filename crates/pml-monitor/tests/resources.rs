//! The three resource specifications: the exercises' traces, long traces, and their automata.

use pml_monitor::{Automaton, NoSuccessor, Specification, Verdict, WrittenTrace};
use std::collections::BTreeSet;

const NON_EXCLUSIVE1: &str = include_str!("../../../specs/non-exclusive1.rml");
const NON_EXCLUSIVE2: &str = include_str!("../../../specs/non-exclusive2.rml");
const EXCLUSIVE: &str = include_str!("../../../specs/exclusive.rml");

fn load(text: &str) -> Specification {
    Specification::from_text("test.rml", text).unwrap()
}

fn event(name: &str, arguments: &[usize]) -> String {
    format!(r#"{{"event":"func_pre","name":"{name}","args":{arguments:?}}}"#)
}

#[test]
fn the_exercises_have_their_published_answers() {
    for (specification, trace, rejected_at) in [
        (NON_EXCLUSIVE1, "a(42) a(42) u(42) r(42) u(42) r(42)", None),
        (NON_EXCLUSIVE1, "a(42) a(42) r(42) u(42) u(42) r(42)", None),
        (
            NON_EXCLUSIVE1,
            "a(42) a(43) u(43) r(42) u(42) r(43)",
            Some(5),
        ),
        (
            NON_EXCLUSIVE1,
            "a(42) a(42) r(42) u(42) r(42) u(42)",
            Some(6),
        ),
        (
            NON_EXCLUSIVE2,
            "a(0,42) a(1,42) u(1,42) r(1,42) u(0,42) r(0,42)",
            None,
        ),
        (
            NON_EXCLUSIVE2,
            "a(0,42) a(1,42) r(0,42) u(1,42) u(1,42) r(1,42)",
            None,
        ),
        (
            NON_EXCLUSIVE2,
            "a(0,42) a(0,43) u(0,43) r(0,42) u(0,42) r(0,43)",
            Some(5),
        ),
        (
            NON_EXCLUSIVE2,
            "a(0,42) a(1,42) u(1,42) u(0,42) r(1,42) a(0,42) r(0,42)",
            Some(6),
        ),
        (
            EXCLUSIVE,
            "a(0,42) a(1,42) u(1,42) u(0,42) r(1,42) a(0,42) r(0,42)",
            Some(2),
        ),
        (
            EXCLUSIVE,
            "a(0,42) u(0,42) a(1,43) r(0,42) u(1,42) r(1,43)",
            Some(5),
        ),
        (
            EXCLUSIVE,
            "a(0,42) u(0,42) a(0,43) u(0,43) r(0,42) r(0,43)",
            None,
        ),
        (
            EXCLUSIVE,
            "a(0,42) u(0,42) r(0,42) a(1,43) u(1,43) r(1,43)",
            None,
        ),
    ] {
        let trace =
            (trace.replace("a(", "acquire(").replace("u(", "use(")).replace("r(", "release(");
        let json = trace.split(' ').map(|each| {
            let (name, arguments) = each.trim_end_matches(')').split_once('(').unwrap();
            format!(r#"{{"event":"func_pre","name":"{name}","args":[{arguments}]}}"#)
        });
        let written = WrittenTrace::from_text("test.rml", specification, &trace).unwrap();
        for report in [
            written.check().unwrap(),
            load(specification).explain(json).unwrap(),
        ] {
            assert_eq!(
                report.verdict,
                rejected_at.map_or(Verdict::MaybeTrue, |_| Verdict::False)
            );
            assert_eq!(
                report.rejected.map(|each| each.number),
                rejected_at,
                "{trace}"
            );
        }
    }
}

#[test]
fn a_hundred_thousand_held_resources_fit_the_stack() {
    const HELD: usize = 100_000;
    let all = |name| (0..HELD).map(move |resource| event(name, &[resource % 8, resource]));
    let exclusive = load(EXCLUSIVE);
    let finished = exclusive
        .explain(all("acquire").chain(all("release")))
        .unwrap();
    assert_eq!(finished.verdict, Verdict::MaybeTrue);

    let stolen = exclusive
        .explain(all("acquire").chain([event("use", &[0, 77_777])]))
        .unwrap();
    assert_eq!(stolen.expected[0].event_type, "use(1, 77777)");
    assert_eq!(stolen.expected[0].bound[0].by.number, 77_778);
}

#[test]
fn terms_that_really_nest_fit_the_stack() {
    let specification = load(
        "a matches {a: _}; b matches {b: _}; Main = Nest<0>;
        Nest<n> = if (n < 4000) (b >> b : (b | Nest<n+1>)! b?) else a Main;",
    );
    let report = specification.explain([r#"{"a": 0}"#; 8]).unwrap();
    assert_eq!((report.verdict, report.events), (Verdict::MaybeFalse, 8));
}

fn step(automaton: &Automaton, state: u32, event: &str) -> Result<u32, NoSuccessor> {
    automaton.print(state, &format!("{event}\n"))
}

/// Explores every trace of `events` that is not rejected, and counts the states.
fn states(specification: &str, events: &[String]) -> usize {
    let automaton = Automaton::new(&load(specification));
    let (mut seen, mut pending) = (BTreeSet::from([0]), vec![0]);
    while let Some(state) = pending.pop() {
        for event in events {
            match step(&automaton, state, event) {
                Ok(next) => pending.extend(seen.insert(next).then_some(next)),
                Err(why) => assert_eq!(why, NoSuccessor::Rejected),
            }
        }
    }
    seen.len()
}

fn pool_events(entities: usize, resources: usize) -> Vec<String> {
    let pairs =
        (0..entities).flat_map(|entity| (0..resources).map(move |resource| [entity, resource]));
    pairs
        .flat_map(|pair| ["acquire", "use", "release"].map(|name| event(name, &pair)))
        .collect()
}

#[test]
fn bounded_resources_give_finitely_many_states() {
    // The start; nothing held; one resource held; both held, acquired in either order.
    assert_eq!(states(EXCLUSIVE, &pool_events(3, 2)), 1 + 1 + 2 * 3 + 2 * 9);
}

#[test]
fn finished_obligations_leave_the_state() {
    let declarations = "a(r) matches {name: 'a', args: [r]}; b(r) matches {name: 'b', args: [r]};";
    let cycle = [event("a", &[0]), event("b", &[0])];
    for main in [
        "{let r; a(r) (Main | b(r)!)}?",
        r"{let r; a(r) (Main | b(r) /\ any*)}?",
        "{let r; a(r) (b(r) | Main)}!",
        "{let r; a(r) (b(r) | Main)}*",
        r"{let r; a(0) b(0) Main \/ b(r)}",
    ] {
        let automaton = Automaton::new(&load(&format!("{declarations} Main = {main};")));
        let step = |state, event: &String| step(&automaton, state, event).expect(main);
        let once = cycle.iter().fold(0, step);
        assert_eq!(cycle.iter().fold(once, step), once, "{main}");
    }
}

#[test]
fn a_state_that_keeps_growing_reaches_the_limit() {
    let automaton = Automaton::new(&load(NON_EXCLUSIVE1));
    let (mut state, acquire) = (0, event("acquire", &[1]));
    let last = (0..10_000).find_map(|_| match step(&automaton, state, &acquire) {
        Ok(next) => {
            state = next;
            None
        }
        Err(why) => Some(why),
    });
    assert_eq!(last, Some(NoSuccessor::TooManyStates));
    assert!(!automaton.may_end(state));
}
