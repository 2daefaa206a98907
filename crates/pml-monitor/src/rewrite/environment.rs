//! The values of variables, each with the event that it came from.

use crate::{
    data::{Value, Variable, Variables},
    events::QuotedEvent,
};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Binding {
    pub variable: Variable,
    pub value: Value,
    /// None for a value that the specification computed.
    pub origin: Option<Rc<QuotedEvent>>,
}

/// Holds a variable at most once. One that it lacks belongs to a `let` that is still open.
#[derive(Clone, Debug, Default)]
pub struct Environment(Option<Rc<[Binding]>>);

impl Environment {
    pub fn bindings(&self) -> &[Binding] {
        self.0.as_deref().unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, variable: Variable) -> Option<&Binding> {
        self.bindings()
            .iter()
            .find(|each| each.variable == variable)
    }

    pub fn value(&self, variable: Variable) -> Option<&Value> {
        self.get(variable).map(|binding| &binding.value)
    }

    pub fn variables(&self) -> Variables {
        self.bindings().iter().map(|each| each.variable).collect()
    }

    pub fn only(&self, kept: Variables) -> impl Iterator<Item = &Binding> {
        self.bindings()
            .iter()
            .filter(move |each| kept.contains(each.variable))
    }

    #[inline]
    pub fn without(&self, hidden: Variables) -> Self {
        if self.only(hidden).next().is_none() {
            return self.clone();
        }
        self.only(self.variables().without(hidden))
            .cloned()
            .collect()
    }

    /// Adds those of `bindings` whose variables have no value here.
    pub fn completed(&self, bindings: &Self) -> Self {
        if self.0.is_none() {
            return bindings.clone();
        }
        let added = bindings.only(bindings.variables().without(self.variables()));
        self.bindings().iter().chain(added).cloned().collect()
    }
}

impl FromIterator<Binding> for Environment {
    fn from_iter<I: IntoIterator<Item = Binding>>(bindings: I) -> Self {
        let bindings = Vec::from_iter(bindings);
        Self((!bindings.is_empty()).then(|| bindings.into()))
    }
}
