//! A system taken apart: a state as a vector of slots, and its expansion as groups that each touch a
//! few (Blom, van de Pol and Weber 2010). Which few may depend on the state.

use crate::{Evaluator, Expander, Propositions, Slot, System};

pub trait GroupedSystem: System {
    /// In order of offset, with no overlap. Every other byte of a state is zero.
    fn slots(&self) -> &[Slot];

    fn groups(&self) -> Vec<Group>;

    fn group_expander(&self) -> impl GroupExpander;
}

/// A part of each state's expansion.
///
/// Invariant: the whole is the sum of the groups of each [tier](Group::tier), up to the first in which
/// one [is busy](crate::Status::is_busy). It is a deadlock just if that is the last, and some group
/// is [blocked](crate::Status::Blocked).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    /// Some of the steps of one process, by a number that the system gives them.
    Steps { process: u32, number: u32 },
    /// The same steps, as they are once no other can be taken.
    OnTimeout { process: u32, number: u32 },
    /// What a layer makes of a state with no step.
    Stuck,
    /// What a layer makes of this. It has no step.
    Proposition(Term),
}

/// A proposition is true just where one of its terms is. If it can have a run-time error, it has one term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Term {
    pub proposition: usize,
    pub number: usize,
}

impl Group {
    pub const TIERS: usize = 3;

    pub fn tier(self) -> usize {
        match self {
            Group::Steps { .. } | Group::Proposition(_) => 0,
            Group::OnTimeout { .. } => 1,
            Group::Stuck => 2,
        }
    }
}

/// How an expansion depended on the state. Slots go by number, and may be named twice.
///
/// Invariant: a state that has the same values in `reads`, and in those of `writes` that some
/// successor left as they were, has the same expansion, apart from the slots that neither names.
///
/// Invariant: if two states give a group the same route, [parts](Footprint::parts), status and number
/// of successors, so does a state that takes each part from either. Each of its successors takes the
/// parts from theirs in the same way, and it meets no goal that neither does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// In the order of their use.
    pub reads: Vec<u32>,
    /// No other slot is changed.
    pub writes: Vec<u32>,
    /// Tells apart the ways that an expansion can go.
    pub route: Vec<i32>,
    /// Slots that belong to one part.
    pub ties: Vec<(u32, u32)>,
}

impl Footprint {
    pub fn clear(&mut self) {
        self.reads.clear();
        self.writes.clear();
        self.route.clear();
        self.ties.clear();
    }

    /// Makes one part of it all, which is right whatever the route.
    pub fn tie_all(&mut self) {
        let slots = self.reads.iter().chain(&self.writes).copied();
        self.ties.extend(slots.clone().zip(slots.skip(1)));
    }

    /// Each slot that is named anywhere, in order, with the first slot of its part.
    pub fn parts(&self) -> Vec<(u32, u32)> {
        let tied = self.ties.iter().flat_map(|(a, b)| [a, b]);
        let named = self.reads.iter().chain(&self.writes).chain(tied);
        let mut parts: Vec<_> = named.map(|&slot| (slot, slot)).collect();
        parts.sort_unstable();
        parts.dedup();
        let root = |parts: &[(u32, u32)], mut slot: u32| loop {
            let place = parts.partition_point(|it| it.0 < slot);
            if std::mem::replace(&mut slot, parts[place].1) == slot {
                break place;
            }
        };
        for &(a, b) in &self.ties {
            let (a, b) = (root(&parts, a), root(&parts, b));
            parts[a.max(b)].1 = parts[a.min(b)].0;
        }
        for place in 0..parts.len() {
            parts[place].1 = parts[root(&parts, parts[place].1)].0;
        }
        parts
    }
}

/// Its expansions are those of one group.
pub trait GroupExpander: Expander + Send {
    fn select(&mut self, group: Group);

    /// Appends what it has touched since it was last asked.
    fn take_footprint(&mut self, out: &mut Footprint);
}

pub trait GroupedPropositions: Propositions {
    fn group_evaluator(&self) -> impl GroupEvaluator;
}

/// It evaluates only the selected propositions, and the selected term of another. The rest are false.
pub trait GroupEvaluator: Evaluator + Send {
    fn select(&mut self, propositions: impl Iterator<Item = usize>, term: Option<Term>);

    /// Appends what it has read since it was last asked.
    fn take_footprint(&mut self, out: &mut Footprint);
}
