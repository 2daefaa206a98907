//! How to verify.

use crate::{
    Check, CheckResult, Clock, Counterexample, Execution, Fairness, Folder, NearMiss, Pid,
    Statistics, Threads,
};
use std::{sync::atomic::AtomicBool, time::Duration};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub fairness: Fairness,
    pub deadlocks: bool,
    pub assertions: bool,
    pub reduce: bool,
    pub engine: Engine,
    /// Whether reduction includes it.
    pub symmetry: Symmetry,
    pub threads: Threads,
    /// Bytes for the searches; the caller keeps headroom for the rest.
    pub max_memory: usize,
    /// Where the searches that can do so go on when memory is short, and keep checkpoints.
    pub folder: Option<&'a Folder>,
    /// With its seed.
    pub bitstate: Option<u64>,
    /// How many violations of each check get a counterexample: 1 unless all are wanted.
    pub max_violations: usize,
    /// Whether every result has a profile, from all of its states.
    pub profile: bool,
    pub execution: Execution,
    /// Checks what the model declares of its steps in each state that is expanded, and panics if it is
    /// wrong. It is slow, and meant for tests.
    pub audit: bool,
    pub clock: &'a dyn Clock,
    /// Set this for a time limit or Ctrl-C.
    pub stop: &'a AtomicBool,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// The explicit search and, once that has proved large, the symbolic one beside it.
    Auto,
    Explicit,
    /// Saturation on decision diagrams, for checks that need no cycle.
    Symbolic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    Off,
    On,
    /// With its own audit, which costs far less than all of [`Options::audit`].
    Audited,
}

#[derive(Clone, Copy)]
pub enum Progress<'a> {
    /// Many times a second, of the current search and the checks that it serves. Their count of states
    /// never falls.
    Searching {
        checks: &'a [Check],
        statistics: Statistics,
        time: Duration,
        /// As in [`CheckResult`].
        symmetry: &'a [Vec<Pid>],
        near_miss: Option<NearMiss>,
    },
    /// The next of a check's list of violations, from 1. Its result will list them in this order, though
    /// it may have a shorter one for the first.
    Violation {
        number: usize,
        counterexample: &'a Counterexample,
    },
    /// What a check has so far. A later result of the same check replaces it.
    Result(&'a CheckResult),
}
