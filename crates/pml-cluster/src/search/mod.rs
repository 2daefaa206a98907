//! Breadth-first search, in which each worker stores and expands the states that it owns.
//!
//! Invariant: no state of a level is expanded before all of the level above, on any worker. So a
//! state's level is its distance from the initial state, and paths are shortest.

mod checkpoints;
mod frontier;
mod levels;
mod paths;
mod status;

pub use checkpoints::Keeping;

use crate::cycles::Graph;
use crate::exchange::{Exchange, Fallible};
use crate::network::{Kind, Post};
use crate::outbox::{Outbox, Volume};
use checkpoints::Journal;
use frontier::{Hint, Scratch};
use pml_memory::{Budget, Charge, Stack};
use pml_search::parts::{self, Probing, Shard};
use pml_search::{End, Fairness, Outcome, Query, Settings};
use pml_system::{DynSystem, Expander, Goal, Goals};
use serde::{Deserialize, Serialize};
use std::thread;

/// Expanders may recurse.
const STACK_BYTES: usize = 64 << 20;
/// The states leave this part of the memory to the model, the probes and the letters on their way,
const SPARE_SHARE: usize = 10;
/// and this much to the buffers of each connection.
const CONNECTION_BYTES: usize = 4 << 20;

/// Gives the outcome, and how many of the states this process stored.
pub fn run(
    post: &Post,
    system: &dyn DynSystem,
    query: &Query,
    settings: &Settings,
    keeping: Option<&Keeping>,
) -> (Outcome, u64) {
    assert!(
        query.witnesses_per_goal <= 1
            && settings.tasks.is_empty()
            && matches!(query.cycles, None | Some(Fairness::None | Fairness::Weak)),
        "a cluster cannot answer this"
    );
    let (threads, available) = (post.threads(), settings.budget.available());
    let spare = available / SPARE_SHARE + CONNECTION_BYTES * (post.workers() / threads - 1);
    let mut charge = Charge::new(settings.budget);
    let _ = charge.resize(available - spare.min(available / 2));
    let memory = charge.bytes() / threads;
    let work = |thread| {
        let mut exchange = Exchange::new(post, thread);
        let journal = (keeping.filter(|_| query.cycles.is_none()))
            .map(|it| Journal::new(it, thread, exchange.worker, exchange.workers));
        match Worker::new(&mut exchange, system, query, settings, memory) {
            Ok(worker) => worker.finish(journal),
            Err(end) => (Outcome::empty(end), 0),
        }
    };
    let (mut outcome, states) = thread::scope(|scope| {
        let spawn = |thread| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let spawned = builder.spawn_scoped(scope, move || work(thread));
            (spawned.map_err(|_| post.blame(post.rank() * threads, "cannot start its threads")))
                .ok()
        };
        let others = Vec::from_iter((1..threads).filter_map(spawn));
        let (outcome, states) = work(0);
        let theirs = (others.into_iter()).map(|it| it.join().expect("a search thread panicked").1);
        (outcome, states + theirs.sum::<u64>())
    });
    drop(charge);
    if post.rank() == 0 && outcome.lasso.is_some() {
        // Its paths to goals are the shortest already.
        let witnesses = std::mem::take(&mut outcome.witnesses);
        if let Err(end) = parts::shorten(system, query, settings, &mut outcome) {
            outcome.end = end;
        }
        outcome.witnesses = witnesses;
    }
    (outcome, states)
}

/// The nearest of a worker's states that meets a goal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Hit {
    steps: u64,
    state: u64,
}

impl Hit {
    const NONE: Hit = Hit {
        steps: u64::MAX,
        state: 0,
    };
}

struct Worker<'a, 'p> {
    exchange: &'a mut Exchange<'p>,
    system: &'a dyn DynSystem,
    query: &'a Query,
    settings: &'a Settings<'a>,
    /// Its own part of the memory.
    budget: Budget,
    volume: Volume,
    expander: Box<dyn Expander + 'a>,
    scratch: Scratch,
    outbox: Outbox,
    shard: Shard,
    hints: Stack<Hint>,
    graph: Option<Graph>,
    journal: Option<Journal<'a>>,
    /// Its part of this level, in which the states before the cursor are expanded.
    level_start: usize,
    cursor: usize,
    level_end: usize,
    depth: u64,
    transitions: u64,
    nearest: [Hit; Goal::LIMIT],
    /// The state whose expansion halted.
    halted_at: Option<usize>,
    /// Only the leader probes. What they find stands unless the search finds the same.
    probing: Option<Probing>,
    probed: Goals,
    /// Its statistics are of all workers.
    outcome: Outcome,
}

impl<'a, 'p> Worker<'a, 'p> {
    fn new(
        exchange: &'a mut Exchange<'p>,
        system: &'a dyn DynSystem,
        query: &'a Query,
        settings: &'a Settings<'a>,
        memory: usize,
    ) -> Fallible<Self> {
        let (budget, workers) = (Budget::new(memory), exchange.workers);
        let (initial, volume) = (system.dyn_initial(), Volume::new(memory, workers));
        // Every shard has the initial state, but only its owner expands it.
        let start = usize::from(frontier::owner(initial, workers) != exchange.worker);
        let graph = query
            .cycles
            .map(|it| Graph::new(&budget, it, workers, start));
        let stores = Shard::new(&budget, initial).and_then(|it| Ok((it, graph.transpose()?)));
        let (shard, graph) = exchange.settle(stores)?;
        Ok(Self {
            system,
            query,
            settings,
            volume,
            expander: system.dyn_expander(),
            scratch: Scratch::new(system),
            outbox: Outbox::new(Kind::States, volume, workers),
            shard,
            hints: Stack::new(&budget),
            graph,
            journal: None,
            cursor: start,
            level_start: start,
            level_end: 1,
            depth: 0,
            transitions: 0,
            nearest: [Hit::NONE; Goal::LIMIT],
            halted_at: None,
            probing: exchange.is_leader().then(Probing::default),
            probed: Goals::NONE,
            outcome: Outcome::empty(End::Halted),
            budget,
            exchange,
        })
    }

    fn finish(mut self, journal: Option<Journal<'a>>) -> (Outcome, u64) {
        let explored = self.resume(journal).and_then(|()| self.explore());
        let mut end = self.exchange.settle(explored).unwrap_or_else(|end| end);
        self.probing = None;
        self.shard.release_table();
        if end == End::Halted {
            end = self.explain_halt().unwrap_or_else(|end| end);
        }
        if matches!(end, End::Exhausted | End::OutOfMemory) {
            match self.look_for_cycle(self.cursor) {
                Ok(true) => end = End::Answered,
                Ok(false) => {}
                Err(reason) => end = reason,
            }
        }
        self.expander.persist();
        let traced = self.trace_witnesses();
        let traced = self.exchange.settle(traced);
        let met = Goals::from_iter(self.outcome.witnesses.iter().map(|it| it.goal));
        let is_answered = self.outcome.lasso.is_some() || self.covers_wanted(met);
        self.outcome.end = match (end, traced) {
            (End::Inconsistent(_), _) => end,
            (_, Err(reason)) => reason,
            _ if is_answered && end != End::Halted => End::Answered,
            _ => end,
        };
        let stored = self.shard.count() - 1 + usize::from(self.exchange.is_leader());
        (self.outcome, stored as u64)
    }

    fn covers_wanted(&self, goals: Goals) -> bool {
        !self.query.wanted.is_empty() && (self.query.wanted - goals).is_empty()
    }

    /// Only the system's owner knows why it halted, and rank 0's must. So the leader expands each state
    /// at which a worker halted. If that goes well, the cause was the worker's own memory.
    fn explain_halt(&mut self) -> Fallible<End> {
        let own = self.halted_at.map(|it| self.read(it).to_vec());
        let states = self.exchange.gather(&own.unwrap_or_default())?;
        let mut is_repeated = states.iter().all(Vec::is_empty);
        let is_leader = self.exchange.is_leader();
        for (worker, state) in states.iter().enumerate() {
            if is_leader && !state.is_empty() {
                (self.system.dyn_validate(state)).map_err(|_| self.exchange.malformed(worker))?;
                is_repeated |= self
                    .expander
                    .expand(state, &mut self.scratch.expansion)
                    .is_err();
            }
        }
        let verdicts = self.exchange.gather_each([is_repeated.into()])?;
        Ok(match verdicts[0] {
            [0] => End::OutOfMemory,
            _ => End::Halted,
        })
    }

    fn read(&mut self, state: usize) -> &[u64] {
        self.shard.read(state, &mut self.scratch.state);
        &self.scratch.state
    }
}
