//! What a verification found.

use crate::{
    BigUint, Check, Counterexample, FolderError, Kind, NearMiss, Pid, Profile, Statistics,
};
use pml_model::{Model, Question};
use pml_source::{Diagnostic, Span};
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Verification {
    pub results: Vec<CheckResult>,
    /// `unreached`, `never-executable`, `truncation`, `endless-atomic`, `vacuous` and `remote-reference`.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct CheckResult {
    pub check: Check,
    pub verdict: Verdict,
    /// Of the search that decided it, which other checks may have shared.
    pub statistics: Statistics,
    /// The number of states, if it is too large for [`Statistics::states`].
    pub large_count: Option<BigUint>,
    pub time: Duration,
    /// The groups of processes that the search treated as interchangeable.
    pub symmetry: Vec<Vec<Pid>>,
    /// What kept a process out of such a group.
    pub near_miss: Option<NearMiss>,
    /// If it was asked for, or the search was cut short.
    pub profile: Option<Profile>,
    /// Each one confirmed by the interpreter. A `--reach` has one if it holds, and none if it is
    /// violated. Any other check has at least one if it is violated. One that a run-time error left
    /// incomplete has a run to that error, unless another check shows one.
    pub counterexamples: Vec<Counterexample>,
    /// Whether the first counterexample is proved to be a shortest one.
    pub shortest: bool,
    /// Whether a limit kept counterexamples back. If there are none, one was found but not worked
    /// out. If there are some, the list of all violations may be longer.
    pub is_partial: bool,
}

impl CheckResult {
    /// With no search behind it.
    pub fn unsearched(check: Check, verdict: Verdict) -> Self {
        Self {
            check,
            verdict,
            statistics: Statistics::default(),
            large_count: None,
            time: Duration::ZERO,
            symmetry: Vec::new(),
            near_miss: None,
            profile: None,
            counterexamples: Vec::new(),
            shortest: false,
            is_partial: false,
        }
    }

    /// Exact at any size.
    pub fn states(&self) -> BigUint {
        (self.large_count.clone()).unwrap_or_else(|| self.statistics.states.into())
    }

    pub fn shows_runtime_error(&self) -> bool {
        (self.counterexamples.first()).is_some_and(|it| it.kind == Kind::RuntimeError)
    }

    /// Takes the place of each result of the same check, or else comes last.
    pub fn enter_in(self, results: &mut Vec<CheckResult>) {
        if results.iter().all(|it| it.check != self.check) {
            return results.push(self);
        }
        let same = results.iter_mut().filter(|it| it.check == self.check);
        same.for_each(|it| *it = self.clone());
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Holds,
    Violated,
    Incomplete(Shortfall),
}

impl Verdict {
    /// Whether the search left states out, for their number.
    pub(crate) fn is_cut_short(&self) -> bool {
        use Shortfall::{Constraint, Lossy, OutOfMemory, Stopped};
        matches!(
            self,
            Verdict::Incomplete(Stopped | OutOfMemory | Lossy { .. } | Constraint)
        )
    }

    /// A search seeks a violation, but for `--reach` it seeks what makes the check hold.
    pub(crate) fn of_goal(model: &Model, check: Check, is_met: bool) -> Self {
        let is_reach = matches!(check, Check::Property(id) if matches!(model[id].question, Question::Reach(_)));
        if is_met == is_reach {
            Verdict::Holds
        } else {
            Verdict::Violated
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    /// [`Options::stop`](crate::Options::stop) was set.
    Stopped,
    OutOfMemory,
    /// A bitstate search, which saw about this share of the states.
    Lossy {
        coverage: f64,
        /// Whether it left out all beyond some depth, which `coverage` does not count.
        depth_limited: bool,
    },
    /// A constraint kept the search from some states.
    Constraint,
    /// A run-time error ended some runs; one of the results shows it.
    RuntimeError,
    AutomatonTooLarge,
    /// The model creates more processes with large variables than a state has room for.
    StateTooLarge,
    /// The monitor's states seem to grow without bound.
    MonitorTooLarge,
    /// The model printed a line that opens as an event does, but is not one. That is bad input.
    MalformedEvent {
        text: String,
        /// Such as "is not JSON: trailing comma".
        problem: String,
        /// Of the last `printf` that added to the line.
        span: Option<Span>,
    },
    /// No run prints an event for the monitor to judge. That is bad input.
    NoEvent,
    /// The symbolic engine was named, and cannot make this check. That is bad input.
    NotSymbolic,
    /// The state folder cannot be written or read. If it [is refused](FolderError::is_refusal), that is bad input.
    Folder(FolderError),
    /// A search across hosts lost a process, or could not begin.
    Cluster(String),
    /// A fault in pml-check itself, such as a counterexample that does not re-execute.
    Internal(String),
}
