//! Why an expression has its value: the parts that decide it, and what they read.

use super::Diagnosis;
use super::syntax::{operands, subexpressions};
use crate::view::{Wording, count, shorten};
use pml_engine::{Cell, ChannelId, Pid, Run};
use pml_model::{BinaryOp, Expr, ExprKind, Model, Place, Remote, TransitionId, UnaryOp};

/// Of a longer conjunction, only the false conjuncts are shown.
const SHOWN_CONJUNCTS: usize = 6;
const SHOWN_FACTS: usize = 10;
const QUOTE_WIDTH: usize = 160;

/// Something in the state that an expression depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    Variable(Cell),
    Channel(ChannelId),
    Other(String),
}

/// The element that `place` names for process `pid`, unless an index is bad.
pub(super) fn locate(
    model: &Model,
    run: &mut Run,
    place: &Place,
    pid: Option<Pid>,
) -> Option<Cell> {
    let variable = &model[place.variable];
    let mut element = 0;
    for (index, length) in place.indices.iter().zip(variable.dimensions()) {
        let index = u32::try_from(run.evaluate(index, pid).ok()?).ok()?;
        element = element * length + (index < length).then_some(index)?;
    }
    let pid = variable.owner.and(pid);
    Some(Cell {
        pid,
        variable: place.variable,
        element,
    })
}

/// The live channel that `place` names for process `pid`.
pub(super) fn locate_channel(
    model: &Model,
    run: &mut Run,
    place: &Place,
    pid: Option<Pid>,
) -> Option<ChannelId> {
    let cell = locate(model, run, place, pid)?;
    let id = ChannelId(run.read(cell) as u8);
    run.channel(id).map(|_| id)
}

pub(super) fn quote(text: &str) -> String {
    format!("`{}`", shorten(text, QUOTE_WIDTH))
}

/// A statement, with its line.
pub(super) fn placed(wording: &Wording, id: TransitionId) -> String {
    let place = wording.place(wording.model[id].span);
    format!("{} ({place})", quote(wording.statement(id)))
}

impl Diagnosis<'_, '_> {
    /// The value of a property's expression, and its reasons. `when` ends the first sentence.
    pub fn explain_condition(&mut self, condition: &Expr, when: &str) {
        let value = self.truth(condition, None) == Some(true);
        self.note(0, format!("{} is {value}{when}", self.quote(condition)));
        if value {
            self.explain_value(1, condition, None);
        } else {
            self.explain_false(1, condition, None);
        }
    }

    /// Says which conjuncts of a false condition are false, and why.
    pub(super) fn explain_false(&mut self, depth: usize, condition: &Expr, pid: Option<Pid>) {
        let conjuncts = chain(condition, BinaryOp::And);
        if conjuncts.len() == 1 {
            return self.explain_value(depth, condition, pid);
        }
        let mut false_ones = 0;
        for &conjunct in &conjuncts {
            match self.truth(conjunct, pid) {
                Some(false) if false_ones < SHOWN_CONJUNCTS => {
                    false_ones += 1;
                    self.note(depth, format!("{} is false", self.quote(conjunct)));
                    self.explain_value(depth + 1, conjunct, pid);
                }
                Some(true) if conjuncts.len() <= SHOWN_CONJUNCTS => {
                    self.note(depth, format!("{} is true", self.quote(conjunct)));
                }
                _ => {}
            }
        }
    }

    /// The values that decide an expression.
    pub(super) fn explain_value(&mut self, depth: usize, expression: &Expr, pid: Option<Pid>) {
        let facts = self.deciding_facts(expression, pid);
        self.state_facts(depth, facts, pid);
    }

    pub(super) fn deciding_facts(&mut self, expression: &Expr, pid: Option<Pid>) -> Vec<Fact> {
        let mut facts = Vec::new();
        let mut pending = vec![expression];
        while let Some(part) = pending.pop() {
            facts.extend(self.fact(part, pid));
            let deciding = match &part.kind {
                ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), ..) => {
                    // Only the operands that agree with the whole are reasons for it.
                    let whole = self.truth(part, pid);
                    let mut all = chain(part, *operator);
                    all.retain(|operand| whole.is_none() || self.truth(operand, pid) == whole);
                    all
                }
                ExprKind::Binary(operator, left, right) if is_comparison(*operator) => {
                    facts.extend(self.computed_value(left, pid));
                    facts.extend(self.computed_value(right, pid));
                    vec![&**left, right]
                }
                ExprKind::Conditional(parts) => {
                    let taken = if self.truth(&parts[0], pid) == Some(false) {
                        2
                    } else {
                        1
                    };
                    vec![&parts[0], &parts[taken]]
                }
                _ => operands(part),
            };
            pending.extend(deciding.into_iter().rev());
        }
        facts
    }

    pub(super) fn state_facts(&mut self, depth: usize, facts: Vec<Fact>, pid: Option<Pid>) {
        let mut distinct = Vec::new();
        for fact in facts {
            if distinct.len() == SHOWN_FACTS {
                return self.note(depth, "...");
            }
            if !distinct.contains(&fact) {
                let text = match &fact {
                    Fact::Variable(cell) => self.describe_variable(*cell, pid),
                    Fact::Channel(id) => self.describe_channel(*id),
                    Fact::Other(text) => text.clone(),
                };
                self.note(depth, text);
                distinct.push(fact);
            }
        }
    }

    pub(super) fn truth(&mut self, condition: &Expr, pid: Option<Pid>) -> Option<bool> {
        self.run
            .evaluate(condition, pid)
            .ok()
            .map(|value| value != 0)
    }

    pub(super) fn quote(&self, expression: &Expr) -> String {
        quote(&self.wording.model.show(expression))
    }

    /// What this part reads by itself, leaving its operands aside.
    fn fact(&mut self, part: &Expr, pid: Option<Pid>) -> Option<Fact> {
        let model = self.wording.model;
        match &part.kind {
            ExprKind::Read(place) => locate(model, self.run, place, pid).map(Fact::Variable),
            ExprKind::Channel(_, channel) => self.channel_fact(channel, pid),
            ExprKind::Poll(receive) => self.channel_fact(&receive.channel, pid),
            ExprKind::At(remote, _) => Some(Fact::Other(self.whereabouts(remote, pid)?)),
            ExprKind::RemoteRead(_, place) => {
                let value = self.run.evaluate(part, pid).ok()?;
                let value = self
                    .wording
                    .value(self.run, model[place.variable].ty, value);
                Some(Fact::Other(format!("{} is {value}", self.quote(part))))
            }
            ExprKind::ProcessCount
            | ExprKind::Last
            | ExprKind::Timeout
            | ExprKind::NoProgress
            | ExprKind::Enabled(_)
            | ExprKind::PcValue(_)
            | ExprKind::Priority(_) => self.number(part, pid),
            _ => None,
        }
    }

    /// The channel that `place` names, or else the variable that names none.
    pub(super) fn channel_fact(&mut self, place: &Place, pid: Option<Pid>) -> Option<Fact> {
        let model = self.wording.model;
        match locate_channel(model, self.run, place, pid) {
            Some(id) => Some(Fact::Channel(id)),
            None => locate(model, self.run, place, pid).map(Fact::Variable),
        }
    }

    /// The value of one side of a comparison, if the reader would have to work it out.
    pub(super) fn computed_value(&mut self, side: &Expr, pid: Option<Pid>) -> Option<Fact> {
        let computed = matches!(
            side.kind,
            ExprKind::Binary(..)
                | ExprKind::Conditional(_)
                | ExprKind::Unary(UnaryOp::Complement, _)
                | ExprKind::Pid
        );
        let varies =
            |part: &Expr| operands(part).is_empty() && !matches!(part.kind, ExprKind::Number(_));
        if computed && subexpressions(side).any(varies) {
            self.number(side, pid)
        } else {
            None
        }
    }

    fn number(&mut self, part: &Expr, pid: Option<Pid>) -> Option<Fact> {
        let value = self.run.evaluate(part, pid).ok()?;
        Some(Fact::Other(format!("{} is {value}", self.quote(part))))
    }

    fn whereabouts(&mut self, remote: &Remote, pid: Option<Pid>) -> Option<String> {
        let model = self.wording.model;
        let wanted = remote
            .pid
            .as_ref()
            .map(|wanted| self.run.evaluate(wanted, pid))
            .transpose()
            .ok()?;
        let found = self.run.processes().into_iter().find(|process| {
            process.proctype == remote.proctype
                && wanted.is_none_or(|pid| pid == i32::from(process.pid.0))
        });
        Some(match found {
            Some(process) => {
                let place = self.wording.place(self.wording.standing(process.location));
                format!("{} is at {place}", self.wording.process(process.into()))
            }
            None => format!("no such `{}` is running", model[remote.proctype].name),
        })
    }

    fn describe_variable(&self, cell: Cell, viewer: Option<Pid>) -> String {
        let ty = self.wording.model[cell.variable].ty;
        let value = self.wording.value(self.run, ty, self.run.read(cell));
        let origin = match self.history.writer(cell) {
            _ if cell.pid.is_some() => String::new(),
            Some(last) => format!(
                ", last written by {} in step {}",
                self.wording.process(last.actor),
                last.step
            ),
            None => ", as it was at the start".to_owned(),
        };
        format!("`{}` is {value}{origin}", self.wording.cell(cell, viewer))
    }

    fn describe_channel(&self, id: ChannelId) -> String {
        let name = self.wording.channel(self.run, id);
        let (Some(channel), Some(contents)) =
            (self.run.channel(id), self.wording.contents(self.run, id))
        else {
            return format!("`{name}` is a rendezvous channel");
        };
        let state = match channel.length {
            0 => "is empty".to_owned(),
            length if length == channel.ty.capacity => format!("is full, with {contents}"),
            length => format!("holds {}, {contents}", count(length, "message")),
        };
        let origin = self.history.user(id).map(|(last, sent)| {
            let verb = if sent { "sent to" } else { "received from" };
            format!(
                "; {} last {verb} it in step {}",
                self.wording.process(last.actor),
                last.step
            )
        });
        format!("`{name}` {state}{}", origin.unwrap_or_default())
    }
}

/// The operands of `a && b && c`, however it is grouped.
fn chain(expression: &Expr, operator: BinaryOp) -> Vec<&Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![expression]);
    while let Some(next) = pending.pop() {
        match &next.kind {
            ExprKind::Binary(this, left, right) if *this == operator => {
                pending.extend([&**right, left])
            }
            _ => found.push(next),
        }
    }
    found
}

fn is_comparison(operator: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(
        operator,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual
    )
}
