//! Parts of the exhaustive search, for one that spreads over several processes.

mod shard;

pub use crate::store::mix;
pub use shard::Shard;

use crate::breadth::{FIRST_LOOK, Probes, Sightings};
use crate::context::Context;
use crate::probe::Prober;
use crate::{End, Outcome, Query, Settings};
use pml_system::DynSystem;

/// Short depth-first searches beside a breadth-first one, for bugs that lie deep.
#[derive(Default)]
pub struct Probing {
    prober: Prober,
    sightings: Sightings,
}

impl Probing {
    /// Probes until the share due after `transitions` is spent, or something is found.
    pub fn keep_up(
        &mut self,
        system: &dyn DynSystem,
        query: &Query,
        &settings: &Settings,
        transitions: u64,
    ) -> Result<Option<Outcome>, End> {
        let due = transitions + FIRST_LOOK * u64::from(settings.probes_first);
        if due < FIRST_LOOK {
            return Ok(None);
        }
        (self.prober).keep_up(
            Context {
                system,
                uncollapsed: None,
                settings,
            },
            query,
            due,
            &mut self.sightings,
        )
    }
}

/// Shortens what a search has found, among the states around it. Only an inconsistency fails.
pub fn shorten(
    system: &dyn DynSystem,
    query: &Query,
    &settings: &Settings,
    outcome: &mut Outcome,
) -> Result<(), End> {
    crate::shorten::shorten(
        Context {
            system,
            uncollapsed: None,
            settings,
        },
        query,
        outcome,
    )
}
