//! A body as it is written: nodes, each linked to the next.

use crate::Action;
use pml_source::Span;
use pml_syntax::ast::Name;
use std::ops::Range;

pub(crate) type NodeId = usize;

#[derive(Debug)]
pub(crate) enum Kind {
    Step(Action),
    /// An `if` or `do`, with the first node of each option. A block is one with a single option.
    Choice(Vec<NodeId>),
    /// A `goto` or `break`. It is a step only where it is a guard.
    Jump,
    /// Where the branches of an `if`, a `do` or an `unless` meet.
    Join,
}

/// What encloses a node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Context {
    pub atomic: bool,
    /// The node of the `d_step`.
    pub d_step: Option<NodeId>,
    /// The innermost, as an index into `ControlFlowGraph::escapes`.
    pub escape: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub next: NodeId,
    pub span: Span,
    pub context: Context,
    /// It is in an `atomic`, and neither its last statement nor a jump out of it.
    pub keeps_atomic: bool,
    /// It opens an option, a block or an escape, so another location offers it.
    pub is_guard: bool,
    /// It is a guard whose special labels SPIN puts on the points that follow it.
    pub marks_targets: bool,
    pub generated: bool,
    /// Indices into `ControlFlowGraph::labels`.
    pub labels: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Escape {
    pub first: NodeId,
    pub outer: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Label {
    pub name: Name,
    pub text: String,
    pub node: NodeId,
    /// An index into `ControlFlowGraph::scopes`.
    pub scope: usize,
}

/// A pair of braces. Scopes are numbered as they open, so those within one are consecutive.
#[derive(Debug)]
pub(crate) struct Scope {
    pub outer: Option<usize>,
    pub within: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct ControlFlowGraph {
    /// The last is the closing brace.
    pub nodes: Vec<Node>,
    pub escapes: Vec<Escape>,
    pub labels: Vec<Label>,
    pub scopes: Vec<Scope>,
    /// Each `goto`, with the label that it names and its scope.
    pub gotos: Vec<(NodeId, Name, usize)>,
    /// Of the nodes being added.
    pub context: Context,
    pub scope: usize,
    /// The node that the next one added will follow.
    pub open: Option<NodeId>,
}

pub(crate) fn is_special(label: &str) -> bool {
    ["end", "accept", "progress"]
        .iter()
        .any(|prefix| label.starts_with(prefix))
}

impl ControlFlowGraph {
    pub fn new() -> Self {
        Self {
            scopes: vec![Scope {
                outer: None,
                within: 0..usize::MAX,
            }],
            ..Self::default()
        }
    }

    pub fn add(&mut self, kind: Kind, span: Span) -> NodeId {
        let id = self.nodes.len();
        self.link_to(id);
        self.open = (!matches!(kind, Kind::Jump)).then_some(id);
        self.nodes.push(Node {
            kind,
            next: id,
            span,
            context: self.context,
            keeps_atomic: self.context.atomic,
            is_guard: false,
            marks_targets: false,
            generated: false,
            labels: Vec::new(),
        });
        id
    }

    pub fn add_step(&mut self, action: Action, span: Span) -> NodeId {
        self.add(Kind::Step(action), span)
    }

    pub fn add_generated(&mut self, action: Action, span: Span) -> NodeId {
        let id = self.add_step(action, span);
        self.nodes[id].generated = true;
        id
    }

    /// Ends the current branch at `target`.
    pub fn link_to(&mut self, target: NodeId) {
        if let Some(open) = self.open.take() {
            self.nodes[open].next = target;
        }
    }

    /// Adds the point at which the branches that end in `ends` meet.
    pub fn join(&mut self, ends: impl IntoIterator<Item = NodeId>, span: Span) {
        let join = self.add(Kind::Join, span);
        for end in ends {
            self.nodes[end].next = join;
        }
    }

    pub fn add_label(&mut self, label: Label) {
        self.nodes[label.node].labels.push(self.labels.len());
        self.labels.push(label);
    }

    pub fn open_scope(&mut self) {
        let id = self.scopes.len();
        self.scopes.push(Scope {
            outer: Some(self.scope),
            within: id..id,
        });
        self.scope = id;
    }

    pub fn close_scope(&mut self) {
        let end = self.scopes.len();
        let scope = &mut self.scopes[self.scope];
        scope.within.end = end;
        self.scope = scope.outer.unwrap_or_default();
    }

    /// Puts the nodes added from now on under a new escape, whose first node is yet to come.
    pub fn open_escape(&mut self) -> usize {
        self.escapes.push(Escape {
            first: 0,
            outer: self.context.escape,
        });
        *self.context.escape.insert(self.escapes.len() - 1)
    }

    /// The statement of a branch that starts at `start`: a `do` starts with its join.
    pub fn guard(&self, start: NodeId) -> NodeId {
        match self.nodes[start].kind {
            Kind::Join => start + 1,
            _ => start,
        }
    }

    /// The steps that a process at `node` can try, with nested selections flattened.
    pub fn offered(&self, node: NodeId) -> Vec<NodeId> {
        let (mut steps, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            match &self.nodes[node].kind {
                Kind::Choice(options) => pending.extend(options.iter().rev()),
                _ => steps.push(node),
            }
        }
        steps
    }

    pub fn action(&self, node: NodeId) -> Option<&Action> {
        match &self.nodes[node].kind {
            Kind::Step(action) => Some(action),
            _ => None,
        }
    }
}

impl Node {
    /// Control passes through it without a step.
    pub fn is_free(&self) -> bool {
        matches!(self.kind, Kind::Jump | Kind::Join)
    }
}
