//! Everything that is decided before any code is lowered.

use crate::{
    Facts, Followed, Layout, Pid, Plan, TaskTable,
    analysis::{Independence, Liveness},
    layout::{Actor, Bounds},
};
use pml_model::{Expr, LocationId, ProctypeId, Role, TransitionId, VariableId};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// What a search, or a run, observes.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub claim: Option<ProctypeId>,
    /// Whether `trace` and `notrace` are followed.
    pub traces: bool,
    /// Whether printed events go to a monitor, whose state is [`Layout::observer`].
    pub events: bool,
    /// How many values [`Layout::observer`] must hold; 0 for no such field.
    pub observer_states: u32,
    /// What [`Code::PROPOSITIONS`](crate::Code::PROPOSITIONS) evaluates. To reduce the order under a
    /// claim, they must include all that the claim reads.
    pub propositions: Vec<Expr>,
    /// The proposition that must be true for a step to be taken. Any step may make it false, so none
    /// runs on.
    pub constraint: Option<usize>,
    pub accept_labels: bool,
    pub progress_labels: bool,
    /// To reduce the order while there are tasks, the reduction must be a fair one.
    pub followed: Followed,
    pub reduction: Reduction,
    /// Whether a step runs on through the private statements after it. An audit turns this off, to
    /// see each of them.
    pub merge: bool,
    /// Whether the plan's constants are built into the code.
    pub specialise: bool,
    /// Whether the code records which statements ran and which stores lost bits.
    pub coverage: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reduction {
    #[default]
    None,
    /// Forgets values that are never read again. Preserves every run, step for step.
    DeadValues,
    /// Also takes private steps at once. Preserves deadlocks, failures, and every run up to
    /// repetitions of what is observed; with `fair`, also whether that run is fair.
    Order { fair: bool },
}

impl Setup {
    /// Whether a `printf` that cannot fail counts as `skip`.
    pub(crate) fn ignores_prints(&self) -> bool {
        self.reduction != Reduction::None && !self.events
    }
}

pub struct Encoding<'m> {
    pub facts: Arc<Facts<'m>>,
    pub setup: Setup,
    pub layout: Layout<'m>,
    pub tasks: TaskTable,
    plan: Plan,
    pub(crate) liveness: Liveness,
    pub(crate) independence: Independence,
    pub(crate) bounds: OnceLock<Option<Bounds>>,
}

/// Whether a process at some location may take its next step before all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ample {
    #[default]
    Never,
    /// If the step is the only one. Choices here could repeat for ever, so following each is not
    /// worth its cost.
    IfSingle,
    Always,
    /// If the step is the only one, and [`Encoding::is_exclusive`].
    IfExclusive,
    /// The step removes the process, which is private once no process can `run` another.
    IfNoRunIsLeft,
}

impl<'m> Encoding<'m> {
    pub fn new(facts: Arc<Facts<'m>>, plan: &Plan, setup: Setup) -> Self {
        let layout = Layout::new(&facts, plan, &setup);
        let liveness = Liveness::new(&facts, &setup);
        let tasks = TaskTable::new(&facts, &layout, setup.followed);
        let independence = match setup.reduction {
            Reduction::Order { fair }
                if !facts.features.observes_scheduling
                    && !facts.observes_scheduling(&setup)
                    && !tasks.awaits_timeout(&facts) =>
            {
                Independence::new(&facts, &layout, &liveness, &setup, &tasks, fair)
            }
            _ => Independence::default(),
        };
        Self {
            plan: plan.clone(),
            bounds: OnceLock::new(),
            facts,
            setup,
            layout,
            tasks,
            liveness,
            independence,
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn with_merging(&self, merge: bool) -> Self {
        Self::new(
            self.facts.clone(),
            &self.plan,
            Setup {
                merge,
                ..self.setup.clone()
            },
        )
    }

    /// Whether the code notes that it has executed this statement.
    pub(crate) fn follows(&self, statement: TransitionId) -> bool {
        let model = self.facts.model;
        match self.setup.followed {
            Followed::All => model[model[statement].owner].role == Role::Process,
            _ => !self.tasks.places_of(statement).is_empty(),
        }
    }

    /// The elements of a variable that has the same value whenever this stable process reads it.
    pub fn known(&self, pid: Option<Pid>, variable: VariableId) -> Option<&[i32]> {
        let actor = pid.map(|pid| Actor { pid, instance: 0 });
        self.layout.known(actor, variable)
    }

    /// Whether a step of this stable process that arrives here goes on at once.
    pub fn is_merged(&self, pid: Pid, location: LocationId) -> bool {
        self.independence
            .at(Actor { pid, instance: 0 }, location)
            .merged
    }

    /// Whether the variable is zero wherever it is dead.
    pub fn is_tracked(&self, variable: VariableId) -> bool {
        self.liveness.is_tracked(variable)
    }

    pub fn is_dead(&self, variable: VariableId, location: LocationId) -> bool {
        self.liveness.is_dead(self.facts.model, variable, location)
    }

    /// In any case the step must exist, and leave [`UNSTABLE`](crate::protocol::UNSTABLE) clear.
    pub fn ample(&self, pid: Pid, instance: usize, location: LocationId) -> Ample {
        let pid = self.layout.specialised_for(pid);
        self.independence
            .at(Actor { pid, instance }, location)
            .ample
    }
}
