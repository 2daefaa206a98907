//! Applying a step to a term, and the simplifications that RML makes after it.

use super::{
    chain::{CORE, Chain, Indexer, Role},
    environment::Environment,
    index::Dependencies,
    term::{Closure, Term},
    unfolding::Unfolder,
};
use crate::{
    data::Variables,
    program::{Node, NodeId, Program},
    with_stack,
};
use std::mem::take;

pub enum Change {
    None,
    Become(Term),
    /// Changes to operands, by position.
    Inside(Vec<(u64, Change)>),
    /// A sequence keeps this many of the closures that follow, and has a new first term.
    Advance(usize, Term),
    /// A `let` changes, and then gives values to some of its variables.
    Bind(Box<Change>, Environment),
}

impl Change {
    pub fn inside(self, position: u64) -> Self {
        match self {
            Self::None => Self::None,
            change => Self::Inside(vec![(position, change)]),
        }
    }
}

/// [`Indexer::stays_out`], which takes a step.
pub(super) type Trial = fn(&Program, Role, &Term, &mut Dependencies) -> bool;

#[derive(Clone, Copy)]
pub struct Rewriter<'a> {
    pub program: &'a Program,
    /// None if it makes no indexes.
    pub(super) trial: Option<Trial>,
}

impl Indexer<Term> for Rewriter<'_> {
    fn indexes(self) -> bool {
        self.trial.is_some()
    }

    fn stays_out(self, role: Role, operand: &Term, tried: &mut Dependencies) -> bool {
        (self.trial).is_some_and(|trial| trial(self.program, role, operand, tried))
    }
}

impl<'a> Rewriter<'a> {
    /// It makes no indexes, which pay only for a term that goes on to take many events.
    pub fn plain(program: &'a Program) -> Self {
        Self {
            program,
            trial: None,
        }
    }

    pub(super) fn apply(self, term: &mut Term, change: Change) {
        match change {
            Change::None => {}
            Change::Become(next) => *term = next,
            change => {
                with_stack(|| self.edit(term, change));
                self.settle(term);
            }
        }
    }

    fn edit(self, term: &mut Term, change: Change) {
        match (&mut *term, change) {
            (_, Change::None) => {}
            (Term::Chain(chain), Change::Inside(edits)) => {
                for (position, change) in edits {
                    self.edit_chain(chain, position, change);
                }
            }
            (Term::Filter(_, then, otherwise), Change::Inside(edits)) => {
                for (position, change) in edits {
                    self.apply(if position == 0 { then } else { otherwise }, change);
                }
            }
            (
                Term::Sequence(body, _) | Term::Let(_, body) | Term::Prefixes(body),
                Change::Inside(edits),
            ) => {
                edits
                    .into_iter()
                    .for_each(|(_, change)| self.apply(body, change));
            }
            (Term::Sequence(first, rest), Change::Advance(kept, next)) => {
                rest.truncate(kept);
                **first = next;
            }
            (_, Change::Bind(change, bindings)) => {
                self.edit(term, *change);
                if let Term::Let(variables, body) = term {
                    **variables = variables.without(bindings.variables());
                    self.substitute(body, &bindings);
                }
            }
            _ => unreachable!("a change is applied to the term that it was made for"),
        }
    }

    fn edit_chain(self, chain: &mut Chain<Term>, position: u64, change: Change) {
        if position == CORE {
            return self.apply(&mut chain.core, change);
        }
        chain.edit(self, position, |role, operand| {
            self.apply(operand, change);
            match role {
                Role::Both => !matches!(operand, Term::All),
                Role::Before | Role::After => !self.is_spent(operand),
            }
        });
    }

    /// Takes in a core that is a chain, and drops one that is finished. Gives the core if no layer
    /// is left.
    fn settle_chain(self, chain: &mut Chain<Term>) -> Option<Term> {
        while let Some((position, role)) = chain.innermost() {
            match (take(&mut chain.core), role) {
                (Term::All, _) | (Term::Empty, Role::Before | Role::After) => {
                    chain.core = chain.remove(position)?;
                }
                (Term::Chain(mut inner), _) => chain.absorb(self, &mut inner),
                (core, _) => {
                    chain.core = core;
                    chain.index_if_long(self);
                    return None;
                }
            }
        }
        Some(take(&mut chain.core))
    }

    pub(super) fn settled(self, mut term: Term) -> Term {
        self.settle(&mut term);
        term
    }

    /// Simplifies the top of a term whose operands are simplified.
    fn settle(self, term: &mut Term) {
        match term {
            Term::Empty | Term::All | Term::Closure(_) => {}
            Term::Sequence(first, rest) => {
                while matches!(**first, Term::Empty)
                    && let Some(next) = rest.pop()
                {
                    **first = Term::resume(self.program, next);
                }
                if let Term::Sequence(inner, sooner) = &mut **first {
                    rest.append(sooner);
                    **first = inner.take();
                }
                rest.pop_if(|next| self.ends_with_star(first, next));
                if rest.is_empty() || matches!(**first, Term::All) {
                    *term = first.take();
                }
            }
            Term::Filter(_, then, otherwise) => {
                if matches!((&**then, &**otherwise), (Term::All, Term::All)) {
                    *term = Term::All;
                }
            }
            Term::Let(variables, body) => {
                **variables = body.awaits(self.program, **variables);
                if variables.is_empty() {
                    *term = body.take();
                }
            }
            Term::Prefixes(body) => match &mut **body {
                Term::All | Term::Prefixes(_) => *term = body.take(),
                // Nothing asks whether the core may end, so it needs no `!` of its own.
                Term::Chain(chain) if !self.program.shuffles_all => {
                    if let Term::Prefixes(inner) = &mut chain.core {
                        chain.core = inner.take();
                        self.settle(body);
                        self.settle(term);
                    }
                }
                _ => {}
            },
            Term::Chain(chain) => {
                if let Some(core) = self.settle_chain(chain) {
                    *term = core;
                }
            }
        }
    }

    /// Whether `next` is a `t*` that adds nothing after `term`, because wherever `term` may end it
    /// offers that `t*` itself. With `Main = {let r; get(r) (Main | put(r))}*` they would pile up.
    fn ends_with_star(self, term: &Term, next: &Closure) -> bool {
        let program = self.program;
        matches!(program[next.node], Node::Star(_))
            && match term {
                Term::Closure(last) => last.is_same(next, program),
                Term::Sequence(_, rest) => rest[0].is_same(next, program),
                Term::Chain(chain) => {
                    chain.only_shuffles()
                        && !program.shuffles_all
                        && self.ends_with_star(&chain.core, next)
                }
                _ => false,
            }
    }

    pub(super) fn sequence(self, first: Term, next: Closure) -> Term {
        match (first, Term::resume(self.program, next.clone())) {
            (Term::Empty, next) => next,
            (first, Term::Empty) => first,
            (Term::Sequence(first, mut rest), _) => {
                rest.insert(0, next);
                Term::Sequence(first, rest)
            }
            (first, _) => self.settled(Term::Sequence(first.into(), vec![next])),
        }
    }

    /// The shuffle or intersection `node` of two terms. The operand that leads back to `node` is the
    /// one that will grow, so it becomes the core.
    pub(super) fn join(self, node: NodeId, [a, b]: [Term; 2]) -> Term {
        let (left, right) = match self.program[node] {
            Node::Shuffle(..) => (Role::Before, Role::After),
            _ => (Role::Both, Role::Both),
        };
        let recurs_on_right = self.program.recurs_on_right[node.0 as usize];
        match if recurs_on_right {
            (left, a, b)
        } else {
            (right, b, a)
        } {
            (_, Term::All, other) | (_, other, Term::All) => other,
            (Role::Before | Role::After, Term::Empty, other)
            | (Role::Before | Role::After, other, Term::Empty) => other,
            (Role::Before | Role::After, operand, core) if self.is_spent(&operand) => core,
            (role, operand, Term::Chain(mut chain)) => {
                chain.wrap(self, role, operand);
                self.settled(Term::Chain(chain))
            }
            (role, operand, core) => {
                Term::Chain(Box::new(Chain::new(self, [(role, operand)], core)))
            }
        }
    }

    /// Opens the shuffles and intersections that no event has entered, as a step through them would,
    /// so that a term has one form. Those that RML would simplify on that step stay closed.
    pub fn open(self, term: &mut Term, budget: &mut u32) {
        with_stack(|| match term {
            Term::Closure(Closure {
                node, environment, ..
            }) => {
                if let Node::Shuffle(a, b) | Node::Intersection(a, b) = self.program[*node]
                    && *budget > 0
                {
                    *budget -= 1;
                    let mut operands =
                        [a, b].map(|each| Term::start(self.program, each, environment));
                    if !operands
                        .iter()
                        .any(|each| matches!(each, Term::Empty | Term::All))
                    {
                        operands.iter_mut().for_each(|each| self.open(each, budget));
                        *term = self.join(*node, operands);
                    }
                }
            }
            Term::Empty | Term::All => {}
            Term::Sequence(body, _) | Term::Let(_, body) | Term::Prefixes(body) => {
                self.open(body, budget)
            }
            Term::Filter(_, then, otherwise) => {
                self.open(then, budget);
                self.open(otherwise, budget);
            }
            Term::Chain(chain) => chain.change_operands(self, |each| self.open(each, budget)),
        });
        self.settle(term);
    }

    /// The body of a `let` after a step that made `bindings`.
    pub(super) fn bind(self, variables: Variables, mut body: Term, bindings: &Environment) -> Term {
        self.substitute(&mut body, bindings);
        match variables.without(bindings.variables()) {
            open if open.is_empty() => body,
            open => self.settled(Term::Let(Box::new(open), body.into())),
        }
    }

    pub(super) fn substitute(self, term: &mut Term, bindings: &Environment) {
        if bindings.bindings().is_empty() {
            return;
        }
        with_stack(|| match term {
            Term::Empty | Term::All => {}
            Term::Closure(closure) => closure.substitute(self.program, bindings),
            Term::Sequence(first, rest) => {
                self.substitute(first, bindings);
                rest.iter_mut()
                    .for_each(|each| each.substitute(self.program, bindings));
            }
            Term::Filter(guard, then, otherwise) => {
                guard.substitute(self.program, bindings);
                self.substitute(then, bindings);
                self.substitute(otherwise, bindings);
            }
            Term::Let(hidden, body) => self.substitute(body, &bindings.without(**hidden)),
            Term::Prefixes(body) => self.substitute(body, bindings),
            Term::Chain(chain) => {
                chain.change_operands(self, |each| self.substitute(each, bindings))
            }
        });
    }

    /// Whether a shuffle can do without this operand. RML keeps `empty!` and `empty /\ t`, which
    /// would pile up, though they can take no event.
    pub(super) fn is_spent(self, term: &Term) -> bool {
        let is_stuck = match term {
            Term::Empty | Term::All => return true,
            Term::Prefixes(body) => matches!(**body, Term::Empty),
            Term::Chain(chain) => {
                chain.is_small_intersection()
                    && chain.operands().any(|each| matches!(each, Term::Empty))
            }
            _ => false,
        };
        is_stuck && !self.program.shuffles_all && Unfolder::new(self.program).may_end(term)
    }
}
