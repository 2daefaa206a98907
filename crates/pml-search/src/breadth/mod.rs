//! The exhaustive search: breadth-first, level by level.
//!
//! Invariant: no state of a level is expanded before all of the level above, on any number of
//! threads. So a state's level is its distance from the initial state, and paths are shortest.
//!
//! Workers expand in slices. Between slices the calling thread has the space to itself, and grows
//! or compacts the store, looks for cycles and applies the limits. It probes while the others start on a slice.
//! All of that is timed in transitions.

mod ancestry;
mod checkpoint;
mod compact;
mod hints;
mod looks;
mod news;
mod paths;
mod pool;
mod report;
mod room;
mod space;
mod spill;
mod tags;
mod witnesses;
mod worker;

pub use checkpoint::{Checkpoint, Disk};

use crate::collapse;
use crate::context::{Context, Fallible};
use crate::{End, Lasso, Outcome, Query, Statistics, Threads, WITNESSES_AFTER_STOP, Witness};
use pml_layers::collapse::Plan;
use pml_memory::Budget;
use pml_system::Goals;
use pool::{Pool, Shared};
use report::Refusal;
use space::{Job, StateSpace};
use spill::Spilling;
use std::sync::atomic::Ordering::Relaxed;
use tags::DEPTH_LIMIT;
use witnesses::{Way, Witnesses};

/// Transitions for each thread in a slice.
const SLICE: u64 = 1 << 17;
/// Threads gain only after this many transitions, and on levels of this many states.
/// Until then the order is fixed, so a small model shows the same trail every time.
const THREADS_AFTER: u64 = 250_000;
const WIDE_LEVEL: usize = 512;
/// A search smaller than this is left in peace, so that its answers are the shortest.
pub const FIRST_LOOK: u64 = 20_000;
/// A look for cycles while the search goes on covers this many states, or if that is more the
/// first part in `LOOK_SHARE`. Looks double in size, so all of them cost a fraction of the last.
const SMALL_LOOK: usize = 8192;
const LOOK_SHARE: usize = 12;

/// Other searches, which get a share of the time to look deeper than the levels have come.
pub trait Probes {
    /// Probes until the share due after `transitions` is spent, or something is found.
    fn keep_up(
        &mut self,
        context: Context,
        query: &Query,
        transitions: u64,
        sightings: &mut Sightings,
    ) -> Fallible<Option<Outcome>>;

    /// The number of turns that they have had.
    fn turns(&self) -> u64;
}

/// Probes start afresh if the search does.
pub type NewProbes = fn() -> Box<dyn Probes>;

/// What is known to exist, even if memory was too short to find a way to it.
#[derive(Default)]
pub struct Sightings {
    pub goals: Goals,
    pub cycle: bool,
}

pub fn search(context: Context, query: &Query, probes: Option<NewProbes>) -> Outcome {
    let mut plan = None;
    let outcome = attempt(context, query, probes, Some(&mut plan), None, None);
    match plan {
        Some(plan) if !outcome.end.is_inconsistent() => {
            collapse::search(context, &plan, |context, parts| {
                attempt(context, query, probes, None, Some(parts), None)
            })
            .unwrap_or_else(Outcome::empty)
        }
        _ => outcome,
    }
}

/// It never collapses states, since the numbers of their parts would mean nothing to another process.
pub fn search_on_disk(
    context: Context,
    query: &Query,
    probes: Option<NewProbes>,
    disk: Disk,
    resumed: Option<Checkpoint>,
) -> Outcome {
    attempt(
        context,
        query,
        probes,
        None,
        None,
        Some(Spilling::new(context, disk, resumed)),
    )
}

/// If given a place for a plan, it may put one there and give up.
fn attempt(
    context: Context,
    query: &Query,
    probes: Option<NewProbes>,
    plan: Option<&mut Option<Plan>>,
    parts: Option<&Budget>,
    spilling: Option<Spilling>,
) -> Outcome {
    let shared = match StateSpace::new(context, query) {
        Ok(space) => Shared::new(context, space),
        Err(end) => return Outcome::empty(end),
    };
    std::thread::scope(|scope| {
        let search = BreadthFirst {
            context,
            query,
            parts,
            spilling,
            pool: Pool::new(&shared, scope),
            witnesses: Witnesses::new(query),
            probes: probes.map(|new| new()),
            sightings: Sightings::default(),
            lasso: None,
            lassos_at_once: 0,
            statistics: Statistics {
                states: 1,
                ..Statistics::default()
            },
            level_states: 1,
            has_advanced: false,
            next_look: 0,
            next_report: 0,
            next_news: FIRST_LOOK,
        };
        search.finish(plan)
    })
}

struct BreadthFirst<'scope, 'env> {
    context: Context<'env>,
    query: &'env Query,
    /// The account of the shared parts, if states are collapsed.
    parts: Option<&'env Budget>,
    spilling: Option<Spilling<'env>>,
    pool: Pool<'scope, 'env>,
    witnesses: Witnesses,
    probes: Option<Box<dyn Probes>>,
    sightings: Sightings,
    lasso: Option<Lasso>,
    /// How many the last look for cycles found.
    lassos_at_once: usize,
    statistics: Statistics,
    level_states: usize,
    /// Whether a state was expanded since the last compaction.
    has_advanced: bool,
    next_look: usize,
    next_report: u64,
    next_news: u64,
}

impl BreadthFirst<'_, '_> {
    fn finish(mut self, plan: Option<&mut Option<Plan>>) -> Outcome {
        let mut end = (self.resume().and_then(|()| self.explore(plan))).unwrap_or_else(|end| end);
        if self.spilling.is_some()
            && end.is_resumable()
            && let Err(reason) = self.suspend()
        {
            end.revise(reason);
        }
        self.measure();
        self.probes = None;
        self.pool.space().store.release_table();
        if matches!(
            end,
            End::Exhausted | End::OutOfMemory | End::OutOfTransitions
        ) && let Err(reason) = self.look_at_last(end == End::Exhausted)
        {
            end = reason;
        }
        self.pool.shut_down();
        if end == End::Exhausted && !self.confirms_sightings() {
            end = End::Inconsistent("the whole search missed what a part of it had found");
        }
        if self.has_enough_lassos() || end != End::Halted && self.witnesses.all_wanted_met() {
            end.revise(End::Answered);
        }
        self.pool.worker.expander.persist();
        let is_compact = self.has_archive();
        if is_compact && let Err(reason) = self.trace_witnesses() {
            end.revise(reason);
        }
        let mut witnesses = self.witnesses.take_probed();
        for (goal, way, shortest) in self.witnesses.take_found(self.pool.space().depth) {
            let earlier = witnesses.iter().nth_back(WITNESSES_AFTER_STOP - 1);
            if earlier.is_some_and(|it| it.goal == goal)
                && let Err(stopped) = self.context.check_stop()
            {
                end.revise(stopped);
                continue;
            }
            let path = match way {
                Way::Back(descent) if descent.depth == 0 => Ok(descent.into_path()),
                Way::Back(_) => continue,
                Way::To(..) if is_compact => continue,
                Way::To(id, depth) => self.path_to(id, depth),
            };
            match path {
                Ok(path) => witnesses.push(Witness {
                    goal,
                    path,
                    shortest,
                }),
                Err(reason) => end.revise(reason),
            }
        }
        witnesses.sort_by_key(|witness| witness.goal);
        Outcome {
            end,
            witnesses,
            lasso: self.lasso,
            statistics: self.statistics,
        }
    }

    /// Whether states have left the store.
    fn has_archive(&mut self) -> bool {
        self.pool.space().compact.is_some() || self.has_spilled()
    }

    fn confirms_sightings(&self) -> bool {
        (self.lasso.is_some() || !self.sightings.cycle)
            && self.witnesses.has_met(self.sightings.goals)
    }

    fn explore(&mut self, mut plan: Option<&mut Option<Plan>>) -> Fallible<End> {
        loop {
            self.expand_slice()?;
            let space = self.pool.space();
            if space.frontier.is_done() && !space.needs_reload() && !self.level_waits_on_disk() {
                self.level_states = match self.has_spilled() {
                    true => self.descend_on_disk()?,
                    false => self.pool.space().descend(),
                };
            }
            let (depth, transitions) = (self.pool.space().depth, self.statistics.transitions);
            let (is_compact, has_settled) = (self.has_archive(), self.witnesses.settle(depth));
            if self.has_enough_lassos() || self.witnesses.all_wanted_settled() {
                return Ok(End::Answered);
            } else if self.level_states == 0 {
                return Ok(End::Exhausted);
            } else if transitions >= self.context.settings.max_transitions {
                return Ok(End::OutOfTransitions);
            } else if depth == DEPTH_LIMIT {
                return Ok(End::OutOfMemory);
            } else if is_compact && has_settled {
                // That takes too long to be left until the search is told to stop.
                self.trace_witnesses()?;
            }
            self.statistics.depth = depth.into();
            self.tell_of_witnesses()?;
            if transitions >= self.next_report {
                self.next_report = transitions + SLICE / 8;
                self.measure();
                (self.context.settings.progress)(&self.statistics);
            }
            let store = &self.pool.space().store;
            if let Some(plan) =
                plan.take_if(|_| !is_compact && collapse::is_due(self.context, store))
            {
                *plan = collapse::plan(self.context, store);
                if plan.is_some() {
                    return Err(End::Stopped);
                }
            }
            let ids = store.id_bound();
            let look = ids.min(SMALL_LOOK).max(ids / LOOK_SHARE);
            if transitions >= FIRST_LOOK && look >= self.next_look {
                self.next_look = 2 * look;
                self.try_look_for_cycle(look)?;
            }
            self.reload()?;
        }
    }

    fn measure(&mut self) {
        self.statistics.bytes = self.statistics.bytes.max(self.context.budget().used());
        let techniques = &mut self.statistics.techniques;
        techniques.repackings = self.pool.space().store.repackings();
        techniques.threads = self.pool.threads().max(techniques.threads);
        if let Some(probes) = &self.probes {
            techniques.probes = probes.turns();
        }
        self.measure_disk();
    }

    /// For work on all states at once.
    fn most_threads(&self) -> usize {
        match self.context.settings.threads {
            Threads::UpTo(_) if self.statistics.transitions < THREADS_AFTER => 1,
            Threads::UpTo(threads) | Threads::Exactly(threads) => threads.max(1),
        }
    }

    fn threads(&self) -> usize {
        let gains = self.statistics.transitions >= THREADS_AFTER && self.level_states >= WIDE_LEVEL;
        match self.context.settings.threads {
            Threads::Exactly(threads) => threads.max(1),
            Threads::UpTo(most) if gains => most.clamp(1, self.level_states / (WIDE_LEVEL / 2)),
            Threads::UpTo(_) => 1,
        }
    }

    fn expand_slice(&mut self) -> Fallible<()> {
        let threads = self.threads();
        let done = self.statistics.transitions;
        let slice = (SLICE * threads as u64).min(done.max(FIRST_LOOK));
        let space = self.pool.space();
        space.open = self.witnesses.open();
        space.pause_at = (done + slice).min(self.context.settings.max_transitions);
        let (mut probed, due) = (
            Ok(None),
            done + FIRST_LOOK * u64::from(self.context.settings.probes_first),
        );
        self.pool.run(Job::Expand, threads, || {
            if let Some(probes) = self.probes.as_mut().filter(|_| due >= FIRST_LOOK) {
                let query = Query {
                    wanted: self.witnesses.worth_probing(),
                    cycles: self.query.cycles.filter(|_| self.lasso.is_none()),
                    ..*self.query
                };
                probed = probes.keep_up(self.context, &query, due, &mut self.sightings);
            }
            !matches!(probed, Ok(None))
        });

        let refusals = self.collect();
        self.statistics.transitions = self.pool.space().transitions.load(Relaxed);
        if let Some(found) = probed? {
            self.tell(&found.witnesses, &[]);
            self.witnesses.add_probed(found.witnesses);
            self.take_lassos(Vec::from_iter(found.lasso));
        }
        let refusals = refusals?;
        if !self.has_enough_lassos() {
            self.make_room(refusals, threads)?;
        }
        self.context.check_stop()
    }

    /// Takes in the reports of the last job, and returns the room that was lacking.
    fn collect(&mut self) -> Fallible<Vec<Refusal>> {
        let (mut failure, mut refusals) = (None, Vec::new());
        self.pool.each_report(|space, report| {
            self.statistics.states += report.new_states as u64;
            self.has_advanced |= std::mem::take(&mut report.has_advanced);
            // The batch that failed will be expanded again, after a checkpoint.
            if self.spilling.is_some() && report.failure.is_some() {
                report.hits.clear();
            }
            for hit in report.hits.drain(..) {
                self.witnesses.record(hit, space.depth);
            }
            space.collect(report);
            failure = failure.or(report.failure);
            refusals.extend(report.refused.take());
        });
        failure.map_or(Ok(refusals), Err)
    }
}
