//! Depth-first search that remembers a few bits for each state (Holzmann 1988).
//!
//! It may take a new state for an old one, so it can miss things. Invariant: what it reports is
//! real, since paths come from the stack and a cycle is followed again before it is believed.
//!
//! Two stacks take turns, so that one's successors are fetched from memory while the other works.
//! When one is spent, it takes over the lower half of the other.

mod cycles;
mod filter;
mod frames;
mod trail;

use crate::context::{Context, Fallible};
use crate::probe::{Prober, Sightings};
use crate::shorten::shorten;
use crate::{End, Fairness, Outcome, Query};
use cycles::Edge;
use filter::Filter;
use pml_memory::Array;
use pml_system::{Goal, Goals};
use trail::Trail;

/// One part in this many of the memory is for the stacks.
const STACK_SHARE: usize = 32;
/// One part in this many of the time may go to sharing the work between the stacks.
const RELIEF_SHARE: u64 = 4;
const REPORT_INTERVAL: u64 = 1 << 14;
/// Probes judge strong fairness exactly, so they get the share due to a search of this size.
const STRONG_PROBES: u64 = 4_000_000;

pub fn search(context: Context, query: &Query, seed: u64) -> Outcome {
    let mut outcome = Outcome::empty(End::Answered);
    match run(context, query, seed, &mut outcome) {
        Ok(end) | Err(end) => outcome.end = end,
    }
    if let Err(end) = shorten(context, query, &mut outcome) {
        outcome.end.revise(end);
    }
    outcome.witnesses.sort_by_key(|witness| witness.goal);
    outcome
}

fn run(context: Context, query: &Query, seed: u64, outcome: &mut Outcome) -> Fallible<End> {
    if query.cycles == Some(Fairness::Strong) {
        let query = Query {
            wanted: Goals::NONE,
            ..*query
        };
        if let Some(found) =
            Prober::default().keep_up(context, &query, STRONG_PROBES, &mut Sightings::default())?
        {
            *outcome = found;
            return Ok(End::Answered);
        }
    }
    let budget = context.budget();
    let stack_bytes = budget.available() / STACK_SHARE;
    let slots = query
        .cycles
        .map_or(0, |_| (stack_bytes / 128).clamp(1, 1 << 14));
    let bytes = (stack_bytes / 2).min(1 << 30);
    let new_trail = || Trail::new(context, seed, bytes, query.cycles.is_some()).map(Box::new);
    let (trail, waiting) = (new_trail()?, new_trail()?);
    let on_stack = Array::zeroed(budget, slots)?;
    let buffers = (2 * trail.buffer_bytes()).min(budget.available() / 2);
    let filter = Filter::new(budget, budget.available() - buffers)?;
    outcome.statistics.bytes = budget.used();
    let mut search = Search {
        context,
        query,
        outcome,
        trail,
        waiting,
        next_relief: 0,
        filter,
        on_stack,
        edge: Edge::default(),
        met: Goals::NONE,
        witnesses: [0; Goal::LIMIT],
        cut_off: 0,
        next_report: 0,
        steps_followed: 0,
    };
    search.explore()
}

struct Search<'a> {
    context: Context<'a>,
    query: &'a Query,
    outcome: &'a mut Outcome,
    trail: Box<Trail<'a>>,
    waiting: Box<Trail<'a>>,
    /// The number of states from which one trail may next relieve the other.
    next_relief: u64,
    filter: Filter,
    /// The hashes and depths of some blue nodes on the stack, always with the topmost.
    on_stack: Array<[u64; 2]>,
    edge: Edge,
    met: Goals,
    witnesses: [usize; Goal::LIMIT],
    /// The times that the stack was too short.
    cut_off: u64,
    next_report: u64,
    /// Spent on checking cycles.
    steps_followed: u64,
}

impl Search<'_> {
    fn explore(&mut self) -> Fallible<End> {
        self.trail.start()?;
        self.filter.insert(self.trail.top().hash);
        loop {
            if self.visit()? {
                return Ok(End::Answered);
            }
            self.share_work()?;
            // If the other trail is spent, this one goes on.
            if !(self.change_trails_and_descend()? || self.change_trails_and_descend()?) {
                return Ok(End::Lossy {
                    coverage: self.filter.coverage(self.cut_off),
                    depth_limited: self.cut_off > 0,
                });
            }
        }
    }

    /// Goes back along the other trail until a new state can be pushed on it, if one can.
    #[inline(always)]
    fn change_trails_and_descend(&mut self) -> Fallible<bool> {
        std::mem::swap(&mut self.trail, &mut self.waiting);
        while self.trail.own_levels() > 0 {
            if self.has_room()
                && self
                    .trail
                    .advance(|hash| self.filter.insert(hash))?
                    .is_some()
            {
                return self.trail.push(0).map(|()| true);
            }
            self.trail.pop();
        }
        Ok(false)
    }

    #[inline(always)]
    fn share_work(&mut self) -> Fallible<()> {
        let states = self.outcome.statistics.states;
        if self.waiting.own_levels() == 0
            && states >= self.next_relief
            && self.trail.own_levels() > 1
        {
            self.next_relief = states + RELIEF_SHARE * self.trail.cost_of_relief() as u64;
            self.waiting.relieve(&mut self.trail)?;
        }
        Ok(())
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
        let goals = self.trail.top().goals() - self.met;
        if !goals.is_empty() && self.witness(goals)? {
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
        for goal in goals.iter() {
            self.outcome.witnesses.push(crate::Witness {
                goal,
                path: path.clone(),
                shortest: false,
            });
            self.witnesses[goal.index()] += 1;
            self.met |= Goals::when(
                goal,
                self.witnesses[goal.index()] >= self.query.witnesses_per_goal,
            );
        }
        Ok(!self.query.wanted.is_empty() && (self.query.wanted - self.met).is_empty())
    }
}
