//! Whole steps: from one state that others can see to the next.

use super::{Effects, Run, Snapshot};
use crate::{Fault, Move, Step};
use pml_lower::CLAIM;
use pml_system::Flags;
use rustc_hash::FxHashMap;
use std::hash::{BuildHasher, RandomState};

const NO_LOOP: &str = "its atomic sequence does not come round to where it was";

/// What a step did.
#[derive(Default)]
pub(super) struct Taken {
    pub effects: Vec<Effects>,
    pub claim_faults: Vec<Fault>,
    /// The flags of the claim's moves, and of the moves that would be repeated with the step.
    pub claim_flags: Flags,
    pub flags: Flags,
    /// For an endless step, the state inside it that it came round to.
    pub looping: Option<Snapshot>,
    /// How many of its moves lead to that state.
    loop_start: usize,
}

impl Run<'_> {
    /// Takes a whole step, giving the effects of each move, or else why it cannot be taken.
    pub fn take_step(&mut self, step: &Step) -> Result<Vec<Effects>, String> {
        Ok(self.take_whole(step)?.effects)
    }

    /// How many moves of an endless step from here come before those that it repeats. The run stays
    /// where it is.
    pub fn loop_start(&mut self, step: &Step) -> Result<usize, String> {
        let start = self.snapshot();
        let taken = self.take_whole(step);
        self.restore(&start);
        Ok(taken?.loop_start)
    }

    pub(super) fn take_whole(&mut self, step: &Step) -> Result<Taken, String> {
        if self.holder.is_some() {
            return Err("the step before it stops in the middle of an atomic sequence".into());
        }
        let mut taken = Taken::default();
        let movers = step.movers();
        if self.has_diverged()
            && !(step.moves.is_empty() || (step.endless && movers == self.diverging))
        {
            return Err("nothing else happens once an atomic sequence goes on for ever".into());
        }
        self.as_observed(|run| {
            step.claim
                .iter()
                .enumerate()
                .try_for_each(|(index, &transition)| {
                    let effects = run.take_in_step(
                        Move {
                            pid: CLAIM,
                            transition,
                            partner: None,
                        },
                        index,
                    )?;
                    taken.claim_faults.extend(effects.faults);
                    taken.claim_flags |= run.last_flags;
                    Ok::<_, String>(())
                })
        })?;
        // A claim whose own atomic sequence is endless lets the system move at any point of it.
        self.holder = None;

        let start = step.endless.then(|| self.snapshot());
        // A long loop of wide states would not fit in memory, so only their hashes are kept.
        let (mut passed, hasher) = (Vec::new(), RandomState::new());
        for (index, &chosen) in step.moves.iter().enumerate() {
            taken.effects.push(self.take_in_step(chosen, index)?);
            taken.flags |= self.last_flags;
            passed.extend(
                step.endless
                    .then(|| (hasher.hash_one(self.snapshot()), self.last_flags)),
            );
        }
        if let Some(start) = start {
            let (last, earlier) = passed.split_last().ok_or("an endless step has no moves")?;
            let again = earlier
                .iter()
                .rposition(|(hash, _)| *hash == last.0)
                .filter(|_| self.holder.is_some());
            let again = again.ok_or(NO_LOOP)?;
            taken.flags = passed[again + 1..]
                .iter()
                .fold(Flags::empty(), |all, &(_, flags)| all | flags);
            // Equal hashes prove nothing, so the loop is taken once more.
            let looping = self.snapshot();
            (step.moves[again + 1..].iter())
                .try_for_each(|&chosen| self.take_in_step(chosen, 1).map(drop))?;
            if self.snapshot() != looping {
                return Err(NO_LOOP.into());
            }
            (taken.looping, taken.loop_start) = (Some(looping), again + 1);
            self.restore(&start);
            self.diverge(movers);
        }
        Ok(taken)
    }

    fn take_in_step(&mut self, chosen: Move, index: usize) -> Result<Effects, String> {
        if index > 0 && self.holder.is_none() {
            return Err("its atomic sequence ends, or blocks, before its last statement".into());
        }
        self.take(chosen).ok_or_else(|| self.why_not(chosen))
    }

    fn why_not(&self, chosen: Move) -> String {
        let (model, pid) = (self.subject.model, chosen.pid);
        let statement = model.statement_text(chosen.transition);
        let who = if pid == CLAIM {
            "the never claim".to_owned()
        } else {
            format!("process {pid}")
        };
        match self.has_room_for(pid).then(|| self.process(pid)).flatten() {
            _ if self.over => "the run has already ended".into(),
            None => format!("{who} does not exist"),
            Some(process)
                if model[process.location]
                    .transitions()
                    .all(|id| id != chosen.transition) =>
            {
                let line = model.sources.place(model[process.location].span).line;
                format!("{who} is at line {line}, not at `{statement}`")
            }
            Some(_) => format!("{who} cannot execute `{statement}` here"),
        }
    }

    /// Every whole step from here, with the state that it ends in, or None after a fatal fault.
    /// None follows an endless step.
    pub fn steps(&mut self) -> Vec<(Step, Option<Snapshot>)> {
        if self.has_diverged() {
            return Vec::new();
        }
        let start = self.snapshot();
        let (mut steps, mut path) = (Vec::new(), Vec::new());
        // For each state inside an atomic sequence, whether it is on the path.
        let mut on_path = FxHashMap::default();
        let mut stack = vec![(start.clone(), self.moves().into_iter())];
        while let Some((from, choices)) = stack.last_mut() {
            let Some(chosen) = choices.next() else {
                on_path.insert(from.clone(), false);
                stack.pop();
                path.pop();
                continue;
            };
            self.restore(from);
            self.take(chosen);
            let reached = self.snapshot();
            let step = |endless| Step {
                claim: Vec::new(),
                moves: [&path[..], &[chosen]].concat(),
                endless,
            };
            match on_path.get(&reached) {
                _ if self.holder.is_none() => {
                    steps.push((step(false), (!self.over).then_some(reached)))
                }
                Some(true) => {
                    let endless = step(true);
                    self.restore(&start);
                    self.diverge(endless.movers());
                    steps.push((endless, Some(self.snapshot())));
                }
                Some(false) => {}
                None => {
                    on_path.insert(reached.clone(), true);
                    path.push(chosen);
                    stack.push((reached, self.moves().into_iter()));
                }
            }
            // Another process may lead to the same states, by a step of its own.
            if stack.len() == 1 {
                on_path.clear();
            }
        }
        self.restore(&start);
        steps
    }
}
