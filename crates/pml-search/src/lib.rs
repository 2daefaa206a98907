//! State stores and searches over any transition system.
//!
//! - `store`: the exact set of states, packed and shared between threads.
//! - `breadth`: the exhaustive search, breadth-first, in batches and in parallel.
//! - `collapse`: a wrapper that shares the parts of wide states.
//! - `cycles`: the recorded graph, nested depth-first search, fairness and short lassos.
//! - `probe` and `shorten`: depth-first looks for deep bugs, and the shortening of what they find.
//! - `bitstate`: the lossy search in fixed memory.
//! - `memory` and `cpu`: fallible arrays and special instructions. All `unsafe` code is in these.

mod bitstate;
mod breadth;
mod collapse;
mod context;
mod cpu;
mod cycles;
mod memory;
mod probe;
mod query;
mod shorten;
mod store;
mod system;

pub use query::*;
pub use system::*;

/// Searches `system` until `query` is answered, no state is left, or a limit is reached.
pub fn search(system: &dyn System, query: &Query, settings: &Settings) -> Outcome {
    let context = context::Context {
        system,
        budget: &memory::Budget::new(settings.max_memory).in_process_of(settings.max_resident),
        settings: *settings,
    };
    match settings.method {
        Method::Exhaustive | Method::Shortest => breadth::search(context, query),
        Method::Bitstate { seed } => bitstate::search(context, query, seed),
    }
}
