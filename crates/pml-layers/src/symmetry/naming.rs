//! Follows a path of the quotient, and keeps the swaps that make each state of it a real one.

use super::{Quotient, Symmetry, canonical::Sorter};
use pml_system::{Pid, System};

pub struct Naming<'s> {
    pub symmetry: &'s Symmetry,
    sorter: Sorter<'s>,
    /// From the path's present state to the real one.
    swaps: Vec<u8>,
}

impl<'s> Naming<'s> {
    pub fn new(quotient: &'s Quotient<impl System>) -> Self {
        Self {
            symmetry: quotient.symmetry,
            sorter: quotient.sorter(),
            swaps: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        self.swaps.clear();
    }

    /// Of the present state, or of one that the model reaches from it.
    pub fn real_state(&self, state: &[u64]) -> Vec<u64> {
        let mut real = state.to_vec();
        self.symmetry.rename(&self.swaps, &mut real);
        real
    }

    pub fn real_pid(&self, pid: Pid) -> Pid {
        let swaps = self
            .swaps
            .iter()
            .map(|&it| self.symmetry.swaps[usize::from(it)].pids);
        swaps.fold(pid, |pid, (a, b)| match pid {
            _ if pid == a => b,
            _ if pid == b => a,
            _ => pid,
        })
    }

    /// Goes on from `source` to a successor below the quotient, which it sorts as the quotient does.
    pub fn advance(&mut self, source: &[u64], successor: &mut [u64]) {
        let real = self.real_state(successor);
        self.sorter.leave(source);
        self.sorter.sort(successor);
        self.swaps
            .splice(..0, self.sorter.swaps.iter().rev().copied());

        // The fewest swaps that rename the processes alike nearly always rename the state alike.
        let mut order: Vec<_> = (0..self.symmetry.members.len() as u8).collect();
        for first in self
            .swaps
            .iter()
            .map(|&it| self.symmetry.firsts[usize::from(it)])
        {
            order.swap(first, first + 1);
        }
        let all = std::mem::take(&mut self.swaps);
        self.symmetry.swaps_for(&order, &mut self.swaps);
        if self.real_state(successor) != real {
            self.swaps = all;
        }
    }
}
