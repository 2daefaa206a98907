//! What can be checked.

use pml_lower::Setup;
use pml_model::{Model, ProctypeId, PropertyId, Role};

/// A model, with the monitor that watches its printed events if there is one.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub model: &'a Model,
    pub monitor: Option<&'a pml_monitor::Automaton>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// Assertions, run-time errors, deadlocks, `trace` and `notrace`.
    Safety,
    Property(PropertyId),
    Never(ProctypeId),
    Accept,
    Progress,
    /// Needs [`Subject::monitor`].
    Monitor,
}

impl Check {
    /// Everything that the model states.
    pub fn stated_by(model: &Model) -> Vec<Check> {
        let in_processes = || {
            model
                .locations
                .iter()
                .filter(|at| model[at.owner].role == Role::Process)
        };
        let claims = model
            .proctype_ids()
            .filter(|&id| model[id].role == Role::Never);
        std::iter::once(Check::Safety)
            .chain(model.property_ids().map(Check::Property))
            .chain(claims.map(Check::Never))
            .chain(in_processes().any(|at| at.accept).then_some(Check::Accept))
            .chain(
                in_processes()
                    .any(|at| at.progress)
                    .then_some(Check::Progress),
            )
            .collect()
    }

    /// What must run beside the processes, and be noticed, for this check.
    pub(crate) fn setup(self) -> Setup {
        let nothing = Setup::default();
        match self {
            Check::Safety => Setup {
                traces: true,
                ..nothing
            },
            Check::Property(_) => nothing,
            Check::Never(claim) => Setup {
                claim: Some(claim),
                ..nothing
            },
            Check::Accept => Setup {
                accept_labels: true,
                ..nothing
            },
            Check::Progress => Setup {
                progress_labels: true,
                ..nothing
            },
            Check::Monitor => Setup {
                events: true,
                observer_states: u32::MAX,
                ..nothing
            },
        }
    }

    pub fn name(self, model: &Model) -> &str {
        match self {
            Check::Safety => "safety",
            Check::Property(id) => &model[id].name,
            Check::Never(id) => &model[id].name,
            Check::Accept => "accept",
            Check::Progress => "progress",
            Check::Monitor => "monitor",
        }
    }
}
