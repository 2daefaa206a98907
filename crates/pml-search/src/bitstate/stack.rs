//! A depth-first stack in about a byte for each level.
//!
//! A level keeps only which successor it is at. The topmost also keep their successors, and a few
//! keep their state: every `STRIDE`th near the top, and every `LONG_STRIDE`th below. Returning to
//! a level replays the steps from such a state, at about two more expansions for each level.

use super::frames::Frames;
use crate::context::{Context, Fallible};
use crate::cycles::StepSets;
use crate::store::mix;
use crate::{End, Path};
use pml_memory::Stack;
use pml_system::{Expander, Expansion, Goals, Label, Processes, Shape};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

const STRIDE: usize = 32;
const LONG_STRIDE: usize = STRIDE * STRIDE;
/// Levels that keep their successors, and also states kept at the short stride.
const KEPT: usize = 2 * STRIDE;

/// Room is left for this many successors at each of those levels.
const USUAL_SUCCESSORS: usize = 16;

/// A state's expansion.
pub struct Level {
    depth: usize,
    /// The successor that is tried first.
    first: usize,
    pub hash: u64,
    expansion: Expansion,
    pub hashes: Vec<u64>,
}

pub struct SearchStack<'a> {
    expander: Box<dyn Expander + 'a>,
    shape: Shape,
    seed: u64,
    frames: Frames,
    checkpoints: Stack<u64>,
    /// Each is a depth and its state.
    near_checkpoints: Vec<(usize, Vec<u64>)>,
    levels: Box<[Level; KEPT]>,
    /// What is expanded next, and its hash.
    state: Vec<u64>,
    hash: u64,
    most_levels: usize,
    /// The levels below this are only the way here: another stack tries their other successors.
    floor: usize,
}

impl<'a> SearchStack<'a> {
    /// An empty stack of at most `bytes`.
    pub fn new(context: Context<'a>, seed: u64, bytes: usize, notes: bool) -> Fallible<Self> {
        let shape = context.shape();
        let stride_bytes = Frames::bytes_per_level(notes) * LONG_STRIDE + 8 * shape.state_words;
        let strides = (bytes / stride_bytes).max(1);
        Ok(SearchStack {
            expander: context.expander(),
            shape,
            seed: fastrand::Rng::with_seed(seed).u64(..),
            frames: Frames::new(context.budget(), strides * LONG_STRIDE, notes)?,
            near_checkpoints: vec![(0, context.initial().to_vec()); KEPT],
            checkpoints: Stack::with_capacity(context.budget(), strides * shape.state_words)?,
            levels: Box::new(std::array::from_fn(|_| Level::new(shape))),
            state: context.initial().to_vec(),
            hash: 0,
            most_levels: strides * LONG_STRIDE,
            floor: 0,
        })
    }

    /// About what its topmost levels take, which no budget counts.
    pub fn buffer_bytes(&self) -> usize {
        KEPT * (USUAL_SUCCESSORS + 1) * self.shape.record_words() * size_of::<u64>()
    }

    /// Pushes the initial state on a new stack.
    pub fn start(&mut self) -> Fallible<()> {
        self.hash = hash_of(&self.state, self.seed);
        self.push_state(0)
    }

    /// The levels whose other successors are this stack's to try.
    #[inline(always)]
    pub fn own_levels(&self) -> usize {
        self.len() - self.floor
    }

    /// About what it costs to be relieved, in expansions: a replay, and a copy of the way here.
    pub fn cost_of_relief(&self) -> usize {
        KEPT + self.len().min(LONG_STRIDE) + self.len() / LONG_STRIDE
    }

    /// Takes over the lower half of the own levels of `other`.
    #[cold]
    pub fn relieve(&mut self, other: &mut SearchStack) -> Fallible<()> {
        let levels = other.floor + other.own_levels() / 2;
        self.frames.copy_from(&other.frames, levels)?;
        let words = levels.div_ceil(LONG_STRIDE) * self.state.len();
        self.checkpoints.copy_from(&other.checkpoints[..words])?;
        self.near_checkpoints
            .iter_mut()
            .for_each(|(depth, _)| *depth = usize::MAX);
        self.levels
            .iter_mut()
            .for_each(|level| level.depth = usize::MAX);
        self.floor = std::mem::replace(&mut other.floor, levels);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() == self.most_levels
    }

    #[inline(always)]
    pub fn top(&self) -> &Level {
        &self.levels[(self.len() - 1) % KEPT]
    }

    #[inline(always)]
    pub fn note(&self) -> u32 {
        self.frames.top_note().into()
    }

    /// Moves on to the top state's next successor whose hash `accept` takes, and returns its index.
    #[inline(always)]
    pub fn advance(&mut self, mut accept: impl FnMut(u64) -> bool) -> Fallible<Option<usize>> {
        let depth = self.len() - 1;
        self.restore()?;
        let level = &self.levels[depth % KEPT];
        for tried in self.frames.tried(depth)..level.hashes.len() {
            let index = level.index_of(tried);
            if accept(level.hashes[index]) {
                self.frames.set_tried(depth, tried + 1);
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Makes `top` valid after a `pop`.
    #[inline(always)]
    pub fn restore(&mut self) -> Fallible<()> {
        if self.top().depth != self.len() - 1 {
            self.replay(self.len() - 1, |_, _, _| {})?;
        }
        Ok(())
    }

    #[inline(always)]
    fn current(&self, depth: usize) -> usize {
        self.levels[depth % KEPT].index_of(self.frames.tried(depth) - 1)
    }

    /// Pushes the top state's current successor.
    #[inline(always)]
    pub fn push(&mut self, note: u32) -> Fallible<()> {
        self.step_from(self.len() - 1);
        self.push_state(note)
    }

    /// Pushes the top state again, for another search to start from.
    pub fn push_again(&mut self, note: u32) -> Fallible<()> {
        self.push_state(note)
    }

    #[inline(always)]
    fn step_from(&mut self, depth: usize) {
        // A level that has tried no successor is followed by its own state.
        if self.frames.tried(depth) != 0 {
            let (level, index) = (&self.levels[depth % KEPT], self.current(depth));
            self.state.copy_from_slice(level.successor(index));
            self.hash = level.hashes[index];
        }
    }

    #[inline(always)]
    fn push_state(&mut self, note: u32) -> Fallible<()> {
        let depth = self.len();
        if depth.is_multiple_of(LONG_STRIDE) {
            self.checkpoints
                .truncate(depth / LONG_STRIDE * self.state.len());
            for &word in &self.state {
                self.checkpoints.push(word)?;
            }
        }
        self.frames.push(note as u16)?;
        self.expand(depth)
    }

    pub fn pop(&mut self) {
        self.frames.pop();
    }

    #[inline(always)]
    fn expand(&mut self, depth: usize) -> Fallible<()> {
        if depth.is_multiple_of(STRIDE) {
            let (kept, state) = &mut self.near_checkpoints[depth / STRIDE % KEPT];
            *kept = depth;
            state.copy_from_slice(&self.state);
        }
        let level = &mut self.levels[depth % KEPT];
        self.expander.expand(&self.state, &mut level.expansion)?;
        level.hashes.clear();
        for record in level.expansion.successors.iter() {
            (level.hashes).push(hash_of(self.shape.state(record), self.seed));
        }
        level.depth = depth;
        level.hash = self.hash;
        level.first = ((level.hash % (1 << 32) * level.hashes.len() as u64) >> 32) as usize;
        Ok(())
    }

    /// Takes the state of a checkpoint at or below `depth`, and returns the checkpoint's depth.
    fn rewind(&mut self, depth: usize) -> usize {
        let (kept, state) = &self.near_checkpoints[depth / STRIDE % KEPT];
        let words = self.state.len();
        let (kept, state) = match *kept == depth / STRIDE * STRIDE {
            true => (*kept, &state[..]),
            false => (
                depth / LONG_STRIDE * LONG_STRIDE,
                &self.checkpoints[depth / LONG_STRIDE * words..][..words],
            ),
        };
        self.state.copy_from_slice(state);
        self.hash = hash_of(state, self.seed);
        kept
    }

    /// Expands the levels again from the checkpoint at or below `from`, and shows `visit` the depth,
    /// the expansion and the current successor of each that has one.
    #[cold]
    fn replay(&mut self, from: usize, mut visit: impl FnMut(usize, &Level, usize)) -> Fallible<()> {
        for depth in self.rewind(from)..self.len() {
            let earlier = &self.levels[depth % KEPT];
            let has_strayed = earlier.depth == depth && earlier.hash != self.hash;
            self.expand(depth)?;
            if has_strayed || self.frames.tried(depth) > self.levels[depth % KEPT].hashes.len() {
                return Err(End::IMPURE);
            } else if self.frames.tried(depth) != 0 {
                visit(depth, &self.levels[depth % KEPT], self.current(depth));
            }
            self.step_from(depth);
        }
        Ok(())
    }

    /// The current successors of the levels from `from` on.
    pub fn path(&mut self, from: usize) -> Fallible<Path> {
        let mut path = Path::new();
        self.replay(from, |depth, _, index| {
            path.extend((depth >= from).then_some(index as u32))
        })?;
        Ok(path)
    }

    /// Shows `visit` the level and the successor of each step from the level `from` on, and
    /// returns whether they lead back to that level's state.
    pub fn follow_cycle(
        &mut self,
        from: usize,
        mut visit: impl FnMut(&Level, usize),
    ) -> Fallible<bool> {
        self.rewind(from);
        let mut start = self.state.clone();
        self.replay(from, |depth, level, index| {
            if depth < from {
                start.copy_from_slice(level.successor(index));
            } else {
                visit(level, index);
            }
        })?;
        Ok(self.state == start)
    }
}

#[inline(always)]
fn hash_of(state: &[u64], seed: u64) -> u64 {
    mix(FxBuildHasher.hash_one(state) ^ seed, 0xa076_1d64_78bd_642f)
}

impl Level {
    fn new(shape: Shape) -> Level {
        Level {
            depth: usize::MAX,
            first: 0,
            hash: 0,
            expansion: Expansion::new(shape),
            hashes: Vec::new(),
        }
    }

    /// The successor that is tried after this many others.
    #[inline(always)]
    fn index_of(&self, tried: usize) -> usize {
        let index = self.first + tried;
        index.checked_sub(self.hashes.len()).unwrap_or(index)
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        self.expansion.successors.shape()
    }

    #[inline(always)]
    pub fn goals(&self) -> Goals {
        self.expansion.here | self.expansion.next
    }

    #[inline(always)]
    pub fn enabled(&self) -> Processes {
        self.expansion.enabled
    }

    pub fn read_sets(&self, index: usize, step: &mut StepSets) {
        for (word, enabled) in step.enabled.iter_mut().enumerate() {
            *enabled = self.expansion.enabled_word(word);
        }
        step.movers
            .copy_from_slice(self.shape().movers(self.expansion.successors.get(index)));
    }

    #[inline(always)]
    fn successor(&self, index: usize) -> &[u64] {
        self.shape().state(self.expansion.successors.get(index))
    }

    #[inline(always)]
    pub fn label(&self, index: usize) -> Label {
        self.shape().label(self.expansion.successors.get(index))
    }

    #[inline(always)]
    pub fn movers(&self, index: usize) -> Processes {
        Processes::from_words(self.shape().movers(self.expansion.successors.get(index)))
    }
}
