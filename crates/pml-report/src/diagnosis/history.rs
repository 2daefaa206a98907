//! Who last touched each variable and channel. Its size does not grow with the run.

use super::influence::Need;
use crate::view::Actor;
use pml_engine::{Cell, ChannelId, Effects, Message, Move, Pid, Write};
use pml_model::{Action, Model};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub actor: Actor,
    pub step: usize,
}

#[derive(Clone, Default)]
pub(crate) struct History {
    writers: FxHashMap<Cell, Access>,
    channels: FxHashMap<ChannelId, ChannelHistory>,
    /// For each process, the one that it last passed a message to or took one from.
    partners: FxHashMap<Pid, Access>,
}

#[derive(Clone, Default)]
struct ChannelHistory {
    sender: Option<Access>,
    receiver: Option<Access>,
    last_was_send: bool,
    /// Who sent each message that is in the channel.
    queue: VecDeque<Actor>,
}

impl History {
    pub fn record(&mut self, model: &Model, step: usize, chosen: Move, effects: &Effects) {
        self.record_writes(model, step, chosen, &effects.writes);
        for message in &effects.messages {
            let mut actors = Actor::in_move(model, chosen);
            if let Some((actor, _)) = actors.find(|(actor, _)| actor.pid == message.pid) {
                self.record_message(message, Access { actor, step });
            }
        }
        if matches!(model[chosen.transition].action, Action::Exit) {
            self.writers.retain(|cell, _| cell.pid != Some(chosen.pid));
            self.partners.remove(&chosen.pid);
        }
    }

    fn record_message(&mut self, message: &Message, access: Access) {
        let channel = self.channels.entry(message.channel).or_default();
        let position = channel.queue.len().min(message.position as usize);
        channel.last_was_send = message.sent;
        if message.sent {
            channel.sender = Some(access);
            return channel.queue.insert(position, access.actor);
        }
        channel.receiver = Some(access);
        if let Some(actor) = channel.queue.remove(position) {
            self.partners.insert(actor.pid, access);
            (self.partners).insert(access.actor.pid, Access { actor, ..access });
        }
    }

    fn record_writes(&mut self, model: &Model, step: usize, chosen: Move, writes: &[Write]) {
        let (pid, transition) = chosen.partner.unwrap_or((chosen.pid, chosen.transition));
        let access = Access {
            actor: Actor::new(model, pid, transition),
            step,
        };
        self.writers
            .extend(writes.iter().map(|write| (write.cell, access)));
    }

    pub(super) fn writer(&self, cell: Cell) -> Option<Access> {
        self.writers.get(&cell).copied()
    }

    /// With whether it was a send.
    pub(super) fn user(&self, channel: ChannelId) -> Option<(Access, bool)> {
        let channel = self.channels.get(&channel)?;
        let sent = channel.last_was_send;
        Some((
            (if sent {
                channel.sender
            } else {
                channel.receiver
            })?,
            sent,
        ))
    }

    /// Of the processes that could meet a need of `waiter`, the one that holds what it needs: the
    /// last to have written the variable, or to have dealt with the channel or with the waiter.
    pub(super) fn holder(&self, waiter: Pid, need: Need, helpers: &[Pid]) -> Option<Pid> {
        let partner = self.partners.get(&waiter).copied();
        let ends = |id| (self.channels.get(&id)).map_or([None; 2], |it| [it.sender, it.receiver]);
        // Both ends of a rendezvous move at once. The tie goes to the end that is needed.
        let accesses = match need {
            Need::Write(cell) => [None, None, self.writer(cell)],
            Need::Send(id) => [partner, ends(id)[1], ends(id)[0]],
            Need::Receive(id) => [partner, ends(id)[0], ends(id)[1]],
        };
        let able = (accesses.into_iter().flatten()).filter(|it| helpers.contains(&it.actor.pid));
        able.max_by_key(|access| access.step).map(|it| it.actor.pid)
    }
}
