//! What can be checked.

use pml_lower::{Encoding, Setup, protocol::MONITOR_REJECTED};
use pml_model::{Model, ProctypeId, PropertyId, Role};
use pml_monitor::Automaton;

/// A model, with the monitor that watches its printed events if there is one.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub model: &'a Model,
    pub monitor: Option<&'a Automaton>,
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

impl Subject<'_> {
    /// The monitor and its state, if the encoding has one and it has not rejected an event.
    pub(crate) fn monitor_in(
        &self,
        encoding: &Encoding,
        state: &[u64],
    ) -> Option<(&Automaton, u32)> {
        let own = encoding.layout.observer?.read(state);
        self.monitor
            .zip((encoding.setup.events && own != MONITOR_REJECTED).then_some(own as u32))
    }
}

impl Check {
    /// Everything that the model states.
    pub fn stated_by(model: &Model) -> Vec<Check> {
        let outside_claims = || {
            model
                .locations
                .iter()
                .filter(|at| model[at.owner].role != Role::Never)
        };
        let claims = model
            .proctype_ids()
            .filter(|&id| model[id].role == Role::Never);
        let properties = model.property_ids().filter(|&id| !model[id].is_constraint);
        std::iter::once(Check::Safety)
            .chain(properties.map(Check::Property))
            .chain(claims.map(Check::Never))
            .chain(
                outside_claims()
                    .any(|at| at.accept)
                    .then_some(Check::Accept),
            )
            .chain(
                outside_claims()
                    .any(|at| at.progress)
                    .then_some(Check::Progress),
            )
            .collect()
    }

    /// What must run beside the processes, and be noticed, for this check.
    pub fn setup(self, model: &Model) -> Setup {
        let nothing = Setup::default();
        let in_traces = || {
            model
                .locations
                .iter()
                .filter(|at| matches!(model[at.owner].role, Role::Trace | Role::Notrace))
        };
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
                traces: in_traces().any(|at| at.accept),
                ..nothing
            },
            Check::Progress => Setup {
                progress_labels: true,
                traces: in_traces().any(|at| at.progress),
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
