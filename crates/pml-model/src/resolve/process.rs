//! Proctypes, `init`, claims and traces.

use super::declare::Time;
use super::names::Binding;
use super::reference::Part;
use super::{Resolver, body};
use crate::flow::ControlFlowGraph;
use crate::{Action, Initial, LocationId, MAX_PROCESSES, Place, Proctype, ProctypeId, Role};
use pml_source::{Diagnostic, FileId, Span, closest};
use pml_syntax::ast::{Declaration, Item, Name, Process, ProcessKind, StatementKind};
use pml_syntax::{NameKind, defined_twice, limits, word};
use rustc_hash::FxHashMap;

impl Resolver<'_> {
    /// Adds each proctype with just its name and role.
    pub(super) fn announce_proctypes(&mut self, items: &[Item]) {
        let mut claims = 0;
        let mut defined = FxHashMap::default();
        for item in items {
            let Item::Process(process) = item else {
                continue;
            };
            let (role, unnamed) = match process.kind {
                ProcessKind::Proctype | ProcessKind::Init => (Role::Process, "init".into()),
                ProcessKind::Never => (Role::Never, format!("never_{claims}")),
                ProcessKind::Trace => (Role::Trace, "trace".into()),
                ProcessKind::Notrace => (Role::Notrace, "notrace".into()),
            };
            claims += usize::from(role == Role::Never);
            let name = process.name.map_or(unnamed, |name| self.text(name).into());
            if let Some(first) = defined
                .insert(name.clone(), process.header)
                .filter(|_| process.kind != ProcessKind::Init)
            {
                self.errors
                    .push(defined_twice(&format!("`{name}`"), process.header, first));
            }
            if role == Role::Process {
                let id = ProctypeId(self.model.proctypes.len() as u32);
                self.proctypes
                    .entry(process.name.map_or(word::INIT, |name| name.symbol))
                    .or_insert((id, process.name));
            }
            self.model.proctypes.push(Proctype {
                name,
                role,
                deterministic: process.deterministic,
                active: 0,
                priority: None,
                provided: None,
                parameters: Vec::new(),
                locals: Vec::new(),
                locations: 0..0,
                transitions: 0..0,
                entry: LocationId(0),
                exit: LocationId(0),
                span: process.header,
            });
        }
    }

    pub(super) fn proctype(&mut self, name: Name) -> Option<ProctypeId> {
        if let Some(&(id, defined)) = self.proctypes.get(&name.symbol) {
            if let Some(defined) = defined {
                self.index_use(name, defined);
            }
            return Some(id);
        }
        if self.is_excused(name) {
            return None;
        }
        let text = self.text(name);
        let error = Diagnostic::error(format!("cannot find a proctype `{text}`")).at(name.span);
        let names = self.model.proctypes.iter().map(|proctype| &*proctype.name);
        self.refuse(error.suggest(closest(text, names)))
    }

    pub(super) fn process(&mut self, id: ProctypeId, process: &Process) -> ControlFlowGraph {
        let active = process.active.as_ref().and_then(|count| {
            self.constant_in(count, 0..=MAX_PROCESSES as i32, "the number of processes")
        });
        let priority = self.priority(process.priority.as_ref());
        let proctype = &mut self.model.proctypes[id.index()];
        (proctype.active, proctype.priority) = (active.unwrap_or(0), priority);
        let name = process
            .name
            .map(|name| name.symbol)
            .or((process.kind == ProcessKind::Init).then_some(word::INIT));
        self.index_process(id, process);
        if name.is_some_and(|name| self.reader.may_have_missed(name)) {
            self.links.uncallable.insert(id);
        }
        self.current = Some(id);
        self.body = body::State {
            name,
            is_misnested: process.is_misnested,
            ..body::State::default()
        };
        self.scoped(|this| {
            for declaration in &process.parameters {
                this.parameters(id, declaration);
            }
            this.model.proctypes[id.index()].provided = process
                .provided
                .as_ref()
                .and_then(|condition| this.expression(condition));
            for statement in &process.body {
                match &statement.kind {
                    StatementKind::Declaration(declaration)
                        if this.cfg.nodes.is_empty() && statement.labels.is_empty() =>
                    {
                        this.declare(declaration, Time::AtStart);
                    }
                    _ => this.statement(statement),
                }
            }
        });
        self.current = None;
        self.cfg.add_step(Action::Exit, process.closing_brace);
        self.link_jumps();
        self.warn_of_jumps_into_loops();
        self.body = body::State::default();
        self.cfg.nodes.shrink_to_fit();
        std::mem::replace(&mut self.cfg, ControlFlowGraph::new())
    }

    fn link_jumps(&mut self) {
        let mut errors = Vec::new();
        let targets = self.cfg.link_jumps(&mut errors);
        if !self.body.is_misnested {
            self.errors.append(&mut errors);
        }
        for label in &self.cfg.labels {
            self.index_name(NameKind::Label, label.name, |it| it.signature.push(':'));
        }
        for (&(_, name, _), target) in self.cfg.gotos.iter().zip(targets) {
            match target {
                Some(label) => self.index_use(name, label),
                None if self.is_excused(name) => {}
                None => {
                    let text = self.text(name);
                    let error =
                        Diagnostic::error(format!("cannot find a label `{text}` in this process"));
                    let labels = self.cfg.labels.iter().map(|label| &*label.text);
                    self.errors
                        .push(error.at(name.span).suggest(closest(text, labels)));
                }
            }
        }
    }

    fn parameters(&mut self, id: ProctypeId, declaration: &Declaration) {
        let first = self.model.variables.len();
        self.declare(declaration, Time::AtStart);
        // A record comes from `run`, whatever defaults its typedef gives.
        for variable in &mut self.model.variables[first..] {
            variable.initial = Initial::Zero;
        }
        for declarator in &declaration.variables {
            let span = declarator.span;
            let places = match self.names.get(declarator.name.symbol) {
                _ if declarator.initialiser.is_some() => {
                    self.refuse_at(span, "a parameter cannot have an initial value")
                }
                _ if declarator.length.is_some() => {
                    let error = Diagnostic::error("a parameter cannot be an array").at(span);
                    self.refuse(error.help("pass a record that holds the array"))
                }
                Some(Binding::Variable(variable, shape)) => self.flatten(Part {
                    place: Place {
                        variable,
                        indices: Vec::new(),
                        span,
                    },
                    shape,
                }),
                _ => None,
            };
            match places {
                Some(places) => self.model.proctypes[id.index()].parameters.extend(places),
                None => drop(self.links.uncallable.insert(id)),
            }
        }
    }

    /// What can be said only of all the processes together.
    pub(super) fn check_whole(&mut self, file: FileId) {
        let mut started = 0;
        for proctype in &self.model.proctypes {
            started += proctype.active as usize;
            if started > MAX_PROCESSES {
                return self.errors.push(limits::exceeded(
                    proctype.span,
                    "the model starts too many processes",
                    MAX_PROCESSES,
                ));
            }
        }
        if started == 0 && !self.has_errors() {
            let span = self
                .model
                .proctypes
                .first()
                .map_or(Span::new(file, 0..0), |proctype| proctype.span);
            let error = Diagnostic::error("the model starts no process").at(span);
            self.errors.push(error.help(
                "write `active proctype`, or start processes with `run` from an `init { ... }`",
            ));
        }
        let has_formula = self
            .model
            .properties
            .iter()
            .any(|property| matches!(property.question, crate::Question::Ltl { .. }));
        let has_claim = has_formula
            || self
                .model
                .proctypes
                .iter()
                .any(|proctype| proctype.role == Role::Never);
        if let Some(span) = self.counts_processes.filter(|_| has_claim) {
            let warning =
                Diagnostic::warning("process-count", "`_nr_pr` counts only processes here")
                    .at(span);
            self.warnings.push(warning.help("SPIN adds 1 while it checks a formula or never claim; remove any allowance for that"));
        }
    }
}
