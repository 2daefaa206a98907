//! Gives each check its verdict: which layers and which search it gets, and what their outcome means.
//!
//! - `job`: the checks that share a search, and what that search observes and may reduce.
//! - `parts`: the searches that a quantified formula takes.
//! - `stack`: the layers for a job, over the model.
//! - `searcher`: runs the search, again if the plan was wrong, and shortens what it finds.
//! - `engines` and `rival`: the symbolic search, and its race with the explicit one.
//! - `symmetry`: the quotient that a search runs on, if one is proved.
//! - `keeper`: a search that is kept in the state folder.
//! - `portable`: what lets another process go on with a search, or take part in it.
//! - `cluster`: has other processes take part in each search.
//! - `evidence`, `retrace`, `unwind` and `trail`: from a search's path to a confirmed counterexample.
//! - `listing`: all of a check's violations, each once.
//! - `profile`: the parts of a state that have the most values.
//! - `verify` and `warnings`: from outcomes to verdicts, and to reasons to distrust them.

mod clock;
#[cfg(feature = "cluster")]
pub mod cluster;
mod engines;
mod evidence;
mod invariant;
mod job;
mod keeper;
mod listing;
mod observer;
mod options;
mod parts;
pub mod portable;
mod profile;
mod progress;
mod result;
mod retrace;
mod rival;
mod searcher;
mod stack;
mod stutter;
mod symmetry;
mod trail;
mod unwind;
mod verify;
mod warnings;

pub use clock::{Clock, SystemClock};
pub use invariant::invariant_of;
pub use options::*;
pub use pml_exec::Execution;
pub use pml_folder::{Error as FolderError, Folder, Identity};
pub use pml_lower::Problem;
pub use pml_promela::{Breach, Drawn};
pub use pml_promela::{
    Cell, Channel, ChannelId, Check, Counterexample, Effects, Fault, Kind, Message, Misfit, Move,
    NEVER_STOP, Neglect, Node, Process, Run, Sequence, Snapshot, StatementUse, Step, Subject,
    Write, confirm, enumerate_states, part_shown,
};
pub use pml_search::{Statistics, Techniques, Threads, WITNESSES_AFTER_STOP};
pub use pml_symbolic::BigUint;
pub use pml_symmetry::{Flaw, NearMiss};
pub use pml_system::{Fairness, Pid, Processes};
pub use portable::identity;
pub use profile::{Growth, Part, PartProfile, Profile};
pub use result::*;
pub use verify::verify;
