//! Partial-order reduction: the locations from which a process may go on before all others.
//!
//! A location is *private* if every step from it commutes with whatever the other processes can do,
//! cannot be enabled or disabled by them, and changes nothing that is observed. Its steps are then an
//! ample set (Peled 1994). A step on a channel with one sender, or one receiver, is private too unless
//! it finds the channel full, or empty, which the code reports as it runs.
//!
//! As in two-phase reduction (Nalumasu and Gopalakrishnan 2002), private steps are taken without
//! storing the states between them, and every stored state is expanded in full. So no process is ever
//! ignored and no cycle proviso is needed: the reduced graph is a function of the model alone, and
//! any search, on any number of threads, may run on it or on its product with an automaton.
//!
//! Under fairness a private step must also not change for how long a process that has stopped moving
//! is enabled. So it may not make a rendezvous possible, and its channel must have one user at each end.
//! And the state after a `timeout` is stored, as it may be the only one in which `timeout` is false.

use super::{
    Constants, Liveness,
    footprints::{ChannelUsers, Footprints, Users},
    graph::Flow,
    uses::{Use, action_uses},
};
use crate::{Layout, Setup, Survey, Urgency, layout::Actor};
use petgraph::Direction;
use pml_model::{
    Action, BinaryOp, ChannelQuery, Expr, ExprKind, LocationId, Model, Place, ProctypeId,
    TransitionId, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Default)]
pub(crate) struct Freedom {
    /// A step that arrives here goes on at once, in the same lowered code.
    pub merged: bool,
    pub urgency: Urgency,
}

#[derive(Default)]
pub(crate) struct Independence {
    free: FxHashMap<(Actor, LocationId), Freedom>,
    /// Those whose code must report full and empty channels.
    watchful: FxHashSet<Actor>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Privacy {
    Shared,
    /// Private unless a channel is found full or empty.
    WhileStable,
    Private,
}

impl Independence {
    pub fn new(
        survey: &Survey,
        layout: &Layout,
        liveness: &Liveness,
        setup: &Setup,
        fair: bool,
    ) -> Self {
        let model = survey.model;
        let footprints = Footprints::new(survey, layout, liveness, setup);
        let mut all = Self::default();
        let mut cycles = Vec::new();
        for actor in layout.actors() {
            let constants = Constants {
                model,
                layout,
                actor: Some(actor),
            };
            let judge = Judge {
                survey,
                footprints: &footprints,
                liveness,
                setup,
                constants,
                actor,
                fair,
            };
            let privacy = judge.locations();
            all.grant(&judge, &privacy);
            cycles.push((actor, privacy));
        }
        for (actor, location) in endless_choices(model, layout, &cycles) {
            if let Some(Freedom {
                urgency: urgency @ Urgency::Always,
                ..
            }) = all.free.get_mut(&(actor, location))
            {
                *urgency = if seems_single(model, location) {
                    Urgency::IfSingle
                } else {
                    Urgency::Never
                };
            }
        }
        all
    }

    fn grant(&mut self, judge: &Judge, privacy: &FxHashMap<LocationId, Privacy>) {
        let (model, actor) = (judge.survey.model, judge.actor);
        let id = judge.constants.layout.instance(actor).proctype;
        // Merging stops at one location of each private cycle that is not reached atomically.
        let is_private = |at: LocationId| privacy.get(&at) == Some(&Privacy::Private);
        let flow = Flow::new(model, id, |at, _| is_private(at));
        let heads: FxHashSet<_> = flow.loop_heads(model[id].entry).into_iter().collect();
        let mut cut = heads.clone();
        for cycle in flow.cycles() {
            if cycle
                .iter()
                .any(|(at, _)| heads.contains(at) && judge.survey.is_continued(*at))
            {
                cut.extend(cycle.iter().map(|&(at, _)| at));
            }
        }
        if judge.fair && judge.survey.features.timeout {
            // A handshake after a timeout hands the step to its receiver.
            let receives = |it: &TransitionId| {
                judge.survey.features.rendezvous
                    && matches!(model[*it].action, Action::Receive { .. })
            };
            cut.extend(step_ends(model, id, |it| {
                receives(&it) || reads_timeout(&model[it].action)
            }));
        }
        let merged = |at: LocationId| is_private(at) && !cut.contains(&at);

        // A location that is always merged into is stored only when it is blocked, and then for good.
        let sends = model[id]
            .transition_ids()
            .filter(|&it| matches!(model[it].action, Action::Send { .. }));
        let after_handshake = sends
            .filter(|_| judge.survey.features.rendezvous)
            .map(|it| model[it].target);
        let arrived_at: FxHashSet<_> = after_handshake.chain([model[id].entry]).collect();
        for (&location, &privacy) in privacy.iter().filter(|&(&at, _)| !model[at].in_d_step) {
            let stored = (!merged(location) && judge.survey.is_interruptible(location))
                || arrived_at.contains(&location);
            let urgency = if stored {
                Urgency::Always
            } else {
                Urgency::Never
            };
            self.free.insert(
                (actor, location),
                Freedom {
                    merged: merged(location),
                    urgency,
                },
            );
            if privacy == Privacy::WhileStable {
                self.watchful.insert(actor);
            }
        }
        if judge.exit_is_private() {
            self.free.insert(
                (actor, model[id].exit),
                Freedom {
                    merged: false,
                    urgency: Urgency::IfNoRunIsLeft,
                },
            );
        }
    }

    pub fn at(&self, actor: Actor, location: LocationId) -> Freedom {
        self.free
            .get(&(actor, location))
            .copied()
            .unwrap_or_default()
    }

    pub fn is_active(&self) -> bool {
        !self.free.is_empty()
    }

    /// Whether it is worth looking for private steps after this one.
    pub fn is_woken_by(
        &self,
        survey: &Survey,
        actor: Actor,
        source: LocationId,
        id: TransitionId,
    ) -> bool {
        let transition = &survey.model[id];
        self.at(actor, transition.target).urgency != Urgency::Never
            || match transition.action {
                Action::Send { .. } | Action::Receive { .. } => !self.watchful.is_empty(),
                Action::Run { .. } => self.is_active(),
                _ => {
                    self.is_active() && survey.may_run(source) && !survey.may_run(transition.target)
                }
            }
    }

    pub fn is_watchful(&self, actor: Actor) -> bool {
        self.watchful.contains(&actor)
    }
}

fn reads_timeout(action: &Action) -> bool {
    let mut found = false;
    action.visit_expressions(&mut |it| found |= matches!(it.kind, ExprKind::Timeout));
    found
}

/// The locations at which a step may end after it has taken a `marked` transition.
fn step_ends(
    model: &Model,
    proctype: ProctypeId,
    marked: impl Fn(TransitionId) -> bool,
) -> Vec<LocationId> {
    let targets: Vec<_> = model[proctype]
        .transition_ids()
        .filter(|&id| marked(id))
        .map(|id| &model[id])
        .collect();
    let going_on = targets
        .iter()
        .filter(|it| it.stays_atomic || model[it.target].in_d_step);
    let inside = Flow::continuing(model, proctype)
        .closure(going_on.map(|it| it.target), Direction::Outgoing);
    let later = inside.into_iter().flat_map(|at| model[at].transitions());
    targets
        .into_iter()
        .chain(later.map(|id| &model[id]))
        .map(|it| it.target)
        .collect()
}

/// Decides what is private for one instance.
struct Judge<'a, 'm> {
    survey: &'a Survey<'m>,
    footprints: &'a Footprints,
    liveness: &'a Liveness,
    setup: &'a Setup,
    constants: Constants<'a, 'm>,
    actor: Actor,
    fair: bool,
}

impl Judge<'_, '_> {
    /// The locations that are not shared. A step is as private as all of its atomic sequence.
    fn locations(&self) -> FxHashMap<LocationId, Privacy> {
        let (model, id) = (
            self.survey.model,
            self.constants.layout.instance(self.actor).proctype,
        );
        let own = |at: LocationId| {
            let watched = self.footprints.is_watched(self.actor, at);
            let steps = model[at]
                .transitions()
                .map(|transition| self.transition(transition));
            steps.min().filter(|_| !watched).unwrap_or(Privacy::Shared)
        };
        let mut privacy: FxHashMap<_, _> =
            model[id].location_ids().map(|at| (at, own(at))).collect();

        // An atomic sequence that never ends looks like a step that changes nothing, which would undo
        // the step that it was merged into.
        let continuing = Flow::continuing(model, id);
        for (at, _) in continuing
            .cycles()
            .into_iter()
            .flatten()
            .filter(|&(at, _)| !model[at].in_d_step)
        {
            privacy.insert(at, Privacy::Shared);
        }
        for level in [Privacy::WhileStable, Privacy::Shared] {
            let starts: Vec<_> = model[id]
                .location_ids()
                .filter(|at| privacy[at] == level)
                .collect();
            for at in continuing.closure(starts, Direction::Incoming) {
                privacy.insert(at, privacy[&at].min(level));
            }
        }
        privacy.retain(|_, privacy| *privacy != Privacy::Shared);
        privacy
    }

    fn transition(&self, id: TransitionId) -> Privacy {
        let transition = &self.survey.model[id];
        let mut privacy = match &transition.action {
            _ if self.footprints.is_watched(self.actor, transition.target) => Privacy::Shared,
            _ if self.offers_rendezvous(transition.target) => Privacy::Shared,
            Action::Send {
                channel,
                sorted: false,
                ..
            } => self.channel(channel, Self::may_send),
            Action::Receive { receive, .. } => self.channel(&receive.channel, Self::may_receive),
            Action::Print { .. } if self.setup.events => Privacy::Shared,
            Action::Send { .. }
            | Action::Run { .. }
            | Action::SetPriority { .. }
            | Action::Exit => Privacy::Shared,
            _ => Privacy::Private,
        };
        action_uses(&transition.action, &mut |used| {
            privacy = privacy.min(self.use_privacy(used))
        });
        privacy
    }

    /// `timeout` is private: it is false for as long as the process has another step.
    fn use_privacy(&self, used: Use) -> Privacy {
        let private = match used {
            Use::Read(place) => self.owns(
                &self.footprints.writers,
                place.variable,
                self.constants.element(place),
            ),
            Use::Write(place) => self.may_write(place.variable, self.constants.element(place)),
            Use::WriteAll(variable) => self.may_write(variable, None),
            Use::Evaluate(expression) => match &expression.kind {
                ExprKind::Channel(ChannelQuery::Full | ChannelQuery::NotFull, channel) => {
                    return self.channel(channel, |judge, users| {
                        users.senders.at_most(judge.actor.pid)
                    });
                }
                ExprKind::Channel(ChannelQuery::Empty | ChannelQuery::NotEmpty, channel)
                | ExprKind::Poll(pml_model::Receive { channel, .. }) => {
                    return self.channel(channel, Self::may_peek);
                }
                ExprKind::Channel(ChannelQuery::Len, _)
                | ExprKind::At(..)
                | ExprKind::RemoteRead(..)
                | ExprKind::ProcessCount
                | ExprKind::NoProgress => false,
                _ => true,
            },
        };
        if private {
            Privacy::Private
        } else {
            Privacy::Shared
        }
    }

    fn may_write(&self, variable: VariableId, element: Option<u32>) -> bool {
        !self.footprints.remote_locals.contains(variable.index())
            && self.owns(&self.footprints.readers, variable, element)
            && self.owns(&self.footprints.writers, variable, element)
    }

    fn owns(
        &self,
        users: &FxHashMap<VariableId, super::footprints::VariableUsers>,
        variable: VariableId,
        element: Option<u32>,
    ) -> bool {
        self.liveness.is_tracked(variable)
            || users
                .get(&variable)
                .is_none_or(|it| it.at_most(self.actor.pid, element))
    }

    /// A younger process's channel could vanish, which makes using it an error.
    fn channel(&self, place: &Place, allowed: impl Fn(&Self, &ChannelUsers) -> bool) -> Privacy {
        let private = self.constants.channel_ids(place).is_some_and(|ids| {
            ids.iter().all(|&id| {
                self.constants
                    .layout
                    .channels
                    .iter()
                    .any(|it| it.id as i32 == id)
            })
        }) && self.constants.channels(place).all(|channel| {
            channel.ty.capacity > 0
                && channel
                    .owner
                    .is_none_or(|(owner, _)| owner <= self.actor.pid)
                && allowed(self, &self.footprints.channels[channel.id as usize])
        });
        if private {
            Privacy::WhileStable
        } else {
            Privacy::Shared
        }
    }

    fn may_send(&self, users: &ChannelUsers) -> bool {
        let pid = self.actor.pid;
        users.senders.at_most(pid)
            && users.sense_sends.at_most(pid)
            && self.is_fair_to(users.waiting, users.receivers)
    }

    fn may_receive(&self, users: &ChannelUsers) -> bool {
        self.may_peek(users) && self.is_fair_to(users.waiting_for_room, users.senders)
    }

    /// A sorted send could change the oldest message; such a sender senses receives.
    fn may_peek(&self, users: &ChannelUsers) -> bool {
        users.receivers.at_most(self.actor.pid) && users.sense_receives.at_most(self.actor.pid)
    }

    /// If the one process that waits on a channel is also the only one to act on it, the channel
    /// settles once that process stops moving.
    fn is_fair_to(&self, waiting: Users, acting: Users) -> bool {
        !self.fair
            || matches!((waiting, acting), (Users::Nobody, _))
            || matches!(waiting, Users::One(pid) if acting.at_most(pid))
    }

    /// Whether arriving here can change what a rendezvous sender does, other than end its wait.
    fn offers_rendezvous(&self, location: LocationId) -> bool {
        let model = self.survey.model;
        model[location]
            .transitions()
            .any(|id| match &model[id].action {
                Action::DStep => self.offers_rendezvous(model[id].target),
                Action::Receive { receive, .. } => {
                    self.constants.channels(&receive.channel).any(|channel| {
                        let sensed = !self.footprints.channels[channel.id as usize]
                            .sense_receives
                            .at_most(self.actor.pid);
                        channel.ty.capacity == 0 && (self.fair || sensed)
                    })
                }
                _ => false,
            })
    }

    fn exit_is_private(&self) -> bool {
        let instance = self.constants.layout.instance(self.actor);
        let proctype = &self.survey.model[instance.proctype];
        !self.footprints.counts_processes
            && instance.channels.is_empty()
            && !self.footprints.is_watched(self.actor, proctype.exit)
            && !proctype
                .locals
                .iter()
                .any(|local| self.footprints.remote_locals.contains(local.index()))
    }
}

/// The locations on cycles that private steps alone could follow for ever. This only steers effort.
fn endless_choices(
    model: &Model,
    layout: &Layout,
    actors: &[(Actor, FxHashMap<LocationId, Privacy>)],
) -> Vec<(Actor, LocationId)> {
    let mut edges: Vec<FxHashSet<_>> = actors
        .iter()
        .map(|(_, private)| {
            private
                .keys()
                .flat_map(|&at| model[at].transitions().map(move |it| (at, it)))
                .collect()
        })
        .collect();
    let ends = |actor: Actor, transition: TransitionId| {
        let (place, sends) = match &model[transition].action {
            Action::Send { channel, .. } => (channel, true),
            Action::Receive {
                receive,
                keep: false,
            } => (&receive.channel, false),
            _ => return Vec::new(),
        };
        Constants {
            model,
            layout,
            actor: Some(actor),
        }
        .channels(place)
        .map(|channel| (channel.id, sends))
        .collect()
    };
    loop {
        let before: usize = edges.iter().map(FxHashSet::len).sum();
        for ((actor, _), edges) in actors
            .iter()
            .zip(&mut edges)
            .filter(|(_, edges)| !edges.is_empty())
        {
            let flow = Flow::new(model, layout.instance(*actor).proctype, |at, it| {
                edges.contains(&(at, it))
            });
            let endless = |cycle: &Vec<_>| {
                cycle
                    .iter()
                    .copied()
                    .filter(|&(_, it)| !counts_to_a_bound(model, it, cycle))
                    .collect::<Vec<_>>()
            };
            *edges = flow.cycles().iter().flat_map(endless).collect();
        }
        // A channel cannot be filled for ever unless it is also drained for ever, nor the reverse.
        let all = actors
            .iter()
            .zip(&edges)
            .flat_map(|((actor, _), edges)| edges.iter().map(|&(_, it)| (*actor, it)));
        let used: FxHashSet<_> = all.flat_map(|(actor, it)| ends(actor, it)).collect();
        for ((actor, _), edges) in actors.iter().zip(&mut edges) {
            edges.retain(|&(_, it)| {
                let ends = ends(*actor, it);
                ends.is_empty() || ends.iter().any(|&(id, sends)| used.contains(&(id, !sends)))
            });
        }
        if edges.iter().map(FxHashSet::len).sum::<usize>() == before {
            return actors
                .iter()
                .zip(edges)
                .flat_map(|((actor, _), edges)| edges.into_iter().map(|(at, _)| (*actor, at)))
                .collect();
        }
    }
}

/// Whether just one choice here is likely to be executable at a time: receives tell messages apart,
/// and a few guards tell cases apart.
fn seems_single(model: &Model, location: LocationId) -> bool {
    const FEW: usize = 3;
    let actions = || model[location].choices.iter().map(|&id| &model[id].action);
    let guards = actions().filter(|it| !matches!(it, Action::Receive { .. } | Action::Else));
    let is_certain = |it: &Action| crate::is_certain(it) || matches!(it, Action::Send { .. });
    actions().count() == 1 || (guards.count() <= FEW && !actions().any(is_certain))
}

/// Whether this is the `i++` of a loop such as `for` and `select` make.
fn counts_to_a_bound(
    model: &Model,
    transition: TransitionId,
    cycle: &[(LocationId, TransitionId)],
) -> bool {
    let Action::Assign(
        counter,
        Expr {
            kind: ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, _),
            ..
        },
    ) = &model[transition].action
    else {
        return false;
    };
    let is_counter =
        |it: &Expr| matches!(&it.kind, ExprKind::Read(place) if place.variable == counter.variable);
    let (mut bounded, mut rewritten) = (false, false);
    for &(_, other) in cycle
        .iter()
        .filter(|&&(_, other)| other != transition && is_counter(left))
    {
        action_uses(&model[other].action, &mut |used| match used {
            Use::Write(place) => rewritten |= place.variable == counter.variable,
            Use::Evaluate(Expr {
                kind: ExprKind::Binary(op, left, _),
                ..
            }) => {
                use BinaryOp::{Greater, GreaterOrEqual, Less, LessOrEqual};
                bounded |=
                    matches!(op, Less | LessOrEqual | Greater | GreaterOrEqual) && is_counter(left);
            }
            _ => {}
        });
    }
    bounded && !rewritten
}
