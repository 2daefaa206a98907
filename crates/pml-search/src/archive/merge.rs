//! Adds many keys to the archive at once.
//!
//! The new keys are sorted and cut into pieces, each within one segment. Threads merge a wave of
//! pieces into new segments, and then the memory of all that the wave has used up is given back.

use super::encoder::Encoder;
use super::entries::{Entries, is_less, known, nth, partition_point};
use super::segment::Segment;
use super::{Archive, Unsorted};
use crate::context::{Context, Fallible};
use crate::store::ANY;
use crate::threads::share_out;

const PIECES_A_THREAD: usize = 8;
/// A wave holds about this many keys at most for each that the archive will have.
const WAVE_SHARE: usize = 64;
/// Scratch space is not charged. So the threads' segments together have at most one part in this many
/// of the budget, or else this many words.
const SCRATCH_SHARE: usize = 400;
const FREE_WORDS: usize = 1 << 13;

/// New records, greatest first, and the part of a segment that lies among them.
struct Piece<'a> {
    records: &'a [u32],
    segment: Option<&'a [u64]>,
    /// The least new key of this piece and of the next, where they divide a segment.
    from: Option<Vec<u64>>,
    until: Option<Vec<u64>>,
}

#[derive(Default)]
struct Merger {
    stride: usize,
    key_words: usize,
    segment_keys: usize,
    old: Entries,
    new: Entries,
    merged: Entries,
    encoder: Encoder,
}

impl Archive {
    /// Adds each key with the depth that is its tag under `depth_mask`, unless it is here already.
    /// The keys are distinct, and from now on have `key_words`. `visit` sees each one's units and
    /// tag, in ascending order. After an error the archive is empty.
    pub fn merge(
        &mut self,
        context: Context,
        threads: usize,
        mut new: Unsorted,
        (key_words, depth_mask): (usize, u32),
        mut visit: impl FnMut(&[u32], u32) -> Fallible<()>,
    ) -> Fallible<()> {
        let mut old = std::mem::replace(self, Archive::of(self.run.sibling(), key_words));
        new.sort(context, threads)?;
        let (mut run, stride) = (old.run.sibling(), new.stride);
        let segment_keys = run.segment_keys(key_words);
        let scratch_words = (run.budget_words() / SCRATCH_SHARE).max(FREE_WORDS);
        let threads = (scratch_words / (segment_keys * key_words)).clamp(1, threads);
        let merger = |_| Merger {
            stride,
            key_words,
            segment_keys,
            ..Merger::default()
        };
        let mut mergers = Vec::from_iter((0..threads).map(merger));
        let wave_len = ((old.len + new.len) / segment_keys / WAVE_SHARE)
            .clamp(threads, threads * PIECES_A_THREAD);
        let key_of = |record: &[u32]| {
            let mut entry = Entries::default();
            entry.clear(key_words);
            entry.push_units::<ANY>(&record[..stride - 1], 0);
            entry.keys
        };
        let (segments, mut segment, mut from) = (old.first_ranks.len(), 0, None);
        while segment < segments.max(1) {
            context.check_stop()?;
            let (units, first_segment, mut end) = (&*new.units.units(), segment, new.len);
            let record = |at: usize| nth(units, stride, at);
            let mut wave = Vec::new();
            while wave.len() < wave_len && segment < segments.max(1) {
                let beyond = if segment + 1 < segments {
                    let mut next = nth(&old.first_keys, old.key_words, segment + 1).to_vec();
                    next.resize(key_words, 0);
                    partition_point(end, |at| !is_less(&key_of(record(at)), &next))
                } else {
                    0
                };
                let pieces = (end - beyond).div_ceil(segment_keys).max(1);
                let start = end - (end - beyond).div_ceil(pieces);
                let until = (start > beyond).then(|| key_of(record(start - 1)));
                wave.push(Piece {
                    records: &units[start * stride..end * stride],
                    segment: (segment < segments).then(|| old.run.words(segment)),
                    from: std::mem::replace(&mut from, until.clone()),
                    until,
                });
                segment += usize::from(start == beyond);
                end = start;
            }
            let written = share_out(&mut mergers, wave, |merger, piece| {
                with_key_words!(key_words, merger.merge(piece, depth_mask))
            });
            for at in (end..new.len).rev() {
                visit(&record(at)[..stride - 1], record(at)[stride - 1])?;
            }
            new.len = end;
            old.run.skip(segment.min(segments) - first_segment);
            // Shrinking takes a call to the system, so it should be rare.
            if size_of_val(&units[end * stride..]) > run.budget().available() {
                new.units.truncate(end * stride)?;
            }
            (written.iter().flatten()).try_for_each(|words| run.push(words))?;
        }
        *self = Archive::of(run, key_words);
        Ok(())
    }
}

impl Merger {
    /// The words of each segment that takes the place of the piece.
    fn merge<const K: usize>(&mut self, piece: Piece, depth_mask: u32) -> Vec<Vec<u64>> {
        let (words, old, new) = (known::<K>(self.key_words), &mut self.old, &mut self.new);
        old.clear(words);
        if let Some(written) = piece.segment {
            let segment = Segment::from_words(written);
            if piece.records.is_empty() && segment.key_words == words {
                return vec![written.to_vec()];
            }
            segment.decode(old);
        }
        new.clear(words);
        for record in piece.records.rchunks_exact(self.stride) {
            let (units, tag) = record.split_at(self.stride - 1);
            new.push_units::<K>(units, tag[0] & depth_mask);
        }
        let place =
            |key: Vec<u64>| partition_point(old.len(), |at| is_less(old.key::<K>(at), &key));
        let among = piece.from.map_or(0, place)..piece.until.map_or(old.len(), place);
        let merged = &mut self.merged;
        merged.clear(words);
        merged.unite::<K>(old, among, new);
        let parts = merged.parts(self.segment_keys);
        parts
            .map(|part| self.encoder.encode(merged, part))
            .collect()
    }
}
