//! The values that each part of a model has, in the states that are shown.

use super::{Extent, Growth, Part, PartProfile, Profile, distinct::Distinct};
use crate::{BigUint, Options};
use pml_lower::{Contents, Encoding, View};
use pml_model::{Model, Type};
use std::ops::RangeInclusive;

/// It has an entry for each so many bytes of the searches' memory, which comes to about 2% more.
const MEMORY_PER_ENTRY: usize = 2048;
const ENTRIES: RangeInclusive<usize> = 4096..=1 << 20;
/// A smaller set would give too poor an estimate.
const FEWEST_THINNED: usize = 128;
/// A variable with fewer values is not suspected of having no bound.
const MANY_VALUES: u64 = 32;

/// A range that grew after this part of the search is still growing.
const EARLY: u64 = 4;

pub struct Census {
    /// Each with the number of its part's tally.
    pub views: Vec<(View, usize)>,
    pub tallies: Vec<Tally>,
    most_entries: usize,
    was_asked_for: bool,
}

pub struct Tally {
    part: Part,
    /// Of a part that is more than one number.
    wholes: Distinct,
    numbers: Distinct,
    /// The least and the greatest number, each with the time at which it came.
    extremes: Option<[(i32, u64); 2]>,
    /// What was counted without being shown.
    pub at_least: BigUint,
    pub is_partial: bool,
}

impl Tally {
    pub fn add_number(&mut self, number: i32, time: u64) {
        self.numbers.insert_number(number);
        let [least, greatest] = self.extremes.get_or_insert([(number, time); 2]);
        if number < least.0 {
            *least = (number, time);
        } else if number > greatest.0 {
            *greatest = (number, time);
        }
    }

    pub fn add(&mut self, view: &View, state: &[u64], time: u64) {
        if (view.owner.as_ref()).is_some_and(|it| it.counter_in(state).is_none()) {
            return;
        }
        match &view.contents {
            Contents::Row(row) => {
                if row.is_one_number() || self.wholes.insert(&pml_system::bytes(state)[row.bytes()])
                {
                    (row.numbers()).for_each(|slot| self.add_number(slot.read(state), time));
                }
            }
            Contents::Locations(all) => {
                let counters = all.iter().map(|it| it.counter_in(state).unwrap_or(0));
                self.wholes.insert(Vec::from_iter(counters));
            }
        }
    }

    fn growth(&self, ty: Type, extent: Extent, now: u64) -> Option<Growth> {
        let [(least, fell), (greatest, rose)] = self.extremes?;
        let (values, possible) = (self.numbers.count(), 1 << ty.bits());

        let spans_type = u64::from(greatest.abs_diff(least)) + 1 >= possible - possible / 64;
        match () {
            () if values < MANY_VALUES || matches!(ty, Type::Chan | Type::Mtype(_)) => None,
            () if spans_type && values >= possible / 4 * 3 => Some(Growth::Wraps),
            () if extent != Extent::CutShort || rose.max(fell) < now / EARLY => None,
            () if greatest.unsigned_abs() >= least.unsigned_abs() => Some(Growth::Rises),
            () => Some(Growth::Falls),
        }
    }
}

impl Census {
    pub fn new(encoding: &Encoding, options: &Options) -> Self {
        let (mut views, mut tallies) = (Vec::new(), Vec::<Tally>::new());
        for view in encoding.views() {
            if tallies.last().is_none_or(|it| it.part != view.part) {
                tallies.push(Tally {
                    part: view.part,
                    wholes: Distinct::default(),
                    numbers: Distinct::default(),
                    extremes: None,
                    at_least: BigUint::ZERO,
                    is_partial: false,
                });
            }
            views.push((view, tallies.len() - 1));
        }
        let entries = options.max_memory / MEMORY_PER_ENTRY;
        Self {
            views,
            tallies,
            most_entries: entries.clamp(*ENTRIES.start(), *ENTRIES.end()),
            was_asked_for: options.profile,
        }
    }

    /// `time` says how far the search had come.
    pub fn add(&mut self, state: &[u64], time: u64) {
        for (view, tally) in &self.views {
            self.tallies[*tally].add(view, state, time);
        }
    }

    /// Whether some wide range has grown since then.
    pub fn has_grown_since(&self, time: u64) -> bool {
        let mut ranges = self.tallies.iter().filter_map(|it| it.extremes);
        ranges.any(|[(least, fell), (greatest, rose)]| {
            u64::from(greatest.abs_diff(least)) >= MANY_VALUES && rose.max(fell) >= time
        })
    }

    /// Thins the largest sets until all fit.
    pub fn trim(&mut self) {
        let sets = (self.tallies.iter_mut()).flat_map(|it| [&mut it.wholes, &mut it.numbers]);
        let mut sets = Vec::from_iter(sets);
        while sets.iter().map(|it| it.entries()).sum::<usize>() > self.most_entries
            && let Some(largest) = sets.iter_mut().max_by_key(|it| it.entries())
            && largest.entries() >= FEWEST_THINNED
        {
            largest.thin();
        }
    }

    /// `now` is the time of its end. `saw_all` is of the states that the search had.
    pub fn finish(self, model: &Model, extent: Extent, saw_all: bool, now: u64) -> Profile {
        let profile = |tally: &Tally| {
            let is_row = tally.wholes.entries() > 0 || tally.wholes.is_estimate();
            let set = [&tally.numbers, &tally.wholes][usize::from(is_row)];
            let shown = BigUint::from(set.count());
            let was_counted = tally.at_least > BigUint::ZERO && !tally.is_partial;
            PartProfile {
                part: tally.part,
                values: match was_counted {
                    true => tally.at_least.clone(),
                    false => shown.max(tally.at_least.clone()),
                },
                is_partial: tally.is_partial || !saw_all || extent != Extent::Whole,
                is_estimate: set.is_estimate() && !was_counted,
                range: (tally.extremes).map(|[(least, _), (greatest, _)]| least..=greatest),
                growth: match tally.part {
                    Part::Variable(id) => tally.growth(model[id].ty, extent, now),
                    Part::Channel(_) | Part::Process(_) => None,
                },
            }
        };
        let mut parts = Vec::from_iter(self.tallies.iter().map(profile));
        parts.retain(|it| it.values > BigUint::ZERO);
        parts.sort_by(|a, b| b.values.cmp(&a.values));
        Profile {
            parts,
            was_asked_for: self.was_asked_for,
        }
    }
}
