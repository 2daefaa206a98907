//! The search in one order of the slots. It can pause at any moment, and keeps what it has found.
//!
//! - `saturation`: closes a set under the steps of the first tier.
//! - `learning`: runs a group in the states that no earlier run of it stands for.
//! - `routes`: combines what the runs along one route did.
//! - `stuck`: the later tiers, and deadlocks.
//! - `trail`: a way to a goal.

mod learning;
mod routes;
mod saturation;
mod stuck;
mod trail;

use crate::diagram::{EMPTY, FULL, Forest, Node};
use crate::{End, Witness, model::Model};
use num_bigint::BigUint;
use pml_memory::{Budget, OutOfMemory};
use pml_system::{Goals, Group, Halt};
use routes::Routes;
use saturation::Branch;
use trail::Target;

/// The work between two questions whether to go on.
const CHECK_PERIOD: u64 = 1 << 16;
/// Garbage is first collected at this many cells.
const FIRST_COLLECTION: usize = 1 << 22;
/// What a cell takes, with its part of the table and the cache.
const CELL_BYTES: usize = 24;

/// What is known of the steps whose highest level is this one, or of those of a later tier.
#[derive(Clone, Default)]
struct Events {
    steps: Node,
    /// Where a group is busy though it has no successor, and where one is blocked. Both are relations
    /// that change nothing.
    busy: Node,
    blocked: Node,
    /// Some groups, each with a pattern of the states in which it has yet to be run.
    open: Vec<(Group, Node)>,
}

pub struct Exploration {
    /// The slot of each level, and the level of each slot.
    order: Vec<usize>,
    levels: Vec<usize>,
    forest: Forest,
    /// One for each level, and then one for each later tier.
    events: Vec<Events>,
    routes: Routes,
    /// Only reachable states.
    reached: Node,
    /// For each later tier, reachable states in which its groups fire.
    stuck: [Node; Group::TIERS - 1],
    /// Goals that were met and have no witness yet.
    targets: Vec<Target>,
    /// Ever larger sets of states, each within a step of the one before, on the way to the last target.
    layers: Vec<Node>,
    /// The number of cells at which to collect garbage, and the most that this may become.
    collect_at: usize,
    most_cells: usize,
    /// The states and the layers that it had at the last collection.
    collected: (Node, usize),
}

/// Why an operation has no result.
#[derive(Clone, Copy)]
enum Break {
    Pause,
    End(End),
}

impl From<OutOfMemory> for Break {
    fn from(error: OutOfMemory) -> Self {
        Break::End(error.into())
    }
}

impl From<Halt> for Break {
    fn from(error: Halt) -> Self {
        Break::End(error.into())
    }
}

/// What all explorations of one search have found.
pub struct Findings {
    pub wanted: Goals,
    pub witnesses: Vec<Witness>,
}

impl Findings {
    fn met(&self) -> Goals {
        self.witnesses.iter().map(|it| it.goal).collect()
    }
}

/// An exploration while it runs.
struct Explorer<'e, 's> {
    own: &'e mut Exploration,
    model: &'e mut Model<'s>,
    findings: &'e mut Findings,
    may_go_on: &'e mut dyn FnMut(u64) -> bool,
    next_check: u64,
    /// While it is set, saturation gives only part of each result, and remembers none.
    is_pausing: bool,
    /// The values above the node at hand. With any path below that, they are a reachable state.
    values: Vec<u32>,
    /// The edges of the nodes that are being saturated, innermost last.
    branches: Vec<Branch>,
}

impl Exploration {
    pub fn new(model: &mut Model, order: Vec<usize>, budget: &Budget) -> Result<Self, OutOfMemory> {
        let (mut forest, mut levels) = (Forest::new(budget)?, vec![0; order.len()]);
        (order.iter().enumerate()).for_each(|(level, &slot)| levels[slot] = level);
        // Each group starts at the bottom, and rises to the levels that it turns out to touch.
        let mut events = vec![Events::default(); order.len() + Group::TIERS - 1];
        for &group in &model.groups {
            let first = &mut events[order.len() - 1 + group.tier()];
            first.open.push((group, FULL));
        }
        let most_cells = budget.limit() / CELL_BYTES;
        Ok(Self {
            reached: forest.singleton(&model.encode(&order, model.initial))?,
            order,
            levels,
            forest,
            events,
            routes: Routes::default(),
            stuck: [EMPTY; _],
            targets: Vec::new(),
            layers: Vec::new(),
            collect_at: FIRST_COLLECTION.min(most_cells),
            most_cells,
            collected: (EMPTY, 0),
        })
    }

    /// After it ran out of memory, lets it try again with all that has been freed.
    pub fn claim(&mut self, budget: &Budget) {
        (self.most_cells, self.collected) = (budget.limit() / CELL_BYTES, (EMPTY, 0));
        self.collect_at = 0;
    }

    pub fn work(&self) -> u64 {
        self.forest.work
    }

    pub fn states(&self) -> BigUint {
        self.forest.count(self.reached)
    }

    /// The reached states, with their forest and the slot of each level.
    pub fn reached(&mut self) -> (&mut Forest, &[usize], Node) {
        (&mut self.forest, &self.order, self.reached)
    }

    pub fn is_tracing(&self) -> bool {
        !self.targets.is_empty()
    }

    /// None if `may_go_on`, which is told the work so far, paused it.
    pub fn advance(
        &mut self,
        model: &mut Model,
        findings: &mut Findings,
        may_go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Option<End> {
        loop {
            let mut explorer = Explorer {
                values: vec![0; self.order.len()],
                next_check: 0,
                own: self,
                model,
                findings,
                may_go_on,
                is_pausing: false,
                branches: Vec::new(),
            };
            let outcome = explorer.explore();
            self.forest.stack.clear();
            match outcome {
                Break::End(End::OutOfMemory) => {
                    self.routes = Routes::default();
                    self.most_cells = self.forest.cells() / 4 * 3;
                }
                Break::End(end) => return Some(end),
                Break::Pause if self.forest.cells() >= self.collect_at => {}
                Break::Pause if may_go_on(self.work()) => continue,
                Break::Pause => return None,
            }
            if let Err(error) = self.make_room() {
                return Some(error.into());
            }
        }
    }

    /// An error if too little is freed, or if all the memory was not enough to get any further.
    fn make_room(&mut self) -> Result<(), OutOfMemory> {
        let is_stalled = self.collected == (self.reached, self.layers.len());
        if is_stalled && self.collect_at >= self.most_cells {
            return Err(OutOfMemory);
        }
        let mut roots = vec![&mut self.reached];
        roots.extend(self.stuck.iter_mut().chain(&mut self.layers));
        roots.extend(self.targets.iter_mut().flat_map(Target::roots));
        for events in &mut self.events {
            roots.extend([&mut events.steps, &mut events.busy, &mut events.blocked]);
            roots.extend(events.open.iter_mut().map(|(_, pattern)| pattern));
        }
        self.forest.collect(roots);
        self.routes = Routes::default();
        self.collected = (self.reached, self.layers.len());
        self.collect_at = (2 * self.collect_at)
            .max(FIRST_COLLECTION)
            .min(self.most_cells);
        match self.forest.cells() > self.most_cells / 3 * 2 {
            true => Err(OutOfMemory),
            false => Ok(()),
        }
    }
}

impl Explorer<'_, '_> {
    fn explore(&mut self) -> Break {
        loop {
            if let Err(reason) = self.take_round() {
                return reason;
            }
        }
    }

    fn take_round(&mut self) -> Result<(), Break> {
        self.trace_targets()?;
        let wanted = self.findings.wanted;
        if !wanted.is_empty() && (wanted - self.findings.met()).is_empty() {
            return Err(Break::End(End::Answered));
        }
        self.own.reached = self.saturate(self.own.reached)?;
        self.heed_pause()?;
        let saturated = self.own.reached;
        self.fire_later_tiers()?;
        match self.own.reached == saturated && !self.own.is_tracing() {
            true => Err(Break::End(End::Exhausted)),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn must_pause(&mut self) -> bool {
        if self.own.forest.work >= self.next_check {
            self.check();
        }
        self.is_pausing
    }

    #[cold]
    fn check(&mut self) {
        let forest = &mut self.own.forest;
        forest.tend_cache();
        self.next_check = forest.work + CHECK_PERIOD.min(self.own.collect_at as u64 / 8);
        self.is_pausing |= forest.cells() >= self.own.collect_at || !(self.may_go_on)(forest.work);
    }

    /// None if it must pause first.
    #[inline(always)]
    fn with_image(&mut self, old: Node, set: Node, relation: Node) -> Result<Option<Node>, Break> {
        let mut work = 4 * CHECK_PERIOD;
        loop {
            let new = self
                .own
                .forest
                .with_image_within(work, old, set, relation)?;
            if new.is_some() || self.must_pause() {
                return Ok(new);
            }
            // The cache may lose what one try did, so each is longer.
            work += work / 4;
        }
    }

    fn heed_pause(&mut self) -> Result<(), Break> {
        match self.must_pause() {
            true => Err(Break::Pause),
            false => Ok(()),
        }
    }
}
