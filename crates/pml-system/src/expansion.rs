//! What expanding one state tells.

use crate::{Flags, Goals, Processes, Records, Shape};

/// The caller owns it, and each layer edits it in place.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// A state may appear twice.
    pub successors: Records,
    /// The processes that fairness regards as enabled, if the shape has room for movers. A step may
    /// move others too.
    pub enabled: Processes,
    /// Goals that this state meets.
    pub here: Goals,
    /// Goals that a step from this state meets, so that their trail is one step longer.
    pub next: Goals,
    /// The flags of every step that was tried, so that dropping or merging records loses no failure.
    pub seen: Flags,
    pub status: Status,
}

/// Whether the model itself can move, whatever a layer adds or drops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// It has a step, if only one that fails. Also where a layer did not ask.
    #[default]
    Running,
    /// It has only steps that wait until no other can be taken.
    TimedOut,
    /// It has no step, and may rest here.
    Ended,
    Deadlocked,
}

impl Status {
    #[inline]
    pub fn is_stuck(self) -> bool {
        matches!(self, Status::Ended | Status::Deadlocked)
    }
}

impl Expansion {
    pub fn new(shape: Shape) -> Self {
        Self {
            successors: Records::new(shape),
            enabled: Processes::default(),
            here: Goals::NONE,
            next: Goals::NONE,
            seen: Flags::empty(),
            status: Status::Running,
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.successors.truncate(0);
        self.enabled = Processes::default();
        (self.here, self.next) = (Goals::NONE, Goals::NONE);
        (self.seen, self.status) = (Flags::empty(), Status::Running);
    }
}
