//! Turns a search's path into statements.

use crate::{Kind, Move, Sequence, Shortfall, observer::Observer, stack::Stack, unwind::Unwinder};
use pml_layers::{Lifter, OWN_GOAL, SAFETY_GOAL};
use pml_lower::CLAIM;
use pml_promela::{Promela, Tracer};
use pml_system::{DynSystem, Flags, Goal, Goals, Halt, Origin};
use rustc_hash::FxHashSet;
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
    /// If the path is one of a quotient.
    unwinder: Option<Unwinder<'s, 'a>>,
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
        unwinder: Option<Unwinder<'s, 'a>>,
    ) -> Self {
        Self {
            stack,
            tracing,
            lifter: Lifter::new(searched, traced),
            unwinder,
        }
    }

    pub fn restart(&mut self) {
        self.lifter.restart();
        self.unwinder.iter_mut().for_each(|it| it.naming.restart());
    }

    fn tracer(&self) -> MutexGuard<'s, Tracer> {
        self.tracing.tracer().expect("the model traces")
    }

    /// Goes on along `path`.
    pub fn follow(&mut self, path: &[u32]) -> Result<Sequence<Leg>, Shortfall> {
        let mut legs = Sequence::default();
        self.extend(&mut legs, path)?;
        Ok(legs)
    }

    /// Goes round a cycle. In a quotient, it may take several turns to bring each process back.
    pub fn follow_round(&mut self, cycle: &[u32]) -> Result<Sequence<Leg>, Shortfall> {
        let real_state = |it: &mut Self| {
            let unwinder = it.unwinder.as_ref()?;
            Some(unwinder.naming.real_state(it.lifter.state_mut()))
        };
        let (start, mut legs) = (real_state(self), self.follow(cycle)?);
        while real_state(self) != start {
            self.extend(&mut legs, cycle)?;
        }
        Ok(legs)
    }

    fn extend(&mut self, legs: &mut Sequence<Leg>, path: &[u32]) -> Result<(), Shortfall> {
        for &successor in path {
            let leg = self.step(successor as usize)?;
            if leg.endless || leg.moves.len() < 2 || leg.moves[0].pid == CLAIM {
                legs.push(leg);
                continue;
            }
            // Long runs of merged steps all differ, but their moves repeat and are stored once.
            for made in leg.moves {
                legs.push(Leg {
                    moves: vec![made],
                    endless: false,
                });
            }
        }
        Ok(())
    }

    fn step(&mut self, successor: usize) -> Result<Leg, Shortfall> {
        self.tracer().clear();
        let source = (self.unwinder.as_ref()).map(|_| self.lifter.state_mut().to_vec());
        let label = (self.lifter.follow(successor))
            .map_err(out_of_memory)?
            .ok_or_else(untraceable)?;
        let mut moves = self.tracer().moves(label.origin());
        if let Some((unwinder, source)) = self.unwinder.as_mut().zip(source) {
            moves = unwinder.whole(&source, &moves).ok_or_else(untraceable)?;
            unwinder.naming.advance(&source, self.lifter.state_mut());
        }
        Ok(Leg {
            moves,
            endless: label.has(Flags::ENDLESS),
        })
    }

    /// The ways in which the present state meets a goal: at least one, and at most `most`.
    pub fn finish(&mut self, goal: Goal, most: usize) -> Result<Vec<Ending>, Shortfall> {
        self.tracer().clear();
        let expansion = self.lifter.trace().map_err(out_of_memory)?;
        let (is_met_here, undecided) = (expansion.here.contains(goal), expansion.undecided);
        let endings =
            |it: &Self, tracer: &Tracer| it.endings(tracer, goal, is_met_here, undecided, most);
        let (mut real, mut beginnings) = (Vec::new(), FxHashSet::default());
        let of_search = endings(self, &self.tracer())?;
        for ending in of_search {
            let Some(unwinder) = (self.unwinder.as_mut()).filter(|_| !ending.last.moves.is_empty())
            else {
                real.push(ending);
                continue;
            };
            let (before, tracer) = (unwinder
                .until_failure(self.lifter.state_mut(), &ending.last.moves))
            .ok_or_else(untraceable)?;
            if beginnings.insert(before.clone()) {
                for mut ending in endings(self, &tracer)? {
                    ending.last.moves.splice(..0, before.iter().copied());
                    real.push(ending);
                }
            }
        }
        Ok(real)
    }

    /// `tracer` has the steps from a state that meets the goal.
    fn endings(
        &self,
        tracer: &Tracer,
        goal: Goal,
        is_met_here: bool,
        undecided: Goals,
        most: usize,
    ) -> Result<Vec<Ending>, Shortfall> {
        let (model, failures) = (self.tracing.encoding.facts.model, self.stack.failures());
        let find = |by_claim, wanted| {
            tracer.find(move |made, flags| {
                flags.intersects(wanted) && (made.pid == CLAIM) == by_claim
            })
        };
        let ending = |last: Option<(Origin, Flags)>, kind| Ending {
            last: Leg {
                moves: tracer.moves(last.map_or(Origin::default(), |(origin, _)| origin)),
                endless: last.is_some() && kind == Some(Kind::Deadlock),
            },
            kind,
            undecided,
        };
        let endings = match (goal, self.stack.observer) {
            (SAFETY_GOAL, _) if !undecided.is_empty() => {
                vec![ending(
                    find(true, Flags::FATAL).next(),
                    Some(Kind::RuntimeError),
                )]
            }
            (SAFETY_GOAL, _) if is_met_here => vec![ending(None, Some(Kind::Deadlock))],
            (SAFETY_GOAL, _) => {
                let failing = find(false, failures).take(most);
                failing
                    .map(|it| ending(Some(it), kind_of_failure(it.1 & failures)))
                    .collect()
            }
            (OWN_GOAL, Observer::Claim(_)) => {
                let ends_claim = |made: Move, flags: Flags| {
                    made.pid == CLAIM
                        && !flags.contains(Flags::FATAL)
                        && model[model[made.transition].target].end
                };
                let mut lasts = find(true, Flags::ASSERTION).chain(tracer.find(ends_claim));
                vec![ending(lasts.next(), None)]
            }
            (OWN_GOAL, Observer::Monitor) if !is_met_here => {
                let rejected = find(false, Flags::MONITOR).take(most);
                rejected.map(|it| ending(Some(it), None)).collect()
            }
            _ => vec![ending(None, None)],
        };
        (!endings.is_empty())
            .then_some(endings)
            .ok_or_else(untraceable)
    }
}

fn kind_of_failure(flags: Flags) -> Option<Kind> {
    let kinds = [
        (Flags::ASSERTION, Kind::Assertion),
        (Flags::TRACE, Kind::Trace),
        (Flags::FATAL, Kind::RuntimeError),
        (Flags::TRAPPED, Kind::Deadlock),
    ];
    (kinds.into_iter()).find_map(|(flag, kind)| flags.contains(flag).then_some(kind))
}
