//! Expressions and statements as one kind of tree, with constants folded and few operators.

use super::Holder;
use pml_ir::Operator;
use pml_model::{LocationId, ProctypeId, TransitionId, VariableId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub op: Op,
    pub operands: Vec<Term>,
    /// Of a variable.
    pub holder: Holder,
    /// The first and last value of a loop's counter, where the loop's body reads it.
    pub turns: Option<(i32, i32)>,
}

/// Each says what its operands are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i32),
    /// An index for each dimension. It also stands for the place that a statement writes.
    Variable(VariableId),
    /// These five have any number, of which only the last may be a constant.
    Add,
    Multiply,
    BitAnd,
    BitOr,
    BitXor,
    /// These three have truth values.
    And,
    Or,
    Not,
    Equal,
    Less,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// `(set >> element) & 1`
    Member,
    Conditional,
    /// These three have a channel.
    Length,
    Empty,
    Full,
    /// A channel and patterns.
    Poll {
        anywhere: bool,
    },
    /// A pid.
    At(LocationId),
    /// A pid and a variable.
    Remote(ProctypeId),
    ProcessCount,
    Timeout,
    NoProgress,
    /// What no proof covers.
    Opaque,

    /// A pattern, with its place. Any pattern but these two is a value to match.
    Bind,
    Ignore,

    /// Its operands are evaluated, and their values dropped.
    Skip,
    Else,
    Condition,
    Assert,
    /// A place and a value.
    Assign,
    /// A variable with no indices, and the values that fill it.
    Initialise,
    /// What a monitor reads.
    Event(TransitionId),
    /// A channel and values.
    Send {
        sorted: bool,
    },
    /// A channel and patterns.
    Receive {
        anywhere: bool,
        keep: bool,
    },
    /// The place of the result, if there is one.
    Run,
    DStep,
    Exit,
    /// The counter.
    Loop(Part, Counting),
}

/// The four statements of `i = first; do :: i <= last -> body; i++ :: else -> break od`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Begin,
    Again,
    Next,
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Counting {
    pub first: i32,
    pub last: i32,
    /// It is a `select`, which may leave at any value, and has no body.
    pub is_choice: bool,
    /// It lies within one step, whose outcomes are the same in any order of the values.
    pub is_unordered: bool,
}

impl Counting {
    /// The largest value of the counter.
    pub fn end(self) -> i32 {
        self.last + i32::from(!self.is_choice)
    }
}

impl Op {
    /// Of an operator whose operands are all evaluated.
    fn operator(self) -> Option<Operator> {
        Some(match self {
            Op::Add => Operator::Add,
            Op::Multiply => Operator::Multiply,
            Op::BitAnd => Operator::And,
            Op::BitOr => Operator::Or,
            Op::BitXor => Operator::Xor,
            Op::Equal => Operator::Equal,
            Op::Less => Operator::Less,
            Op::Divide => Operator::Divide,
            Op::Remainder => Operator::Remainder,
            Op::ShiftLeft => Operator::ShiftLeft,
            Op::ShiftRight => Operator::ShiftRight,
            _ => return None,
        })
    }

    /// The operand that changes nothing, if the operator is associative and commutative.
    pub fn neutral(self) -> Option<i32> {
        match self {
            Op::Add | Op::BitOr | Op::BitXor => Some(0),
            Op::Multiply => Some(1),
            Op::BitAnd => Some(-1),
            _ => None,
        }
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Op::BitAnd | Op::BitOr | Op::BitXor)
    }

    /// Whether its value is 0 or 1.
    pub fn is_truth(self) -> bool {
        use Op::*;
        matches!(
            self,
            And | Or | Not | Equal | Less | Member | Empty | Full | Poll { .. } | At(_)
        )
    }

    /// Whether its first operand is a channel.
    pub fn is_on_channel(self) -> bool {
        use Op::*;
        matches!(
            self,
            Length | Empty | Full | Poll { .. } | Send { .. } | Receive { .. }
        )
    }
}

impl Term {
    pub fn new(op: Op, operands: Vec<Term>) -> Self {
        Self {
            op,
            operands,
            holder: Holder::PIDS,
            turns: None,
        }
    }

    pub fn leaf(op: Op) -> Self {
        Self::new(op, Vec::new())
    }

    pub fn constant(value: i32) -> Self {
        Self::leaf(Op::Constant(value))
    }

    pub fn value(&self) -> Option<i32> {
        match self.op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<VariableId> {
        match self.op {
            Op::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// As another term plus a constant.
    pub fn shifted(&self) -> Option<(&Term, i32)> {
        match &self.operands[..] {
            [base, offset] if self.op == Op::Add => Some((base, offset.value()?)),
            _ => None,
        }
    }

    /// The element, if this is `1 << element`.
    pub fn singleton(&self) -> Option<&Term> {
        (self.op == Op::ShiftLeft && self.operands[0].value() == Some(1)).then(|| &self.operands[1])
    }

    /// Of an operator that has a [neutral](Op::neutral) operand.
    pub fn chain(op: Op, parts: impl IntoIterator<Item = Term>) -> Self {
        let neutral = op.neutral().expect("the operator makes chains");
        let (mut constant, mut operands) = (neutral, Vec::new());
        for part in parts.into_iter().flat_map(|it| it.flattened(op)) {
            match fold(op, Some(constant), part.value()) {
                Some(folded) => constant = folded,
                None => operands.push(part),
            }
        }
        if op == Op::BitAnd
            && constant == 1
            && matches!(&operands[..], [it] if it.op == Op::ShiftRight)
        {
            return Self::new(Op::Member, operands.remove(0).operands);
        } else if constant != neutral || operands.is_empty() {
            operands.push(Self::constant(constant));
        }
        Self::of_several(op, operands)
    }

    /// Of `&&` or `||`.
    pub fn junction(op: Op, parts: impl IntoIterator<Item = Term>) -> Self {
        let (neutral, mut operands) = (i32::from(op == Op::And), Vec::new());
        for part in parts.into_iter().flat_map(|it| it.truth().flattened(op)) {
            let value = part.value();
            if value != Some(neutral) {
                operands.push(part);
                if value.is_some() {
                    break;
                }
            }
        }
        match operands.is_empty() {
            true => Self::constant(neutral),
            false => Self::of_several(op, operands),
        }
    }

    pub fn binary(op: Op, left: Term, right: Term) -> Self {
        let folded = fold(op, left.value(), right.value());
        folded.map_or_else(|| Self::new(op, vec![left, right]), Self::constant)
    }

    pub fn negated(mut self) -> Self {
        match self.op {
            Op::Not => self.operands.remove(0),
            op if op.is_truth() => Self::new(Op::Not, vec![self]),
            _ => Self::binary(Op::Equal, self, Self::constant(0)),
        }
    }

    /// 1 unless it is 0.
    pub fn truth(self) -> Self {
        match self.op.is_truth() {
            true => self,
            false => self.negated().negated(),
        }
    }

    /// The number that this is the [truth](Term::truth) of.
    pub fn truth_of(&self) -> Option<&Term> {
        let equal =
            (self.operands.first()).filter(|it| self.op == Op::Not && it.op == Op::Equal)?;
        (equal.operands[1].value() == Some(0)).then(|| &equal.operands[0])
    }

    fn flattened(self, op: Op) -> Vec<Term> {
        match self.op == op {
            true => self.operands,
            false => vec![self],
        }
    }

    fn of_several(op: Op, mut operands: Vec<Term>) -> Self {
        match operands.len() {
            1 => operands.remove(0),
            _ => Self::new(op, operands),
        }
    }

    /// Its value, if that depends on nothing but this one leaf.
    pub fn evaluate(&self, leaf: Op, value: i32) -> Option<i32> {
        let mut operands = self.operands.iter().map(|it| it.evaluate(leaf, value));
        match self.op {
            Op::Constant(constant) => Some(constant),
            op if op == leaf => Some(value),
            Op::Not => Some((operands.next()?? == 0).into()),
            op => {
                let (operator, first) = (op.operator()?, operands.next()??);
                operands.try_fold(first, |left, right| operator.apply(left, right?))
            }
        }
    }

    /// Whether this term, or one within it, passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Term) -> bool) -> bool {
        test(self) || self.operands.iter().any(|it| it.any(test))
    }

    pub fn visit<'t>(&'t self, meet: &mut impl FnMut(&'t Term)) {
        meet(self);
        self.operands.iter().for_each(|it| it.visit(meet));
    }

    pub fn change(&mut self, change: &mut impl FnMut(&mut Term)) {
        change(self);
        self.operands.iter_mut().for_each(|it| it.change(change));
    }

    /// The places that a statement writes.
    pub fn targets(&self) -> impl Iterator<Item = &Term> {
        let is_store = matches!(
            self.op,
            Op::Assign | Op::Initialise | Op::Run | Op::Loop(..)
        );
        let binds = self.operands.iter().filter(|it| it.op == Op::Bind);
        (self.operands.first().filter(|_| is_store))
            .into_iter()
            .chain(binds.map(|it| &it.operands[0]))
    }
}

/// None unless both are constants, and there is no division by zero.
fn fold(op: Op, left: Option<i32>, right: Option<i32>) -> Option<i32> {
    op.operator()?.apply(left?, right?)
}
