//! One thread's part of a merge: the keys that several runs have in one range.

use super::run::{Encoded, FiledRun, KeyRange, compare};
use super::{Settled, Workspace};
use crate::archive::encoder::Encoder;
use crate::archive::entries::{Entries, partition_point};
use crate::context::Fallible;
use crate::store::ANY;

/// To look a key up costs as much as to decode so many, and to open a file as much as so many.
const STEPS_A_LOOKUP: usize = 16;
const STEPS_A_READ: usize = 4000;

/// The number of all these states' successors.
pub type CountTransitions<'a> = dyn Fn(&Entries) -> Fallible<u64> + Sync + 'a;

/// What makes a merge a settling.
#[derive(Clone, Copy)]
pub struct Sieve<'a> {
    pub visited: &'a [FiledRun],
    pub level: u32,
    pub recent: u32,
    pub count_transitions: &'a CountTransitions<'a>,
}

#[derive(Default)]
pub struct Piece {
    /// Each with the number of its states that now wait.
    pub segments: Vec<(Encoded, usize)>,
    pub settled: Settled,
    pub deepest: u32,
    /// The transitions of the stale candidates that had been expanded.
    pub repeated: u64,
}

#[derive(Default)]
pub struct Scratch {
    words: Vec<u64>,
    spare: Vec<Entries>,
    is_stale: Vec<bool>,
    encoder: Encoder,
}

impl Scratch {
    pub fn merge(
        &mut self,
        space: Workspace,
        sources: &[FiledRun],
        range: &KeyRange,
        sieve: Option<Sieve>,
    ) -> Fallible<Piece> {
        let (mut entries, mut piece) = (self.union(space, sources, range)?, Piece::default());
        if let Some(sieve) = sieve {
            self.settle(space, &mut entries, sieve, &mut piece)?;
        }
        for part in entries.parts(space.segment_keys()) {
            let depths = || entries.depths[part.clone()].iter();
            let waiting = sieve.map_or(0, |it| {
                depths().filter(|&&depth| depth >= it.recent).count()
            });
            let segment = Encoded::new(&mut self.encoder, &entries, part);
            piece.segments.push((segment, waiting));
        }
        self.spare.push(entries);
        Ok(piece)
    }

    fn empty(&mut self, space: Workspace) -> Entries {
        let mut entries = self.spare.pop().unwrap_or_default();
        entries.clear(space.key_words);
        entries
    }

    /// A key has its depth from the oldest run that has it. Lists of like length are merged as they
    /// come, so that few are in memory at once.
    fn union(
        &mut self,
        space: Workspace,
        sources: &[FiledRun],
        range: &KeyRange,
    ) -> Fallible<Entries> {
        let mut lists = Vec::<Entries>::new();
        for (number, run) in sources.iter().enumerate() {
            let mut newer = self.decode(space, run, range)?;
            let is_last = number + 1 == sources.len();
            while let Some(older) = lists.pop_if(|older| is_last || older.len() < 2 * newer.len()) {
                let mut both = self.empty(space);
                with_key_words!(space.key_words, both.unite(&older, 0..older.len(), &newer));
                self.spare
                    .extend([older, std::mem::replace(&mut newer, both)]);
            }
            lists.push(newer);
        }
        Ok(lists.pop().unwrap_or_else(|| self.empty(space)))
    }

    fn decode(&mut self, space: Workspace, run: &FiledRun, range: &KeyRange) -> Fallible<Entries> {
        let mut entries = self.empty(space);
        let is_early = |key: &[u64]| compare(key, &range.from).is_lt();
        let is_in_time = |key: &[u64]| range.until.iter().all(|end| compare(key, end).is_lt());
        for filed in run.within(range) {
            space.context.check_stop()?;
            let segment = filed.read(space.shelf, &mut self.words)?;
            let first = segment.blocks_while(is_early).saturating_sub(1);
            for block in first..segment.blocks_while(is_in_time) {
                segment.decode_block(block, &mut entries);
                if block == first && is_early(&filed.first) {
                    entries.retain_from(0, |key, _| !is_early(key));
                }
            }
        }
        entries.truncate(partition_point(entries.len(), |at| {
            is_in_time(entries.key::<ANY>(at))
        }));
        Ok(entries)
    }

    fn settle(
        &mut self,
        space: Workspace,
        entries: &mut Entries,
        sieve: Sieve,
        piece: &mut Piece,
    ) -> Fallible<()> {
        let (candidates, mut repeated) = (entries.len(), self.empty(space));
        // Most stale states are recent.
        for run in sieve.visited.iter().rev() {
            piece.settled.steps += self.mark_stale(space, entries, run)? as u64;
            if !self.is_stale.contains(&true) {
                continue;
            }
            let mut marks = self.is_stale.iter();
            entries.retain_from(0, |key, depth| {
                let is_stale = *marks.next().expect("each has a mark");
                if is_stale & (depth < sieve.level) {
                    repeated.push(key, depth);
                }
                !is_stale
            });
        }
        if repeated.len() > 0 {
            piece.repeated = (sieve.count_transitions)(&repeated)?;
        }
        self.spare.push(repeated);
        piece.settled.new = entries.len() as u64;
        piece.settled.stale = (candidates - entries.len()) as u64;
        piece.deepest = entries.depths.iter().copied().max().unwrap_or(0);
        Ok(())
    }

    /// Reads only the segments that could have one of the keys. Returns about how many steps it took.
    fn mark_stale(
        &mut self,
        space: Workspace,
        entries: &Entries,
        run: &FiledRun,
    ) -> Fallible<usize> {
        self.is_stale.clear();
        self.is_stale.resize(entries.len(), false);
        let (key, mut start, mut steps) = (|at| entries.key::<ANY>(at), 0, 0);
        while start < entries.len() {
            let (filed, next) = run.around(key(start));
            let is_before_next = |at| next.is_none_or(|next| compare(key(at), next).is_lt());
            let end = partition_point(entries.len(), is_before_next);
            if let Some(filed) = filed {
                space.context.check_stop()?;
                let segment = filed.read(space.shelf, &mut self.words)?;
                segment.mark(entries, start..end, &mut self.is_stale);
                steps += STEPS_A_READ + filed.len.min((end - start) * STEPS_A_LOOKUP);
            }
            start = end;
        }
        Ok(steps)
    }
}
