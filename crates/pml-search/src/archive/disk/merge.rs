//! Merges runs on disk, in waves. Threads share the pieces of a wave, each of which is a range of keys.
//!
//! After each wave the sources give up what it has used, so a merge needs little more space than they
//! did, and can be taken up again by another process.

use super::piece::{CountTransitions, Piece, Scratch, Sieve};
use super::run::{Filed, FiledRun, KeyRange, compare};
use super::{DiskArchive, Workspace};
use crate::context::Fallible;
use crate::threads::share_out;
use serde::{Deserialize, Serialize};

const PIECES_A_THREAD: usize = 8;
/// A piece ends where this many more segments of the sources have begun.
const SEGMENTS_A_PIECE: usize = 4;
/// A run is merged with all later ones once they have so many times its states. Each visited run
/// slows every settling, and candidates are read just once.
const VISITED_RATIO: u64 = 2;
const CANDIDATE_RATIO: u64 = 10;
/// With more than this many, the later half is merged in any case.
const MOST_RUNS: usize = 12;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Purpose {
    /// Of the candidates, those of less than this depth were expanded.
    Settle {
        level: u32,
    },
    FewerCandidates,
    FewerVisited,
}

#[derive(Serialize, Deserialize)]
pub struct Merge {
    purpose: Purpose,
    /// Oldest first. What they have below `from` is dealt with.
    sources: Vec<FiledRun>,
    from: Vec<u64>,
    output: FiledRun,
}

/// The threads' scratch space.
#[derive(Default)]
pub struct Merger {
    scratch: Vec<Scratch>,
}

impl Merge {
    pub fn new(purpose: Purpose, sources: Vec<FiledRun>) -> Merge {
        Merge {
            purpose,
            sources,
            from: Vec::new(),
            output: FiledRun::default(),
        }
    }

    /// Takes the last runs, if it is time to merge them.
    fn due(runs: &mut Vec<FiledRun>, ratio: u64, purpose: Purpose) -> Option<Merge> {
        let later = |at: usize| runs[at + 1..].iter().map(FiledRun::len).sum::<u64>();
        let first = (0..runs.len())
            .find(|&at| later(at) >= ratio * runs[at].len())
            .or((runs.len() > MOST_RUNS).then_some(MOST_RUNS / 2))?;
        Some(Merge::new(purpose, runs.split_off(first)))
    }

    pub fn runs(&self) -> impl Iterator<Item = &FiledRun> {
        self.sources.iter().chain([&self.output])
    }

    fn next_wave(&self, pieces: usize) -> Vec<KeyRange> {
        let piece = |from: Vec<u64>| {
            let next = (self.sources.iter()).flat_map(|it| it.after(&from).take(SEGMENTS_A_PIECE));
            let mut firsts = Vec::from_iter(next.map(|it| &it.first));
            firsts.sort_by(|a, b| compare(a, b));
            let until = firsts.get(SEGMENTS_A_PIECE - 1).map(|it| it.to_vec());
            KeyRange { from, until }
        };
        let first = Some(piece(self.from.clone()));
        let wave = std::iter::successors(first, |last| last.until.clone().map(piece));
        wave.take(pieces).collect()
    }
}

impl DiskArchive {
    /// Whether a merge is under way, after it has begun one that is due.
    pub fn has_merge(&mut self) -> bool {
        let (candidates, visited) = (&mut self.candidates, &mut self.visited);
        self.merge = (self.merge.take())
            .or_else(|| Merge::due(candidates, CANDIDATE_RATIO, Purpose::FewerCandidates))
            .or_else(|| Merge::due(visited, VISITED_RATIO, Purpose::FewerVisited));
        self.merge.is_some()
    }

    /// Merges one wave, and returns the transitions of the stale candidates that had been expanded.
    /// An error changes nothing.
    pub fn advance(
        &mut self,
        space: Workspace,
        merger: &mut Merger,
        count_transitions: &CountTransitions,
    ) -> Fallible<u64> {
        let merge = self.merge.as_mut().expect("a merge is under way");
        let sieve = match merge.purpose {
            Purpose::Settle { level } => Some(Sieve {
                visited: &self.visited,
                level,
                recent: self.recent,
                count_transitions,
            }),
            Purpose::FewerCandidates | Purpose::FewerVisited => None,
        };
        (merger.scratch).resize_with(space.threads(), Scratch::default);
        let wave = merge.next_wave(space.threads() * PIECES_A_THREAD);
        let until = wave.last().and_then(|last| last.until.clone());
        let pieces = share_out(&mut merger.scratch, wave, |scratch, range| {
            scratch.merge(space, &merge.sources, &range, sieve)
        });
        let mut pieces = pieces.into_iter().collect::<Fallible<Vec<Piece>>>()?;
        if merge.from.is_empty() {
            space.shelf.close_volume();
        }
        let mut written = Vec::new();
        for (segment, waiting) in pieces.iter_mut().flat_map(|it| it.segments.drain(..)) {
            written.push((segment.write(space.shelf)?, waiting));
        }

        for (segment, len) in written {
            (self.waiting).extend((len > 0).then(|| Filed {
                len,
                ..segment.clone()
            }));
            merge.output.push(segment);
        }
        for piece in &pieces {
            self.settled.new += piece.settled.new;
            self.settled.stale += piece.settled.stale;
            self.settled.steps += piece.settled.steps;
            self.len += piece.settled.new;
            self.deepest = self.deepest.max(piece.deepest);
        }
        match until {
            Some(until) => {
                (merge.sources.iter_mut()).for_each(|run| run.cut_before(&until));
                merge.from = until;
            }
            None => self.end_merge(),
        }
        Ok(pieces.iter().map(|piece| piece.repeated).sum())
    }

    fn end_merge(&mut self) {
        let merge = self.merge.take().expect("a merge is under way");
        let runs = match merge.purpose {
            Purpose::FewerCandidates => &mut self.candidates,
            Purpose::Settle { .. } | Purpose::FewerVisited => &mut self.visited,
        };
        runs.extend((merge.output.len() > 0).then_some(merge.output));
    }
}
