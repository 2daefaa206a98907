//! The nested search of a bitstate search, over cyclic edges.
//!
//! It offers cycles that are weakly fair to the processes, and keeps those that are as fair as was asked.

use super::depth_first::{DepthFirst, REPORT_INTERVAL};
use crate::context::Fallible;
use crate::cycles::nested::{self, Colour, ColouredGraph};
use crate::cycles::{Duties, Obligations, StepSets, count_on, unit};
use crate::store::mix;
use crate::{Fairness, Lasso};
use pml_memory::{Array, Budget};
use pml_system::Flags;

/// In a level's note, above the counter.
const RED: u32 = 1 << 9;

/// An edge in the product with the fairness counter.
#[derive(Clone, Copy, Default)]
struct ProductEdge {
    /// Of the target state.
    hash: u64,
    counter: u32,
    accepting: bool,
}

impl ProductEdge {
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

/// What is kept from one nested search to the next.
pub struct Cycles {
    fairness: Fairness,
    /// The hashes and depths of some blue nodes on the stack, always with the topmost.
    on_stack: Array<[u64; 2]>,
    /// Spent on checking cycles.
    steps_followed: u64,
}

impl Cycles {
    pub fn new(budget: &Budget, fairness: Fairness, slots: usize) -> Fallible<Cycles> {
        Ok(Cycles {
            fairness,
            on_stack: Array::zeroed(budget, slots)?,
            steps_followed: 0,
        })
    }

    /// Searches from the top state, if it has an accepting edge, and says whether that found a lasso.
    pub fn search_from_top(&mut self, dfs: &mut DepthFirst) -> Fallible<bool> {
        const BOTH: Flags = Flags::CYCLIC.union(Flags::ACCEPTING);
        let top = dfs.stack.top();
        let root = ProductEdge {
            hash: top.hash,
            ..ProductEdge::default()
        };
        let accepts = (0..top.hashes.len()).any(|index| top.label(index).flags().contains(BOTH));
        if !(accepts && dfs.has_room() && dfs.filter.insert(root.hash_in(Colour::Blue))) {
            return Ok(false);
        }
        dfs.stack.push_again(root.note())?;
        nested::search(&mut Product {
            dfs,
            cycles: self,
            edge: ProductEdge::default(),
        })
    }
}

/// The system times the fairness counter.
struct Product<'s, 'a> {
    dfs: &'s mut DepthFirst<'a>,
    cycles: &'s mut Cycles,
    edge: ProductEdge,
}

impl Product<'_, '_> {
    fn top_node(&self) -> ProductEdge {
        ProductEdge {
            hash: self.dfs.stack.top().hash,
            counter: self.dfs.stack.note() >> 1 & !RED,
            accepting: self.dfs.stack.note() & 1 != 0,
        }
    }

    fn register_top(&mut self) {
        if self.dfs.stack.note() >> 1 & RED == 0 {
            let depth = self.dfs.stack.len() as u64 - 1;
            let (hash, slot) = self.slot(self.top_node());
            *slot = [hash, depth];
        }
    }

    fn slot(&mut self, node: ProductEdge) -> (u64, &mut [u64; 2]) {
        let hash = node.hash_in(Colour::Blue);
        let slot = ((hash >> 32) * self.cycles.on_stack.len() as u64) >> 32;
        (hash, &mut self.cycles.on_stack[slot as usize])
    }

    /// Follows the stack from the level `from`, and keeps it if it is an accepting, fair cycle.
    #[cold]
    fn try_lasso(&mut self, from: usize) -> Fallible<bool> {
        // Unfair cycles may abound, and must not cost more than the search.
        if self.cycles.steps_followed > self.dfs.outcome.statistics.transitions + REPORT_INTERVAL {
            return Ok(false);
        }
        self.cycles.steps_followed += (self.dfs.stack.len() - from) as u64;
        let duties = Duties::new(self.dfs.context, self.cycles.fairness);
        let (mut step, mut obligations) = (StepSets::new(&duties), None);
        let closed = self.dfs.stack.follow_cycle(from, |level, index| {
            level.read_sets(index, &mut step);
            let accepting = level.label(index).has(Flags::ACCEPTING);
            (obligations.get_or_insert_with(|| Obligations::new(&duties, &step.enabled)))
                .take(&duties, &step, accepting);
        })?;
        if !(closed && obligations.is_some_and(|it| it.are_met())) {
            return Ok(false);
        }
        let mut stem = self.dfs.stack.path(0)?;
        let cycle = stem.split_off(stem.len() - (self.dfs.stack.len() - from));
        self.dfs.outcome.lasso = Some(Lasso {
            stem,
            cycle,
            shortest: false,
        });
        Ok(true)
    }
}

impl ColouredGraph for Product<'_, '_> {
    fn next_edge(&mut self) -> Fallible<bool> {
        while let Some(index) = self.dfs.stack.advance(|_| true)? {
            let (top, node) = (self.dfs.stack.top(), self.top_node());
            if !top.label(index).has(Flags::CYCLIC) {
                continue;
            }
            let fair = self.cycles.fairness != Fairness::None;
            let passed_over = top.enabled() - top.movers(index);
            let units = if fair {
                2 * top.shape().process_words.min(passed_over.0.len())
            } else {
                0
            };
            let accepting = top.label(index).has(Flags::ACCEPTING);
            let (counter, accepting) =
                count_on(node.counter, accepting, units, |i| unit(&passed_over.0, i));
            self.edge = ProductEdge {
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
            && (depth as usize) < self.dfs.stack.len()
            && self.try_lasso(depth as usize)?)
    }

    fn enter(&mut self, colour: Colour) -> Fallible<bool> {
        if !(self.dfs.has_room() && self.dfs.filter.insert(self.edge.hash_in(colour))) {
            return Ok(false);
        }
        self.dfs.stack.restore()?;
        self.register_top();
        let red = if colour == Colour::Red { RED << 1 } else { 0 };
        self.dfs.stack.push(self.edge.note() | red)?;
        self.dfs.count_expansion().map(|()| true)
    }

    fn leave(&mut self, colour: Colour) {
        self.edge = self.top_node();
        let (hash, slot) = self.slot(self.edge);
        if colour == Colour::Blue && slot[0] == hash {
            *slot = [0, u64::MAX];
        }
        self.dfs.stack.pop();
    }
}
