//! The word that says what a step did. Models, layers and searches all take its layout from here.

use crate::{Pid, Renaming};
use bytemuck::{Pod, Zeroable};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Flags: u16 {
        // A layer sets these two, and they are all that a search reads.

        /// A cycle counts only if all its edges have this.
        const CYCLIC = 1;
        /// A cycle counts only if one of its edges has this.
        const ACCEPTING = 1 << 1;

        // The model sets the rest.

        /// The step arrived at a place that is marked as accepting, or as progress.
        const ACCEPT = 1 << 2;
        const PROGRESS = 1 << 3;
        /// The step may have given some process a private step.
        const WAKES = 1 << 4;
        /// The step never ends. It leads to a state that nobody leaves.
        const ENDLESS = 1 << 5;

        /// The step failed an assertion, a trace assertion or a monitor. The run goes on.
        const ASSERTION = 1 << 6;
        const TRACE = 1 << 7;
        const MONITOR = 1 << 8;
        /// An endless step came to where it could not have ended, whatever it chose.
        const TRAPPED = 1 << 9;
        /// A run-time error. The record's state means nothing.
        const FATAL = 1 << 10;

        // These two never leave the model.

        /// The step is not over: its last mover goes on at once, if it can.
        const CONTINUES = 1 << 11;
        /// The model cannot take this step as it is laid out, or was asked to stop.
        const HALT = 1 << 12;
    }
}

impl Flags {
    pub const MARKS: Self = Self::ACCEPT.union(Self::PROGRESS);
    /// What a record inherits from the one that it goes on from.
    pub const HISTORY: Self = Self::MARKS.union(Self::WAKES);

    /// These flags if the condition holds, and else none.
    #[inline(always)]
    pub const fn when(self, condition: bool) -> Self {
        Self::from_bits_retain(self.bits() * condition as u16)
    }
}

/// The number that a tracing model gave a record, from 1. Layers keep it, which lifts each of their
/// steps back to the moves of the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(pub u32);

/// From the lowest bit: the flags, the pid that began the step, the pid that moved last, and the
/// origin. It is one word, since a load of it would wait for stores to its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Label(u64);

impl Label {
    /// For code that builds a label at run time.
    pub const FIRST_SHIFT: u32 = 16;
    pub const LAST_SHIFT: u32 = 24;
    const ORIGIN_SHIFT: u32 = 32;

    pub const fn new(flags: Flags, first: Pid, last: Pid) -> Self {
        Self(
            flags.bits() as u64
                | (first.0 as u64) << Self::FIRST_SHIFT
                | (last.0 as u64) << Self::LAST_SHIFT,
        )
    }

    #[inline(always)]
    pub const fn from_word(word: u64) -> Self {
        Self(word)
    }

    #[inline(always)]
    pub const fn word(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub const fn flags(self) -> Flags {
        Flags::from_bits_retain(self.0 as u16)
    }

    /// Whether it has any of these.
    #[inline(always)]
    pub const fn has(self, flags: Flags) -> bool {
        self.flags().intersects(flags)
    }

    #[inline(always)]
    pub fn insert(&mut self, flags: Flags) {
        self.0 |= u64::from(flags.bits());
    }

    #[inline(always)]
    pub fn remove(&mut self, flags: Flags) {
        self.0 &= !u64::from(flags.bits());
    }

    #[inline(always)]
    pub const fn first_mover(self) -> Pid {
        Pid((self.0 >> Self::FIRST_SHIFT) as u8)
    }

    /// The receiver, after a rendezvous.
    #[inline(always)]
    pub const fn last_mover(self) -> Pid {
        Pid((self.0 >> Self::LAST_SHIFT) as u8)
    }

    pub const fn origin(self) -> Origin {
        Origin((self.0 >> Self::ORIGIN_SHIFT) as u32)
    }

    pub fn set_origin(&mut self, origin: Origin) {
        self.0 = u64::from(self.0 as u32) | u64::from(origin.0) << Self::ORIGIN_SHIFT;
    }

    /// It takes the place of the origin, which no searched system has.
    #[inline(always)]
    pub const fn renaming(self) -> Renaming {
        Renaming(self.origin().0)
    }

    pub fn set_renaming(&mut self, renaming: Renaming) {
        self.set_origin(Origin(renaming.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_label_do_not_overlap() {
        let mut label = Label::new(Flags::all(), Pid(255), Pid(7));
        label.set_origin(Origin(u32::MAX));
        label.remove(Flags::HISTORY);
        assert_eq!(label.flags(), Flags::all() - Flags::HISTORY);
        assert_eq!(
            (label.first_mover(), label.last_mover()),
            (Pid(255), Pid(7))
        );
        assert_eq!(label.origin(), Origin(u32::MAX));
    }
}
