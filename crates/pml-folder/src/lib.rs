//! A folder in which searches keep states and checkpoints that survive a crash.
//!
//! - `identity`: what two processes must have in common to share work.
//! - `folder`: the lock, and the refusal of a folder that holds other work.
//! - `shelf`: one search's files: volumes that are only appended to, and a checkpoint that names them.
//! - `record`: a small file that is replaced in one step.
//! - `names`: which files are ours.
//!
//! Invariant: whenever the process dies, each checkpoint is whole, and so is all that it names.
//! Everything that is read back is held to a checksum.

mod error;
mod folder;
mod identity;
mod names;
mod record;
mod shelf;

pub use error::Error;
pub use folder::Folder;
pub use identity::{Difference, Fingerprint, Identity};
pub use shelf::{Extent, Shelf};
