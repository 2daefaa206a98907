//! Who last touched each variable and channel. Its size does not grow with the run.

use super::influence::Need;
use crate::view::Actor;
use pml_engine::{Cell, ChannelId, Effects, Message, Move, Pid, Write};
use pml_model::{Action, Model};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub actor: Actor,
    pub step: usize,
}

#[derive(Clone, Default)]
pub(crate) struct History {
    writers: FxHashMap<Cell, Touch>,
    channels: FxHashMap<ChannelId, Traffic>,
    /// For each process, the one that it last passed a message to or took one from.
    partners: FxHashMap<Pid, Touch>,
}

#[derive(Clone, Default)]
struct Traffic {
    sender: Option<Touch>,
    receiver: Option<Touch>,
    last_was_send: bool,
    /// Who sent each message that is in the channel.
    queue: Vec<Actor>,
}

impl History {
    pub fn record(&mut self, model: &Model, step: usize, chosen: Move, effects: &Effects) {
        self.record_writes(model, step, chosen, &effects.writes);
        for message in &effects.messages {
            let mut actors = Actor::in_move(model, chosen);
            if let Some((actor, _)) = actors.find(|(actor, _)| actor.pid == message.pid) {
                self.record_message(message, Touch { actor, step });
            }
        }
        if matches!(model[chosen.transition].action, Action::Exit) {
            self.writers.retain(|cell, _| cell.pid != Some(chosen.pid));
            self.partners.remove(&chosen.pid);
        }
    }

    fn record_message(&mut self, message: &Message, touch: Touch) {
        let traffic = self.channels.entry(message.channel).or_default();
        let position = traffic.queue.len().min(message.position as usize);
        traffic.last_was_send = message.sent;
        if message.sent {
            traffic.sender = Some(touch);
            return traffic.queue.insert(position, touch.actor);
        }
        traffic.receiver = Some(touch);
        if position < traffic.queue.len() {
            let actor = traffic.queue.remove(position);
            self.partners.insert(actor.pid, touch);
            (self.partners).insert(touch.actor.pid, Touch { actor, ..touch });
        }
    }

    pub(super) fn record_writes(
        &mut self,
        model: &Model,
        step: usize,
        chosen: Move,
        writes: &[Write],
    ) {
        let (pid, transition) = chosen.partner.unwrap_or((chosen.pid, chosen.transition));
        let touch = Touch {
            actor: Actor::new(model, pid, transition),
            step,
        };
        self.writers
            .extend(writes.iter().map(|write| (write.cell, touch)));
    }

    pub(super) fn writer(&self, cell: Cell) -> Option<Touch> {
        self.writers.get(&cell).copied()
    }

    /// With whether it was a send.
    pub(super) fn user(&self, channel: ChannelId) -> Option<(Touch, bool)> {
        let traffic = self.channels.get(&channel)?;
        let sent = traffic.last_was_send;
        Some((
            (if sent {
                traffic.sender
            } else {
                traffic.receiver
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
        let touches = match need {
            Need::Write(cell) => [None, None, self.writer(cell)],
            Need::Send(id) => [partner, ends(id)[1], ends(id)[0]],
            Need::Receive(id) => [partner, ends(id)[0], ends(id)[1]],
        };
        let able = (touches.into_iter().flatten()).filter(|it| helpers.contains(&it.actor.pid));
        able.max_by_key(|touch| touch.step).map(|it| it.actor.pid)
    }
}
