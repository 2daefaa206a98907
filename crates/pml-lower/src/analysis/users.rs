//! Who touches each variable, channel and location, instance by instance.
//!
//! Indices that depend only on the pid and on constants are resolved, so `loan[_pid]` belongs to one
//! process, and so does a channel that is passed as a parameter. That proves what `xr` and `xs`
//! merely claim, so those are never trusted.

use super::{Constants, Liveness, graph::Flow, uses::all_uses};
use crate::{CLAIM, Facts, Layout, Pid, Plan, Setup, Stable, TaskTable, layout::Actor};
use bit_set::BitSet;
use petgraph::Direction;
use pml_model::{
    Action, BinaryOp, ChannelQuery, Expr, ExprKind, LocationId, Place, Role, TransitionId, Use,
    VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Observers count as the pid [`CLAIM`], and a proctype in the pool counts as many.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Users {
    #[default]
    Nobody,
    One(Pid),
    Many,
}

impl Users {
    fn add(&mut self, user: Users) {
        *self = if *self == Users::Nobody || *self == user {
            user
        } else {
            Users::Many
        };
    }

    pub fn at_most(self, pid: Pid) -> bool {
        self == Users::Nobody || self == Users::One(pid)
    }
}

#[derive(Default)]
pub(super) struct VariableUsers {
    /// Of any element, and of an element that is not known.
    any: Users,
    unknown: Users,
    elements: FxHashMap<u32, Users>,
}

impl VariableUsers {
    fn add(&mut self, user: Users, element: Option<u32>) {
        self.any.add(user);
        element
            .map_or(&mut self.unknown, |element| {
                self.elements.entry(element).or_default()
            })
            .add(user);
    }

    pub fn at_most(&self, pid: Pid, element: Option<u32>) -> bool {
        match element {
            Some(element) => {
                self.unknown.at_most(pid)
                    && self.elements.get(&element).is_none_or(|it| it.at_most(pid))
            }
            None => self.any.at_most(pid),
        }
    }
}

/// A use is *blocking* if all it does without a message, or without room, is wait.
#[derive(Clone, Copy, Default)]
pub(super) struct ChannelUsers {
    pub senders: Users,
    pub receivers: Users,
    /// Those who wait for a message or for room, with or without taking it.
    pub waiting: Users,
    pub waiting_for_room: Users,
    /// Those who might act differently if a message came earlier, or if room came earlier.
    pub sense_sends: Users,
    pub sense_receives: Users,
}

pub(super) struct Usage {
    pub readers: FxHashMap<VariableId, VariableUsers>,
    pub writers: FxHashMap<VariableId, VariableUsers>,
    pub channels: Vec<ChannelUsers>,
    /// Locations that are observed for one pid, or for all.
    pub watched: FxHashSet<(Option<Pid>, LocationId)>,
    /// Locals that another process reads.
    pub remote_locals: BitSet,
    pub counts_processes: bool,
}

impl Usage {
    /// `as_if_first` are locations inside atomic sequences that count as the start of a step.
    pub fn new(
        facts: &Facts,
        layout: &Layout,
        liveness: &Liveness,
        setup: &Setup,
        tasks: &TaskTable,
        as_if_first: &FxHashSet<(Actor, LocationId)>,
    ) -> Self {
        let model = facts.model;
        let mut all = Self {
            readers: FxHashMap::default(),
            writers: FxHashMap::default(),
            channels: vec![ChannelUsers::default(); layout.channel_id_limit()],
            watched: Default::default(),
            remote_locals: BitSet::new(),
            counts_processes: false,
        };
        let outside = Constants {
            model,
            layout,
            actor: None,
        };
        let mut observer = Recorder {
            all: &mut all,
            liveness,
            constants: outside,
            user: Users::One(CLAIM),
            setup,
        };
        all_uses(&setup.propositions, &mut |used| observer.record(used, &[]));
        for id in model.proctype_ids() {
            if model[id].role == Role::Process {
                all_uses(model.initialisers(id), &mut |used| {
                    observer.record(used, &[])
                });
            } else if setup.traces && model[id].role != Role::Never {
                model[id]
                    .transition_ids()
                    .for_each(|transition| observer.record_action(transition, false));
            }
        }
        observer.watch(|at| {
            (setup.accept_labels && at.accept) || (setup.progress_labels && at.progress)
        });

        let alone = prologue(facts);
        for actor in layout.actors() {
            let constants = Constants {
                actor: Some(actor),
                ..outside
            };
            let mut recorder = Recorder {
                all: &mut all,
                liveness,
                constants,
                user: if layout.is_pooled(actor.pid) {
                    Users::Many
                } else {
                    Users::One(actor.pid)
                },
                setup,
            };
            let proctype = &model[layout.instance(actor).proctype];
            for location in proctype.location_ids().filter(|&at| tasks.is_watched(at)) {
                recorder.observe_offers(location);
            }
            let guards = d_step_guards(facts, proctype.location_ids());
            for location in proctype.location_ids().filter(|at| {
                actor.pid > Pid(0) || layout.is_pooled(actor.pid) || !alone.contains(at.index())
            }) {
                let has_else = model[location]
                    .transitions()
                    .any(|id| matches!(model[id].action, Action::Else));
                let is_first = !facts.is_continued(location)
                    || guards.contains(location.index())
                    || as_if_first.contains(&(actor, location));
                let blocking = is_first && !has_else;
                model[location]
                    .choices
                    .iter()
                    .for_each(|&id| recorder.record_action(id, blocking));
                model[location]
                    .escapes
                    .iter()
                    .flatten()
                    .for_each(|&id| recorder.record_action(id, false));
            }
        }
        all
    }

    pub fn is_watched(&self, actor: Actor, location: LocationId) -> bool {
        self.watched.contains(&(None, location))
            || self.watched.contains(&(Some(actor.pid), location))
    }
}

/// The locations at which the only active process is surely still alone, or in the same step as when
/// it last was. What it does there is concurrent with nothing.
pub(super) fn prologue(facts: &Facts) -> BitSet {
    let model = facts.model;
    let [Stable { proctype: id, .. }] = Plan::new(facts).stable[..] else {
        return BitSet::new();
    };
    let flow = Flow::new(model, id, |_, _| true);
    let runs = model[id]
        .transition_ids()
        .filter(|&it| matches!(model[it].action, Action::Run { .. }));
    let after_run = flow.closure(runs.map(|it| model[it].target), Direction::Outgoing);
    let accompanied = flow.closure(
        after_run
            .into_iter()
            .filter(|&at| facts.is_interruptible(at)),
        Direction::Outgoing,
    );
    let mut alone: BitSet = model[id].location_ids().map(LocationId::index).collect();
    accompanied
        .iter()
        .for_each(|at| _ = alone.remove(at.index()));
    alone
}

/// The first locations of `d_step`s that simply wait for their one guard.
fn d_step_guards(facts: &Facts, locations: impl Iterator<Item = LocationId> + Clone) -> BitSet {
    let model = facts.model;
    let (mut guards, mut others) = (BitSet::new(), BitSet::new());
    for location in locations {
        let has_else = model[location]
            .transitions()
            .any(|id| matches!(model[id].action, Action::Else));
        for id in model[location].transitions() {
            let waits = matches!(model[id].action, Action::DStep)
                && !has_else
                && !facts.is_continued(location)
                && model[location].choices.contains(&id)
                && model[model[id].target].choices.len() == 1;
            if waits { &mut guards } else { &mut others }.insert(model[id].target.index());
        }
    }
    guards.difference_with(&others);
    guards
}

/// The conjuncts of a guard.
pub(super) fn conjuncts<'a>(condition: &'a Expr, found: &mut Vec<&'a Expr>) {
    match &condition.kind {
        ExprKind::Binary(BinaryOp::And, left, right) => [left, right]
            .into_iter()
            .for_each(|part| conjuncts(part, found)),
        _ => found.push(condition),
    }
}

struct Recorder<'a, 'm> {
    all: &'a mut Usage,
    liveness: &'a Liveness,
    constants: Constants<'a, 'm>,
    setup: &'a Setup,
    user: Users,
}

impl Recorder<'_, '_> {
    fn record_action(&mut self, transition: TransitionId, blocking: bool) {
        let (action, user) = (&self.constants.model[transition].action, self.user);
        if self.constants.is_silent(self.setup, action) {
            return;
        }
        let mut awaited = Vec::new();
        match action {
            Action::Condition(condition) if blocking => conjuncts(condition, &mut awaited),
            Action::Send {
                channel, sorted, ..
            } => self.on_channels(channel, |users| {
                users.senders.add(user);
                if blocking && !sorted {
                    &mut users.waiting_for_room
                } else {
                    &mut users.sense_receives
                }
                .add(user);
            }),
            Action::Receive { receive, .. } => self.on_channels(&receive.channel, |users| {
                users.receivers.add(user);
                if blocking {
                    &mut users.waiting
                } else {
                    &mut users.sense_sends
                }
                .add(user);
            }),
            Action::Event { pattern, .. } => self.sense(&pattern.channel),
            _ => {}
        }
        action.for_each_use(&mut |used| self.record(used, &awaited));
    }

    /// Makes it visible which statements can be executed here. The variables that they read are their
    /// process's or shared already, but a channel may be changed by a private step of another.
    fn observe_offers(&mut self, location: LocationId) {
        let (model, own) = (
            self.constants.model,
            std::mem::replace(&mut self.user, Users::Many),
        );
        self.all.watched.insert((None, location));
        for action in model[location].transitions().map(|id| &model[id].action) {
            if let Action::Send { channel, .. }
            | Action::Receive {
                receive: pml_model::Receive { channel, .. },
                ..
            } = action
            {
                self.sense(channel);
            }
            action.visit_expressions(&mut |part| {
                if let ExprKind::Channel(_, channel)
                | ExprKind::Poll(pml_model::Receive { channel, .. }) = &part.kind
                {
                    self.sense(channel);
                }
            });
        }
        self.user = own;
    }

    /// `awaited` are the expressions that the process merely waits for.
    fn record(&mut self, used: Use, awaited: &[&Expr]) {
        let user = self.user;
        match used {
            Use::Read(place) => self.access(place.variable, self.constants.element(place), false),
            Use::Write(place) => self.access(place.variable, self.constants.element(place), true),
            Use::WriteAll(variable) => self.access(variable, None, true),
            Use::Evaluate(expression) => {
                let waits = awaited.iter().any(|&it| std::ptr::eq(it, expression));
                match &expression.kind {
                    ExprKind::Channel(ChannelQuery::NotFull, channel) if waits => {
                        self.on_channels(channel, |users| {
                            users.waiting_for_room.add(user);
                            users.sense_sends.add(user);
                        })
                    }
                    ExprKind::Channel(ChannelQuery::NotEmpty, channel)
                    | ExprKind::Poll(pml_model::Receive { channel, .. })
                        if waits =>
                    {
                        self.on_channels(channel, |users| {
                            users.waiting.add(user);
                            users.sense_receives.add(user);
                        });
                    }
                    ExprKind::Channel(_, channel)
                    | ExprKind::Poll(pml_model::Receive { channel, .. }) => self.sense(channel),
                    ExprKind::At(remote, locations) => {
                        let pid = remote
                            .pid
                            .as_ref()
                            .and_then(|pid| self.constants.value(pid)?.try_into().ok().map(Pid));
                        let pid = pid.map(|pid| self.constants.layout.specialised_for(pid));
                        self.all
                            .watched
                            .extend(locations.iter().map(|&at| (pid, at)));
                    }
                    ExprKind::RemoteRead(_, place) => {
                        _ = self.all.remote_locals.insert(place.variable.index())
                    }
                    ExprKind::NoProgress => self.watch(|at| at.progress),
                    ExprKind::ProcessCount => self.all.counts_processes = true,
                    _ => {}
                }
            }
        }
    }

    fn access(&mut self, variable: VariableId, element: Option<u32>, write: bool) {
        if self.constants.model[variable].owner.is_none() && !self.liveness.is_tracked(variable) {
            let users = if write {
                &mut self.all.writers
            } else {
                &mut self.all.readers
            };
            users.entry(variable).or_default().add(self.user, element);
        }
    }

    fn sense(&mut self, channel: &Place) {
        let user = self.user;
        self.on_channels(channel, |users| {
            users.sense_sends.add(user);
            users.sense_receives.add(user);
        });
    }

    fn on_channels(&mut self, place: &Place, mut update: impl FnMut(&mut ChannelUsers)) {
        self.constants
            .channels(place)
            .for_each(|channel| update(&mut self.all.channels[channel.id as usize]));
    }

    fn watch(&mut self, labelled: impl Fn(&pml_model::Location) -> bool) {
        let model = self.constants.model;
        self.all.watched.extend(
            model
                .location_ids()
                .filter(|&at| labelled(&model[at]))
                .map(|at| (None, at)),
        );
    }
}
