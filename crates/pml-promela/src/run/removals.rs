//! From a run of anonymous processes to a real one.
//!
//! A search removes anonymous processes from the pool when it likes, and stable ones never, so its
//! pids are not those of any one real run. The same statements in the same order are a real run
//! whenever the finished processes are removed.

use super::Run;
use crate::{Move, Pid};
use pml_lower::CLAIM;
use pml_model::Action;

pub struct Removals<'a> {
    run: Run<'a>,
    /// For each of the search's pids, the real one.
    real: Vec<Pid>,
}

impl<'a> Removals<'a> {
    /// The run must be at its start.
    pub fn new(run: Run<'a>) -> Self {
        Self {
            real: run.processes().iter().map(|it| it.pid).collect(),
            run,
        }
    }

    /// Takes a move of the search, and adds the real one, if there is one. None if it cannot run.
    pub fn take(&mut self, made: Move, moves: &mut Vec<Move>) -> Option<()> {
        if matches!(self.run.subject.model[made.transition].action, Action::Exit) {
            return self.real.pop().map(drop);
        }
        let real = |pid: Pid| {
            if pid == CLAIM {
                Some(pid)
            } else {
                self.real.get(pid.index()).copied()
            }
        };
        let partner = match made.partner {
            Some((pid, transition)) => Some((real(pid)?, transition)),
            None => None,
        };
        let made = Move {
            pid: real(made.pid)?,
            partner,
            ..made
        };
        self.real.extend(self.run.take(made)?.created);
        moves.push(made);
        Some(())
    }

    /// Removes every process that can be, unless a step is under way, and adds those moves.
    pub fn remove_finished(&mut self, moves: &mut Vec<Move>) {
        let model = self.run.subject.model;
        while let Some(youngest) = self
            .run
            .processes()
            .pop()
            .filter(|_| !self.run.is_inside_atomic())
            && youngest.location == model[youngest.proctype].exit
        {
            let removal = Move {
                pid: youngest.pid,
                transition: model[youngest.location].choices[0],
                partner: None,
            };
            if self.run.take(removal).is_none() {
                return;
            }
            moves.push(removal);
        }
    }
}
