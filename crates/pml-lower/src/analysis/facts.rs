//! What is true of a model however it is run.

use super::{
    aliases::Aliases,
    census::{Census, is_run, repetitions},
    constants::{fold, only_prints},
    graph::Flow,
    roles::FutureRoles,
    uses::all_uses,
};
use crate::Setup;
use bit_set::BitSet;
use petgraph::Direction;
use pml_model::{
    Action, Expr, ExprKind, Initial, LocationId, Model, ProctypeId, Question, Role, TransitionId,
    Type, Use, VariableId,
};
use rustc_hash::FxHashSet;
use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

pub struct Facts<'m> {
    pub model: &'m Model,
    pub(crate) features: Features,
    written: BitSet,
    globals: Vec<VariableId>,
    constants: Vec<Vec<VariableId>>,
    ranked: Vec<Vec<LocationId>>,
    ranks: Vec<u32>,
    /// Locations at which other processes may get a turn.
    interruptible: BitSet,
    /// Locations that some atomic sequence or `d_step` goes on from.
    continued: BitSet,
    loop_heads: BitSet,
    may_run: BitSet,
    /// The proctypes that can reach their closing brace.
    may_finish: BitSet,
    pub(crate) aliases: Arc<Aliases>,
    /// The globals that may name a local's channel.
    assigned_channels: Vec<VariableId>,
    census: OnceLock<Census>,
    /// The sends and receives that one process may take without end.
    recurring: OnceLock<BitSet>,
    future_roles: OnceLock<FutureRoles>,
}

#[derive(Default)]
pub(crate) struct Features {
    pub last: bool,
    pub priorities: bool,
    pub timeout: bool,
    pub rendezvous: bool,
    /// Some process asks who is enabled, or where another is by number, or is gated from outside.
    pub observes_scheduling: bool,
    pub asks_enabled: bool,
    /// Some step may never end: it loops in an atomic sequence, or is handed on by rendezvous.
    pub may_diverge: bool,
    /// Some message has a channel in it.
    pub carries_channels: bool,
}

/// Whether the action is executable in every state.
pub fn is_certain(action: &Action) -> bool {
    match action {
        Action::Condition(condition) => {
            matches!(condition.kind, ExprKind::Number(value) if value != 0)
        }
        Action::Else
        | Action::Send { .. }
        | Action::Receive { .. }
        | Action::DStep
        | Action::Exit
        | Action::Event { .. } => false,
        _ => true,
    }
}

fn is_about_scheduling(expression: &Expr) -> bool {
    matches!(
        expression.kind,
        ExprKind::Last | ExprKind::Enabled(_) | ExprKind::PcValue(_) | ExprKind::Priority(_)
    )
}

impl<'m> Facts<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut facts = Self {
            model,
            features: Features::default(),
            written: BitSet::new(),
            globals: model
                .variable_ids()
                .filter(|&id| model[id].owner.is_none())
                .collect(),
            constants: Vec::new(),
            ranked: Vec::new(),
            ranks: vec![0; model.locations.len()],
            interruptible: BitSet::new(),
            continued: BitSet::new(),
            loop_heads: BitSet::new(),
            may_run: BitSet::new(),
            may_finish: BitSet::new(),
            aliases: Arc::default(),
            assigned_channels: Vec::new(),
            census: OnceLock::new(),
            recurring: OnceLock::new(),
            future_roles: OnceLock::new(),
        };
        facts.find_features();
        model
            .proctype_ids()
            .for_each(|proctype| facts.follow_flow(proctype));
        let is_assigned = |id: &VariableId| {
            model[*id].ty == Type::Chan
                && (facts.is_written(*id) || !matches!(model[*id].initial, Initial::Channels(_)))
        };
        facts.assigned_channels = facts.globals.iter().copied().filter(is_assigned).collect();
        if model.variables.iter().any(|it| it.ty == Type::Chan) {
            let observed: Vec<_> = facts.observed_expressions().collect();
            let may_finish =
                |site: VariableId| model[site].owner.is_some_and(|it| facts.may_finish(it));
            facts.aliases = Arc::new(Aliases::new(
                model,
                &observed,
                |it| facts.is_written(it),
                may_finish,
            ));
        }
        facts
    }

    fn find_features(&mut self) {
        let (model, features) = (self.model, &mut self.features);
        let mut notice = |used: Use, in_process: bool| match used {
            Use::Write(&pml_model::Place { variable, .. }) | Use::WriteAll(variable) => {
                self.written.insert(variable.index());
            }
            Use::Evaluate(expression) => {
                features.last |= matches!(expression.kind, ExprKind::Last);
                features.timeout |= in_process && matches!(expression.kind, ExprKind::Timeout);
                features.asks_enabled |= matches!(expression.kind, ExprKind::Enabled(_));
                features.observes_scheduling |= in_process && is_about_scheduling(expression);
            }
            Use::Read(_) => {}
        };
        for proctype in model.proctype_ids() {
            model.for_each_use(proctype, &mut |used| {
                notice(used, model[proctype].role == Role::Process)
            });
        }
        all_uses(stated_propositions(model), &mut |used| notice(used, false));

        let sets_priority = |action: &Action| {
            matches!(
                action,
                Action::SetPriority { .. }
                    | Action::Run {
                        priority: Some(_),
                        ..
                    }
            )
        };
        features.priorities = model
            .proctypes
            .iter()
            .any(|proctype| proctype.priority.is_some())
            || model
                .transitions
                .iter()
                .any(|transition| sets_priority(&transition.action));
        features.observes_scheduling |= features.priorities || features.last;
        features.observes_scheduling |= model
            .proctypes
            .iter()
            .any(|proctype| proctype.provided.is_some());
        features.carries_channels = (model.variables.iter()).any(
            |it| matches!(&it.initial, Initial::Channels(ty) if ty.fields.contains(&Type::Chan)),
        );
        features.rendezvous = model
            .variables
            .iter()
            .any(|it| matches!(&it.initial, Initial::Channels(ty) if ty.capacity == 0));
    }

    fn follow_flow(&mut self, id: ProctypeId) {
        let (model, proctype) = (self.model, &self.model[id]);
        let gated = self.features.priorities || proctype.provided.is_some();
        self.interruptible.insert(proctype.entry.index());
        for transition in proctype.transition_ids().map(|id| &model[id]) {
            let target = &model[transition.target];
            let may_hand_over =
                self.features.rendezvous && matches!(transition.action, Action::Send { .. });
            if model.goes_on(transition) {
                self.continued.insert(transition.target.index());
            }
            if !target.in_d_step
                && (!transition.stays_atomic
                    || gated
                    || may_hand_over
                    || self.may_block(transition.target))
            {
                self.interruptible.insert(transition.target.index());
            }
        }

        // The locations that states really hold get the small numbers, which take the fewest bits.
        let mut ranked: Vec<_> = proctype
            .location_ids()
            .filter(|&at| !model[at].in_d_step)
            .collect();
        ranked.sort_by_key(|&at| !self.is_interruptible(at));
        ranked
            .iter()
            .zip(0..)
            .for_each(|(at, rank)| self.ranks[at.index()] = rank);
        self.ranked.push(ranked);

        self.features.may_diverge |= self.may_diverge(id);
        let flow = Flow::new(model, id, |_, _| true);
        self.loop_heads
            .extend(flow.loop_heads(proctype.entry).iter().map(|at| at.index()));
        let runs = |at: &LocationId| {
            model[*at]
                .transitions()
                .any(|id| matches!(model[id].action, Action::Run { .. }))
        };
        let before_run = flow.closure(proctype.location_ids().filter(runs), Direction::Incoming);
        self.may_run.extend(before_run.iter().map(|at| at.index()));

        if flow
            .closure([proctype.entry], Direction::Outgoing)
            .contains(&proctype.exit)
        {
            self.may_finish.insert(id.index());
        }
        let is_constant = |local: &VariableId| {
            let variable = &model[*local];
            !self.is_written(*local)
                && variable.elements() == 1
                && !matches!(variable.initial, Initial::Channels(_))
        };
        self.constants.push(
            proctype
                .locals
                .iter()
                .copied()
                .filter(is_constant)
                .collect(),
        );
    }

    fn may_diverge(&self, id: ProctypeId) -> bool {
        let model = self.model;
        let continuing = Flow::continuing(model, id);
        let receives = (model[id].transition_ids().map(|it| &model[it])).filter(|it| {
            self.features.rendezvous
                && matches!(it.action, Action::Receive { .. })
                && model.goes_on(it)
        });
        let sends = |at: &LocationId| {
            model[*at]
                .transitions()
                .any(|it| matches!(model[it].action, Action::Send { .. }))
        };
        (continuing.cycles().iter().flatten()).any(|&(at, _)| !model[at].in_d_step)
            || (continuing
                .closure(receives.map(|it| it.target), Direction::Outgoing)
                .iter())
            .any(sends)
    }

    /// How many values of a program counter an instance takes.
    pub(crate) fn counter_values(&self, proctype: ProctypeId) -> u32 {
        self.ranked(proctype).len() as u32 + u32::from(self.features.may_diverge)
    }

    fn may_block(&self, location: LocationId) -> bool {
        !self.model[location]
            .choices
            .iter()
            .map(|&id| &self.model[id])
            .any(|transition| match transition.action {
                Action::Else => true,
                Action::DStep => !self.may_block(transition.target),
                ref action => is_certain(action),
            })
    }

    /// Whether the setup's propositions depend on the very order of private steps.
    pub(crate) fn observes_scheduling(&self, setup: &Setup) -> bool {
        let mut found = false;
        all_uses(&setup.propositions, &mut |used| {
            found |= matches!(used, Use::Evaluate(it) if is_about_scheduling(it))
        });
        found
    }

    pub fn is_written(&self, variable: VariableId) -> bool {
        self.written.contains(variable.index())
    }

    /// A proctype's locals, or the globals.
    pub fn variables(&self, owner: Option<ProctypeId>) -> &[VariableId] {
        owner.map_or(&self.globals, |proctype| &self.model[proctype].locals)
    }

    /// The scalar locals that keep the value that they are created with.
    pub fn constants(&self, proctype: ProctypeId) -> &[VariableId] {
        &self.constants[proctype.index()]
    }

    pub(crate) fn channel_count(&self, owner: Option<ProctypeId>) -> u32 {
        let variables = self.variables(owner).iter().map(|&id| &self.model[id]);
        variables
            .filter(|it| matches!(it.initial, Initial::Channels(_)))
            .map(|it| it.elements())
            .sum()
    }

    /// The locations outside `d_step`s, in order of rank.
    pub fn ranked(&self, proctype: ProctypeId) -> &[LocationId] {
        &self.ranked[proctype.index()]
    }

    pub fn rank(&self, location: LocationId) -> u32 {
        self.ranks[location.index()]
    }

    pub(crate) fn is_interruptible(&self, location: LocationId) -> bool {
        self.interruptible.contains(location.index())
    }

    pub(crate) fn is_continued(&self, location: LocationId) -> bool {
        self.continued.contains(location.index())
    }

    /// Every cycle of locations passes a loop head.
    pub(crate) fn is_loop_head(&self, location: LocationId) -> bool {
        self.loop_heads.contains(location.index())
    }

    /// The first location of each loop that lies in an atomic sequence and passes one of `inside`.
    pub fn atomic_loops(&self, inside: &FxHashSet<LocationId>) -> Vec<LocationId> {
        let model = self.model;
        let owners: BTreeSet<_> = inside.iter().map(|&at| model[at].owner).collect();
        let loops = owners
            .into_iter()
            .flat_map(|id| Flow::continuing(model, id).cycles());
        let mut firsts: Vec<_> = loops
            .filter(|edges| edges.iter().any(|(at, _)| inside.contains(at)))
            .filter_map(|edges| edges.into_iter().map(|(at, _)| at).min())
            .collect();
        firsts.sort_unstable();
        firsts
    }

    pub fn may_finish(&self, proctype: ProctypeId) -> bool {
        self.may_finish.contains(proctype.index())
    }

    /// The proctype that a `run` starts.
    pub fn started_by(&self, transition: TransitionId) -> Option<ProctypeId> {
        match self.model[transition].action {
            Action::Run { proctype, .. } => Some(proctype),
            _ => None,
        }
    }

    /// The proctypes that any `run` starts.
    pub fn started(&self) -> BTreeSet<ProctypeId> {
        self.model
            .transition_ids()
            .filter_map(|id| self.started_by(id))
            .collect()
    }

    /// The `run`s that a process here can still reach, and may take more than once.
    pub fn repeated_runs_from(&self, location: LocationId) -> Vec<TransitionId> {
        let owner = self.model[location].owner;
        let ahead =
            Flow::new(self.model, owner, |_, _| true).closure([location], Direction::Outgoing);
        let ahead: FxHashSet<_> = ahead.into_iter().collect();
        let runs = repetitions(self.model, owner, is_run).into_iter();
        runs.filter(|&((at, _), times)| times > 1 && ahead.contains(&at))
            .map(|((_, id), _)| id)
            .collect()
    }

    /// Of a send or a receive, in any one process.
    pub(crate) fn is_taken_finitely_often(&self, id: TransitionId) -> bool {
        let recurring = self.recurring.get_or_init(|| {
            let counts = (self.model.proctype_ids())
                .flat_map(|it| repetitions(self.model, it, |action| action.channel().is_some()));
            counts
                .filter(|&(_, times)| times == u32::MAX)
                .map(|((_, id), _)| id.index())
                .collect()
        });
        !recurring.contains(id.index())
    }

    pub(crate) fn census(&self) -> Census {
        *self.census.get_or_init(|| Census::new(self))
    }

    pub(crate) fn future_roles(&self) -> &FutureRoles {
        self.future_roles.get_or_init(|| FutureRoles::new(self))
    }

    pub(crate) fn assigned_channels(&self) -> &[VariableId] {
        &self.assigned_channels
    }

    /// Whether it is a `printf` that cannot fail in any process.
    pub(crate) fn only_prints(&self, action: &Action) -> bool {
        only_prints(self.model, action, |it| fold(it, &|_| None), |_| false)
    }

    /// The outermost expressions of a proctype, but for those that are only printed.
    pub(crate) fn observed_in(&self, id: ProctypeId) -> impl Iterator<Item = &'m Expr> {
        let model = self.model;
        let actions = model[id].transition_ids().map(move |it| &model[it].action);
        let operands = actions
            .filter(|it| !self.only_prints(it))
            .flat_map(Action::operands);
        model
            .initialisers(id)
            .chain(&model[id].provided)
            .chain(operands)
    }

    /// As [`Facts::observed_in`], of the whole model and its properties.
    pub(crate) fn observed_expressions(&self) -> impl Iterator<Item = &'m Expr> {
        let model = self.model;
        let initial = self
            .globals
            .iter()
            .flat_map(move |&id| model[id].initial.values());
        (model.proctype_ids().flat_map(|id| self.observed_in(id)))
            .chain(initial)
            .chain(stated_propositions(model))
    }

    pub fn reads_timeout(&self) -> bool {
        self.features.timeout
    }

    /// Whether a process here can still reach a `run`.
    pub fn may_run(&self, location: LocationId) -> bool {
        self.may_run.contains(location.index())
    }
}

/// The expressions of all the model's properties.
pub(crate) fn stated_propositions(model: &Model) -> impl Iterator<Item = &Expr> {
    model
        .properties
        .iter()
        .flat_map(|property| match &property.question {
            Question::Ltl { propositions, .. } => &propositions[..],
            Question::Invariant(expression) | Question::Reach(expression) => {
                std::slice::from_ref(expression)
            }
        })
}
