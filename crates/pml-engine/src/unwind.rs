//! Turns the moves of a path through a quotient into those of a real run.
//!
//! A swap maps whole steps to whole steps, but not statements to statements: the turns of a loop
//! change their order. Nor does it commute with partial-order reduction. So the moves are cut into
//! whole steps, and each is replaced by the real one that leads to the renamed state.

use crate::Move;
use pml_layers::symmetry::Naming;
use pml_lower::CLAIM;
use pml_model::Action;
use pml_promela::{Promela, Tracer};
use pml_system::{Expansion, Flags, Pid, ProcessExpander, ProcessSystem, Processes, System};
use std::sync::MutexGuard;

/// The flags in which two steps to one state may differ for a check.
const TELLING: Flags = Flags::MARKS.union(Flags::ENDLESS).union(Flags::TRAPPED);

pub struct Unwinder<'s, 'a> {
    pub naming: Naming<'s>,
    /// It traces, and merges no private step into another.
    model: &'s Promela<'a>,
    expander: Box<dyn ProcessExpander + 's>,
    expansion: Expansion,
}

struct WholeStep {
    moves: Vec<Move>,
    flags: Flags,
    state: Vec<u64>,
    /// The processes that move and the tasks that they do, if the check is fair.
    fair_set: Vec<u64>,
}

impl WholeStep {
    fn movers(&self) -> impl Iterator<Item = Pid> {
        (self.moves.iter()).flat_map(|it| [it.pid].into_iter().chain(it.partner.map(|it| it.0)))
    }
}

impl<'s, 'a> Unwinder<'s, 'a> {
    pub fn new(naming: Naming<'s>, model: &'s Promela<'a>) -> Self {
        Self {
            naming,
            model,
            expander: Box::new(model.process_expander()),
            expansion: Expansion::new(model.shape()),
        }
    }

    /// The real moves for whole steps from this state of the path.
    pub fn whole(&mut self, state: &[u64], moves: &[Move]) -> Option<Vec<Move>> {
        let (real, _, rest) = self.unwind(state, moves, 0)?;
        rest.is_empty().then_some(real)
    }

    /// The real moves for all but the last step of these, which fails and may be unfinished. The
    /// tracer then has the real steps that could be the last.
    pub fn until_failure(
        &mut self,
        state: &[u64],
        moves: &[Move],
    ) -> Option<(Vec<Move>, MutexGuard<'s, Tracer>)> {
        let (real, state, rest) = self.unwind(state, moves, 1)?;
        self.steps(&state, rest.first()?.pid)?;
        Some((real, self.model.tracer()?))
    }

    /// Takes whole steps while `spared` moves are left. Gives the real moves and state, and the rest.
    fn unwind<'m>(
        &mut self,
        state: &[u64],
        mut moves: &'m [Move],
        spared: usize,
    ) -> Option<(Vec<Move>, Vec<u64>, &'m [Move])> {
        let (mut real, mut real_state, mut state) =
            (Vec::new(), self.naming.real_state(state), state.to_vec());
        while moves.len() > spared {
            let taken = &moves[..moves.len() - spared];
            let steps = self.steps(&state, moves[0].pid)?.into_iter();
            let begun = steps.filter(|it| taken.starts_with(&it.moves));
            let is_ending =
                |it: &WholeStep| !it.flags.contains(Flags::ENDLESS) || it.moves == moves;
            let Some(step) = begun.filter(is_ending).max_by_key(|it| it.moves.len()) else {
                break;
            };
            real_state = self.take_image(&step, real_state, &mut real)?;
            (moves, state) = (&moves[step.moves.len()..], step.state);
        }
        Some((real, real_state, moves))
    }

    /// Adds the moves of the real step, and those that remove who has then finished. Gives its state.
    fn take_image(
        &mut self,
        step: &WholeStep,
        from: Vec<u64>,
        real: &mut Vec<Move>,
    ) -> Option<Vec<u64>> {
        let (model, symmetry) = (self.model.encoding.facts.model, self.naming.symmetry);
        let wanted = self.naming.real_state(&step.state);
        let is_removal = matches!(model[step.moves[0].transition].action, Action::Exit);
        if is_removal && wanted == from {
            return Some(from);
        }
        let movers: Processes = step.movers().map(|it| self.naming.real_pid(it)).collect();
        let mut fair_set = step.fair_set.clone();
        (self.model.encoding.tasks.tasks)
            .rename(&step.fair_set, &mut fair_set, |it| self.naming.real_pid(it));
        let is_endless = step.flags.contains(Flags::ENDLESS);
        let mut images: Vec<_> = (self.steps(&from, step.moves[0].pid)?.into_iter())
            .filter_map(|mut image| {
                let removed = symmetry.settle(&mut image.state);
                let fits = image.flags == step.flags && (is_endless || image.state == wanted);
                fits.then_some((image, removed))
            })
            .collect();
        // Unless the check is fair, steps that differ only in their movers may have been merged.
        images.sort_by_key(|(it, _)| {
            (
                it.fair_set != fair_set,
                it.movers().collect::<Processes>() != movers,
                it.moves.len(),
            )
        });
        let (image, removed) = images.into_iter().next()?;
        real.extend(image.moves);
        for pid in removed {
            let proctype = self.model.encoding.layout.process(pid).instances[0].proctype;
            let transition = model[model[proctype].exit].choices[0];
            real.push(Move {
                pid,
                transition,
                partner: None,
            });
        }
        Some(image.state)
    }

    /// Those of the claim if `first` is the claim, and else those of all processes.
    fn steps(&mut self, state: &[u64], first: Pid) -> Option<Vec<WholeStep>> {
        let (shape, out) = (self.model.shape(), &mut self.expansion);
        self.model.tracer()?.clear();
        if first == CLAIM {
            out.clear();
            self.expander.step(CLAIM, state, out).ok()?;
            out.drop_fatal();
        } else {
            self.expander.expand(state, out).ok()?;
        }
        let tracer = self.model.tracer()?;
        let step = |record| WholeStep {
            moves: tracer.moves(shape.label(record).origin()),
            flags: shape.label(record).flags() & TELLING,
            state: shape.state(record).to_vec(),
            fair_set: shape.movers(record).to_vec(),
        };
        Some(out.successors.iter().map(step).collect())
    }
}
