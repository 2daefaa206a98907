//! Turns a search's path into statements.
//!
//! Each state on the path is expanded twice: by the search's own code, to see which successor was
//! meant, and by stepwise code, to see which statements lead to it.

use super::{OWN_GOAL, Observer, SAFETY_GOAL, Space, explorer::Explorer};
use crate::{Kind, Move, Sequence};
use pml_jit::Program;
use pml_lower::{CLAIM, Code, Style, protocol::flag};
use pml_search::{
    Expander, Halt,
    flag::{ACCEPTING, CYCLIC},
};
use std::sync::Arc;

/// The half of a flag word that holds a record's number in the tracer.
const NODE_SHIFT: u32 = 32;

/// The statements of one step of a search, which may be many steps of the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Leg {
    pub moves: Vec<Move>,
    pub endless: bool,
}

/// Remembers how each record of one expansion came about.
#[derive(Default)]
pub struct Tracer {
    /// A node is its parent's number, from 1, its move and that move's flags.
    nodes: Vec<(u32, Move, u32)>,
    claim_end: Option<u32>,
    /// Unfolding an endless atomic sequence would put hundreds of its turns in the trail.
    pub expects_loop: bool,
}

impl Tracer {
    /// Numbers a new record, which goes on from the one whose flag word is `history`.
    pub fn extend(&mut self, history: u64, made: Option<Move>, flags: &mut u64) {
        let made = made.expect("stepwise code names each move");
        self.nodes
            .push(((history >> NODE_SHIFT) as u32, made, *flags as u32));
        *flags = u64::from(*flags as u32) | (self.nodes.len() as u64) << NODE_SHIFT;
    }

    /// Extends a record's history by the moves of other records.
    pub fn go_round(&mut self, mut flags: u64, others: impl Iterator<Item = u64>) -> u64 {
        for other in others {
            let (_, made, _) = self.nodes[(other >> NODE_SHIFT) as usize - 1];
            self.extend(flags, Some(made), &mut flags);
        }
        flags
    }

    pub fn end_claim(&mut self, flags: u64) {
        self.claim_end.get_or_insert((flags >> NODE_SHIFT) as u32);
    }

    fn moves(&self, node: u32) -> Vec<Move> {
        let entry = |node: u32| self.nodes.get((node as usize).checked_sub(1)?);
        let mut moves: Vec<_> = std::iter::successors(entry(node), |&&(parent, ..)| entry(parent))
            .map(|it| it.1)
            .collect();
        moves.reverse();
        moves
    }

    /// The first node of the claim, or else of the system, that has one of these flags; with its flags.
    fn find(&self, by_claim: bool, wanted: u32) -> Option<(u32, u32)> {
        let mut nodes = self.nodes.iter().zip(1..);
        nodes
            .find(|((_, made, flags), _)| flags & wanted != 0 && (made.pid == CLAIM) == by_claim)
            .map(|(it, node)| (node, it.2))
    }
}

pub struct Retracer<'s, 'a> {
    fast: Explorer<'s, 'a>,
    stepwise: Explorer<'s, 'a>,
    state: Vec<u64>,
}

impl<'s, 'a> Retracer<'s, 'a> {
    pub fn new(space: &'s Space<'a>) -> Self {
        let code = Code::new(
            space.blueprint.clone(),
            Style::Stepwise,
            space.shape.process_words,
        );
        let mut stepwise = Explorer::new(
            space,
            Arc::new(Program::new(code, space.conditions.execution)),
            Some(Tracer::default()),
        );
        let mut fast = Explorer::new(space, space.program.clone(), None);
        fast.persist();
        stepwise.persist();
        Self {
            fast,
            stepwise,
            state: space.initial.clone(),
        }
    }

    pub fn restart(&mut self) {
        self.state.clone_from(&self.fast.stepper.space.initial);
    }

    /// Goes on along `path`. None if the two kinds of code disagree.
    pub fn follow(&mut self, path: &[u32]) -> Option<Sequence<Leg>> {
        path.iter()
            .map(|&successor| self.leg(successor as usize).ok().flatten())
            .collect()
    }

    fn leg(&mut self, successor: usize) -> Result<Option<Leg>, Halt> {
        let (words, stride) = (self.fast.stepper.flag_word, self.fast.stepper.stride);
        let wanted = &self.fast.expand(&self.state)?.successors[successor * stride..][..stride];
        let expects_loop = wanted[words] as u32 & flag::ENDLESS != 0;
        self.stepwise.stepper.tracer = Some(Tracer {
            expects_loop,
            ..Tracer::default()
        });
        let is_wanted = |record: &&[u64]| {
            let differing =
                (record[words] ^ wanted[words]) & (CYCLIC | ACCEPTING | u64::from(flag::ENDLESS));
            differing == 0
                && record[..words] == wanted[..words]
                && record[words + 1..] == wanted[words + 1..]
        };
        let found = self
            .stepwise
            .expand(&self.state)?
            .successors
            .chunks_exact(stride)
            .find(is_wanted)
            .map(|record| record[words]);
        self.state.copy_from_slice(&wanted[..words]);
        Ok(found
            .zip(self.stepwise.stepper.tracer.as_ref())
            .map(|(flags, tracer)| Leg {
                moves: tracer.moves((flags >> NODE_SHIFT) as u32),
                endless: flags as u32 & flag::ENDLESS != 0,
            }))
    }

    /// How the present state meets a goal: the last moves, if any, and the kind of violation if the
    /// goal alone does not say. Also the goals whose propositions have run-time errors here.
    pub fn finish(&mut self, goal: u32) -> Option<(Leg, Option<Kind>, u64)> {
        self.stepwise.stepper.tracer = Some(Tracer::default());
        self.stepwise.findings.doubtful = 0;
        let here = self.stepwise.expand(&self.state).ok()?.here & 1 << goal != 0;
        let (tracer, doubtful) = (
            self.stepwise.stepper.tracer.as_ref()?,
            self.stepwise.findings.doubtful,
        );
        let (node, kind) = match (goal, self.fast.stepper.space.observer) {
            (SAFETY_GOAL, _) if doubtful != 0 => (
                tracer.find(true, flag::FATAL).map_or(0, |it| it.0),
                Some(Kind::RuntimeError),
            ),
            (SAFETY_GOAL, _) if here => (0, Some(Kind::Deadlock)),
            (SAFETY_GOAL, _) => {
                let (node, flags) = tracer.find(false, self.stepwise.failures)?;
                let kinds = [
                    (flag::ASSERTION, Kind::Assertion),
                    (flag::TRACE, Kind::Trace),
                    (flag::FATAL, Kind::RuntimeError),
                ];
                (
                    node,
                    kinds
                        .into_iter()
                        .find(|(flag, _)| flags & self.stepwise.failures & flag != 0)
                        .map(|(_, kind)| kind),
                )
            }
            (OWN_GOAL, Observer::Claim { .. }) => (
                tracer
                    .find(true, flag::ASSERTION)
                    .map(|it| it.0)
                    .or(tracer.claim_end)
                    .unwrap_or(0),
                None,
            ),
            (OWN_GOAL, Observer::Monitor) if !here => (tracer.find(false, flag::MONITOR)?.0, None),
            _ => (0, None),
        };
        Some((
            Leg {
                moves: tracer.moves(node),
                endless: false,
            },
            kind,
            doubtful,
        ))
    }
}
