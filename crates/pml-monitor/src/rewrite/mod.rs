//! RML's semantics: each event rewrites a term to one successor, or fails.
//!
//! A step first works out a `Change` without touching the term, since a later operand may still
//! refuse the event, and then applies it in place. Its cost follows the parts that the event
//! concerns, not the size of the term: see `chain` and `index`.
//!
//! Each module uses only those before it: `environment`, `index`, `chain`, `term`, `unfolding`,
//! `change`, then `step` and `encoding`.

mod chain;
mod change;
mod encoding;
mod environment;
mod index;
mod step;
mod term;
mod unfolding;

pub use change::Rewriter;
pub use encoding::Codec;
pub use step::Stepper;
pub use term::{Closure, Term};
pub use unfolding::Unfolder;
