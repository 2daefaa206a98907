//! What a swap of two processes does to the values of each holder.

use crate::code::{Dimension, Holder, Op, Term};
use pml_system::Pid;

/// A permutation of numbers that is its own inverse. Each later kind outranks the earlier as a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    Same,
    /// Exchanges two numbers, the lesser of which is first.
    Values(i32, i32),
    /// Exchanges two bits of every number.
    Bits(i32, i32),
    /// Exchanges the ids of the channels that change places.
    Channels,
}

impl Map {
    pub fn values(a: i32, b: i32) -> Self {
        match a == b {
            true => Map::Same,
            false => Map::Values(a.min(b), a.max(b)),
        }
    }

    /// The map of a number that is greater by `offset`. `Same` if there is none.
    pub fn shifted(self, offset: i32) -> Self {
        match self {
            Map::Values(a, b) => Map::values(a.wrapping_add(offset), b.wrapping_add(offset)),
            _ => Map::Same,
        }
    }

    /// The map of a set with such elements. `Same` if there is none.
    pub fn of_sets(self) -> Self {
        match self {
            Map::Values(a @ 0..=30, b @ 0..=30) => Map::Bits(a, b),
            _ => Map::Same,
        }
    }

    /// The map of the elements of such a set. `Same` if it is none.
    pub fn of_elements(self) -> Self {
        match self {
            Map::Bits(a, b) => Map::Values(a, b),
            _ => Map::Same,
        }
    }

    /// The other, only if that outranks this one.
    pub fn or(self, other: Self) -> Self {
        let rank = |map| match map {
            Map::Same => 0,
            Map::Values(..) => 1,
            Map::Bits(..) => 2,
            Map::Channels => 3,
        };
        if rank(other) > rank(self) {
            other
        } else {
            self
        }
    }
}

pub struct Renaming {
    /// The older is first.
    pub pids: (Pid, Pid),
    /// For each holder.
    pub maps: Vec<Map>,
    /// The ids of the channels that change places.
    pub channels: Vec<(i32, i32)>,
}

impl Renaming {
    pub fn nothing(holders: usize) -> Self {
        Self {
            pids: (Pid(0), Pid(0)),
            maps: vec![Map::Same; holders],
            channels: Vec::new(),
        }
    }

    pub fn of(&self, holder: Holder) -> Map {
        self.maps[holder.index()]
    }

    pub fn pid(&self, pid: Pid) -> Pid {
        Pid(self.apply(self.of(Holder::PIDS), pid.0.into()) as u8)
    }

    /// The numbers that it exchanges, unless it exchanges bits.
    pub fn pairs(&self, map: Map) -> impl Iterator<Item = (i32, i32)> {
        let (pair, channels) = match map {
            Map::Values(a, b) => (Some((a, b)), &[][..]),
            Map::Channels => (None, &self.channels[..]),
            Map::Same | Map::Bits(..) => (None, &[][..]),
        };
        pair.into_iter().chain(channels.iter().copied())
    }

    pub fn apply(&self, map: Map, value: i32) -> i32 {
        if let Map::Bits(a, b) = map {
            return value ^ (((value >> a ^ value >> b) & 1) * (1 << a | 1 << b));
        }
        let pair = self.pairs(map).find(|&(a, b)| value == a || value == b);
        pair.map_or(value, |(a, b)| a ^ b ^ value)
    }

    /// Whether it keeps the indices of a dimension among them.
    pub fn keeps(&self, dimension: &Dimension) -> bool {
        let is_index = |value| (0..dimension.length as i32).contains(&value);
        match self.of(dimension.holder) {
            Map::Same => true,
            Map::Values(a, b) => is_index(a) == is_index(b),
            Map::Bits(..) | Map::Channels => false,
        }
    }

    pub fn moves_elements(&self, dimensions: &[Dimension]) -> bool {
        (dimensions.iter()).any(|it| self.of(it.holder) != Map::Same)
    }

    /// Where an element of an array goes, if the renaming [keeps](Renaming::keeps) its dimensions.
    pub fn element(&self, dimensions: &[Dimension], element: u32) -> u32 {
        let (mut image, mut stride) = (0, 1);
        for dimension in dimensions.iter().rev() {
            let index = element / stride % dimension.length;
            image += stride * self.apply(self.of(dimension.holder), index as i32) as u32;
            stride *= dimension.length;
        }
        image
    }

    /// The map that the variables in a term suggest for its value. So do the constants in which it
    /// differs from its twin, which is the same expression in the other process.
    pub fn suggested(&self, term: &Term, twin: Option<&Term>) -> Map {
        let twin = twin.filter(|it| is_alike(term, it));
        let of = |at: usize| self.suggested(&term.operands[at], twin.map(|it| &it.operands[at]));
        match term.op {
            Op::Constant(value) => Map::values(value, twin.and_then(Term::value).unwrap_or(value)),
            Op::Variable(_) => self.of(term.holder),
            Op::Remote(_) => of(1),
            Op::Conditional => of(1).or(of(2)),
            _ if let Some((_, offset)) = term.shifted() => of(0).shifted(offset),
            _ if term.singleton().is_some() => of(1).of_sets(),
            op if op.is_bitwise() => (0..term.operands.len()).fold(Map::Same, |all, at| {
                all.or(match of(at) {
                    Map::Values(a, b) if term.operands[at].value().is_some() => of_masks(a, b),
                    map @ Map::Bits(..) => map,
                    _ => Map::Same,
                })
            }),
            _ => Map::Same,
        }
    }
}

/// Whether they differ at most in a constant, or in their operands.
pub fn is_alike(a: &Term, b: &Term) -> bool {
    (a.op == b.op || (a.value().is_some() && b.value().is_some()))
        && a.operands.len() == b.operands.len()
}

/// The exchange of two bits that makes one mask of the other.
fn of_masks(a: i32, b: i32) -> Map {
    let bit = |mask: i32| mask.trailing_zeros() as i32;
    match (a & !b).count_ones() == 1 && (b & !a).count_ones() == 1 {
        true => Map::values(bit(a & !b), bit(b & !a)).of_sets(),
        false => Map::Same,
    }
}
