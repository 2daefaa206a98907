//! From the syntax tree to a [`Program`]: names are resolved, and equal terms share one node.

mod analysis;
mod event_types;
mod labels;
mod patterns;
mod written;

use crate::{
    data::{Value, Variable, Variables},
    program::{Equation, Node, NodeId, Program, Shape, ShapeId, TestId},
    syntax::{self, Declaration, File, Infix, Name, Postfix, Reference, Term},
    with_stack,
};
use patterns::Scope;
use pml_source::{Diagnostic, Severity, Sources, Span, closest};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

const MAX_DIAGNOSTICS: usize = 20;

/// A name with its arity.
type Signature<'a> = (&'a str, usize);

pub struct Compiled {
    pub program: Program,
    /// The events of the written trace, as JSON.
    pub written: Vec<Value>,
    pub diagnostics: Vec<Diagnostic>,
}

struct Compiler<'a> {
    sources: &'a Sources,
    /// Whether the events are written as event types, which then match by name.
    by_name: bool,
    declarations: BTreeMap<Signature<'a>, Vec<&'a Declaration<'a>>>,
    equations: BTreeMap<Signature<'a>, usize>,
    used_types: FxHashSet<Signature<'a>>,
    /// The event types being expanded, outermost first.
    expanding: Vec<Signature<'a>>,
    /// How many pieces of patterns and constraints have been made.
    size: usize,
    variables: FxHashMap<&'a str, Variable>,
    /// Local variables, by the number of their scope and their name.
    locals: FxHashMap<(u32, &'a str), Variable>,
    /// Numbers scopes and local variables.
    fresh: u32,
    nodes: FxHashMap<Node, NodeId>,
    tests: FxHashMap<(&'a str, Vec<&'a str>), TestId>,
    shapes: FxHashMap<Shape, ShapeId>,
    program: Program,
    diagnostics: Vec<Diagnostic>,
}

/// The program may be used only if no diagnostic is an error.
pub fn compile<'a>(
    sources: &'a Sources,
    file: &'a File<'a>,
    written: Option<&'a [Reference<'a>]>,
) -> Compiled {
    let mut compiler = Compiler {
        sources,
        by_name: written.is_some(),
        declarations: BTreeMap::new(),
        equations: BTreeMap::new(),
        used_types: FxHashSet::default(),
        expanding: Vec::new(),
        size: 0,
        variables: FxHashMap::default(),
        locals: FxHashMap::default(),
        fresh: Variable::MAX_NAMED,
        nodes: FxHashMap::default(),
        tests: FxHashMap::default(),
        shapes: FxHashMap::default(),
        program: Program::default(),
        diagnostics: Vec::new(),
    };
    compiler.declare(file);
    for equation in &file.equations {
        let parameters = compiler.binders(&equation.parameters);
        let body = compiler.term(&equation.body);
        (compiler.program.equations).push(Equation { parameters, body });
    }
    if !compiler.has_errors() {
        compiler.analyse();
    }
    compiler.check_unused_types(file);
    let written = written.unwrap_or_default().iter();
    let written = written.map(|event| compiler.written_event(event)).collect();
    compiler.diagnostics.sort_by_key(Diagnostic::span);
    Compiled {
        program: compiler.program,
        written,
        diagnostics: compiler.diagnostics,
    }
}

/// An error for a name that has no definition with this many arguments.
fn undefined<'a>(
    what: &str,
    name: Name,
    arity: usize,
    defined: impl Iterator<Item = Signature<'a>> + Clone,
) -> Diagnostic {
    let namesakes = defined.clone().filter(|&(text, _)| text == name.text);
    let arities: Vec<_> = namesakes.map(|(_, arity)| arity.to_string()).collect();
    if !arities.is_empty() {
        let noun = if arities == ["1"] {
            "argument"
        } else {
            "arguments"
        };
        let (text, arities) = (name.text, arities.join(" or "));
        let message = format!("the {what} `{text}` takes {arities} {noun}, not {arity}");
        return Diagnostic::error(message).at(name.span);
    }
    let error = Diagnostic::error(format!("there is no {what} `{}`", name.text)).at(name.span);
    error.suggest(closest(name.text, defined.map(|(text, _)| text)))
}

impl<'a> Compiler<'a> {
    fn has_errors(&self) -> bool {
        (self.diagnostics.iter()).any(|each| each.severity == Severity::Error)
    }

    /// A specification with no errors keeps all its warnings.
    fn is_silenced(&self) -> bool {
        self.diagnostics.len() >= MAX_DIAGNOSTICS && self.has_errors()
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.is_silenced() && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn declare(&mut self, file: &'a File<'a>) {
        for declaration in &file.declarations {
            let entry = self.declarations.entry(declaration.head.signature());
            entry.or_default().push(declaration);
        }
        for (
            number,
            syntax::Equation {
                name, parameters, ..
            },
        ) in file.equations.iter().enumerate()
        {
            if let Some(first) = self.equations.insert((name.text, parameters.len()), number) {
                let error = Diagnostic::error(format!("`{}` is defined twice", name.text));
                let first = file.equations[first].name.span;
                self.report(error.at(name.span).label(first, "first defined here"));
            }
        }
        match self.equations.get(&("Main", 0)) {
            Some(&main) => self.program.main = main,
            None => {
                let place = file.equations.first().map(|first| first.name.span);
                let error = Diagnostic::error("the specification has no equation `Main`");
                let error = error.help("monitoring starts from `Main = ...;`, with no parameters");
                self.report(error.at(place.unwrap_or_default()));
            }
        }
    }

    fn variable(&mut self, name: Name<'a>) -> Variable {
        if let Some(&known) = self.variables.get(name.text) {
            return known;
        }
        let variable = Variable(self.variables.len() as u32);
        if variable.is_local() {
            let limit = Variable::MAX_NAMED;
            let message = format!("the equations use more than {limit} names for variables");
            if !self.has_errors() {
                self.report(Diagnostic::error(message).at(name.span));
            }
            return Variable(0);
        }
        self.variables.insert(name.text, variable);
        self.program.variable_names.push(name.text.to_owned());
        variable
    }

    fn binders(&mut self, names: &[Name<'a>]) -> Vec<Variable> {
        let mut seen = FxHashSet::default();
        for name in names.iter().filter(|name| !seen.insert(name.text)) {
            let message = format!("`{}` is declared twice here", name.text);
            self.report(Diagnostic::error(message).at(name.span));
        }
        names.iter().map(|&name| self.variable(name)).collect()
    }

    fn node_at(&mut self, node: Node, span: Span) -> NodeId {
        *self.nodes.entry(node).or_insert_with_key(|node| {
            self.program.nodes.push(node.clone());
            self.program.spans.push(span);
            NodeId(self.program.nodes.len() as u32 - 1)
        })
    }

    fn node(&mut self, node: Node) -> NodeId {
        self.node_at(node, Span::default())
    }

    fn term(&mut self, term: &'a Term<'a>) -> NodeId {
        with_stack(|| match term {
            Term::Empty => self.node(Node::Empty),
            Term::All => self.node(Node::All),
            Term::Event(event) => {
                let test = self.test(event);
                self.node_at(Node::Event(test), event.span)
            }
            Term::Call(name, arguments) => self.call(*name, arguments),
            Term::Let(names, body) => {
                let variables = Variables::from_iter(self.binders(names));
                let body = self.term(body);
                self.node(Node::Let(variables, body))
            }
            Term::Postfix(operand, operators) => {
                let operand = self.term(operand);
                (operators.iter()).fold(operand, |operand, &each| self.postfix(each, operand))
            }
            Term::Infix(operator, operands) => self.infix(*operator, operands),
            Term::Filter(event, branches) => {
                let test = self.test(event);
                let [then, otherwise] = branches.each_ref().map(|branch| self.term(branch));
                self.node_at(Node::Filter(test, then, otherwise), event.span)
            }
            Term::If(condition, branches) => {
                let test = self.expression(condition, &Scope::Equations, 0);
                let [then, otherwise] = branches.each_ref().map(|branch| self.term(branch));
                self.node_at(Node::If(test, then, otherwise), condition.span)
            }
        })
    }

    fn call(&mut self, name: Name<'a>, arguments: &'a [syntax::Data<'a>]) -> NodeId {
        let Some(&equation) = self.equations.get(&(name.text, arguments.len())) else {
            if !self.is_silenced() {
                let defined = self.equations.keys().copied();
                self.report(undefined("equation", name, arguments.len(), defined));
            }
            return self.node(Node::Empty);
        };
        let arguments = (arguments.iter())
            .map(|argument| self.expression(argument, &Scope::Equations, 0))
            .collect();
        self.node_at(Node::Call(equation, arguments), name.span)
    }

    fn postfix(&mut self, operator: Postfix, operand: NodeId) -> NodeId {
        let node = match operator {
            Postfix::Star => Node::Star(operand),
            Postfix::Plus => Node::Plus(operand, self.node(Node::Star(operand))),
            Postfix::Optional => Node::Optional(operand),
            Postfix::Prefixes => Node::Prefixes(operand),
            Postfix::Times(0) => Node::Empty,
            Postfix::Times(count) => Node::Times(operand, count),
        };
        self.node(node)
    }

    fn infix(&mut self, operator: Infix, operands: &'a [Term<'a>]) -> NodeId {
        let mut operands: Vec<_> = operands.iter().map(|each| self.term(each)).collect();
        if operator == Infix::Concatenation {
            operands.reverse();
        }
        operands[1..].iter().fold(operands[0], |so_far, &next| {
            self.node(match operator {
                Infix::Concatenation => Node::Concatenation(next, so_far),
                Infix::Intersection => Node::Intersection(so_far, next),
                Infix::Union => Node::Union(so_far, next),
                Infix::Shuffle => Node::Shuffle(so_far, next),
            })
        })
    }
}
