//! What every part of one search shares.

use crate::{End, Outcome, Settings, Statistics};
use pml_memory::{Budget, OutOfMemory};
use pml_system::{DynSystem, Expander, Halt, Shape};
use std::sync::atomic::Ordering::Relaxed;

/// The error is the reason why the search cannot go on.
pub type Fallible<T> = Result<T, End>;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub system: &'a dyn DynSystem,
    /// If that is collapsed, the one below it. Both have the same paths.
    pub uncollapsed: Option<&'a dyn DynSystem>,
    pub settings: Settings<'a>,
}

impl<'a> Context<'a> {
    /// For what looks inside states.
    pub fn uncollapsed(self) -> Self {
        Self {
            system: self.uncollapsed.unwrap_or(self.system),
            uncollapsed: None,
            ..self
        }
    }

    pub fn shape(&self) -> Shape {
        self.system.dyn_shape()
    }

    pub fn initial(&self) -> &'a [u64] {
        self.system.dyn_initial()
    }

    pub fn expander(&self) -> Box<dyn Expander + 'a> {
        self.system.dyn_expander()
    }

    pub fn budget(&self) -> &'a Budget {
        self.settings.budget
    }

    #[inline]
    pub fn check_stop(&self) -> Fallible<()> {
        if self.settings.stop.load(Relaxed) {
            return Err(End::Stopped);
        }
        Ok(())
    }
}

impl From<Halt> for End {
    fn from(_: Halt) -> End {
        End::Halted
    }
}

impl From<OutOfMemory> for End {
    fn from(_: OutOfMemory) -> End {
        End::OutOfMemory
    }
}

/// The shelf knows the reason.
impl From<pml_folder::Error> for End {
    fn from(_: pml_folder::Error) -> End {
        End::Halted
    }
}

impl End {
    pub(crate) const IMPURE: End =
        End::Inconsistent("a state had other successors when it was expanded again");

    pub(crate) fn is_inconsistent(self) -> bool {
        matches!(self, End::Inconsistent(_))
    }

    /// Whether the search was cut short, so that to go on could tell more.
    pub fn is_resumable(self) -> bool {
        matches!(
            self,
            End::OutOfMemory | End::OutOfTransitions | End::Stopped | End::Halted
        )
    }

    /// Takes on a later reason to end. Nothing hides an inconsistency.
    pub(crate) fn revise(&mut self, later: End) {
        if !self.is_inconsistent() {
            *self = later;
        }
    }
}

impl Outcome {
    pub fn empty(end: End) -> Outcome {
        Outcome {
            end,
            witnesses: Vec::new(),
            lasso: None,
            statistics: Statistics::default(),
        }
    }
}
