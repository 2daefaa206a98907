//! What the search for goals and the nested search for cycles share.

use super::filter::Filter;
use super::stack::SearchStack;
use crate::context::{Context, Fallible};
use crate::{End, Outcome};

pub const REPORT_INTERVAL: u64 = 1 << 14;

pub struct DepthFirst<'a> {
    pub context: Context<'a>,
    pub outcome: &'a mut Outcome,
    pub stack: Box<SearchStack<'a>>,
    pub filter: Filter,
    /// The times that the stack was too short.
    pub cut_off: u64,
    pub next_report: u64,
}

impl DepthFirst<'_> {
    #[inline(always)]
    pub fn has_room(&mut self) -> bool {
        self.cut_off += u64::from(self.stack.is_full());
        !self.stack.is_full()
    }

    #[inline(always)]
    pub fn count_expansion(&mut self) -> Fallible<()> {
        let statistics = &mut self.outcome.statistics;
        statistics.transitions += self.stack.top().hashes.len() as u64;
        statistics.depth = statistics.depth.max(self.stack.len() as u64 - 1);
        if statistics.transitions >= self.next_report {
            self.next_report = statistics.transitions + REPORT_INTERVAL;
            (self.context.settings.progress)(statistics);
        }
        if statistics.transitions > self.context.settings.max_transitions {
            return Err(End::OutOfTransitions);
        }
        self.context.check_stop()
    }
}
