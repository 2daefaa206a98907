//! How a search with a state folder goes on when the store can grow no further: on disk.
//!
//! A *spill* files the whole store, which starts again. From then on a state that is new to the store
//! is only a candidate. At the end of a level the candidates are settled, and those that prove new
//! are reloaded as the next level.
//!
//! Settling reads much of the archive, which a narrow level cannot repay. So the search may *run
//! ahead*, and expand candidates for many levels as if all were new. That is exact. A stale state's
//! successors were all found before, so they are stale too, and no way through one is shortest. It
//! meets no goal that it did not meet before, and settling takes its transitions off the count.

use super::BreadthFirst;
use super::checkpoint::{Checkpoint, Disk};
use super::report::Refusal;
use super::tags::{RELOADED, WAITS};
use crate::archive::{Destination, Entries, Merger, Settled, Workspace};
use crate::context::{Context, Fallible};
use crate::store::{Shortage, Store};
use crate::{End, Settings};
use pml_memory::Charge;
use pml_system::Expansion;
use std::sync::atomic::AtomicBool;

/// A state that is expanded in vain costs as much as so many steps of settling. The least settling
/// costs as much as so many of those states, and each new candidate adds at most so many.
const STEPS_A_STATE: u64 = 96;
const LEAST_COST: u64 = 2000;
const MOST_COST_A_STATE: u64 = 100;
/// The search runs ahead by at most this many times the candidates of the last settling.
const GROWTH: u64 = 4;
/// At most one id in this many is reloaded at once, and at most so many for each thread.
const RELOADED_SHARE: usize = 4;
const RELOADED_A_THREAD: usize = 1 << 15;
/// What is left for the hints, for each id.
const HINT_BYTES: f64 = 0.5;

/// A search's use of its state folder.
pub struct Spilling<'a> {
    pub disk: Disk<'a>,
    /// All of it is up to date when it is committed, and its archive always.
    pub checkpoint: Checkpoint,
    /// Whether states have left the store, and whether some were lost on the way.
    pub has_begun: bool,
    pub is_torn: bool,
    /// The candidates in the levels since the last settling.
    unsettled: u64,
    /// How many ids the store had when it was last emptied.
    last_ids: usize,
    /// For the archive's index, and for scratch space.
    reserve: Charge,
}

impl<'a> Spilling<'a> {
    pub fn new(context: Context, disk: Disk<'a>, resumed: Option<Checkpoint>) -> Self {
        Spilling {
            disk,
            has_begun: resumed.is_some(),
            checkpoint: resumed.unwrap_or_default(),
            is_torn: false,
            unsettled: 0,
            last_ids: 0,
            reserve: Charge::new(context.budget()),
        }
    }
}

/// How many candidates may be expanded before the stale ones have cost as much as a settling.
fn allowance(last: Settled) -> u64 {
    let cost = LEAST_COST + (last.steps / STEPS_A_STATE).min(MOST_COST_A_STATE * last.new);
    let candidates = last.new + last.stale;
    let break_even = cost as f64 * candidates as f64 / last.stale.max(1) as f64;
    (break_even as u64).min(GROWTH * candidates)
}

impl<'env> BreadthFirst<'_, 'env> {
    pub(super) fn spilling(&mut self) -> &mut Spilling<'env> {
        self.spilling.as_mut().expect("it has a state folder")
    }

    pub(super) fn has_spilled(&self) -> bool {
        self.spilling.as_ref().is_some_and(|it| it.has_begun)
    }

    pub(super) fn level_waits_on_disk(&self) -> bool {
        (self.spilling.as_ref()).is_some_and(|it| it.checkpoint.archive.level_waits())
    }

    fn workspace(&mut self) -> Workspace<'env> {
        Workspace {
            context: self.context,
            shelf: self.spilling().disk.shelf,
            key_words: self.pool.space().store.key_words(),
            most_threads: self.most_threads(),
        }
    }

    /// Moves every state from the store to disk. It does not heed the stop flag, since a search that is
    /// told to stop must do just this.
    pub(super) fn spill(&mut self, shortage: &Shortage) -> Fallible<()> {
        if self.spilling().is_torn {
            // Unless the shelf failed, nothing else could have torn it.
            return Err(End::OutOfMemory);
        } else if self.pool.space().store.capacity() == 0 {
            return Ok(());
        }
        self.measure();
        self.probes = None;
        self.pool.space().store.release_table();
        self.detach_witnesses()?;
        let (statistics, ids) = (self.statistics, self.pool.space().store.id_bound());
        let spilling = self.spilling();
        let is_first = !std::mem::replace(&mut spilling.has_begun, true);
        (spilling.is_torn, spilling.last_ids) = (true, ids);
        spilling.checkpoint.statistics = statistics;

        let context = Context {
            settings: Settings {
                stop: &AtomicBool::new(false),
                ..self.context.settings
            },
            ..self.context
        };
        let records = (self.pool)
            .with_hints(|space, _, hints| space.take_records(context, hints, shortage))?;
        self.pool.forget_hints();
        let (space, level) = (self.workspace(), self.pool.space().depth);
        let destination = |tag: u32| {
            let depth = tag & !WAITS;
            Destination {
                // The store always has the initial state.
                candidate: (depth != RELOADED && (depth > 0 || is_first)).then_some(depth),
                waiting: (tag & WAITS != 0 && depth != level + 1).then_some(level),
            }
        };
        let spilling = self.spilling();
        (spilling.checkpoint.archive).file(Workspace { context, ..space }, records, destination)?;
        spilling.is_torn = false;
        self.statistics.techniques.spills += 1;
        Ok(())
    }

    /// Spills, and leaves the archive ready for the search to go on.
    pub(super) fn spill_and_merge(&mut self, shortage: &Shortage) -> Fallible<()> {
        self.spill(shortage)?;
        self.finish_merges()
    }

    /// The store must be empty.
    pub(super) fn finish_merges(&mut self) -> Fallible<()> {
        let (space, mut merger) = (self.workspace(), Merger::default());
        self.tidy()?;
        while self.spilling().checkpoint.archive.has_merge() {
            self.context.check_stop()?;
            let archive = &mut self
                .spilling
                .as_mut()
                .expect("it merges")
                .checkpoint
                .archive;
            let states = self.pool.space();
            let count =
                |entries: &Entries| count_transitions(space.context, &states.store, entries);
            let repeated = archive.advance(space, &mut merger, &count)?;
            *states.transitions.get_mut() -= repeated;
            self.statistics.transitions -= repeated;
            self.tidy()?;
            self.measure();
            (self.context.settings.progress)(&self.statistics);
        }
        Ok(())
    }

    /// Starts the next level, and returns a bound on its number of states.
    pub(super) fn descend_on_disk(&mut self) -> Fallible<usize> {
        let (next, is_listing) = (
            self.pool.space().next_level_states,
            self.witnesses.is_listing(),
        );
        let spilling = self.spilling();
        let archive = &spilling.checkpoint.archive;
        spilling.unsettled += next as u64;
        let is_whole = next > 0 && !archive.has_candidates();
        if is_whole && !is_listing && spilling.unsettled < allowance(archive.settled) {
            return Ok(self.pool.space().descend());
        }
        spilling.unsettled = 0;
        self.spill(&Shortage::default())?;
        self.pool.space().descend();
        let level = self.pool.space().depth;
        self.spilling().checkpoint.archive.begin_settling(level);
        self.finish_merges()?;
        Ok(self.spilling().checkpoint.archive.waiting_states())
    }

    /// Takes a checkpoint if it is time, and queues more of the level if all the rest is on disk.
    pub(super) fn reload_from_disk(&mut self) -> Fallible<()> {
        if self.spilling().disk.shelf.is_due() && self.pool.space().depth > 0 {
            self.spill_and_merge(&Shortage::default())?;
        }
        while self.pool.space().frontier.is_done() && self.level_waits_on_disk() {
            if self.pool.space().store.capacity() == 0 {
                self.restart_store()?;
            }
            let (space, threads) = (self.workspace(), self.threads());
            let (level, ids) = (self.pool.space().depth, self.pool.space().store.capacity());
            let most = (ids / RELOADED_SHARE).min(threads * RELOADED_A_THREAD);
            let waiting = self
                .spilling()
                .checkpoint
                .archive
                .peek(space, level, most)?;
            if self
                .pool
                .space()
                .requeue(&waiting.entries, waiting.unexpanded)
                .is_ok()
            {
                self.spilling().checkpoint.archive.skip(waiting.segments);
            } else {
                self.make_room(vec![Refusal::of_ids(waiting.entries.len())], threads)?;
            }
        }
        Ok(())
    }

    /// It starts a little larger than it last was, since to clear all memory would cost a narrow level dear.
    fn restart_store(&mut self) -> Fallible<()> {
        let space = self.workspace();
        let spilling = self.spilling();
        let index_bytes = spilling.checkpoint.archive.bytes(space.key_words);
        spilling
            .reserve
            .resize(index_bytes + space.scratch_bytes())?;
        let fewest = 2 * space.segment_keys();
        let most = (spilling.last_ids / 2 * 3).max(2 * fewest);
        let _kept_free = self.keep_free();
        self.pool.space().store.refit(fewest..=most, HINT_BYTES)
    }
}

fn count_transitions(context: Context, store: &Store, entries: &Entries) -> Fallible<u64> {
    let (mut expander, mut state) = (context.expander(), context.initial().to_vec());
    let (mut expansion, mut transitions) = (Expansion::new(context.shape()), 0);
    for (key, _) in entries.iter() {
        store.unpack(key, &mut state);
        expander.expand(&state, &mut expansion)?;
        transitions += expansion.successors.iter().count() as u64;
    }
    Ok(transitions)
}
