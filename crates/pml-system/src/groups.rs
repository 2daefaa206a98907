//! A system taken apart: a state as a vector of slots, and its steps as groups that each touch a few
//! (Blom, van de Pol and Weber 2010).

use crate::{Expansion, Halt, Pid, Slot, System};
use bit_set::BitSet;

/// Invariant: a state's successors are those of its groups that do not wait for a timeout or, if
/// none of them has any step, those of the groups that do.
pub trait GroupedSystem: System {
    /// In order of offset, with no overlap. Every other byte of a state is zero.
    fn slots(&self) -> &[Slot];

    fn groups(&self) -> &[Group];

    /// Worked out on demand, since most groups of a large model never fire.
    fn footprint(&self, group: Group) -> Footprint;

    fn group_expander(&self) -> impl GroupExpander;
}

/// The steps that one process begins at one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    pub pid: Pid,
    /// It has steps only where the slot of this number has this value.
    pub counter: usize,
    pub location: i32,
    pub on_timeout: bool,
}

/// Sets of slots, by number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// No other slot bears on which steps there are, or on what they write.
    pub reads: BitSet,
    /// No other slot is changed. One of these may be left as it was, too.
    pub writes: BitSet,
}

pub trait GroupExpander {
    /// Replaces `out` by the group's steps from a state in which its counter is at its location.
    /// One with a run-time error shows only in [`Expansion::seen`].
    fn fire(&mut self, group: Group, state: &[u64], out: &mut Expansion) -> Result<(), Halt>;
}
