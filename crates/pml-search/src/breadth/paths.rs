//! The paths to what a search has found: by hints through the store, and then through the archive.

use super::BreadthFirst;
use super::ancestry::{self, Descent};
use super::witnesses::Way;
use crate::context::Fallible;
use crate::id::StateId;
use crate::{End, Path};

impl BreadthFirst<'_, '_> {
    /// Gives a path to each witness that has none, since ids and hints do not outlive a compaction.
    pub(super) fn trace_witnesses(&mut self) -> Fallible<()> {
        let untraced = Vec::from_iter(self.witnesses.ways().filter_map(|way| way.untraced()));
        let mut descents = Vec::new();
        for (id, depth) in untraced {
            self.context.check_stop()?;
            descents.push(self.descent_to(id, depth)?);
        }
        let paths = self.complete(descents)?;
        let ways = self.witnesses.ways().filter(|way| way.untraced().is_some());
        ways.zip(paths)
            .for_each(|(way, path)| *way = Way::Traced(path));
        Ok(())
    }

    pub(super) fn path_to(&mut self, id: StateId, depth: u32) -> Fallible<Path> {
        let descent = self.descent_to(id, depth)?;
        Ok(self.complete(vec![descent])?.remove(0))
    }

    /// Goes back as far as the hints lead.
    fn descent_to(&mut self, mut id: StateId, mut depth: u32) -> Fallible<Descent> {
        self.pool.with_hints(|space, worker, hints| {
            let mut steps = Path::new();
            while space.has_hint(id) {
                depth = depth.checked_sub(1).ok_or(End::IMPURE)?;
                let (parent, index) =
                    worker.find_parent(space, id, hints.of(id)?.first_expanded())?;
                steps.try_reserve(1).map_err(|_| End::OutOfMemory)?;
                steps.push(index);
                id = parent;
            }
            Ok(Descent {
                state: worker.read(space, id).to_vec(),
                depth: if id == StateId::INITIAL { 0 } else { depth },
                steps,
            })
        })
    }

    fn complete(&mut self, mut descents: Vec<Descent>) -> Fallible<Vec<Path>> {
        let context = self.context;
        self.pool
            .with_hints(|space, worker, _| match &space.compact {
                Some(compact) => ancestry::trace(
                    context,
                    (&space.store, &compact.archive),
                    worker,
                    &mut descents,
                ),
                None => Ok(()),
            })?;
        let forwards = |descent: Descent| descent.steps.into_iter().rev().collect();
        Ok(descents.into_iter().map(forwards).collect())
    }
}
