//! Holds a formula that is checked part by part, once for each class, to the same formula checked whole.

use super::compare::is_small;
use crate::compare::{Agreement, guarded, load, plain_options, same};
use pml_engine::{Check, Fairness, Options, Subject, Symmetry, Verdict, verify};
use std::sync::atomic::AtomicBool;

#[derive(Clone, Copy, Debug, Default)]
pub struct PartsTally {
    pub holding: u64,
    pub violated: u64,
}

/// `text` is from [`generate_symmetric`](super::generate_symmetric). Each formula that names the first id
/// is asked of all.
pub fn compare_parts(text: &str, most_states: u64, tally: &mut PartsTally) -> Agreement {
    let quantified = text.lines().map(|line| match line.split_once(" { ") {
        Some((head, formula)) if head.starts_with("ltl f") && formula.contains("LO") => {
            let formula = formula.trim_end_matches('}').replace("LO", "k");
            format!("{head} {{ forall (k : LO .. HI) ({formula}) }}\n")
        }
        _ => format!("{line}\n"),
    });
    let in_parts = load(&String::from_iter(quantified))?;
    let mut whole = in_parts.clone();
    whole.properties.iter_mut().for_each(|it| it.parts.clear());
    let [in_parts, whole] = [&in_parts, &whole].map(|model| Subject {
        model,
        monitor: None,
    });
    let ids = Vec::from_iter(
        (in_parts.model.property_ids()).filter(|&id| !in_parts.model[id].parts.is_empty()),
    );
    guarded(|| {
        if ids.is_empty() || !is_small(whole, most_states) {
            return Ok(());
        }
        let (stop, fairnesses) = (
            AtomicBool::new(false),
            [Fairness::None, Fairness::Weak, Fairness::Statements],
        );
        for (check, fairness) in ids
            .iter()
            .flat_map(|&id| fairnesses.map(|it| (Check::Property(id), it)))
        {
            let options = |symmetry| Options {
                fairness,
                symmetry,
                reduce: true,
                ..plain_options(&stop)
            };
            let verdict = |subject, symmetry| {
                verify(subject, &[check], &options(symmetry))
                    .results
                    .swap_remove(0)
                    .verdict
            };
            let expected = verdict(whole, Symmetry::Off);
            same("verdict", &expected, &verdict(in_parts, Symmetry::On))
                .map_err(|it| it.within(check.name(whole.model), &options(Symmetry::On)))?;
            tally.holding += u64::from(expected == Verdict::Holds);
            tally.violated += u64::from(expected == Verdict::Violated);
        }
        Ok(())
    })
}
