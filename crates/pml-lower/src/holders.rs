//! Who holds the number of a channel in one state, and what they may yet do with it.
//!
//! Where processes come and go, the text cannot say that a channel has one sender. The state can: a
//! number reaches a process only from somebody who holds it now.

use crate::analysis::{Holder, Need, Roles};
use crate::{ChannelLayout, Encoding, Pid, layout::Actor};
use pml_model::{Action, LocationId, Type, VariableId};

impl Encoding<'_> {
    /// For [`Ample::IfExclusive`](crate::Ample::IfExclusive): whether nobody else can, before this
    /// process moves, do what it does with its channels, or see them, or take them away.
    pub fn is_exclusive(&self, pid: Pid, state: &[u64]) -> bool {
        let (model, process) = (self.facts.model, self.layout.process(pid));
        let counter = process.counter.read(state) as u32;
        let (Some(instance), Some(location)) = (
            process.instance_at(counter),
            process.location_at(&self.facts, counter),
        ) else {
            return false;
        };
        let actor = Actor {
            pid: self.layout.specialised_for(pid),
            instance,
        };
        self.independence.needs(actor, location).iter().all(
            |&Need {
                 variable,
                 element,
                 role,
             }| {
                let id = self
                    .layout
                    .element(model, Some(pid), variable, element)
                    .read(state);
                let Some(channel) = self
                    .layout
                    .channel(id as u32, state)
                    .filter(|it| it.owner.is_some())
                else {
                    return false;
                };
                let mut others = Others {
                    encoding: self,
                    state,
                    still: Some(pid),
                    asked: Vec::new(),
                };
                // Among anonymous processes, only an ancestor is sure to be older.
                let is_confined =
                    !(self.layout.anonymous && self.facts.aliases.may_dangle(channel.declared.0));
                let is_older = |owner| owner == pid || (owner < pid && is_confined);
                channel.ty.capacity > 0
                    && !others.can_use(channel.id, role)
                    && channel
                        .owner
                        .is_none_or(|(owner, _)| is_older(owner) || !others.can_move(owner))
            },
        )
    }

    /// Whether somebody could still use a channel of a process that has finished, and so tell when
    /// that is removed.
    pub fn has_dangling_channel(&self, state: &[u64]) -> bool {
        let (model, layout) = (self.facts.model, &self.layout);
        let has_finished = |pid| {
            self.location_of(pid, state)
                .is_some_and(|at| at == model[model[at].owner].exit)
        };
        layout.live_channels(state).any(|channel| {
            channel.owner.is_some_and(|(owner, _)| has_finished(owner))
                && self.facts.aliases.may_dangle(channel.declared.0)
                && Others {
                    encoding: self,
                    state,
                    still: None,
                    asked: Vec::new(),
                }
                .can_use(channel.id, Roles::all())
        })
    }

    /// Whether a search must ask [`Encoding::has_dangling_channel`] after each step.
    pub fn watches_channels(&self) -> bool {
        self.layout.anonymous && self.facts.aliases.any_may_dangle()
    }

    #[inline]
    pub fn location_of(&self, pid: Pid, state: &[u64]) -> Option<LocationId> {
        let process = self.layout.process(pid);
        process.location_at(&self.facts, process.counter.read(state) as u32)
    }
}

/// What can happen from a state while one process stands still, erring towards "it can".
struct Others<'a, 'm> {
    encoding: &'a Encoding<'m>,
    state: &'a [u64],
    /// With none, every holder counts, whatever it waits for.
    still: Option<Pid>,
    /// To ask again adds nothing: it is being answered, or its answer was no.
    asked: Vec<(u32, Roles)>,
}

impl Others<'_, '_> {
    /// Whether anybody can come to use the channel in one of these roles.
    fn can_use(&mut self, id: u32, wanted: Roles) -> bool {
        if self.asked.contains(&(id, wanted)) {
            return false;
        }
        self.asked.push((id, wanted));
        let (Encoding { facts, layout, .. }, state) = (self.encoding, self.state);
        let (model, roles) = (facts.model, facts.future_roles());
        let holds = |pid, variable: VariableId| {
            (0..model[variable].elements()).any(|element| {
                layout.element(model, pid, variable, element).read(state) as u32 == id
            })
        };
        let in_global = |&variable: &VariableId| {
            roles.ever(Holder::Variable(variable)).intersects(wanted) && holds(None, variable)
        };
        let in_process = |pid: Pid| {
            let mut variables = self
                .encoding
                .location_of(pid, state)
                .into_iter()
                .flat_map(|at| roles.at(model, at));
            variables
                .any(|(variable, roles)| roles.intersects(wanted) && holds(Some(pid), variable))
        };
        let in_message = |carrier: &ChannelLayout| {
            let has_role = |field: usize| {
                carrier.ty.fields[field] == Type::Chan
                    && roles
                        .ever(Holder::Field(carrier.declared.0, field))
                        .intersects(wanted)
            };
            let mut fields = (0..carrier.ty.fields.len())
                .filter(|&it| carrier.length(state) > 0 && has_role(it));
            fields.any(|field| {
                carrier
                    .messages(state)
                    .iter()
                    .any(|it| it[field] as u32 == id)
            })
        };
        let processes = layout.live_processes(state).iter().chain(&layout.claim);
        let holders: Vec<_> = processes
            .map(|it| it.pid)
            .filter(|&pid| Some(pid) != self.still && in_process(pid))
            .collect();
        facts.assigned_channels().iter().any(in_global)
            || holders.into_iter().any(|pid| self.can_move(pid))
            || (facts.features.carries_channels
                && (layout.live_channels(state).filter(in_message)).any(|carrier| {
                    !self.is_tracked(&carrier, None) || self.can_use(carrier.id, Roles::RECEIVE)
                }))
    }

    /// False if the process only waits on empty channels that nobody can come to fill.
    fn can_move(&mut self, pid: Pid) -> bool {
        let (Encoding { facts, layout, .. }, state) = (self.encoding, self.state);
        let (model, Some(at)) = (facts.model, self.encoding.location_of(pid, state)) else {
            return true;
        };
        model[at].transitions().any(|id| {
            let Action::Receive { receive, .. } = &model[id].action else {
                return true;
            };
            let place = &receive.channel;
            let is_own = place.indices.is_empty() && model[place.variable].owner.is_some();
            let channel = is_own.then(|| {
                layout
                    .element(model, Some(pid), place.variable, 0)
                    .read(state)
            });
            let channel = channel.and_then(|id| layout.channel(id as u32, state));
            channel.is_none_or(|it| {
                it.length(state) > 0
                    || !self.is_tracked(&it, Some(pid))
                    || self.can_use(it.id, Roles::SEND)
            })
        })
    }

    /// Whether only its holders can reach the channel, and its number cannot pass to another while
    /// `user` waits.
    fn is_tracked(&self, channel: &ChannelLayout, user: Option<Pid>) -> bool {
        let may_dangle = self.encoding.facts.aliases.may_dangle(channel.declared.0);
        self.still.is_some()
            && channel
                .owner
                .is_some_and(|(owner, _)| !may_dangle || Some(owner) == user)
    }
}
