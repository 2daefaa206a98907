//! Random models with a constraint. For a longer run: `cargo run --release -p pml-generate bounded 0 5000`.

use pml_generate::{BoundedTally, compare_bounded};

#[test]
fn a_constraint_means_the_same_with_every_reduction_and_either_engine() {
    let mut tally = BoundedTally::default();
    for seed in 0..24 {
        if let Err((disagreement, model)) = compare_bounded(seed, &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    let BoundedTally {
        explicit,
        engines,
        symmetry,
    } = tally;
    let plenty = [
        explicit.cut,
        explicit.violated,
        explicit.holding,
        engines.counted,
        symmetry.unfair.symmetric,
    ];
    assert!(plenty.iter().all(|&it| it >= 10), "{tally:?}");
}
