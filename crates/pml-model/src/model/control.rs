//! Control flow: each proctype is a graph of locations, and each transition is one statement.

use super::{Expr, LocationId, Model, Place, ProctypeId, Receive, TransitionId, VariableId};
use pml_source::Span;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Proctype {
    /// `init` for init; unnamed never claims are `never_0`, `never_1` and so on.
    pub name: String,
    pub role: Role,
    /// It is a `D_proctype`: a process of it must never have two executable choices.
    pub deterministic: bool,
    /// How many instances exist at the start.
    pub active: u32,
    /// Of the active instances; None where the model states none.
    pub priority: Option<u8>,
    pub provided: Option<Expr>,
    /// One for each argument of a `run`, with records flattened and constant indices.
    pub parameters: Vec<Place>,
    /// Parameters first, then in the order written.
    pub locals: Vec<VariableId>,
    /// Its locations and transitions are consecutive in the model's lists.
    pub locations: Range<u32>,
    pub transitions: Range<u32>,
    pub entry: LocationId,
    /// The closing brace. Its only choice is an `Action::Exit`; in a claim or trace it has none.
    pub exit: LocationId,
    pub span: Span,
}

impl Proctype {
    pub fn location_ids(&self) -> impl Iterator<Item = LocationId> + Clone + use<> {
        self.locations.clone().map(LocationId)
    }

    pub fn transition_ids(&self) -> impl Iterator<Item = TransitionId> + Clone + use<> {
        self.transitions.clone().map(TransitionId)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Process,
    Never,
    /// Its sends and receives are patterns for events, and a field written `_` matches anything:
    /// both are `Action::Event`.
    Trace,
    Notrace,
}

/// A point at which a process can stand.
#[derive(Clone, Debug)]
pub struct Location {
    pub owner: ProctypeId,
    /// Nested selections flattened. An `else` is disabled by just the choices before it.
    pub choices: Vec<TransitionId>,
    /// The first statements of each enclosing `unless` escape, outermost first.
    pub escapes: Vec<Vec<TransitionId>>,
    /// Only an `Action::DStep`, or a transition from another such location, leads here.
    pub in_d_step: bool,
    /// Also true at the closing brace.
    pub end: bool,
    pub accept: bool,
    pub progress: bool,
    pub labels: Vec<String>,
    pub span: Span,
}

impl Location {
    /// Escapes and choices alike.
    pub fn transitions(&self) -> impl Iterator<Item = TransitionId> + Clone + '_ {
        self.escapes.iter().flatten().chain(&self.choices).copied()
    }
}

/// A label in a process.
#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    /// To execute the labelled statement is to take one of these, of which there is at least one.
    pub transitions: Vec<TransitionId>,
}

/// Several locations may offer the same transition.
#[derive(Clone, Debug)]
pub struct Transition {
    pub owner: ProctypeId,
    pub action: Action,
    pub target: LocationId,
    /// The process goes on from `target` without being interleaved. For a `d_step`, this is read
    /// from the transition that leaves it.
    pub stays_atomic: bool,
    /// It is one of the steps that a `for`, a `select` or a declaration stands for.
    pub generated: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Always executable, with no effect: `skip`, or a `goto` or `break` that is a step.
    Skip,
    Condition(Expr),
    Else,
    /// Also `x++` and `x--`.
    Assign(Place, Expr),
    /// `_ = value`
    Discard(Expr),
    /// A declaration in mid-body. Element `i` takes value `i % values.len()`.
    Initialise(VariableId, Vec<Expr>),
    Assert(Expr),
    /// Also `printm`, as the format `%e`. Backslash escapes are already decoded.
    Print {
        format: String,
        arguments: Vec<Expr>,
    },
    Send {
        channel: Place,
        values: Vec<Expr>,
        sorted: bool,
    },
    /// `keep` is the form `channel?<...>`.
    Receive {
        receive: Receive,
        keep: bool,
    },
    Run {
        proctype: ProctypeId,
        arguments: Vec<Expr>,
        priority: Option<u8>,
        result: Option<Place>,
    },
    /// Also `_priority = value`.
    SetPriority {
        pid: Expr,
        value: Expr,
    },
    /// Executable when a choice at `target`, which is `in_d_step`, is. Takes the first executable
    /// choice, again and again, until it reaches a location that is not `in_d_step`.
    DStep,
    /// Removes the process. Its target is its own location.
    Exit,
    /// In a trace or notrace: a send (or else a receive) whose message matches.
    Event {
        send: bool,
        pattern: Receive,
    },
}

impl Model {
    /// Each label that [`Model::fair_to`] names, with whether the fairness is weak.
    pub fn fair_labels(&self) -> impl Iterator<Item = (&Label, bool)> {
        self.fair_to.iter().flat_map(|fair| {
            let named = self.labels.iter().filter(|it| it.name == fair.label);
            named.map(|label| (label, fair.is_weak))
        })
    }

    /// Whether its process goes on at once, inside an atomic sequence or a `d_step`.
    pub fn goes_on(&self, transition: &Transition) -> bool {
        transition.stays_atomic || self[transition.target].in_d_step
    }
}
