//! What is known of each state as it leaves the store: its depth, and whether it has been expanded.

use super::hints::Hints;
use super::space::StateSpace;
use crate::archive::Unsorted;
use crate::context::{Context, Fallible};
use crate::id::{IdRange, StateId};
use crate::store::Shortage;

/// A record's tag is its depth, under a bit that says that it has yet to be expanded.
pub const WAITS: u32 = 1 << 31;
/// Takes the place of the depth of a state that left the store before, and came back to be expanded.
pub const RELOADED: u32 = WAITS - 1;
/// Levels that a search may have.
pub const DEPTH_LIMIT: u32 = RELOADED - 1;

impl StateSpace {
    /// Empties the store and the queues. It gives each state with its tag, but for those that are stale,
    /// or were reloaded and expanded. The initial one must have been expanded. The ids and hints so far
    /// mean nothing afterwards, and after an error no state can be read.
    pub fn take_records(
        &mut self,
        context: Context,
        hints: Hints,
        shortage: &Shortage,
    ) -> Fallible<Unsorted> {
        let (unexpanded, reloaded) = (self.take_unexpanded(), std::mem::take(&mut self.reloaded));
        let mut records = self.store.take_keys(context, shortage)?;
        let (stride, units) = (records.stride, records.units.units());
        let tag_of = |id: StateId| id.index() * stride + stride - 1;
        let reloaded = reloaded.iter().map(|ids| (ids.start(), RELOADED));
        for (id, depth) in (hints.iter().map(|it| (it.first_found(), it.depth()))).chain(reloaded) {
            units[tag_of(id)] = depth;
        }
        for id in unexpanded.into_iter().flatten() {
            units[tag_of(id)] |= WAITS;
        }
        let (mut kept, mut depth) = (0, 0);
        for id in IdRange::new(0..records.len) {
            let (key, tag) = (id.index() * stride..tag_of(id), units[tag_of(id)]);
            // A hint holds until the next.
            if tag & !WAITS != 0 {
                depth = tag & !WAITS;
            }
            let is_needed = if units[key.clone()].iter().all(|&unit| unit == 0) {
                id == StateId::INITIAL
            } else if depth == RELOADED {
                tag & WAITS != 0
            } else {
                !self.is_stale(id)
            };
            for (i, unit) in key.enumerate() {
                units[kept * stride + i] = units[unit];
            }
            units[kept * stride + stride - 1] = tag & WAITS | depth;
            kept += usize::from(is_needed);
        }
        records.len = kept;
        Ok(records)
    }
}
