//! Which parts of the language a model uses.
//!
//! Each model gets a few features and uses them often (swarm testing, Groce et al. 2012). With all of
//! them at once, something would switch every reduction off.

use super::Dialect;
use Feature::*;
use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Buffered,
    Rendezvous,
    /// `len`, `full`, `empty` and polls.
    Queries,
    /// `!!`, `??` and `?<>`.
    Unordered,
    /// Processes use what belongs to others.
    Trespass,
    Spawn,
    /// Local channels, sent in messages.
    Mobile,
    ProcessCount,
    Atomic,
    DStep,
    /// Loops inside atomic sequences, which may never end.
    Endless,
    Unless,
    Else,
    Timeout,
    Goto,
    /// Every process runs for ever, so that fairness matters.
    Loops,
    /// A guard that others make true and false again, so that strong fairness matters.
    Lock,
    /// The last process waits for one thing, and a formula asks whether it always gets it.
    Waiter,
    /// Few compound statements, so that what one statement does decides a verdict.
    Terse,
    /// Records, types of other widths, and declarations in mid-body.
    Data,
    /// Globals that are written just before they are read, or never read.
    Scratch,
    Hidden,
    Assertions,
    /// Statements that may have a run-time error.
    Faults,
    Remote,
    /// `provided`, `_last` and `enabled`.
    Scheduling,
    Priorities,
    /// `accept` and `progress`.
    Labels,
    Never,
    Next,
    Trace,
    Events,
}

/// Features with their chances in percent.
type Chances = &'static [(Feature, u8)];

#[rustfmt::skip]
const COMMON: Chances = &[
    (Atomic, 55), (DStep, 30), (Unless, 25), (Else, 60), (Timeout, 20), (Goto, 25), (Trespass, 40),
    (Scratch, 25), (Hidden, 8), (Assertions, 35), (Faults, 6), (Remote, 12), (Endless, 8), (Labels, 40),
    (Never, 15), (Next, 15), (Events, 10), (Loops, 45), (Lock, 15), (Terse, 30), (Waiter, 10), (Data, 25),
];

#[rustfmt::skip]
const PROFILES: [(&str, Chances); 11] = [
    ("starvation", &[(Waiter, 100), (Loops, 100), (Terse, 80), (Buffered, 70), (Rendezvous, 40), (Queries, 40), (Trespass, 60)]),
    ("timeouts", &[(Waiter, 80), (Loops, 100), (Terse, 80), (Timeout, 100), (Buffered, 40), (Rendezvous, 30)]),
    ("contention", &[(Loops, 100), (Lock, 100), (Buffered, 40), (Rendezvous, 15)]),
    ("variables", &[(Scratch, 50), (Endless, 15)]),
    ("pipeline", &[(Buffered, 100), (Queries, 25), (Unordered, 20), (Trace, 8)]),
    ("polling", &[(Buffered, 100), (Queries, 100), (Unordered, 50), (Trespass, 40)]),
    ("handshakes", &[(Rendezvous, 100), (Trace, 8)]),
    ("mixed", &[(Buffered, 100), (Rendezvous, 100), (Queries, 30), (Spawn, 25)]),
    ("spawning", &[(Spawn, 100), (Buffered, 60), (Rendezvous, 25), (ProcessCount, 25), (Queries, 20)]),
    ("mobile", &[(Mobile, 100), (Buffered, 100), (Rendezvous, 25), (Spawn, 60), (ProcessCount, 10)]),
    ("scheduling", &[(Scheduling, 60), (Priorities, 50), (Buffered, 50), (Rendezvous, 25), (Spawn, 30), (Remote, 30)]),
];

pub struct Profile {
    pub name: &'static str,
    features: Vec<Feature>,
}

impl Profile {
    pub fn draw(random: &mut Rng, dialect: Dialect) -> Self {
        let (name, own) = PROFILES[random.usize(..PROFILES.len())];
        let drawn = own
            .iter()
            .chain(COMMON)
            .filter(|it| random.u8(..100) < it.1);
        let features = drawn.map(|it| it.0).collect();
        let mut profile = Self { name, features };
        profile.exclude(Rendezvous, Priorities);
        if !profile.has(Buffered) {
            profile.features.retain(|&it| it != Queries);
        }
        if dialect == Dialect::Spin {
            // SPIN refuses these, or gets them wrong: see tests/corpus/traps.
            let unsupported = [Hidden, Endless, Next, Events];
            profile.features.retain(|it| !unsupported.contains(it));
            profile.exclude(Labels, Never);
            profile.exclude(ProcessCount, Never);
            profile.exclude(ProcessCount, Labels);
        }
        profile
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn exclude(&mut self, winner: Feature, loser: Feature) {
        if self.has(winner) {
            self.features.retain(|&it| it != loser);
        }
    }
}
