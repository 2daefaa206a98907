//! The monitor and the automaton against plain rewriting, on random specifications and traces.
//! `RML_CASES` sets how many specifications are tried.

mod generate;
mod reference;

use fastrand::Rng;
use generate::{NAMES, VALUES};
use pml_monitor::{Automaton, NoSuccessor, Specification, Verdict};
use reference::{Event, Term};

const TRACE_LENGTH: usize = 24;
/// Some terms double with each event.
const MAX_SIZE: usize = 600;

fn json((name, value): Event) -> String {
    format!(r#"{{"name":"{name}","value":{value}}}"#)
}

/// Walks along events that the oracle takes. At each point it also tries one that may be rejected.
/// Gives the length of the walk.
fn compare(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let equations = generate::equations(&mut rng);
    let text = generate::text(&equations);
    let specification = Specification::from_text("random.rml", &text)
        .unwrap_or_else(|refusal| panic!("{text}{:?}", refusal.diagnostics));
    let automaton = Automaton::new(&specification);
    let mut events: Vec<Event> = (NAMES.iter())
        .flat_map(|&name| (0..VALUES).map(move |value| (name, value)))
        .collect();
    let (mut term, mut state, mut trace) = (equations.main.clone(), 0, Vec::new());
    while trace.len() < TRACE_LENGTH && term.size() < MAX_SIZE {
        let context = || format!("seed {seed}\n{text}after {trace:#?}");
        let may_end = equations.may_end(&term);
        let report = specification.explain(&trace).unwrap();
        match report.verdict {
            Verdict::True => assert!(
                events
                    .iter()
                    .all(|&each| equations.step(&term, each).is_some())
                    && may_end
            ),
            Verdict::MaybeTrue => assert!(may_end && term != Term::All, "{}", context()),
            Verdict::MaybeFalse => assert!(!may_end && !report.owed.is_empty(), "{}", context()),
            Verdict::False => panic!("{}", context()),
        }
        assert_eq!(automaton.may_end(state), may_end, "{}", context());

        rng.shuffle(&mut events);
        let mut taken = None;
        for &event in &events {
            let step = automaton.print(state, &(json(event) + "\n"));
            match (equations.step(&term, event), step.clone()) {
                (Some((next, _)), Ok(number)) => {
                    taken = Some((event, next, number));
                    break;
                }
                (Some(_), Err(NoSuccessor::TooManyStates)) => break,
                (None, Err(NoSuccessor::Rejected)) => {
                    let report = specification
                        .explain(trace.iter().chain([&json(event)]))
                        .unwrap();
                    let rejected = report.rejected.map(|each| each.number as usize);
                    assert_eq!(rejected, Some(trace.len() + 1), "{event:?} {}", context());
                }
                _ => panic!("{step:?} on {event:?}, {}", context()),
            }
        }
        let Some((event, next, number)) = taken else {
            break;
        };
        trace.push(json(event));
        (term, state) = (next, number);
    }
    trace.len()
}

#[test]
fn monitor_and_automaton_agree_with_plain_rewriting() {
    let cases = std::env::var("RML_CASES").map_or(1_000, |cases| cases.parse().unwrap());
    let long_walks = (0..cases)
        .filter(|&seed| compare(seed) == TRACE_LENGTH)
        .count();
    assert!(
        long_walks as u64 > cases / 4,
        "only {long_walks} walks were long"
    );
}
