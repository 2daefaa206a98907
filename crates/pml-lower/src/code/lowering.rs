//! The state of lowering one routine, and the small pieces that all its parts use.

use super::{Code, Request, Style, continuation::Pending, pool::shift_of, scratch};
use crate::{
    CLAIM, Encoding, Layout, Pid, Problem, Slot, analysis::Constants, layout::Actor, protocol::Note,
};
use pml_ir::{Address, BlockId, Builder, Operand, Operator, Register, Routine, Space, Width};
use pml_model::{LocationId, Model, TransitionId};
use pml_source::Span;
use pml_system::{Flags, Label};

pub(super) const SOURCE: Address = Address::new(Space::Source, 0);
pub(super) const TARGET: Address = Address::new(Space::Target, 0);

pub(super) struct Lowering<'c, 'm> {
    pub code: &'c Code<'m>,
    pub encoding: &'c Encoding<'m>,
    pub layout: &'c Layout<'m>,
    pub model: &'m Model,
    pub request: Request,
    /// Of the process whose routine this is.
    pub own_pid: Operand,
    pub b: Builder,
    pub frame: Frame,
    pub step: Step,
    /// Whether the routine has emitted anything.
    pub moved: Register,
    pub pending: Pending,
    notes: Vec<Note>,
}

pub(super) struct Lowered {
    pub routine: Routine,
    pub notes: Vec<Note>,
}

/// What is true at one point of the code. Each branch starts from a copy.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Whose locals and pid an expression means.
    pub actor: Option<Actor>,
    /// The claim's, for no process.
    pub pid: Operand,
    /// How far the process lies from where its actor is laid out: 0 unless it is in the pool.
    pub shift: Operand,
    /// The actor is being created, so its constants are not checked yet.
    pub creating: bool,
    /// The state that is read and written.
    pub state: Address,
    pub commit: Commit,
    /// Where a run-time error goes.
    pub fault: BlockId,
    pub statement: Option<(LocationId, TransitionId)>,
    /// The `d_step` that the statement opens, and where that was offered.
    pub opened: Option<(LocationId, TransitionId)>,
    /// Whether `timeout` may be true: only in a step's first statement.
    pub timeout: bool,
    /// Only a receive of the rendezvous on offer is executable.
    pub listening: bool,
}

/// What happens when a statement has been found executable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Commit {
    /// The successor starts as a copy of this state.
    Copy(Address),
    /// The successor is already being built.
    Done,
    /// That was all we asked.
    Probe(BlockId),
}

/// The choice that is being lowered, from its guard to its record.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub first: Option<TransitionId>,
    /// Set when the step commits.
    pub flags: Register,
    /// Of the loops in the atomic sequence, and in the present `d_step`.
    pub turns: Register,
    pub d_step_turns: Register,
    /// Where to go after emitting.
    pub done: BlockId,
}

impl Step {
    pub fn new(b: &mut Builder, first: Option<TransitionId>) -> Self {
        Self {
            first,
            flags: b.register(),
            turns: b.register(),
            d_step_turns: b.register(),
            done: b.block(),
        }
    }
}

impl<'c, 'm> Lowering<'c, 'm> {
    pub fn new(code: &'c Code<'m>, actor: Option<Actor>, request: Request) -> Self {
        let (encoding, mut b) = (&*code.encoding, Builder::default());
        let (pid, shift) = match (actor, encoding.layout.pool) {
            (Some(actor), Some(pool)) if actor.pid == pool.first => {
                let pid = b.load(Width::U8, scratch::PID);
                (pid, shift_of(&mut b, pool, pid))
            }
            _ => (actor.map_or(CLAIM, |it| it.pid).into(), 0.into()),
        };
        let frame = Frame {
            actor,
            pid,
            shift,
            creating: false,
            state: SOURCE,
            commit: Commit::Copy(SOURCE),
            fault: b.cold_block(),
            statement: None,
            opened: None,
            timeout: true,
            listening: false,
        };
        Self {
            code,
            encoding,
            layout: &encoding.layout,
            model: encoding.facts.model,
            request,
            own_pid: pid,
            frame,
            step: Step::new(&mut b, None),
            moved: b.variable(0),
            pending: Pending::default(),
            notes: Vec::new(),
            b,
        }
    }

    pub fn lower(mut self, body: impl FnOnce(&mut Self)) -> Lowered {
        body(&mut self);
        Lowered {
            routine: self.b.finish(),
            notes: self.notes,
        }
    }

    /// Runs `body` in a changed frame, and then restores the frame.
    pub fn within<T>(&mut self, frame: Frame, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = body(self);
        self.frame = outer;
        result
    }

    pub fn actor(&self) -> Actor {
        self.frame.actor.expect("statements belong to processes")
    }

    pub fn pid(&self) -> Option<Pid> {
        self.frame.actor.map(|actor| actor.pid)
    }

    pub fn constants(&self) -> Constants<'c, 'm> {
        Constants {
            model: self.model,
            layout: self.layout,
            actor: self.frame.actor.filter(|_| !self.frame.creating),
        }
    }

    pub fn is_probing(&self) -> bool {
        matches!(self.frame.commit, Commit::Probe(_))
    }

    pub fn is_stepwise(&self) -> bool {
        self.code.style != Style::Fast
    }

    pub fn load(&mut self, field: Slot) -> Operand {
        self.b
            .load(field.width, self.frame.state.plus(field.offset))
    }

    pub fn store(&mut self, field: Slot, value: impl Into<Operand>) {
        self.b
            .store(field.width, self.frame.state.plus(field.offset), value);
    }

    /// Where the frame's process has what its actor has at this offset.
    pub fn own(&mut self, offset: u32) -> Address {
        let most = self.layout.pool.map_or(0, |pool| pool.most_shift());
        self.b
            .index(self.frame.state.plus(offset), self.frame.shift, most)
    }

    pub fn load_own(&mut self, slot: Slot) -> Operand {
        let address = self.own(slot.offset);
        self.b.load(slot.width, address)
    }

    pub fn store_own(&mut self, slot: Slot, value: impl Into<Operand>) {
        let address = self.own(slot.offset);
        self.b.store(slot.width, address, value);
    }

    pub fn state_bytes(&self) -> u32 {
        8 * self.layout.state_words as u32
    }

    /// Marks the point from which the statement has effects.
    pub fn commit(&mut self) {
        match self.frame.commit {
            Commit::Probe(executable) => self.b.jump(executable),
            Commit::Copy(origin) => {
                self.require_determinism();
                self.b.copy(TARGET, origin, self.state_bytes());
                let movers = self.movers();
                self.b.set(self.step.flags, movers);
                self.b.set(self.step.turns, 0);
            }
            Commit::Done => {}
        }
        self.frame = Frame {
            state: TARGET,
            commit: Commit::Done,
            listening: false,
            ..self.frame
        };
    }

    /// A step begins. In a `D_proctype`, no earlier option may have begun one.
    pub fn require_determinism(&mut self) {
        let proctype = self
            .frame
            .actor
            .map(|actor| self.layout.instance(actor).proctype);
        if proctype.is_some_and(|id| self.model[id].deterministic) {
            self.fail_if(
                Operator::NotEqual,
                self.moved.into(),
                0,
                Problem::Nondeterminism,
                self.statement_span(),
            );
        }
    }

    /// The label that a record starts with.
    pub fn movers(&mut self) -> Operand {
        let first = match self.request {
            Request::Receive => self.b.load(Width::I32, scratch::SENDER_FLAGS),
            _ => self
                .b
                .compute(Operator::ShiftLeft, self.frame.pid, Label::FIRST_SHIFT),
        };
        let last = self
            .b
            .compute(Operator::ShiftLeft, self.frame.pid, Label::LAST_SHIFT);
        self.b.compute(Operator::Or, first, last)
    }

    pub fn raise(&mut self, flags: Flags) {
        if !flags.is_empty() {
            self.b.update(self.step.flags, Operator::Or, flags);
        }
    }

    /// Emits the successor, and goes on to the next choice.
    pub fn emit(&mut self, more_flags: Flags) {
        self.emit_with(self.step.flags.into(), more_flags);
    }

    pub fn emit_with(&mut self, flags: Operand, more_flags: Flags) {
        if let Some(transition) = self.step.first.filter(|_| self.is_stepwise()) {
            let mut arguments = vec![self.own_pid];
            if self.request == Request::Receive {
                arguments.extend([
                    self.sender(),
                    self.b.load(Width::I32, scratch::SENDER_TRANSITION),
                ]);
            }
            self.note(Note::Moved(transition), arguments);
        }
        let flags = self.b.compute(Operator::Or, flags, more_flags);
        self.b.emit(flags);
        self.b.set(self.moved, 1);
        self.b.jump(self.step.done);
    }

    /// The pid that offers the rendezvous.
    pub fn sender(&mut self) -> Operand {
        self.b.load(
            Width::U8,
            scratch::SENDER_FLAGS.plus(Label::FIRST_SHIFT / 8),
        )
    }

    pub fn note(&mut self, note: Note, arguments: Vec<Operand>) -> Operand {
        if self.code.style == Style::Silent
            && matches!(note, Note::Moved(_) | Note::Wrote(_) | Note::Message { .. })
        {
            return 0.into();
        }
        self.notes.push(note);
        self.b.host(self.notes.len() as u32 - 1, arguments)
    }

    /// Tells the host of a problem, if the code is stepwise.
    pub fn narrate(&mut self, problem: Problem, span: Span, arguments: Vec<Operand>) {
        if self.is_stepwise() && !self.is_probing() && self.b.is_reachable() {
            let transition = self.frame.statement.map(|(_, id)| id);
            let begun = self.frame.commit == Commit::Done;
            self.note(
                Note::Fault {
                    problem,
                    span,
                    transition,
                    begun,
                },
                [vec![self.frame.pid], arguments].concat(),
            );
        }
    }

    /// A run-time error.
    pub fn fail(&mut self, problem: Problem, span: Span) {
        self.narrate(problem, span, Vec::new());
        self.b.jump(self.frame.fault);
    }

    /// A run-time error if the operator gives anything but 0.
    pub fn fail_if(
        &mut self,
        operator: Operator,
        left: Operand,
        right: impl Into<Operand>,
        problem: Problem,
        span: Span,
    ) {
        let (failed, next) = (self.b.cold_block(), self.b.block());
        self.b.branch(operator, left, right, failed, next);
        self.b.enter(failed);
        self.narrate(problem, span, vec![left]);
        self.b.jump(self.frame.fault);
        self.b.enter(next);
    }

    /// Lowers `body` so that it runs only if the operator gives anything but 0.
    pub fn when(
        &mut self,
        operator: Operator,
        left: Operand,
        right: impl Into<Operand>,
        body: impl FnOnce(&mut Self),
    ) {
        let (then, next) = (self.b.block(), self.b.block());
        self.b.branch(operator, left, right, then, next);
        self.b.enter(then);
        if self.b.is_reachable() {
            self.within(self.frame, body);
        }
        self.b.enter(next);
    }

    /// Goes on if `counter` is one of the sorted `values`, and else to `otherwise`.
    pub fn require_among(&mut self, counter: Operand, values: &[u32], otherwise: BlockId) {
        let found = self.b.block();
        let mut rest = values;
        while let Some(&first) = rest.first() {
            let run = rest
                .iter()
                .zip(first..)
                .take_while(|&(&value, expected)| value == expected)
                .count();
            let near = rest.partition_point(|&value| value < first + u32::BITS);
            let (offset, next) = (
                self.b.compute(Operator::Subtract, counter, first),
                self.b.block(),
            );
            if run >= near {
                self.b
                    .branch(Operator::Outside, offset, run as u32, next, found);
            } else {
                let mask = rest[..near]
                    .iter()
                    .fold(0, |mask, value| mask | 1_u32 << (value - first));
                // One unpredictable branch costs less than two.
                let bit = self.b.compute(Operator::ShiftRight, mask, offset);
                let outside = self.b.compute(Operator::Outside, offset, u32::BITS);
                let inside = self.b.compute(Operator::Xor, outside, 1);
                self.b.branch(Operator::And, bit, inside, found, next);
            }
            self.b.enter(next);
            rest = &rest[run.max(near)..];
        }
        self.b.jump(otherwise);
        self.b.enter(found);
    }

    /// Puts a request, about the present state, to the process that has `pid` and is laid out as `like`.
    pub fn ask(&mut self, like: Pid, pid: Operand, counter: Operand, request: Request) -> Operand {
        let is_pooled = self.layout.is_pooled(like);
        if is_pooled {
            self.b.store(Width::U8, scratch::PID, pid);
        }
        let answer = self.b.call(
            self.code.routines(like, request),
            counter,
            self.frame.state.space,
        );
        // This routine starts again if it runs out of room for records.
        if is_pooled {
            self.b.store(Width::U8, scratch::PID, self.own_pid);
        }
        answer
    }

    /// The frame of a process whose pid is known.
    pub fn frame_of(&self, pid: Pid, instance: usize) -> Frame {
        let pool = self.layout.pool.filter(|_| self.layout.is_pooled(pid));
        Frame {
            actor: Some(Actor {
                pid: self.layout.specialised_for(pid),
                instance,
            }),
            pid: pid.into(),
            shift: pool.map_or(0, |it| it.shift(pid)).into(),
            ..self.frame
        }
    }

    /// The frame of a trace, or of anything else that is no process.
    pub fn frame_outside(&self) -> Frame {
        Frame {
            actor: None,
            pid: CLAIM.into(),
            shift: 0.into(),
            ..self.frame
        }
    }
}
