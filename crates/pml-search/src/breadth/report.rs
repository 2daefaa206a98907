//! What a worker hands to the calling thread.

use super::witnesses::Hit;
use crate::End;
use crate::id::{IdRange, StateId};
use crate::store::Shortage;
use bytemuck::Zeroable;
use pml_memory::{Budget, Stack};

/// The room that a batch lacked.
pub struct Refusal {
    pub shortage: Shortage,
    pub graph_words: usize,
}

/// Stands in for the parent of each state that one batch found.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub struct ParentHint {
    pub first_found: StateId,
    pub first_expanded: StateId,
}

pub struct Report {
    pub found: Vec<IdRange>,
    pub new_states: u64,
    pub hits: Vec<Hit>,
    pub unfinished: Option<IdRange>,
    pub refused: Option<Refusal>,
    pub failure: Option<End>,
    /// One for each batch that found states, in ascending order.
    pub parent_hints: Stack<ParentHint>,
}

impl Report {
    pub fn new(budget: &Budget) -> Report {
        Report {
            found: Vec::new(),
            new_states: 0,
            hits: Vec::new(),
            unfinished: None,
            refused: None,
            failure: None,
            parent_hints: Stack::new(budget),
        }
    }
}

/// Adds a range to a list, joining it to the last if they touch.
#[inline]
pub fn append(ranges: &mut Vec<IdRange>, range: IdRange) {
    if !ranges.last_mut().is_some_and(|last| last.join(&range)) {
        ranges.push(range);
    }
}
