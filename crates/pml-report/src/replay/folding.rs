//! Which steps of a long trace to show.

use std::ops::Range;

pub(crate) struct Folding {
    /// A trace of up to this many steps is shown whole.
    pub limit: usize,
    pub first: usize,
    pub last: usize,
    /// On each side of the start of a cycle.
    pub near_cycle: usize,
}

impl Folding {
    /// In order and apart, counting steps from 0.
    pub fn ranges(&self, length: usize, cycle_start: Option<usize>) -> Vec<Range<usize>> {
        let first = 0..if length <= self.limit {
            length
        } else {
            self.first
        };
        let near = |at: usize| at.saturating_sub(self.near_cycle)..length.min(at + self.near_cycle);
        let mut later = Vec::from_iter(cycle_start.map(near));
        later.push(length.saturating_sub(self.last)..length);
        later.sort_by_key(|range| range.start);
        let mut ranges = vec![first];
        for range in later {
            match ranges.last_mut() {
                // Hiding a single step would save nothing.
                Some(last) if range.start <= last.end + 1 => last.end = last.end.max(range.end),
                _ => ranges.push(range),
            }
        }
        ranges
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_start_the_end_and_the_start_of_the_cycle() {
        let folding = Folding {
            limit: 60,
            first: 8,
            last: 20,
            near_cycle: 5,
        };
        for length in 1..200 {
            for cycle_start in (0..=length).map(Some).chain([None]) {
                let ranges = folding.ranges(length, cycle_start);
                let shown = |step| ranges.iter().any(|range| range.contains(&step));
                assert!(
                    ranges
                        .windows(2)
                        .all(|pair| pair[0].end + 1 < pair[1].start)
                );
                assert!(shown(0) && shown(length - 1) && !shown(length));
                assert!(cycle_start.is_none_or(|start| start == length || shown(start)));
                assert!(ranges.iter().map(Range::len).sum::<usize>() <= folding.limit);
                assert!(length > folding.limit || ranges.len() == 1);
            }
        }
    }
}
