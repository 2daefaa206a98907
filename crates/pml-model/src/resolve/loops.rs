//! `for` and `select`, as the loops that they stand for.

use super::Resolver;
use super::action::step;
use super::types::{Element, Shape};
use crate::flow::NodeId;
use crate::{
    Action, BinaryOp, ChannelQuery, Expr, ExprKind, Initial, Pattern, Place, Receive, Segment,
    Type, VariableId,
};
use pml_source::{Diagnostic, Span};
use pml_syntax::ast::{Range, Reference, Statement, StatementKind as Written};

/// A literal `select` whose bounds differ by no more than this is one step.
const WIDEST_SELECT: i64 = 32;

/// `counter = from; do :: counter <= to -> prologue; body; counter++ :: else -> break od`, or with `<`.
struct Header {
    counter: Place,
    from: Expr,
    comparison: BinaryOp,
    to: Expr,
    prologue: Vec<Action>,
}

impl Resolver<'_> {
    /// Gives the node that the statement's labels mark. In SPIN that is the loop's head, after the
    /// first assignment.
    pub(super) fn counting(&mut self, statement: &Statement) -> Option<NodeId> {
        let span = statement.span;
        let (header, body) = match &statement.kind {
            Written::ForRange(range, body) => (self.range(range, BinaryOp::LessOrEqual), body),
            Written::ForIn {
                variable,
                source,
                body,
            } => (self.over(variable, source, span), body),
            Written::Select { range, literal } => return self.select(range, *literal, span),
            _ => return None,
        };
        let (counter, opening) = header
            .map(|header| self.start_counting(header, span))
            .unzip();
        let head = self.repetition(span, |this| {
            let again = this.branch(|this| {
                for action in opening.unwrap_or(vec![Action::Skip]) {
                    this.cfg.add_generated(action, span);
                }
                this.scope(body, span);
                this.cfg.add_generated(
                    counter.map_or(Action::Skip, |counter| step(counter, BinaryOp::Add, span)),
                    span,
                );
            });
            let leave = this.branch(|this| {
                this.cfg.add_generated(Action::Else, span);
                this.add_break(span);
            });
            vec![again, leave]
        });
        self.body.counting_loops.push(head);
        Some(head)
    }

    /// Adds the first assignment. Gives the counter, and the steps that open each pass.
    fn start_counting(&mut self, header: Header, span: Span) -> (Place, Vec<Action>) {
        let Header {
            counter,
            from,
            comparison,
            to,
            mut prologue,
        } = header;
        self.cfg
            .add_generated(Action::Assign(counter.clone(), from), span);
        prologue.insert(
            0,
            Action::Condition(Expr::binary(
                comparison,
                Expr::read(counter.clone()),
                to,
                span,
            )),
        );
        (counter, prologue)
    }

    fn range(&mut self, range: &Range, comparison: BinaryOp) -> Option<Header> {
        let (counter, from, to) = (
            self.place(&range.variable),
            self.expression(&range.from),
            self.expression(&range.to),
        );
        Some(Header {
            counter: counter?,
            from: from?,
            comparison,
            to: to?,
            prologue: Vec::new(),
        })
    }

    /// `for (variable in source)`
    fn over(&mut self, variable: &Reference, source: &Reference, span: Span) -> Option<Header> {
        let part = self.part(source)?;
        let from = Expr::number(0, span);
        if let Some(length) = part.shape.length {
            let to = Expr::number(length as i32 - 1, span);
            return Some(Header {
                counter: self.place(variable)?,
                from,
                comparison: BinaryOp::LessOrEqual,
                to,
                prologue: Vec::new(),
            });
        }
        if !matches!(part.shape.element, Element::Scalar(Type::Chan)) {
            return self.refuse_at(source.span, "`for` ranges over an array or a channel");
        }
        // Each message is taken from the front and put back at the end.
        let (channel, fields) = (part.place, self.places(variable)?);
        let patterns = fields.iter().cloned().map(Pattern::Bind).collect();
        let receive = Action::Receive {
            receive: Receive {
                channel: channel.clone(),
                patterns,
                anywhere: false,
            },
            keep: false,
        };
        let send = Action::Send {
            channel: channel.clone(),
            values: fields.into_iter().map(Expr::read).collect(),
            sorted: false,
        };
        let to = Expr {
            kind: ExprKind::Channel(ChannelQuery::Len, channel),
            span,
        };
        Some(Header {
            counter: self.message_counter(span),
            from,
            comparison: BinaryOp::Less,
            to,
            prologue: vec![receive, send],
        })
    }

    fn message_counter(&mut self, span: Span) -> Place {
        if let Some(counter) = self.body.counters.get(&self.cfg.scope) {
            return counter.clone();
        }
        let counter = Place {
            variable: VariableId(self.model.variables.len() as u32),
            indices: Vec::new(),
            span,
        };
        let path = vec![Segment {
            name: "_count".into(),
            length: None,
        }];
        self.add_variables(
            path,
            Shape {
                element: Element::Scalar(Type::Int),
                length: None,
            },
            Initial::Zero,
            false,
            span,
        );
        self.body.counters.insert(self.cfg.scope, counter.clone());
        counter
    }

    fn select(&mut self, range: &Range, literal: bool, span: Span) -> Option<NodeId> {
        let header = self.range(range, BinaryOp::Less)?;
        let start = self.cfg.nodes.len();
        if let (Some(from), Some(to)) = (header.from.constant(), header.to.constant())
            && literal
        {
            if from > to {
                return self
                    .refuse(Diagnostic::error("the range of this `select` is empty").at(span));
            }
            if i64::from(to) - i64::from(from) <= WIDEST_SELECT {
                let set = |value| Action::Assign(header.counter.clone(), Expr::number(value, span));
                let ends = self.choice(span, |this| {
                    (from..=to)
                        .map(|value| this.branch(|this| this.cfg.add_generated(set(value), span)))
                        .collect()
                });
                self.cfg.join(ends, span);
                return Some(start);
            }
        }
        let (counter, opening) = self.start_counting(header, span);
        let head = self.repetition(span, |this| {
            let again = this.branch(|this| {
                for action in opening
                    .into_iter()
                    .chain([step(counter, BinaryOp::Add, span)])
                {
                    this.cfg.add_generated(action, span);
                }
            });
            let leave = this.branch(|this| this.add_break(span));
            // The order is SPIN's. It decides the value within a `d_step`.
            if literal {
                vec![again, leave]
            } else {
                vec![leave, again]
            }
        });
        self.body.counting_loops.push(head);
        Some(if literal { start } else { head })
    }

    pub(super) fn warn_of_jumps_into_loops(&mut self) {
        self.body.counting_loops.sort_unstable();
        for &(jump, label, _) in &self.cfg.gotos {
            let target = self.cfg.nodes[jump].next;
            if self.body.counting_loops.binary_search(&target).is_ok() {
                let warning = Diagnostic::warning(
                    "label-placement",
                    "this jump does not start the loop afresh",
                )
                .at(label.span)
                .label(
                    self.cfg.nodes[target].span,
                    "as in SPIN, it lands after the counter is set",
                )
                .help("to set the counter again, put `skip;` after the label");
                self.warnings.push(warning);
            }
        }
    }
}
