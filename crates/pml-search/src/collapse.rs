//! When to go on under the collapse layer: once states stay wide after packing.

use crate::context::{Context, Fallible};
use crate::id::StateId;
use crate::store::Store;
use crate::{End, Outcome};
use pml_layers::collapse::{Collapse, Plan};
use pml_memory::Budget;

/// Narrower keys gain too little to pay for the time.
const WIDE_KEY_BYTES: usize = 40;
/// The search starts again after collapsing, so it decides while the keys are this small.
const DUE_AT_BYTES: usize = 2 << 20;
const SAMPLE: usize = 2048;

pub fn is_due(context: Context, store: &Store) -> bool {
    store.key_bytes() >= WIDE_KEY_BYTES
        && store.key_bytes() * store.id_bound() >= DUE_AT_BYTES.min(context.budget().limit() / 16)
}

/// A plan that at least halves the stored states, if there is one.
pub fn plan(context: Context, store: &Store) -> Option<Plan> {
    let words = context.shape().state_words;
    let count = SAMPLE
        .min(store.id_bound())
        .min(DUE_AT_BYTES / 8 / words)
        .max(1);
    let mut sample = vec![0; count * words];
    let mut random = fastrand::Rng::with_seed(0);
    for state in sample.chunks_exact_mut(words) {
        let id = StateId::from_index(random.usize(..store.id_bound()));
        store.read(id, state);
    }
    Some(Plan::from_sample(&sample, words))
        .filter(|plan| plan.bytes_per_state() <= store.key_bytes() / 2)
}

/// Runs `search` on the collapsed system, and lends it the account of the shared parts.
pub fn search(
    context: Context,
    plan: &Plan,
    search: impl FnOnce(Context, &Budget) -> Outcome,
) -> Fallible<Outcome> {
    let parts = context.budget().account();
    let system = Collapse::new(context.system, plan, &parts)?;
    let collapsed = Context {
        system: &system,
        uncollapsed: Some(context.system),
        ..context
    };
    let mut outcome = search(collapsed, &parts);
    outcome.statistics.techniques.collapse = true;
    if outcome.end == End::Halted && system.ran_out_of_memory() {
        outcome.end = End::OutOfMemory;
    }
    Ok(outcome)
}
