//! When each statement is executable, and what it does.

use super::{
    Lowering,
    lowering::{Commit, Frame},
};
use crate::{
    Problem, is_certain,
    protocol::{ANSWER_FAIL, ANSWER_HALT, MONITOR_REJECTED, Note},
};
use pml_ir::{BlockId, Operand, Operator};
use pml_model::{Action, Expr, LocationId, TransitionId};
use pml_system::Flags;

impl Lowering<'_, '_> {
    /// Takes the transition, and goes on as far as its step does; or else goes to `blocked`. An `else`
    /// is executable here: whoever offers it has tried the choices before it.
    pub(super) fn perform(&mut self, source: LocationId, id: TransitionId, blocked: BlockId) {
        if self.b.is_reachable() {
            self.within(
                Frame {
                    statement: Some((source, id)),
                    ..self.frame
                },
                |it| it.statement(id, blocked),
            );
        }
    }

    fn statement(&mut self, id: TransitionId, blocked: BlockId) {
        let transition = &self.model[id];
        match &transition.action {
            Action::DStep => return self.enter_d_step(id, blocked),
            Action::Receive { receive, keep } => return self.receive(receive, *keep, blocked),
            _ if self.frame.listening => return self.b.jump(blocked),
            action if is_certain(action) && self.is_probing() => return self.commit(),
            Action::Send {
                channel,
                values,
                sorted,
            } => return self.send(channel, values, *sorted, blocked),
            Action::Exit => return self.exit(blocked),
            Action::Event { .. } => return self.b.jump(blocked),
            Action::Skip | Action::Else => {}
            action if self.constants().is_silent(&self.encoding.setup, action) => {}
            Action::Condition(condition) => self.require(condition, blocked),
            Action::Assign(place, value) => {
                let value = self.value_as(value, self.model[place.variable].ty);
                let element = self.element(place);
                self.commit();
                self.write(place.variable, element, value);
            }
            Action::Discard(value) => _ = self.value(value),
            Action::Initialise(variable, values) => self.fill(*variable, values),
            Action::Assert(condition) => self.assert(condition),
            Action::Print { arguments, .. } => self.print(id, arguments),
            Action::Run {
                proctype,
                arguments,
                priority,
                result,
            } => self.run(*proctype, arguments, *priority, result.as_ref()),
            Action::SetPriority { pid, value } => self.set_priority(pid, value),
        }
        self.commit();
        self.arrive();
    }

    fn assert(&mut self, condition: &Expr) {
        let (failed, next) = (self.b.cold_block(), self.b.block());
        self.commit();
        self.branch(condition, next, failed);
        self.b.enter(failed);
        self.violate(Problem::Assertion, Flags::ASSERTION);
        self.b.enter(next);
    }

    /// A failure that the run goes on from.
    pub(super) fn violate(&mut self, problem: Problem, flag: Flags) {
        self.narrate(problem, self.statement_span(), Vec::new());
        self.raise(flag);
    }

    pub(super) fn statement_span(&self) -> pml_source::Span {
        self.frame
            .statement
            .map(|(_, id)| self.model[id].span)
            .unwrap_or_default()
    }

    fn print(&mut self, id: TransitionId, arguments: &[Expr]) {
        let values = self.values(arguments);
        self.commit();
        if self.is_stepwise() {
            self.note(Note::Printed(id), values.clone());
        }
        if let Some(monitor) = self.layout.observer.filter(|_| self.encoding.setup.events) {
            let arguments = std::iter::once(self.load(monitor)).chain(values).collect();
            let next = self.note(Note::Event(id), arguments);
            self.halt_if_asked(next);
            self.when(Operator::Equal, next, ANSWER_FAIL, |it| {
                it.violate(Problem::Monitor, Flags::MONITOR);
                it.store(monitor, MONITOR_REJECTED);
            });
            self.when(Operator::NotEqual, next, ANSWER_FAIL, |it| {
                it.store(monitor, next)
            });
        }
    }

    pub(super) fn halt_if_asked(&mut self, answer: Operand) {
        self.when(Operator::Equal, answer, ANSWER_HALT, |it| {
            it.emit(Flags::HALT)
        });
    }

    /// Jumps to `yes` if the transition is executable, or has a run-time error, and else goes on.
    pub(super) fn probe(&mut self, source: LocationId, id: TransitionId, yes: BlockId) {
        let no = self.b.block();
        self.within(
            Frame {
                commit: Commit::Probe(yes),
                fault: yes,
                ..self.frame
            },
            |it| it.perform(source, id, no),
        );
        self.b.enter(no);
    }
}
