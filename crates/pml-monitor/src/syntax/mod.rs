//! The text of a specification as a tree, and its parser.

mod data;
mod grammar;
mod tokens;

use crate::data::{Operator, Value};
use pml_source::Span;

pub use grammar::{parse_specification, parse_trace};

/// How deep brackets, filters, conditionals and arithmetic may nest.
pub const MAX_NESTING: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A pattern or an expression. They share a grammar, since an argument may be either.
#[derive(Debug)]
pub struct Data<'a> {
    pub kind: DataKind<'a>,
    /// With any parentheses around it.
    pub span: Span,
}

#[derive(Debug)]
pub enum DataKind<'a> {
    Literal(Value),
    Variable(&'a str),
    Wildcard,
    Object(Vec<(String, Data<'a>)>),
    List { items: Vec<Data<'a>>, open: bool },
    Either(Vec<Data<'a>>),
    Apply(Operator, Vec<Data<'a>>),
}

/// An event type with its arguments.
#[derive(Debug)]
pub struct Reference<'a> {
    pub name: Name<'a>,
    pub arguments: Vec<Data<'a>>,
    pub span: Span,
}

impl<'a> Reference<'a> {
    /// Event types overload by arity.
    pub fn signature(&self) -> (&'a str, usize) {
        (self.name.text, self.arguments.len())
    }
}

#[derive(Debug)]
pub struct Declaration<'a> {
    pub head: Reference<'a>,
    pub negated: bool,
    pub choices: Vec<Choice<'a>>,
    pub constraint: Option<Data<'a>>,
}

#[derive(Debug)]
pub enum Choice<'a> {
    Pattern(Data<'a>),
    Type(Reference<'a>),
}

#[derive(Debug)]
pub struct Equation<'a> {
    pub name: Name<'a>,
    pub parameters: Vec<Name<'a>>,
    pub body: Term<'a>,
}

/// Runs of one operator are flat, so a tree is never much deeper than [`MAX_NESTING`].
#[derive(Debug)]
pub enum Term<'a> {
    Empty,
    All,
    Event(Reference<'a>),
    Call(Name<'a>, Vec<Data<'a>>),
    Let(Vec<Name<'a>>, Box<Term<'a>>),
    Postfix(Box<Term<'a>>, Vec<Postfix>),
    Infix(Infix, Vec<Term<'a>>),
    Filter(Reference<'a>, Box<[Term<'a>; 2]>),
    If(Data<'a>, Box<[Term<'a>; 2]>),
}

#[derive(Clone, Copy, Debug)]
pub enum Postfix {
    Star,
    Plus,
    Optional,
    Prefixes,
    Times(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Concatenation,
    Intersection,
    Union,
    Shuffle,
}

#[derive(Debug, Default)]
pub struct File<'a> {
    pub declarations: Vec<Declaration<'a>>,
    pub equations: Vec<Equation<'a>>,
}
