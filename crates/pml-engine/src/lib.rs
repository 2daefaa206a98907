//! Runs a Promela model: step by step ([`Run`]), or through every state ([`verify`]).
//!
//! - `run`: one unreduced run in the interpreter, and the confirming of counterexamples.
//! - `explore`: a model and an observer as a transition system that `pml-search` can search.
//! - `verify`: from checks to searches, and from their outcomes to verdicts, trails and warnings.
//! - `host`: answers lowered code's requests, for both of the first two.

mod check;
mod counterexample;
mod explore;
mod host;
mod run;
mod sequence;
mod verify;
mod words;

pub use check::*;
pub use counterexample::*;
pub use host::NEVER_STOP;
pub use pml_jit::Execution;
pub use pml_lower::{Pid, Problem};
pub use pml_search::{Fairness, Statistics, Threads, WITNESSES_AFTER_STOP};
pub use run::*;
pub use sequence::Sequence;
pub use verify::*;
