//! Formulas at and beyond the limits.

use std::sync::atomic::AtomicBool;

use pml_ltl::{TranslationError, translate};

use crate::support::{formula, repeated};

/// The number of states, found on the stack that pml-check gives its work.
fn states(text: String) -> Result<usize, TranslationError> {
    let work = move || {
        translate(&formula(&text), &AtomicBool::new(false)).map(|automaton| automaton.states.len())
    };
    std::thread::Builder::new()
        .stack_size(64 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap()
}

#[test]
fn a_stop_request_ends_the_translation() {
    assert_eq!(
        translate(&formula("G F p0"), &AtomicBool::new(true)),
        Err(TranslationError::Stopped)
    );
}

#[test]
fn deep_formulas_are_translated() {
    assert_eq!(states("X ".repeat(2_000) + "p0"), Ok(2_002));
    assert_eq!(states("! ".repeat(2_000) + "p0"), Ok(2));
    assert_eq!(states("G F ".repeat(1_000) + "p0"), Ok(2));
    assert_eq!(states("U p0 ".repeat(2_000) + "p1"), Ok(2));
    assert_eq!(states(repeated("&", 2_000, "G A")), Ok(1));
    assert_eq!(states(format!("F {}", repeated("&", 2_000, "A"))), Ok(2));
}

#[test]
fn formulas_beyond_a_limit_are_refused() {
    assert_eq!(
        states("X ".repeat(5_001) + "p0"),
        Err(TranslationError::TooLarge)
    );
    assert_eq!(
        states(repeated("&", 5_001, "& A B")),
        Err(TranslationError::TooLarge)
    );
    assert_eq!(
        states(repeated("&", 30, "F A")),
        Err(TranslationError::TooLarge)
    );
}
