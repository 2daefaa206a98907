//! `trace` and `notrace`: automata over the sends and receives on the channels that they name.

use super::Lowering;
use crate::{Problem, Slot};
use pml_ir::{BlockId, Operand, Operator, Register};
use pml_model::{Action, ProctypeId, Role, TransitionId};
use pml_system::Flags;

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

    fn advance_trace(&mut self, id: ProctypeId, counter: Slot, event: Event) {
        let (trace, facts) = (&self.model[id], &self.encoding.facts);
        let (in_scope, unmatched, finished) = (self.b.block(), self.b.block(), self.b.block());
        for transition in trace.transition_ids() {
            if let Action::Event { send, pattern } = &self.model[transition].action
                && *send == event.sent
            {
                let named = self.within(self.frame_outside(), |it| it.read(&pattern.channel));
                self.b
                    .jump_if(Operator::Equal, named, event.channel, in_scope);
            }
        }
        self.b.jump(finished);
        self.b.enter(in_scope);

        let rank = self.load(counter);
        for &location in facts.ranked(id) {
            self.when(Operator::Equal, rank, facts.rank(location), |it| {
                let at = &it.model[location];
                for options in at.escapes.iter().chain([&at.choices]) {
                    let matched = it.b.variable(0);
                    options
                        .iter()
                        .for_each(|&option| it.try_option(option, counter, event, matched));
                    it.b.jump_if(Operator::NotEqual, matched, 0, finished);
                }
                it.b.jump(unmatched);
            });
        }
        self.b.enter(unmatched);
        match trace.role {
            // The forbidden sequence did not happen, and only its first chance counts.
            Role::Notrace => self.store(counter, facts.rank(trace.exit)),
            _ => self.violate(Problem::Trace, Flags::TRACE),
        }
        self.b.enter(finished);
    }

    /// Follows the option if it matches. A second match is a violation, as in SPIN: to follow just one
    /// of them could miss what the other forbids.
    fn try_option(&mut self, option: TransitionId, counter: Slot, event: Event, matched: Register) {
        let (transition, next) = (&self.model[option], self.b.block());
        let (trace, target) = (&self.model[transition.owner], transition.target);
        self.within(self.frame_outside(), |it| {
            it.require_event(option, event, next)
        });
        self.when(Operator::NotEqual, matched.into(), 0, |it| {
            if !matches!(transition.action, Action::Else) {
                it.violate(Problem::TraceChoice, Flags::TRACE);
            }
            it.b.jump(next);
        });
        self.b.set(matched, 1);
        self.store(counter, self.encoding.facts.rank(target));
        self.raise(self.marks_at(target));
        if trace.role == Role::Notrace && target == trace.exit {
            self.violate(Problem::Notrace, Flags::TRACE);
        }
        self.b.enter(next);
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
