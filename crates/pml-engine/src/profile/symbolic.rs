//! Takes a census of a decision diagram, by projecting it on the slots of each part.

use super::{Extent, Profile, census::Census};
use crate::Options;
use pml_lower::{Contents, Encoding, View};
use pml_symbolic::Search;
use pml_system::Slot;

/// The edges that may be followed for all parts together. A search that was cut short has little time.
const EFFORT: u64 = 1 << 28;
const HURRIED_EFFORT: u64 = 1 << 21;
/// The most values of one view that are listed, where they cannot just be counted.
const MOST_LISTED: u32 = 1 << 18;

pub fn of_diagram(
    search: &mut Search,
    encoding: &Encoding,
    options: &Options,
    extent: Extent,
) -> Profile {
    let (mut census, all_slots) = (Census::new(encoding, options), encoding.slots());
    let mut effort = match extent {
        Extent::CutShort => HURRIED_EFFORT,
        Extent::Whole | Extent::Enough => EFFORT,
    };
    for (view, number) in std::mem::take(&mut census.views) {
        let (tally, slots) = (&mut census.tallies[number], slots_of(&view, &all_slots));
        let numbers = match view.contents {
            Contents::Row(row) => Vec::from_iter(row.numbers()),
            Contents::Locations(_) => Vec::new(),
        };
        let time = numbers
            .iter()
            .map(|&it| search.grew_until(it))
            .max()
            .unwrap_or(0);
        let projection = search.project(&slots, &mut effort);
        match &projection {
            Some(projection) if view.is_plain() => tally.at_least = projection.count(),
            Some(projection) if projection.count() <= MOST_LISTED.into() => {
                projection.for_each(|state| tally.add(&view, state, time));
                census.trim();
                continue;
            }
            _ => tally.is_partial = true,
        }
        // What each slot has held is known without the diagram. In the pool, that may be another part's.
        if view.owner.is_none_or(|it| !it.is_pooled) {
            for slot in numbers {
                (search.values_of(slot)).for_each(|number| tally.add_number(number, time));
            }
        }
    }
    census.finish(encoding.facts.model, extent, true, search.work())
}

fn slots_of(view: &View, all: &[Slot]) -> Vec<Slot> {
    let mut slots = match &view.contents {
        Contents::Row(row) => {
            let before = |end| all.partition_point(|it| (it.offset as usize) < end);
            all[before(row.bytes().start)..before(row.bytes().end)].to_vec()
        }
        Contents::Locations(processes) => processes.iter().map(|it| it.counter).collect(),
    };
    slots.extend(view.owner.iter().map(|it| it.counter));
    slots
}
