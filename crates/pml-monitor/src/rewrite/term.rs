//! What is left of a specification after some events. A part that no event has entered yet is a
//! [`Closure`], so a substitution never copies the specification.

use super::{chain::Chain, environment::Environment};
use crate::{
    data::Variables,
    program::{Node, NodeId, Program},
    with_stack,
};
use std::ops::{Deref, DerefMut};

#[derive(Debug, Default)]
pub enum Term {
    #[default]
    Empty,
    All,
    Closure(Closure),
    /// A term, and what follows it, last first. The term is no sequence itself.
    Sequence(Nested, Vec<Closure>),
    /// The closure is that of the filter's node, for its event type.
    Filter(Closure, Nested, Nested),
    /// With the variables that have no value yet.
    Let(Box<Variables>, Nested),
    Prefixes(Nested),
    /// Shuffles and intersections.
    Chain(Box<Chain<Term>>),
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub node: NodeId,
    /// How many rounds of `t{n}` have begun.
    pub rounds: u32,
    pub environment: Environment,
}

/// A boxed term, which can be dropped however deep it is.
#[derive(Debug)]
pub struct Nested(Box<Term>);

impl Closure {
    pub fn new(program: &Program, node: NodeId, environment: &Environment) -> Self {
        let environment = if program.free(node).is_empty() {
            Environment::default()
        } else {
            environment.clone()
        };
        Self {
            node,
            rounds: 0,
            environment,
        }
    }

    pub fn is_same(&self, other: &Self, program: &Program) -> bool {
        let agree =
            |variable| self.environment.value(variable) == other.environment.value(variable);
        (self.node, self.rounds) == (other.node, other.rounds)
            && program.free(self.node).iter().all(agree)
    }

    pub fn unbound(&self, program: &Program) -> Variables {
        program
            .free(self.node)
            .without(self.environment.variables())
    }

    pub fn substitute(&mut self, program: &Program, bindings: &Environment) {
        if bindings.only(self.unbound(program)).next().is_some() {
            self.environment = self.environment.completed(bindings);
        }
    }
}

impl Term {
    pub fn initial(program: &Program) -> Self {
        Self::start(
            program,
            program.equations[program.main].body,
            &Environment::default(),
        )
    }

    /// An equation with no parameters is just a name for its body.
    pub fn start(program: &Program, mut node: NodeId, environment: &Environment) -> Self {
        loop {
            match &program[node] {
                Node::Empty => return Self::Empty,
                Node::All => return Self::All,
                Node::Call(equation, arguments) if arguments.is_empty() => {
                    node = program.equations[*equation].body;
                }
                _ => return Self::Closure(Closure::new(program, node, environment)),
            }
        }
    }

    pub fn resume(program: &Program, closure: Closure) -> Self {
        match program[closure.node] {
            Node::Empty | Node::All | Node::Call(..) => {
                Self::start(program, closure.node, &closure.environment)
            }
            _ => Self::Closure(closure),
        }
    }

    /// Those of `variables` that an event could still bind here.
    pub fn awaits(&self, program: &Program, variables: Variables) -> Variables {
        let mut found = Variables::default();
        let mut pending = vec![(self, variables)];
        while found != variables
            && let Some((term, visible)) = pending.pop()
        {
            let mut note = |closure: &Closure| {
                found = found.union(closure.unbound(program).intersection(visible));
            };
            match term {
                Self::Empty | Self::All => {}
                Self::Closure(closure) => note(closure),
                Self::Sequence(first, rest) => {
                    rest.iter().for_each(note);
                    pending.push((first, visible));
                }
                Self::Filter(guard, then, otherwise) => {
                    note(guard);
                    pending.extend([(&**then, visible), (&**otherwise, visible)]);
                }
                Self::Let(hidden, body) if !visible.without(**hidden).is_empty() => {
                    pending.push((body, visible.without(**hidden)));
                }
                Self::Let(..) => {}
                Self::Prefixes(body) => pending.push((body, visible)),
                Self::Chain(chain) => pending.extend(chain.operands().map(|each| (each, visible))),
            }
        }
        found
    }
}

impl Nested {
    pub fn take(&mut self) -> Term {
        std::mem::take(&mut self.0)
    }
}

impl From<Term> for Nested {
    fn from(term: Term) -> Self {
        Self(Box::new(term))
    }
}

impl Deref for Nested {
    type Target = Term;

    fn deref(&self) -> &Term {
        &self.0
    }
}

impl DerefMut for Nested {
    fn deref_mut(&mut self) -> &mut Term {
        &mut self.0
    }
}

impl Drop for Nested {
    fn drop(&mut self) {
        with_stack(|| drop(self.take()));
    }
}
