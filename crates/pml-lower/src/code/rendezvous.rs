//! A handshake is one step. The sender does its half on a staged state, and then asks each process
//! that may be listening to finish the step and emit it.

use super::{
    Code, Lowering, Request,
    channel::Channel,
    lowering::{Frame, SOURCE},
    scratch,
};
use crate::{
    Followed, Pid, Problem,
    analysis::{Constants, receives},
    layout::Actor,
    protocol::Note,
};
use pml_ir::{BlockId, Operand, Operator, Width};
use pml_model::{Action, Expr, LocationId, Receive, TransitionId};
use pml_system::Label;

impl Code<'_> {
    fn listeners(&self, id: u32) -> &[(Pid, u32)] {
        let (facts, layout) = (&self.encoding.facts, &self.encoding.layout);
        &self.listeners.get_or_init(|| {
            let mut listeners = vec![Vec::new(); layout.channel_id_limit()];
            for process in layout.distinct_processes() {
                for (counter, instance, location) in process.points(facts) {
                    let constants = Constants {
                        model: facts.model,
                        layout,
                        actor: Some(Actor {
                            pid: process.pid,
                            instance,
                        }),
                    };
                    let mut offered = Vec::new();
                    receives(facts.model, location, &mut offered);
                    let channels = offered
                        .iter()
                        .flat_map(|receive| constants.channels(&receive.channel));
                    channels
                        .filter(|it| it.ty.capacity == 0)
                        .for_each(|it| listeners[it.id as usize].push((process.pid, counter)));
                }
            }
            listeners
        })[id as usize]
    }
}

impl Lowering<'_, '_> {
    pub(super) fn may_offer_rendezvous(&self, id: TransitionId) -> bool {
        matches!(&self.model[id].action, Action::Send { channel, .. } if self.constants().channels(channel).any(|it| it.ty.capacity == 0))
    }

    pub(super) fn offer_rendezvous(
        &mut self,
        channel: &Channel,
        values: &[Expr],
        blocked: BlockId,
    ) {
        let Some((source, id)) = self.frame.statement else {
            return;
        };
        if self.model[source].in_d_step {
            return self.fail(Problem::RendezvousInDStep, self.statement_span());
        }
        // A receiver's escape that sends does not outrank the handshake on offer.
        if matches!(self.request, Request::Receive | Request::CanReceive) {
            return self.b.jump(blocked);
        }
        self.check_field_count(channel, values.len());
        let fields: Vec<_> = values
            .iter()
            .zip(&channel.ty.fields)
            .map(|(value, &ty)| (self.value(value), ty))
            .collect();
        let kept: Vec<_> = fields
            .iter()
            .map(|&(value, ty)| self.cut(value, ty))
            .collect();

        let pid = self.actor().pid;
        let mut listeners: Vec<_> = channel
            .possible_ids
            .iter()
            .flat_map(|&id| self.code.listeners(id))
            .copied()
            .collect();
        listeners.retain(|&(listener, _)| listener != pid || self.layout.is_pooled(pid));
        listeners.sort_unstable();
        listeners.dedup();
        let listeners: Vec<_> = listeners.chunk_by(|a, b| a.0 == b.0).collect();
        let someone = self.b.block();
        self.each_listening(&listeners, |it, _, _, _| it.b.jump(someone));
        self.b.jump(blocked);
        self.b.enter(someone);

        let probing = self.is_probing();
        for (&value, number) in std::iter::once(&channel.id).chain(&kept).zip(0..) {
            self.b.store(
                Width::I32,
                self.code.scratch.message(probing).plus(4 * number),
                value,
            );
        }
        if !probing {
            self.stage(source, id);
        }
        let accepted = self.b.variable(0);
        let ask = |it: &mut Self, like, pid, counter| {
            let answer = it.ask(
                like,
                pid,
                counter,
                if probing {
                    Request::CanReceive
                } else {
                    Request::Receive
                },
            );
            it.b.update(accepted, Operator::Or, answer);
        };
        match listeners[..] {
            [&[(only, _), ..]] if !self.layout.is_pooled(only) => {
                let counter = self.load(self.layout.process(only).counter);
                ask(self, only, only.into(), counter);
            }
            _ => self.each_listening(&listeners, ask),
        }
        self.b.jump_if(Operator::Equal, accepted, 0, blocked);
        if probing {
            return self.commit();
        }
        self.require_determinism();
        self.mark_executed(source, id);
        fields
            .iter()
            .zip(kept)
            .for_each(|(&(value, _), kept)| self.mark_if_truncated(value, kept));
        self.b.set(self.moved, 1);
        self.b.jump(self.step.done);
    }

    /// Runs `body` for each other process that stands at one of its listening counters, with the pid that
    /// it is laid out like, its own pid and its counter.
    fn each_listening(
        &mut self,
        listeners: &[&[(Pid, u32)]],
        mut body: impl FnMut(&mut Self, Pid, Operand, Operand),
    ) {
        for points in listeners {
            let (like, sender) = (points[0].0, self.frame.pid);
            let counters: Vec<_> = points.iter().map(|&(_, counter)| counter).collect();
            let mut visit = |it: &mut Self, pid: Operand, counter| {
                let next = it.b.block();
                it.require_among(counter, &counters, next);
                it.b.jump_if(Operator::Equal, pid, sender, next);
                body(it, like, pid, counter);
                it.b.enter(next);
            };
            match self.layout.pool.filter(|pool| pool.first == like) {
                Some(pool) => {
                    _ = self.each_pooled(pool, |it, counter| visit(it, it.frame.pid, counter))
                }
                None => {
                    let counter = self.load(self.layout.process(like).counter);
                    visit(self, like.into(), counter);
                }
            }
        }
    }

    /// The sender's half. It loses its atomicity.
    fn stage(&mut self, source: LocationId, id: TransitionId) {
        let staging = self.code.scratch.staging();
        self.b.copy(staging, SOURCE, self.state_bytes());
        let labels = self.within(
            Frame {
                state: staging,
                ..self.frame
            },
            |it| it.settle(source, id),
        );
        let sender = self
            .b
            .compute(Operator::ShiftLeft, self.frame.pid, Label::FIRST_SHIFT);
        let label = self.b.compute(Operator::Or, sender, labels);
        self.b.store(Width::I32, scratch::SENDER_FLAGS, label);
        if self.is_stepwise() || self.encoding.setup.followed != Followed::None {
            self.b.store(Width::I32, scratch::SENDER_TRANSITION, id.0);
        }
    }

    pub(super) fn accept_rendezvous(&mut self, receive: &Receive, blocked: BlockId) {
        let message = self.code.scratch.message(self.is_probing());
        let (offered, own) = (
            self.b.load(Width::I32, message),
            self.read(&receive.channel),
        );
        self.b.jump_if(Operator::NotEqual, offered, own, blocked);
        self.with_channel(&receive.channel, |it, channel| {
            if channel.ty.capacity > 0 {
                return it.b.jump(blocked);
            }
            let numbers = 1..=channel.ty.fields.len() as u32;
            let fields: Vec<_> = numbers
                .map(|number| it.b.load(Width::I32, message.plus(4 * number)))
                .collect();
            it.require_match(&receive.patterns, &fields, blocked);
            it.check_field_count(channel, receive.patterns.len());
            it.commit();
            let sender = it.sender();
            if it.encoding.setup.followed != Followed::None && it.b.is_reachable() {
                let sent = it.b.load(Width::I32, scratch::SENDER_TRANSITION);
                it.note(Note::Executed, vec![sender, sent]);
            }
            it.announce(true, sender, channel, 0.into(), &fields);
            it.bind(channel, &receive.patterns, &fields);
            it.announce(false, it.frame.pid, channel, 0.into(), &fields);
            it.arrive();
        });
    }
}
