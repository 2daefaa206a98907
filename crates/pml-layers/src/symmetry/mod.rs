//! The quotient by a symmetry (Ip and Dill 1996; Emerson and Sistla 1996): each successor is replaced
//! by a state in which interchangeable processes are sorted.
//!
//! It preserves all that the swaps leave alone. That needs only that each [`Swap`] maps steps to
//! steps: neither the initial state nor the layers below need be symmetric, and two states of one
//! orbit may both be kept. Successors keep their numbers, but a path changes names at every step.
//!
//! - `action`: what the swaps do to a state.
//! - `orbits` and `keys`: what tells processes apart, worked out from the swaps.
//! - `canonical`: sorts a state.
//! - `quotient`: the layer.
//! - `naming`: takes the states of a path back to those of a real run.

mod action;
mod canonical;
mod keys;
mod naming;
mod orbits;
mod quotient;

pub use action::{Condition, Exchange, Life, Reference, Sort, Swap, Symmetry};
pub use naming::Naming;
pub use quotient::Quotient;
