//! Tells a listener of witnesses and lassos while the search goes on.

use super::paths::descent_to;
use super::witnesses::Way;
use super::{BreadthFirst, SLICE};
use crate::context::Fallible;
use crate::{Lasso, Witness};

/// The listener hears of so many at a time, so that a stop loses few that were traced.
pub const TOLD_AT_ONCE: usize = 64;

impl BreadthFirst<'_, '_> {
    pub(super) fn tell(&self, witnesses: &[Witness], lassos: &[Lasso]) {
        if let Some(listener) = self.context.settings.listener
            && witnesses.len() + lassos.len() > 0
        {
            listener(witnesses, lassos, &self.statistics);
        }
    }

    /// Of those that are new. Once states have left the store, a path costs too much to trace one by one.
    pub(super) fn tell_of_witnesses(&mut self) -> Fallible<()> {
        let transitions = self.statistics.transitions;
        if self.context.settings.listener.is_none()
            || transitions < self.next_news
            || self.has_archive()
        {
            return Ok(());
        }
        self.next_news = transitions + SLICE;
        let mut news = Vec::new();
        for (goal, place) in self.witnesses.untraced() {
            let way = self.witnesses.way(goal, place);
            if let Way::To(id, depth) = *way {
                self.context.check_stop()?;
                let descent = descent_to(&mut self.pool, id, depth)?;
                news.push(Witness {
                    goal,
                    path: descent.clone().into_path(),
                    shortest: false,
                });
                *way = Way::Back(descent);
            }
            if news.len() == TOLD_AT_ONCE {
                self.tell(&std::mem::take(&mut news), &[]);
            }
        }
        self.tell(&news, &[]);
        Ok(())
    }
}
