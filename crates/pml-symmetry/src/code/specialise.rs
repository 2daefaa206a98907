//! Turns a statement into a term, with the pid and the constants of one process built in.

use super::holders::{scaled, summands};
use super::{Holders, Op, Term};
use crate::population::Population;
use pml_model::{
    Action, BinaryOp, ChannelQuery, Expr, ExprKind, Pattern, Place, Receive, Remote, TransitionId,
    Type, UnaryOp, VariableId,
};
use pml_system::Pid;

#[derive(Clone, Copy)]
pub struct Specialiser<'h, 'a> {
    pub population: &'a Population<'a>,
    pub holders: &'h Holders,
    /// None in a property.
    pub pid: Option<Pid>,
    pub statement: Option<TransitionId>,
}

impl Specialiser<'_, '_> {
    pub fn statement(mut self, id: TransitionId, is_monitored: bool) -> Term {
        self.statement = Some(id);
        let target = |place: &Place| self.target(id, place);
        let after = |first: Term, rest: &[Expr]| [vec![first], self.terms(rest)].concat();
        let (op, operands) = match &self.population.model[id].action {
            Action::Skip => (Op::Skip, vec![]),
            Action::Else => (Op::Else, vec![]),
            Action::DStep => (Op::DStep, vec![]),
            Action::Exit => (Op::Exit, vec![]),
            Action::Condition(condition) => (Op::Condition, vec![self.term(condition).truth()]),
            Action::Assert(condition) => (Op::Assert, vec![self.term(condition).truth()]),
            Action::Assign(place, value) => (Op::Assign, vec![target(place), self.term(value)]),
            Action::Discard(value) => (Op::Skip, vec![self.term(value)]),
            &Action::Initialise(variable, ref values) => {
                let whole = Term {
                    holder: self.holders.written(id, variable),
                    ..Term::leaf(Op::Variable(variable))
                };
                (Op::Initialise, after(whole, values))
            }
            Action::Print { arguments, .. } if is_monitored => {
                (Op::Event(id), self.terms(arguments))
            }
            Action::Print { arguments, .. } => (Op::Skip, self.terms(arguments)),
            &Action::Send {
                ref channel,
                ref values,
                sorted,
            } => (Op::Send { sorted }, after(self.read(channel), values)),
            &Action::Receive { ref receive, keep } => {
                let anywhere = receive.anywhere;
                let bind = |place: &Place| Term::new(Op::Bind, vec![target(place)]);
                (Op::Receive { anywhere, keep }, self.patterns(receive, bind))
            }
            Action::Run { result, .. } => (Op::Run, result.iter().map(target).collect()),
            Action::SetPriority { .. } | Action::Event { .. } => (Op::Opaque, vec![]),
        };
        Term::new(op, operands)
    }

    fn patterns(self, receive: &Receive, bind: impl Fn(&Place) -> Term) -> Vec<Term> {
        let patterns = receive.patterns.iter().map(|pattern| match pattern {
            Pattern::Equal(value) => self.term(value),
            Pattern::Bind(place) => bind(place),
            Pattern::Ignore => Term::leaf(Op::Ignore),
        });
        [self.read(&receive.channel)]
            .into_iter()
            .chain(patterns)
            .collect()
    }

    fn terms(self, expressions: &[Expr]) -> Vec<Term> {
        expressions.iter().map(|it| self.term(it)).collect()
    }

    pub fn term(self, expression: &Expr) -> Term {
        match &expression.kind {
            &ExprKind::Number(value) | &ExprKind::Symbol(_, value) => Term::constant(value),
            ExprKind::Pid => Term::constant(self.pid.unwrap_or_default().0.into()),
            ExprKind::Read(place) => self.read(place),
            ExprKind::Unary(UnaryOp::Not, inner) => self.term(inner).negated(),
            ExprKind::Unary(UnaryOp::Negate, inner) => minus(self.term(inner)),
            ExprKind::Unary(UnaryOp::Complement, inner) => {
                Term::chain(Op::BitXor, [self.term(inner), Term::constant(-1)])
            }
            ExprKind::Binary(op, left, right) => binary(*op, self.term(left), self.term(right)),
            ExprKind::Conditional(parts) => {
                let condition = self.term(&parts[0]).truth();
                match condition.value() {
                    Some(value) => self.term(&parts[if value != 0 { 1 } else { 2 }]),
                    None => Term::new(
                        Op::Conditional,
                        vec![condition, self.term(&parts[1]), self.term(&parts[2])],
                    ),
                }
            }
            ExprKind::Channel(query, channel) => {
                let ask = |op| Term::new(op, vec![self.read(channel)]);
                match query {
                    ChannelQuery::Len => ask(Op::Length),
                    ChannelQuery::Empty => ask(Op::Empty),
                    ChannelQuery::NotEmpty => ask(Op::Empty).negated(),
                    ChannelQuery::Full => ask(Op::Full),
                    ChannelQuery::NotFull => ask(Op::Full).negated(),
                }
            }
            ExprKind::Poll(poll) => {
                let anywhere = poll.anywhere;
                let patterns = self.patterns(poll, |_| Term::leaf(Op::Ignore));
                Term::new(Op::Poll { anywhere }, patterns)
            }
            ExprKind::At(remote, locations) if !locations.is_empty() => {
                let at = |&location| Term::new(Op::At(location), vec![self.pid_of(remote)]);
                Term::junction(Op::Or, locations.iter().map(at))
            }
            ExprKind::RemoteRead(remote, place) if !self.is_known_to_any(place.variable) => {
                let operands = vec![self.pid_of(remote), self.place(place)];
                Term::new(Op::Remote(remote.proctype), operands)
            }
            ExprKind::ProcessCount => Term::leaf(Op::ProcessCount),
            ExprKind::Timeout => Term::leaf(Op::Timeout),
            ExprKind::NoProgress => Term::leaf(Op::NoProgress),
            ExprKind::At(..)
            | ExprKind::RemoteRead(..)
            | ExprKind::Last
            | ExprKind::Enabled(_)
            | ExprKind::PcValue(_)
            | ExprKind::Priority(_) => Term::leaf(Op::Opaque),
        }
    }

    fn is_known_to_any(self, variable: VariableId) -> bool {
        let population = self.population;
        (population.processes.iter()).any(|it| population.known(Some(it.pid), variable).is_some())
    }

    /// Pids are dense, so the oldest process of a type is alive if any is.
    fn pid_of(self, remote: &Remote) -> Term {
        let oldest = || {
            let mut processes = self.population.processes.iter();
            let found = processes.find(|it| it.proctype == remote.proctype);
            Term::constant(found.map_or(-1, |it| it.pid.0.into()))
        };
        remote.pid.as_ref().map_or_else(oldest, |it| self.term(it))
    }

    fn target(self, statement: TransitionId, place: &Place) -> Term {
        Term {
            holder: self.holders.written(statement, place.variable),
            ..self.place(place)
        }
    }

    fn place(self, place: &Place) -> Term {
        let mut dimensions = self.holders.dimensions[place.variable.index()]
            .iter()
            .skip(1);
        let mut indices = Vec::new();
        for index in &place.indices {
            match dimensions.next().filter(|it| it.is_column) {
                Some(columns) => {
                    indices.extend(self.row_and_column(index, columns.length as i32));
                    dimensions.next();
                }
                None => indices.push(self.term(index)),
            }
        }
        Term {
            holder: self.holders.read(self.statement, place.variable),
            ..Term::new(Op::Variable(place.variable), indices)
        }
    }

    /// Two terms such that the index is `row * width + column`.
    fn row_and_column(self, index: &Expr, width: i32) -> [Term; 2] {
        let (whole, by) = (self.term(index), || Term::constant(width));
        let mut parts = summands(index);
        let row = parts
            .iter()
            .enumerate()
            .find_map(|(at, &(part, is_subtracted))| {
                let (row, factor) = scaled(part)?;
                (factor == width && !is_subtracted).then_some((at, row))
            });
        let Some((at, row)) = row.filter(|_| whole.value().is_none()) else {
            return [Op::Divide, Op::Remainder].map(|op| Term::binary(op, whole.clone(), by()));
        };
        parts.remove(at);
        let signed = |(part, is_subtracted)| match is_subtracted {
            true => minus(self.term(part)),
            false => self.term(part),
        };
        let column = Term::chain(Op::Add, parts.into_iter().map(signed));
        match column.value() {
            Some(column) => [
                Term::chain(
                    Op::Add,
                    [self.term(row), Term::constant(column.div_euclid(width))],
                ),
                Term::constant(column.rem_euclid(width)),
            ],
            None => [self.term(row), column],
        }
    }

    fn read(self, place: &Place) -> Term {
        let term = self.place(place);
        let dimensions = &self.holders.dimensions[place.variable.index()];
        let element =
            (dimensions.iter().zip(&term.operands)).try_fold(0, |element, (of, index)| {
                let index = u32::try_from(index.value()?).ok()?;
                (index < of.length).then_some(element * of.length + index)
            });
        let known = self.population.known(self.pid, place.variable);
        match known.zip(element).map(|(all, at)| all[at as usize]) {
            None => term,
            Some(id) if self.population.model[place.variable].ty == Type::Chan => {
                self.element_that_names(id).unwrap_or(Term::constant(id))
            }
            Some(value) => Term::constant(value),
        }
    }

    /// A channel of an array stays an element of it, since its index may be an id.
    fn element_that_names(self, id: i32) -> Option<Term> {
        let channel = self.population.channel(id)?;
        let (array, mut element) = channel.declared;
        let dimensions = &self.holders.dimensions[array.index()];
        self.population.known(self.pid, array)?;
        if dimensions.is_empty() || channel.owner.is_some_and(|it| Some(it) != self.pid) {
            return None;
        }
        let mut indices = Vec::new();
        for dimension in dimensions.iter().rev() {
            indices.insert(0, Term::constant((element % dimension.length) as i32));
            element /= dimension.length;
        }
        Some(Term {
            holder: self.holders.whole(array),
            ..Term::new(Op::Variable(array), indices)
        })
    }
}

fn minus(term: Term) -> Term {
    Term::chain(Op::Multiply, [term, Term::constant(-1)])
}

fn binary(op: BinaryOp, left: Term, right: Term) -> Term {
    match op {
        BinaryOp::Add => Term::chain(Op::Add, [left, right]),
        BinaryOp::Subtract => Term::chain(Op::Add, [left, minus(right)]),
        BinaryOp::Multiply => Term::chain(Op::Multiply, [left, right]),
        BinaryOp::BitAnd => Term::chain(Op::BitAnd, [left, right]),
        BinaryOp::BitOr => Term::chain(Op::BitOr, [left, right]),
        BinaryOp::BitXor => Term::chain(Op::BitXor, [left, right]),
        BinaryOp::And => Term::junction(Op::And, [left, right]),
        BinaryOp::Or => Term::junction(Op::Or, [left, right]),
        BinaryOp::Divide => Term::binary(Op::Divide, left, right),
        BinaryOp::Remainder => Term::binary(Op::Remainder, left, right),
        BinaryOp::ShiftLeft => Term::binary(Op::ShiftLeft, left, right),
        BinaryOp::ShiftRight => Term::binary(Op::ShiftRight, left, right),
        BinaryOp::Equal => Term::binary(Op::Equal, left, right),
        BinaryOp::NotEqual => Term::binary(Op::Equal, left, right).negated(),
        BinaryOp::Less => Term::binary(Op::Less, left, right),
        BinaryOp::GreaterOrEqual => Term::binary(Op::Less, left, right).negated(),
        BinaryOp::Greater => Term::binary(Op::Less, right, left),
        BinaryOp::LessOrEqual => Term::binary(Op::Less, right, left).negated(),
    }
}
