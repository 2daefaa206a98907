//! Types, records and mtypes.

use super::Resolver;
use super::names::{A_TYPE, Binding};
use crate::{ChannelType, Initial, Mtype, MtypeId, Type};
use pml_source::{Diagnostic, Span};
use pml_syntax::ast::{self, Declaration, Declarator, Initialiser, Name, TypeName};
use pml_syntax::{NameKind, defined_twice, limits, word};

const MTYPE_VALUES: usize = 255;
const RECORD_DEPTH: usize = 100;

#[derive(Clone, Copy)]
pub(super) enum Element {
    Scalar(Type),
    /// An index into `Resolver::records`.
    Record(usize),
}

/// The type of a variable or field.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub element: Element,
    pub length: Option<u32>,
}

pub(super) struct Field {
    pub name: Name,
    pub shape: Shape,
    pub initial: Initial,
    /// How many variables the fields before it are flattened to.
    pub offset: u32,
}

pub(super) struct Record {
    pub name: Name,
    pub fields: Vec<Field>,
    pub variables: u32,
    pub size: Size,
    pub depth: usize,
}

/// Saturates, so that any declaration can be measured before it is flattened.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub bytes: u64,
    pub channels: u64,
}

impl Size {
    pub fn times(self, count: u32) -> Self {
        Self {
            bytes: self.bytes.saturating_mul(count.into()),
            channels: self.channels.saturating_mul(count.into()),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.channels = self.channels.saturating_add(other.channels);
    }
}

fn bytes(ty: Type) -> u64 {
    ty.bits().div_ceil(8).into()
}

impl Resolver<'_> {
    pub(super) fn declare_mtype(&mut self, name: Option<Name>, values: &[Name]) {
        let id = self.mtype(name);
        for &value in values.iter().rev() {
            let text = self.text(value);
            let declared = &mut self.model.mtypes[id.index()].values;
            declared.push(text.into());
            let number = declared.len();
            if number == MTYPE_VALUES + 1 {
                self.errors.push(limits::exceeded(
                    value.span,
                    "this mtype has too many names",
                    MTYPE_VALUES,
                ));
            }
            self.index_name(NameKind::Constant, value, |definition| {
                let subtype = name.map_or_else(String::new, |name| format!(":{}", self.text(name)));
                definition.signature = format!("mtype{subtype} {text}");
                definition.remark = Some(format!("Its value is {number}."));
            });
            self.bind(value, Binding::Constant(id, number as i32));
        }
    }

    fn mtype(&mut self, name: Option<Name>) -> MtypeId {
        if let Some(name) = name {
            match self.names.mtypes.get(&name.symbol) {
                Some(&first) => self.index_use(name, first),
                None => {
                    self.names.mtypes.insert(name.symbol, name);
                    self.index_name(NameKind::Type, name, |it| {
                        it.signature.insert_str(0, "mtype:")
                    });
                }
            }
        }
        let name = name.map(|name| self.text(name));
        let mtypes = &mut self.model.mtypes;
        let index = mtypes
            .iter()
            .position(|mtype| mtype.name.as_deref() == name)
            .unwrap_or_else(|| {
                mtypes.push(Mtype {
                    name: name.map(String::from),
                    values: Vec::new(),
                });
                mtypes.len() - 1
            });
        MtypeId(index as u32)
    }

    pub(super) fn declare_record(&mut self, name: Name, declarations: &[Declaration], span: Span) {
        self.index_block(NameKind::Type, (Some(name), self.text(name)), span, span);
        let errors = self.errors.len();
        let mut record = Record {
            name,
            fields: Vec::new(),
            variables: 0,
            size: Size::default(),
            depth: 1,
        };
        let mut complete = true;
        for declaration in declarations {
            let added = self.each(&declaration.variables, |this, field| {
                this.add_field(&mut record, declaration.ty, field)
            });
            complete &= added.is_some();
        }
        let mut names: Vec<_> = record.fields.iter().map(|field| field.name).collect();
        names.sort_by_key(|name| name.symbol);
        for pair in names
            .windows(2)
            .filter(|pair| pair[0].symbol == pair[1].symbol)
        {
            let what = format!("the field `{}`", self.text(pair[1]));
            self.errors
                .push(defined_twice(&what, pair[1].span, pair[0].span));
        }
        if declarations.is_empty() {
            self.refuse_at::<()>(name.span, "a typedef needs at least one field");
        }
        if record.depth > RECORD_DEPTH {
            self.errors.push(limits::exceeded(
                name.span,
                "typedefs are nested too deeply",
                RECORD_DEPTH,
            ));
        }
        let sound = complete && self.errors.len() == errors;
        self.bind(
            name,
            if sound {
                Binding::Record(self.records.len())
            } else {
                Binding::Broken
            },
        );
        self.records.push(record);
    }

    fn add_field(&mut self, record: &mut Record, ty: TypeName, field: &Declarator) -> Option<()> {
        let shape = self.shape(ty, field);
        self.index_variable(NameKind::Field, ty, field, shape);
        let shape = shape?;
        let initial = self.initial(shape, field)?;
        record.size.add(self.size(shape, &initial));
        record.fields.push(Field {
            name: field.name,
            shape,
            initial,
            offset: record.variables,
        });
        let (variables, depth) = match shape.element {
            Element::Scalar(_) => (1, 0),
            Element::Record(inner) => (self.records[inner].variables, self.records[inner].depth),
        };
        record.variables = record.variables.saturating_add(variables);
        record.depth = record.depth.max(depth + 1);
        Some(())
    }

    pub(super) fn size(&self, shape: Shape, initial: &Initial) -> Size {
        let one = match (shape.element, initial) {
            (Element::Record(record), _) => self.records[record].size,
            (_, Initial::Channels(ChannelType { capacity, fields })) => Size {
                bytes: 2 + u64::from(*capacity) * fields.iter().copied().map(bytes).sum::<u64>(),
                channels: 1,
            },
            (Element::Scalar(ty), _) => Size {
                bytes: bytes(ty),
                channels: 0,
            },
        };
        one.times(shape.length.unwrap_or(1))
    }

    pub(super) fn shape(&mut self, ty: TypeName, declarator: &Declarator) -> Option<Shape> {
        let element = match (ty.name.symbol, &declarator.width) {
            (word::UNSIGNED, Some(width)) => {
                Element::Scalar(Type::Unsigned(
                    self.constant_in(width, 1..=32, "a width")? as u8
                ))
            }
            (_, Some(width)) => {
                return self.refuse_at(width.span, "only an `unsigned` has a width");
            }
            (_, None) => self.element(ty)?,
        };
        let length = match &declarator.length {
            Some(length) => Some(self.array_length(length)?),
            None => None,
        };
        Some(Shape { element, length })
    }

    fn array_length(&mut self, written: &ast::Expr) -> Option<u32> {
        /// What SPIN takes for a variable that has no positive initial value.
        const ASSUMED: u32 = 8;
        let length = self.expression(written)?;
        if let crate::ExprKind::Read(_) = length.kind
            && self.initial_value(&length).is_none_or(|value| value <= 0)
        {
            let message =
                format!("this length is not a constant, and is taken to be {ASSUMED} as in SPIN");
            self.warnings
                .push(Diagnostic::warning("ignored", message).at(written.span));
            return Some(ASSUMED);
        }
        self.constant_in(written, 1..=i32::MAX, "an array's length")
    }

    fn element(&mut self, ty: TypeName) -> Option<Element> {
        Some(Element::Scalar(match ty.name.symbol {
            word::BIT => Type::Bit,
            word::BOOL => Type::Bool,
            word::BYTE | word::PID => Type::Byte,
            word::SHORT => Type::Short,
            word::INT => Type::Int,
            word::CHAN => Type::Chan,
            word::MTYPE => Type::Mtype(self.mtype(ty.subtype)),
            word::UNSIGNED => {
                return self.refuse_at(
                    ty.name.span,
                    "an `unsigned` needs a width, as in `unsigned x : 3`",
                );
            }
            _ => {
                return match self.look_up(ty.name, A_TYPE)? {
                    Binding::Record(record) => Some(Element::Record(record)),
                    _ => {
                        let error =
                            Diagnostic::error(format!("`{}` is not a type", self.text(ty.name)))
                                .at(ty.name.span);
                        self.refuse(error.help("if this is not a declaration, an operator or a `;` is missing after it"))
                    }
                };
            }
        }))
    }

    pub(super) fn initial(&mut self, shape: Shape, declarator: &Declarator) -> Option<Initial> {
        let span = declarator.span;
        match (&declarator.initialiser, shape.element) {
            (None, _) => Some(Initial::Zero),
            (Some(Initialiser::Value(value)), Element::Record(_)) => {
                let warning = Diagnostic::warning(
                    "ignored",
                    "a record takes its initial values from its typedef",
                );
                self.warnings
                    .push(warning.label(value.span, "this value is ignored"));
                Some(Initial::Zero)
            }
            (Some(Initialiser::Value(value)), _) => {
                Some(Initial::Values(vec![self.expression(value)?]))
            }
            (Some(Initialiser::List(values)), element) => {
                let (Element::Scalar(_), Some(length)) = (element, shape.length) else {
                    return self.refuse_at(span, "only an array of numbers takes a list of values");
                };
                self.spend_on_flattening(length.into(), span)?;
                let mut values = self.each(values, Self::expression)?;
                // A short list repeats its last value, which is folded so that its copies are small.
                let mut last = values.last()?.clone();
                if values.len() < length as usize
                    && !matches!(last.kind, crate::ExprKind::Symbol(..))
                {
                    last.kind = crate::ExprKind::Number(
                        self.constant(&last, "the last value of a short list")?,
                    );
                }
                values.resize(length as usize, last);
                Some(Initial::Values(values))
            }
            (Some(Initialiser::Channel { capacity, fields }), Element::Scalar(Type::Chan)) => {
                let capacity = self.constant_in(capacity, 0..=i32::MAX, "a channel's capacity");
                let fields = self
                    .each(fields, |this, &field| this.message_field(field))?
                    .concat();
                Some(Initial::Channels(ChannelType {
                    capacity: capacity?,
                    fields,
                }))
            }
            (Some(Initialiser::Channel { .. }), _) => {
                self.refuse_at(span, "only a `chan` can be given a channel")
            }
        }
    }

    fn message_field(&mut self, ty: TypeName) -> Option<Vec<Type>> {
        let shape = Shape {
            element: self.element(ty)?,
            length: None,
        };
        self.spend_on_flattening(self.size(shape, &Initial::Zero).bytes, ty.name.span)?;
        let mut types = Vec::new();
        self.for_each_scalar(shape, 0, &mut Vec::new(), &mut |ty, _, _| types.push(ty));
        Some(types)
    }

    /// Visits the scalars of `shape` in the order of a message, each with its type, the number of
    /// its variable counted from `offset`, and its indices.
    pub(super) fn for_each_scalar(
        &self,
        shape: Shape,
        offset: u32,
        indices: &mut Vec<u32>,
        visit: &mut impl FnMut(Type, u32, &[u32]),
    ) {
        match (shape.length, shape.element) {
            (Some(length), element) => {
                for index in 0..length {
                    indices.push(index);
                    self.for_each_scalar(
                        Shape {
                            element,
                            length: None,
                        },
                        offset,
                        indices,
                        visit,
                    );
                    indices.pop();
                }
            }
            (None, Element::Scalar(ty)) => visit(ty, offset, indices),
            (None, Element::Record(record)) => {
                for field in &self.records[record].fields {
                    self.for_each_scalar(field.shape, offset + field.offset, indices, visit);
                }
            }
        }
    }
}
