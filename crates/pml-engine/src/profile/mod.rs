//! Which variables, channels and processes make a state space large.
//!
//! - `distinct`: counts different things in bounded memory.
//! - `census`: the values of each part in the states that it is shown.
//! - `sampler`: shows it the states of an explicit search.
//! - `symbolic`: fills it from a decision diagram.

mod census;
mod distinct;
mod sampler;
mod symbolic;

pub(crate) use sampler::Sampler;
pub(crate) use symbolic::of_diagram;

use crate::BigUint;
pub use pml_lower::Part;
use std::ops::RangeInclusive;

/// It is about the states that a search stored, so it leaves out what reductions do.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// Most values first.
    pub parts: Vec<PartProfile>,
    /// If not, it is there to say why a search was cut short.
    pub was_asked_for: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartProfile {
    pub part: Part,
    /// An array counts as a whole. A local has the values that it has in any one process.
    pub values: BigUint,
    /// Whether states that were not looked at may have more.
    pub is_partial: bool,
    /// Whether there were too many to keep, so that their number is estimated.
    pub is_estimate: bool,
    /// Of a variable's elements, or of the lengths of channels.
    pub range: Option<RangeInclusive<i32>>,
    pub growth: Option<Growth>,
}

/// How a variable seems to have no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// Its range was still growing when the search was cut short.
    Rises,
    Falls,
    /// It takes nearly every value of its type.
    Wraps,
}

/// How much of its space a search came to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// It had its answer early.
    Enough,
    CutShort,
}

impl Extent {
    pub fn of(end: pml_search::End) -> Self {
        match end {
            pml_search::End::Exhausted => Extent::Whole,
            pml_search::End::Answered => Extent::Enough,
            _ => Extent::CutShort,
        }
    }
}
