//! Puts a search under the symmetry that can be proved of its model and its check.

use crate::{job::Job, searcher::Effort};
use pml_layers::{SymmetryAudit, symmetry::Quotient};
use pml_lower::CLAIM;
use pml_promela::Promela;
use pml_search::{Method, Outcome, Settings};
use pml_symmetry::Finding;
use pml_system::{DynSystem, Renamings};

pub fn find(model: &Promela, job: &Job, effort: &Effort, is_fair: bool) -> Finding {
    // A lossy search keeps no graph in which to follow a process.
    match effort.symmetry && !(is_fair && matches!(effort.method, Method::Bitstate { .. })) {
        true => pml_symmetry::find(&model.encoding, job.needed_propositions(), model),
        false => Finding::default(),
    }
}

/// Has `search` search the quotient of `system`, if there is one, and tells it the most states that
/// one of those stands for. Its paths are also paths of `system`, once each state on them is sorted.
pub fn over(
    system: &dyn DynSystem,
    finding: &Finding,
    settings: &Settings,
    search: impl FnOnce(&dyn DynSystem, &Settings, u64) -> Outcome,
) -> Outcome {
    let Some(symmetry) = &finding.symmetry else {
        return search(system, settings, 1);
    };
    let renamings = Renamings::default();
    let renamings = (system.dyn_shape().process_words > 0).then_some(&renamings);
    let quotient = Quotient::new(&system, symmetry, renamings);
    let factors = symmetry
        .groups()
        .into_iter()
        .flat_map(|it| 1..=it.len() as u64);
    search(
        &quotient,
        &Settings {
            renamings,
            ..*settings
        },
        factors.fold(1, u64::saturating_mul),
    )
}

/// Lends `body` the system under the audit of its symmetry, if it has one.
pub fn audited<T>(
    system: &dyn DynSystem,
    model: &Promela,
    job: &Job,
    finding: &Finding,
    body: impl FnOnce(&dyn DynSystem) -> T,
) -> T {
    let Some(symmetry) = &finding.symmetry else {
        return body(system);
    };
    body(&SymmetryAudit {
        inner: &system,
        model: &model.twin(false),
        symmetry,
        tasks: &model.encoding.tasks.tasks,
        propositions: job.needed_propositions(),
        claim: job.setup.claim.map(|_| CLAIM),
    })
}
