//! State stores and searches over any transition system.
//!
//! - `store`: the exact set of states, packed and shared between threads.
//! - `archive`: the same set in a few bytes a state, for when memory is short.
//! - `breadth`: the exhaustive search, breadth-first, in batches and in parallel.
//! - `collapse`: when to share the parts of wide states.
//! - `cycles`: the recorded graph, nested depth-first search, fairness and short lassos.
//! - `probe` and `shorten`: depth-first looks for deep bugs, and the shortening of what they find.
//! - `bitstate`: the lossy search in fixed memory.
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
mod probe;
mod query;
mod shorten;
mod store;
#[cfg(all(test, not(loom)))]
mod testing;
mod threads;

pub use query::*;

use pml_system::DynSystem;
use probe::Prober;

/// Searches `system` until `query` is answered, no state is left, or a limit is reached.
pub fn search(system: &dyn DynSystem, query: &Query, settings: &Settings) -> Outcome {
    let context = context::Context {
        system,
        settings: Settings {
            budget: &settings.budget.account(),
            ..*settings
        },
    };
    match settings.method {
        Method::Exhaustive => breadth::search(context, query, Some(|| Box::<Prober>::default())),
        Method::Shortest => breadth::search(context, query, None),
        Method::Bitstate { seed } => bitstate::search(context, query, seed),
    }
}
