//! Processes, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pid(pub u8);

impl Pid {
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// Which cycles count as runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fairness {
    #[default]
    None,
    /// Each process moves in the cycle, or is not enabled in one of its states.
    Weak,
    /// Each process moves in the cycle, or is enabled in none of its states.
    Strong,
    /// The same of each statement of each process. To a search this is `Strong`, and the statements
    /// are [tasks](crate::Tasks).
    Statements,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Processes(pub [u64; 4]);

impl Processes {
    /// The words that are left out are empty.
    #[inline(always)]
    pub fn from_words(words: &[u64]) -> Self {
        Self(std::array::from_fn(|i| words.get(i).copied().unwrap_or(0)))
    }

    #[inline(always)]
    pub fn insert(&mut self, pid: Pid) {
        self.0[pid.index() / 64] |= 1 << (pid.0 % 64);
    }

    #[inline(always)]
    pub fn contains(self, pid: Pid) -> bool {
        self.0[pid.index() / 64] >> (pid.0 % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Lowest first.
    pub fn iter(self) -> impl Iterator<Item = Pid> {
        (0..=u8::MAX)
            .map(Pid)
            .filter(move |&pid| self.contains(pid))
    }

    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|i| operation(self.0[i], other.0[i])))
    }
}

impl FromIterator<Pid> for Processes {
    fn from_iter<I: IntoIterator<Item = Pid>>(pids: I) -> Self {
        let mut set = Self::default();
        pids.into_iter().for_each(|pid| set.insert(pid));
        set
    }
}

impl BitOr for Processes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitAnd for Processes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub for Processes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}
