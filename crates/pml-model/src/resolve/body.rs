//! Adds the statements of a body to its control-flow graph.

use super::Resolver;
use super::action::Target;
use super::declare::Time;
use super::labels::Enclosure;
use crate::flow::{Context, Kind, Label, NodeId};
use crate::{Action, Place, Role};
use pml_source::{Diagnostic, Span};
use pml_syntax::Symbol;
use pml_syntax::ast::{self, BlockKind, Name, Statement, StatementKind as Written};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct State {
    /// The proctype's name, by which other processes watch its labels.
    pub name: Option<Symbol>,
    /// The `break`s so far of each enclosing loop.
    pub breaks: Vec<Vec<NodeId>>,
    /// Where `return` stores in each enclosing inline. None after a mistake.
    pub results: Vec<Option<Target>>,
    /// By scope, the counter that its loops over channels share.
    pub counters: FxHashMap<usize, Place>,
    /// The heads of the loops that `for` and `select` stand for.
    pub counting_loops: Vec<NodeId>,
    /// The assignments that `->` follows.
    pub arrow_assignments: FxHashSet<NodeId>,
    /// The steps that stand in for statements with a mistake.
    pub stand_ins: FxHashSet<NodeId>,
    /// Its brackets do not pair, so nothing is said about how its statements nest.
    pub is_misnested: bool,
}

impl Resolver<'_> {
    /// Gives the first node.
    pub(super) fn sequence<'s>(
        &mut self,
        statements: impl IntoIterator<Item = &'s Statement>,
        span: Span,
    ) -> NodeId {
        let start = self.cfg.nodes.len();
        for statement in statements {
            self.statement(statement);
        }
        if self.cfg.nodes.len() == start {
            self.cfg.add_generated(Action::Skip, span);
        }
        start
    }

    /// A sequence in braces.
    pub(super) fn scope(&mut self, statements: &[Statement], span: Span) -> NodeId {
        self.cfg.open_scope();
        let start = self.scoped(|this| this.sequence(statements, span));
        self.cfg.close_scope();
        start
    }

    fn enclosed(&mut self, enclosure: Enclosure, statements: &[Statement], span: Span) -> NodeId {
        let start = self.scope(statements, span);
        self.refuse_opening_labels(start, enclosure);
        start
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        if self.has_given_up() {
            return;
        }
        let (start, span) = (self.cfg.nodes.len(), statement.span);
        let mut labels = &statement.labels[..];
        let mut labelled = start;
        match &statement.kind {
            Written::Declaration(declaration) => self.declare(declaration, Time::InBody),
            Written::Exclusive(channels) => drop(self.each(channels, Self::channel)),
            Written::Goto(_) | Written::Break => self.jump(statement),
            Written::If(options) => self.selection(options, span),
            Written::Do(options) => {
                labelled = self.repetition(span, |this| this.options(options, span))
            }
            Written::Block(kind, body) => self.block(*kind, body, span),
            Written::Call { result, body } => {
                let result = result
                    .as_ref()
                    .map_or(Some(Target::Nowhere), |result| self.target(result));
                self.body.results.push(result);
                self.enclose(false, span, |this| {
                    this.enclosed(Enclosure::Inline, body, span)
                });
                self.body.results.pop();
            }
            Written::Unless(parts) => labels = self.unless(parts, span),
            Written::ForRange(..) | Written::ForIn { .. } | Written::Select { .. } => {
                labelled = self.counting(statement).unwrap_or(start)
            }
            simple => {
                let action = self.action(simple, span).unwrap_or_else(|| {
                    self.body.stand_ins.insert(start);
                    Action::Skip
                });
                let step = self.cfg.add_step(action, span);
                if statement.before_arrow && matches!(simple, Written::Assign(..)) {
                    self.body.arrow_assignments.insert(step);
                }
            }
        }
        if !labels.is_empty() && self.cfg.nodes.len() == start {
            self.cfg.add_generated(Action::Skip, span);
        }
        for &name in labels {
            self.cfg.add_label(Label {
                name,
                text: self.text(name).into(),
                node: labelled,
                scope: self.cfg.scope,
            });
        }
    }

    fn jump(&mut self, statement: &Statement) {
        // No process stands at a jump, so such a label needs a step to stand before.
        if statement
            .labels
            .iter()
            .any(|&label| self.is_observed(label) || self.is_owed_fairness(label))
        {
            self.cfg.add_generated(Action::Skip, statement.span);
        }
        match statement.kind {
            Written::Goto(label) => {
                let jump = self.cfg.add(Kind::Jump, statement.span);
                self.cfg.gotos.push((jump, label, self.cfg.scope));
            }
            _ => self.add_break(statement.span),
        }
    }

    pub(super) fn add_break(&mut self, span: Span) {
        let jump = self.cfg.add(Kind::Jump, span);
        match self.body.breaks.last_mut() {
            Some(breaks) => breaks.push(jump),
            None if self.body.is_misnested => {}
            None => self
                .errors
                .push(Diagnostic::error("`break` can stand only in a `do` or a `for`").at(span)),
        }
    }

    fn selection(&mut self, options: &[Vec<Statement>], span: Span) {
        let ends = self.choice(span, |this| this.options(options, span));
        self.cfg.join(ends, span);
    }

    /// A loop around `options`. Gives its head.
    pub(super) fn repetition(
        &mut self,
        span: Span,
        options: impl FnOnce(&mut Self) -> Vec<Branch>,
    ) -> NodeId {
        let again = self.cfg.add(Kind::Join, span);
        self.body.breaks.push(Vec::new());
        for end in self.choice(span, options) {
            self.cfg.nodes[end].next = again;
        }
        let breaks = self.body.breaks.pop().unwrap_or_default();
        self.cfg.join(breaks, span);
        again + 1
    }

    /// Gives the last nodes of the options that do not end in a jump.
    pub(super) fn choice(
        &mut self,
        span: Span,
        options: impl FnOnce(&mut Self) -> Vec<Branch>,
    ) -> Vec<NodeId> {
        let choice = self.cfg.add(Kind::Choice(Vec::new()), span);
        let branches = options(self);
        let mut guards: Vec<_> = branches
            .iter()
            .map(|branch| self.cfg.guard(branch.start))
            .collect();
        guards.sort_by_key(|&guard| self.opens_with_else(guard));
        for &guard in &guards {
            let node = &mut self.cfg.nodes[guard];
            (node.is_guard, node.marks_targets) = (true, true);
        }
        self.cfg.nodes[choice].kind = Kind::Choice(guards);
        if !self.body.is_misnested {
            self.check_else(choice);
            self.check_assignment_guards(choice);
        }
        branches
            .into_iter()
            .filter_map(|branch| branch.end)
            .collect()
    }

    /// One option, whose nodes `add` adds.
    pub(super) fn branch<T>(&mut self, add: impl FnOnce(&mut Self) -> T) -> Branch {
        let start = self.cfg.nodes.len();
        add(self);
        Branch {
            start,
            end: self.cfg.open.take(),
        }
    }

    fn options(&mut self, options: &[Vec<Statement>], span: Span) -> Vec<Branch> {
        let keeps_skips = self
            .current
            .is_some_and(|owner| self.model[owner].role == Role::Never);
        let branches = options.iter().map(|option| {
            if let Some(first) = option.first().filter(|first| !labels_loop(first)) {
                self.warn_of_guard_labels(&first.labels);
            }
            let kept =
                (0..option.len()).filter(|&at| keeps_skips || !is_redundant_skip(option, at));
            self.branch(|this| this.sequence(kept.map(|at| &option[at]), span))
        });
        branches.collect()
    }

    /// It is `else`, alone or as the start of blocks.
    fn opens_with_else(&self, node: NodeId) -> bool {
        match &self.cfg.nodes[node].kind {
            Kind::Choice(options) => matches!(options[..], [only] if self.opens_with_else(only)),
            kind => matches!(kind, Kind::Step(Action::Else)),
        }
    }

    fn block(&mut self, kind: BlockKind, body: &[Statement], span: Span) {
        match kind {
            BlockKind::DStep if self.cfg.context.d_step.is_none() => self.d_step(body, span),
            _ => self.enclose(kind == BlockKind::Atomic, span, |this| {
                this.enclosed(Enclosure::Block(kind), body, span)
            }),
        }
    }

    /// A block's entry is a point of its own, which offers the first statement of `inside`.
    fn enclose(&mut self, atomic: bool, span: Span, inside: impl FnOnce(&mut Self) -> NodeId) {
        let entry = self.cfg.add(Kind::Choice(Vec::new()), span);
        let outer = self.cfg.context;
        self.cfg.context.atomic |= atomic && outer.d_step.is_none();
        let start = inside(self);
        let guard = self.cfg.guard(start);
        let nodes = &mut self.cfg.nodes;
        nodes[entry].kind = Kind::Choice(vec![guard]);
        nodes[guard].is_guard = true;
        nodes[guard].marks_targets = guard != start;
        if guard == start {
            // Only jumps use a label here. It also names the point where the block waits.
            let labels = nodes[guard].labels.clone();
            nodes[entry].labels.extend(labels);
        }
        if let Some(last) = nodes.last_mut().filter(|_| !outer.atomic) {
            last.keeps_atomic = false;
        }
        self.cfg.context = outer;
    }

    fn d_step(&mut self, body: &[Statement], span: Span) {
        let outer = self.cfg.context;
        // An `else` depends on the options beside it, so it is offered outside and leads straight in.
        if let Some(first) = opening_else(body) {
            let step = self.cfg.add_step(Action::Else, first);
            self.cfg.nodes[step].keeps_atomic = true;
            self.cfg.context.escape = None;
        }
        let entry = self.cfg.add_step(Action::DStep, span);
        self.cfg.context = Context {
            d_step: Some(entry),
            escape: None,
            ..outer
        };
        self.enclosed(Enclosure::Block(BlockKind::DStep), body, span);
        self.cfg.context = outer;
        self.cfg.add(Kind::Join, span);
    }

    /// Gives the labels that belong before the whole statement.
    fn unless<'s>(&mut self, parts: &'s [Statement; 2], span: Span) -> &'s [Name] {
        match &parts[0].kind {
            // SPIN reads `L: { A } unless B` as `L: { { A } unless B }`.
            Written::Block(kind, body) if !parts[0].labels.is_empty() => {
                self.enclose(false, span, |this| {
                    this.guard_by(&parts[1], span, |this| match kind {
                        BlockKind::Plain => {
                            this.enclosed(Enclosure::Guarded, body, span);
                        }
                        _ => this.block(*kind, body, parts[0].span),
                    })
                });
                &parts[0].labels
            }
            _ => {
                self.guard_by(&parts[1], span, |this| {
                    this.side_of_unless(&parts[0], Enclosure::Guarded)
                });
                &[]
            }
        }
    }

    /// Gives the first node of `main`.
    fn guard_by<T>(
        &mut self,
        escape: &Statement,
        span: Span,
        main: impl FnOnce(&mut Self) -> T,
    ) -> NodeId {
        let outer = self.cfg.context;
        let index = match outer.d_step {
            Some(_) => {
                self.warnings.push(
                    Diagnostic::warning("ignored", "an escape is never taken within a `d_step`")
                        .at(escape.span),
                );
                None
            }
            None => Some(self.cfg.open_escape()),
        };
        let main = self.branch(main);
        self.cfg.context = outer;
        let first = self.cfg.nodes.len();
        self.side_of_unless(escape, Enclosure::Escape);
        if let Some(index) = index {
            self.cfg.escapes[index].first = first;
            let guard = self.cfg.guard(first);
            let guard = &mut self.cfg.nodes[guard];
            guard.is_guard = !guard.is_free();
        }
        self.cfg.join(main.end, span);
        main.start
    }

    /// The braces of an `unless` are no block, and add no point.
    fn side_of_unless(&mut self, side: &Statement, enclosure: Enclosure) {
        let start = match &side.kind {
            Written::Block(BlockKind::Plain, body) | Written::Call { result: None, body }
                if side.labels.is_empty() =>
            {
                self.scope(body, side.span)
            }
            _ => self.sequence([side], side.span),
        };
        // A call is a block, so a label before it stands before the whole `unless`.
        let labels_call = matches!(side.kind, Written::Call { .. }) && !side.labels.is_empty();
        if !(labels_call && matches!(enclosure, Enclosure::Guarded)) {
            self.refuse_opening_labels(start, enclosure);
        }
    }
}

pub(super) struct Branch {
    start: NodeId,
    /// None if it ends in a jump.
    end: Option<NodeId>,
}

fn labels_loop(statement: &Statement) -> bool {
    matches!(
        statement.kind,
        Written::Do(_) | Written::ForRange(..) | Written::ForIn { .. }
    )
}

fn opening_else(body: &[Statement]) -> Option<Span> {
    let first = body.first()?;
    match &first.kind {
        Written::Else => Some(first.span),
        Written::Block(_, body) | Written::Call { body, .. } => opening_else(body),
        _ => None,
    }
}

/// SPIN drops a `skip` in the middle of an option if it follows another, or a `printf`.
fn is_redundant_skip(option: &[Statement], at: usize) -> bool {
    let is_skip = |kind: &Written| {
        matches!(
            kind,
            Written::Condition(ast::Expr {
                kind: ast::ExprKind::Number(1),
                ..
            })
        )
    };
    let [.., before, this] = &option[..=at] else {
        return false;
    };
    at + 1 < option.len()
        && before.labels.is_empty()
        && this.labels.is_empty()
        && is_skip(&this.kind)
        && (is_skip(&before.kind) || matches!(before.kind, Written::Print { .. }))
}
