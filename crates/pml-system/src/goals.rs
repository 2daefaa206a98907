//! What a search looks for.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Sub};

/// One thing to look for, numbered below [`Goal::LIMIT`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Goal(u8);

impl Goal {
    pub const LIMIT: usize = 64;

    pub const fn new(number: usize) -> Self {
        assert!(number < Self::LIMIT);
        Self(number as u8)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Goals(u64);

impl Goals {
    pub const NONE: Self = Self(0);

    /// The goals that follow `first` by the number of each bit.
    #[inline(always)]
    pub const fn from_bits(first: Goal, bits: u64) -> Self {
        Self(bits << first.0)
    }

    /// Just this goal if it is met, and else none.
    #[inline(always)]
    pub const fn when(goal: Goal, is_met: bool) -> Self {
        Self::from_bits(goal, is_met as u64)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn contains(self, goal: Goal) -> bool {
        self.0 >> goal.0 & 1 != 0
    }

    /// Lowest first.
    pub fn iter(self) -> impl Iterator<Item = Goal> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let goal = (rest != 0).then(|| Goal(rest.trailing_zeros() as u8));
            rest &= rest.wrapping_sub(1);
            goal
        })
    }
}

impl From<Goal> for Goals {
    #[inline(always)]
    fn from(goal: Goal) -> Self {
        Self::when(goal, true)
    }
}

impl FromIterator<Goal> for Goals {
    fn from_iter<I: IntoIterator<Item = Goal>>(goals: I) -> Self {
        (goals.into_iter()).fold(Self::NONE, |all, goal| all | goal.into())
    }
}

impl BitOr for Goals {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Goals {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Goals {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Goals {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl Not for Goals {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
