//! Looks for a cycle in the graph so far.

use super::BreadthFirst;
use super::news::TOLD_AT_ONCE;
use crate::archive::Reader;
use crate::context::Fallible;
use crate::cycles::{has_fair_cycle, lassos};
use crate::id::StateId;
use crate::{End, Lasso, Path};

impl BreadthFirst<'_, '_> {
    /// A look among the ids below `bound` while the search goes on, which enough lassos end.
    pub(super) fn try_look_for_cycle(&mut self, bound: usize) -> Fallible<()> {
        match self.look_for_cycle(bound, false) {
            Ok(()) if self.has_enough_lassos() => Err(End::Answered),
            // The last look will have more memory.
            Err(End::OutOfMemory) => Ok(()),
            looked => looked,
        }
    }

    /// If every state was expanded and this does not fail, it has decided whether there is a cycle.
    pub(super) fn look_at_last(&mut self, exhausted: bool) -> Fallible<()> {
        let is_recorded = self.pool.space().graph.is_some();
        match self.look_for_cycle(usize::MAX, exhausted) {
            Ok(()) if exhausted && !is_recorded => {}
            Err(End::OutOfMemory) if exhausted => {}
            looked => return looked,
        }
        self.draw_graph()?;
        self.look_for_cycle(usize::MAX, true)
    }

    fn look_for_cycle(&mut self, bound: usize, exhausted: bool) -> Fallible<()> {
        let (context, most, space) = (self.context, self.most_lassos(), self.pool.space());
        let Some(graph) = &space.graph else {
            return Ok(());
        };
        let nodes = (space.ranked()).map_or(space.store.id_bound(), |archive| archive.len());
        if !has_fair_cycle(context, graph, bound.min(nodes))? {
            return Ok(());
        }
        self.sightings.cycle = true;
        let stemless = self.pool.with_hints(|space, worker, hints| {
            let graph = space.graph.as_ref().expect("it has a cycle");
            let mut reader = Reader::default();
            let mut depth_of = |id: StateId| match space.ranked() {
                Some(archive) => reader.read(archive, id.index()).1,
                None => hints.depth(id),
            };
            let mut stemless = Vec::new();
            for found in lassos(context, graph, nodes, &mut depth_of, most)? {
                // A shorter lasso would lie wholly in the levels that were expanded.
                let all_seen = exhausted || found.steps <= space.depth as usize + 1;
                let mut lasso = Lasso {
                    stem: Path::new(),
                    cycle: Path::new(),
                    shortest: found.shortest && all_seen,
                };
                let targets = found.cycle.iter().cycle().skip(1);
                for (&(from, edge), &(to, _)) in found.cycle.iter().zip(targets) {
                    (lasso.cycle).push(worker.cyclic_successor(space, from, edge, to)?);
                }
                let (entry, _) = found.cycle[0];
                stemless.push((entry, depth_of(entry), lasso));
            }
            Fallible::Ok(stemless)
        })?;
        let space = self.pool.space();
        if space.ranked().is_some() {
            // The stems are traced in its memory.
            space.graph = None;
        }
        let count = stemless.len();
        for some in stemless.chunks(TOLD_AT_ONCE) {
            let mut news = Vec::new();
            for (entry, depth, lasso) in some {
                news.push(Lasso {
                    stem: self.path_to(*entry, *depth)?,
                    ..lasso.clone()
                });
            }
            self.take_lassos(news);
            if most > 1 {
                context.check_stop()?;
            }
        }
        self.lassos_at_once = count;
        Ok(())
    }

    /// The outcome has the first of all.
    pub(super) fn take_lassos(&mut self, news: Vec<Lasso>) {
        self.tell(&[], &news);
        self.lasso = self.lasso.take().or(news.into_iter().next());
    }

    fn most_lassos(&self) -> usize {
        (self.context.settings.listener).map_or(1, |_| self.query.witnesses_per_goal.max(1))
    }

    pub(super) fn has_enough_lassos(&self) -> bool {
        self.lasso.is_some() && self.lassos_at_once.max(1) >= self.most_lassos()
    }
}
