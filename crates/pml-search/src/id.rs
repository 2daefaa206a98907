//! The numbers of stored states.

use bytemuck::Zeroable;
use std::ops::Range;

/// A state's place in one store or archive, and its node in the graph that was recorded beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Zeroable)]
#[repr(transparent)]
pub struct StateId(u64);

impl StateId {
    pub const INITIAL: StateId = StateId(0);
    /// Ids leave the rest of a word to whoever stores them. So many would fill 7 TB.
    pub const BITS: u32 = 39;

    #[inline(always)]
    pub fn from_index(index: usize) -> StateId {
        StateId(number_of(index))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        index_of(self.0)
    }

    pub fn next(self) -> StateId {
        StateId::from_index(self.index() + 1)
    }

    /// For packing an id into a word beside other bits.
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn from_bits(bits: u64) -> StateId {
        StateId(bits)
    }

    #[inline(always)]
    pub fn packed(self) -> Packed {
        Packed::new(self.0)
    }
}

/// An id or a number as large, in five bytes, for long lists.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed)]
pub struct Packed(u32, u8);

impl Packed {
    #[inline(always)]
    pub fn new(number: u64) -> Packed {
        Packed(number as u32, (number >> 32) as u8)
    }

    #[inline(always)]
    pub fn get(self) -> u64 {
        u64::from(self.0) | u64::from(self.1) << 32
    }

    #[inline(always)]
    pub fn id(self) -> StateId {
        StateId(self.get())
    }
}

#[cfg(test)]
thread_local! {
    /// The numbers after 0 that this thread leaves out, so that a small test meets large ones.
    pub static SKIPPED: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

#[inline(always)]
fn skipped() -> u64 {
    std::cfg_select! {
        test => SKIPPED.get(),
        _ => 0,
    }
}

/// The number under which a place in an array is stored. Outside of tests, it is the index.
#[inline(always)]
pub fn number_of(index: usize) -> u64 {
    index as u64 + skipped() * u64::from(index > 0)
}

#[inline(always)]
pub fn index_of(number: u64) -> usize {
    (number - skipped() * u64::from(number > 0)) as usize
}

/// Consecutive ids, which it gives in order.
#[derive(Clone, Debug, Default)]
pub struct IdRange(Range<usize>);

impl IdRange {
    #[inline(always)]
    pub fn new(indices: Range<usize>) -> IdRange {
        IdRange(indices)
    }

    #[inline(always)]
    pub fn start(&self) -> StateId {
        StateId::from_index(self.0.start)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What was taken off this range to leave `rest`.
    #[inline(always)]
    pub fn before(&self, rest: &IdRange) -> IdRange {
        IdRange(self.0.start..rest.0.start)
    }

    /// Takes off up to so many ids.
    #[inline(always)]
    pub fn take_first(&mut self, most: usize) -> IdRange {
        let start = self.0.start;
        self.0.start = self.0.end.min(start + most);
        IdRange(start..self.0.start)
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
        (self.0.step_by(most)).map(move |start| IdRange(start..end.min(start + most)))
    }
}

impl Iterator for IdRange {
    type Item = StateId;

    #[inline(always)]
    fn next(&mut self) -> Option<StateId> {
        self.0.next().map(StateId::from_index)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for IdRange {
    #[inline(always)]
    fn next_back(&mut self) -> Option<StateId> {
        self.0.next_back().map(StateId::from_index)
    }
}

impl ExactSizeIterator for IdRange {}
