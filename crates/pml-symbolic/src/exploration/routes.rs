//! Lets a few runs stand for many. The parts of a footprint do not bear on each other along one route,
//! so all that each part did there goes with all that the others did. A step that moves tokens between
//! six counters then takes as many runs as one counter has values, and not the sixth power of that.

use crate::diagram::{Forest, Node};
use pml_memory::OutOfMemory;
use pml_system::Group;
use rustc_hash::FxHashMap;

/// It forgets everything once it holds this many numbers, which only costs some runs.
const CAPACITY: usize = 1 << 20;

/// What came of a run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lot {
    /// It touched this level, which is above its own.
    PassesUp(usize),
    Steps(usize),
    Busy,
    Blocked,
    Idle,
}

impl Lot {
    pub fn relations(self) -> usize {
        match self {
            Lot::Steps(count) => count,
            Lot::Busy | Lot::Blocked => 1,
            Lot::PassesUp(_) | Lot::Idle => 0,
        }
    }
}

/// What runs must share for their parts to be combined.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    pub group: Group,
    pub top: usize,
    pub lot: Lot,
    pub route: Vec<i32>,
    pub parts: Vec<(u32, u32)>,
}

/// What one part of some runs did: a pattern of where, and a relation for each successor.
#[derive(Clone)]
pub struct Piece {
    pub pattern: Node,
    pub relations: Vec<Node>,
}

#[derive(Default)]
pub struct Routes {
    pieces: FxHashMap<Key, Vec<Piece>>,
    size: usize,
}

impl Routes {
    /// Takes a run's piece for each part, and gives what is known now and was not before, as pieces
    /// that each span all parts.
    pub fn extend(
        &mut self,
        forest: &mut Forest,
        key: Key,
        run: Vec<Piece>,
    ) -> Result<Vec<Piece>, OutOfMemory> {
        if run.len() == 1 {
            return Ok(run);
        }
        let Some(known) = self.pieces.get_mut(&key) else {
            if self.size > CAPACITY {
                *self = Self::default();
            }
            let whole = product(forest, run.iter())?;
            self.size +=
                key.route.len() + 2 * key.parts.len() + run.len() * (8 + whole.relations.len());
            self.pieces.insert(key, run);
            return Ok(vec![whole]);
        };
        let mut news = Vec::new();
        for (part, piece) in run.iter().enumerate() {
            let pattern = forest.include(known[part].pattern, piece.pattern)?;
            if pattern == std::mem::replace(&mut known[part].pattern, pattern) {
                continue;
            }
            for (all, &own) in known[part].relations.iter_mut().zip(&piece.relations) {
                *all = forest.union(*all, own)?;
            }
            let (before, after) = (&known[..part], &known[part + 1..]);
            news.push(product(forest, before.iter().chain([piece]).chain(after))?);
        }
        if news.is_empty() {
            news.push(product(forest, run.iter())?);
        }
        Ok(news)
    }
}

/// There is at least one. It is cheapest if they go from the top down.
fn product<'p>(
    forest: &mut Forest,
    mut pieces: impl DoubleEndedIterator<Item = &'p Piece>,
) -> Result<Piece, OutOfMemory> {
    let mut all = pieces.next_back().expect("a run has a part").clone();
    for piece in pieces.rev() {
        all.pattern = forest.product(piece.pattern, all.pattern)?;
        for (all, &own) in all.relations.iter_mut().zip(&piece.relations) {
            *all = forest.product(own, *all)?;
        }
    }
    Ok(all)
}
