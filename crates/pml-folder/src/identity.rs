//! What two processes must have in common for the states of one to mean anything to the other.

use serde::{Deserialize, Serialize};
use std::fmt::{self, Debug, Display};
use twox_hash::XxHash3_128;

/// It tells accidents apart, and is no defence against forgery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64, u64);

impl Fingerprint {
    /// Of the value's debugging text, which must show no address, and nothing in an order that varies.
    pub fn of(value: &impl Debug) -> Self {
        Self::of_bytes(format!("{value:?}").as_bytes())
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        let hash = XxHash3_128::oneshot(bytes);
        Self((hash >> 64) as u64, hash as u64)
    }
}

impl Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}{:016x}", self.0, self.1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Of the release, of its encoding of states and of its semantics.
    pub version: String,
    pub model: Fingerprint,
    pub options: Fingerprint,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    #[error("pml-check {theirs}, and this is {ours}")]
    Version { ours: String, theirs: String },
    #[error("another model, or other macros or properties")]
    Model,
    #[error("other checks or options")]
    Options,
}

impl Identity {
    /// The first thing in which `theirs` differs.
    pub fn difference(&self, theirs: &Identity) -> Option<Difference> {
        (self.difference_in_version(&theirs.version))
            .or((self.model != theirs.model).then_some(Difference::Model))
            .or((self.options != theirs.options).then_some(Difference::Options))
    }

    pub(crate) fn difference_in_version(&self, theirs: &str) -> Option<Difference> {
        (self.version != theirs).then(|| Difference::Version {
            ours: self.version.clone(),
            theirs: theirs.to_owned(),
        })
    }
}
