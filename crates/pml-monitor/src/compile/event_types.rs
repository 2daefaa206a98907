//! Expanding each use of an event type into a flat list of alternatives.

use super::{
    Compiler,
    patterns::{Argument, Scope, Way},
    undefined,
};
use crate::{
    data::Variable,
    program::{Alternative, Base, ShapeId, Test, TestId},
    syntax::{Choice, DataKind, Declaration, File, Reference},
    with_stack,
};
use pml_source::{Diagnostic, Severity};

fn unconstrained(base: Base) -> Alternative {
    let constraints = Vec::new();
    Alternative { base, constraints }
}

impl<'a> Compiler<'a> {
    pub fn test(&mut self, event: &'a Reference<'a>) -> TestId {
        let texts = event
            .arguments
            .iter()
            .map(|each| self.sources.excerpt(each.span));
        let key = (event.name.text, texts.collect());
        if let Some(&known) = self.tests.get(&key) {
            return known;
        }
        let names = event.arguments.iter().flat_map(|each| each.variables());
        let test = Test {
            variables: names.map(|name| self.variable(name)).collect(),
            alternatives: self.expand(event, &Scope::Equations),
            label: self.label(event),
            except: self.exceptions(event),
            span: event.span,
        };
        let id = TestId(self.program.tests.len() as u32);
        self.program.tests.push(test);
        self.tests.insert(key, id);
        id
    }

    fn expand(&mut self, event: &'a Reference<'a>, scope: &Scope<'a, '_>) -> Vec<Alternative> {
        let arguments = event
            .arguments
            .iter()
            .map(|each| self.argument(each, scope));
        let arguments: Vec<_> = arguments.collect();
        with_stack(|| self.expand_with(event, &arguments))
    }

    pub fn expand_with(
        &mut self,
        event: &'a Reference<'a>,
        arguments: &[Argument<'a, '_>],
    ) -> Vec<Alternative> {
        let signature = event.signature();
        self.used_types.insert(signature);
        let Some(declarations) = self.declarations.get(&signature).cloned() else {
            return self.undeclared(event, arguments);
        };
        if self.expanding.contains(&signature) {
            let message = format!("the event type `{}` is defined by itself", signature.0);
            self.report(Diagnostic::error(message).at(event.span));
            return Vec::new();
        }
        if !self.may_grow(1, self.expanding.len(), event.span) {
            return Vec::new();
        }
        self.expanding.push(signature);
        let alternatives = (declarations.into_iter())
            .flat_map(|declaration| self.apply(declaration, arguments))
            .collect();
        self.expanding.pop();
        alternatives
    }

    fn undeclared(
        &mut self,
        event: &Reference<'a>,
        arguments: &[Argument<'a, '_>],
    ) -> Vec<Alternative> {
        match event.signature() {
            ("any", 0) => return vec![unconstrained(Base::NoneOf(Vec::new()))],
            ("none", 0) => {}
            _ if self.by_name => return self.named_alternatives(event, arguments),
            _ if self.is_silenced() => {}
            (_, arity) => {
                let declared = self.declarations.keys().copied();
                let mut error = undefined("event type", event.name, arity, declared);
                error.help.get_or_insert_with(|| {
"an event type is declared as in `use(id) matches {name: 'use', args: [id]};`".to_owned()
});
                self.report(error);
            }
        }
        Vec::new()
    }

    fn apply(
        &mut self,
        declaration: &'a Declaration<'a>,
        arguments: &[Argument<'a, '_>],
    ) -> Vec<Alternative> {
        let Declaration {
            head,
            negated,
            choices,
            constraint,
        } = declaration;
        let mut parameters: Vec<(&str, _)> = Vec::new();
        for (parameter, &argument) in head.arguments.iter().zip(arguments) {
            match parameter.kind {
                DataKind::Wildcard => {}
                DataKind::Variable(name) if parameters.iter().all(|(other, _)| *other != name) => {
                    parameters.push((name, argument));
                }
                _ => {
                    let message = "each parameter of an event type is a name of its own";
                    self.report(Diagnostic::error(message).at(parameter.span));
                }
            }
        }
        let number = self.fresh();
        let scope = Scope::Declaration { number, parameters };
        let mut alternatives = Vec::new();
        for choice in choices {
            alternatives.extend(match choice {
                Choice::Type(event) => self.expand(event, &scope),
                Choice::Pattern(pattern) => {
                    let ways = self.ways(pattern, &scope, 0);
                    self.alternatives(ways)
                }
            });
        }
        if *negated {
            alternatives = vec![unconstrained(Base::NoneOf(alternatives))];
        }
        if self.by_name {
            alternatives.splice(..0, self.named_alternatives(head, arguments));
        }
        if let Some(constraint) = constraint {
            for alternative in &mut alternatives {
                alternative
                    .constraints
                    .push(self.expression(constraint, &scope, 0));
            }
        }
        alternatives
    }

    pub fn alternatives(&mut self, ways: Vec<Way>) -> Vec<Alternative> {
        let alternative = |(shape, holes)| {
            let shape = self.shapes.entry(shape).or_insert_with_key(|shape| {
                self.program.shapes.push(shape.clone());
                ShapeId(self.program.shapes.len() as u32 - 1)
            });
            unconstrained(Base::Fits(*shape, holes))
        };
        ways.into_iter().map(alternative).collect()
    }

    /// Expands an event type with a new variable for each argument.
    pub fn expand_freely(&mut self, event: &'a Reference<'a>) -> (Vec<Variable>, Vec<Alternative>) {
        let variables: Vec<_> = (event.arguments.iter())
            .map(|_| Variable(self.fresh()))
            .collect();
        let arguments: Vec<_> = variables.iter().copied().map(Argument::Variable).collect();
        (variables, self.expand_with(event, &arguments))
    }

    /// A fault in a declaration that nothing uses changes no verdict, so it is only a warning.
    pub fn check_unused_types(&mut self, file: &'a File<'a>) {
        let (sound, size) = (self.diagnostics.len(), self.size);
        for Declaration { head, .. } in &file.declarations {
            if !self.used_types.contains(&head.signature()) {
                self.expand_freely(head);
            }
        }
        for each in &mut self.diagnostics[sound..] {
            if each.severity == Severity::Error {
                each.severity = Severity::Warning("ignored");
            }
        }
        self.size = size;
    }
}
