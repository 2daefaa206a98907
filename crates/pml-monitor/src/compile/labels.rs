//! How a use of an event type is shown in an explanation.

use super::Compiler;
use crate::{
    program::{Label, Piece},
    syntax::{Choice, Data, DataKind, Name, Reference},
};

type Naming<'n, 'a> = &'n dyn Fn(Name<'a>) -> Label;

fn text(text: &str) -> Piece {
    Piece::Text(text.to_owned())
}

impl<'a> Compiler<'a> {
    /// For a use in the equations, whose variables are already numbered.
    pub fn label(&self, event: &Reference<'a>) -> Label {
        self.reference_label(event, &|name| self.variable_label(name))
    }

    /// What the type rules out, if it is declared with `not`, in terms of this use's arguments.
    pub fn exceptions(&self, event: &Reference<'a>) -> Vec<Label> {
        let declarations = self.declarations.get(&event.signature());
        let Some(&[declaration]) = declarations.map(Vec::as_slice) else {
            return Vec::new();
        };
        let naming = |name: Name<'a>| {
            let mut pairs = declaration.head.arguments.iter().zip(&event.arguments);
            let is_it =
                |data: &Data| matches!(data.kind, DataKind::Variable(each) if each == name.text);
            match pairs.find(|(parameter, _)| is_it(parameter)) {
                Some((_, argument)) => self.data_label(argument, &|name| self.variable_label(name)),
                None => vec![text(name.text)],
            }
        };
        let ruled_out = declaration.choices.iter().filter(|_| declaration.negated);
        let label = |choice: &Choice<'a>| match choice {
            Choice::Type(event) => self.reference_label(event, &naming),
            Choice::Pattern(pattern) => self.data_label(pattern, &naming),
        };
        ruled_out.map(label).collect()
    }

    fn variable_label(&self, name: Name<'a>) -> Label {
        let variable = self.variables.get(name.text).copied();
        vec![variable.map_or_else(|| text(name.text), Piece::Variable)]
    }

    fn reference_label(&self, event: &Reference<'a>, naming: Naming<'_, 'a>) -> Label {
        let mut label = vec![text(event.name.text)];
        for (position, argument) in event.arguments.iter().enumerate() {
            label.push(text(if position == 0 { "(" } else { ", " }));
            label.extend(self.data_label(argument, naming));
        }
        label.extend(event.arguments.first().map(|_| text(")")));
        label
    }

    fn data_label(&self, data: &Data<'a>, naming: Naming<'_, 'a>) -> Label {
        let source = self.sources.text(data.span.file);
        let mut label = Vec::new();
        let mut from = data.span.start as usize;
        for name in data.variables() {
            label.push(text(&source[from..name.span.start as usize]));
            label.extend(naming(name));
            from = name.span.end as usize;
        }
        label.push(text(&source[from..data.span.end as usize]));
        label
    }
}
