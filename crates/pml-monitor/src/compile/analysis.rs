//! Facts about the graph of nodes, and the errors that take the whole graph to see.

use super::Compiler;
use crate::{
    data::{Expression, Variable, Variables},
    program::{Alternative, Base, Node, NodeId, Program, ShapeId},
};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use pml_source::{Diagnostic, closest};

fn node_ids(program: &Program) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
    (0..program.nodes.len() as u32).map(NodeId)
}

/// The least solution of a monotone `rule`, which gives a node's fact from its successors'.
fn least<T: Copy + Default + PartialEq>(
    program: &Program,
    rule: impl Fn(NodeId, &[T]) -> T,
) -> Vec<T> {
    let mut users = vec![Vec::new(); program.nodes.len()];
    for node in node_ids(program) {
        for successor in program.successors(node) {
            users[successor.0 as usize].push(node);
        }
    }
    let mut facts = vec![T::default(); program.nodes.len()];
    let mut pending: Vec<_> = node_ids(program).rev().collect();
    while let Some(node) = pending.pop() {
        let inputs = program.successors(node).into_iter();
        let inputs: Vec<_> = inputs.map(|each| facts[each.0 as usize]).collect();
        let fact = rule(node, &inputs);
        if std::mem::replace(&mut facts[node.0 as usize], fact) != fact {
            pending.extend(&users[node.0 as usize]);
        }
    }
    facts
}

/// The number of each node's strongly connected component.
fn components(program: &Program, successors: impl Fn(NodeId) -> Vec<NodeId>) -> Vec<usize> {
    let edges = |from: NodeId| successors(from).into_iter().map(move |to| (from.0, to.0));
    let graph = DiGraph::<(), ()>::from_edges(node_ids(program).flat_map(edges));
    let mut numbers = vec![usize::MAX; program.nodes.len()];
    for (number, component) in kosaraju_scc(&graph).into_iter().enumerate() {
        for node in component {
            numbers[node.index()] = number;
        }
    }
    numbers
}

/// The variables that a node itself reads, and those that it hides from its successors.
fn read_and_hidden(program: &Program, node: NodeId) -> (Variables, Variables) {
    let none = Variables::default();
    match &program[node] {
        Node::Event(test) | Node::Filter(test, ..) => (program[*test].variables, none),
        Node::If(condition, ..) => (condition.variables().into_iter().collect(), none),
        Node::Let(variables, _) => (none, *variables),
        Node::Call(equation, arguments) => (
            arguments.iter().flat_map(Expression::variables).collect(),
            program.equations[*equation]
                .parameters
                .iter()
                .copied()
                .collect(),
        ),
        _ => (none, none),
    }
}

fn shuffles_all(program: &Program) -> bool {
    let can_become_all = least(program, |node, inputs: &[bool]| match program[node] {
        Node::All => true,
        Node::Intersection(..) | Node::Filter(..) => !inputs.contains(&false),
        _ => inputs.contains(&true),
    });
    (program.nodes.iter().zip(can_become_all))
        .any(|(node, can)| can && matches!(node, Node::Shuffle(..)))
}

/// Operands are numbered before their operators, so one pass will do.
fn gates(program: &Program) -> Vec<Option<ShapeId>> {
    let mut gates = Vec::with_capacity(program.nodes.len());
    for node in &program.nodes {
        gates.push(match *node {
            Node::Event(test) => match program[test].alternatives[..] {
                [
                    Alternative {
                        base: Base::Fits(shape, _),
                        ..
                    },
                ] => Some(shape),
                _ => None,
            },
            Node::Concatenation(a, _) if matches!(program[a], Node::Event(_)) => {
                gates[a.0 as usize]
            }
            Node::Star(a)
            | Node::Plus(a, _)
            | Node::Optional(a)
            | Node::Prefixes(a)
            | Node::Let(_, a) => gates[a.0 as usize],
            _ => None,
        });
    }
    gates
}

impl Compiler<'_> {
    pub fn analyse(&mut self) {
        let program = &mut self.program;
        program.free = least(program, |node, inputs: &[Variables]| {
            let (read, hidden) = read_and_hidden(program, node);
            (inputs.iter()).fold(read, |free, inner| free.union(inner.without(hidden)))
        });
        let component = components(program, |node| program.successors(node));
        let leads_back =
            |from: NodeId, to: NodeId| component[from.0 as usize] == component[to.0 as usize];
        let recurs_on_right = |node| match program[node] {
            Node::Intersection(a, b) | Node::Shuffle(a, b) => {
                leads_back(b, node) && !leads_back(a, node)
            }
            _ => false,
        };
        program.recurs_on_right = node_ids(program).map(recurs_on_right).collect();
        program.shuffles_all = shuffles_all(program);
        program.gates = gates(program);

        let main = program.equations[program.main].body;
        for variable in program.free(main).iter() {
            self.report(undeclared_variable(&self.program, main, variable));
        }
        self.check_progress();
    }

    /// Refuses recursion that consumes no event. Where a condition guards it and an argument is
    /// computed it may well end, and the limit on unfolding catches it if it does not.
    fn check_progress(&mut self) {
        let program = &self.program;
        let surely_ends = least(program, |node, inputs: &[bool]| match program[node] {
            Node::Event(_) => false,
            Node::Star(_) | Node::Optional(_) | Node::Prefixes(_) => true,
            Node::Union(..) => inputs.contains(&true),
            _ => !inputs.contains(&false),
        });
        let computes = |argument: &Expression| matches!(argument, Expression::Apply(..));
        let mut looping = None;
        for stops_at_conditions in [true, false] {
            let first = |node| match &program[node] {
                Node::Concatenation(a, _) if !surely_ends[a.0 as usize] => vec![*a],
                Node::If(..) if stops_at_conditions => Vec::new(),
                Node::Call(_, arguments)
                    if !stops_at_conditions && arguments.iter().any(computes) =>
                {
                    Vec::new()
                }
                _ => program.successors(node),
            };
            let component = components(program, first);
            let on_cycle = |&node: &NodeId| {
                let joins =
                    |next: &NodeId| component[next.0 as usize] == component[node.0 as usize];
                matches!(program[node], Node::Call(..)) && first(node).iter().any(joins)
            };
            looping = looping.or(node_ids(program).find(on_cycle));
        }
        if let Some(call) = looping {
            let span = program.spans[call.0 as usize];
            let name = self.sources.excerpt(span);
            let message = format!("`{name}` can lead back to itself without consuming an event");
            let help = "put an event type that has to occur before the recursive use";
            self.report(Diagnostic::error(message).at(span).help(help));
        }
    }
}

/// Points at a use of `variable` that no `let` or parameter covers.
fn undeclared_variable(program: &Program, main: NodeId, variable: Variable) -> Diagnostic {
    let mut seen = vec![false; program.nodes.len()];
    let mut pending = vec![main];
    let mut user = main;
    while let Some(node) = pending.pop() {
        let is_new = !std::mem::replace(&mut seen[node.0 as usize], true);
        let (read, hidden) = read_and_hidden(program, node);
        if read.contains(variable) {
            user = node;
            break;
        }
        if is_new && !hidden.contains(variable) {
            pending.extend(program.successors(node).into_iter().rev());
        }
    }
    let name = program.name(variable);
    let others = program.variable_names.iter().map(String::as_str);
    let help = match closest(
        name,
        others.filter(|other| *other != name && name.len() > 2),
    ) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("declare it around its uses: `{{let {name}; ...}}`"),
    };
    Diagnostic::error(format!("the variable `{name}` is not declared"))
        .at(program.spans[user.0 as usize])
        .help(help)
}
