//! Runs a Promela model: step by step ([`Run`]), or through every state ([`verify`]).

mod check;
mod counterexample;
mod run;
mod verify;

pub use check::*;
pub use counterexample::*;
pub use pml_search::{Fairness, Statistics, Threads};
pub use run::*;
pub use verify::*;
