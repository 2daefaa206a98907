//! Fairness to statements. For a longer run: `cargo run --release -p pml-generate statements 0 5000`.

use pml_generate::{
    Dialect, StatementTally, compare_statements, generate, generate_choices, generate_dynamic,
    generate_symmetric,
};

const MOST_STATES: usize = 200;

fn agreement(models: impl Fn(u64) -> String, count: u64, tally: &mut StatementTally) {
    for (seed, model) in (0..count).map(|seed| (seed, models(seed))) {
        if let Err(disagreement) = compare_statements(&model, MOST_STATES, seed, tally) {
            panic!("{disagreement}\n{model}");
        }
    }
}

#[test]
fn fairness_to_statements_agrees_with_the_oracle_where_it_decides() {
    let mut tally = StatementTally::default();
    agreement(generate_choices, 30, &mut tally);
    assert!(
        tally.need_labels.min(tally.need_statements) >= 3,
        "{tally:?}"
    );
}

#[test]
fn fairness_to_statements_agrees_with_the_oracle_on_every_kind_of_model() {
    let mut tally = StatementTally::default();
    agreement(|seed| generate(seed, Dialect::Full), 6, &mut tally);
    agreement(generate_symmetric, 12, &mut tally);
    agreement(generate_dynamic, 6, &mut tally);
    assert!(tally.all.holding.min(tally.all.violated) >= 20, "{tally:?}");
}
