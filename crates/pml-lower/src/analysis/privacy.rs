//! Decides which of one instance's steps are private, from everybody's usage.

use super::{
    Constants, Liveness, Need, Roles,
    graph::Flow,
    users::{ChannelUsers, Usage, Users, VariableUsers},
    uses::{all_uses, reads_timeout, receives, rivals_of_timeout},
};
use crate::{ChannelLayout, Facts, Setup, layout::Actor};
use petgraph::Direction;
use pml_model::{
    Action, ChannelQuery, ExprKind, Initial, LocationId, Place, ProctypeId, TransitionId, Use,
    VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Privacy {
    Shared,
    /// As the next, in a state in which nobody else has a use for its channels.
    IfExclusive,
    /// Private unless a channel is found full or empty.
    WhileStable,
    Private,
}

/// Decides what is private for one instance.
pub(super) struct PrivacyAnalysis<'a, 'm> {
    pub facts: &'a Facts<'m>,
    pub usage: Rc<Usage>,
    pub liveness: &'a Liveness,
    pub setup: &'a Setup,
    pub constants: Constants<'a, 'm>,
    pub actor: Actor,
    pub fair: bool,
}

impl PrivacyAnalysis<'_, '_> {
    /// The locations that are not shared. A step is as private as all of its atomic sequence.
    pub fn locations(&self) -> FxHashMap<LocationId, Privacy> {
        let (model, id) = (
            self.facts.model,
            self.constants.layout.instance(self.actor).proctype,
        );
        let own = |at: LocationId| {
            let watched = self.usage.is_watched(self.actor, at);
            let steps = model[at]
                .transitions()
                .map(|transition| self.transition(transition));
            steps.min().filter(|_| !watched).unwrap_or(Privacy::Shared)
        };
        let mut privacy: FxHashMap<_, _> =
            model[id].location_ids().map(|at| (at, own(at))).collect();

        // An atomic sequence that never ends stops every other process, and hides the step that it
        // was merged into.
        let continuing = Flow::continuing(model, id);
        for (at, _) in continuing
            .cycles()
            .into_iter()
            .flatten()
            .filter(|&(at, _)| !model[at].in_d_step)
        {
            privacy.insert(at, Privacy::Shared);
        }
        // Who holds a channel is asked only of the state that a step starts in.
        let leads_to_question = |at: &LocationId| {
            model[*at]
                .transitions()
                .map(|it| &model[it])
                .any(|it| model.goes_on(it) && privacy[&it.target] == Privacy::IfExclusive)
        };
        let early: Vec<_> = model[id].location_ids().filter(leads_to_question).collect();
        privacy.extend(early.into_iter().map(|at| (at, Privacy::Shared)));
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

    /// The channel operations in mid-atomic that need not sense their partners, because all before them
    /// is private. A run in which the process blocks there has a twin in which it waits at the start
    /// of the sequence instead, until the operation is executable or nobody else can move. That takes
    /// a start that offers no rendezvous that is sensed, and a run that may neglect the process.
    pub fn postponable(&self) -> Vec<LocationId> {
        let (model, id) = (
            self.facts.model,
            self.constants.layout.instance(self.actor).proctype,
        );
        let is_candidate = |&at: &LocationId| {
            let on_channel = |&it: &TransitionId| {
                matches!(
                    model[it].action,
                    Action::Send { .. } | Action::Receive { .. }
                )
            };
            self.facts.is_continued(at)
                && !model[at].in_d_step
                && model[at].escapes.is_empty()
                && model[at].choices.iter().any(on_channel)
                && !self.listens(at, |_| true)
        };
        let mut candidates: Vec<_> = model[id].location_ids().filter(is_candidate).collect();
        if candidates.is_empty() || self.fair {
            return Vec::new();
        }
        let mut pinned = Vec::new();
        for at in model[id].location_ids() {
            let may_linger = model[at].escapes.is_empty()
                && !self.usage.is_watched(self.actor, at)
                && !self.offers_rendezvous(at);
            let mut is_unopposed = true;
            for it in model[at].transitions() {
                let stays_executable =
                    !matches!(model[it].action, Action::Else) && !reads_timeout(&model[it].action);
                let is_private = stays_executable && self.transition(it) == Privacy::Private;
                if model.goes_on(&model[it]) && !(may_linger && is_unopposed && is_private) {
                    pinned.push(model[it].target);
                }
                // In a `d_step` an option runs only while no earlier one can, wherever that one leads.
                is_unopposed &= is_private || !model[at].in_d_step;
            }
        }
        let continuing = Flow::continuing(model, id);
        let mut pinned: FxHashSet<_> = (continuing.closure(pinned, Direction::Outgoing))
            .into_iter()
            .collect();
        // A loop with another choice spins in place of waiting, and is a deadlock if the operation is its way out.
        let looping = continuing.cycles().into_iter().flatten().map(|(at, _)| at);
        pinned.extend(looping.filter(|&at| model[at].choices.len() > 1));
        candidates.retain(|at| !pinned.contains(at));
        candidates
    }

    /// Whether another process may take away a guard that stands beside a `timeout`. The states just
    /// before a timeout may then be the only ones in which this process is not enabled.
    pub fn may_be_disabled_until_timeout(&self) -> bool {
        let (model, pid) = (self.facts.model, self.actor.pid);
        let proctype = &model[self.constants.layout.instance(self.actor).proctype];
        let stays_executable = |guard: &Action| {
            let mut reads_own = true;
            guard.for_each_use(&mut |used| {
                reads_own &= used.written().is_some() || self.use_privacy(used) == Privacy::Private
            });
            match guard {
                Action::Receive { receive, .. } => {
                    self.constants
                        .channels(&receive.channel)
                        .all(|it| it.ty.capacity == 0)
                        || (reads_own
                            && self.channel(&receive.channel, Self::may_peek) != Privacy::Shared)
                }
                Action::Send { channel, .. } => {
                    reads_own
                        && self.channel(channel, |_, users| users.senders.at_most(pid))
                            != Privacy::Shared
                }
                Action::Condition(_) => reads_own,
                _ => true,
            }
        };
        !(proctype
            .location_ids()
            .flat_map(|at| rivals_of_timeout(model, at)))
        .all(stays_executable)
    }

    fn transition(&self, id: TransitionId) -> Privacy {
        let transition = &self.facts.model[id];
        let mut privacy = match &transition.action {
            _ if self.usage.is_watched(self.actor, transition.target) => Privacy::Shared,
            _ if self.offers_rendezvous(transition.target) => Privacy::Shared,
            action if self.constants.is_silent(self.setup, action) => return Privacy::Private,
            _ if self.need(id).is_some() => Privacy::IfExclusive,
            Action::Send {
                channel,
                sorted: false,
                ..
            } => self.channel(channel, Self::may_send),
            Action::Receive { receive, .. } => self.channel(&receive.channel, Self::may_receive),
            &Action::Run { proctype, .. } if self.may_start(proctype) => Privacy::Private,
            Action::Print { .. } if self.setup.events => Privacy::Shared,
            Action::Send { .. }
            | Action::Run { .. }
            | Action::SetPriority { .. }
            | Action::Exit => Privacy::Shared,
            _ => Privacy::Private,
        };
        transition
            .action
            .for_each_use(&mut |used| privacy = privacy.min(self.use_privacy(used)));
        privacy
    }

    /// For a send or a receive that the text cannot prove private, but a state might.
    pub fn need(&self, id: TransitionId) -> Option<Need> {
        let (model, layout) = (self.facts.model, self.constants.layout);
        let (place, role, proved) = match &model[id].action {
            Action::Send {
                channel,
                sorted: false,
                ..
            } => (channel, Roles::SEND, self.channel(channel, Self::may_send)),
            Action::Receive { receive, .. } => (
                &receive.channel,
                Roles::RECEIVE,
                self.channel(&receive.channel, Self::may_receive),
            ),
            _ => return None,
        };
        // Fairness looks only at the tail of a run, which has no step that is taken finitely often.
        let keeps_fairness =
            || !self.fair || (layout.anonymous && self.facts.is_taken_finitely_often(id));
        let mut named = self.constants.channels(place);
        let is_worth_asking = proved == Privacy::Shared
            && (layout.pool.is_some() || self.constants.channel_ids(place).is_none())
            && named.clone().any(|it| it.ty.capacity > 0)
            && named.all(|it| it.owner.is_some());
        let element = self
            .constants
            .element(place)
            .filter(|_| is_worth_asking && keeps_fairness() && !self.facts.aliases.is_forged)?;
        Some(Need {
            variable: place.variable,
            element,
            role,
        })
    }

    /// Whether nothing can tell that a process of this type was started sooner.
    fn may_start(&self, proctype: ProctypeId) -> bool {
        let (model, mut is_private) = (self.facts.model, self.constants.layout.anonymous);
        let outside = PrivacyAnalysis {
            constants: Constants {
                actor: None,
                ..self.constants
            },
            usage: self.usage.clone(),
            ..*self
        };
        all_uses(model.initialisers(proctype), &mut |used| {
            is_private &= outside.use_privacy(used) == Privacy::Private
        });
        let entry = model[proctype].entry;
        is_private
            && !self.usage.watched.iter().any(|&(_, at)| at == entry)
            && !outside.offers_rendezvous(entry)
    }

    /// `timeout` is private: it is false for as long as the process has another step.
    fn use_privacy(&self, used: Use) -> Privacy {
        let private = match used {
            Use::Read(place) => self.owns(
                &self.usage.writers,
                place.variable,
                self.constants.element(place),
            ),
            Use::Write(place) => self.may_write(place.variable, self.constants.element(place)),
            Use::WriteAll(variable) => self.may_write(variable, None),
            Use::Evaluate(expression) => match &expression.kind {
                ExprKind::Channel(ChannelQuery::Full | ChannelQuery::NotFull, channel) => {
                    return self.channel(channel, |analysis, users| {
                        users.senders.at_most(analysis.actor.pid)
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
        !self.usage.remote_locals.contains(variable.index())
            && self.owns(&self.usage.readers, variable, element)
            && self.owns(&self.usage.writers, variable, element)
    }

    fn owns(
        &self,
        users: &FxHashMap<VariableId, VariableUsers>,
        variable: VariableId,
        element: Option<u32>,
    ) -> bool {
        self.liveness.is_tracked(variable)
            || users
                .get(&variable)
                .is_none_or(|it| it.at_most(self.actor.pid, element))
    }

    /// A younger process's channel could vanish, which makes using it an error. Among anonymous
    /// processes, only an ancestor is sure to be older.
    fn channel(&self, place: &Place, allowed: impl Fn(&Self, &ChannelUsers) -> bool) -> Privacy {
        let lasts = |channel: &ChannelLayout| {
            let is_confined = !(self.constants.layout.anonymous
                && self.facts.aliases.may_dangle(channel.declared.0));
            !channel.is_pooled()
                && channel.owner.is_none_or(|(owner, _)| {
                    owner == self.actor.pid || (owner < self.actor.pid && is_confined)
                })
        };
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
                && lasts(channel)
                && allowed(self, &self.usage.channels[channel.id as usize])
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
        self.listens(location, |users| {
            self.fair || !users.sense_receives.at_most(self.actor.pid)
        })
    }

    /// Whether a rendezvous may be received here, on a channel that `matters`.
    fn listens(&self, location: LocationId, matters: impl Fn(&ChannelUsers) -> bool) -> bool {
        let mut offered = Vec::new();
        receives(self.facts.model, location, &mut offered);
        let mut channels = offered
            .iter()
            .flat_map(|receive| self.constants.channels(&receive.channel));
        channels.any(|it| it.ty.capacity == 0 && matters(&self.usage.channels[it.id as usize]))
    }

    pub fn exit_is_private(&self) -> bool {
        let instance = self.constants.layout.instance(self.actor);
        let proctype = &self.facts.model[instance.proctype];
        !self.usage.counts_processes
            && !proctype.locals.iter().any(|&it| {
                matches!(self.facts.model[it].initial, Initial::Channels(_))
                    && self.facts.aliases.may_dangle(it)
            })
            && !self.usage.is_watched(self.actor, proctype.exit)
            && !proctype
                .locals
                .iter()
                .any(|local| self.usage.remote_locals.contains(local.index()))
    }
}
