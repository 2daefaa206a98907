//! An event's way in through the layers of a chain, and back out.

use super::{Input, Stepper};
use crate::rewrite::{
    chain::{CORE, Chain, Role},
    change::Change,
    term::Term,
};
use smallvec::SmallVec;

/// An operand that took the event, and where its bindings start.
struct Taker {
    position: u64,
    change: Change,
    bindings: usize,
}

impl Stepper<'_> {
    pub(super) fn chain(&mut self, chain: &Chain<Term>) -> Option<Change> {
        let concerned = match (chain.index(), &mut self.input) {
            (Some(_), Input::Fresh(dependencies)) => {
                dependencies.give_up();
                return None;
            }
            (Some(index), Input::Event(event)) if self.missed.is_none() => {
                Some(index.concerned(self.unfolder.program, event))
            }
            _ => None,
        };
        // Outermost first. All but the last are operands of intersections.
        let mut takers = SmallVec::<[Taker; 2]>::new();
        let offer = |stepper: &mut Stepper, takers: &mut SmallVec<_>, position, operand| {
            let bindings = stepper.bindings.len();
            let change = stepper.step(operand);
            change
                .map(|change| {
                    takers.push(Taker {
                        position,
                        change,
                        bindings,
                    })
                })
                .is_some()
        };

        let mut position = 0;
        let mut taken = loop {
            let Some((next, layer)) = chain.inwards(position, concerned.as_ref()) else {
                position = CORE;
                break offer(self, &mut takers, CORE, &chain.core);
            };
            position = next;
            let taken = offer(self, &mut takers, position, &layer.operand);
            if taken == (layer.role == Role::Before) {
                break taken;
            }
        };
        loop {
            if taken {
                let start = takers[0].bindings;
                if takers.len() == 1 || self.consistent(start) {
                    break;
                }
                let disagrees = |taker: &&Taker| !self.consistent(taker.bindings);
                position = takers.iter().rfind(disagrees)?.position;
            }
            let layer;
            (position, layer) = chain.outwards(position, concerned.as_ref())?;
            let kept = takers.partition_point(|taker| taker.position < position);
            if let Some(dropped) = takers.get(kept) {
                self.bindings.truncate(dropped.bindings);
            }
            takers.truncate(kept);
            taken = offer(self, &mut takers, position, &layer.operand);
        }
        let changed = takers
            .into_iter()
            .filter(|taker| !matches!(taker.change, Change::None));
        let edits: Vec<_> = changed
            .map(|taker| (taker.position, taker.change))
            .collect();
        Some(if edits.is_empty() {
            Change::None
        } else {
            Change::Inside(edits)
        })
    }
}
