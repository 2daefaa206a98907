//! A specification, compiled: a graph of operators whose leaves test events against shapes.
//!
//! Variables are known by name throughout, as in RML's reference implementation: an equation sees
//! the variables of the place that uses it, unless a parameter or a `let` hides them.

use crate::data::{Expression, Value, Variable, Variables};
use pml_source::Span;
use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TestId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Empty,
    All,
    Event(TestId),
    Concatenation(NodeId, NodeId),
    Intersection(NodeId, NodeId),
    Union(NodeId, NodeId),
    Shuffle(NodeId, NodeId),
    Star(NodeId),
    /// The operand and its star.
    Plus(NodeId, NodeId),
    Optional(NodeId),
    Prefixes(NodeId),
    /// At least once.
    Times(NodeId, u32),
    Let(Variables, NodeId),
    Filter(TestId, NodeId, NodeId),
    If(Expression, NodeId, NodeId),
    /// The number of an equation, and its arguments.
    Call(usize, Vec<Expression>),
}

#[derive(Debug)]
pub struct Equation {
    pub parameters: Vec<Variable>,
    pub body: NodeId,
}

/// A pattern with a hole in place of each variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Hole,
    Anything,
    Scalar(Value),
    Object(Vec<(String, Shape)>),
    List {
        items: Vec<Shape>,
        open: bool,
    },
    /// The choices have no holes. With no choices, nothing fits.
    Either(Vec<Shape>),
}

/// An event type with its arguments, and with every declaration that it rests on put in place.
#[derive(Debug)]
pub struct Test {
    /// The first that matches decides.
    pub alternatives: Vec<Alternative>,
    pub variables: Variables,
    pub label: Label,
    /// What a type declared with `not` rules out.
    pub except: Vec<Label>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Alternative {
    pub base: Base,
    pub constraints: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub enum Base {
    /// With the variable of each hole.
    Fits(ShapeId, Vec<Variable>),
    NoneOf(Vec<Alternative>),
}

/// Source text, in which variables can be shown by their values.
pub type Label = Vec<Piece>;

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Variable(Variable),
}

#[derive(Debug, Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    /// Where each node that can fail at run time was first written.
    pub spans: Vec<Span>,
    pub tests: Vec<Test>,
    pub shapes: Vec<Shape>,
    pub equations: Vec<Equation>,
    /// The number of `Main`.
    pub main: usize,
    pub variable_names: Vec<String>,
    /// The free variables of each node.
    pub free: Vec<Variables>,
    /// For each node, a shape that an event must fit for the node to take it, if one is evident.
    pub gates: Vec<Option<ShapeId>>,
    /// For each shuffle and intersection, whether only its right operand leads back to it.
    pub recurs_on_right: Vec<bool>,
    /// Whether an operand of some shuffle can become `all`. RML then drops it, so a term that does
    /// nothing can still matter, as what is left.
    pub shuffles_all: bool,
}

impl Program {
    pub fn free(&self, node: NodeId) -> Variables {
        self.free[node.0 as usize]
    }

    pub fn name(&self, variable: Variable) -> &str {
        &self.variable_names[variable.0 as usize]
    }

    pub fn successors(&self, node: NodeId) -> Vec<NodeId> {
        match self[node] {
            Node::Empty | Node::All | Node::Event(_) => Vec::new(),
            Node::Concatenation(a, b)
            | Node::Intersection(a, b)
            | Node::Union(a, b)
            | Node::Shuffle(a, b)
            | Node::Filter(_, a, b)
            | Node::If(_, a, b) => vec![a, b],
            Node::Star(a)
            | Node::Plus(a, _)
            | Node::Optional(a)
            | Node::Prefixes(a)
            | Node::Times(a, _)
            | Node::Let(_, a) => vec![a],
            Node::Call(equation, _) => vec![self.equations[equation].body],
        }
    }
}

impl Index<NodeId> for Program {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0 as usize]
    }
}

impl Index<TestId> for Program {
    type Output = Test;

    fn index(&self, test: TestId) -> &Test {
        &self.tests[test.0 as usize]
    }
}

impl Index<ShapeId> for Program {
    type Output = Shape;

    fn index(&self, shape: ShapeId) -> &Shape {
        &self.shapes[shape.0 as usize]
    }
}
