//! Writes the keys of a whole store to disk.

use super::run::{Encoded, FiledRun};
use super::{DiskArchive, Workspace};
use crate::archive::encoder::Encoder;
use crate::archive::{Entries, Unsorted};
use crate::context::Fallible;
use crate::threads::share_out;

const SEGMENTS_A_THREAD: usize = 8;

/// The depth, if any, with which a record becomes a candidate, and with which it waits.
pub struct Destination {
    pub candidate: Option<u32>,
    pub waiting: Option<u32>,
}

#[derive(Default)]
struct Filer {
    candidates: Entries,
    waiting: Entries,
    encoder: Encoder,
}

impl DiskArchive {
    /// The keys are distinct, and their tags say where they go. No merge may be under way. After an
    /// error, states are lost.
    pub fn file(
        &mut self,
        space: Workspace,
        mut records: Unsorted,
        destination: impl Fn(u32) -> Destination + Sync,
    ) -> Fallible<()> {
        records.sort(space.context, space.most_threads)?;
        let stride = records.stride;
        let units = &records.units.units()[..records.len * stride];
        let mut chunks = units.rchunks(space.segment_keys() * stride);
        let mut filers = Vec::from_iter((0..space.threads()).map(|_| Filer::default()));
        let mut run = FiledRun::default();
        space.shelf.close_volume();
        while chunks.len() > 0 {
            let wave = Vec::from_iter(chunks.by_ref().take(filers.len() * SEGMENTS_A_THREAD));
            let encoded = share_out(&mut filers, wave, |filer, chunk| {
                let words = space.key_words;
                with_key_words!(words, filer.encode(chunk, stride, words, &destination))
            });
            for [candidates, waiting] in encoded {
                if let Some(segment) = candidates {
                    run.push(segment.write(space.shelf)?);
                }
                if let Some(segment) = waiting {
                    self.waiting.push_back(segment.write(space.shelf)?);
                }
            }
        }
        self.candidates.extend((run.len() > 0).then_some(run));
        Ok(())
    }
}

impl Filer {
    /// The records descend.
    fn encode<const K: usize>(
        &mut self,
        records: &[u32],
        stride: usize,
        key_words: usize,
        destination: impl Fn(u32) -> Destination,
    ) -> [Option<Encoded>; 2] {
        self.candidates.clear(key_words);
        self.waiting.clear(key_words);
        for record in records.rchunks_exact(stride) {
            let (units, tag) = record.split_at(stride - 1);
            let Destination { candidate, waiting } = destination(tag[0]);
            if let Some(depth) = candidate {
                self.candidates.push_units::<K>(units, depth);
            }
            if let Some(depth) = waiting {
                self.waiting.push_units::<K>(units, depth);
            }
        }
        [&self.candidates, &self.waiting].map(|entries| {
            (entries.len() > 0).then(|| Encoded::new(&mut self.encoder, entries, 0..entries.len()))
        })
    }
}
