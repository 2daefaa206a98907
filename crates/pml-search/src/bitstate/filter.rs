//! A set of hashes in fixed memory, which may take a new hash for an old one but forgets none.
//!
//! A hash picks one cache line, and has a 16-bit print there. A line lists its prints while they
//! fit, at first each with 16 more bits in its second half. Then it becomes a Bloom filter with two
//! bits for each print, the number that reaches the most states in a crowded space. Changing form
//! as memory fills is due to Dillinger and Manolios (2009).

use crate::End;
use crate::context::Fallible;
use crate::cpu::prefetch;
use pml_memory::{Array, Budget};

/// A line's last unit is the length of its list, or has this bit once it is a Bloom filter.
const LAST: usize = 31;
const BLOOM: u16 = 1 << 15;
const HALF: usize = 16;
/// Omissions are estimated from this many lines, each time that half of all have gained a print.
const SAMPLED_LINES: usize = 512;

type Line = [u16; LAST + 1];

pub struct Filter {
    lines: Array<Line>,
    added: u64,
    next_update: u64,
    /// For each hash that is added now, how many are wrongly taken for old.
    odds_of_omission: f64,
    omitted: f64,
}

impl Filter {
    /// Takes `bytes`, or as much of them as the system gives.
    pub fn new(budget: &Budget, bytes: usize) -> Fallible<Filter> {
        let most = bytes / size_of::<Line>();
        let sizes = std::iter::successors(Some(most), |lines| Some(lines / 4 * 3));
        let mut allocations = sizes
            .take_while(|&lines| lines > 0)
            .map(|lines| Array::zeroed(budget, lines));
        Ok(Filter {
            lines: allocations.find_map(Result::ok).ok_or(End::OutOfMemory)?,
            added: 0,
            next_update: 0,
            odds_of_omission: 0.0,
            omitted: 0.0,
        })
    }

    #[inline(always)]
    fn line(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.lines.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch(self.lines.as_ptr().wrapping_add(self.line(hash)));
    }

    /// Returns whether the hash is new.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64) -> bool {
        let line = self.line(hash);
        let line = &mut self.lines[line];
        // No print is a length, or an empty place.
        let print = (hash as u16).max(LAST as u16 + 1);
        let is_new = if line[LAST] & BLOOM != 0 {
            set_bits(line, print)
        } else if usize::from(line[LAST]) < HALF {
            add_to_short_list(line, print, (hash >> 16) as u16)
        } else {
            add_to_list(line, print)
        };
        if is_new {
            self.added += 1;
            self.omitted += self.odds_of_omission;
            if self.added >= self.next_update {
                self.update();
            }
        }
        is_new
    }

    #[cold]
    fn update(&mut self) {
        let sample = &self.lines[..self.lines.len().min(SAMPLED_LINES)];
        let chance = sample.iter().map(chance_of_omission).sum::<f64>() / sample.len() as f64;
        self.odds_of_omission = chance / (1.0 - chance).max(1e-6);
        self.next_update = self.added + self.lines.len().div_ceil(2) as u64;
    }

    /// The estimated share of the new hashes that were recognised as new, if `unseen` more were
    /// never offered. States behind the omitted ones are unknown, so it errs on the high side.
    pub fn coverage(&self, unseen: u64) -> f64 {
        let added = self.added.max(1) as f64;
        added / (added + self.omitted + unseen as f64)
    }
}

#[inline(always)]
fn add_to_short_list(line: &mut Line, print: u16, more: u16) -> bool {
    let matches = |place: usize| (line[place] == print) & (line[HALF + place] == more);
    if (0..HALF).fold(false, |is_old, place| is_old | matches(place)) {
        return false;
    }
    let length = usize::from(line[LAST]);
    line[length] = print;
    if HALF + length < LAST {
        line[HALF + length] = more;
    } else {
        line[HALF..LAST].fill(0);
    }
    line[LAST] += 1;
    true
}

#[inline(always)]
fn add_to_list(line: &mut Line, print: u16) -> bool {
    // With no early exit, this compiles to a few vector instructions.
    if line
        .iter()
        .fold(false, |is_old, &it| is_old | (it == print))
    {
        return false;
    }
    let length = usize::from(line[LAST]);
    if length < LAST {
        line[length] = print;
        line[LAST] += 1;
    } else {
        become_bloom(line, print);
    }
    true
}

#[cold]
fn become_bloom(line: &mut Line, newest: u16) {
    let mut prints = std::mem::take(line);
    prints[LAST] = newest;
    line[LAST] = BLOOM;
    for print in prints {
        set_bits(line, print);
    }
}

/// Returns whether either bit was clear.
#[inline(always)]
fn set_bits(line: &mut Line, print: u16) -> bool {
    let spread = u32::from(print).wrapping_mul(0x9e37_79b9);
    let places = [spread >> 23, spread >> 14 & 511];
    let [(a, bit_a), (b, bit_b)] = places.map(|place| (place as usize / 16, 1 << (place % 16)));
    let is_new = !line[a] & bit_a | !line[b] & bit_b != 0;
    if is_new {
        line[a] |= bit_a;
        line[b] |= bit_b;
    }
    is_new
}

fn chance_of_omission(line: &Line) -> f64 {
    let ones = || line.iter().map(|unit| unit.count_ones()).sum::<u32>();
    match usize::from(line[LAST]) {
        length @ ..HALF => length as f64 / 2_f64.powi(32),
        length @ ..=LAST => length as f64 / 2_f64.powi(16),
        _ => (f64::from(ones()) / 512.0).powi(2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_forgets_nothing_and_estimates_what_it_omits() {
        const BYTES: usize = 64 << 10;
        for (bits_each, least_share) in [(100, 1.0), (24, 0.999), (8, 0.98), (2, 0.8)] {
            let mut filter = Filter::new(&Budget::new(BYTES), BYTES).unwrap();
            let mut random = fastrand::Rng::with_seed(1);
            let hashes: Vec<_> = (0..8 * BYTES / bits_each).map(|_| random.u64(..)).collect();
            let new = hashes.iter().filter(|&&hash| filter.insert(hash)).count();
            assert!(hashes.iter().all(|&hash| !filter.insert(hash)));
            let share = new as f64 / hashes.len() as f64;
            assert!(share >= least_share, "{share} at {bits_each} bits each");
            assert!((filter.coverage(0) - share).abs() < 0.01, "{share}");
        }
    }
}
