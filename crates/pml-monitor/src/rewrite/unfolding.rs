//! What a term means with no event at hand: unfolding equations and conditions, whether a trace may
//! end here, and what it owes if not.

use super::{
    environment::{Binding, Environment},
    term::{Closure, Term},
};
use crate::{
    data::{Expression, Undefined, Value},
    program::{Node, NodeId, Program},
    with_stack,
};
use pml_source::{Diagnostic, Span};

/// How many operators one event may visit.
const MAX_WORK: u32 = 20_000_000;
/// How many equations may unfold within one another before an event is consumed.
const MAX_UNFOLDINGS: u32 = 10_000;

/// After a fault every operation fails at once, and [`Self::finish`] reports it.
pub struct Unfolder<'a> {
    pub program: &'a Program,
    work_left: u32,
    unfoldings: u32,
    fault: Option<Box<Diagnostic>>,
}

impl<'a> Unfolder<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            work_left: MAX_WORK,
            unfoldings: 0,
            fault: None,
        }
    }

    pub fn finish<T>(self, result: T) -> Result<T, Diagnostic> {
        self.fault.map_or(Ok(result), |fault| Err(*fault))
    }

    #[cold]
    pub fn fail<T>(&mut self, message: impl Into<String>, span: Option<Span>) -> Option<T> {
        let labels = Vec::from_iter(span.map(|span| (span, String::new())));
        (self.fault).get_or_insert_with(|| {
            Box::new(Diagnostic {
                labels,
                ..Diagnostic::error(message)
            })
        });
        self.work_left = 0;
        None
    }

    #[inline]
    pub fn spend(&mut self, work: u32) -> Option<()> {
        match self.work_left.checked_sub(work) {
            Some(left) => self.work_left = left,
            None => self.fail(
                "the specification has grown past the limit on the work for one event",
                None,
            )?,
        }
        Some(())
    }

    fn evaluate(&mut self, node: NodeId, result: Result<Value, Undefined>) -> Option<Value> {
        let message = match result {
            Ok(value) => return Some(value),
            Err(Undefined::Unbound(variable)) => {
                format!(
                    "`{}` is needed here before any event has bound it",
                    self.program.name(variable)
                )
            }
            Err(Undefined::NotANumber(value)) => format!("a number is needed here, not {value}"),
            Err(Undefined::NotATruthValue(value)) => {
                format!("true or false is needed here, not {value}")
            }
            Err(Undefined::NoResult) => "this divides by zero, or has no finite value".to_owned(),
        };
        self.fail(message, Some(self.program.spans[node.0 as usize]))
    }

    /// Enters the body of a call or the chosen branch of a condition, until [`Self::leave`].
    pub fn enter(
        &mut self,
        node: NodeId,
        environment: &Environment,
    ) -> Option<(NodeId, Environment)> {
        let program = self.program;
        let lookup = |variable| environment.value(variable).cloned();
        let entered = match &program[node] {
            Node::If(condition, then, otherwise) => {
                let truth = self.evaluate(node, condition.truth(&lookup).map(Value::Bool))?;
                (
                    if truth == Value::Bool(true) {
                        *then
                    } else {
                        *otherwise
                    },
                    environment.clone(),
                )
            }
            Node::Call(equation, arguments) if arguments.is_empty() => {
                (program.equations[*equation].body, environment.clone())
            }
            Node::Call(equation, arguments) => {
                let equation = &program.equations[*equation];
                let mut bindings = Vec::with_capacity(arguments.len());
                for (&variable, argument) in equation.parameters.iter().zip(arguments) {
                    let value = self.evaluate(node, argument.value(&lookup))?;
                    let origin = match argument {
                        Expression::Variable(passed) => environment.get(*passed)?.origin.clone(),
                        _ => None,
                    };
                    bindings.push(Binding {
                        variable,
                        value,
                        origin,
                    });
                }
                let parameters = equation.parameters.iter().copied().collect();
                let inherited = program.free(equation.body).without(parameters);
                bindings.extend(environment.only(inherited).cloned());
                (equation.body, bindings.into_iter().collect())
            }
            Node::Let(hidden, body) => (*body, environment.without(*hidden)),
            _ => unreachable!("only calls, conditions and `let` are entered"),
        };
        if self.unfoldings >= MAX_UNFOLDINGS && matches!(program[node], Node::Call(..)) {
            let message =
                format!("equations unfold {MAX_UNFOLDINGS} deep here without consuming an event");
            return self.fail(message, Some(program.spans[node.0 as usize]));
        }
        self.spend(8)?;
        self.unfoldings += 1;
        Some(entered)
    }

    pub fn leave<T>(&mut self, result: T) -> T {
        self.unfoldings -= 1;
        result
    }

    pub fn may_end(&mut self, term: &Term) -> bool {
        with_stack(|| match term {
            Term::Empty | Term::All | Term::Prefixes(_) => true,
            Term::Closure(closure) => self.closure_may_end(closure),
            Term::Sequence(first, rest) => {
                self.may_end(first) && rest.iter().rev().all(|each| self.closure_may_end(each))
            }
            Term::Filter(_, then, otherwise) => self.may_end(then) && self.may_end(otherwise),
            Term::Let(_, body) => self.may_end(body),
            Term::Chain(chain) => chain.operands().all(|each| self.may_end(each)),
        })
    }

    pub fn closure_may_end(&mut self, closure: &Closure) -> bool {
        self.node_may_end(closure.node, &closure.environment)
    }

    pub fn node_may_end(&mut self, node: NodeId, environment: &Environment) -> bool {
        if self.spend(1).is_none() {
            return false;
        }
        let program = self.program;
        let mut ends = |node| with_stack(|| self.node_may_end(node, environment));
        match program[node] {
            Node::Empty | Node::All | Node::Star(_) | Node::Optional(_) | Node::Prefixes(_) => true,
            Node::Event(_) => false,
            Node::Concatenation(a, b)
            | Node::Intersection(a, b)
            | Node::Shuffle(a, b)
            | Node::Filter(_, a, b) => ends(a) && ends(b),
            Node::Union(a, b) => ends(a) || ends(b),
            Node::Plus(a, _) | Node::Times(a, _) => ends(a),
            Node::Let(..) | Node::If(..) | Node::Call(..) => {
                self.enter(node, environment).is_some_and(|(body, inner)| {
                    let ends = with_stack(|| self.node_may_end(body, &inner));
                    self.leave(ends)
                })
            }
        }
    }

    /// Adds each thing that keeps `term` from ending, as the event types of which one is due.
    pub fn owed(&mut self, term: &Term, owed: &mut Vec<Vec<Closure>>) {
        with_stack(|| match term {
            Term::Empty | Term::All | Term::Prefixes(_) => {}
            Term::Closure(closure) => self.node_owes(closure.node, &closure.environment, owed),
            Term::Sequence(first, rest) => {
                self.owed(first, owed);
                for each in rest.iter().rev() {
                    // What waits for a value cannot be named yet.
                    if each.unbound(self.program).is_empty() || owed.is_empty() {
                        self.node_owes(each.node, &each.environment, owed);
                    }
                }
            }
            Term::Filter(_, then, otherwise) => {
                self.owed(then, owed);
                self.owed(otherwise, owed);
            }
            Term::Let(_, body) => self.owed(body, owed),
            Term::Chain(chain) => chain.operands().for_each(|each| self.owed(each, owed)),
        });
    }

    fn node_owes(&mut self, node: NodeId, environment: &Environment, owed: &mut Vec<Vec<Closure>>) {
        if self.spend(1).is_none() {
            return;
        }
        let program = self.program;
        let before = owed.len();
        let mut owes = |node, owed: &mut _| with_stack(|| self.node_owes(node, environment, owed));
        match program[node] {
            Node::Empty | Node::All | Node::Star(_) | Node::Optional(_) | Node::Prefixes(_) => {}
            Node::Event(_) => owed.push(vec![Closure::new(program, node, environment)]),
            Node::Concatenation(a, b) => {
                owes(a, owed);
                if owed.len() == before {
                    owes(b, owed);
                }
            }
            Node::Intersection(a, b) | Node::Shuffle(a, b) | Node::Filter(_, a, b) => {
                owes(a, owed);
                owes(b, owed);
            }
            Node::Union(a, b) => {
                let (mut left, mut right) = (Vec::new(), Vec::new());
                owes(a, &mut left);
                if !left.is_empty() {
                    owes(b, &mut right);
                }
                if let (Some(mut left), Some(right)) =
                    (left.into_iter().next(), right.into_iter().next())
                {
                    left.extend(right);
                    owed.push(left);
                }
            }
            Node::Plus(a, _) | Node::Times(a, _) => owes(a, owed),
            Node::Let(..) | Node::If(..) | Node::Call(..) => {
                if let Some((body, inner)) = self.enter(node, environment) {
                    with_stack(|| self.node_owes(body, &inner, owed));
                    self.leave(());
                }
            }
        }
    }
}
