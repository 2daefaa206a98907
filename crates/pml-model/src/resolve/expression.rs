//! Expressions, message fields and constants.

use super::Resolver;
use super::names::Binding;
use super::reference::Path;
use crate::{
    BinaryOp, Expr, ExprKind, Initial, Pattern, Place, ProctypeId, Receive, Remote, Role, UnaryOp,
};
use pml_source::{Diagnostic, Span, closest};
use pml_syntax::ast::{self, Connective, ExprKind as Written, Reference, Selector};
use pml_syntax::word;
use std::ops::RangeInclusive;

impl Resolver<'_> {
    pub(super) fn expression(&mut self, written: &ast::Expr) -> Option<Expr> {
        if !self.quantifiers.is_expanding() {
            return self.as_written(written);
        }
        self.count_term(written.span)?;
        match self.quantifiers.omitted(written) {
            Some(value) => Some(Expr::number(value.into(), written.span)),
            None => self.as_written(written).map(|it| self.folded(it)),
        }
    }

    fn as_written(&mut self, written: &ast::Expr) -> Option<Expr> {
        let span = written.span;
        let kind = match &written.kind {
            Written::Number(value) => ExprKind::Number(*value),
            Written::Reference(reference) => self.read(reference)?,
            Written::Unary(operator, operand) => ExprKind::Unary(*operator, self.boxed(operand)?),
            Written::Binary(operator, operands) => {
                let (left, right) = (self.boxed(&operands[0]), self.boxed(&operands[1]));
                ExprKind::Binary(*operator, left?, right?)
            }
            Written::Conditional(parts) => {
                ExprKind::Conditional(self.each(&parts[..], Self::expression)?.try_into().ok()?)
            }
            Written::Channel(query, channel) => ExprKind::Channel(*query, self.channel(channel)?),
            Written::Poll(receive) => ExprKind::Poll(self.receive(receive)?),
            Written::At(process, label) => {
                let remote = self.remote(process)?;
                let pending = self.links.watch(remote.proctype, *label);
                ExprKind::At(remote, pending)
            }
            Written::RemoteRead(process, variable) => self.remote_read(process, variable)?,
            Written::Timeout => ExprKind::Timeout,
            Written::NoProgress => ExprKind::NoProgress,
            Written::Enabled(pid) => ExprKind::Enabled(self.boxed(pid)?),
            Written::PcValue(pid) => ExprKind::PcValue(self.boxed(pid)?),
            Written::Priority(pid) => ExprKind::Priority(self.boxed(pid)?),
            Written::Connective(
                connective @ (Connective::Implies | Connective::Equivalent),
                operands,
            ) => self.implication(*connective, operands)?,
            Written::Quantified(quantified) => return self.quantified_value(written, quantified),
            Written::Run(_) => {
                return self.refuse_at(
                    span,
                    "`run` must be a whole statement, or the whole right side of an assignment",
                );
            }
            Written::Temporal(..) | Written::Connective(..) => {
                let error =
                    Diagnostic::error("a temporal formula has no value in a single state").at(span);
                return self.refuse(error.help(
                    "it can stand only in an LTL formula, under logical and temporal operators",
                ));
            }
        };
        Some(Expr { kind, span })
    }

    fn boxed(&mut self, written: &ast::Expr) -> Option<Box<Expr>> {
        self.expression(written).map(Box::new)
    }

    /// `a -> b` is `!a || b`, and `a <-> b` is `!a == !b`.
    fn implication(
        &mut self,
        connective: Connective,
        [left, right]: &[ast::Expr; 2],
    ) -> Option<ExprKind> {
        let (left, right) = (self.boxed(left), self.boxed(right));
        let not = |operand: Box<Expr>| {
            let negation = Expr {
                span: operand.span,
                kind: ExprKind::Unary(UnaryOp::Not, operand),
            };
            Box::new(match self.quantifiers.is_expanding() {
                true => self.folded(negation),
                false => negation,
            })
        };
        Some(match connective {
            Connective::Implies => ExprKind::Binary(BinaryOp::Or, not(left?), right?),
            _ => ExprKind::Binary(BinaryOp::Equal, not(left?), not(right?)),
        })
    }

    fn read(&mut self, reference: &Reference) -> Option<ExprKind> {
        let span = reference.span;
        Some(match reference.bare() {
            Some(word::OWN_PID) => self.own_pid(span).kind,
            Some(word::OWN_PRIORITY) => ExprKind::Priority(Box::new(self.own_pid(span))),
            Some(word::LAST) => ExprKind::Last,
            Some(word::NR_PR) => {
                self.counts_processes.get_or_insert(span);
                ExprKind::ProcessCount
            }
            Some(word::UNDERSCORE) => {
                return self.refuse_at(span, "`_` can be written, but not read");
            }
            Some(name) if let Some(Binding::Constant(mtype, value)) = self.names.get(name) => {
                self.look_up(reference.path[0].name, "a constant");
                ExprKind::Symbol(mtype, value)
            }
            Some(name) if let Some(Binding::Quantified(value)) = self.names.get(name) => {
                self.look_up(reference.path[0].name, "a number");
                ExprKind::Number(value)
            }
            _ => ExprKind::Read(self.place(reference)?),
        })
    }

    pub(super) fn own_pid(&mut self, span: Span) -> Expr {
        match self.current.map(|owner| self.model[owner].role) {
            Some(Role::Process) => Expr {
                kind: ExprKind::Pid,
                span,
            },
            _ => {
                let warning =
                    Diagnostic::warning("ignored", "outside a process, `_pid` is always 0")
                        .at(span);
                self.warnings.push(warning);
                Expr::number(0, span)
            }
        }
    }

    fn remote(&mut self, process: &Selector) -> Option<Remote> {
        let proctype = self.proctype(process.name)?;
        let pid = match &process.index {
            Some(pid) => Some(self.boxed(pid)?),
            None => None,
        };
        Some(Remote { proctype, pid })
    }

    fn remote_read(&mut self, process: &Selector, variable: &Reference) -> Option<ExprKind> {
        let remote = self.remote(process)?;
        let path = self.path(variable)?;
        let place = match self.links.has_all_locals {
            true => self.local_of(remote.proctype, path)?,
            false => self.links.await_local(remote.proctype, path),
        };
        Some(ExprKind::RemoteRead(remote, place))
    }

    /// What `P:path` reads, once all of `P` is known.
    pub(super) fn local_of(&mut self, proctype: ProctypeId, path: Path) -> Option<Place> {
        let (name, last) = (path.selectors.first()?.0, path.selectors.last()?.0);
        let Some(&(binding, span)) = self.locals.get(&(proctype, name.symbol)) else {
            if self.is_excused(name) {
                return None;
            }
            let (owner, text) = (&self.model[proctype], self.text(name));
            let error = Diagnostic::error(format!("`{}` has no variable `{text}`", owner.name));
            let locals = (owner.locals.iter()).map(|&local| &*self.model[local].path[0].name);
            return self.refuse(error.at(name.span).suggest(closest(text, locals)));
        };
        self.index_use(name, ast::Name { span, ..name });
        let part = self.part_of(binding, path)?;
        self.scalar(part, last)
    }

    /// The values of a message or of the arguments of `run`, with records flattened.
    pub(super) fn values(&mut self, written: &[ast::Expr]) -> Option<Vec<Expr>> {
        let groups = self.each(written, |this, value| match &value.kind {
            Written::Reference(reference) if this.names_variable(reference) => Some(
                this.places(reference)?
                    .into_iter()
                    .map(Expr::read)
                    .collect(),
            ),
            _ => Some(vec![this.expression(value)?]),
        });
        Some(groups?.into_iter().flatten().collect())
    }

    pub(super) fn names_variable(&self, reference: &Reference) -> bool {
        matches!(
            self.names.get(reference.path[0].name.symbol),
            Some(Binding::Variable(..))
        )
    }

    pub(super) fn receive(&mut self, written: &ast::Receive) -> Option<Receive> {
        let channel = self.channel(&written.channel);
        let groups = self.each(&written.patterns, |this, pattern| match pattern {
            ast::Pattern::Value(value) => this.equal_to(value),
            ast::Pattern::Name(name) if name.bare() == Some(word::UNDERSCORE) => {
                Some(vec![Pattern::Ignore])
            }
            ast::Pattern::Name(name) if this.names_variable(name) => {
                Some(this.places(name)?.into_iter().map(Pattern::Bind).collect())
            }
            ast::Pattern::Name(name) => match this.read(name)? {
                kind if matches!(kind, ExprKind::Symbol(..))
                    || matches!(
                        this.names.get(name.path[0].name.symbol),
                        Some(Binding::Quantified(_))
                    ) =>
                {
                    Some(vec![Pattern::Equal(Expr {
                        kind,
                        span: name.span,
                    })])
                }
                _ => this.refuse(
                    Diagnostic::error("a receive cannot store here")
                        .at(name.span)
                        .help("to match its value, use `eval(...)`"),
                ),
            },
        });
        Some(Receive {
            channel: channel?,
            patterns: groups?.into_iter().flatten().collect(),
            anywhere: written.anywhere,
        })
    }

    pub(super) fn equal_to(&mut self, value: &ast::Expr) -> Option<Vec<Pattern>> {
        Some(
            self.values(std::slice::from_ref(value))?
                .into_iter()
                .map(Pattern::Equal)
                .collect(),
        )
    }

    /// `what` names the value for the error, such as "a width".
    pub(super) fn constant_in(
        &mut self,
        written: &ast::Expr,
        range: RangeInclusive<i32>,
        what: &str,
    ) -> Option<u32> {
        let resolved = self.expression(written)?;
        let value = self
            .initial_value(&resolved)
            .or_else(|| self.constant(&resolved, what))?;
        let bounds = match (*range.start(), *range.end()) {
            _ if range.contains(&value) => return Some(value as u32),
            (least, i32::MAX) => format!("at least {least}"),
            (least, most) => format!("from {least} to {most}"),
        };
        self.refuse(
            Diagnostic::error(format!("{what} must be {bounds}"))
                .label(written.span, format!("this is {value}")),
        )
    }

    pub(super) fn constant(&mut self, expr: &Expr, what: &str) -> Option<i32> {
        expr.constant()
            .or_else(|| self.refuse_at(expr.span, format!("{what} must be a constant")))
    }

    /// As in SPIN, where a count is needed a lone variable stands for its initial value.
    pub(super) fn initial_value(&self, expr: &Expr) -> Option<i32> {
        match &expr.kind {
            ExprKind::Read(place)
                if let Initial::Values(values) = &self.model[place.variable].initial
                    && let [value] = &values[..] =>
            {
                value.constant()
            }
            _ => None,
        }
    }
}

impl Expr {
    /// Its value, if that depends on no state.
    pub fn constant(&self) -> Option<i32> {
        let wide = |operand: &Expr| operand.constant().map(i64::from);
        match &self.kind {
            ExprKind::Number(value) | ExprKind::Symbol(_, value) => Some(*value),
            ExprKind::Unary(operator, operand) => Some(operator.on_constant(wide(operand)?) as i32),
            ExprKind::Binary(
                operator @ (BinaryOp::ShiftLeft | BinaryOp::ShiftRight),
                left,
                right,
            ) => operator
                .on_constants(wide(left)?, wide(right)? & 31)
                .map(|value| value as i32),
            ExprKind::Binary(operator, left, right) => operator
                .on_constants(wide(left)?, wide(right)?)
                .map(|value| value as i32),
            ExprKind::Conditional(parts) => {
                parts[if parts[0].constant()? != 0 { 1 } else { 2 }].constant()
            }
            _ => None,
        }
    }
}
