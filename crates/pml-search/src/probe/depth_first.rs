//! Short depth-first searches in varied orders.
//!
//! A probe keeps no path. It only learns that the states it saw hold a goal or a cycle, and a
//! breadth-first search among those states then finds a short way. One search in the order
//! written is never abandoned, so that what plain depth-first search finds early is found here too.

use crate::breadth::Sightings;
use crate::context::{Context, Fallible};
use crate::cycles::{Graph, GraphBatch, has_fair_cycle};
use crate::id::{Packed, StateId};
use crate::shorten::{search_within, shorten};
use crate::store::{Batch, Store};
use crate::{Fairness, Outcome, Query};
use bytemuck::Zeroable;
use fastrand::Rng;
use pml_memory::{Array, Stack};
use pml_system::{Expansion, Flags, Goals};

/// The transitions of the smallest probe, and the most times that they are doubled.
const SMALLEST: u64 = 4096;
const MOST_DOUBLINGS: u32 = 10;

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

/// One turn in this many goes to the search that is never abandoned.
const STEADY_TURN: u64 = 3;

#[derive(Default)]
pub struct DepthFirst {
    pub turns: u64,
    probes: u64,
    pub spent: u64,
    /// It looks for goals only: a cycle would have to be sought in all of it after every turn.
    steady: Option<Probe>,
}

impl DepthFirst {
    /// The transitions of its next turn. Sizes grow with what has been spent, so that a probe's memory
    /// is a small part of the whole.
    pub fn next_size(&self) -> u64 {
        (self.spent / 6).clamp(SMALLEST, SMALLEST << MOST_DOUBLINGS)
    }

    pub fn take_turn(
        &mut self,
        context: Context,
        query: &Query,
        sightings: &mut Sightings,
    ) -> Fallible<Option<Outcome>> {
        let size = self.next_size();
        self.spent += size;
        self.turns += 1;
        if query.cycles.is_some() || !self.turns.is_multiple_of(STEADY_TURN) {
            let number = self.probes;
            self.probes += 1;
            let order = ORDERS[number as usize % ORDERS.len()];
            return Probe::new(context, query.cycles, order, number)?
                .run(context, query, size, sightings);
        }
        let mut steady = match self.steady.take() {
            Some(steady) => steady,
            None => Probe::new(context, None, Order::First, 0)?,
        };
        let found = steady.run(context, query, size, sightings)?;
        self.steady = Some(steady);
        Ok(found)
    }
}

struct Probe {
    order: Order,
    random: Rng,
    /// Later probes begin with a random walk, so that a fixed order does not repeat itself.
    random_steps: u64,
    store: Store,
    batch: Batch,
    graph: Option<Graph>,
    expanded: Array<u8>,
    pending: Stack<Pending>,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed)]
struct Pending {
    id: Packed,
    /// Among its parent's successors.
    place: u32,
}

impl Probe {
    fn new(
        context: Context,
        cycles: Option<Fairness>,
        order: Order,
        number: u64,
    ) -> Fallible<Probe> {
        let store = Store::new(context.budget(), context.initial())?;
        let graph = |fairness| Graph::new(context, fairness, store.capacity());
        let mut random = Rng::with_seed(number);
        let mut pending = Stack::new(context.budget());
        pending.push(Pending {
            id: StateId::INITIAL.packed(),
            place: 0,
        })?;
        Ok(Probe {
            order,
            random_steps: random.u64(..=number / ORDERS.len() as u64 * 64),
            random,
            graph: cycles.map(graph).transpose()?,
            expanded: Array::zeroed(context.budget(), store.capacity())?,
            batch: Batch::new(context.shape().record_words()),
            store,
            pending,
        })
    }

    fn run(
        &mut self,
        context: Context,
        query: &Query,
        size: u64,
        sightings: &mut Sightings,
    ) -> Fallible<Option<Outcome>> {
        let met = self.dive(context, query.wanted, size)?;
        let cyclic = match &self.graph {
            Some(graph) => has_fair_cycle(context, graph, self.store.id_bound())?,
            None => false,
        };
        if met.is_empty() && !cyclic {
            return Ok(None);
        }
        sightings.goals |= met;
        sightings.cycle |= cyclic;
        let query = Query {
            wanted: if cyclic { Goals::NONE } else { met },
            cycles: query.cycles.filter(|_| cyclic),
            witnesses_per_goal: 1,
        };
        let mut found = search_within(context, &self.store, &query)?;
        shorten(context, &query, &mut found)?;
        Ok(Some(found))
    }

    /// Searches depth-first for `size` transitions, or until it meets wanted goals, which it returns.
    fn dive(&mut self, context: Context, wanted: Goals, size: u64) -> Fallible<Goals> {
        let Probe {
            store,
            batch,
            graph,
            expanded,
            pending,
            random,
            ..
        } = self;
        let shape = context.shape();
        let mut expander = context.expander();
        let mut state = context.initial().to_vec();
        let mut expansion = Expansion::new(shape);
        let mut graph_batch = GraphBatch::new(shape);
        let mut spent = 0;
        while spent < size
            && let Some(Pending { id, place }) = pending.pop()
        {
            let id = id.id();
            if std::mem::replace(&mut expanded[id.index()], 1) != 0 {
                continue;
            }
            context.check_stop()?;
            store.read(id, &mut state);
            expander.expand(&state, &mut expansion)?;
            let met = (expansion.here | expansion.next) & wanted;
            if !met.is_empty() {
                return Ok(met);
            }
            store.add(batch, expansion.successors.words())?;
            expanded.grow_to(store.capacity())?;
            let ids = batch.ids();
            if let Some(graph) = graph {
                graph_batch.clear();
                graph_batch.add(id, expansion.successors.end(), &expansion);
                graph.make_room(store.capacity(), 0)?;
                while !graph.admit(&mut graph_batch, batch.records()) {
                    graph.make_room(store.capacity(), graph_batch.words())?;
                }
                graph.insert(&mut graph_batch, batch.records(), ids);
            }
            let count = ids.len() as u32;
            spent += u64::from(count.max(1));
            if count == 0 {
                continue;
            }
            let order = if spent < self.random_steps {
                Order::Random
            } else {
                self.order
            };
            let first = match order {
                Order::First | Order::Last => 0,
                Order::Turns => (place + 1) % count,
                Order::Bursts if random.u8(..8) != 0 => place.min(count - 1),
                Order::Random | Order::Bursts => random.u32(..count),
            };
            // Cyclic edges go on top, so that a probe stays where a cycle may be.
            let is_cyclic = |place: u32| {
                let record = expansion.successors.get(place as usize);
                graph.is_some() && shape.label(record).has(Flags::CYCLIC)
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
                    if expanded[id.index()] == 0 && is_cyclic(place) == cyclic {
                        let id = id.packed();
                        pending.push(Pending { id, place })?;
                    }
                }
            }
        }
        Ok(Goals::NONE)
    }
}
