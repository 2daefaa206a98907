//! The statements that are one step.

use super::Resolver;
use crate::{Action, BinaryOp, Expr, Pattern, Place, Receive, Role};
use pml_source::{Diagnostic, Span};
use pml_syntax::ast::{self, ExprKind as Written, Reference, StatementKind as Kind};
use pml_syntax::word;

/// Where an assignment or a `return` stores.
#[derive(Clone)]
pub(super) enum Target {
    Place(Place),
    /// `_`
    Nowhere,
    /// `_priority`, of the process with this pid.
    Priority(Expr),
}

impl Resolver<'_> {
    pub(super) fn action(&mut self, kind: &Kind, span: Span) -> Option<Action> {
        if matches!(kind, Kind::Unreadable) {
            return None;
        }
        if self
            .current
            .is_some_and(|owner| matches!(self.model[owner].role, Role::Trace | Role::Notrace))
        {
            return self.event(kind, span);
        }
        Some(match kind {
            Kind::Condition(condition) => match &condition.kind {
                Written::Number(1) => Action::Skip,
                Written::Run(run) => self.run(run, None, span)?,
                _ => Action::Condition(self.expression(condition)?),
            },
            Kind::Else => Action::Else,
            Kind::Assign(target, value) => {
                let target = self.target(target);
                self.store(target, value, span)?
            }
            Kind::Return(value) => match self.body.results.last() {
                Some(target) => self.store(target.clone(), value, span)?,
                None if self.body.is_misnested => return None,
                None => return self.refuse_at(span, "`return` can stand only in an inline"),
            },
            Kind::Step(variable, operator) if variable.bare() == Some(word::OWN_PRIORITY) => {
                let pid = self.own_pid(variable.span);
                let old = Expr {
                    kind: crate::ExprKind::Priority(Box::new(pid.clone())),
                    span: variable.span,
                };
                Action::SetPriority {
                    pid,
                    value: Expr::binary(*operator, old, Expr::number(1, span), span),
                }
            }
            Kind::Step(variable, operator) => step(self.place(variable)?, *operator, span),
            // A new process never has pid 0, so the assertion holds.
            Kind::Assert(ast::Expr {
                kind: Written::Run(run),
                ..
            }) => self.run(run, None, span)?,
            Kind::Assert(condition) => Action::Assert(self.expression(condition)?),
            Kind::Print { format, arguments } => {
                let warning = crate::text::format_warning(format, arguments.len());
                self.warnings
                    .extend(warning.map(|why| Diagnostic::warning("ignored", why).at(span)));
                Action::Print {
                    format: format.clone(),
                    arguments: self.each(arguments, Self::expression)?,
                }
            }
            Kind::SetPriority(operands) => {
                let (pid, value) = (self.expression(&operands[0]), self.expression(&operands[1]));
                Action::SetPriority {
                    pid: pid?,
                    value: value?,
                }
            }
            Kind::Send {
                channel,
                values,
                sorted,
            } => {
                let (channel, values) = (self.channel(channel), self.values(values));
                Action::Send {
                    channel: channel?,
                    values: values?,
                    sorted: *sorted,
                }
            }
            Kind::Receive { receive, keep } => Action::Receive {
                receive: self.receive(receive)?,
                keep: *keep,
            },
            _ => unreachable!("compound statements are handled in `body`"),
        })
    }

    pub(super) fn target(&mut self, reference: &Reference) -> Option<Target> {
        match reference.bare() {
            Some(word::UNDERSCORE) => Some(Target::Nowhere),
            Some(word::OWN_PRIORITY) => Some(Target::Priority(self.own_pid(reference.span))),
            _ => self.place(reference).map(Target::Place),
        }
    }

    /// `target` is None after a mistake in it.
    fn store(&mut self, target: Option<Target>, value: &ast::Expr, span: Span) -> Option<Action> {
        match (target, &value.kind) {
            (Some(Target::Place(place)), Written::Run(run)) => self.run(run, Some(place), span),
            (None | Some(Target::Nowhere), Written::Run(run)) => self.run(run, None, span),
            (target, _) => {
                let value = self.expression(value)?;
                Some(match target? {
                    Target::Place(place) => Action::Assign(place, value),
                    Target::Nowhere => Action::Discard(value),
                    Target::Priority(pid) => Action::SetPriority { pid, value },
                })
            }
        }
    }

    fn run(&mut self, run: &ast::Run, result: Option<Place>, span: Span) -> Option<Action> {
        let (proctype, arguments) = (self.proctype(run.proctype), self.values(&run.arguments));
        let (proctype, arguments) = (proctype?, arguments?);
        self.links.runs.push((proctype, arguments.len(), span));
        Some(Action::Run {
            proctype,
            arguments,
            priority: self.priority(run.priority.as_ref()),
            result,
        })
    }

    pub(super) fn priority(&mut self, written: Option<&ast::Expr>) -> Option<u8> {
        // SPIN reads `priority 0` as none.
        let priority = self.constant_in(written?, 0..=u8::MAX.into(), "a priority")?;
        (priority > 0).then_some(priority as u8)
    }

    fn event(&mut self, kind: &Kind, span: Span) -> Option<Action> {
        match kind {
            Kind::Condition(ast::Expr {
                kind: Written::Number(1),
                ..
            }) => Some(Action::Skip),
            Kind::Receive { receive, .. } => {
                let mut pattern = self.receive(receive)?;
                for field in pattern
                    .patterns
                    .iter_mut()
                    .filter(|field| matches!(field, Pattern::Bind(_)))
                {
                    *field = Pattern::Ignore;
                }
                Some(Action::Event {
                    send: false,
                    pattern,
                })
            }
            Kind::Send {
                channel, values, ..
            } => {
                let channel = self.channel(channel)?;
                let groups = self.each(values, |this, value| match &value.kind {
                    Written::Reference(name) if name.bare() == Some(word::UNDERSCORE) => {
                        Some(vec![Pattern::Ignore])
                    }
                    _ => this.equal_to(value),
                });
                Some(Action::Event {
                    send: true,
                    pattern: Receive {
                        channel,
                        patterns: groups?.concat(),
                        anywhere: false,
                    },
                })
            }
            _ => self.refuse_at(
                span,
                "a `trace` or `notrace` can hold only sends and receives",
            ),
        }
    }
}

/// `place++` or `place--`.
pub(super) fn step(place: Place, operator: BinaryOp, span: Span) -> Action {
    Action::Assign(
        place.clone(),
        Expr::binary(operator, Expr::read(place), Expr::number(1, span), span),
    )
}
