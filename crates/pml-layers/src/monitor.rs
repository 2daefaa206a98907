//! Looks for an event that a monitor rejects, or a run that stops while the monitor is owed one.
//!
//! The model steps the monitor, since one step may print many events. The graph and its paths are
//! those of the system below.

use crate::OWN_GOAL;
use pml_system::{Expander, Expansion, Flags, Goals, Halt, System};

pub struct Monitor<'s, S, F> {
    pub inner: &'s S,
    /// Whether a run may stop in a state.
    pub may_end: F,
}

impl<S: System, F: Fn(&[u64]) -> bool + Sync> System for Monitor<'_, S, F> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Watcher {
            inner: self.inner.expander(),
            may_end: &self.may_end,
        }
    }
}

struct Watcher<E, F> {
    inner: E,
    may_end: F,
}

impl<E: Expander, F: Fn(&[u64]) -> bool> Expander for Watcher<E, F> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.inner.expand(source, out)?;
        out.here |= Goals::when(OWN_GOAL, out.status.is_stuck() && !(self.may_end)(source));
        out.next |= Goals::when(OWN_GOAL, out.seen.contains(Flags::MONITOR));
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}
