//! The paths to what a search has found: by hints through the store, and then through the archive.

use super::BreadthFirst;
use super::ancestry::{self, Descent};
use super::pool::Pool;
use super::spill::Spilling;
use super::witnesses::Way;
use crate::context::{Context, Fallible};
use crate::id::StateId;
use crate::{End, Path};

impl BreadthFirst<'_, '_> {
    /// Gives a path to each witness that has none, since ids and hints do not outlive a compaction.
    pub(super) fn trace_witnesses(&mut self) -> Fallible<()> {
        if self.has_spilled() {
            return self.trace_on_disk();
        }
        self.detach_witnesses()?;
        self.complete_witnesses()
    }

    /// Traces each witness as far back as the hints lead, after which it needs no id.
    pub(super) fn detach_witnesses(&mut self) -> Fallible<()> {
        for way in self.witnesses.ways() {
            if let Way::To(id, depth) = *way {
                // A checkpoint needs them all, and is taken once the search is told to stop.
                if self.spilling.is_none() {
                    self.context.check_stop()?;
                }
                *way = Way::Back(descent_to(&mut self.pool, id, depth)?);
            }
        }
        Ok(())
    }

    /// On disk, it returns early when a checkpoint is due.
    pub(super) fn complete_witnesses(&mut self) -> Fallible<()> {
        let descents = self.witnesses.descents().collect();
        complete(
            self.context,
            &mut self.pool,
            self.spilling.as_ref(),
            descents,
        )
    }

    pub(super) fn path_to(&mut self, id: StateId, depth: u32) -> Fallible<Path> {
        let (mut descent, spilling) = (
            descent_to(&mut self.pool, id, depth)?,
            self.spilling.as_ref(),
        );
        complete(self.context, &mut self.pool, spilling, vec![&mut descent])?;
        Ok(descent.into_path())
    }
}

pub fn descent_to(pool: &mut Pool, mut id: StateId, mut depth: u32) -> Fallible<Descent> {
    pool.with_hints(|space, worker, hints| {
        let mut steps = Path::new();
        while space.has_hint(id) {
            depth = depth.checked_sub(1).ok_or(End::IMPURE)?;
            let (parent, index) = worker.find_parent(space, id, hints.of(id)?.first_expanded())?;
            steps.try_reserve(1).map_err(|_| End::OutOfMemory)?;
            steps.push(index);
            id = parent;
        }
        let (state, depth) = match id {
            StateId::INITIAL => (Vec::new(), 0),
            _ => (worker.read(space, id).to_vec(), depth),
        };
        Ok(Descent {
            state,
            depth,
            steps,
        })
    })
}

fn complete(
    context: Context,
    pool: &mut Pool,
    spilling: Option<&Spilling>,
    mut descents: Vec<&mut Descent>,
) -> Fallible<()> {
    pool.with_hints(|space, worker, _| {
        let scan: &ancestry::Scan = &|visit| match (&space.compact, spilling) {
            (Some(compact), _) => compact.archive.run().segments().try_for_each(visit),
            (None, Some(it)) => it.checkpoint.archive.scan(it.disk.shelf, visit),
            (None, None) => Ok(()),
        };
        let must_pause = || spilling.is_some_and(|it| it.disk.shelf.is_due());
        ancestry::trace(
            context,
            (&space.store, scan),
            worker,
            &mut descents,
            must_pause,
        )
    })
}
