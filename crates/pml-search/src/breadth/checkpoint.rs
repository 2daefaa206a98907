//! Checkpoints, which are taken only while the store is empty and every state is on disk.

use super::BreadthFirst;
use super::witnesses::SavedWitnesses;
use crate::archive::DiskArchive;
use crate::context::Fallible;
use crate::store::{BitOrder, Shortage};
use crate::{End, Statistics};
use pml_folder::{Extent, Shelf};
use serde::{Deserialize, Serialize};

/// Where a search puts states when memory is short.
#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub shelf: &'a Shelf<'a>,
    /// Commits to the shelf. Each expander so far has been dropped, so what they noticed can go with it.
    pub commit: &'a dyn Fn(&Checkpoint) -> Result<(), pml_folder::Error>,
}

/// With its extents, all that a search of the same system and query needs to go on.
#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(super) archive: DiskArchive,
    /// Its states and depth are exact, as of some earlier time.
    pub(super) statistics: Statistics,
    level: u32,
    order: BitOrder,
    witnesses: SavedWitnesses,
}

impl Checkpoint {
    pub fn extents(&self) -> impl Iterator<Item = &Extent> {
        self.archive.extents()
    }
}

impl BreadthFirst<'_, '_> {
    /// Goes on from the checkpoint that it was given, if any.
    pub(super) fn resume(&mut self) -> Fallible<()> {
        let Some(spilling) = self.spilling.as_mut().filter(|it| it.has_begun) else {
            return Ok(());
        };
        let (saved, space) = (&mut spilling.checkpoint, self.pool.space());
        (self.statistics, self.probes) = (saved.statistics, None);
        (self.statistics.bytes, self.statistics.techniques.resumed) = (0, true);
        self.witnesses.restore(std::mem::take(&mut saved.witnesses));
        space.take_unexpanded();
        space.store.adopt(&saved.order);
        space.depth = saved.level;
        *space.transitions.get_mut() = saved.statistics.transitions;
        // Damage is better found now than hours later.
        let mut words = Vec::new();
        for extent in saved.extents() {
            self.context.check_stop()?;
            spilling.disk.shelf.read(extent, &mut words)?;
        }
        self.finish_merges()?;
        self.level_states = self.spilling().checkpoint.archive.waiting_states().max(1);
        Ok(())
    }

    /// Candidates may be stale, so only settled states count.
    pub(super) fn measure_disk(&mut self) {
        if let Some(spilling) = self.spilling.as_ref().filter(|it| it.has_begun) {
            let (saved, statistics) = (&spilling.checkpoint, &mut self.statistics);
            statistics.states = saved.statistics.states.max(saved.archive.len);
            statistics.depth = saved.statistics.depth.max(saved.archive.deepest.into());
            let most = &mut statistics.techniques.disk_bytes;
            *most = spilling.disk.shelf.most_bytes().max(*most);
        }
    }

    /// Frees space on disk, and takes a checkpoint if one is worth while.
    pub(super) fn tidy(&mut self) -> Fallible<()> {
        let spilling = self.spilling();
        spilling.disk.shelf.tidy(spilling.checkpoint.extents())?;
        match spilling.disk.shelf.is_nearly_due() {
            true => self.commit(),
            false => Ok(()),
        }
    }

    fn commit(&mut self) -> Fallible<()> {
        self.measure();
        self.pool.renew_workers();
        let spilling = self.spilling.as_mut().expect("it has a state folder");
        let (saved, space) = (&mut spilling.checkpoint, self.pool.space());
        (saved.level, saved.order) = (space.depth, space.store.bit_order());
        (saved.statistics, saved.witnesses) = (self.statistics, self.witnesses.save());
        Ok((spilling.disk.commit)(saved)?)
    }

    /// Takes a checkpoint wherever the search stands, even if it was told to stop.
    pub(super) fn suspend(&mut self) -> Fallible<()> {
        if self.pool.space().depth == 0 {
            return Ok(());
        } else if self.spilling().disk.shelf.fault().is_some() {
            return Err(End::Halted);
        }
        self.pool.worker.expander.persist();
        self.spill(&Shortage::default())?;
        self.commit()
    }

    /// Traces the witnesses through the files. That may take long, so how far it came is kept too.
    pub(super) fn trace_on_disk(&mut self) -> Fallible<()> {
        self.detach_witnesses()?;
        while self.witnesses.descents().any(|it| it.depth > 0) {
            self.suspend()?;
            if let Err(reason) = self.complete_witnesses() {
                return self.suspend().and(Err(reason));
            }
        }
        Ok(())
    }
}
