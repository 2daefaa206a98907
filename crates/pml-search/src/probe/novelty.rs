//! How new a state is, beside those seen before it (Lipovetzky and Geffner 2012).
//!
//! An *atom* is a byte of a state with its value. A step is new if it makes an atom true beside
//! another that this has seldom been seen with. Counts are kept by hash, so a collision only makes a
//! state look older.

use crate::context::Fallible;
use crate::store::hash;
use pml_memory::{Array, Budget};

/// The counts of pairs take this part of the memory, within these bounds.
const MEMORY_SHARE: usize = 64;
const FEWEST_PAIRS: usize = 1 << 12;
const MOST_PAIRS: usize = 1 << 21;
const PAIRS_PER_ATOM: usize = 32;
/// Of a wide state, only so many of the rarest atoms are paired.
const MOST_PAIRED: usize = 128;
/// To find and count an atom takes as long as so many pairs.
const WORK_OF_ATOM: usize = 4;

/// The less, the newer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    /// How often the step's rarest pair had been seen.
    pair: u8,
    /// Four for each doubling of the count of the state's rarest atom, which keeps a search where few
    /// states have got to, and a toll for each byte that is not as it was at the start.
    atoms: u32,
}

pub struct Novelty {
    pairs: Array<u8>,
    atoms: Array<u32>,
    toll: u32,
    /// Of the state at hand, by hash: those that differ from the initial state, and from its parent.
    held: Vec<u32>,
    changed: Vec<u32>,
    /// In pairs.
    pub work: u64,
}

impl Novelty {
    pub fn new(budget: &Budget, toll: u32) -> Fallible<Self> {
        let pairs = 1 << ((budget.limit() / MEMORY_SHARE).clamp(FEWEST_PAIRS, MOST_PAIRS)).ilog2();
        Ok(Self {
            pairs: Array::zeroed(budget, pairs)?,
            atoms: Array::zeroed(budget, pairs / PAIRS_PER_ATOM)?,
            toll,
            held: Vec::new(),
            changed: Vec::new(),
            work: 0,
        })
    }

    /// Counts a state that has not been seen.
    pub fn see(&mut self, state: &[u64], parent: &[u64], initial: &[u64]) -> Age {
        let (pairs, atoms) = (&mut self.pairs[..], &mut self.atoms[..]);
        let (pair_mask, atom_mask) = (pairs.len() - 1, atoms.len() - 1);
        let (mut rarest_pair, mut rarest_atom) = (u8::MAX, u32::MAX);
        differences(state, initial, &mut self.held);
        differences(state, parent, &mut self.changed);
        for &atom in &self.held {
            let count = &mut atoms[atom as usize & atom_mask];
            *count = count.saturating_add(1);
            rarest_atom = rarest_atom.min(*count);
        }
        let tolls = self.toll * self.held.len() as u32;
        for list in [&mut self.held, &mut self.changed] {
            self.work += (WORK_OF_ATOM * list.len()) as u64;
            if list.len() > MOST_PAIRED {
                list.select_nth_unstable_by_key(MOST_PAIRED, |&it| atoms[it as usize & atom_mask]);
                list.truncate(MOST_PAIRED);
            }
        }
        for &changed in &self.changed {
            for &held in &self.held {
                let count = &mut pairs[changed.wrapping_add(held) as usize & pair_mask];
                rarest_pair = rarest_pair.min(*count);
                *count = count.saturating_add(1);
            }
        }
        self.work += (self.changed.len() * self.held.len()) as u64;
        Age {
            pair: rarest_pair,
            atoms: u128::from(rarest_atom).pow(4).ilog2() + tolls,
        }
    }
}

/// The atoms of `state` that `other` lacks.
fn differences(state: &[u64], other: &[u64], atoms: &mut Vec<u32>) {
    atoms.clear();
    for ((&word, &theirs), number) in state.iter().zip(other).zip(0_u64..) {
        let mut differing = word ^ theirs;
        while differing != 0 {
            let shift = differing.trailing_zeros() & !7;
            differing &= !(0xff << shift);
            let atom = (number << 6 | u64::from(shift)) << 8 | word >> shift & 0xff;
            atoms.push((hash(std::iter::once(atom)) >> 32) as u32);
        }
    }
}
