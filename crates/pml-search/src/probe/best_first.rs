//! Expands the newest state first. The time that this takes to find a bug has a long tail, so it starts
//! again now and then, in another style.

use super::novelty::{Age, Novelty};
use crate::breadth::Sightings;
use crate::context::{Context, Fallible};
use crate::id::{Packed, StateId};
use crate::shorten::shorten;
use crate::store::{Batch, Store};
use crate::{End, Outcome, Path, Query, Witness};
use bytemuck::Zeroable;
use fastrand::Rng;
use pml_memory::{Array, Charge};
use pml_system::{Expansion, Goals};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A search may spend half as much as all before it, within these bounds.
const SHORTEST_LIFE: u64 = 1 << 18;
const LONGEST_LIFE: u64 = 1 << 22;

/// A transition takes as long as so many pairs for each word of its state, and so many words more.
const PAIRS_PER_WORD: u64 = 6;
const WORDS_OF_TRANSITION: u64 = 4;

#[derive(Clone, Copy)]
struct Style {
    /// See [`Age`].
    toll: u32,
    /// After each state from the queue it takes so many steps, each to the newest successor.
    dive: u32,
}

/// The first keeps to states in which little has happened besides what is new, so that no resource is
/// used up by chance. The second gets far with many processes.
const STYLES: [Style; 2] = [Style { toll: 3, dive: 0 }, Style { toll: 0, dive: 8 }];

#[derive(Default)]
pub struct BestFirst {
    probes: u64,
    pub turns: u64,
    /// In transitions, to which judging their states adds.
    pub spent: u64,
    probe: Option<Probe>,
}

impl BestFirst {
    pub const TURN: u64 = 4096;

    pub fn take_turn(
        &mut self,
        context: Context,
        wanted: Goals,
        sightings: &mut Sightings,
    ) -> Fallible<Option<Outcome>> {
        self.turns += 1;
        self.spent += Self::TURN;
        let mut probe = match self.probe.take() {
            Some(probe) if self.spent <= probe.ends_at => probe,
            old => {
                drop(old);
                let life = (self.spent / 2).clamp(SHORTEST_LIFE, LONGEST_LIFE);
                self.probes += 1;
                Probe::new(context, self.probes - 1, self.spent + life)?
            }
        };
        let before = probe.cost(context);
        let found = probe.search(context, wanted, before + Self::TURN)?;
        self.spent += (probe.cost(context) - before).saturating_sub(Self::TURN);
        let found = found.map(|(id, met)| (probe.path_to(id), met));
        self.probe = Some(probe);
        let Some((path, met)) = found else {
            return Ok(None);
        };
        sightings.goals |= met;
        let witness = |goal| Witness {
            goal,
            path: path.clone(),
            shortest: false,
        };
        let mut outcome = Outcome {
            witnesses: met.iter().map(witness).collect(),
            ..Outcome::empty(End::Answered)
        };
        shorten(context, &Query::default(), &mut outcome)?;
        Ok(Some(outcome))
    }
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed)]
struct Node {
    parent: Packed,
    /// Among its parent's successors.
    place: u32,
    is_found: bool,
    is_expanded: bool,
}

/// The greatest is the newest. Chance breaks ties.
type Candidate = (Reverse<Age>, u32, StateId);

struct Probe {
    ends_at: u64,
    dive: u32,
    transitions: u64,
    novelty: Novelty,
    random: Rng,
    store: Store,
    batch: Batch,
    nodes: Array<Node>,
    queue: BinaryHeap<Candidate>,
    queue_memory: Charge,
}

impl Probe {
    fn new(context: Context, number: u64, ends_at: u64) -> Fallible<Self> {
        let Style { toll, dive } = STYLES[number as usize % STYLES.len()];
        let store = Store::new(context.budget(), context.initial())?;
        let mut nodes = Array::<Node>::zeroed(context.budget(), store.capacity())?;
        nodes[StateId::INITIAL.index()].is_found = true;
        Ok(Self {
            ends_at,
            dive,
            transitions: 0,
            novelty: Novelty::new(context.budget(), toll)?,
            random: Rng::with_seed(number),
            store,
            batch: Batch::new(context.shape().record_words()),
            nodes,
            queue: BinaryHeap::from([(Reverse(Age::default()), 0, StateId::INITIAL)]),
            queue_memory: Charge::new(context.budget()),
        })
    }

    fn cost(&self, context: Context) -> u64 {
        let words = context.shape().state_words as u64 + WORDS_OF_TRANSITION;
        self.transitions + self.novelty.work / (PAIRS_PER_WORD * words)
    }

    /// Goes on until it has cost so much, or a state meets wanted goals.
    fn search(
        &mut self,
        context: Context,
        wanted: Goals,
        cost: u64,
    ) -> Fallible<Option<(StateId, Goals)>> {
        let (mut expander, mut state) = (context.expander(), context.initial().to_vec());
        let mut expansion = Expansion::new(context.shape());
        while self.cost(context) < cost
            && let Some((.., mut id)) = self.queue.pop()
        {
            for _ in 0..=self.dive {
                if std::mem::replace(&mut self.nodes[id.index()].is_expanded, true) {
                    break;
                }
                context.check_stop()?;
                self.store.read(id, &mut state);
                expander.expand(&state, &mut expansion)?;
                let met = (expansion.here | expansion.next) & wanted;
                if !met.is_empty() {
                    return Ok(Some((id, met)));
                }
                match self.queue_successors(context, id, &state, &expansion)? {
                    Some((.., newest)) => id = newest,
                    None => break,
                }
            }
        }
        Ok(None)
    }

    /// Gives the newest, unless all had been found before.
    fn queue_successors(
        &mut self,
        context: Context,
        parent: StateId,
        state: &[u64],
        expansion: &Expansion,
    ) -> Fallible<Option<Candidate>> {
        let (shape, successors) = (context.shape(), &expansion.successors);
        self.store.add(&mut self.batch, successors.words())?;
        self.nodes.grow_to(self.store.capacity())?;
        let ids = self.batch.ids();
        self.transitions += ids.len().max(1) as u64;
        // The first to show a pair is the one that is new, so no process may always come first.
        let mut places = Vec::from_iter(0..ids.len());
        self.random.shuffle(&mut places);
        let mut newest = None;
        for place in places {
            let node = &mut self.nodes[ids[place].index()];
            if std::mem::replace(&mut node.is_found, true) {
                continue;
            }
            (node.parent, node.place) = (parent.packed(), place as u32);
            let successor = shape.state(successors.get(place));
            let age = self.novelty.see(successor, state, context.initial());
            let candidate = (Reverse(age), self.random.u32(..), ids[place]);
            self.queue.push(candidate);
            newest = newest.max(Some(candidate));
        }
        (self.queue_memory).resize(self.queue.capacity() * size_of::<Candidate>())?;
        Ok(newest)
    }

    fn path_to(&self, mut id: StateId) -> Path {
        let mut path = Path::new();
        while id != StateId::INITIAL {
            let Node { parent, place, .. } = self.nodes[id.index()];
            path.push(place);
            id = parent.id();
        }
        path.reverse();
        path
    }
}
