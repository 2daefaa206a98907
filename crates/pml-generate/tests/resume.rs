//! State folders on random models. For a longer run: `cargo run --release -p pml-generate resume 0 1000`.

use pml_generate::{
    Dialect, ResumeTally, compare_resumed, generate, generate_dynamic, generate_symmetric,
};

#[test]
fn a_state_folder_changes_no_verdict_count_or_warning() {
    let mut tally = ResumeTally::default();
    for seed in 0..12 {
        for model in [
            generate(seed, Dialect::Full),
            generate_dynamic(seed),
            generate_symmetric(seed),
        ] {
            if let Err(disagreement) = compare_resumed(&model, seed, &mut tally) {
                panic!("seed {seed}: {disagreement}\n{model}");
            }
        }
    }
    assert!(
        tally.traced >= 5 && tally.counted >= 10 && tally.symmetric >= 2,
        "{tally:?}"
    );
}
