//! Working out what one event does to a term. A `Stepper` never changes the term.

mod layers;
mod matching;

use super::{
    chain::Role,
    change::{Change, Rewriter},
    environment::{Binding, Environment},
    index::Dependencies,
    term::{Closure, Term},
    unfolding::Unfolder,
};
use crate::{
    data::Variables,
    events::Event,
    program::{Node, NodeId, Program, TestId},
    with_stack,
};
use pml_source::Diagnostic;

/// What a new shuffle or intersection counts as against the limit on work, for its memory.
const WORK_OF_JOINING: u32 = 64;
/// Most steps are shallower than this, and so never pay for the check.
const LEVELS_PER_STACK_CHECK: u32 = 8;

enum Input<'a> {
    Event(&'a mut Event),
    /// An imagined event that fits no shape, and the shapes that it was tried against.
    Fresh(&'a mut Dependencies),
}

impl Input<'_> {
    fn event(&mut self) -> Option<&mut Event> {
        match self {
            Self::Event(event) => Some(event),
            Self::Fresh(_) => None,
        }
    }
}

impl<'a> Rewriter<'a> {
    /// For a term that goes on to take many events.
    pub fn indexing(program: &'a Program) -> Self {
        Self {
            program,
            trial: Some(stays_out),
        }
    }

    /// Rewrites `term` by `event`. If it rejects the event, the result is false and it stays.
    pub fn rewrite(self, term: &mut Term, event: &mut Event) -> Result<bool, Diagnostic> {
        let mut stepper = Stepper::new(self, Input::Event(event));
        let change = stepper.step(term);
        let change = stepper.unfolder.finish(change)?;
        Ok(change.map(|change| self.apply(term, change)).is_some())
    }
}

/// Whether, on a fresh event, a shuffle's operand refuses or an intersection's stays as it is.
fn stays_out(program: &Program, role: Role, operand: &Term, tried: &mut Dependencies) -> bool {
    let mut stepper = Stepper::new(Rewriter::plain(program), Input::Fresh(tried));
    let stays_out = match stepper.step(operand) {
        Some(Change::None) => role == Role::Both && stepper.bindings.is_empty(),
        Some(_) => false,
        None => role != Role::Both,
    };
    stepper.unfolder.finish(stays_out).unwrap_or(false)
}

/// A step that fails leaves `bindings` as it was, and one that succeeds leaves `missed` as it was.
pub struct Stepper<'a> {
    rewriter: Rewriter<'a>,
    unfolder: Unfolder<'a>,
    input: Input<'a>,
    /// What the event has bound for the `let`s around the current term.
    bindings: Vec<Binding>,
    /// When explaining: the event types that would have let the step succeed.
    missed: Option<Vec<Closure>>,
    depth: u32,
}

/// The successor of a closure, or `None` if that is the closure itself.
type Successor = Option<Term>;

impl<'a> Stepper<'a> {
    fn new(rewriter: Rewriter<'a>, input: Input<'a>) -> Self {
        Self {
            rewriter,
            unfolder: Unfolder::new(rewriter.program),
            input,
            bindings: Vec::new(),
            missed: None,
            depth: 0,
        }
    }

    /// The event types that `term` would take in place of an event that it rejects.
    pub fn expected(rewriter: Rewriter<'a>, term: &Term, event: &'a mut Event) -> Vec<Closure> {
        let mut stepper = Self::new(rewriter, Input::Event(event));
        stepper.missed = Some(Vec::new());
        stepper.step(term);
        stepper.missed.unwrap_or_default()
    }

    /// Runs one attempt, and restores the invariant on `bindings` and `missed` after it.
    #[inline]
    fn attempt<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.unfolder.spend(1)?;
        let (bound, missed) = (
            self.bindings.len(),
            self.missed.as_ref().map_or(0, Vec::len),
        );
        self.depth += 1;
        let result = if self.depth.is_multiple_of(LEVELS_PER_STACK_CHECK) {
            with_stack(|| attempt(self))
        } else {
            attempt(self)
        };
        self.depth -= 1;
        match (&result, &mut self.missed) {
            (None, _) => self.bindings.truncate(bound),
            (Some(_), Some(all)) => all.truncate(missed),
            (Some(_), None) => {}
        }
        result
    }

    /// Whether the bindings from `start` on give each variable one value.
    fn consistent(&self, start: usize) -> bool {
        let bindings = &self.bindings[start..];
        bindings.iter().all(|binding| {
            let first = bindings
                .iter()
                .find(|each| each.variable == binding.variable);
            first.is_some_and(|first| first.value == binding.value)
        })
    }

    /// Takes the bindings of `variables` that were made from `start` on.
    fn catch(&mut self, start: usize, variables: Variables) -> Environment {
        let mut caught = Variables::default();
        let mine = self
            .bindings
            .extract_if(start.., |each| variables.contains(each.variable));
        let is_first = |binding: &Binding| {
            let is_new = !caught.contains(binding.variable);
            caught = caught.union([binding.variable].into_iter().collect());
            is_new
        };
        mine.filter(is_first).collect()
    }

    fn step(&mut self, term: &Term) -> Option<Change> {
        match term {
            Term::Empty => None,
            Term::All => Some(Change::None),
            Term::Closure(closure) => Some(match self.closure(closure)? {
                Some(Term::Closure(next)) if next.is_same(closure, self.unfolder.program) => {
                    Change::None
                }
                Some(next) => Change::Become(next),
                None => Change::None,
            }),
            Term::Sequence(first, rest) => self.attempt(|this| this.sequence(first, rest)),
            Term::Filter(guard, then, otherwise) => self.attempt(|this| {
                let Node::Filter(test, ..) = this.unfolder.program[guard.node] else {
                    unreachable!("a filter keeps the closure of its node")
                };
                this.filter(test, &guard.environment, |this, matched| {
                    let change = this.step(if matched { then } else { otherwise })?;
                    Some(change.inside(u64::from(!matched)))
                })
            }),
            Term::Let(variables, body) => self.attempt(|this| {
                let start = this.bindings.len();
                let change = this.step(body)?.inside(0);
                Some(match this.catch(start, **variables) {
                    caught if caught.bindings().is_empty() => change,
                    caught => Change::Bind(Box::new(change), caught),
                })
            }),
            Term::Prefixes(body) => self.attempt(|this| Some(this.step(body)?.inside(0))),
            Term::Chain(chain) => self.attempt(|this| this.chain(chain)),
        }
    }

    fn sequence(&mut self, first: &Term, rest: &[Closure]) -> Option<Change> {
        if let Some(change) = self.step(first) {
            return Some(change.inside(0));
        }
        self.unfolder.may_end(first).then_some(())?;
        for (kept, closure) in rest.iter().enumerate().rev() {
            if let Some(next) = self.closure(closure) {
                let first =
                    next.unwrap_or_else(|| Term::resume(self.unfolder.program, closure.clone()));
                return Some(Change::Advance(kept, first));
            }
            self.unfolder.closure_may_end(closure).then_some(())?;
        }
        None
    }

    fn filter<T>(
        &mut self,
        test: TestId,
        environment: &Environment,
        branch: impl FnOnce(&mut Self, bool) -> Option<T>,
    ) -> Option<T> {
        let start = self.bindings.len();
        let matched = self.matches(test, environment);
        let guard_binds = self.bindings.len() > start;
        branch(self, matched).filter(|_| !guard_binds || self.consistent(start))
    }

    fn closure(&mut self, closure: &Closure) -> Option<Successor> {
        self.node(closure.node, closure.rounds, &closure.environment)
    }

    fn operand(&mut self, node: NodeId, environment: &Environment) -> Option<Term> {
        let next = self.node(node, 0, environment)?;
        Some(next.unwrap_or_else(|| Term::start(self.unfolder.program, node, environment)))
    }

    #[inline]
    fn node(&mut self, node: NodeId, rounds: u32, environment: &Environment) -> Option<Successor> {
        let program = self.unfolder.program;
        if let Some(shape) = program.gates[node.0 as usize]
            && let Input::Event(event) = &mut self.input
            && self.missed.is_none()
        {
            event.fit(program, shape)?;
        }
        let Node::Event(test) = program[node] else {
            return self.attempt(|this| this.operator(node, rounds, environment));
        };
        if self.matches(test, environment) {
            return Some(Some(Term::Empty));
        }
        if let Some(missed) = &mut self.missed {
            missed.push(Closure::new(program, node, environment));
        }
        None
    }

    fn operator(
        &mut self,
        node: NodeId,
        rounds: u32,
        environment: &Environment,
    ) -> Option<Successor> {
        let (rewriter, program) = (self.rewriter, self.unfolder.program);
        let start = |node| Term::start(program, node, environment);
        let later = |node| Closure::new(program, node, environment);
        let bound = self.bindings.len();
        Some(Some(match program[node] {
            Node::Empty | Node::Event(_) => return None,
            Node::All => Term::All,
            Node::Concatenation(a, b) => match self.node(a, 0, environment) {
                Some(None) => return Some(None),
                Some(Some(next)) => rewriter.sequence(next, later(b)),
                None if self.unfolder.node_may_end(a, environment) => {
                    self.operand(b, environment)?
                }
                None => return None,
            },
            Node::Union(a, b) => {
                (self.operand(a, environment)).or_else(|| self.operand(b, environment))?
            }
            Node::Intersection(a, b) => {
                let operands = [self.operand(a, environment)?, self.operand(b, environment)?];
                self.consistent(bound).then_some(())?;
                self.join(node, operands)?
            }
            Node::Shuffle(a, b) => {
                let operands = match self.operand(a, environment) {
                    Some(next) => [next, start(b)],
                    None => [start(a), self.operand(b, environment)?],
                };
                self.join(node, operands)?
            }
            Node::Star(a) => match self.operand(a, environment)? {
                Term::Empty => return Some(None),
                next => rewriter.sequence(next, later(node)),
            },
            Node::Plus(a, star) => rewriter.sequence(self.operand(a, environment)?, later(star)),
            Node::Times(a, count) => match (self.operand(a, environment)?, rounds + 1) {
                (next, rounds) if rounds == count => next,
                (next, rounds) => rewriter.sequence(
                    next,
                    Closure {
                        rounds,
                        ..later(node)
                    },
                ),
            },
            Node::Optional(a) => self.operand(a, environment)?,
            Node::Prefixes(a) => {
                rewriter.settled(Term::Prefixes(self.operand(a, environment)?.into()))
            }
            Node::Filter(test, a, b) => {
                let (matched, next) = self.filter(test, environment, |this, matched| {
                    Some((
                        matched,
                        this.node(if matched { a } else { b }, 0, environment)?,
                    ))
                })?;
                let (then, otherwise) = match (matched, next) {
                    (_, None) => return Some(None),
                    (true, Some(next)) => (next, start(b)),
                    // A filter that lets the event pass stays as it is.
                    (false, Some(Term::All))
                        if program[b] == Node::All && !matches!(start(a), Term::All) =>
                    {
                        return Some(None);
                    }
                    (false, Some(next)) => (start(a), next),
                };
                rewriter.settled(Term::Filter(later(node), then.into(), otherwise.into()))
            }
            Node::Let(variables, _) => {
                let (body, inner) = self.unfolder.enter(node, environment)?;
                let next = self.operand(body, &inner);
                let next = self.unfolder.leave(next)?;
                rewriter.bind(variables, next, &self.catch(bound, variables))
            }
            Node::If(..) | Node::Call(..) => {
                let (body, inner) = self.unfolder.enter(node, environment)?;
                let next = self.node(body, 0, &inner);
                return self.unfolder.leave(next);
            }
        }))
    }

    fn join(&mut self, node: NodeId, operands: [Term; 2]) -> Option<Term> {
        self.unfolder.spend(WORK_OF_JOINING)?;
        Some(self.rewriter.join(node, operands))
    }
}
