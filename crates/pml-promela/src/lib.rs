//! Runs a Promela model, in the code that `pml-lower` gives it.
//!
//! - `system`: the model behind the seam, for layers and searches.
//! - `run`: one unreduced run, a statement at a time, and the confirming of counterexamples.
//! - `host`: answers lowered code's requests, for both.

mod check;
mod counterexample;
mod host;
mod run;
mod sequence;
mod system;

pub use check::*;
pub use counterexample::*;
pub use host::{Interruption, NEVER_STOP};
pub use run::*;
pub use sequence::Sequence;
pub use system::{Conditions, Observations, Promela, Tracer};

use pml_exec::Execution;
use pml_lower::Problem;
use pml_system::{Fairness, Pid};
