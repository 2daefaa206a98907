//! Pinned sizes. A smaller automaton is good news, and its number should be lowered here.

use pml_ltl::Automaton;

use crate::support::{automaton, repeated};

fn is_deterministic(automaton: &Automaton) -> bool {
    let choices = |state: usize, letter: usize| {
        automaton.states[state]
            .edges
            .iter()
            .filter(|edge| edge.allows(|proposition| letter >> proposition & 1 == 1))
            .count()
    };
    (0..automaton.states.len()).all(|state| (0..16).all(|letter| choices(state, letter) <= 1))
}

#[test]
fn everyday_formulas_are_minimal() {
    // The formula, its states, and whether it is deterministic.
    let cases = [
        ("t", 1, true),
        ("& G p0 F ! p0", 1, true),
        ("X | F p0 F ! p0", 1, true),
        ("G p0", 1, true),
        ("! G p0", 2, true),
        ("U p0 p1", 2, true),
        ("G F p0", 2, true),
        ("F G p0", 2, false),
        ("G i p0 F p1", 2, true),
        ("! G i p0 F p1", 2, false),
        ("! G i p0 W p0 p1", 3, true),
        ("! G i p0 X p1", 3, true),
        ("& F p0 F p1", 4, true),
        ("| G p0 G p1", 3, true),
        ("& G F p0 G F p1", 3, true),
        ("| G F p0 G F p1", 2, true),
        ("& F G p0 F G p1", 2, false),
        ("G F & p0 X F p1", 3, true),
        ("! i G F p0 G F p1", 3, false),
        ("F | G F p0 G p1", 3, false),
        ("F & p0 X X X p1", 5, false),
    ];
    for (text, states, deterministic) in cases {
        let automaton = automaton(text);
        assert_eq!(
            (automaton.states.len(), is_deterministic(&automaton)),
            (states, deterministic),
            "{text}"
        );
    }
}

#[test]
fn families_grow_no_faster_than_they_must() {
    let starves_despite = |premises: String| format!("! i {premises} G i p200 F p201");
    let cases = [
        (starves_despite(repeated("&", 10, "G F A")), 12),
        (starves_despite(repeated("&", 8, "i F G A G F B")), 10),
        (starves_despite(repeated("&", 4, "i G F A G F B")), 49),
        (starves_despite(repeated("&", 3, "G i A F B")), 24),
        (format!("! {}", repeated("&", 40, "G i A F B")), 41),
        (format!("! {}", repeated("&", 40, "G ! & A B")), 2),
        (format!("! G i {} X p200", repeated("|", 40, "& A B")), 3),
        (repeated("&", 70, "F G A"), 2),
        (repeated("|", 70, "G F A"), 2),
        (repeated("&", 6, "F A"), 64),
    ];
    for (text, states) in cases {
        assert_eq!(automaton(&text).states.len(), states, "{text}");
    }
}
