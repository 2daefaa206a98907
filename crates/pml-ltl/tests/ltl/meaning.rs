//! Automata against the direct evaluation of their formulas.

use std::collections::BTreeSet;

use fastrand::Rng;
use pml_ltl::Automaton;

use crate::support::{Lasso, automaton, formula, random_formula, repeated};

fn check_on_lassos(text: &str, rng: &mut Rng) {
    let (formula, automaton) = (formula(text), automaton(text));
    for _ in 0..30 {
        let lasso = Lasso::random(rng);
        assert_eq!(
            lasso.is_accepted_by(&automaton),
            lasso.satisfies(&formula),
            "{text} on {lasso:?}"
        );
    }
    for state in &automaton.states {
        let targets: BTreeSet<usize> = state.edges.iter().map(|edge| edge.target).collect();
        assert_eq!(
            targets.len(),
            state.edges.len(),
            "{text} has parallel edges"
        );
    }
}

#[test]
fn random_formulas_keep_their_meaning() {
    let mut rng = Rng::with_seed(2);
    // The narrower sets of operators meet the rewriting rules more often.
    for operators in ["!XGF&|ieUWV", "GF&|", "GGFFX&|UV", "UVW&|X"] {
        for _ in 0..600 {
            let (size, propositions) = (rng.usize(2..18), rng.usize(1..5));
            check_on_lassos(
                &random_formula(&mut rng, size, operators, propositions),
                &mut rng,
            );
        }
    }
}

#[test]
fn fairness_premises_keep_their_meaning() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let mut text = random_formula(&mut rng, 6, "XGFF&|UV", 4);
        for _ in 0..rng.usize(1..6) {
            let [a, b] = [0, 1].map(|_| random_formula(&mut rng, 2, "||X", 4));
            text = match rng.usize(..6) {
                0 => format!("& i G F {a} G F {b} {text}"),
                1 => format!("& F G {a} {text}"),
                _ => format!("& G F {a} {text}"),
            };
        }
        check_on_lassos(&text, &mut rng);
    }
}

#[test]
fn wide_formulas_keep_their_meaning() {
    let mut rng = Rng::with_seed(4);
    for text in [
        repeated("|", 40, "& & A B G F & A ! B"),
        repeated("|", 40, "F & & A B X G & A B"),
        format!("G {}", repeated("|", 40, "& & & & A B X A X B X X A")),
    ] {
        check_on_lassos(&text, &mut rng);
    }
}

#[test]
fn a_proposition_beyond_the_first_64_matters() {
    let automaton = automaton(&repeated("&", 50, "& G F A G F B"));
    let lasso = |letter| Lasso {
        letters: vec![letter, 0],
        cycle_start: 0,
    };
    assert!(lasso(u128::MAX).is_accepted_by(&automaton));
    assert!(!lasso(!(1 << 99)).is_accepted_by(&automaton));
}

fn after(automaton: &Automaton, word: &[u128]) -> BTreeSet<usize> {
    word.iter().fold(BTreeSet::from([0]), |states, letter| {
        let edges = states
            .iter()
            .flat_map(|&state| &automaton.states[state].edges);
        edges
            .filter(|edge| edge.allows(|proposition| letter >> proposition & 1 == 1))
            .map(|edge| edge.target)
            .collect()
    })
}

#[test]
fn co_safety_is_accepted_as_soon_as_it_is_certain() {
    let mut rng = Rng::with_seed(5);
    let mut texts: Vec<String> = (0..500)
        .map(|_| random_formula(&mut rng, 10, "XF&|U", 3))
        .collect();
    // The last two are co-safety in meaning only.
    texts.extend(
        [
            "! G p0",
            "! G i p0 W p0 p1",
            "F & p0 X X X p1",
            "F & p0 | G p1 F ! p1",
            "| F p0 G & F p1 F p0",
        ]
        .map(String::from),
    );
    for text in texts {
        let (positive, negative) = (automaton(&text), automaton(&format!("! {text}")));
        let accepting: Vec<usize> = (0..positive.states.len())
            .filter(|&state| positive.states[state].accepting)
            .collect();
        assert!(
            accepting.len() <= 1 && accepting.iter().all(|&state| positive.is_universal(state)),
            "{text}"
        );
        for _ in 0..20 {
            let word = Lasso::random(&mut rng).letters;
            let accepted = after(&positive, &word)
                .iter()
                .any(|&state| positive.is_universal(state));
            assert_eq!(
                accepted,
                after(&negative, &word).is_empty(),
                "{text} after {word:?}"
            );
        }
    }
}

#[test]
fn only_components_with_accepting_cycles_are_numbered() {
    assert_eq!(automaton("f").accepting_components(), [None]);
    assert_eq!(
        automaton("G F p0").accepting_components(),
        [Some(0), Some(0)]
    );
    assert_eq!(automaton("F G p0").accepting_components(), [None, Some(0)]);
    let mut two = automaton("| G p0 G p1").accepting_components();
    two.sort();
    assert_eq!(two, [Some(0), Some(1), Some(2)]);
}

#[test]
fn an_accepting_state_on_no_cycle_makes_no_accepting_component() {
    let mut automaton = automaton("p0");
    automaton.states[0].accepting = true;
    assert_eq!(automaton.accepting_components(), [None, Some(0)]);
    assert!(!automaton.is_universal(0) && automaton.is_universal(1));
}
