//! Gives each check its verdict.

mod options;
mod result;

pub use options::*;
pub use result::*;

use crate::{Check, Subject};

/// The results are in the order of `checks`. If safety was not asked for but found violated, its
/// result comes last.
pub fn verify(subject: Subject, checks: &[Check], options: &Options) -> Verification {
    let _ = (subject, checks, options);
    unimplemented!()
}
