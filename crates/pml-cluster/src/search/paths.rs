//! The paths to what a search has found. All workers follow each one together, a step in each round.

use super::frontier::hint_of;
use super::{Hit, Worker};
use crate::cycles::{self, Step};
use crate::exchange::Fallible;
use pml_search::{End, Lasso, Path, Witness};
use pml_system::{Flags, Goal};

const NO_PARENT: End = End::Inconsistent("a stored state has no parent");

impl Worker<'_, '_> {
    pub(super) fn trace_witnesses(&mut self) -> Fallible<()> {
        let own: [[u64; 2]; Goal::LIMIT] = self.nearest.map(|hit| [hit.steps, hit.state]);
        let own: [u64; 2 * Goal::LIMIT] = bytemuck::cast(own);
        let all = self.exchange.gather_each(own)?;
        for goal in (0..Goal::LIMIT).map(Goal::new) {
            let hits = all.iter().map(|it| Hit {
                steps: it[2 * goal.index()],
                state: it[2 * goal.index() + 1],
            });
            let nearest = hits.zip(0..).min().filter(|&(hit, _)| hit != Hit::NONE);
            if let Some((hit, worker)) = nearest {
                let witness = Witness {
                    goal,
                    path: self.path_to(worker, hit.state as usize)?,
                    shortest: hit.steps <= self.depth,
                };
                self.outcome.witnesses.retain(|it| it.goal != goal);
                self.outcome.witnesses.push(witness);
            }
        }
        self.outcome.witnesses.sort_by_key(|it| it.goal);
        Ok(())
    }

    /// Looks among so many of this worker's states, and returns whether all of them hold a lasso.
    pub(super) fn look_for_cycle(&mut self, nodes: usize) -> Fallible<bool> {
        let Some(graph) = &self.graph else {
            return Ok(false);
        };
        let found = cycles::find(self.exchange, graph, nodes, self.settings, self.volume);
        let lasso = found.and_then(|cycle| cycle.map(|it| self.lasso(&it)).transpose());
        self.outcome.lasso = self.exchange.settle(lasso)?;
        Ok(self.outcome.lasso.is_some())
    }

    fn lasso(&mut self, steps: &[Step]) -> Fallible<Lasso> {
        self.expander.persist();
        let worker = self.exchange.worker;
        let own = steps.iter().filter(|step| step.worker == worker);
        let numbers = own.map(|step| self.successor_number(step));
        let numbers: Vec<_> = numbers.collect::<Fallible<_>>()?;
        let all = self.exchange.gather(&numbers)?.into_iter();
        let mut all = Vec::from_iter(all.map(Vec::into_iter));
        let number = |step: &Step| match all[step.worker].next() {
            Some(number) => Ok(number as u32),
            None => Err(self.exchange.malformed(step.worker)),
        };
        Ok(Lasso {
            cycle: steps.iter().map(number).collect::<Fallible<_>>()?,
            stem: self.path_to(steps[0].worker, steps[0].node)?,
            shortest: false,
        })
    }

    /// The graph has only the steps that may lie on a cycle.
    fn successor_number(&mut self, step: &Step) -> Fallible<u64> {
        self.expand_again(step.node)?;
        let (shape, successors) = (self.system.dyn_shape(), &self.scratch.expansion.successors);
        let mut cyclic =
            (successors.iter().zip(0..)).filter(|(it, _)| shape.label(it).has(Flags::CYCLIC));
        let number = cyclic.nth(step.edge).map(|(_, number)| number);
        number.ok_or(End::Inconsistent(
            "a recorded edge is no step of the system",
        ))
    }

    fn expand_again(&mut self, state: usize) -> Fallible<()> {
        self.shard.read(state, &mut self.scratch.state);
        Ok((self.expander).expand(&self.scratch.state, &mut self.scratch.expansion)?)
    }

    /// The owner of each state on the way tells all others its hint, and the step that led from it.
    fn path_to(&mut self, mut owner: usize, state: usize) -> Fallible<Path> {
        let mut found = (owner == self.exchange.worker).then_some((state, 0));
        let mut path = Path::new();
        for _ in 0..=self.depth {
            let own = found.map(|(state, number)| self.clue(state, number));
            let (sender, first, child) = match self.exchange.hear(owner, own)?[..] {
                [number] => {
                    path.push(number as u32);
                    return Ok(path.into_iter().skip(1).rev().collect());
                }
                [number, sender, first, ref child @ ..]
                    if sender < self.exchange.workers as u64 =>
                {
                    path.push(number as u32);
                    (sender as usize, first as usize, child.to_vec())
                }
                _ => return Err(self.exchange.malformed(owner)),
            };
            owner = sender;
            let is_own = owner == self.exchange.worker;
            found = is_own.then(|| self.parent(&child, first)).transpose()?;
        }
        Err(NO_PARENT)
    }

    fn clue(&mut self, state: usize, number: u64) -> Vec<u64> {
        let Some(hint) = hint_of(&self.hints, state) else {
            return vec![number];
        };
        let start = [number, hint.sender.into(), hint.first_expanded.into()];
        [&start, self.read(state)].concat()
    }

    /// The first state from `first` on that has `child` as a successor, and the successor's number.
    fn parent(&mut self, child: &[u64], first: usize) -> Fallible<(usize, u64)> {
        let shape = self.system.dyn_shape();
        for state in first..self.cursor {
            self.expand_again(state)?;
            let mut successors = self.scratch.expansion.successors.iter();
            if let Some(number) = successors.position(|it| shape.state(it) == child) {
                return Ok((state, number as u64));
            }
        }
        Err(NO_PARENT)
    }
}
