//! Depth-first search that remembers a few bits for each state (Holzmann 1988).
//!
//! It may take a new state for an old one, so it can miss things. Invariant: what it reports is
//! real, since paths come from the stack and a cycle is followed again before it is believed.
//!
//! A nested search over cyclic edges starts from each state with an accepting one. Under strong
//! fairness it offers weakly fair cycles, of which only the strongly fair are kept.

mod filter;
mod frames;
mod trail;

use crate::context::{Context, Fallible, each_goal};
use crate::cycles::nested::{self, Colour, Space};
use crate::cycles::{Debt, Processes, count_on};
use crate::memory::Array;
use crate::probe::Prober;
use crate::shorten::shorten;
use crate::store::mix;
use crate::{End, Fairness, Goals, Lasso, Outcome, Query, flag};
use filter::Filter;
use trail::Trail;

/// One part in this many of the memory is the stack.
const STACK_SHARE: usize = 16;
const REPORT_INTERVAL: u64 = 1 << 14;
/// Probes judge strong fairness exactly, so they get the share due to a search of this size.
const STRONG_PROBES: u64 = 4_000_000;

pub fn search(context: Context, query: &Query, seed: u64) -> Outcome {
    let mut outcome = Outcome::empty(End::Answered);
    match run(context, query, seed, &mut outcome) {
        Ok(end) | Err(end) => outcome.end = end,
    }
    shorten(context, query, &mut outcome);
    outcome.witnesses.sort_by_key(|witness| witness.goal);
    outcome
}

fn run(context: Context, query: &Query, seed: u64, outcome: &mut Outcome) -> Fallible<End> {
    if query.cycles == Some(Fairness::Strong) {
        let query = Query {
            wanted: 0,
            ..*query
        };
        if let Some(found) = Prober::default().keep_up(context, &query, STRONG_PROBES)? {
            *outcome = found;
            return Ok(End::Answered);
        }
    }
    let budget = context.budget;
    let stack_bytes = budget.available() / STACK_SHARE;
    let slots = query
        .cycles
        .map_or(0, |_| (stack_bytes / 128).clamp(1, 1 << 14));
    let trail = Trail::new(
        context,
        seed,
        stack_bytes.min(1 << 30),
        query.cycles.is_some(),
    )?;
    let on_stack = Array::zeroed(budget, slots)?;
    let filter = Filter::new(budget, budget.available())?;
    outcome.statistics.bytes = budget.used();
    let mut search = Search {
        context,
        query,
        outcome,
        trail,
        filter,
        on_stack,
        edge: Edge::default(),
        met: 0,
        witnesses: [0; 64],
        cut_off: 0,
        next_report: 0,
        steps_followed: 0,
    };
    search.explore()
}

/// An edge in the product with the fairness counter.
#[derive(Clone, Copy, Default)]
struct Edge {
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

struct Search<'a> {
    context: Context<'a>,
    query: &'a Query,
    outcome: &'a mut Outcome,
    trail: Trail<'a>,
    filter: Filter,
    /// The hashes and depths of some blue nodes on the stack, always with the topmost.
    on_stack: Array<[u64; 2]>,
    edge: Edge,
    met: Goals,
    witnesses: [usize; 64],
    /// The times that the stack was too short.
    cut_off: u64,
    next_report: u64,
    /// Spent on checking cycles.
    steps_followed: u64,
}

impl Search<'_> {
    fn explore(&mut self) -> Fallible<End> {
        self.filter.insert(self.trail.top().hash);
        if self.visit()? {
            return Ok(End::Answered);
        }
        while self.trail.len() > 0 {
            let Some(index) = self.trail.advance()? else {
                self.trail.pop();
                continue;
            };
            if self.has_room() && self.filter.insert(self.trail.top().hashes[index]) {
                self.trail.push(0)?;
                if self.visit()? {
                    return Ok(End::Answered);
                }
            }
        }
        let coverage = self.filter.coverage(self.cut_off);
        Ok(End::Lossy { coverage })
    }

    #[inline(always)]
    fn has_room(&mut self) -> bool {
        self.cut_off += u64::from(self.trail.is_full());
        !self.trail.is_full()
    }

    /// Handles a new state on top of the stack, and returns whether the query is answered.
    #[inline(always)]
    fn visit(&mut self) -> Fallible<bool> {
        for &hash in &self.trail.top().hashes {
            self.filter.prefetch(hash);
        }
        self.outcome.statistics.states += 1;
        let goals = self.trail.top().goals & !self.met;
        if goals != 0 && self.witness(goals)? {
            return Ok(true);
        }
        self.count_expansion()?;
        Ok(self.query.cycles.is_some() && self.look_for_cycle()?)
    }

    #[inline(always)]
    fn count_expansion(&mut self) -> Fallible<()> {
        let statistics = &mut self.outcome.statistics;
        statistics.transitions += self.trail.top().hashes.len() as u64;
        statistics.depth = statistics.depth.max(self.trail.len() as u64 - 1);
        if statistics.transitions >= self.next_report {
            self.next_report = statistics.transitions + REPORT_INTERVAL;
            (self.context.settings.progress)(statistics);
        }
        if statistics.transitions > self.context.settings.max_transitions {
            return Err(End::OutOfTransitions);
        }
        self.context.check_stop()
    }

    #[cold]
    fn witness(&mut self, goals: Goals) -> Fallible<bool> {
        let path = self.trail.path(0)?;
        for goal in each_goal(goals) {
            self.outcome.witnesses.push(crate::Witness {
                goal,
                path: path.clone(),
                shortest: false,
            });
            self.witnesses[goal as usize] += 1;
            self.met |=
                Goals::from(self.witnesses[goal as usize] >= self.query.witnesses_per_goal) << goal;
        }
        Ok(self.query.wanted != 0 && self.query.wanted & !self.met == 0)
    }

    fn look_for_cycle(&mut self) -> Fallible<bool> {
        const BOTH: u64 = flag::CYCLIC | flag::ACCEPTING;
        let top = self.trail.top();
        let root = Edge {
            hash: top.hash,
            ..Edge::default()
        };
        let accepts = (0..top.hashes.len()).any(|index| self.trail.label(index)[0] & BOTH == BOTH);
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
        let closed = self.trail.follow_cycle(from, |enabled, label| {
            let (movers, accepting) = (
                Processes::from_words(&label[1..]),
                label[0] & flag::ACCEPTING != 0,
            );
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

/// In a level's note, above the counter.
const RED: u32 = 1 << 9;

impl Space for Search<'_> {
    fn next_edge(&mut self) -> Fallible<bool> {
        while let Some(index) = self.trail.advance()? {
            let (top, label, node) = (self.trail.top(), self.trail.label(index), self.top_node());
            if label[0] & flag::CYCLIC == 0 {
                continue;
            }
            let fair = self.query.cycles != Some(Fairness::None);
            let units = if fair { 2 * (label.len() - 1) } else { 0 };
            let passed_over = top.enabled - Processes::from_words(&label[1..]);
            let accepting = label[0] & flag::ACCEPTING != 0;
            let (counter, accepting) =
                count_on(node.counter, accepting, units, |i| passed_over.unit(i));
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

impl Search<'_> {
    fn register_top(&mut self) {
        if self.trail.note() >> 1 & RED == 0 {
            let depth = self.trail.len() as u64 - 1;
            let (hash, slot) = self.slot(self.top_node());
            *slot = [hash, depth];
        }
    }
}
