//! Clusters on random models. For a longer run: `cargo run --release -p pml-generate cluster 0 10000`.

use pml_generate::{ClusterTally, compare_cluster, generate_for_cluster};

#[test]
fn a_cluster_agrees_with_one_machine() {
    let mut tally = ClusterTally::default();
    for seed in 0..60 {
        let model = generate_for_cluster(seed);
        if let Err(disagreement) = compare_cluster(&model, 300, seed / 3, &mut tally) {
            panic!("{disagreement}\n{model}");
        }
    }
    let plenty = [tally.counted, tally.traced, tally.cyclic];
    assert!(plenty.iter().all(|&it| it >= 20), "{tally:?}");
    let some = [
        tally.warnings,
        tally.symmetric_holding,
        tally.symmetric_cyclic,
        tally.need_weak,
    ];
    assert!(some.iter().all(|&it| it > 0), "{tally:?}");
}
