//! Which names are in scope. Only a quantifier shadows another, so one table holds them all.

use super::Resolver;
use super::types::Shape;
use crate::{MtypeId, VariableId};
use pml_source::{Diagnostic, Span, closest};
use pml_syntax::Symbol;
use pml_syntax::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const PREDEFINED: [Symbol; 5] = Symbol::PREDEFINED;

#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// With the first of the consecutive variables that it is flattened to.
    Variable(VariableId, Shape),
    Constant(MtypeId, i32),
    /// A quantifier's variable, with its present value.
    Quantified(i32),
    /// An index into `Resolver::records`.
    Record(usize),
    /// Its declaration had a mistake, which its uses do not repeat.
    Broken,
}

#[derive(Default)]
pub(super) struct Names {
    visible: FxHashMap<Symbol, (Binding, Span)>,
    in_order: Vec<Symbol>,
    /// Where the names that have gone out of scope were declared.
    ended: FxHashMap<Symbol, Span>,
    /// Those of a misnested process, which may have been meant to last longer, or as globals.
    unscoped: FxHashSet<Symbol>,
    /// The variable of the quantifier that ended last.
    quantified: Option<Name>,
    /// Where each named mtype is first mentioned.
    pub mtypes: FxHashMap<Symbol, Name>,
}

impl Names {
    pub fn get(&self, name: Symbol) -> Option<Binding> {
        self.visible.get(&name).map(|&(binding, _)| binding)
    }
}

impl Resolver<'_> {
    pub(super) fn bind(&mut self, name: Name, binding: Binding) {
        let text = self.text(name);
        let is_taken = PREDEFINED.contains(&name.symbol) || self.names.get(name.symbol).is_some();
        // `a b` may lack an operator, and declare nothing.
        if is_taken && (self.body.is_misnested || matches!(binding, Binding::Broken)) {
            return;
        }
        if PREDEFINED.contains(&name.symbol) {
            return self
                .errors
                .push(Diagnostic::error(format!("`{text}` is predefined")).at(name.span));
        }
        if self.body.is_misnested {
            self.names.unscoped.insert(name.symbol);
        }
        if let Some(&(_, earlier)) = self.names.visible.get(&name.symbol) {
            let error = Diagnostic::error(format!("`{text}` is declared twice")).at(name.span);
            return self
                .errors
                .push(error.label(earlier, "this declaration is still in scope"));
        }
        self.names.visible.insert(name.symbol, (binding, name.span));
        self.names.in_order.push(name.symbol);
        if let Some(owner) = self.current {
            self.locals
                .entry((owner, name.symbol))
                .or_insert((binding, name.span));
        }
    }

    /// Gives the name this meaning while `inside` runs.
    pub(super) fn shadowing<T>(
        &mut self,
        name: Name,
        binding: Binding,
        inside: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if PREDEFINED.contains(&name.symbol) {
            return self.refuse_at(name.span, format!("`{}` is predefined", self.text(name)));
        }
        let outer = self.names.visible.insert(name.symbol, (binding, name.span));
        let value = inside(self);
        self.names.visible.remove(&name.symbol);
        self.names.visible.extend(outer.map(|it| (name.symbol, it)));
        self.names.quantified = Some(name);
        value
    }

    /// The names that `inside` declares end with it.
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.names.in_order.len();
        let value = inside(self);
        let Names {
            visible,
            in_order,
            ended,
            ..
        } = &mut self.names;
        ended.extend(
            in_order
                .drain(outer..)
                .filter_map(|name| Some((name, visible.remove(&name)?.1))),
        );
        value
    }

    /// `what` is the kind of thing wanted, for the error.
    pub(super) fn look_up(&mut self, name: Name, what: &str) -> Option<Binding> {
        if let Some(&(_, span)) = self.names.visible.get(&name.symbol) {
            self.index_use(name, Name { span, ..name });
        }
        match self.names.get(name.symbol) {
            Some(Binding::Broken) => None,
            Some(binding) => Some(binding),
            None if self.is_excused(name) => None,
            None => self.refuse(self.unknown(name, what)),
        }
    }

    /// Whether to be silent if `name` is not found, since an error has been given that may be why.
    pub(super) fn is_excused(&self, name: Name) -> bool {
        self.has_given_up()
            || self.reader.may_have_missed(name.symbol)
            || self.names.unscoped.contains(&name.symbol)
    }

    fn unknown(&self, name: Name, what: &str) -> Diagnostic {
        let text = self.text(name);
        let error = Diagnostic::error(format!("cannot find {what} `{text}`"))
            .label(name.span, "not declared before this");
        if let Some(variable) = self.names.quantified.filter(|it| it.symbol == name.symbol) {
            let help = "a quantifier binds as tightly as `[]`, so put parentheses around all that it is about";
            return error
                .label(variable.span, "this quantifier has ended")
                .help(help);
        }
        if let Some(&declared) = self.names.ended.get(&name.symbol) {
            let error = error.label(declared, "this one is local to its braces");
            let owner = self
                .proctypes
                .values()
                .map(|&(id, _)| id)
                .filter(|&id| self.locals.contains_key(&(id, name.symbol)))
                .min();
            return match owner {
                Some(owner) if self.current.is_none() => error.help(format!(
                    "a formula reads it as `{}:{text}`",
                    self.model[owner].name
                )),
                _ => error,
            };
        }
        if self.reader.macros().any(|other| other == name.symbol) {
            return error.help(format!(
                "the macro `{text}` is defined later, or needs arguments"
            ));
        }
        if let Some(advice) = foreign_type(text).filter(|_| what == A_TYPE) {
            return error.help(advice);
        }
        let symbols = self.reader.symbols();
        let declared = self
            .names
            .visible
            .keys()
            .chain(&PREDEFINED[1..])
            .copied()
            .chain(self.reader.macros());
        error.suggest(closest(
            text,
            declared
                .map(|symbol| &symbols[symbol])
                .chain(Symbol::keywords()),
        ))
    }
}

/// What is wanted where a declaration starts with a name.
pub(super) const A_TYPE: &str = "a type";

/// What Promela has in place of another language's type.
fn foreign_type(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "boolean" => "the type of truth values is `bool`",
        "char" | "uint8_t" => "the type of the numbers from 0 to 255 is `byte`",
        "integer" | "long" => "the widest type is `int`, with 32 bits",
        "float" | "double" | "real" => "there are only whole numbers, such as `byte` and `int`",
        "string" => "there are no strings; name the values, as in `mtype = { red, green }`",
        _ => return None,
    })
}
