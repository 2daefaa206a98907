//! References to variables, their elements and their fields.

use super::Resolver;
use super::names::{Binding, PREDEFINED};
use super::types::{Element, Shape};
use crate::{Expr, Initial, Place, Type, VariableId};
use pml_source::{Diagnostic, Span, closest};
use pml_syntax::ast::{Name, Reference};

/// What a reference names. It may be a whole array or record, of which `place` is then the start.
pub(super) struct Part {
    pub place: Place,
    pub shape: Shape,
}

/// A reference whose indices are resolved, and whose names are not yet.
#[derive(Clone)]
pub(super) struct Path {
    /// Never empty.
    pub selectors: Vec<(Name, Option<Expr>)>,
    pub span: Span,
}

impl Resolver<'_> {
    pub(super) fn path(&mut self, reference: &Reference) -> Option<Path> {
        let selectors = self.each(&reference.path, |this, selector| match &selector.index {
            Some(index) => Some((selector.name, Some(this.expression(index)?))),
            None => Some((selector.name, None)),
        })?;
        let span = reference.span;
        Some(Path { selectors, span })
    }

    pub(super) fn part(&mut self, reference: &Reference) -> Option<Part> {
        let name = reference.path[0].name;
        if PREDEFINED.contains(&name.symbol) {
            return self.refuse_at(
                name.span,
                format!("`{}` cannot be used here", self.text(name)),
            );
        }
        let binding = self.look_up(name, "a variable")?;
        let path = self.path(reference)?;
        self.part_of(binding, path)
    }

    /// `binding` is that of the path's first name.
    pub(super) fn part_of(&mut self, binding: Binding, path: Path) -> Option<Part> {
        let name = path.selectors[0].0;
        let mut part = match binding {
            Binding::Variable(variable, shape) => Part {
                place: Place {
                    variable,
                    indices: Vec::new(),
                    span: path.span,
                },
                shape,
            },
            Binding::Constant(..) => {
                return self.refuse_at(
                    name.span,
                    format!("`{}` is an mtype name, not a variable", self.text(name)),
                );
            }
            Binding::Quantified(_) => {
                return self.refuse_at(
                    name.span,
                    format!(
                        "`{}` is a quantifier's number, not a variable",
                        self.text(name)
                    ),
                );
            }
            Binding::Record(_) => {
                return self.refuse_at(
                    name.span,
                    format!("`{}` is a type, not a variable", self.text(name)),
                );
            }
            Binding::Broken => return None,
        };
        let mut owner = None;
        for (name, index) in path.selectors {
            if let Some(owner) = owner.replace(name) {
                self.field(&mut part, owner, name)?;
            }
            self.index(&mut part, name, index)?;
        }
        Some(part)
    }

    fn index(&mut self, part: &mut Part, name: Name, index: Option<Expr>) -> Option<()> {
        if let Some(index) = index {
            if part.shape.length.take().is_some() {
                part.place.indices.reserve_exact(1);
                part.place.indices.push(index);
            } else if !matches!(index.kind, crate::ExprKind::Number(0)) {
                // SPIN lets a scalar be its own element 0.
                return self.refuse_at(name.span, format!("`{}` is not an array", self.text(name)));
            }
        }
        Some(())
    }

    fn field(&mut self, part: &mut Part, owner: Name, name: Name) -> Option<()> {
        self.require_element(part, owner)?;
        let Element::Record(record) = part.shape.element else {
            return self.refuse_at(
                owner.span,
                format!(
                    "`{}` is not a record, so it has no fields",
                    self.text(owner)
                ),
            );
        };
        let record = &self.records[record];
        let Some(field) = record
            .fields
            .iter()
            .find(|field| field.name.symbol == name.symbol)
        else {
            let text = self.text(name);
            let error = Diagnostic::error(format!(
                "`{}` has no field `{text}`",
                self.text(record.name)
            ))
            .at(name.span);
            return self.refuse(error.suggest(closest(
                text,
                record.fields.iter().map(|field| self.text(field.name)),
            )));
        };
        self.index_use(name, field.name);
        part.place.variable.0 += field.offset;
        part.shape = field.shape;
        Some(())
    }

    fn require_element(&mut self, part: &Part, name: Name) -> Option<()> {
        match part.shape.length {
            Some(_) => self.refuse_at(
                name.span,
                format!("`{}` is an array, and needs an index", self.text(name)),
            ),
            None => Some(()),
        }
    }

    pub(super) fn scalar(&mut self, part: Part, last: Name) -> Option<Place> {
        self.require_element(&part, last)?;
        if let Element::Record(_) = part.shape.element {
            let error =
                Diagnostic::error(format!("`{}` is a record", self.text(last))).at(part.place.span);
            return self.refuse(error.help(
                "name one field: a whole record can only be sent, received or passed to `run`",
            ));
        }
        Some(part.place)
    }

    pub(super) fn place(&mut self, reference: &Reference) -> Option<Place> {
        let part = self.part(reference)?;
        self.scalar(part, reference.path.last()?.name)
    }

    pub(super) fn channel(&mut self, reference: &Reference) -> Option<Place> {
        let place = self.place(reference)?;
        if self.model[place.variable].ty != Type::Chan {
            let error = Diagnostic::error(format!(
                "`{}` is not a channel",
                self.text(reference.path.last()?.name)
            ));
            return self.refuse(
                error
                    .at(reference.span)
                    .label(self.model[place.variable].span, "declared here"),
            );
        }
        Some(place)
    }

    /// The scalars of a reference in a message or an argument list, where a record is flattened.
    pub(super) fn places(&mut self, reference: &Reference) -> Option<Vec<Place>> {
        let part = self.part(reference)?;
        self.require_element(&part, reference.path.last()?.name)?;
        self.flatten(part)
    }

    pub(super) fn flatten(&mut self, Part { place, shape }: Part) -> Option<Vec<Place>> {
        if let Element::Scalar(_) = shape.element {
            return Some(vec![place]);
        }
        // Each scalar gets its own copy of the indices.
        let copies = 1 + place.indices.iter().map(Expr::count_parts).sum::<u64>();
        self.spend_on_flattening(
            self.size(shape, &Initial::Zero)
                .bytes
                .saturating_mul(copies),
            place.span,
        )?;
        let mut places = Vec::new();
        self.for_each_scalar(
            shape,
            place.variable.0,
            &mut Vec::new(),
            &mut |_, variable, indices| {
                let inner = indices
                    .iter()
                    .map(|&index| Expr::number(index as i32, place.span));
                let indices = place.indices.iter().cloned().chain(inner).collect();
                places.push(Place {
                    variable: VariableId(variable),
                    indices,
                    span: place.span,
                });
            },
        );
        Some(places)
    }
}
