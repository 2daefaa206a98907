//! What swapping two processes does to a state.

use pml_system::{Expander, Expansion, Pid, Slot, System, bytes_mut};
use std::ops::Range;

/// A start that takes more steps than this is not followed.
const LONGEST_START: usize = 4096;

/// Exchanges two processes, and is its own inverse.
#[derive(Clone, Debug)]
pub struct Swap {
    pub pids: (Pid, Pid),
    /// These change places.
    pub slots: Vec<(Slot, Slot)>,
    /// For each [`Sort`].
    pub values: Vec<Exchange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    Values(Vec<(i32, i32)>),
    Bits(u8, u8),
}

/// A kind of value that names processes, such as an id or a set of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort(pub usize);

/// A slot whose value swaps may change. Slots that change places have the same sorts.
#[derive(Clone, Debug)]
pub struct Reference {
    pub slot: Slot,
    pub selector: Option<Slot>,
    /// For each value of the selector, or else just one.
    pub sorts: Vec<Option<Sort>>,
}

/// Swaps apply only where the slot has an allowed value. Once all conditions hold, they do until a
/// state that nobody leaves.
#[derive(Clone, Debug)]
pub struct Condition {
    pub slot: Slot,
    pub allowed: Vec<bool>,
}

/// Processes are removed youngest first, and all bytes of one that is gone are zero.
#[derive(Clone, Debug)]
pub struct Life {
    pub pid: Pid,
    pub counter: Slot,
    /// If it is as good as gone once it has finished: its bytes then, from the counter on.
    pub finished: Option<Vec<u8>>,
}

pub struct Symmetry {
    pub(super) swaps: Vec<Swap>,
    pub(super) references: Vec<Reference>,
    conditions: Vec<Condition>,
    lives: Vec<Life>,
    /// Group by group. A process's *number* is its place here.
    pub(super) members: Vec<Pid>,
    pub(super) groups: Vec<Range<usize>>,
    /// For each swap, the number of its first process.
    pub(super) firsts: Vec<usize>,
    moves: Vec<Moves>,
}

/// The offsets of the runs of 1, 2, 4 and 8 bytes that change places.
#[derive(Default)]
struct Moves([Vec<(usize, usize)>; 4]);

impl Exchange {
    #[inline]
    fn apply(&self, value: i32) -> i32 {
        match *self {
            Exchange::Bits(a, b) => value ^ (((value >> a ^ value >> b) & 1) * (1 << a | 1 << b)),
            Exchange::Values(ref pairs) => {
                let pair = pairs.iter().find(|&&(a, b)| value == a || value == b);
                pair.map_or(value, |(a, b)| a ^ b ^ value)
            }
        }
    }
}

impl Reference {
    #[inline]
    pub(super) fn sort(&self, state: &[u64]) -> Option<Sort> {
        *(self.sorts).get(self.selector.map_or(0, |it| it.read(state) as usize))?
    }
}

impl Moves {
    fn new(slots: &[(Slot, Slot)]) -> Self {
        let bytes = |&(a, b): &(Slot, Slot)| {
            let (low, high) = (
                a.offset.min(b.offset) as usize,
                a.offset.max(b.offset) as usize,
            );
            (0..a.width.bytes() as usize).map(move |it| (low + it, high + it))
        };
        let (mut pairs, mut moves): (Vec<_>, _) =
            (slots.iter().flat_map(bytes).collect(), Self::default());
        pairs.sort_unstable();
        for mut run in pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b) {
            while !run.is_empty() {
                let size = run.len().min(8).ilog2() as usize;
                moves.0[size].push(run[0]);
                run = &run[1 << size..];
            }
        }
        moves
    }

    #[inline(always)]
    fn exchange<const N: usize>(&self, bytes: &mut [u8]) {
        for &(low, high) in &self.0[N.ilog2() as usize] {
            let (before, after) = bytes.split_at_mut(high);
            before[low..low + N].swap_with_slice(&mut after[..N]);
        }
    }
}

impl Symmetry {
    /// The swaps of a group are consecutive, and each begins with the process that the last ended with.
    /// `lives` are in order of pid, up to the youngest.
    pub fn new(
        swaps: Vec<Swap>,
        references: Vec<Reference>,
        conditions: Vec<Condition>,
        lives: Vec<Life>,
    ) -> Self {
        let (mut members, mut groups, mut firsts) = (Vec::new(), Vec::new(), Vec::new());
        for chain in swaps.chunk_by(|a, b| a.pids.1 == b.pids.0) {
            let start = members.len();
            members.push(chain[0].pids.0);
            members.extend(chain.iter().map(|it| it.pids.1));
            groups.push(start..members.len());
            firsts.extend(start..members.len() - 1);
        }
        Self {
            moves: swaps.iter().map(|it| Moves::new(&it.slots)).collect(),
            swaps,
            references,
            conditions,
            lives,
            members,
            groups,
            firsts,
        }
    }

    pub fn groups(&self) -> Vec<Vec<Pid>> {
        (self.groups.iter())
            .map(|it| self.members[it.clone()].to_vec())
            .collect()
    }

    pub(crate) fn swaps(&self) -> &[Swap] {
        &self.swaps
    }

    #[inline]
    pub(crate) fn applies_to(&self, state: &[u64]) -> bool {
        (self.conditions.iter())
            .all(|it| it.allowed.get(it.slot.read(state) as usize) == Some(&true))
    }

    /// Makes these swaps in turn, and removes those who have finished, if the symmetry applies.
    pub(crate) fn rename(&self, swaps: &[u8], state: &mut [u64]) {
        if self.applies_to(state) {
            self.bring_back(state);
            self.apply(swaps, state);
            self.remove_finished(state);
        }
    }

    #[inline]
    pub(super) fn apply(&self, swaps: &[u8], state: &mut [u64]) {
        if swaps.is_empty() {
            return;
        }
        for reference in &self.references {
            if let Some(Sort(sort)) = reference.sort(state) {
                let rename =
                    |value, &swap: &u8| self.swaps[usize::from(swap)].values[sort].apply(value);
                let value = swaps.iter().fold(reference.slot.read(state), rename);
                reference.slot.write(state, value);
            }
        }
        let bytes = bytes_mut(state);
        for moves in swaps.iter().map(|&it| &self.moves[usize::from(it)]) {
            moves.exchange::<1>(bytes);
            moves.exchange::<2>(bytes);
            moves.exchange::<4>(bytes);
            moves.exchange::<8>(bytes);
        }
    }

    /// Gives one form to those who have finished and those who are gone.
    #[inline]
    pub(super) fn bring_back(&self, state: &mut [u64]) {
        for life in &self.lives {
            if let Some(finished) = &life.finished
                && [0, life.counter.width.read(finished)].contains(&life.counter.read(state))
            {
                bytes_mut(state)[life.counter.offset as usize..][..finished.len()]
                    .copy_from_slice(finished);
            }
        }
    }

    #[inline]
    pub(super) fn remove_finished(&self, state: &mut [u64]) {
        for life in self.lives.iter().rev() {
            match (life.counter.read(state), &life.finished) {
                (0, _) => {}
                (counter, Some(finished)) if counter == life.counter.width.read(finished) => {
                    bytes_mut(state)[life.counter.offset as usize..][..finished.len()].fill(0)
                }
                _ => break,
            }
        }
    }

    /// Removes those who have finished, as the quotient does, and gives their pids in that order.
    pub fn settle(&self, state: &mut [u64]) -> Vec<Pid> {
        let mut lives: Vec<_> = self
            .lives
            .iter()
            .filter(|it| it.counter.read(state) != 0)
            .collect();
        self.rename(&[], state);
        lives.retain(|it| it.counter.read(state) == 0);
        lives.iter().rev().map(|it| it.pid).collect()
    }

    /// If the system has no choice until the symmetry applies, and every swap keeps that state, the
    /// states before it.
    pub fn symmetric_start(&self, system: &impl System) -> Option<Vec<Vec<u64>>> {
        let (mut state, mut steps) = (system.initial().to_vec(), Expansion::new(system.shape()));
        let (mut expander, mut opening) = (system.expander(), Vec::new());
        for _ in 0..LONGEST_START {
            if self.applies_to(&state) {
                self.settle(&mut state);
                let is_kept = (0..self.swaps.len()).all(|swap| {
                    let mut image = state.clone();
                    self.rename(&[swap as u8], &mut image);
                    image == state
                });
                return is_kept.then_some(opening);
            } else if expander.expand(&state, &mut steps).is_err() || steps.successors.len() != 1 {
                break;
            }
            opening.push(state.clone());
            state.copy_from_slice(system.shape().state(steps.successors.get(0)));
        }
        None
    }

    /// The swaps that bring each member to its place in `order`, which has their numbers.
    pub(super) fn swaps_for(&self, order: &[u8], swaps: &mut Vec<u8>) {
        swaps.clear();
        for (group, places) in self.groups.iter().enumerate() {
            for place in places.clone() {
                // Those before it are in place, and the others are still in their old order.
                let passed = order[place + 1..places.end]
                    .iter()
                    .filter(|&&it| it < order[place]);
                swaps.extend(
                    (place..place + passed.count())
                        .rev()
                        .map(|it| (it - group) as u8),
                );
            }
        }
    }
}
