//! What a simulation needs of a run: moves drawn at random, and invariants, both cheaply.

use super::{Effects, Run, Turn};
use crate::{Fault, Move, Pid};
use pml_lower::{Code, Style, protocol::Note};
use pml_model::{Action, Expr};

/// One of the moves on offer. It means nothing once the run has been asked anything else.
#[derive(Clone, Copy)]
pub struct Drawn(usize);

/// A condition that is not true, by its place among those given to [`Run::checking`].
#[derive(Clone, Copy, Debug)]
pub struct Breach {
    pub invariant: usize,
    /// It has a run-time error, and so no value.
    pub is_undefined: bool,
}

impl Run<'_> {
    /// Several times faster, but its moves have no names, and their effects no writes or messages.
    /// It draws the same moves from a seed.
    pub fn silenced(mut self) -> Self {
        self.style = Style::Silent;
        self.lay_out();
        self
    }

    /// For [`Run::breach`].
    pub fn checking(mut self, invariants: Vec<Expr>) -> Self {
        self.setup.propositions = invariants;
        self.lay_out();
        self
    }

    /// The first invariant that is not true. Nobody sees the states inside an atomic sequence.
    #[inline]
    pub fn breach(&mut self) -> Option<Breach> {
        let invariants = self.setup.propositions.len();
        if invariants == 0 || self.holder.is_some() || self.over {
            return None;
        }
        let Self { processor, .. } = self;
        processor.call(
            Code::PROPOSITIONS,
            &self.state,
            &mut self.records,
            &mut self.host,
        );
        (0..invariants.div_ceil(32)).find_map(|word| {
            let found = processor.library().valuation(processor.scratch(), word);
            let bit = found.truths.trailing_ones();
            let invariant = 32 * word + bit as usize;
            (bit < 32 && invariant < invariants).then(|| Breach {
                invariant,
                is_undefined: found.errors >> bit & 1 != 0,
            })
        })
    }

    /// Draws a process, and then one of its moves. Asking a few processes mostly spares asking all.
    #[inline]
    pub fn draw(&mut self, random: &mut fastrand::Rng) -> Option<Drawn> {
        const GUESSES: usize = 8;
        // A u32 is drawn alike on every platform, and a usize is not.
        let mut below = |bound: usize| {
            let scaled = u64::from(random.u32(..)) * bound as u64;
            (bound > 0).then_some((scaled >> 32) as usize)
        };
        if self.holder.is_none() {
            // Not the pids of the layout, which depends on the runs before.
            let pids = self.count_processes();
            let (mut guesses, mut blocked) = (GUESSES.min(pids), 0_u64);
            while guesses > 0 {
                let pid = below(pids)?;
                let bit = 1_u64.checked_shl(pid as u32).unwrap_or(0);
                if blocked & bit == 0 {
                    if let Some(record) = below(self.offer(Turn::Only(Pid(pid as u8)))) {
                        return Some(Drawn(record));
                    }
                    (guesses, blocked) = (guesses - 1, blocked | bit);
                }
            }
        }
        below(self.offer(self.turn())).map(Drawn)
    }

    /// # Panics
    /// If the run is silenced.
    pub fn name(&self, drawn: Drawn) -> Move {
        (self.host.log.move_of(drawn.0)).expect("stepwise code names each move")
    }

    /// As [`Run::take`], for a run with no monitor.
    pub fn take_drawn(&mut self, drawn: Drawn) -> Effects {
        let effects = self.effects(drawn.0);
        self.follow(drawn.0);
        effects
    }

    /// The same, but it only appends what is printed, and gives the first fault.
    #[inline]
    pub fn take_quietly(&mut self, drawn: Drawn, output: &mut String) -> Option<Fault> {
        let fault = match self.host.log.len() {
            0 => None,
            _ => self.read_notes(drawn, output),
        };
        self.follow(drawn.0);
        fault
    }

    fn read_notes(&self, drawn: Drawn, output: &mut String) -> Option<Fault> {
        let (model, mut fault) = (self.subject.model, None);
        for entry in self.host.log.of_record(drawn.0) {
            match entry.note {
                Note::Printed(id)
                    if let Action::Print { format, arguments } = &model[id].action =>
                {
                    model.print(output, format, arguments, entry.arguments)
                }
                _ => fault = fault.or(entry.fault()),
            }
        }
        fault
    }

    /// The live processes have the first pids, and their number changes slowly.
    #[inline]
    fn count_processes(&mut self) -> usize {
        let counter = |pid: usize| self.dispatch.get(pid).map(|it| it.0.read(&self.state));
        let is_live = |pid| counter(pid).is_some_and(|counter| counter != 0);
        let mut count = self.last_count;
        while is_live(count) {
            count += 1;
        }
        while count > 0 && !is_live(count - 1) {
            count -= 1;
        }
        self.last_count = count;
        count
    }
}
