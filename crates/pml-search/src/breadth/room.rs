//! What the calling thread does when room is refused: it grows the store, or else compacts or spills it.
//!
//! A graph's nodes are ids, so a compaction drops the graph, after a last look at it. When every
//! state has been found, all are archived and expanded once more, to draw a graph whose nodes are
//! their ranks. That takes time, but the store and the graph are then never in memory together.

use super::BreadthFirst;
use super::compact::SPARE_SHARE;
use super::report::Refusal;
use super::space::{Drawing, Job};
use crate::End;
use crate::context::Fallible;
use crate::cycles::Graph;
use crate::id::IdRange;
use crate::store::Shortage;
use pml_memory::{Budget, Charge};

impl BreadthFirst<'_, '_> {
    pub(super) fn make_room(&mut self, refusals: Vec<Refusal>, threads: usize) -> Fallible<()> {
        for refusal in refusals {
            self.context.check_stop()?;
            let (hint_bytes, kept_free) = (self.hint_bytes_per_id(), self.keep_free());
            let made = self.pool.space().make_room(&refusal, hint_bytes);
            drop(kept_free);
            match made {
                Ok(unindexed) if unindexed.is_empty() => {}
                Ok(unindexed) => {
                    self.pool.space().plan_indexing(unindexed);
                    self.pool.run(Job::Index, threads, || false);
                }
                // The other batches will ask again.
                Err(End::OutOfMemory) => return self.compact(&refusal.shortage),
                Err(end) => return Err(end),
            }
        }
        Ok(())
    }

    /// Queues more of the level, if all that is left of it waits outside the store.
    pub(super) fn reload(&mut self) -> Fallible<()> {
        if self.spilling.is_some() {
            return self.reload_from_disk();
        }
        while self.pool.space().needs_reload() {
            let threads = self.threads();
            if self.pool.space().reload(threads).is_err() {
                self.compact(&Shortage::default())?;
            }
        }
        Ok(())
    }

    fn hint_bytes_per_id(&mut self) -> f64 {
        (self.pool)
            .with_hints(|space, _, hints| hints.bytes() as f64 / space.store.id_bound() as f64)
    }

    /// The shared parts of collapsed states grow by doubling, and cannot wait for a compaction.
    /// Nor can an expander wait for a spill.
    pub(super) fn keep_free(&self) -> Charge {
        let budget = self.context.budget();
        let mut charge = Charge::new(budget);
        let _ = charge.resize(match self.spilling {
            Some(_) => (budget.limit() / SPARE_SHARE).min(budget.available()),
            None => (self.parts.map_or(0, Budget::used)).min(budget.available() / 2),
        });
        charge
    }

    fn compact(&mut self, shortage: &Shortage) -> Fallible<()> {
        let has_advanced = std::mem::take(&mut self.has_advanced);
        if self.pool.space().depth == 0 || !(has_advanced || shortage.widens()) {
            return Err(End::OutOfMemory);
        } else if self.spilling.is_some() {
            return self.spill_and_merge(shortage);
        }
        self.measure();
        self.probes = None;
        self.pool.space().store.release_table();
        self.try_look_for_cycle(usize::MAX)?;
        let hint_bytes = self.hint_bytes_per_id();
        self.archive_all(shortage)?;
        let (budget, _kept_free) = (self.context.budget(), self.keep_free());
        let space = self.pool.space();
        let (states, archived) = space.archived();
        if let Drawing::Postponed(tally) = &space.drawing
            && tally.accepts
            && Graph::fewest_bytes(states, tally.edges) + archived > budget.limit()
        {
            return Err(End::OutOfMemory);
        }
        space.refit(budget, shortage, hint_bytes)
    }

    fn archive_all(&mut self, shortage: &Shortage) -> Fallible<()> {
        self.pool.space().postpone_drawing();
        self.trace_witnesses()?;
        let (context, threads) = (self.context, self.most_threads());
        let archived = (self.pool)
            .with_hints(|space, _, hints| space.archive_all(context, threads, hints, shortage));
        self.pool.forget_hints();
        self.statistics.techniques.compactions += 1;
        archived
    }

    /// Once every state has been expanded, draws the graph anew, unless no edge of it accepts.
    pub(super) fn draw_graph(&mut self) -> Fallible<()> {
        let space = self.pool.space();
        space.postpone_drawing();
        let (Some(fairness), Drawing::Postponed(tally)) = (self.query.cycles, space.drawing) else {
            return Ok(());
        };
        if !tally.accepts {
            return Ok(());
        }
        self.archive_all(&Shortage::default())?;
        let threads = self.most_threads();
        let space = self.pool.space();
        let (states, _) = space.archived();
        space.graph = Some(Graph::new(self.context, fairness, states)?);
        (space.drawing, space.pause_at) = (Drawing::Ranks, u64::MAX);
        space.queue(IdRange::new(0..states));
        while !self.pool.space().frontier.is_done() {
            self.pool.run(Job::Draw, threads, || false);
            let refusals = self.collect()?;
            let graph = self.pool.space().graph.as_mut().expect("it is being drawn");
            if let Some(words) = refusals.iter().map(|it| it.graph_words).max() {
                graph.make_tight_room(words)?;
            }
        }
        self.measure();
        Ok(())
    }
}
