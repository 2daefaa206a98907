//! The numbers of stored states.

use bytemuck::Zeroable;
use std::ops::Range;

/// A state's place in one store, and its node in the graph that was recorded beside that store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Zeroable)]
#[repr(transparent)]
pub struct StateId(u32);

impl StateId {
    pub const INITIAL: StateId = StateId(0);
    /// Ids leave their top bit to whoever stores them.
    pub const LIMIT: usize = 1 << 31;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn next(self) -> StateId {
        StateId(self.0 + 1)
    }

    /// For packing an id into a word beside other bits.
    #[inline(always)]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn from_bits(bits: u32) -> StateId {
        StateId(bits)
    }
}

/// Consecutive ids, which it gives in order.
#[derive(Clone, Debug, Default)]
pub struct IdRange(Range<u32>);

impl IdRange {
    /// The indices end at or below [`StateId::LIMIT`].
    #[inline(always)]
    pub fn new(indices: Range<usize>) -> IdRange {
        IdRange(indices.start as u32..indices.end as u32)
    }

    #[inline(always)]
    pub fn start(&self) -> StateId {
        StateId(self.0.start)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes off the first id if the condition holds, without a branch.
    #[inline(always)]
    pub fn advance_if(&mut self, condition: bool) {
        self.0.start += u32::from(condition);
    }

    /// What was taken off this range to leave `rest`.
    #[inline(always)]
    pub fn before(&self, rest: &IdRange) -> IdRange {
        IdRange(self.0.start..rest.0.start)
    }

    /// Takes in `later` if it starts where this ends, and says whether it did.
    #[inline]
    pub fn join(&mut self, later: &IdRange) -> bool {
        let touches = self.0.end == later.0.start;
        if touches {
            self.0.end = later.0.end;
        }
        touches
    }

    /// Consecutive ranges of `most` ids, of which the last may have fewer.
    #[inline(always)]
    pub fn chunks(self, most: usize) -> impl Iterator<Item = IdRange> {
        let end = self.0.end;
        (self.0.step_by(most)).map(move |start| IdRange(start..end.min(start + most as u32)))
    }
}

impl Iterator for IdRange {
    type Item = StateId;

    #[inline(always)]
    fn next(&mut self) -> Option<StateId> {
        self.0.next().map(StateId)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for IdRange {
    #[inline(always)]
    fn next_back(&mut self) -> Option<StateId> {
        self.0.next_back().map(StateId)
    }
}

impl ExactSizeIterator for IdRange {}
