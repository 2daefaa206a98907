//! The rounds of a search, and what all workers do between them.

use super::Worker;
use super::checkpoints::Journal;
use super::status::{Status, Total, bits_of, goals_in};
use crate::exchange::Fallible;
use pml_search::{End, Query, Statistics};
use pml_system::Goal;
use std::sync::atomic::Ordering::Relaxed;

/// A look for cycles while the search goes on covers this many states, or if that is more the first
/// part in `LOOK_SHARE`. Each is four times the one before, so all of them cost little.
const SMALL_LOOK: u64 = 8192;
const LOOK_SHARE: u64 = 32;

impl Worker<'_, '_> {
    pub(super) fn explore(&mut self) -> Fallible<End> {
        let (mut earlier_states, mut next_look) = (self.shard.count(), SMALL_LOOK);
        loop {
            let total = self.round()?;
            let status = total.status;
            self.measure(&status);
            if !total.strays.is_empty() {
                self.shard.widen(&total.strays, total.most_states)?;
                if let Some(journal) = &mut self.journal {
                    journal.note_widening(total.strays, total.most_states);
                }
            }
            let mut settled = status.settled;
            if status.unexpanded == 0 && status.in_level > 0 {
                (self.level_start, self.level_end) = (self.cursor, self.shard.count());
                self.depth += 1;
                settled |= status.met;
            }
            let is_answered = status.has_lasso > 0 || self.covers_wanted(goals_in(settled));
            let is_exhausted = status.in_level == 0;
            // A long search keeps its end too, in case a later check is cut short.
            let is_long = self.journal.as_ref().is_some_and(Journal::has_checkpoint);
            if status.is_save_due > 0 || status.stopping > 0 || is_long && is_exhausted {
                self.save()?;
            }
            if is_answered {
                return Ok(End::Answered);
            } else if is_exhausted {
                return Ok(End::Exhausted);
            } else if status.stopping > 0 {
                return Ok(End::Stopped);
            }
            let look = (status.states.min(SMALL_LOOK)).max(status.states / LOOK_SHARE);
            if look >= next_look && status.accepting_edges > 0 {
                next_look = 4 * look;
                if self.look_early(look as usize / self.exchange.workers)? {
                    return Ok(End::Answered);
                }
            }
            let growth = total.most_states.saturating_sub(earlier_states);
            earlier_states = total.most_states;
            self.grow_together(total.most_states + 2 * growth)?;
        }
    }

    fn round(&mut self) -> Fallible<Total> {
        let strays = self.expand_share()?;
        self.outbox.flush(self.exchange);
        self.probe()?;
        let status = self.status();
        let is_urgent = status.unexpanded > 0;
        self.exchange.report(&status.report(&strays), is_urgent);
        self.take_letters()?;
        let reports = self.exchange.next_round()?;
        Total::of(self.exchange, &reports, self.scratch.state.len())
    }

    fn status(&self) -> Status {
        let within = |steps: u64| {
            let hits = self.nearest.iter().enumerate();
            let met = hits.filter(|(_, hit)| hit.steps <= steps);
            bits_of(met.map(|(goal, _)| Goal::new(goal)).collect())
        };
        Status {
            states: self.shard.count() as u64 - 1,
            transitions: self.transitions,
            bytes: self.budget.used() as u64,
            in_level: (self.level_end - self.level_start) as u64,
            unexpanded: (self.level_end - self.cursor) as u64,
            accepting_edges: self.graph.as_ref().map_or(0, |it| it.accepting_edges),
            stopping: self.settings.stop.load(Relaxed).into(),
            has_lasso: self.outcome.lasso.is_some().into(),
            is_save_due: self.journal.as_ref().is_some_and(Journal::is_due).into(),
            met: within(self.depth + 1),
            settled: within(self.depth) | bits_of(self.probed),
        }
    }

    fn measure(&mut self, status: &Status) {
        let statistics = &mut self.outcome.statistics;
        *statistics = Statistics {
            states: status.states.saturating_add(1),
            transitions: status.transitions,
            depth: self.depth.saturating_sub((status.in_level == 0).into()),
            bytes: statistics.bytes.max(status.bytes as usize),
            ..*statistics
        };
        statistics.techniques.threads = self.exchange.workers;
        if self.exchange.is_leader() {
            (self.settings.progress)(statistics);
        }
    }

    fn probe(&mut self) -> Fallible<()> {
        let Some(probing) = &mut self.probing else {
            return Ok(());
        };
        let query = Query {
            wanted: self.query.wanted - self.probed,
            ..*self.query
        };
        let found = match probing.keep_up(self.system, &query, self.settings, self.transitions) {
            Err(_) if self.settings.stop.load(Relaxed) => None,
            found => found?,
        };
        if let Some(found) = found {
            self.outcome.lasso = found.lasso;
            for witness in found.witnesses {
                if !self.probed.contains(witness.goal) {
                    self.probed |= witness.goal.into();
                    self.outcome.witnesses.push(witness);
                }
            }
        }
        Ok(())
    }

    fn look_early(&mut self, nodes: usize) -> Fallible<bool> {
        // The ids of the last edges' targets are still on their way.
        self.exchange.report(&[], false);
        self.take_letters()?;
        self.exchange.next_round()?;
        match self.look_for_cycle(nodes.min(self.cursor)) {
            // The last look will have more memory.
            Err(End::OutOfMemory) => Ok(false),
            looked => looked,
        }
    }

    /// A worker that grows its table in the middle of a round keeps all others waiting. So all grow
    /// between the same two rounds, for as long as memory is plentiful.
    fn grow_together(&mut self, states: usize) -> Fallible<()> {
        let wanted = self.budget.used() / self.shard.count() * states;
        if 4 * wanted < self.budget.limit() {
            self.shard.reserve(states, self.other_bytes())?;
        }
        Ok(())
    }
}
