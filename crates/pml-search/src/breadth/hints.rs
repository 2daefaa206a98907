//! What stands in for each stored state's parent and depth: one hint for all that a batch found.

use crate::End;
use crate::context::Fallible;
use crate::id::StateId;
use bytemuck::Zeroable;

/// Each id has half of the depth below it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub struct Hint([u64; 2]);

impl Hint {
    #[inline]
    pub fn new(first_found: StateId, first_expanded: StateId, depth: u32) -> Hint {
        Hint([
            first_found.to_bits() << 16 | u64::from(depth >> 16),
            first_expanded.to_bits() << 16 | u64::from(depth as u16),
        ])
    }

    pub fn first_found(self) -> StateId {
        StateId::from_bits(self.0[0] >> 16)
    }

    pub fn first_expanded(self) -> StateId {
        StateId::from_bits(self.0[1] >> 16)
    }

    /// Of the states that were found.
    pub fn depth(self) -> u32 {
        u32::from(self.0[0] as u16) << 16 | u32::from(self.0[1] as u16)
    }
}

/// Each thread's hints, in ascending order.
#[derive(Clone, Copy)]
pub struct Hints<'a>(pub &'a [&'a [Hint]]);

impl Hints<'_> {
    /// Of the batch that found this state.
    pub fn of(self, id: StateId) -> Fallible<Hint> {
        let latest = |hints: &&[Hint]| {
            let earlier = &hints[..hints.partition_point(|hint| hint.first_found() <= id)];
            earlier.last().copied()
        };
        let hint = self.0.iter().filter_map(latest).max();
        hint.ok_or(End::Inconsistent("a stored state has no parent"))
    }

    /// Only the initial state has no hint.
    pub fn depth(self, id: StateId) -> u32 {
        self.of(id).map_or(0, Hint::depth)
    }

    pub fn iter(self) -> impl Iterator<Item = Hint> {
        self.0.iter().copied().flatten().copied()
    }

    pub fn bytes(self) -> usize {
        self.0.iter().copied().map(size_of_val).sum()
    }
}
