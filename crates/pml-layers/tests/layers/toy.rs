//! A model of up to four processes and three variables, which traces its moves.

use pml_system::*;
use std::collections::BTreeSet;
use std::sync::Mutex;

/// A state is one word: a counter for each process, the variables, and a slot for an observer.
pub const X: usize = 4;
pub const Y: usize = 5;
pub const OBSERVER: usize = 7;

pub fn slot(number: usize) -> Slot {
    Slot {
        offset: number as u32,
        width: Width::U8,
    }
}

#[derive(Clone, Copy)]
pub struct Rule {
    pub from: u8,
    pub to: u8,
    /// False if the step is not executable.
    pub action: fn(&mut [u8]) -> bool,
    pub flags: Flags,
    /// What the model declares of it, rightly or not.
    pub is_private: bool,
    pub reads: &'static [usize],
    pub writes: &'static [usize],
    pub is_tied: bool,
}

pub const fn shared(from: u8, to: u8, action: fn(&mut [u8]) -> bool) -> Rule {
    Rule {
        from,
        to,
        action,
        flags: Flags::empty(),
        is_private: false,
        reads: &[X, Y],
        writes: &[X, Y],
        is_tied: true,
    }
}

pub const fn private(from: u8, to: u8) -> Rule {
    Rule {
        is_private: true,
        ..shared(from, to, |_| true)
    }
}

pub fn set_x(state: &mut [u8]) -> bool {
    state[X] = 1;
    true
}

pub struct Toy {
    processes: Vec<Vec<Rule>>,
    /// Those that take part in an expansion. A further one is a claim.
    pids: Vec<Pid>,
    slots: Vec<Slot>,
    /// For each origin, the one before it and who moved.
    moves: Mutex<Vec<(Origin, Pid)>>,
}

impl Toy {
    pub fn new(processes: &[&[Rule]]) -> Self {
        let pids: Vec<_> = (0..processes.len() as u8).map(Pid).collect();
        Self {
            processes: processes.iter().map(|rules| rules.to_vec()).collect(),
            slots: (0..8).map(slot).collect(),
            pids,
            moves: Mutex::default(),
        }
    }

    pub fn with_claim(mut self, claim: &[Rule]) -> Self {
        self.processes.push(claim.to_vec());
        self
    }

    /// Who moved to make a record.
    pub fn movers(&self, label: Label) -> Vec<u8> {
        let moves = self.moves.lock().unwrap();
        let node = |origin: Origin| moves.get((origin.0 as usize).checked_sub(1)?);
        let mut pids: Vec<_> = std::iter::successors(node(label.origin()), |it| node(it.0))
            .map(|it| it.1.0)
            .collect();
        pids.reverse();
        pids
    }

    fn rules(&self, pid: Pid, location: u8) -> impl Iterator<Item = &Rule> {
        self.processes[pid.index()]
            .iter()
            .filter(move |rule| rule.from == location)
    }
}

impl System for Toy {
    fn shape(&self) -> Shape {
        Shape {
            state_words: 1,
            process_words: 0,
        }
    }

    fn initial(&self) -> &[u64] {
        &[0]
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        (bytes(state)[X] < 100)
            .then_some(())
            .ok_or(InvalidState("x is too large".into()))
    }

    fn expander(&self) -> impl Expander {
        self
    }
}

impl Expander for &Toy {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        for &pid in &self.pids {
            self.step(pid, source, out)?;
        }
        if out.successors.is_empty() {
            let waits = |&pid: &Pid| self.rules(pid, bytes(source)[pid.index()]).count() > 0;
            out.status = if self.pids.iter().any(waits) {
                Status::Deadlocked
            } else {
                Status::Ended
            };
        }
        out.drop_fatal();
        Ok(())
    }
}

impl ProcessExpander for &Toy {
    fn step(&mut self, pid: Pid, source: &[u64], out: &mut Expansion) -> Result<Stability, Halt> {
        let parent = Label::from_word(source.get(1).copied().unwrap_or(0));
        for rule in self.rules(pid, bytes(source)[pid.index()]) {
            let mut next = [source[0]];
            if (rule.action)(bytes_mut(&mut next)) {
                bytes_mut(&mut next)[pid.index()] = rule.to;
                let mut label = Label::new(
                    rule.flags | Flags::WAKES | (parent.flags() & Flags::HISTORY),
                    pid,
                    pid,
                );
                let mut moves = self.moves.lock().unwrap();
                moves.push((parent.origin(), pid));
                label.set_origin(Origin(moves.len() as u32));
                out.seen |= label.flags();
                out.successors.push(&next, label);
            }
        }
        Ok(Stability::Stable)
    }
}

impl ProcessSystem for Toy {
    fn process_expander(&self) -> impl ProcessExpander {
        self
    }

    fn has_private_steps(&self) -> bool {
        true
    }

    fn reducible(&self, _: &[u64]) -> &[Pid] {
        &self.pids
    }

    fn privacy(&self, pid: Pid, state: &[u64]) -> Privacy {
        match self
            .rules(pid, bytes(state)[pid.index()])
            .all(|rule| rule.is_private)
        {
            true => Privacy::Private,
            false => Privacy::Shared,
        }
    }
}

impl GroupedSystem for Toy {
    fn slots(&self) -> &[Slot] {
        &self.slots
    }

    fn groups(&self) -> Vec<Group> {
        let steps = |process| Group::Steps { process, number: 0 };
        (0..self.pids.len() as u32).map(steps).collect()
    }

    fn group_expander(&self) -> impl GroupExpander {
        OneProcess {
            toy: self,
            pid: Pid(0),
            location: 0,
        }
    }
}

struct OneProcess<'t> {
    toy: &'t Toy,
    pid: Pid,
    location: u8,
}

impl Expander for OneProcess<'_> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        self.location = bytes(source)[self.pid.index()];
        self.toy.step(self.pid, source, out)?;
        if out.successors.is_empty() {
            out.status = match self.toy.rules(self.pid, self.location).next() {
                Some(_) => Status::Blocked,
                None => Status::Idle,
            };
        }
        out.drop_fatal();
        Ok(())
    }
}

impl GroupExpander for OneProcess<'_> {
    fn select(&mut self, group: Group) {
        if let Group::Steps { process, .. } = group {
            self.pid = Pid(process as u8);
        }
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        let all = |part: fn(&Rule) -> &'static [usize]| {
            let declared = self.toy.rules(self.pid, self.location).flat_map(part);
            (declared.map(|&slot| slot as u32)).chain([self.pid.0.into()])
        };
        out.reads.extend(all(|rule| rule.reads));
        out.writes.extend(all(|rule| rule.writes));
        if self.toy.rules(self.pid, self.location).all(|it| it.is_tied) {
            out.tie_all();
        }
    }
}

/// The one proposition is `x == 1`, which has a run-time error where `x` is 9.
impl Propositions for Toy {
    fn evaluator(&self) -> impl Evaluator {
        XIsOne([Valuation::default()])
    }
}

struct XIsOne([Valuation; 1]);

impl Evaluator for XIsOne {
    fn evaluate(&mut self, state: &[u64]) -> &[Valuation] {
        let x = bytes(state)[X];
        self.0 = [Valuation {
            truths: (x == 1).into(),
            errors: (x == 9).into(),
        }];
        &self.0
    }
}

/// Every reachable state with its expansion, breadth-first.
pub fn explore(system: &impl System) -> Vec<(u64, Expansion)> {
    let (mut expander, mut seen) = (system.expander(), BTreeSet::from([system.initial()[0]]));
    let (mut queue, mut expanded) = (vec![system.initial()[0]], Vec::new());
    while let Some(&state) = queue.get(expanded.len()) {
        let mut out = Expansion::new(system.shape());
        expander.expand(&[state], &mut out).unwrap();
        queue.extend(
            out.successors
                .iter()
                .map(|it| it[0])
                .filter(|&it| seen.insert(it)),
        );
        expanded.push((state, out));
    }
    expanded
}

/// Whether an edge with these flags leads from some state to itself.
pub fn has_loop(system: &impl System, flags: Flags) -> bool {
    explore(system).iter().any(|(state, out)| {
        (out.successors.iter())
            .any(|it| it[0] == *state && system.shape().label(it).flags().contains(flags))
    })
}
