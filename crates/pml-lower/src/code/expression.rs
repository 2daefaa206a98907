//! Values, conditions and variables.

use super::{Lowering, scratch};
use crate::{CLAIM, Problem, analysis::operator, protocol::Note, width_of};
use pml_ir::{Address, BlockId, Operand, Operator, Width};
use pml_model::{BinaryOp, Expr, ExprKind, Place, Type, UnaryOp, VariableId};

impl Lowering<'_, '_> {
    pub(super) fn value(&mut self, expression: &Expr) -> Operand {
        if !self.b.is_reachable() {
            return 0.into();
        }
        match &expression.kind {
            &ExprKind::Number(value) | &ExprKind::Symbol(_, value) => value.into(),
            ExprKind::Read(place) => self.read(place),
            ExprKind::Unary(op, inner) => {
                let inner = self.value(inner);
                match op {
                    UnaryOp::Negate => self.b.compute(Operator::Subtract, 0, inner),
                    UnaryOp::Not => self.b.compute(Operator::Equal, inner, 0),
                    UnaryOp::Complement => self.b.compute(Operator::Xor, inner, -1),
                }
            }
            ExprKind::Binary(op, left, right) => match operator(*op) {
                Some(operator) => {
                    let (left, right) = (self.value(left), self.value(right));
                    if matches!(operator, Operator::Divide | Operator::Remainder) {
                        self.fail_if(
                            Operator::Equal,
                            right,
                            0,
                            Problem::DivisionByZero,
                            expression.span,
                        );
                    }
                    self.b.compute(operator, left, right)
                }
                None => self.choose(expression, |_| 1.into(), |_| 0.into()),
            },
            ExprKind::Conditional(parts) => self.choose(
                &parts[0],
                |it| it.value(&parts[1]),
                |it| it.value(&parts[2]),
            ),
            ExprKind::Poll(_) | ExprKind::At(..) => {
                self.choose(expression, |_| 1.into(), |_| 0.into())
            }
            ExprKind::Channel(query, channel) => self.query(*query, channel),
            ExprKind::RemoteRead(remote, place) => self.remote_read(remote, place),
            ExprKind::Pid => self.frame.actor.map_or(0.into(), |_| self.frame.pid),
            ExprKind::ProcessCount => self.process_count(),
            ExprKind::Last => self.layout.last.map_or(0.into(), |last| self.load(last)),
            ExprKind::Timeout if self.pid() == Some(CLAIM) => self.is_stuck(),
            ExprKind::Timeout if self.frame.timeout => self.b.load(Width::U8, scratch::TIMEOUT),
            ExprKind::Timeout => 0.into(),
            ExprKind::NoProgress => self.no_progress(),
            ExprKind::Enabled(pid) => self.about_process(pid, |it, process| it.is_enabled(process)),
            ExprKind::PcValue(pid) => {
                self.about_process(pid, |it, process| it.counter_value(process))
            }
            ExprKind::Priority(pid) => self.about_process(pid, |it, process| {
                process.priority.map_or(1.into(), |field| it.load(field))
            }),
        }
    }

    pub(super) fn values(&mut self, expressions: &[Expr]) -> Vec<Operand> {
        expressions
            .iter()
            .map(|expression| self.value(expression))
            .collect()
    }

    pub(super) fn branch(&mut self, condition: &Expr, yes: BlockId, no: BlockId) {
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.branch(inner, no, yes),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let undecided = self.b.block();
                if *op == BinaryOp::And {
                    self.branch(left, undecided, no)
                } else {
                    self.branch(left, yes, undecided)
                }
                self.b.enter(undecided);
                self.branch(right, yes, no);
            }
            ExprKind::Binary(op, left, right)
                if let Some(operator) = operator(*op)
                    && !matches!(operator, Operator::Divide | Operator::Remainder) =>
            {
                let (left, right) = (self.value(left), self.value(right));
                self.b.branch(operator, left, right, yes, no);
            }
            ExprKind::Poll(receive) => self.poll(receive, yes, no),
            ExprKind::At(remote, locations) => self.is_at(remote, locations, yes, no),
            _ => {
                let value = self.value(condition);
                self.b.branch(Operator::NotEqual, value, 0, yes, no);
            }
        }
    }

    /// Goes on if the condition holds, and else to `otherwise`.
    pub(super) fn require(&mut self, condition: &Expr, otherwise: BlockId) {
        let next = self.b.block();
        self.branch(condition, next, otherwise);
        self.b.enter(next);
    }

    fn choose(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self) -> Operand,
        otherwise: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let (result, no, next) = (self.b.register(), self.b.block(), self.b.block());
        self.require(condition, no);
        let first = then(self);
        let first = self.b.is_reachable().then_some(first);
        self.b.set(result, first.unwrap_or(0.into()));
        self.b.jump(next);
        self.b.enter(no);
        let second = otherwise(self);
        let second = self.b.is_reachable().then_some(second);
        self.b.set(result, second.unwrap_or(0.into()));
        self.b.enter(next);
        first.xor(second).unwrap_or(result.into())
    }

    /// The number of the element, with every index checked.
    pub(super) fn element(&mut self, place: &Place) -> Operand {
        let mut element = 0.into();
        for (length, index) in self.model[place.variable].dimensions().zip(&place.indices) {
            let value = self.value(index);
            self.fail_if(
                Operator::Outside,
                value,
                length,
                Problem::Index { index: 0, length },
                place.span,
            );
            let row = self.b.compute(Operator::Multiply, element, length);
            element = self.b.compute(Operator::Add, row, value);
        }
        if self.b.is_reachable() {
            element
        } else {
            0.into()
        }
    }

    /// Of a global, or of a local of the frame's process.
    pub(super) fn address(&mut self, variable: VariableId, element: Operand) -> (Width, Address) {
        let first = self.layout.element(self.model, self.pid(), variable, 0);
        let start = match self.model[variable].owner {
            Some(_) => self.own(first.offset),
            None => self.frame.state.plus(first.offset),
        };
        let bytes = self
            .b
            .compute(Operator::Multiply, element, first.width.bytes());
        let most = (self.model[variable].elements() - 1) * first.width.bytes();
        (first.width, self.b.index(start, bytes, most))
    }

    pub(super) fn read(&mut self, place: &Place) -> Operand {
        let element = self.element(place);
        // An initialiser may read a global that is constant, but not yet set.
        let known = self
            .layout
            .known(self.constants().actor, place.variable)
            .filter(|_| !self.frame.creating);
        if let Some((known, element)) = known.zip(element.constant()) {
            return known[element as usize].into();
        }
        let (width, address) = self.address(place.variable, element);
        self.b.load(width, address)
    }

    /// Keeps the bits that the type holds.
    pub(super) fn cut(&mut self, value: Operand, ty: Type) -> Operand {
        match u32::BITS - ty.bits() {
            0 => value,
            spare if ty.is_signed() => {
                let high = self.b.compute(Operator::ShiftLeft, value, spare);
                self.b.compute(Operator::ShiftRight, high, spare)
            }
            spare => self.b.compute(Operator::And, value, u32::MAX >> spare),
        }
    }

    /// The value of an expression, as a variable or a field of this type stores it.
    pub(super) fn value_as(&mut self, expression: &Expr, ty: Type) -> Operand {
        let value = self.value(expression);
        match expression.kind {
            ExprKind::Read(ref place) => self.convert(value, self.model[place.variable].ty, ty),
            _ => self.convert(value, Type::Int, ty),
        }
    }

    pub(super) fn convert(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        if from.is_signed() <= to.is_signed()
            && from.bits() + u32::from(from.is_signed() != to.is_signed()) <= to.bits()
        {
            return value;
        }
        let kept = self.cut(value, to);
        self.mark_if_truncated(value, kept);
        kept
    }

    /// Stores a value that fits, unless nothing will read it.
    pub(super) fn write(&mut self, variable: VariableId, element: Operand, value: Operand) {
        if self.is_unread(variable) {
            return;
        }
        let (width, address) = self.address(variable, element);
        if self.is_stepwise() && !self.frame.creating {
            let old = self.b.load(width, address);
            self.note(
                Note::Wrote(variable),
                vec![self.frame.pid, element, old, value],
            );
        }
        self.b.store(width, address, value);
    }

    /// Sets element `i` to value `i % values.len()`.
    pub(super) fn fill(&mut self, variable: VariableId, values: &[Expr]) {
        const LONGEST_UNROLLED: u32 = 16;
        let (elements, period) = (self.model[variable].elements(), values.len() as u32);
        let values: Vec<_> = values
            .iter()
            .map(|value| self.value_as(value, self.model[variable].ty))
            .collect();
        self.commit();
        let whole_periods = if elements > LONGEST_UNROLLED.max(period) {
            elements - elements % period
        } else {
            0
        };
        if whole_periods > 0 {
            let (first, head, end) = (self.b.variable(0), self.b.block(), self.b.block());
            self.b.enter(head);
            for (&value, offset) in values.iter().zip(0..) {
                let element = self.b.compute(Operator::Add, first, offset);
                self.write(variable, element, value);
            }
            self.b.update(first, Operator::Add, period);
            self.b
                .branch(Operator::Less, first, whole_periods, head, end);
            self.b.enter(end);
        }
        for element in whole_periods..elements {
            self.write(
                variable,
                element.into(),
                values[(element % period) as usize],
            );
        }
    }

    pub(super) fn forget(&mut self, variable: VariableId) {
        let (_, address) = self.address(variable, 0.into());
        self.b.clear(
            address,
            self.model[variable].elements() * width_of(self.model[variable].ty).bytes(),
        );
    }

    /// A variable that is dead before and after the statement is zero, and stays so.
    fn is_unread(&self, variable: VariableId) -> bool {
        let is_dead = |location| {
            self.encoding
                .liveness
                .is_dead(self.model, variable, location)
        };
        !self.frame.creating
            && self
                .frame
                .statement
                .is_some_and(|(source, id)| is_dead(source) && is_dead(self.model[id].target))
    }
}
