//! Layers that change nothing, and panic if a model breaks its word in a state that is expanded.
//!
//! Nothing re-executes a "holds", so tests run with these to catch a wrong declaration where it is
//! made, even if it changes no verdict there.

mod footprints;
mod independence;
mod symmetry;

pub use footprints::FootprintAudit;
pub use independence::IndependenceAudit;
pub use symmetry::SymmetryAudit;
