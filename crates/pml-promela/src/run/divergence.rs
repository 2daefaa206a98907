//! The end of a run in an atomic sequence that goes on for ever.
//!
//! The run keeps the state that the sequence began in, so that the step can be shown and taken again.
//! Properties see that state with the sequence's movers at no location.

use super::Run;
use pml_system::{Flags, Pid, Processes};

impl Run<'_> {
    pub fn has_diverged(&self) -> bool {
        !self.diverging.is_empty()
    }

    /// Whether the process moves in the endless sequence, and so stands at no label.
    pub fn is_diverging(&self, pid: Pid) -> bool {
        self.diverging.contains(pid)
    }

    /// Takes it that these processes go round an atomic sequence from here for ever.
    pub fn diverge(&mut self, movers: Processes) {
        self.diverging = movers;
    }

    /// Runs `observe`, which moves no process, on the state as properties see it.
    pub(super) fn as_observed<T>(&mut self, observe: impl FnOnce(&mut Self) -> T) -> T {
        let layout = &self.processor.library().encoding.layout;
        let Some(divergence) = layout.divergence.filter(|_| self.has_diverged()) else {
            return observe(self);
        };
        let slots = layout
            .processes
            .iter()
            .map(|it| it.counter)
            .chain([divergence]);
        let kept: Vec<_> = slots.map(|slot| (slot, slot.read(&self.state))).collect();
        layout.diverge(&mut self.state, self.diverging, Flags::empty());
        self.offered = None;
        let observed = observe(self);
        kept.into_iter()
            .for_each(|(slot, value)| slot.write(&mut self.state, value));
        self.offered = None;
        observed
    }
}
