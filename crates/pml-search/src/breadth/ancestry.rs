//! Shortest paths to states of the archive, which keeps no parents.
//!
//! It does keep depths, so a parent is found by expanding the states one level up. Each pass over the
//! archive tries that level as it goes, and sets aside as many of the levels above as memory holds.
//! All paths are traced together, and no state is expanded twice.

use super::worker::Worker;
use crate::archive::{Entries, Segment};
use crate::context::{Context, Fallible};
use crate::store::Store;
use crate::{End, Path};
use pml_memory::Stack;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Lends each segment of the archive in turn.
pub type Scan<'a> = dyn Fn(&mut dyn FnMut(Segment) -> Fallible<()>) -> Fallible<()> + 'a;

/// A path that is being traced backwards.
#[derive(Clone, Serialize, Deserialize)]
pub struct Descent {
    /// How far back it has come, and that state's depth.
    pub state: Vec<u64>,
    pub depth: u32,
    /// The last step first.
    pub steps: Path,
}

impl Descent {
    /// It must have come to the initial state.
    pub fn into_path(mut self) -> Path {
        self.steps.reverse();
        self.steps
    }
}

/// Traces each descent back to the initial state, or as far as they have come after a pass if `must_pause`.
pub fn trace(
    context: Context,
    (store, scan): (&Store, &Scan),
    worker: &mut Worker,
    descents: &mut [&mut Descent],
    must_pause: impl Fn() -> bool,
) -> Fallible<()> {
    let mut tracer = Tracer {
        context,
        store,
        worker,
        descents,
        orphans: FxHashMap::default(),
    };
    let mut entries = Entries::default();
    while let Some(deepest @ 1..) = tracer.descents.iter().map(|it| it.depth).max() {
        let level = deepest - 1;
        let mut aside = Window::new(context, store.key_words(), level);
        tracer.seek_parents_in(level)?;
        scan(&mut |segment| {
            context.check_stop()?;
            entries.clear(store.key_words());
            segment.decode(&mut entries);
            for (key, depth) in entries.iter() {
                if depth == level {
                    tracer.try_parent(key)?;
                } else if (aside.top..level).contains(&depth) {
                    aside.add(key, depth);
                }
            }
            Ok(())
        })?;
        aside.places.sort_unstable_by(|a, b| b.cmp(a));
        for places in aside.places.chunk_by(|a, b| a[0] == b[0]) {
            tracer.seek_parents_in(places[0][0])?;
            for &[_, place] in places {
                tracer.try_parent(&aside.keys[place as usize * aside.words..][..aside.words])?;
            }
        }
        if !tracer.orphans.is_empty() {
            return Err(End::IMPURE);
        } else if must_pause() {
            break;
        }
    }
    Ok(())
}

struct Tracer<'a, 'env, 'd> {
    context: Context<'a>,
    store: &'a Store,
    worker: &'a mut Worker<'env>,
    descents: &'a mut [&'d mut Descent],
    /// The states whose parents are in the level that is being tried, and the descents at each.
    orphans: FxHashMap<Vec<u64>, Vec<usize>>,
}

impl Tracer<'_, '_, '_> {
    fn seek_parents_in(&mut self, level: u32) -> Fallible<()> {
        if !self.orphans.is_empty() {
            return Err(End::IMPURE);
        }
        for (number, descent) in self.descents.iter().enumerate() {
            if descent.depth == level + 1 {
                let descents = self.orphans.entry(descent.state.clone()).or_default();
                descents.push(number);
            }
        }
        Ok(())
    }

    fn try_parent(&mut self, key: &[u64]) -> Fallible<()> {
        if self.orphans.is_empty() {
            return Ok(());
        }
        self.context.check_stop()?;
        let (parent, successors) = self.worker.expand_key(self.store, key)?;
        for (record, index) in successors.iter().zip(0..) {
            for number in self
                .orphans
                .remove(&record[..parent.len()])
                .unwrap_or_default()
            {
                let descent = &mut self.descents[number];
                descent.state.copy_from_slice(parent);
                descent.depth -= 1;
                descent.steps.try_reserve(1).map_err(|_| End::OutOfMemory)?;
                descent.steps.push(index);
            }
        }
        Ok(())
    }
}

/// The states of the levels from `top` to above `bottom`. It gives up levels to stay within memory.
struct Window {
    top: u32,
    bottom: u32,
    words: usize,
    most: usize,
    keys: Stack<u64>,
    /// Each key's depth, and its place among the keys.
    places: Stack<[u32; 2]>,
}

impl Window {
    fn new(context: Context, words: usize, bottom: u32) -> Window {
        // Half is left to the expander.
        let most = context.budget().available() / 2 / size_of::<u64>() / (words + 1);
        Window {
            top: 0,
            bottom,
            words,
            most: most.min(u32::MAX as usize),
            keys: Stack::new(context.budget()),
            places: Stack::new(context.budget()),
        }
    }

    fn add(&mut self, key: &[u64], depth: u32) {
        while depth >= self.top {
            let place = self.places.len();
            if place < self.most
                && self.keys.reserve(self.words).is_ok()
                && self.places.push([depth, place as u32]).is_ok()
            {
                (key.iter()).for_each(|&word| self.keys.push(word).expect("it has room"));
                return;
            }
            self.narrow();
        }
    }

    fn narrow(&mut self) {
        self.top += (self.bottom - self.top).div_ceil(4);
        let (mut kept, words) = (0, self.words);
        for place in 0..self.places.len() {
            let [depth, _] = self.places[place];
            if depth >= self.top {
                (self.keys).copy_within(place * words..(place + 1) * words, kept * words);
                self.places[kept] = [depth, kept as u32];
                kept += 1;
            }
        }
        self.places.truncate(kept);
        self.keys.truncate(kept * words);
    }
}
