//! The hot loop: a worker expands its part of a level, sends each successor's key to its owner, and
//! stores the keys that it is sent.
//!
//! All workers pack alike, so a key is made once and stored as it comes. A state that does not fit the
//! keys ends the round, and all widen them before the next.

use super::{Hit, Worker};
use crate::cycles::Graph;
use crate::exchange::Fallible;
use crate::network::{Kind, Letter};
use bytemuck::{Pod, Zeroable};
use pml_search::End;
use pml_search::parts::mix;
use pml_system::{DynSystem, Expansion, Processes};
use std::sync::atomic::Ordering::Relaxed;

/// A batch of successors is full at this many words, or states that were expanded.
const BATCH_WORDS: usize = 3072;
const BATCH_SOURCES: usize = 256;
/// Keys that are stored at once, so that the store's scratch space stays in the cache.
const KEYS_AT_ONCE: usize = 512;
/// A worker's states are numbered in 32 bits, and the last number stands for none.
const MOST_STATES: usize = u32::MAX as usize;

/// It does not depend on the keys, which change as a search goes on.
#[inline(always)]
pub fn owner(state: &[u64], workers: usize) -> usize {
    // A collision costs nothing here, so a sum will do: one that tells each word by its place.
    let (pairs, odd) = state.as_chunks();
    let add = |sum: u64, &[low, high]: &[u64; 2]| {
        sum.rotate_left(11).wrapping_add(low ^ high.rotate_left(37))
    };
    let sum = pairs.iter().fold(odd.first().copied().unwrap_or(0), add);
    let hash = mix(mix(sum, 0x2545_f491_4f6c_dd1d), 0xd6e8_feb8_6659_fd93);
    (((hash >> 32) * workers as u64) >> 32) as usize
}

/// What stands in for each state's parent: one hint for all that a letter brought.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hint {
    pub first_found: u64,
    pub sender: u32,
    /// Among the sender's states. The parents are in the same level, soon after it.
    pub first_expanded: u32,
}

/// Only the initial state has none.
pub fn hint_of(hints: &[Hint], state: usize) -> Option<Hint> {
    let earlier = hints.partition_point(|hint| hint.first_found <= state as u64);
    hints[..earlier].last().copied()
}

pub struct Scratch {
    pub state: Vec<u64>,
    /// The next few to expand, which are unpacked together.
    states: Vec<u64>,
    pub expansion: Expansion,
    records: Vec<u64>,
    /// For a graph, how many records each expansion gave, and who was enabled.
    sources: Vec<(usize, Processes)>,
    keys: Vec<u64>,
    owners: Vec<usize>,
}

impl Scratch {
    pub fn new(system: &dyn DynSystem) -> Self {
        Self {
            state: system.dyn_initial().to_vec(),
            expansion: Expansion::new(system.dyn_shape()),
            states: Vec::new(),
            records: Vec::new(),
            sources: Vec::new(),
            keys: Vec::new(),
            owners: Vec::new(),
        }
    }
}

impl Worker<'_, '_> {
    /// Expands until the round should end. Returns the bits that the keys lack, if that is why.
    pub(super) fn expand_share(&mut self) -> Fallible<Vec<u64>> {
        self.outbox.begin_round(self.cursor as u64);
        let must_stop = || self.settings.stop.load(Relaxed);
        // Each round takes a step, however soon another worker ends it.
        while self.cursor < self.level_end && !must_stop() {
            let end = match self.expand_batch() {
                Err(End::Halted) if must_stop() => break,
                end => end?,
            };
            let Scratch { records, keys, .. } = &mut self.scratch;
            let record_words = self.system.dyn_shape().record_words();
            if let Err(strays) = self.shard.pack(records, record_words, keys) {
                return Ok(strays);
            }
            self.send_batch()?;
            self.cursor = end;
            self.take_letters()?;
            if self.outbox.is_spent() || self.exchange.is_urged() {
                break;
            }
        }
        Ok(Vec::new())
    }

    /// Expands some states from the cursor on, and returns the first that it did not.
    fn expand_batch(&mut self) -> Fallible<usize> {
        let words = self.scratch.state.len();
        let Scratch {
            states,
            expansion,
            records,
            sources,
            ..
        } = &mut self.scratch;
        records.clear();
        sources.clear();
        let (mut next, end) = (self.cursor, self.level_end.min(self.cursor + BATCH_SOURCES));
        let mut place = states.len();
        while next < end && records.len() < BATCH_WORDS {
            if place == states.len() {
                self.shard.read_some(next..end, states);
                place = 0;
            }
            let state = &states[place..place + words];
            // A state that was received is either this one's equal, or comes here before any other use.
            if let Err(invalid) = self.system.dyn_validate(state) {
                let sender = hint_of(&self.hints, next).map(|it| it.sender as usize);
                let deed = format!("sent what is {invalid}");
                return Err((self.exchange).blame(sender.unwrap_or(self.exchange.worker), &deed));
            } else if self.expander.expand(state, expansion).is_err() {
                self.halted_at = Some(next);
                return Err(End::Halted);
            }
            for goal in (expansion.here | expansion.next).iter() {
                let hit = Hit {
                    steps: self.depth + u64::from(!expansion.here.contains(goal)),
                    state: next as u64,
                };
                self.nearest[goal.index()] = self.nearest[goal.index()].min(hit);
            }
            if self.graph.is_some() {
                sources.push((expansion.successors.len(), expansion.enabled));
            }
            records.extend_from_slice(expansion.successors.words());
            (next, place) = (next + 1, place + words);
        }
        Ok(next)
    }

    #[inline(never)]
    fn send_batch(&mut self) -> Fallible<()> {
        let (shape, workers) = (self.system.dyn_shape(), self.exchange.workers);
        let Scratch {
            records,
            sources,
            owners,
            ..
        } = &mut self.scratch;
        let records = records.chunks_exact(shape.record_words());
        owners.clear();
        owners.extend((records.clone()).map(|record| owner(shape.state(record), workers)));
        if let Some(graph) = &mut self.graph {
            let mut steps = records.zip(owners.iter().copied());
            for &(count, enabled) in &*sources {
                graph.add_node(shape, enabled, steps.by_ref().take(count))?;
            }
        }
        self.transitions += owners.len() as u64;
        self.outbox.heading = self.cursor as u64;
        // A copy of a known length needs no call.
        match self.shard.key_words() {
            1 => self.send_keys(1),
            2 => self.send_keys(2),
            3 => self.send_keys(3),
            words => self.send_keys(words),
        }
        Ok(())
    }

    #[inline(always)]
    fn send_keys(&mut self, key_words: usize) {
        let Scratch { keys, owners, .. } = &self.scratch;
        for (key, &owner) in keys.chunks_exact(key_words).zip(owners) {
            self.outbox.push(self.exchange, owner, key);
        }
    }

    pub(super) fn take_letters(&mut self) -> Fallible<()> {
        while let Some(Letter {
            kind, from, words, ..
        }) = self.exchange.receive()?
        {
            match (kind, &words[..], &mut self.graph) {
                (Kind::States, [heading, keys @ ..], _) if self.shard.are_keys(keys) => {
                    self.store(from, *heading as u32, keys)?;
                }
                (Kind::Ids, _, Some(graph)) => {
                    (graph.complete(from, &words)).ok_or_else(|| self.exchange.malformed(from))?;
                }
                _ => return Err(self.exchange.malformed(from)),
            }
        }
        Ok(())
    }

    fn store(&mut self, sender: usize, first_expanded: u32, keys: &[u64]) -> Fallible<()> {
        let (before, has_graph, mut ids) = (self.shard.count(), self.graph.is_some(), Vec::new());
        match has_graph {
            true => self.insert(keys, |id| ids.push(id as u32))?,
            false => self.insert(keys, |_| {})?,
        }
        if self.shard.count() > before {
            self.hints.push(Hint {
                first_found: before as u64,
                sender: sender as u32,
                first_expanded,
            })?;
        }
        if has_graph {
            (self.exchange).send(sender, Kind::Ids, Graph::reply(&ids));
        }
        Ok(())
    }

    pub(super) fn insert(&mut self, keys: &[u64], mut each_id: impl FnMut(usize)) -> Fallible<()> {
        if self.shard.count() + keys.len() >= MOST_STATES {
            return Err(End::OutOfMemory);
        }
        let other_bytes = self.other_bytes();
        for keys in keys.chunks(KEYS_AT_ONCE * self.shard.key_words()) {
            self.shard.insert(keys, other_bytes)?.for_each(&mut each_id);
        }
        Ok(())
    }

    /// What each state takes beside its place in the store.
    pub(super) fn other_bytes(&self) -> f64 {
        let graph = self.graph.as_ref().map_or(0.0, |it| it.bytes_per_node());
        graph + self.hints.bytes() as f64 / self.shard.count() as f64
    }
}
