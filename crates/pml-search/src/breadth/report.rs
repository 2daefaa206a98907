//! What a worker hands to the calling thread.

use super::hints::Hint;
use super::witnesses::Hit;
use crate::End;
use crate::cycles::Tally;
use crate::id::IdRange;
use crate::store::Shortage;
use pml_memory::{Budget, Stack};

/// The room that a batch lacked.
pub struct Refusal {
    pub shortage: Shortage,
    pub graph_words: usize,
    /// Whether the budget had nothing left for its hint.
    pub lacks_hint: bool,
}

impl Refusal {
    pub fn of_ids(ids: usize) -> Refusal {
        let mut shortage = Shortage::default();
        shortage.ids = ids;
        Refusal {
            shortage,
            graph_words: 0,
            lacks_hint: false,
        }
    }
}

pub struct Report {
    pub found: Vec<IdRange>,
    pub new_states: usize,
    pub has_advanced: bool,
    pub hits: Vec<Hit>,
    /// Of the edges that were not recorded.
    pub tally: Tally,
    pub unfinished: Option<IdRange>,
    pub refused: Option<Refusal>,
    pub failure: Option<End>,
    /// One for each batch that found states, in ascending order.
    pub hints: Stack<Hint>,
}

impl Report {
    pub fn new(budget: &Budget) -> Report {
        Report {
            found: Vec::new(),
            new_states: 0,
            has_advanced: false,
            hits: Vec::new(),
            tally: Tally::default(),
            unfinished: None,
            refused: None,
            failure: None,
            hints: Stack::new(budget),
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
