//! All violations of random models. For a longer run: `cargo run --release -p pml-generate lists 0 5000`.

use pml_generate::{
    Dialect, ListTally, compare_lists, generate, generate_dynamic, generate_symmetric,
};

#[test]
fn reduction_loses_no_failing_statement_and_no_deadlock() {
    let mut tally = ListTally::default();
    for seed in 0..40 {
        let full = generate(seed, Dialect::Full);
        for model in [full, generate_dynamic(seed), generate_symmetric(seed)] {
            if let Err(disagreement) = compare_lists(&model, &mut tally) {
                panic!("{disagreement}\n{model}");
            }
        }
    }
    let plenty = [
        tally.varied,
        tally.shrunk,
        tally.symmetric,
        tally.finite,
        tally.cyclic,
    ];
    assert!(plenty.iter().all(|&it| it >= 3), "{tally:?}");
}
