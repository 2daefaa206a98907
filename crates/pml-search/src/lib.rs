//! State stores and searches over any transition system.
//!
//! - `store`: the exact set of states, packed and shared between threads.
//! - `archive`: the same set in a few bytes a state, for when memory is short, or on disk.
//! - `breadth`: the exhaustive search, breadth-first, in batches and in parallel.
//! - `collapse`: when to share the parts of wide states.
//! - `cycles`: the recorded graph, nested depth-first search, fairness and short lassos.
//! - `probe` and `shorten`: short searches for deep bugs, and the shortening of what they find.
//! - `bitstate`: the lossy search in fixed memory.
//! - `parts`: what a search across several processes takes from this one.
//! - `cpu`: special instructions, and all `unsafe` code.

mod archive;
mod bitstate;
mod breadth;
mod claim;
mod collapse;
mod context;
mod cpu;
mod cycles;
mod id;
pub mod parts;
mod probe;
mod query;
mod shorten;
mod store;
#[cfg(all(test, not(loom)))]
mod testing;
mod threads;

pub use breadth::{Checkpoint, Disk};
pub use query::*;

use context::Context;
use pml_system::DynSystem;
use probe::Prober;

const PROBES: breadth::NewProbes = || Box::<Prober>::default();

/// Searches `system` until `query` is answered, no state is left, or a limit is reached.
pub fn search(system: &dyn DynSystem, query: &Query, settings: &Settings) -> Outcome {
    in_context(system, settings, |context| match settings.method {
        Method::Exhaustive => breadth::search(context, query, Some(PROBES)),
        Method::Shortest => breadth::search(context, query, None),
        Method::Bitstate { seed } => bitstate::search(context, query, seed),
    })
}

/// An exhaustive search that goes on to disk when memory is short, and takes checkpoints. If the shelf
/// fails, it ends as [`End::Halted`].
///
/// # Panics
/// If the query asks for cycles.
pub fn search_on_disk(
    system: &dyn DynSystem,
    query: &Query,
    settings: &Settings,
    disk: Disk,
    resumed: Option<Checkpoint>,
) -> Outcome {
    assert!(query.cycles.is_none(), "edges are not kept on disk");
    let probes = (settings.method == Method::Exhaustive).then_some(PROBES);
    in_context(system, settings, |context| {
        breadth::search_on_disk(context, query, probes, disk, resumed)
    })
}

fn in_context(
    system: &dyn DynSystem,
    settings: &Settings,
    search: impl FnOnce(Context) -> Outcome,
) -> Outcome {
    search(Context {
        system,
        uncollapsed: None,
        settings: Settings {
            budget: &settings.budget.account(),
            ..*settings
        },
    })
}
