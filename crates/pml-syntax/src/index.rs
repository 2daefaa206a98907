//! Where each name is defined and used, for editors.
//!
//! Each stage adds the names that it resolves. A place is where the name was written, whatever
//! macro or inline carried it, so one written use may have several definitions.

use crate::ast::Name;
use crate::token::{Symbol, Token};
use pml_source::{Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Macro,
    Inline,
    /// Of a macro or an inline.
    Parameter,
    Global,
    /// Also a proctype's parameter.
    Local,
    /// An mtype's value.
    Constant,
    /// A typedef, or a named mtype.
    Type,
    Field,
    /// Also `init`, `trace` and `notrace`.
    Proctype,
    Label,
    /// An `ltl` block or a never claim.
    Property,
}

#[derive(Clone, Debug)]
pub struct Definition {
    /// It differs from the text at `span` if `##` made it, or if none was written, as in `ltl_0`.
    pub name: String,
    pub kind: NameKind,
    pub span: Span,
    /// The whole definition.
    pub extent: Span,
    /// As Promela, on one line.
    pub signature: String,
    /// What the signature does not show, in words.
    pub remark: Option<String>,
    /// The `span` of the typedef that is its type.
    pub record: Option<Span>,
}

impl Definition {
    pub fn new(kind: NameKind, name: &str, span: Span, signature: String) -> Self {
        Self {
            name: name.into(),
            kind,
            span,
            extent: span,
            signature,
            remark: None,
            record: None,
        }
    }
}

/// No span in it has an expansion.
#[derive(Debug, Default)]
pub struct Index {
    /// Text that is expanded twice defines its names twice.
    pub definitions: Vec<Definition>,
    /// Each use, with the `span` of its definition.
    pub uses: FxHashSet<(Span, Span)>,
    /// Where each `#include` names a file, and that file's start.
    pub includes: Vec<(Span, Span)>,
    /// The token of an inline's argument can bear the span of a macro or parameter that brought it.
    origins: FxHashMap<(Span, Symbol), Vec<Span>>,
}

fn written(span: Span) -> Span {
    Span {
        expansion: None,
        ..span
    }
}

impl Index {
    fn places(&self, name: Name) -> Vec<Span> {
        let origins = self.origins.get(&(name.span, name.symbol)).cloned();
        origins.unwrap_or_else(|| vec![written(name.span)])
    }

    pub fn place(&self, name: Name) -> Span {
        self.places(name)[0]
    }

    pub(crate) fn moved(&mut self, token: &Token, to: Span) {
        let from = self.places(token.name());
        let origins = self.origins.entry((to, token.symbol)).or_default();
        origins.extend(from);
    }

    pub fn define(&mut self, definition: Definition, sources: &Sources) {
        let span = written(definition.span);
        let holds_name = |level: &Span| {
            level.file == span.file && level.start <= span.start && span.end <= level.end
        };
        let extent = sources.levels(definition.extent).find(holds_name);
        self.definitions.push(Definition {
            span,
            extent: extent.map_or(span, written),
            ..definition
        });
    }

    pub fn refer(&mut self, used: Name, defined: Name) {
        let defined = self.place(defined);
        let places = self.places(used);
        self.uses
            .extend(places.into_iter().map(|used| (used, defined)));
    }

    /// Adds the parameters of a macro or an inline, and their uses in its body.
    pub(crate) fn parameters(
        &mut self,
        owner: &str,
        list: &[Token],
        body: &[Token],
        sources: &Sources,
    ) {
        let names = list.iter().filter(|token| token.is_name());
        let names: FxHashMap<_, _> = names.map(|name| (name.symbol, name.name())).collect();
        for name in names.values() {
            let text = sources.excerpt(name.span);
            let definition = Definition {
                remark: Some(format!("A parameter of `{owner}`.")),
                ..Definition::new(NameKind::Parameter, text, name.span, text.into())
            };
            self.define(definition, sources);
        }
        for token in body {
            if let Some(&parameter) = names.get(&token.symbol) {
                self.refer(token.name(), parameter);
            }
        }
    }
}
