//! `trace` and `notrace`: automata over the sends and receives on the channels that they name.

use super::{Lowering, lowering::Frame};
use crate::{Field, Problem, protocol::flag};
use pml_ir::{BlockId, Operand, Operator};
use pml_model::{Action, ProctypeId, Role, TransitionId};

#[derive(Clone, Copy)]
struct Event<'a> {
    sent: bool,
    channel: Operand,
    fields: &'a [Operand],
}

impl Lowering<'_, '_> {
    pub(super) fn advance_traces(&mut self, sent: bool, channel: Operand, fields: &[Operand]) {
        for &(trace, counter) in &self.layout.traces {
            self.advance_trace(
                trace,
                counter,
                Event {
                    sent,
                    channel,
                    fields,
                },
            );
        }
    }

    fn advance_trace(&mut self, id: ProctypeId, counter: Field, event: Event) {
        let (trace, survey) = (&self.model[id], &self.blueprint.survey);
        let (in_scope, unmatched, finished) = (self.b.block(), self.b.block(), self.b.block());
        for transition in trace.transition_ids() {
            if let Action::Event { send, pattern } = &self.model[transition].action
                && *send == event.sent
            {
                let named = self.within(
                    Frame {
                        actor: None,
                        ..self.frame
                    },
                    |it| it.read(&pattern.channel),
                );
                self.b
                    .jump_if(Operator::Equal, named, event.channel, in_scope);
            }
        }
        self.b.jump(finished);
        self.b.enter(in_scope);

        let rank = self.load(counter);
        for &location in survey.ranked(id) {
            self.when(Operator::Equal, rank, survey.rank(location), |it| {
                for transition in it.model[location].transitions() {
                    let (target, next) = (it.model[transition].target, it.b.block());
                    it.within(
                        Frame {
                            actor: None,
                            ..it.frame
                        },
                        |it| it.require_event(transition, event, next),
                    );
                    it.store(counter, survey.rank(target));
                    if trace.role == Role::Notrace && target == trace.exit {
                        it.violate(Problem::Notrace, flag::TRACE);
                    }
                    it.b.jump(finished);
                    it.b.enter(next);
                }
                it.b.jump(unmatched);
            });
        }
        self.b.enter(unmatched);
        match trace.role {
            // The forbidden sequence did not happen, and only its first chance counts.
            Role::Notrace => self.store(counter, survey.rank(trace.exit)),
            _ => self.violate(Problem::Trace, flag::TRACE),
        }
        self.b.enter(finished);
    }

    /// A statement that is no send or receive takes any event, as in SPIN.
    fn require_event(&mut self, transition: TransitionId, event: Event, mismatch: BlockId) {
        match &self.model[transition].action {
            Action::Event { send, .. } if *send != event.sent => self.b.jump(mismatch),
            Action::Event { pattern, .. } => {
                let named = self.read(&pattern.channel);
                self.b
                    .jump_if(Operator::NotEqual, named, event.channel, mismatch);
                self.require_match(&pattern.patterns, event.fields, mismatch);
            }
            Action::Condition(condition) => self.require(condition, mismatch),
            _ => {}
        }
    }
}
