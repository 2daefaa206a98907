//! The routine for one process at one location: which of its choices it may take.

use super::{
    Lowering, Request,
    lowering::{Commit, Frame, SOURCE, Step},
};

use pml_ir::{BlockId, Operator};
use pml_model::{Action, LocationId, TransitionId};
use pml_system::Flags;

impl Lowering<'_, '_> {
    /// With `only`, just the choice of that number, which no other may be able to hold back.
    pub(super) fn offer(&mut self, location: LocationId, only: Option<usize>) {
        let (yes, finished) = (self.b.block(), self.b.block());
        let listening = matches!(self.request, Request::Receive | Request::CanReceive);
        let commit = match self.request {
            Request::Move => Commit::Copy(SOURCE),
            Request::Receive => Commit::Copy(self.code.scratch.staging()),
            Request::CanMove | Request::CanReceive => Commit::Probe(yes),
        };
        self.frame = Frame {
            commit,
            ..self.frame
        };

        let at = &self.model[location];
        if let Some(first) = at.transitions().next() {
            self.attempt(first, yes, |it| it.gate(finished));
        }
        self.frame.listening = listening;
        for escape in &at.escapes {
            escape.iter().for_each(|&id| self.choice(location, id, yes));
            self.b.jump_if(Operator::NotEqual, self.moved, 0, finished);
            // An executable escape also outranks a rendezvous that the main sequence would receive.
            for &id in escape.iter().filter(|_| listening) {
                self.within(
                    Frame {
                        listening: false,
                        ..self.frame
                    },
                    |it| it.probe(location, id, finished),
                );
            }
        }
        only.map_or(&at.choices[..], |it| &at.choices[it..=it])
            .iter()
            .for_each(|&id| self.choice(location, id, yes));
        self.b.enter(finished);
        self.b.finish_with(self.moved);
        self.b.enter(yes);
        self.b.finish_with(1);
    }

    pub(super) fn executability(&mut self, source: LocationId, id: TransitionId) {
        let yes = self.b.block();
        self.probe(source, id, yes);
        self.b.finish_with(0);
        self.b.enter(yes);
        self.b.finish_with(1);
    }

    fn choice(&mut self, location: LocationId, id: TransitionId, yes: BlockId) {
        self.attempt(id, yes, |it| {
            if matches!(it.model[id].action, Action::Else) {
                it.b.jump_if(Operator::NotEqual, it.moved, 0, it.step.done);
            }
            it.perform(location, id, it.step.done);
            it.lower_pending();
        });
    }

    /// Lowers `body` as one step, whose run-time errors are records, and goes on after it.
    fn attempt(&mut self, first: TransitionId, yes: BlockId, body: impl FnOnce(&mut Self)) {
        self.step = Step::new(&mut self.b, Some(first));
        self.frame.fault = self.b.cold_block();
        body(self);
        self.b.jump(self.step.done);
        self.b.enter(self.frame.fault);
        if self.is_probing() {
            self.b.jump(yes);
        }
        self.emit_fault();
    }

    pub(super) fn emit_fault(&mut self) {
        if self.b.is_reachable() {
            let movers = self.movers();
            self.emit_with(movers, Flags::FATAL);
        }
        self.b.enter(self.step.done);
    }

    /// What holds a process back wherever it is: its `provided` clause, and higher priorities.
    fn gate(&mut self, held: BlockId) {
        let actor = self.actor();
        if let Some(condition) = &self.model[self.layout.instance(actor).proctype].provided {
            self.require(condition, held);
        }
        let Some(own) = self
            .layout
            .process(actor.pid)
            .priority
            .filter(|_| self.request == Request::Move)
        else {
            return;
        };
        let own = self.load_own(own);
        for process in self
            .layout
            .processes
            .iter()
            .filter(|process| process.pid != actor.pid || self.layout.is_pooled(actor.pid))
        {
            let other = process
                .priority
                .map_or(0.into(), |priority| self.load(priority));
            self.when(Operator::Greater, other, own, |it| {
                let enabled = it.is_enabled(process);
                it.b.jump_if(Operator::NotEqual, enabled, 0, held);
            });
        }
    }
}
