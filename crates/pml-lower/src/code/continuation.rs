//! What follows a statement within its step: `d_step`s, atomic sequences and merged private steps.
//!
//! While just one statement can follow, it is executed in place. At a choice, a rendezvous or a long
//! loop, the state is emitted with [`Flags::CONTINUES`], and the caller explores on from there.

use super::{
    Lowering,
    lowering::{Commit, Frame, TARGET},
};
use crate::{
    CLAIM, Problem, is_certain,
    protocol::{ANSWER_FAIL, LOOP_PERIOD, Note},
};
use pml_ir::{BlockId, Operator, Register};
use pml_model::{Action, LocationId, TransitionId};
use pml_system::Flags;
use rustc_hash::FxHashMap;

/// How many statements are lowered in place after one choice, and in one routine.
const STEP_BUDGET: usize = 200;
const ROUTINE_BUDGET: usize = 1_500;

/// The locations that the present step goes on from, each with whether `timeout` may be true.
#[derive(Default)]
pub(super) struct Pending {
    blocks: FxHashMap<(LocationId, bool), BlockId>,
    unlowered: Vec<(LocationId, bool)>,
    spent_on_routine: usize,
}

impl Lowering<'_, '_> {
    /// Ends the frame's statement, whose effects are done.
    pub(super) fn arrive(&mut self) {
        let Some((source, id)) = self.frame.statement.filter(|_| self.b.is_reachable()) else {
            return;
        };
        let transition = &self.model[id];
        self.mark_executed(source, id);
        self.note_executed(id);
        if let Some((offered_at, d_step)) = self.frame.opened {
            self.mark_executed(offered_at, d_step);
            self.note_executed(d_step);
            self.b.set(self.step.d_step_turns, 0);
        }
        let labels = self.settle(
            self.frame
                .opened
                .map_or(source, |(offered_at, _)| offered_at),
            id,
        );
        self.raise(labels);
        if self.model[transition.target].in_d_step {
            return self.go_on(transition.target, self.frame.timeout);
        }
        self.set_last();
        let merged = self
            .encoding
            .independence
            .at(self.actor(), transition.target)
            .merged;
        if !transition.stays_atomic && !merged {
            self.emit(Flags::empty());
        } else if self.may_go_on_in_place(transition.target) {
            self.go_on(transition.target, false);
        } else {
            self.emit(Flags::CONTINUES);
        }
    }

    fn note_executed(&mut self, id: TransitionId) {
        if self.encoding.follows(id) {
            self.note(Note::Executed, vec![self.frame.pid, id.0.into()]);
        }
    }

    pub(super) fn counter_at(&self, location: LocationId) -> u32 {
        self.layout.instance(self.actor()).counters.start + self.encoding.facts.rank(location)
    }

    /// Moves the counter and forgets dead values. Gives the flags of the arrival.
    pub(super) fn settle(&mut self, source: LocationId, id: TransitionId) -> Flags {
        let (actor, target) = (self.actor(), self.model[id].target);
        for variable in self.encoding.liveness.dying(self.model, source, id) {
            self.forget(variable);
        }
        if !self.model[target].in_d_step {
            self.store_own(
                self.layout.process(actor.pid).counter,
                self.counter_at(target),
            );
        }
        let (facts, independence) = (&self.encoding.facts, &self.encoding.independence);
        self.marks_at(target)
            | Flags::WAKES.when(independence.is_woken_by(facts, actor, source, id))
    }

    /// The labels here that the check looks at.
    pub(super) fn marks_at(&self, location: LocationId) -> Flags {
        let (at, setup) = (&self.model[location], &self.encoding.setup);
        Flags::ACCEPT.when(at.accept && (setup.accept_labels || self.pid() == Some(CLAIM)))
            | Flags::PROGRESS.when(at.progress && setup.progress_labels)
    }

    pub(super) fn set_last(&mut self) {
        if let Some(last) = self.layout.last.filter(|_| self.pid() != Some(CLAIM)) {
            self.store(last, self.frame.pid);
        }
    }

    fn may_go_on_in_place(&self, location: LocationId) -> bool {
        let at = &self.model[location];
        let affordable = self.pending.blocks.len() < STEP_BUDGET
            && self.pending.spent_on_routine < ROUTINE_BUDGET;
        !self.is_stepwise()
            && !self.encoding.facts.features.observes_scheduling
            && (!self.model[at.owner].deterministic || at.choices.len() == 1)
            && (affordable || self.pending.blocks.contains_key(&(location, false)))
            && at
                .choices
                .iter()
                .filter(|&&id| is_certain(&self.model[id].action))
                .count()
                < 2
            && !at.transitions().any(|id| {
                self.may_offer_rendezvous(id) || matches!(self.model[id].action, Action::Exit)
            })
    }

    fn go_on(&mut self, location: LocationId, timeout: bool) {
        let key = (location, timeout && self.encoding.facts.features.timeout);
        let block = *self.pending.blocks.entry(key).or_insert_with(|| {
            self.pending.unlowered.push(key);
            self.pending.spent_on_routine += self.model[location].transitions().count();
            self.b.block()
        });
        self.b.jump(block);
    }

    /// Lowers everything that the present step goes on to.
    pub(super) fn lower_pending(&mut self) {
        while let Some((location, timeout)) = self.pending.unlowered.pop() {
            self.b.enter(self.pending.blocks[&(location, timeout)]);
            let frame = Frame {
                state: TARGET,
                commit: Commit::Done,
                listening: false,
                timeout,
                ..self.frame
            };
            self.within(frame, |it| {
                if it.model[location].in_d_step {
                    it.continue_d_step(location)
                } else {
                    it.continue_atomic(location)
                }
            });
        }
        self.pending.blocks.clear();
    }

    /// A `d_step` is executable if one of its first statements is.
    pub(super) fn enter_d_step(&mut self, id: TransitionId, blocked: BlockId) {
        self.frame.opened = self.frame.opened.or(self.frame.statement);
        self.first_executable(self.model[id].target);
        self.b.jump(blocked);
    }

    fn first_executable(&mut self, location: LocationId) {
        for &id in &self.model[location].choices {
            let next = self.b.block();
            self.perform(location, id, next);
            self.b.enter(next);
        }
    }

    fn continue_d_step(&mut self, location: LocationId) {
        let at = &self.model[location];
        self.frame.statement = at.choices.first().map(|&id| (location, id));
        let turns = self.step.d_step_turns;
        self.each_period(location, turns, |it| {
            let is_first = it.b.compute(Operator::Equal, turns, LOOP_PERIOD);
            it.b.set(turns, LOOP_PERIOD);
            let answer = it.note(Note::Loop, vec![location.0.into(), is_first]);
            it.halt_if_asked(answer);
            it.fail_if(
                Operator::Equal,
                answer,
                ANSWER_FAIL,
                Problem::DStepEndless,
                at.span,
            );
        });
        self.first_executable(location);
        self.fail(Problem::DStepBlocked, at.span);
    }

    /// Counts a turn at a loop head, and runs `body` once in a while.
    fn each_period(&mut self, location: LocationId, turns: Register, body: impl FnOnce(&mut Self)) {
        if self.encoding.facts.is_loop_head(location) {
            self.b.update(turns, Operator::Add, 1);
            let phase = self.b.compute(Operator::And, turns, LOOP_PERIOD - 1);
            self.when(Operator::Equal, phase, 0, body);
        }
    }

    fn continue_atomic(&mut self, location: LocationId) {
        let (at, hand_over) = (&self.model[location], self.b.block());
        self.each_period(location, self.step.turns, |it| it.b.jump(hand_over));
        for level in at.escapes.iter().chain([&at.choices]) {
            let is_else = |id: TransitionId| matches!(self.model[id].action, Action::Else);
            if level.iter().skip(1).all(|&id| is_else(id)) {
                for &id in level {
                    let next = self.b.block();
                    self.perform(location, id, next);
                    self.b.enter(next);
                }
            } else {
                self.only_executable(location, level, hand_over);
            }
        }
        self.emit(Flags::empty());
        self.b.enter(hand_over);
        self.emit(Flags::CONTINUES);
    }

    /// Takes the one executable choice. Goes to `several` if there are more, and on if there is none.
    fn only_executable(
        &mut self,
        location: LocationId,
        choices: &[TransitionId],
        several: BlockId,
    ) {
        let chosen = self.b.variable(0);
        for (&id, number) in choices.iter().zip(1..) {
            let (yes, next) = (self.b.block(), self.b.block());
            let is_else = matches!(self.model[id].action, Action::Else);
            if is_else {
                self.b.jump_if(Operator::NotEqual, chosen, 0, next);
            }
            self.probe(location, id, yes);
            self.b.jump(next);
            self.b.enter(yes);
            if number > 1 && !is_else {
                self.b.jump_if(Operator::NotEqual, chosen, 0, several);
            }
            self.b.set(chosen, number);
            self.b.enter(next);
        }
        let none = self.b.block();
        for (&id, number) in choices.iter().zip(1..) {
            self.when(Operator::Equal, chosen.into(), number, |it| {
                it.perform(location, id, none)
            });
        }
        self.b.enter(none);
    }
}
