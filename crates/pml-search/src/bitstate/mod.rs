//! Depth-first search that remembers a few bits for each state (Holzmann 1988).
//!
//! It may take a new state for an old one, so it can miss things. Invariant: what it reports is
//! real, since paths come from the stack and a cycle is followed again before it is believed.
//!
//! Two stacks take turns, so that one's successors are fetched from memory while the other works.
//! When one is spent, it takes over the lower half of the other.

mod cycles;
mod depth_first;
mod filter;
mod frames;
mod stack;

use crate::breadth::{Probes, Sightings};
use crate::context::{Context, Fallible};
use crate::probe::Prober;
use crate::shorten::shorten;
use crate::{End, Fairness, Outcome, Query};
use cycles::Cycles;
use depth_first::DepthFirst;
use filter::Filter;
use pml_system::{Goal, Goals};
use stack::SearchStack;

/// One part in this many of the memory is for the stacks.
const STACK_SHARE: usize = 32;
/// One part in this many of the time may go to sharing the work between the stacks.
const RELIEF_SHARE: u64 = 4;
/// Probes judge tasks and strong fairness exactly, so they get the share due to a search of this size.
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
    let has_tasks = !context.settings.tasks.is_empty();
    if query
        .cycles
        .is_some_and(|it| it == Fairness::Strong || has_tasks)
    {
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
    let slots = (stack_bytes / 128).clamp(1, 1 << 14);
    let bytes = (stack_bytes / 2).min(1 << 30);
    let new_stack = || SearchStack::new(context, seed, bytes, query.cycles.is_some()).map(Box::new);
    let (stack, waiting) = (new_stack()?, new_stack()?);
    let new_cycles = |fairness| Cycles::new(budget, fairness, slots);
    let cycles = query.cycles.map(new_cycles).transpose()?;
    let buffers = (2 * stack.buffer_bytes()).min(budget.available() / 2);
    let filter = Filter::new(budget, budget.available() - buffers)?;
    outcome.statistics.bytes = budget.used();
    let mut search = Bitstate {
        query,
        dfs: DepthFirst {
            context,
            outcome,
            stack,
            filter,
            cut_off: 0,
            next_report: 0,
        },
        waiting,
        next_relief: 0,
        cycles,
        met: Goals::NONE,
        witnesses: [0; Goal::LIMIT],
    };
    search.explore()
}

struct Bitstate<'a> {
    query: &'a Query,
    dfs: DepthFirst<'a>,
    /// The stack whose turn it is not.
    waiting: Box<SearchStack<'a>>,
    /// The number of states from which one stack may next relieve the other.
    next_relief: u64,
    cycles: Option<Cycles>,
    met: Goals,
    witnesses: [usize; Goal::LIMIT],
}

impl Bitstate<'_> {
    fn explore(&mut self) -> Fallible<End> {
        self.dfs.stack.start()?;
        self.dfs.filter.insert(self.dfs.stack.top().hash);
        loop {
            if self.visit()? {
                return Ok(End::Answered);
            }
            self.share_work()?;
            // If the other stack is spent, this one goes on.
            if !(self.change_stacks_and_descend()? || self.change_stacks_and_descend()?) {
                return Ok(End::Lossy {
                    coverage: self.dfs.filter.coverage(self.dfs.cut_off),
                    depth_limited: self.dfs.cut_off > 0,
                });
            }
        }
    }

    /// Goes back along the other stack until a new state can be pushed on it, if one can.
    #[inline(always)]
    fn change_stacks_and_descend(&mut self) -> Fallible<bool> {
        std::mem::swap(&mut self.dfs.stack, &mut self.waiting);
        while self.dfs.stack.own_levels() > 0 {
            if self.dfs.has_room()
                && self
                    .dfs
                    .stack
                    .advance(|hash| self.dfs.filter.insert(hash))?
                    .is_some()
            {
                return self.dfs.stack.push(0).map(|()| true);
            }
            self.dfs.stack.pop();
        }
        Ok(false)
    }

    #[inline(always)]
    fn share_work(&mut self) -> Fallible<()> {
        let states = self.dfs.outcome.statistics.states;
        if self.waiting.own_levels() == 0
            && states >= self.next_relief
            && self.dfs.stack.own_levels() > 1
        {
            self.next_relief = states + RELIEF_SHARE * self.dfs.stack.cost_of_relief() as u64;
            self.waiting.relieve(&mut self.dfs.stack)?;
        }
        Ok(())
    }

    /// Handles a new state on top of the stack, and returns whether the query is answered.
    #[inline(always)]
    fn visit(&mut self) -> Fallible<bool> {
        for &hash in &self.dfs.stack.top().hashes {
            self.dfs.filter.prefetch(hash);
        }
        self.dfs.outcome.statistics.states += 1;
        let goals = self.dfs.stack.top().goals() - self.met;
        if !goals.is_empty() && self.witness(goals)? {
            return Ok(true);
        }
        self.dfs.count_expansion()?;
        (self.cycles.as_mut()).map_or(Ok(false), |cycles| cycles.search_from_top(&mut self.dfs))
    }

    #[cold]
    fn witness(&mut self, goals: Goals) -> Fallible<bool> {
        let path = self.dfs.stack.path(0)?;
        for goal in goals.iter() {
            self.dfs.outcome.witnesses.push(crate::Witness {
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
