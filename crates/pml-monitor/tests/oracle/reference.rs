//! RML's rewriting rules as they are published: trees, substitution, and nothing for speed.

use std::collections::BTreeMap;

/// An event is a name and one number.
pub type Event = (&'static str, i64);
type Bindings = BTreeMap<&'static str, i64>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Data {
    Number(i64),
    Variable(&'static str),
}

/// The types of `generate::DECLARATIONS`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Any,
    None,
    Named(&'static str, Data),
    AnyNamed(&'static str),
    /// `a` or `b`, with this number.
    About(Data),
    NotAbout(Data),
    /// `c` with a number above 1, which it binds.
    Large(Data),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Empty,
    All,
    Event(Type),
    Then(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
    And(Box<Term>, Box<Term>),
    Shuffle(Box<Term>, Box<Term>),
    Filter(Type, Box<Term>, Box<Term>),
    Let(&'static str, Box<Term>),
    /// `Main`, which has no free variables.
    Main,
    /// `Other<data + offset>`, whose only free variable is its parameter `n`.
    Other(Data, i64),
    /// `if (data > 1)`.
    If(Data, Box<Term>, Box<Term>),
    Prefixes(Box<Term>),
    Optional(Box<Term>),
    Star(Box<Term>),
    Plus(Box<Term>),
    Times(Box<Term>, u32),
}

use Term::*;

pub struct Equations {
    pub main: Term,
    pub other: Term,
}

impl Data {
    fn substitute(self, variable: &str, value: i64) -> Self {
        match self {
            Self::Variable(name) if name == variable => Self::Number(value),
            data => data,
        }
    }

    fn number(self) -> i64 {
        match self {
            Self::Number(number) => number,
            Self::Variable(name) => panic!("the generator let `{name}` be read unbound"),
        }
    }

    fn unify(self, value: i64) -> Option<Bindings> {
        match self {
            Self::Number(number) => (number == value).then(Bindings::new),
            Self::Variable(name) => Some([(name, value)].into()),
        }
    }
}

impl Type {
    fn substitute(self, variable: &str, value: i64) -> Self {
        match self {
            Self::Named(name, data) => Self::Named(name, data.substitute(variable, value)),
            Self::About(data) => Self::About(data.substitute(variable, value)),
            Self::NotAbout(data) => Self::NotAbout(data.substitute(variable, value)),
            Self::Large(data) => Self::Large(data.substitute(variable, value)),
            ground => ground,
        }
    }

    fn matches(self, (name, value): Event) -> Option<Bindings> {
        match self {
            Self::Any => Some(Bindings::new()),
            Self::Named(wanted, data) if wanted == name => data.unify(value),
            Self::AnyNamed(wanted) if wanted == name => Some(Bindings::new()),
            Self::About(data) if name != "c" => data.unify(value),
            Self::NotAbout(data) if Self::About(data).matches((name, value)).is_none() => {
                Some(Bindings::new())
            }
            Self::Large(data) if name == "c" && value > 1 => data.unify(value),
            _ => None,
        }
    }
}

impl Term {
    fn substitute(&self, variable: &str, value: i64) -> Term {
        let inside = |term: &Term| Box::new(term.substitute(variable, value));
        match self {
            Empty | All | Main => self.clone(),
            Let(hidden, _) if *hidden == variable => self.clone(),
            Let(other, t) => Let(other, inside(t)),
            Event(kind) => Event(kind.substitute(variable, value)),
            Then(t, u) => Then(inside(t), inside(u)),
            Or(t, u) => Or(inside(t), inside(u)),
            And(t, u) => And(inside(t), inside(u)),
            Shuffle(t, u) => Shuffle(inside(t), inside(u)),
            Filter(kind, t, u) => Filter(kind.substitute(variable, value), inside(t), inside(u)),
            Other(data, offset) => Other(data.substitute(variable, value), *offset),
            If(data, t, u) => If(data.substitute(variable, value), inside(t), inside(u)),
            Prefixes(t) => Prefixes(inside(t)),
            Optional(t) => Optional(inside(t)),
            Star(t) => Star(inside(t)),
            Plus(t) => Plus(inside(t)),
            Times(t, count) => Times(inside(t), *count),
        }
    }

    pub fn size(&self) -> usize {
        1 + match self {
            Then(t, u) | Or(t, u) | And(t, u) | Shuffle(t, u) | Filter(_, t, u) | If(_, t, u) => {
                t.size() + u.size()
            }
            Let(_, t) | Prefixes(t) | Optional(t) | Star(t) | Plus(t) | Times(t, _) => t.size(),
            _ => 0,
        }
    }
}

fn merge(mut a: Bindings, b: Bindings) -> Option<Bindings> {
    let agrees = |(name, value)| *a.entry(name).or_insert(value) == value;
    b.into_iter().all(agrees).then_some(a)
}

fn then(t: Term, u: Term) -> Term {
    match (t, u) {
        (All, _) => All,
        (Empty, other) | (other, Empty) => other,
        (t, u) => Then(t.into(), u.into()),
    }
}

fn shuffle(t: Term, u: Term) -> Term {
    match (t, u) {
        (All, other) | (other, All) => other,
        (Empty, other) | (other, Empty) => other,
        (t, u) => Shuffle(t.into(), u.into()),
    }
}

fn filter(kind: Type, t: Term, u: Term) -> Term {
    match (t, u) {
        (All, All) => All,
        (t, u) => Filter(kind, t.into(), u.into()),
    }
}

impl Equations {
    fn unfold(&self, term: &Term) -> Term {
        match term {
            Other(data, offset) => self.other.substitute("n", data.number() + offset),
            If(data, t, u) => Term::clone(if data.number() > 1 { t } else { u }),
            _ => self.main.clone(),
        }
    }

    pub fn may_end(&self, term: &Term) -> bool {
        match term {
            Empty | All | Prefixes(_) | Optional(_) | Star(_) => true,
            Event(_) => false,
            Then(t, u) | And(t, u) | Shuffle(t, u) | Filter(_, t, u) => {
                self.may_end(t) && self.may_end(u)
            }
            Or(t, u) => self.may_end(t) || self.may_end(u),
            Let(_, t) | Plus(t) | Times(t, _) => self.may_end(t),
            Main | Other(..) | If(..) => self.may_end(&self.unfold(term)),
        }
    }

    pub fn step(&self, term: &Term, event: Event) -> Option<(Term, Bindings)> {
        let step = |term: &Term| self.step(term, event);
        let under = |term: &Term, context: &dyn Fn(Term) -> Term| {
            step(term).map(|(next, bindings)| (context(next), bindings))
        };
        match term {
            Empty => None,
            All => Some((All, Bindings::new())),
            Event(kind) => Some((Empty, kind.matches(event)?)),
            Then(t, u) => {
                under(t, &|t| then(t, *u.clone())).or_else(|| self.may_end(t).then(|| step(u))?)
            }
            Or(t, u) => step(t).or_else(|| step(u)),
            Shuffle(t, u) => under(t, &|t| shuffle(t, *u.clone()))
                .or_else(|| under(u, &|u| shuffle(*t.clone(), u))),
            And(t, u) => {
                let ((t, left), (u, right)) = (step(t)?, step(u)?);
                let both = match (t, u) {
                    (All, other) | (other, All) => other,
                    (t, u) => And(t.into(), u.into()),
                };
                Some((both, merge(left, right)?))
            }
            Filter(kind, t, u) => match kind.matches(event) {
                Some(guard) => {
                    let (next, inner) = under(t, &|t| filter(*kind, t, *u.clone()))?;
                    Some((next, merge(guard, inner)?))
                }
                None => under(u, &|u| filter(*kind, *t.clone(), u)),
            },
            Let(variable, t) => {
                let (next, mut bindings) = step(t)?;
                let next = match (bindings.remove(variable), next) {
                    (Some(value), next) => next.substitute(variable, value),
                    (None, finished @ (All | Empty)) => finished,
                    (None, next) => Let(variable, next.into()),
                };
                Some((next, bindings))
            }
            Main | Other(..) | If(..) => step(&self.unfold(term)),
            Prefixes(t) => under(t, &|t| if t == All { All } else { Prefixes(t.into()) }),
            Optional(t) | Times(t, 1) => step(t),
            Star(t) | Plus(t) => under(t, &|next| then(next, Star(t.clone()))),
            Times(t, count) => under(t, &|next| then(next, Times(t.clone(), count - 1))),
        }
    }
}
