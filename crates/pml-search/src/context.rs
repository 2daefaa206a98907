//! What every part of one search shares.

use crate::memory::Budget;
use crate::{End, Goals, Halt, Outcome, Settings, Statistics, System};
use std::sync::atomic::Ordering::Relaxed;

/// The error is the reason why the search cannot go on.
pub type Fallible<T> = Result<T, End>;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub system: &'a dyn System,
    pub budget: &'a Budget,
    pub settings: Settings<'a>,
}

impl Context<'_> {
    #[inline]
    pub fn check_stop(&self) -> Fallible<()> {
        if self.settings.stop.load(Relaxed) {
            return Err(End::Stopped);
        }
        Ok(())
    }
}

impl From<Halt> for End {
    fn from(_: Halt) -> End {
        End::Halted
    }
}

impl Outcome {
    pub(crate) fn empty(end: End) -> Outcome {
        Outcome {
            end,
            witnesses: Vec::new(),
            lasso: None,
            statistics: Statistics::default(),
        }
    }
}

/// The numbers of the goals in a set, lowest first.
pub fn each_goal(mut goals: Goals) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let goal = (goals != 0).then(|| goals.trailing_zeros());
        goals &= goals.wrapping_sub(1);
        goal
    })
}
