//! Turns a search's path into statements.

use crate::{Kind, Move, Sequence, Shortfall, observer::Observer, stack::Stack};
use pml_layers::{Lifter, OWN_GOAL, SAFETY_GOAL};
use pml_lower::CLAIM;
use pml_promela::{Promela, Tracer};
use pml_system::{DynSystem, Flags, Goal, Goals, Halt, Origin};
use std::sync::MutexGuard;

/// The statements of one step of a search, which may be many steps of the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Leg {
    pub moves: Vec<Move>,
    /// If no process moves in it, it repeats the endless step before it.
    pub endless: bool,
}

/// How a state meets a goal.
pub struct Ending {
    pub last: Leg,
    /// If the goal alone does not say.
    pub kind: Option<Kind>,
    /// The goals whose propositions have run-time errors there.
    pub undecided: Goals,
}

pub struct Retracer<'s, 'a> {
    stack: &'s Stack<'s>,
    tracing: &'s Promela<'a>,
    lifter: Lifter<'s>,
}

pub fn untraceable() -> Shortfall {
    Shortfall::Internal("a path of the search cannot be followed statement by statement".into())
}

/// The stop flag is not heeded here, and the plan has covered every step, which leaves only memory.
fn out_of_memory(_: Halt) -> Shortfall {
    Shortfall::OutOfMemory
}

impl<'s, 'a> Retracer<'s, 'a> {
    /// `traced` is the stack over `tracing`, as `searched` is over the model that was searched.
    pub fn new(
        stack: &'s Stack<'s>,
        searched: &'s dyn DynSystem,
        tracing: &'s Promela<'a>,
        traced: &'s dyn DynSystem,
    ) -> Self {
        Self {
            stack,
            tracing,
            lifter: Lifter::new(searched, traced),
        }
    }

    pub fn restart(&mut self) {
        self.lifter.restart();
    }

    fn tracer(&self) -> MutexGuard<'s, Tracer> {
        self.tracing.tracer().expect("the model traces")
    }

    /// Goes on along `path`.
    pub fn follow(&mut self, path: &[u32]) -> Result<Sequence<Leg>, Shortfall> {
        let leg = |&successor: &u32| {
            self.tracer().clear();
            let label = self
                .lifter
                .follow(successor as usize)
                .map_err(out_of_memory)?
                .ok_or_else(untraceable)?;
            Ok(Leg {
                moves: self.tracer().moves(label.origin()),
                endless: label.has(Flags::ENDLESS),
            })
        };
        path.iter().map(leg).collect()
    }

    pub fn finish(&mut self, goal: Goal) -> Result<Ending, Shortfall> {
        self.tracer().clear();
        let expansion = self.lifter.trace().map_err(out_of_memory)?;
        let (is_met_here, undecided) = (expansion.here.contains(goal), expansion.undecided);
        let (tracer, model, failures) = (
            self.tracer(),
            self.tracing.encoding.facts.model,
            self.stack.failures(),
        );
        let find = |by_claim, wanted| {
            tracer.find(|made, flags| flags.intersects(wanted) && (made.pid == CLAIM) == by_claim)
        };
        let mut endless = false;
        let (last, kind) = match (goal, self.stack.observer) {
            (SAFETY_GOAL, _) if !undecided.is_empty() => {
                (find(true, Flags::FATAL), Some(Kind::RuntimeError))
            }
            (SAFETY_GOAL, _) if is_met_here => (None, Some(Kind::Deadlock)),
            (SAFETY_GOAL, _) => {
                let (origin, flags) = find(false, failures).ok_or_else(untraceable)?;
                let kinds = [
                    (Flags::ASSERTION, Kind::Assertion),
                    (Flags::TRACE, Kind::Trace),
                    (Flags::FATAL, Kind::RuntimeError),
                    (Flags::TRAPPED, Kind::Deadlock),
                ];
                let kind = (kinds.into_iter())
                    .find_map(|(flag, kind)| (flags & failures).contains(flag).then_some(kind));
                endless = kind == Some(Kind::Deadlock);
                (Some((origin, flags)), kind)
            }
            (OWN_GOAL, Observer::Claim(_)) => {
                let ends_claim = |made: Move, flags: Flags| {
                    made.pid == CLAIM
                        && !flags.contains(Flags::FATAL)
                        && model[model[made.transition].target].end
                };
                (
                    find(true, Flags::ASSERTION).or_else(|| tracer.find(ends_claim)),
                    None,
                )
            }
            (OWN_GOAL, Observer::Monitor) if !is_met_here => (
                Some(find(false, Flags::MONITOR).ok_or_else(untraceable)?),
                None,
            ),
            _ => (None, None),
        };
        let moves = tracer.moves(last.map_or(Origin::default(), |(origin, _)| origin));
        Ok(Ending {
            last: Leg { moves, endless },
            kind,
            undecided,
        })
    }
}
