//! The engine on random models. For a longer run: `cargo run --release -p pml-generate compare 0 10000`.

use pml_generate::{
    Dialect, EngineTally, Tally, compare, compare_engines, generate, generate_dynamic, shrink,
};
use std::fs;

const MOST_STATES: usize = 300;

#[test]
fn every_way_of_verifying_agrees_on_models_that_could_tell_them_apart() {
    let mut tally = Tally::default();
    for seed in 0..120 {
        let model = generate(seed, Dialect::Full);
        if let Err(disagreement) = compare(&model, MOST_STATES, Some(seed), &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    let shares = [
        (tally.models - tally.too_large, tally.models, 60),
        (tally.shrunk, tally.models, 40),
        (tally.holding, tally.cases, 30),
        (tally.violated, tally.cases, 30),
        (tally.answered, tally.cases, 80),
        (tally.threaded.min(tally.compiled), tally.cases, 10),
    ];
    for (part, whole, percent) in shares {
        assert!(100 * part >= percent * whole, "{tally:?}");
    }
    assert!(tally.need_weak > 0, "{tally:?}");
}

#[test]
fn every_way_of_verifying_agrees_where_processes_come_and_go() {
    let mut tally = Tally::default();
    // In 1025 an undecided formula shows a run-time error. In 15703 an unread message outlives its channel.
    for seed in (0..80).chain([1025, 15703]) {
        let model = generate_dynamic(seed);
        if let Err(disagreement) = compare(&model, MOST_STATES, Some(seed), &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    assert!(
        tally.shrunk >= 25 && tally.need_weak > 0 && tally.holding.min(tally.violated) >= 50,
        "{tally:?}"
    );
}

/// Each of these gets a wrong verdict if one condition of a reduction, or of fairness, is dropped.
/// Random models meet some of those conditions only rarely.
#[test]
fn every_way_of_verifying_agrees_where_one_condition_decides() {
    let mut tally = Tally::default();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conditions")).unwrap() {
        let model = fs::read_to_string(file.unwrap().path()).unwrap();
        if let Err(disagreement) = compare(&model, MOST_STATES, None, &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    assert!(
        tally.too_large == 0 && tally.need_weak + tally.need_strong > 0,
        "{tally:?}"
    );
}

#[test]
fn a_seed_gives_one_model() {
    for dialect in [Dialect::Full, Dialect::Spin] {
        assert_eq!(generate(1, dialect), generate(1, dialect));
        assert_ne!(generate(1, dialect), generate(2, dialect));
    }
}

#[test]
fn shrinking_removes_lines_and_the_braces_around_what_stays() {
    let is_balanced = |text: &str| text.matches('{').count() == text.matches('}').count();
    let small = shrink("one\n{\ntwo\nneeded\n}\nthree\n", |text| {
        is_balanced(text) && text.contains("needed")
    });
    assert_eq!(small, "needed\n");
}

#[test]
fn the_symbolic_engine_agrees_with_the_explicit_one() {
    let mut tally = EngineTally::default();
    for seed in 0..100 {
        let model = generate(seed, Dialect::Full);
        if let Err(disagreement) = compare_engines(&model, &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    let plenty = [tally.counted, tally.traced, tally.warnings];
    assert!(plenty.iter().all(|&it| it >= 50), "{tally:?}");
}
