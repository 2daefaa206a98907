//! Looks for wrong verdicts on random models.
//!
//! - `generate`: a model and its properties, from a seed.
//! - `dynamic`: a program whose processes come and go, from a seed.
//! - `oracle`: the answers, from an explicit graph, with no reduction and none of the search's code.
//! - `compare`: holds every way of running the engine to the oracle, and to each other.
//! - `engines`: holds the symbolic engine to the explicit one.
//! - `resume`: holds a search that is stopped and resumed in a state folder to one in memory.
//! - `cluster`: holds a search across several processes to one machine's.
//! - `symmetric`: models with interchangeable processes, with and without symmetry.
//! - `bounded`: makes those comparisons under a constraint.
//! - `statements`: fairness to statements, against the oracle.
//! - `listed`: holds the lists of all violations to the oracle, with and without reduction.
//! - `shrink`: cuts a model down to what a disagreement needs.

mod bounded;
mod cluster;
mod compare;
mod dynamic;
mod engines;
mod generate;
mod listed;
mod oracle;
mod resume;
mod shrink;
mod statements;
mod symmetric;

pub use bounded::{BoundedTally, compare_bounded};
pub use cluster::{ClusterTally, compare_cluster, generate_for_cluster};
pub use compare::{Disagreement, Tally, compare};
pub use dynamic::generate_dynamic;
pub use engines::{EngineTally, compare_engines};
pub use generate::{Dialect, generate};
pub use listed::{ListTally, compare_lists};
pub use resume::{ResumeTally, compare_resumed};
pub use shrink::shrink;
pub use statements::{StatementTally, compare_statements, generate_choices};
pub use symmetric::{
    PartsTally, SymmetryTally, compare_parts, compare_symmetry, generate_symmetric,
};
