//! The nearest states that meet each goal.

use super::ancestry::Descent;
use crate::id::StateId;
use crate::{Query, Witness};
use pml_system::{Expansion, Goal, Goals};
use serde::{Deserialize, Serialize};

/// A state whose expansion reported open goals.
pub struct Hit {
    pub id: StateId,
    pub here: Goals,
    pub next: Goals,
}

/// The goals for which a report from the current level would be kept.
#[derive(Clone, Copy, Default)]
pub struct Open {
    pub here: Goals,
    pub next: Goals,
}

impl Open {
    #[cold]
    pub fn note(self, id: StateId, expansion: &Expansion, hits: &mut Vec<Hit>) {
        let (here, next) = (expansion.here & self.here, expansion.next & self.next);
        if !(here | next).is_empty() {
            hits.push(Hit { id, here, next });
        }
    }
}

pub enum Way {
    /// To a stored state, which has this depth.
    To(StateId, u32),
    /// Traced back so far that it needs no id.
    Back(Descent),
}

/// The witnesses in a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedWitnesses {
    nearest: Vec<(Goal, u32, Descent)>,
    probed: Vec<Witness>,
}

/// The witnesses so far.
pub struct Witnesses {
    wanted: Goals,
    per_goal: usize,
    /// For each goal, the steps of each witness and the way to its state, fewest steps first.
    nearest: [Vec<(u32, Way)>; Goal::LIMIT],
    /// Goals with all their witnesses, and those of them that this level cannot improve.
    full: Goals,
    settled: Goals,
    /// Witnesses from probes, which stand until the search finds its own.
    probed: Vec<Witness>,
    probed_goals: Goals,
}

impl Witnesses {
    pub fn new(query: &Query) -> Witnesses {
        Witnesses {
            wanted: query.wanted,
            per_goal: query.witnesses_per_goal.max(1),
            nearest: std::array::from_fn(|_| Vec::new()),
            full: Goals::NONE,
            settled: Goals::NONE,
            probed: Vec::new(),
            probed_goals: Goals::NONE,
        }
    }

    pub fn open(&self) -> Open {
        Open {
            here: !self.settled,
            next: !self.full,
        }
    }

    pub fn record(&mut self, hit: Hit, depth: u32) {
        for goal in (hit.here | hit.next).iter() {
            let steps = depth + u32::from(!hit.here.contains(goal));
            self.enter(goal, steps, Way::To(hit.id, depth));
        }
    }

    fn enter(&mut self, goal: Goal, steps: u32, way: Way) {
        let (most, nearest) = (self.most(goal), &mut self.nearest[goal.index()]);
        let place = nearest.partition_point(|&(fewer, _)| fewer <= steps);
        nearest.insert(place, (steps, way));
        nearest.truncate(most);
        self.full |= Goals::when(goal, nearest.len() == most);
    }

    /// One is enough of a goal that is met on the way to others.
    fn most(&self, goal: Goal) -> usize {
        match self.wanted.is_empty() || self.wanted.contains(goal) {
            true => self.per_goal,
            false => 1,
        }
    }

    /// None may need an id.
    pub fn save(&self) -> SavedWitnesses {
        let mut nearest = Vec::new();
        for (ways, goal) in self.nearest.iter().zip((0..).map(Goal::new)) {
            nearest.extend(ways.iter().map(|(steps, way)| match way {
                Way::Back(descent) => (goal, *steps, descent.clone()),
                Way::To(..) => unreachable!("the store is empty"),
            }));
        }
        let probed = self.probed.clone();
        SavedWitnesses { nearest, probed }
    }

    pub fn restore(&mut self, saved: SavedWitnesses) {
        for (goal, steps, descent) in saved.nearest {
            self.enter(goal, steps, Way::Back(descent));
        }
        self.add_probed(saved.probed);
    }

    /// Whether a goal has witnesses and wants more, so that a state expanded twice would be listed twice.
    pub fn is_listing(&self) -> bool {
        (!self.full).iter().any(|goal| self.has_met(goal.into()))
    }

    /// Notes that every level above `depth` has been expanded, and returns whether that settled a goal.
    pub fn settle(&mut self, depth: u32) -> bool {
        let before = self.settled;
        for goal in (self.full - self.settled).iter() {
            let (steps, _) = self.nearest[goal.index()][self.most(goal) - 1];
            self.settled |= Goals::when(goal, steps <= depth);
        }
        self.settled != before
    }

    pub fn ways(&mut self) -> impl Iterator<Item = &mut Way> {
        self.nearest.iter_mut().flatten().map(|(_, way)| way)
    }

    /// The goal and the place of each way that still needs its id.
    pub fn untraced(&self) -> Vec<(Goal, usize)> {
        let of_goal = |goal: Goal| {
            let ways = self.nearest[goal.index()].iter().enumerate();
            ways.filter(|(_, (_, way))| matches!(way, Way::To(..)))
                .map(move |(place, _)| (goal, place))
        };
        self.wanted.iter().flat_map(of_goal).collect()
    }

    pub fn way(&mut self, goal: Goal, place: usize) -> &mut Way {
        &mut self.nearest[goal.index()][place].1
    }

    pub fn descents(&mut self) -> impl Iterator<Item = &mut Descent> {
        self.ways().filter_map(|way| match way {
            Way::Back(descent) => Some(descent),
            Way::To(..) => None,
        })
    }

    /// Whether the search has a witness of its own for each.
    pub fn has_met(&self, goals: Goals) -> bool {
        (goals.iter()).all(|goal| !self.nearest[goal.index()].is_empty())
    }

    pub fn all_wanted_met(&self) -> bool {
        self.covers_wanted(self.full)
    }

    pub fn all_wanted_settled(&self) -> bool {
        self.covers_wanted(self.settled)
    }

    fn covers_wanted(&self, goals: Goals) -> bool {
        let probed = match self.per_goal {
            1 => self.probed_goals,
            _ => Goals::NONE,
        };
        !self.wanted.is_empty() && (self.wanted - goals - probed).is_empty()
    }

    /// Those with no witness yet.
    pub fn worth_probing(&self) -> Goals {
        let unprobed = (self.wanted - self.probed_goals).iter();
        unprobed
            .filter(|&goal| !self.has_met(goal.into()))
            .collect()
    }

    pub fn add_probed(&mut self, witnesses: Vec<Witness>) {
        for witness in witnesses {
            if !self.probed_goals.contains(witness.goal) {
                self.probed_goals |= witness.goal.into();
                self.probed.push(witness);
            }
        }
    }

    pub fn take_probed(&mut self) -> Vec<Witness> {
        let mut probed = std::mem::take(&mut self.probed);
        probed.retain(|witness| !self.has_met(witness.goal.into()));
        probed
    }

    /// Each goal, a way to meet it, and whether the levels above `depth` prove it nearest.
    pub fn take_found(&mut self, depth: u32) -> Vec<(Goal, Way, bool)> {
        let mut found = Vec::new();
        for (nearest, goal) in self.nearest.iter_mut().zip((0..).map(Goal::new)) {
            let proved = nearest.first().map_or(0, |&(fewest, _)| depth.min(fewest));
            found.extend(
                nearest
                    .drain(..)
                    .map(|(steps, way)| (goal, way, steps <= proved)),
            );
        }
        found
    }
}
