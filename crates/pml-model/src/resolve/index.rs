//! Tells the reader's index, if it keeps one, what each name is.

use super::Resolver;
use super::names::Binding;
use super::types::{Element, Shape};
use crate::ProctypeId;
use pml_source::Span;
use pml_syntax::ast::{Declarator, Name, Process, ProcessKind, TypeName};
use pml_syntax::{Definition, NameKind, one_line};

/// A definition's text is cut to this many bytes.
const SIGNATURE: usize = 400;

impl Resolver<'_> {
    pub(super) fn index_use(&self, used: Name, defined: Name) {
        if let Some(mut index) = self.reader.index() {
            index.refer(used, defined);
        }
    }

    /// `complete` adds to a definition that has only its name.
    pub(super) fn index_name(
        &self,
        kind: NameKind,
        name: Name,
        complete: impl FnOnce(&mut Definition),
    ) {
        let Some(span) = self.reader.index().map(|index| index.place(name)) else {
            return;
        };
        self.index_at(kind, self.text(name), span, complete);
    }

    fn index_at(
        &self,
        kind: NameKind,
        name: &str,
        span: Span,
        complete: impl FnOnce(&mut Definition),
    ) {
        if self.reader.index().is_some() {
            let mut definition = Definition::new(kind, name, span, name.into());
            complete(&mut definition);
            if let Some(mut index) = self.reader.index() {
                index.define(definition, self.reader.sources());
            }
        }
    }

    pub(super) fn signature(&self, span: Span) -> String {
        let text = self.reader.sources().excerpt(span);
        let shown = &text[..text.floor_char_boundary(SIGNATURE)];
        one_line(shown) + if shown == text { "" } else { " ..." }
    }

    /// What may have no name is known by its keyword, with which `extent` starts.
    pub(super) fn index_block(
        &self,
        kind: NameKind,
        (written, name): (Option<Name>, &str),
        extent: Span,
        signature: Span,
    ) {
        let complete = |definition: &mut Definition| {
            definition.extent = extent;
            definition.signature = self.signature(signature);
        };
        match written {
            Some(name) => self.index_name(kind, name, complete),
            None => {
                let text = self.reader.sources().excerpt(extent).bytes();
                let end = extent.start + text.take_while(u8::is_ascii_alphabetic).count() as u32;
                self.index_at(kind, name, Span { end, ..extent }, complete);
            }
        }
    }

    pub(super) fn index_process(&self, id: ProctypeId, process: &Process) {
        let kind = match process.kind {
            ProcessKind::Never => NameKind::Property,
            _ => NameKind::Proctype,
        };
        let extent = (self.reader.sources()).join(process.header, process.closing_brace);
        let name = (process.name, &*self.model[id].name);
        self.index_block(kind, name, extent, process.header);
    }

    /// `shape` is None after a mistake in the declaration.
    pub(super) fn index_variable(
        &self,
        kind: NameKind,
        ty: TypeName,
        declarator: &Declarator,
        shape: Option<Shape>,
    ) {
        self.index_name(kind, declarator.name, |definition| {
            let mut signature = self.text(ty.name).to_owned();
            signature.extend(ty.subtype.map(|name| format!(":{}", self.text(name))));
            definition.signature = format!("{signature} {}", self.signature(declarator.span));
            definition.extent = declarator.span;
            definition.remark = shape.and_then(values_of);
            if let Some(Binding::Record(record)) = self.names.get(ty.name.symbol) {
                let name = self.records[record].name;
                definition.record = self.reader.index().map(|index| index.place(name));
            }
        });
    }
}

/// Such as "3 elements, each from 0 to 255."
fn values_of(shape: Shape) -> Option<String> {
    let range = match shape.element {
        Element::Scalar(crate::Type::Chan | crate::Type::Mtype(_)) | Element::Record(_) => None,
        Element::Scalar(ty) => {
            let count = 1i64 << ty.bits();
            let least = if ty.is_signed() { -count / 2 } else { 0 };
            Some(format!("{least} to {}", least + count - 1))
        }
    };
    let plural = if shape.length == Some(1) { "" } else { "s" };
    Some(match (shape.length, range) {
        (Some(length), Some(range)) => format!("{length} element{plural}, from {range}."),
        (Some(length), None) => format!("{length} element{plural}."),
        (None, range) => format!("From {}.", range?),
    })
}
