//! Short depth-first searches in varied orders, for bugs too deep for breadth-first search.
//!
//! A probe keeps no path. It only learns that the states it saw hold a goal or a cycle, and a
//! breadth-first search among those states then finds a short way. Probes are seeded by their
//! number and paid for in transitions, so they repeat exactly.

use crate::context::{Context, Fallible};
use crate::cycles::{Draft, Graph, has_fair_cycle};
use crate::memory::{Array, Stack};
use crate::shorten::{search_within, shorten};
use crate::store::{Batch, Id, Store};
use crate::{End, Goals, Outcome, Query, flag};
use fastrand::Rng;

/// The transitions of the smallest probe, and the most times that they are doubled.
const SMALLEST: u64 = 4096;
const MOST_DOUBLINGS: u32 = 10;

/// The transitions that probes may have when the main search has done this many.
fn allowance(transitions: u64) -> u64 {
    (transitions / 4).min(100_000) + transitions / 40
}

/// The order in which a probe tries successors.
#[derive(Clone, Copy)]
enum Order {
    Random,
    First,
    Last,
    /// From the place after that of the last step, which lets processes take turns.
    Turns,
    /// Mostly from the place of the last step, which lets one process run on.
    Bursts,
}

const ORDERS: [Order; 7] = {
    use Order::*;
    [Random, Turns, First, Bursts, Random, Last, Bursts]
};

#[derive(Default)]
pub struct Prober {
    probes: u64,
    spent: u64,
}

impl Prober {
    /// Probes until the share due after `transitions` is spent, or something is found.
    pub fn keep_up(
        &mut self,
        context: Context,
        query: &Query,
        transitions: u64,
    ) -> Fallible<Option<Outcome>> {
        while query.wanted != 0 || query.cycles.is_some() {
            let size = self.next_size();
            if self.spent + size > allowance(transitions) {
                break;
            }
            self.spent += size;
            self.probes += 1;
            match probe(context, query, self.probes - 1, size) {
                Ok(None) | Err(End::OutOfMemory) => {}
                found => return found,
            }
        }
        Ok(None)
    }

    /// Sizes grow with what has been spent, so that a probe's memory is a small part of the whole.
    fn next_size(&self) -> u64 {
        (self.spent / 6).clamp(SMALLEST, SMALLEST << MOST_DOUBLINGS)
    }
}

fn probe(context: Context, query: &Query, number: u64, size: u64) -> Fallible<Option<Outcome>> {
    let mut store = Store::new(context.budget, context.system.initial())?;
    let graph = |fairness| Graph::new(context.budget, fairness, store.capacity());
    let mut graph = query.cycles.map(graph).transpose()?;
    let met = dive(
        context,
        query.wanted,
        (&mut store, graph.as_mut()),
        number,
        size,
    )?;
    let cyclic = match graph {
        Some(graph) => has_fair_cycle(context, &graph, store.id_bound())?,
        None => false,
    };
    if met == 0 && !cyclic {
        return Ok(None);
    }
    let query = Query {
        wanted: if cyclic { 0 } else { met },
        cycles: query.cycles.filter(|_| cyclic),
        witnesses_per_goal: 1,
    };
    let mut found = search_within(context, &store, &query)?;
    drop(store);
    shorten(context, &query, &mut found);
    Ok(Some(found))
}

/// Searches depth-first for `size` transitions, or until it meets wanted goals, which it returns.
fn dive(
    context: Context,
    wanted: Goals,
    (store, mut graph): (&mut Store, Option<&mut Graph>),
    number: u64,
    size: u64,
) -> Fallible<Goals> {
    let shape = context.system.shape();
    let order = ORDERS[number as usize % ORDERS.len()];
    let mut random = Rng::with_seed(number);
    // Later probes begin with a random walk, so that a fixed order does not repeat itself.
    let random_start = random.u64(..=number / ORDERS.len() as u64 * 64);
    let mut expander = context.system.expander();
    let mut state = context.system.initial().to_vec();
    let (mut batch, mut draft) = (Batch::new(shape.record_words()), Draft::new(shape));
    let mut expanded = Array::<u8>::zeroed(context.budget, store.capacity())?;
    let mut pending = Stack::<[Id; 2]>::new(context.budget);
    pending.push([0, 0])?;
    let mut spent = 0;
    while spent < size
        && let Some([id, place]) = pending.pop()
    {
        if std::mem::replace(&mut expanded[id as usize], 1) != 0 {
            continue;
        }
        context.check_stop()?;
        store.read(id, &mut state);
        let expansion = expander.expand(&state)?;
        let met = (expansion.here | expansion.next) & wanted;
        if met != 0 {
            return Ok(met);
        }
        store.add(&mut batch, expansion.successors)?;
        expanded.grow_to(store.capacity())?;
        let ids = batch.ids();
        if let Some(graph) = &mut graph {
            draft.clear();
            draft.add(id, &expansion);
            graph.make_room(store.capacity(), 0)?;
            while !graph.admit(&mut draft, batch.records()) {
                graph.make_room(store.capacity(), draft.words())?;
            }
            graph.insert(&mut draft, &batch, 0);
        }
        let count = ids.len() as u32;
        spent += u64::from(count.max(1));
        if count == 0 {
            continue;
        }
        let order = if spent < random_start {
            Order::Random
        } else {
            order
        };
        let first = match order {
            Order::First | Order::Last => 0,
            Order::Turns => (place + 1) % count,
            Order::Bursts if random.u8(..8) != 0 => place.min(count - 1),
            Order::Random | Order::Bursts => random.u32(..count),
        };
        // Cyclic edges go on top, so that a probe stays where a cycle may be.
        let is_cyclic = |place: u32| {
            let flags =
                expansion.successors[place as usize * shape.record_words() + shape.state_words];
            graph.is_some() && flags & flag::CYCLIC != 0
        };
        for cyclic in [false, true]
            .into_iter()
            .take(1 + usize::from(graph.is_some()))
        {
            for place in (0..first).rev().chain((first..count).rev()) {
                let place = if matches!(order, Order::Last) {
                    count - 1 - place
                } else {
                    place
                };
                let id = ids[place as usize];
                if expanded[id as usize] == 0 && is_cyclic(place) == cyclic {
                    pending.push([id, place])?;
                }
            }
        }
    }
    Ok(0)
}
