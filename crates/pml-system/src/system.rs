//! A graph given by its initial state and a function from a state to its successors.

use crate::{Expansion, Shape};

/// Shared by all threads. Layers are generic over it, so that a stack of them compiles to one loop.
pub trait System: Sync {
    fn shape(&self) -> Shape;

    fn initial(&self) -> &[u64];

    /// Whether the words are well formed as a state, reachable or not. Check any that come from a
    /// file or a socket: expanding others is safe for memory, but may panic or mean nothing.
    fn validate(&self, state: &[u64]) -> Result<(), InvalidState>;

    /// The scratch space of one thread.
    fn expander(&self) -> impl Expander;
}

pub trait Expander {
    /// Replaces `out`, which has the system's shape.
    ///
    /// It is a pure function of `source`: every call, on every thread, gives the same successors in
    /// the same order. So a path is a list of successor numbers. `source` is a state, or from a
    /// layer a whole record, whose [`Origin`](crate::Origin) the successors go on from.
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt>;

    /// Only states that were expanded before will follow, to trace a path to what was found. An
    /// expander that would halt because the search was cut short must now carry on.
    fn persist(&mut self) {}
}

/// The system cannot go on, for a reason that its owner knows. The search ends at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Halt;

/// What is wrong with some words that were offered as a state.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a state of this model: {0}")]
pub struct InvalidState(pub String);

/// A [`System`] of any type, at the cost of one indirect call for each expansion. A
/// `&dyn DynSystem` is a [`System`] again, so the methods have names of their own.
pub trait DynSystem: Sync {
    fn dyn_shape(&self) -> Shape;
    fn dyn_initial(&self) -> &[u64];
    fn dyn_validate(&self, state: &[u64]) -> Result<(), InvalidState>;
    fn dyn_expander(&self) -> Box<dyn Expander + '_>;
}

impl<S: System> DynSystem for S {
    fn dyn_shape(&self) -> Shape {
        self.shape()
    }

    fn dyn_initial(&self) -> &[u64] {
        self.initial()
    }

    fn dyn_validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        self.validate(state)
    }

    fn dyn_expander(&self) -> Box<dyn Expander + '_> {
        Box::new(self.expander())
    }
}

impl System for &dyn DynSystem {
    fn shape(&self) -> Shape {
        (**self).dyn_shape()
    }

    fn initial(&self) -> &[u64] {
        (**self).dyn_initial()
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        (**self).dyn_validate(state)
    }

    fn expander(&self) -> impl Expander {
        (**self).dyn_expander()
    }
}

impl Expander for Box<dyn Expander + '_> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        (**self).expand(source, out)
    }

    fn persist(&mut self) {
        (**self).persist();
    }
}
