//! Swaps that map all runs onto runs, and what they make of propositions. One process's verdict can
//! then stand for another's.

use crate::proof::Form;
use crate::{Grouping, tables, with_program};
use pml_lower::Encoding;
use pml_system::{Evaluator, Propositions, System};
use rustc_hash::FxHashMap;

/// What one swap does to the propositions. Those of one kind have the same value in every state.
pub struct Exchange {
    /// For each proposition, the first of its kind. None if nothing is known of it.
    pub kinds: Vec<Option<usize>>,
    /// For each proposition, the kind that is true at each moment of the swapped run just if this one
    /// is true in the run itself.
    pub images: Vec<Option<usize>>,
}

/// `system` is the model in this encoding.
pub fn exchanges(encoding: &Encoding, system: &(impl System + Propositions)) -> Vec<Exchange> {
    let found = with_program(
        encoding,
        encoding.setup.propositions.len(),
        system,
        |program| {
            let mut grouping = Grouping::new(program);
            grouping.prover.lets_propositions_change = true;
            grouping.place_all(system);
            let mut evaluator = system.evaluator();
            let proofs = grouping.groups.iter().flat_map(|it| &it.1);
            let exchanges = proofs.filter_map(|proof| {
                let opening = tables::symmetry(program, &[proof]).symmetric_start(system)?;
                let (forms, images): (Vec<_>, Vec<_>) = grouping
                    .prover
                    .forms_of_propositions(&proof.renaming)
                    .into_iter()
                    .unzip();
                let mut firsts = FxHashMap::<Form, _>::default();
                let kinds = (forms.iter().enumerate())
                    .map(|(number, form)| Some(*firsts.entry((*form)?).or_insert(number)));
                let kinds = kinds.collect();
                let mut images = Vec::from_iter(
                    images
                        .iter()
                        .map(|form| firsts.get(form.as_ref()?).copied()),
                );
                // Both runs begin with these very states, which the swap does not map.
                for state in &opening {
                    let valuation = evaluator.evaluate(state);
                    let value = |it: usize| {
                        [valuation[it / 32].truths, valuation[it / 32].errors]
                            .map(|word| word >> (it % 32) & 1)
                    };
                    for (number, image) in images.iter_mut().enumerate() {
                        image.take_if(|image| value(*image) != value(number));
                    }
                }
                Some(Exchange { kinds, images })
            });
            exchanges.collect()
        },
    );
    found.unwrap_or_default()
}
