//! The search on random systems of counters, against a plain enumeration of their states.

use pml_memory::Budget;
use pml_symbolic::{BigUint, End, Search};
use pml_system::{
    Expander, Expansion, Footprint, Goal, Goals, Group, GroupExpander, GroupedSystem, Halt,
    InvalidState, Label, Shape, Slot, Status, System, Term, Width, bytes,
};
use std::collections::HashSet;

const AT_GOAL: Goal = Goal::new(0);
const DEADLOCK: Goal = Goal::new(1);

/// A slot by its number, or by the value of another.
#[derive(Clone, Copy)]
enum Place {
    Fixed(usize),
    Indexed(usize),
}

/// Unless `guard` holds `barred`, `target` becomes `source` plus `added`, or just that.
#[derive(Clone, Copy)]
struct Rule {
    guard: Place,
    barred: u8,
    target: Place,
    source: Option<Place>,
    added: u8,
    on_timeout: bool,
}

struct Toy {
    slots: Vec<Slot>,
    values: u8,
    rules: Vec<Rule>,
    /// A state that starts with these values meets the goal.
    goal: Vec<u8>,
    initial: Vec<u64>,
}

impl Toy {
    fn new(slots: usize, values: u8, rules: Vec<Rule>, goal: Vec<u8>) -> Self {
        let width = Width::U8;
        Self {
            initial: vec![0; slots.div_ceil(8)],
            slots: (0..slots as u32)
                .map(|offset| Slot { offset, width })
                .collect(),
            values,
            rules,
            goal,
        }
    }

    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (slots, values) = (random.usize(2..=7), random.u8(2..=4));
        let place = |random: &mut fastrand::Rng| match random.usize(..4) {
            0 => Place::Indexed(random.usize(..slots)),
            _ => Place::Fixed(random.usize(..slots)),
        };
        let rules = (0..random.usize(1..3 * slots)).map(|_| Rule {
            guard: place(&mut random),
            barred: random.u8(1..values),
            target: place(&mut random),
            source: random.bool().then(|| place(&mut random)),
            added: random.u8(..values),
            on_timeout: random.usize(..4) == 0,
        });
        let rules = rules.collect();
        Self::new(
            slots,
            values,
            rules,
            (0..slots).map(|_| random.u8(..values)).collect(),
        )
    }

    fn stepper(&self, group: Option<Group>) -> Stepper<'_> {
        Stepper {
            toy: self,
            group,
            footprint: Footprint::default(),
        }
    }

    fn expansion(&self, state: &[u64]) -> Expansion {
        let mut out = Expansion::new(self.shape());
        self.expander().expand(state, &mut out).unwrap();
        out
    }

    fn successors(&self, state: &[u64]) -> Vec<Vec<u64>> {
        let records = self.expansion(state).successors;
        records
            .iter()
            .map(|it| self.shape().state(it).to_vec())
            .collect()
    }

    fn enumerate(&self) -> (BigUint, Goals) {
        let (mut seen, mut pending) = (HashSet::new(), vec![self.initial.clone()]);
        let mut met = Goals::NONE;
        while let Some(state) = pending.pop() {
            if seen.insert(state.clone()) {
                met |= self.expansion(&state).here;
                pending.extend(self.successors(&state));
            }
        }
        (seen.len().into(), met)
    }

    /// Checks each witness too. It is paused at every `period`th question.
    fn search(&self, memory: usize, period: usize) -> (End, BigUint, Goals) {
        let budget = Budget::new(memory);
        let (mut search, mut asked) = (Search::new(self, Goals::NONE, &budget), 0);
        let mut may_go_on = || {
            asked += 1;
            asked % period != 0
        };
        let end = std::iter::repeat_with(|| search.advance(&mut may_go_on))
            .flatten()
            .next();
        let (states, witnesses) = (search.states().clone(), search.into_witnesses());
        assert_eq!(budget.used(), 0);
        for witness in &witnesses {
            let states = &witness.states;
            assert_eq!(states[0], self.initial);
            assert!(
                states
                    .windows(2)
                    .all(|it| self.successors(&it[0]).contains(&it[1]))
            );
            assert!(
                self.expansion(&states[states.len() - 1])
                    .here
                    .contains(witness.goal)
            );
        }
        (
            end.unwrap(),
            states,
            witnesses.iter().map(|it| it.goal).collect(),
        )
    }
}

impl System for Toy {
    fn shape(&self) -> Shape {
        Shape {
            state_words: self.initial.len(),
            process_words: 0,
        }
    }

    fn initial(&self) -> &[u64] {
        &self.initial
    }

    fn validate(&self, _: &[u64]) -> Result<(), InvalidState> {
        Ok(())
    }

    fn expander(&self) -> impl Expander {
        self.stepper(None)
    }
}

impl GroupedSystem for Toy {
    fn slots(&self) -> &[Slot] {
        &self.slots
    }

    fn groups(&self) -> Vec<Group> {
        let group = |(rule, process): (&Rule, u32)| match rule.on_timeout {
            true => Group::OnTimeout { process, number: 0 },
            false => Group::Steps { process, number: 0 },
        };
        (self.rules.iter().zip(0..).map(group))
            .chain([Group::Proposition(Term::default())])
            .collect()
    }

    fn group_expander(&self) -> impl GroupExpander {
        self.stepper(None)
    }
}

struct Stepper<'t> {
    toy: &'t Toy,
    /// None for all of them.
    group: Option<Group>,
    footprint: Footprint,
}

impl Stepper<'_> {
    fn slot(&mut self, place: Place, state: &[u64]) -> usize {
        match place {
            Place::Fixed(slot) => slot,
            Place::Indexed(index) => {
                let offset = self.read(Place::Fixed(index), state);
                self.footprint.route.push(offset.into());
                (index + usize::from(offset)) % self.toy.slots.len()
            }
        }
    }

    fn read(&mut self, place: Place, state: &[u64]) -> u8 {
        let slot = self.slot(place, state);
        self.footprint.reads.push(slot as u32);
        bytes(state)[slot]
    }

    fn fire(&mut self, group: Group, state: &[u64], out: &mut Expansion) {
        let toy = self.toy;
        let (Group::Steps { process, .. } | Group::OnTimeout { process, .. }) = group else {
            let mut wanted = toy.goal.iter().enumerate();
            let is_met = wanted.all(|(slot, &value)| self.read(Place::Fixed(slot), state) == value);
            self.footprint.route.push(is_met.into());
            return out.here |= Goals::when(AT_GOAL, is_met && !toy.goal.is_empty());
        };
        let rule = toy.rules[process as usize];
        if self.read(rule.guard, state) != rule.barred {
            let value = rule.source.map_or(0, |it| self.read(it, state)) + rule.added;
            let (target, mut next) = (self.slot(rule.target, state), state.to_vec());
            self.footprint.writes.push(target as u32);
            if let Some(source) = rule.source {
                let source = self.slot(source, state);
                self.footprint.ties.push((source as u32, target as u32));
            }
            toy.slots[target].write(&mut next, (value % toy.values).into());
            out.successors.push(&next, Label::default());
        }
    }
}

impl Expander for Stepper<'_> {
    /// The first slot may rest only at an odd value.
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        let groups = self.group.map_or_else(|| self.toy.groups(), |it| vec![it]);
        for tier in 0..Group::TIERS {
            if out.successors.is_empty() {
                let due = groups.iter().filter(|it| it.tier() == tier);
                due.for_each(|&group| self.fire(group, source, out));
            }
        }
        if out.successors.is_empty() {
            let asks = matches!(self.group, None | Some(Group::Proposition(_)));
            let may_rest = !asks || self.read(Place::Fixed(0), source) % 2 == 1;
            out.status = match (self.group, may_rest) {
                (None, true) => Status::Ended,
                (None, false) => Status::Deadlocked,
                (Some(_), true) => Status::Idle,
                (Some(_), false) => Status::Blocked,
            };
            out.here |= Goals::when(DEADLOCK, out.status == Status::Deadlocked);
        }
        Ok(())
    }
}

impl GroupExpander for Stepper<'_> {
    fn select(&mut self, group: Group) {
        self.group = Some(group);
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        out.reads.append(&mut self.footprint.reads);
        out.writes.append(&mut self.footprint.writes);
        out.route.append(&mut self.footprint.route);
        out.ties.append(&mut self.footprint.ties);
    }
}

#[test]
fn it_finds_the_states_and_the_goals_of_random_systems() {
    let (mut goals, mut deadlocks) = (0, 0);
    for seed in 0..300 {
        let toy = Toy::random(seed);
        let ((states, met), found) = (toy.enumerate(), toy.search(1 << 28, usize::MAX));
        assert_eq!(found, (End::Exhausted, states, met), "seed {seed}");
        goals += u32::from(met.contains(AT_GOAL));
        deadlocks += u32::from(met.contains(DEADLOCK));
    }
    assert!(
        goals > 20 && deadlocks > 5,
        "{goals} goals, {deadlocks} deadlocks"
    );
}

#[test]
fn pauses_and_short_memory_never_change_a_result() {
    let (mut finished, mut out_of_memory) = (0, 0);
    for seed in 0..150 {
        let toy = Toy::random(seed);
        match toy.search(40_000 << (seed % 3), 3) {
            (End::OutOfMemory, states, _) => {
                assert!(states <= toy.enumerate().0, "seed {seed}");
                out_of_memory += 1;
            }
            (end, states, met) => {
                assert_eq!(
                    (end, (states, met)),
                    (End::Exhausted, toy.enumerate()),
                    "seed {seed}"
                );
                finished += 1;
            }
        }
    }
    assert!(finished > 100 && out_of_memory > 0, "{finished} finished");
}

#[test]
fn a_count_is_exact_at_any_size_and_depth() {
    const SLOTS: usize = 2000;
    let counter = |slot| Rule {
        guard: Place::Fixed(slot),
        barred: 2,
        target: Place::Fixed(slot),
        source: Some(Place::Fixed(slot)),
        added: 1,
        on_timeout: false,
    };
    // The first counts on, so that there is no deadlock to trace.
    let first = Rule {
        barred: 3,
        ..counter(0)
    };
    let rules = [first].into_iter().chain((1..SLOTS).map(counter));
    let (end, states, _) =
        Toy::new(SLOTS, 3, rules.collect(), Vec::new()).search(1 << 28, usize::MAX);
    assert_eq!(
        (end, states),
        (End::Exhausted, BigUint::from(3_u8).pow(SLOTS as u32))
    );
}
