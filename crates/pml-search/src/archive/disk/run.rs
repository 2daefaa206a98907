//! Segments on disk, and the index of them that stays in memory.

use crate::archive::Entries;
use crate::archive::encoder::Encoder;
use crate::archive::segment::Segment;
use crate::context::Fallible;
use crate::store::ANY;
use pml_folder::{Extent, Shelf};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::{VecDeque, vec_deque};
use std::ops::Range;

/// A segment that has yet to be written.
pub struct Encoded {
    first: Vec<u64>,
    len: usize,
    words: Vec<u64>,
}

impl Encoded {
    pub fn new(encoder: &mut Encoder, entries: &Entries, range: Range<usize>) -> Encoded {
        Encoded {
            first: entries.key::<ANY>(range.start).to_vec(),
            len: range.len(),
            words: encoder.encode(entries, range),
        }
    }

    pub fn write(self, shelf: &Shelf) -> Fallible<Filed> {
        Ok(Filed {
            extent: shelf.append(&self.words)?,
            first: self.first,
            len: self.len,
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Filed {
    pub first: Vec<u64>,
    pub len: usize,
    pub extent: Extent,
}

impl Filed {
    pub fn read<'w>(&self, shelf: &Shelf, words: &'w mut Vec<u64>) -> Fallible<Segment<'w>> {
        shelf.read(&self.extent, words)?;
        Ok(Segment::from_words(words))
    }
}

/// Keys that were filed before the packing widened are shorter.
pub fn compare(left: &[u64], right: &[u64]) -> Ordering {
    let word = |key: &[u64], i: usize| key.get(i).copied().unwrap_or(0);
    let orders = (0..left.len().max(right.len())).map(|i| word(left, i).cmp(&word(right, i)));
    orders.fold(Ordering::Equal, |lower, higher| higher.then(lower))
}

/// The keys from one up to before another, if there is another.
#[derive(Clone)]
pub struct KeyRange {
    pub from: Vec<u64>,
    pub until: Option<Vec<u64>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FiledRun {
    segments: VecDeque<Filed>,
    len: u64,
}

impl FiledRun {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn push(&mut self, segment: Filed) {
        self.len += segment.len as u64;
        self.segments.push_back(segment);
    }

    pub fn segments(&self) -> vec_deque::Iter<'_, Filed> {
        self.segments.iter()
    }

    /// The number of segments that start at this key or before.
    fn up_to(&self, key: &[u64]) -> usize {
        (self.segments).partition_point(|it| compare(&it.first, key).is_le())
    }

    /// The segments that start after this key.
    pub fn after(&self, key: &[u64]) -> vec_deque::Iter<'_, Filed> {
        self.segments.range(self.up_to(key)..)
    }

    /// The one segment that could have this key, and the first key of the next.
    pub fn around(&self, key: &[u64]) -> (Option<&Filed>, Option<&[u64]>) {
        let next = self.up_to(key);
        let segment = next.checked_sub(1).map(|at| &self.segments[at]);
        (segment, self.segments.get(next).map(|it| &it.first[..]))
    }

    /// The segments that could have keys in the range.
    pub fn within(&self, range: &KeyRange) -> impl Iterator<Item = &Filed> {
        let is_inside =
            |it: &&Filed| (range.until.iter()).all(|end| compare(&it.first, end).is_lt());
        (self
            .segments
            .range(self.up_to(&range.from).saturating_sub(1)..))
        .take_while(is_inside)
    }

    /// Forgets the segments that lie wholly before this key.
    pub fn cut_before(&mut self, key: &[u64]) {
        let passed = self.segments.drain(..self.up_to(key).saturating_sub(1));
        self.len -= passed.map(|it| it.len as u64).sum::<u64>();
    }
}
