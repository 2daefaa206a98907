//! Symmetry on random models. For a longer run: `cargo run --release -p pml-generate symmetry 0 20000`.

use pml_generate::{
    PartsTally, SymmetryTally, compare_parts, compare_symmetry, generate_symmetric,
};

#[test]
fn symmetry_changes_no_verdict_and_no_warning() {
    let mut tally = SymmetryTally::default();
    for model in (0..150).map(generate_symmetric) {
        if let Err(disagreement) = compare_symmetry(&model, 150, &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    for cases in [tally.safety, tally.unfair, tally.weak, tally.strong] {
        // Many models are symmetric and many are not, and both verdicts are common.
        assert!(
            (30..80).contains(&(100 * cases.symmetric / cases.all)),
            "{tally:?}"
        );
        assert!(
            (10..90).contains(&(100 * cases.holding / cases.symmetric)),
            "{tally:?}"
        );
        assert!(5 * cases.shrunk > cases.holding, "{tally:?}");
    }
    assert!(tally.need_weak > 0, "{tally:?}");
}

#[test]
fn one_part_of_a_quantified_formula_stands_only_for_its_class() {
    let mut tally = PartsTally::default();
    for model in (0..60).map(generate_symmetric) {
        if let Err(disagreement) = compare_parts(&model, 150, &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    assert!(tally.holding.min(tally.violated) >= 10, "{tally:?}");
}
