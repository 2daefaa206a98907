//! Cycles that pass an `accept` label, or pass no `progress` label.
//!
//! The states and paths are those of the system below, and only flags are added. A run that stops
//! repeats its last state for acceptance, but is no cycle without progress.

use crate::stutter::expand_or_stutter;
use pml_system::{Expander, Expansion, Flags, Halt, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cycles {
    Acceptance,
    NonProgress,
}

pub struct Marks<'s, S, F> {
    pub inner: &'s S,
    pub sought: Cycles,
    /// The [marks](Flags::MARKS) at which some process waits in a state.
    pub marks_in: F,
}

impl<S: System, F: Fn(&[u64]) -> Flags + Sync> System for Marks<'_, S, F> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Marker {
            inner: self.inner.expander(),
            sought: self.sought,
            marks_in: &self.marks_in,
        }
    }
}

struct Marker<E, F> {
    inner: E,
    sought: Cycles,
    marks_in: F,
}

impl<E: Expander, F: Fn(&[u64]) -> Flags> Expander for Marker<E, F> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        match self.sought {
            Cycles::Acceptance => expand_or_stutter(&mut self.inner, source, out)?,
            Cycles::NonProgress => self.inner.expand(source, out)?,
        }
        let (waiting, shape) = ((self.marks_in)(source), out.successors.shape());
        for record in out.successors.iter_mut_from(0) {
            let label = shape.label_mut(record);
            let marks = waiting | label.flags();
            label.insert(match self.sought {
                Cycles::Acceptance => {
                    Flags::CYCLIC | Flags::ACCEPTING.when(marks.contains(Flags::ACCEPT))
                }
                Cycles::NonProgress => {
                    (Flags::CYCLIC | Flags::ACCEPTING).when(!marks.contains(Flags::PROGRESS))
                }
            });
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}
