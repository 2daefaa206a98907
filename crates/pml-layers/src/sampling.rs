//! Shows some of the states that are expanded to a sink.
//!
//! The graph and its paths are those of the system below.

use pml_system::{Expander, Expansion, Halt, System};

/// It is given a state, and says how many of that thread's next ones to pass over.
pub type Sink<'s> = &'s (dyn Fn(&[u64]) -> u64 + Sync);

pub struct Sampling<'s, S> {
    pub inner: &'s S,
    pub sink: Sink<'s>,
}

impl<S: System> System for Sampling<'_, S> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Sampler {
            inner: self.inner.expander(),
            sink: self.sink,
            to_pass: 0,
        }
    }
}

struct Sampler<'s, E> {
    inner: E,
    sink: Sink<'s>,
    to_pass: u64,
}

impl<E: Expander> Expander for Sampler<'_, E> {
    #[inline]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.to_pass = match self.to_pass.checked_sub(1) {
            Some(fewer) => fewer,
            None => (self.sink)(out.successors.shape().state(source)),
        };
        self.inner.expand(source, out)
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}
