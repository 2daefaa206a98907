//! The nested search of a bitstate search, over cyclic edges.
//!
//! Under strong fairness it offers weakly fair cycles, of which only the strongly fair are kept.

use super::{REPORT_INTERVAL, Search};
use crate::context::Fallible;
use crate::cycles::nested::{self, Colour, Space};
use crate::cycles::{Debt, count_on, unit};
use crate::store::mix;
use crate::{Fairness, Lasso};
use pml_system::Flags;

/// In a level's note, above the counter.
const RED: u32 = 1 << 9;

/// An edge in the product with the fairness counter.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    /// Of the target state.
    hash: u64,
    counter: u32,
    accepting: bool,
}

impl Edge {
    fn note(self) -> u32 {
        self.counter << 1 | u32::from(self.accepting)
    }

    fn hash_in(self, colour: Colour) -> u64 {
        let copy = u64::from(self.counter) * 2 + colour as u64 + 1;
        mix(
            self.hash ^ copy.wrapping_mul(0x9e37_79b9_7f4a_7c15),
            0xe703_7ed1_a0b4_28db,
        )
    }
}

impl Search<'_> {
    /// Searches from the top state, if it has an accepting edge, and says whether that found a lasso.
    pub(super) fn look_for_cycle(&mut self) -> Fallible<bool> {
        const BOTH: Flags = Flags::CYCLIC.union(Flags::ACCEPTING);
        let top = self.trail.top();
        let root = Edge {
            hash: top.hash,
            ..Edge::default()
        };
        let accepts = (0..top.hashes.len()).any(|index| top.label(index).flags().contains(BOTH));
        if !(accepts && self.has_room() && self.filter.insert(root.hash_in(Colour::Blue))) {
            return Ok(false);
        }
        self.trail.push_again(root.note())?;
        nested::search(self)
    }

    fn top_node(&self) -> Edge {
        Edge {
            hash: self.trail.top().hash,
            counter: self.trail.note() >> 1 & !RED,
            accepting: self.trail.note() & 1 != 0,
        }
    }

    fn register_top(&mut self) {
        if self.trail.note() >> 1 & RED == 0 {
            let depth = self.trail.len() as u64 - 1;
            let (hash, slot) = self.slot(self.top_node());
            *slot = [hash, depth];
        }
    }

    fn slot(&mut self, node: Edge) -> (u64, &mut [u64; 2]) {
        let hash = node.hash_in(Colour::Blue);
        let slot = ((hash >> 32) * self.on_stack.len() as u64) >> 32;
        (hash, &mut self.on_stack[slot as usize])
    }

    /// Follows the stack from the level `from`, and keeps it if it is an accepting, fair cycle.
    #[cold]
    fn try_lasso(&mut self, from: usize) -> Fallible<bool> {
        // Unfair cycles may abound, and must not cost more than the search.
        if self.steps_followed > self.outcome.statistics.transitions + REPORT_INTERVAL {
            return Ok(false);
        }
        self.steps_followed += (self.trail.len() - from) as u64;
        let fairness = self.query.cycles.unwrap_or_default();
        let mut debt = None;
        let closed = self.trail.follow_cycle(from, |level, index| {
            let (enabled, movers) = (level.enabled(), level.movers(index));
            let accepting = level.label(index).has(Flags::ACCEPTING);
            let before = debt.unwrap_or(Debt::new(fairness, enabled));
            debt = Some(before.after(fairness, enabled, movers, accepting));
        })?;
        if !(closed && debt.is_some_and(Debt::is_paid)) {
            return Ok(false);
        }
        let mut stem = self.trail.path(0)?;
        let cycle = stem.split_off(stem.len() - (self.trail.len() - from));
        self.outcome.lasso = Some(Lasso {
            stem,
            cycle,
            shortest: false,
        });
        Ok(true)
    }
}

impl Space for Search<'_> {
    fn next_edge(&mut self) -> Fallible<bool> {
        while let Some(index) = self.trail.advance(|_| true)? {
            let (top, node) = (self.trail.top(), self.top_node());
            if !top.label(index).has(Flags::CYCLIC) {
                continue;
            }
            let fair = self.query.cycles != Some(Fairness::None);
            let units = if fair {
                2 * top.shape().process_words
            } else {
                0
            };
            let passed_over = top.enabled() - top.movers(index);
            let accepting = top.label(index).has(Flags::ACCEPTING);
            let (counter, accepting) =
                count_on(node.counter, accepting, units, |i| unit(&passed_over.0, i));
            self.edge = Edge {
                hash: top.hashes[index],
                counter,
                accepting,
            };
            self.register_top();
            return Ok(true);
        }
        Ok(false)
    }

    fn edge_is_accepting(&self) -> bool {
        self.edge.accepting
    }

    fn edge_closes_cycle(&mut self) -> Fallible<bool> {
        let (hash, &mut [stored, depth]) = self.slot(self.edge);
        Ok(hash == stored
            && (depth as usize) < self.trail.len()
            && self.try_lasso(depth as usize)?)
    }

    fn enter(&mut self, colour: Colour) -> Fallible<bool> {
        if !(self.has_room() && self.filter.insert(self.edge.hash_in(colour))) {
            return Ok(false);
        }
        self.trail.restore()?;
        self.register_top();
        let red = if colour == Colour::Red { RED << 1 } else { 0 };
        self.trail.push(self.edge.note() | red)?;
        self.count_expansion().map(|()| true)
    }

    fn leave(&mut self, colour: Colour) {
        self.edge = self.top_node();
        let (hash, slot) = self.slot(self.edge);
        if colour == Colour::Blue && slot[0] == hash {
            *slot = [0, u64::MAX];
        }
        self.trail.pop();
    }
}
