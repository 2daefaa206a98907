//! Short searches that take a small share of the time, for bugs too deep for breadth-first search.
//! They are seeded by their number and paid for in transitions, so they repeat exactly.
//!
//! - `depth_first`: finds what lies at the end of many long runs, and cycles.
//! - `best_first`, by `novelty`: finds what takes a few particular steps among many idle ones.

mod best_first;
mod depth_first;
mod novelty;

use crate::breadth::{Probes, Sightings};
use crate::context::{Context, Fallible};
use crate::{End, Outcome, Query};
use best_first::BestFirst;
use depth_first::DepthFirst;

/// Probes may have one transition for so many of the main search's.
const SHARE: u64 = 40;

/// What depth-first probes may have besides, when the main search has done this many transitions.
fn head_start(transitions: u64) -> u64 {
    (transitions / 4).min(100_000)
}

#[derive(Default)]
pub struct Prober {
    depth_first: DepthFirst,
    best_first: BestFirst,
}

impl Probes for Prober {
    fn keep_up(
        &mut self,
        context: Context,
        query: &Query,
        transitions: u64,
        sightings: &mut Sightings,
    ) -> Fallible<Option<Outcome>> {
        let Self {
            depth_first,
            best_first,
        } = self;
        let share = transitions / SHARE;
        let (depth_first_share, best_first_share) = match query.cycles {
            Some(_) => (share, 0),
            None if query.wanted.is_empty() => return Ok(None),
            None => (share / 2, share / 2),
        };
        let allowance = head_start(transitions) + depth_first_share;
        loop {
            let found = if depth_first.spent + depth_first.next_size() <= allowance {
                depth_first.take_turn(context, query, sightings)
            } else if best_first.spent + BestFirst::TURN <= best_first_share {
                best_first.take_turn(context.uncollapsed(), query.wanted, sightings)
            } else {
                return Ok(None);
            };
            if !matches!(found, Ok(None) | Err(End::OutOfMemory)) {
                return found;
            }
        }
    }

    fn turns(&self) -> u64 {
        self.depth_first.turns + self.best_first.turns
    }
}
