//! Who last touched each variable and channel. Its size does not grow with the run.

use crate::view::Actor;
use pml_engine::{Cell, ChannelId, Effects, Move, Write};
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
    /// With whether it was a send.
    users: FxHashMap<ChannelId, (Touch, bool)>,
}

impl History {
    pub fn record(&mut self, model: &Model, step: usize, chosen: Move, effects: &Effects) {
        self.record_writes(model, step, chosen, &effects.writes);
        for message in &effects.messages {
            let mut actors = Actor::in_move(model, chosen);
            if let Some((actor, _)) = actors.find(|(actor, _)| actor.pid == message.pid) {
                self.users
                    .insert(message.channel, (Touch { actor, step }, message.sent));
            }
        }
        if matches!(model[chosen.transition].action, Action::Exit) {
            self.writers.retain(|cell, _| cell.pid != Some(chosen.pid));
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

    pub(super) fn user(&self, channel: ChannelId) -> Option<(Touch, bool)> {
        self.users.get(&channel).copied()
    }
}
