//! A depth-first stack in a few bytes for each level.
//!
//! A level keeps only which successor it is at. Every `STRIDE`th also keeps its state, and the
//! topmost keep their successors. Returning to a level that has lost them replays the steps from
//! the state below it, which costs at most one more expansion for each level.

use crate::context::{Context, Fallible};
use crate::cycles::Processes;
use crate::memory::Stack;
use crate::store::hash;
use crate::{Expander, Goals, Path, Shape};

const STRIDE: usize = 32;
const KEPT: usize = 2 * STRIDE;

/// A state's expansion.
#[derive(Default)]
pub struct Level {
    depth: usize,
    /// The successor that is tried first.
    first: usize,
    pub hash: u64,
    records: Vec<u64>,
    pub hashes: Vec<u64>,
    pub enabled: Processes,
    pub goals: Goals,
}

pub struct Trail<'a> {
    expander: Box<dyn Expander + 'a>,
    shape: Shape,
    seed: u64,
    /// For each level, the number of successors tried, and a word for the search's own use.
    frames: Stack<[u32; 2]>,
    checkpoints: Stack<u64>,
    levels: Box<[Level; KEPT]>,
    state: Vec<u64>,
    most_levels: usize,
}

impl<'a> Trail<'a> {
    /// A trail of at most `bytes`, with the initial state on it.
    pub fn new(context: Context<'a>, seed: u64, bytes: usize) -> Fallible<Self> {
        let shape = context.system.shape();
        let strides = (bytes / (8 * (STRIDE + shape.state_words))).max(1);
        let mut trail = Trail {
            expander: context.system.expander(),
            shape,
            seed: fastrand::Rng::with_seed(seed).u64(..),
            frames: Stack::with_capacity(context.budget, strides * STRIDE)?,
            checkpoints: Stack::with_capacity(context.budget, strides * shape.state_words)?,
            levels: Box::new(std::array::from_fn(|_| Level::default())),
            state: context.system.initial().to_vec(),
            most_levels: strides * STRIDE,
        };
        trail.push_state(0)?;
        Ok(trail)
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
        self.frames[self.len() - 1][1]
    }

    /// The flag word and the movers of a successor of the top state.
    #[inline(always)]
    pub fn label(&self, index: usize) -> &[u64] {
        &self.top().record(index, self.shape)[self.shape.state_words..]
    }

    /// Moves on to the top state's next successor, and returns its index.
    #[inline(always)]
    pub fn advance(&mut self) -> Fallible<Option<usize>> {
        let depth = self.len() - 1;
        self.restore()?;
        if self.frames[depth][0] as usize == self.top().hashes.len() {
            return Ok(None);
        }
        self.frames[depth][0] += 1;
        Ok(Some(self.current(depth)))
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
        let level = &self.levels[depth % KEPT];
        let index = level.first + self.frames[depth][0].saturating_sub(1) as usize;
        index.checked_sub(level.hashes.len()).unwrap_or(index)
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
        if self.frames[depth][0] != 0 {
            let record = self.levels[depth % KEPT].record(self.current(depth), self.shape);
            self.state
                .copy_from_slice(&record[..self.shape.state_words]);
        }
    }

    #[inline(always)]
    fn push_state(&mut self, note: u32) -> Fallible<()> {
        let depth = self.len();
        if depth.is_multiple_of(STRIDE) {
            self.checkpoints.truncate(depth / STRIDE * self.state.len());
            for &word in &self.state {
                self.checkpoints.push(word)?;
            }
        }
        self.frames.push([0, note])?;
        self.expand(depth)
    }

    pub fn pop(&mut self) {
        self.frames.pop();
    }

    #[inline(always)]
    fn expand(&mut self, depth: usize) -> Fallible<()> {
        let seed = self.seed;
        let hash_of = |state: &[u64]| hash(state.iter().map(|word| word ^ seed));
        let expansion = self.expander.expand(&self.state)?;
        let level = &mut self.levels[depth % KEPT];
        level.records.clear();
        level.records.extend_from_slice(expansion.successors);
        level.hashes.clear();
        let mut rest = expansion.successors;
        while let Some((record, later)) = rest.split_at_checked(self.shape.record_words()) {
            level.hashes.push(hash_of(&record[..self.state.len()]));
            rest = later;
        }
        level.depth = depth;
        level.hash = hash_of(&self.state);
        level.first = ((level.hash % (1 << 32) * level.hashes.len() as u64) >> 32) as usize;
        level.enabled = Processes::from_words(expansion.enabled);
        level.goals = expansion.here | expansion.next;
        Ok(())
    }

    /// Expands the levels again from the checkpoint at or below `from`, and shows `visit` the depth,
    /// the expansion and the current successor of each that has one.
    #[cold]
    fn replay(&mut self, from: usize, mut visit: impl FnMut(usize, &Level, usize)) -> Fallible<()> {
        let words = self.state.len();
        self.state
            .copy_from_slice(&self.checkpoints[from / STRIDE * words..][..words]);
        for depth in from / STRIDE * STRIDE..self.len() {
            self.expand(depth)?;
            if self.frames[depth][0] != 0 {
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

    /// Shows `visit` the enabled set and the record of each step from the level `from` on, and
    /// returns whether they lead back to that level's state.
    pub fn follow_cycle(
        &mut self,
        from: usize,
        mut visit: impl FnMut(Processes, &[u64]),
    ) -> Fallible<bool> {
        let shape = self.shape;
        let mut start =
            self.checkpoints[from / STRIDE * shape.state_words..][..shape.state_words].to_vec();
        self.replay(from, |depth, level, index| {
            let (state, label) = level.record(index, shape).split_at(shape.state_words);
            if depth < from {
                start.copy_from_slice(state);
            } else {
                visit(level.enabled, label);
            }
        })?;
        Ok(self.state == start)
    }
}

impl Level {
    #[inline(always)]
    fn record(&self, index: usize, shape: Shape) -> &[u64] {
        &self.records[index * shape.record_words()..][..shape.record_words()]
    }
}
