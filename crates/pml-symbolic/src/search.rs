//! Races several orders of the slots, of which the first to finish decides.
//!
//! Each runs in laps that double its work. Of two, the better is the one that had more states after the
//! last lap that both have run. The leader gets most of the work, and the others stay some laps behind.

use crate::exploration::{Exploration, Findings};
use crate::order::{Sampler, candidates};
use crate::{End, Projection, Witness, model::Model};
use num_bigint::BigUint;
use pml_memory::Budget;
use pml_system::{DynSystem, Goals, GroupedSystem, Slot};

/// The work of the first lap.
const FIRST_LAP: u64 = 1 << 19;
/// The runner-up stays this many laps behind, and each after it one more.
const LAG: usize = 4;
const MOST_RUNNERS: usize = 12;
/// Operations recurse once for each level, and the system needs some stack of its own.
const STACK_OF_LEVEL: usize = 2 << 10;
const STACK_OF_SYSTEM: usize = 1 << 20;

struct Runner {
    order: Vec<usize>,
    /// None until it starts.
    exploration: Option<Exploration>,
    /// The number of its states after each lap.
    laps: Vec<BigUint>,
}

impl Runner {
    /// To catch up costs work, so one that is behind must be clearly better.
    fn beats(&self, other: &Self) -> bool {
        let margin = if self.laps.len() < other.laps.len() {
            3_u8
        } else {
            2
        };
        let mut laps = self.laps.iter().zip(&other.laps);
        (laps.next_back()).is_some_and(|(own, theirs)| own * 2_u8 > theirs * margin)
    }
}

pub struct Search<'s> {
    model: Model<'s>,
    sampler: Sampler,
    findings: Findings,
    budget: Budget,
    /// The best first.
    runners: Vec<Runner>,
    /// How many slots were known to change when orders were last guessed, and the most laps by then.
    guessed: Option<(usize, usize)>,
    states: BigUint,
    bytes: usize,
    /// The order that found those states.
    fullest: Vec<usize>,
    /// For each slot, how many values it has had, and the work by which it had them.
    growth: Vec<(usize, u64)>,
    work: u64,
}

impl<'s> Search<'s> {
    /// Meeting all of `wanted` answers it, unless there are none. Any goal that is met gets a witness.
    pub fn new(system: &'s impl GroupedSystem, wanted: Goals, budget: &Budget) -> Self {
        let model = Model::new(system);
        Self {
            sampler: Sampler::new(&model),
            growth: vec![(0, 0); model.slots.len()],
            model,
            findings: Findings {
                wanted,
                witnesses: Vec::new(),
            },
            budget: budget.account(),
            runners: Vec::new(),
            guessed: None,
            states: BigUint::from(1_u8),
            bytes: 0,
            fullest: Vec::new(),
            work: 0,
        }
    }

    pub fn system(&self) -> &'s dyn DynSystem {
        self.model.whole
    }

    /// At least so many are reachable. Once the search is exhausted, that is all.
    pub fn states(&self) -> &BigUint {
        &self.states
    }

    /// The most that it has had of the budget.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Roughly in proportion to the time that it has taken, but the same in every run.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The most values that any one slot has had.
    pub fn most_values(&self) -> usize {
        self.model.most_values()
    }

    /// Those that one of the system's slots has had.
    pub fn values_of(&self, slot: Slot) -> impl Iterator<Item = i32> {
        self.model.values(self.number_of(slot)).iter().copied()
    }

    /// The [work](Search::work) by which it had them all.
    pub fn grew_until(&self, slot: Slot) -> u64 {
        self.growth[self.number_of(slot)].1
    }

    /// What some of the system's slots hold in the states so far. None if that takes more memory than
    /// is left, or more than the `effort`, which it draws on.
    pub fn project(&mut self, slots: &[Slot], effort: &mut u64) -> Option<Projection<'_, 's>> {
        let slots = Vec::from_iter(slots.iter().map(|&slot| self.number_of(slot)));
        let (stack, model) = (self.stack_bytes(), &self.model);
        let runner = (self.runners.iter_mut()).find(|it| it.order == self.fullest)?;
        let reached = runner.exploration.as_mut()?.reached();
        stacker::maybe_grow(stack, stack, || {
            Projection::new(model, reached, &slots, effort)
        })
    }

    fn number_of(&self, slot: Slot) -> usize {
        (self.model.slots).partition_point(|it| it.offset < slot.offset)
    }

    fn stack_bytes(&self) -> usize {
        STACK_OF_SYSTEM + STACK_OF_LEVEL * self.model.slots.len()
    }

    /// Tells it that others have given their memory back.
    pub fn claim_memory(&mut self) {
        let explorations = self.runners.iter_mut().flat_map(|it| &mut it.exploration);
        explorations.for_each(|it| it.claim(&self.budget));
    }

    pub fn into_witnesses(self) -> Vec<Witness> {
        self.findings.witnesses
    }

    /// Searches on for a while, and gives None if there is more to do. It asks `may_go_on` many times a
    /// second, and returns soon after a no.
    pub fn advance(&mut self, may_go_on: &mut dyn FnMut() -> bool) -> Option<End> {
        let stack = self.stack_bytes();
        stacker::maybe_grow(stack, stack, || self.run_lap(may_go_on)).err()
    }

    fn run_lap(&mut self, may_go_on: &mut dyn FnMut() -> bool) -> Result<(), End> {
        while !self.sampler.is_done() {
            if !may_go_on() {
                return Ok(());
            }
            self.sampler.step(&mut self.model)?;
        }
        self.guess_orders();
        let (rank, has_rivals) = (self.next_runner(), self.runners.len() > 1);
        let runner = &mut self.runners[rank];
        let exploration = match &mut runner.exploration {
            Some(exploration) => exploration,
            none => none.insert(Exploration::new(
                &mut self.model,
                runner.order.clone(),
                &self.budget,
            )?),
        };
        let finish = FIRST_LAP.saturating_mul(1 << runner.laps.len().min(63));
        let before = exploration.work();
        let end = exploration.advance(&mut self.model, &mut self.findings, &mut |work| {
            work < finish && may_go_on()
        });
        self.bytes = self.bytes.max(self.budget.used());
        self.work += exploration.work() - before;
        for (slot, growth) in self.growth.iter_mut().enumerate() {
            let values = self.model.values(slot).len();
            if values > growth.0 {
                *growth = (values, self.work);
            }
        }
        let states = exploration.states();
        if end == Some(End::Exhausted) && states < self.states {
            return Err(End::Inconsistent(
                "one order found more states than another",
            ));
        }
        if states >= self.states {
            self.states.clone_from(&states);
            self.fullest.clone_from(&runner.order);
        }
        match end {
            Some(End::OutOfMemory) if has_rivals => self.make_room(rank),
            Some(end) => return Err(end),
            None if exploration.work() >= finish => runner.laps.push(states),
            None => {}
        }
        for rank in (1..self.runners.len()).rev().chain(1..self.runners.len()) {
            if self.runners[rank].beats(&self.runners[rank - 1]) {
                self.runners.swap(rank, rank - 1);
            }
        }
        Ok(())
    }

    /// A runner that has no memory drops out. The leader instead goes on alone.
    fn make_room(&mut self, rank: usize) {
        if rank > 0 {
            self.runners.remove(rank);
            return;
        }
        self.runners.truncate(1);
        self.guessed = Some((usize::MAX, usize::MAX));
        self.claim_memory();
    }

    /// Again after each of the leader's laps in which more slots have turned out to change.
    fn guess_orders(&mut self) {
        let laps = self.runners.iter().map(|it| it.laps.len()).max();
        let now = (self.model.dependencies.changing, laps.unwrap_or(0));
        if (self.guessed).is_some_and(|then| then.0 >= now.0 || then.1 >= now.1) {
            return;
        }
        self.guessed = Some(now);
        let mut orders = candidates(&self.model.dependencies);
        orders.retain(|order| self.runners.iter().all(|it| it.order != *order));
        self.runners.truncate(MOST_RUNNERS - orders.len());
        self.runners.extend(orders.into_iter().map(|order| Runner {
            order,
            exploration: None,
            laps: Vec::new(),
        }));
    }

    /// One that has met a goal goes on until it has a witness.
    fn next_runner(&self) -> usize {
        let is_tracing = |it: &Runner| it.exploration.as_ref().is_some_and(Exploration::is_tracing);
        let lead = self.runners[0].laps.len();
        let is_due = |(rank, it): (usize, &Runner)| {
            it.laps.is_empty() || (rank > 0 && it.laps.len() + LAG + rank - 1 < lead)
        };
        (self.runners.iter().position(is_tracing))
            .or_else(|| self.runners.iter().enumerate().position(is_due))
            .unwrap_or(0)
    }
}
