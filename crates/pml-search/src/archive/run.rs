//! Segments in a row, whose memory is given back as they are used up from the front.
//!
//! They lie end to end in volumes of one size, so that writing them again and again leaves no holes.

use super::encoder::Encoder;
use super::entries::Entries;
use super::segment::Segment;
use crate::context::Fallible;
use crate::store::ANY;
use pml_memory::{Array, Budget, HUGE_PAGE};
use std::ops::{Range, RangeInclusive};

/// The keys of a segment take one part in this many of the budget, within these bounds. Larger ones
/// compress better, but are written in scratch space of about twelve times their size.
const SEGMENT_SHARE: usize = 1024;
const SEGMENT_WORDS: RangeInclusive<usize> = 1 << 11..=1 << 15;
/// Neither a volume nor a segment takes more than one part in this many.
const VOLUME_SHARE: usize = 128;
const FEWEST_KEYS: usize = 16;

pub struct Run {
    budget: Budget,
    volumes: Vec<Array<u64>>,
    /// Each segment's volume, and its words there.
    places: Vec<(usize, Range<usize>)>,
    /// The segments before this one are used up.
    first: usize,
}

impl Run {
    pub fn new(budget: &Budget) -> Run {
        Run {
            budget: budget.clone(),
            volumes: Vec::new(),
            places: Vec::new(),
            first: 0,
        }
    }

    pub(super) fn budget_words(&self) -> usize {
        (self.budget.used() + self.budget.available()) / size_of::<u64>()
    }

    /// The most keys in a segment that is written now.
    pub fn segment_keys(&self, key_words: usize) -> usize {
        let words = (self.budget_words() / SEGMENT_SHARE)
            .clamp(*SEGMENT_WORDS.start(), *SEGMENT_WORDS.end())
            .min(self.budget_words() / VOLUME_SHARE / 2);
        (words / key_words).max(FEWEST_KEYS)
    }

    pub fn bytes(&self) -> usize {
        self.volumes.iter().map(Array::bytes).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.first == self.places.len()
    }

    pub(super) fn push(&mut self, segment: &[u64]) -> Fallible<()> {
        let mut start = self.places.last().map_or(0, |(_, words)| words.end);
        if start + segment.len() > self.volumes.last().map_or(0, |volume| volume.len()) {
            let words = (self.budget_words() / VOLUME_SHARE).min(HUGE_PAGE / size_of::<u64>());
            (self.volumes).push(Array::zeroed(&self.budget, words.max(segment.len()))?);
            start = 0;
        }
        let (volume, words) = (self.volumes.len() - 1, start..start + segment.len());
        self.volumes[volume][words.clone()].copy_from_slice(segment);
        self.places.push((volume, words));
        Ok(())
    }

    /// Of the segment with this number, which counts those that are used up.
    #[inline(always)]
    pub(super) fn words(&self, number: usize) -> &[u64] {
        let (volume, words) = &self.places[number];
        &self.volumes[*volume][words.clone()]
    }

    #[inline(always)]
    pub(super) fn segment(&self, number: usize) -> Segment<'_> {
        Segment::from_words(self.words(number))
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        (self.first..self.places.len()).map(|number| self.segment(number))
    }

    /// Uses up so many segments at the front.
    pub fn skip(&mut self, segments: usize) {
        let volume_of =
            |number: usize| (self.places.get(number)).map_or(self.volumes.len(), |it| it.0);
        for volume in volume_of(self.first)..volume_of(self.first + segments) {
            self.volumes[volume] = Array::new(&self.budget);
        }
        self.first += segments;
    }

    /// An empty run under the same budget.
    pub(super) fn sibling(&self) -> Run {
        Run::new(&self.budget)
    }

    pub(super) fn budget(&self) -> &Budget {
        &self.budget
    }
}

/// Adds ascending keys to the end of a run, without their depths.
pub struct RunWriter<'a> {
    run: &'a mut Run,
    segment_keys: usize,
    entries: Entries,
    encoder: Encoder,
}

impl<'a> RunWriter<'a> {
    pub fn new(run: &'a mut Run, key_words: usize) -> Self {
        RunWriter {
            segment_keys: run.segment_keys(key_words),
            run,
            entries: Entries {
                key_words,
                ..Entries::default()
            },
            encoder: Encoder::default(),
        }
    }

    pub fn push(&mut self, units: &[u32]) -> Fallible<()> {
        self.entries.push_units::<ANY>(units, 0);
        if self.entries.len() == self.segment_keys {
            self.flush()?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Fallible<()> {
        let entries = &mut self.entries;
        if entries.len() > 0 {
            (self.run).push(&self.encoder.encode(entries, 0..entries.len()))?;
            entries.clear(entries.key_words);
        }
        Ok(())
    }
}
