//! State stores and searches over any transition system.

mod query;
mod system;

pub use query::*;
pub use system::*;

/// Searches `system` until `query` is answered, no state is left, or a limit is reached.
pub fn search(system: &dyn System, query: &Query, settings: &Settings) -> Outcome {
    let _ = (system, query, settings);
    unimplemented!()
}
