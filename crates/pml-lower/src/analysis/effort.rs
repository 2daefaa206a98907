//! Guesses where following private steps would cost more than it saves. No verdict depends on these.

use super::{Constants, graph::Flow, privacy::Privacy};
use crate::{Layout, layout::Actor};
use pml_model::{Action, BinaryOp, Expr, ExprKind, LocationId, Model, TransitionId, Use};
use rustc_hash::{FxHashMap, FxHashSet};

/// The locations on cycles that private steps alone could follow for ever.
pub(super) fn endless_choices(
    model: &Model,
    layout: &Layout,
    actors: &[(Actor, FxHashMap<LocationId, Privacy>)],
) -> Vec<(Actor, LocationId)> {
    let mut edges: Vec<FxHashSet<_>> = actors
        .iter()
        .map(|(_, private)| {
            private
                .keys()
                .flat_map(|&at| model[at].transitions().map(move |it| (at, it)))
                .collect()
        })
        .collect();
    let ends = |actor: Actor, transition: TransitionId| {
        let (place, sends) = match &model[transition].action {
            Action::Send { channel, .. } => (channel, true),
            Action::Receive {
                receive,
                keep: false,
            } => (&receive.channel, false),
            _ => return Vec::new(),
        };
        Constants {
            model,
            layout,
            actor: Some(actor),
        }
        .channels(place)
        .map(|channel| (channel.id, sends))
        .collect()
    };
    loop {
        let before: usize = edges.iter().map(FxHashSet::len).sum();
        for ((actor, _), edges) in actors
            .iter()
            .zip(&mut edges)
            .filter(|(_, edges)| !edges.is_empty())
        {
            let flow = Flow::new(model, layout.instance(*actor).proctype, |at, it| {
                edges.contains(&(at, it))
            });
            let endless = |cycle: &Vec<(_, _)>| {
                let counting = bounded_counts(model, cycle);
                cycle
                    .iter()
                    .copied()
                    .filter(|(_, it)| !counting.contains(it))
                    .collect::<Vec<_>>()
            };
            *edges = flow.cycles().iter().flat_map(endless).collect();
        }
        // A channel cannot be filled for ever unless it is also drained for ever, nor the reverse.
        let all = actors
            .iter()
            .zip(&edges)
            .flat_map(|((actor, _), edges)| edges.iter().map(|&(_, it)| (*actor, it)));
        let used: FxHashSet<_> = all.flat_map(|(actor, it)| ends(actor, it)).collect();
        for ((actor, _), edges) in actors.iter().zip(&mut edges) {
            edges.retain(|&(_, it)| {
                let ends = ends(*actor, it);
                ends.is_empty() || ends.iter().any(|&(id, sends)| used.contains(&(id, !sends)))
            });
        }
        if edges.iter().map(FxHashSet::len).sum::<usize>() == before {
            return actors
                .iter()
                .zip(edges)
                .flat_map(|((actor, _), edges)| edges.into_iter().map(|(at, _)| (*actor, at)))
                .collect();
        }
    }
}

/// Whether just one choice here is likely to be executable at a time: receives tell messages apart,
/// and a few guards tell cases apart.
pub(super) fn seems_single(model: &Model, location: LocationId) -> bool {
    const FEW: usize = 3;
    let actions = || model[location].choices.iter().map(|&id| &model[id].action);
    let guards = actions().filter(|it| !matches!(it, Action::Receive { .. } | Action::Else));
    let is_certain = |it: &Action| crate::is_certain(it) || matches!(it, Action::Send { .. });
    actions().count() == 1 || (guards.count() <= FEW && !actions().any(is_certain))
}

/// Each `i++` of a loop such as `for` and `select` make: the cycle's only write to a variable that
/// another of its statements compares.
fn bounded_counts(model: &Model, cycle: &[(LocationId, TransitionId)]) -> FxHashSet<TransitionId> {
    use BinaryOp::{Add, Greater, GreaterOrEqual, Less, LessOrEqual, Subtract};
    let left_of = |expression: &Expr, operators: &[BinaryOp]| match &expression.kind {
        ExprKind::Binary(op, left, _) if operators.contains(op) => match &left.kind {
            ExprKind::Read(place) => Some(place.variable),
            _ => None,
        },
        _ => None,
    };
    let mut transitions: FxHashSet<_> = cycle.iter().map(|&(_, it)| it).collect();
    let mut users: FxHashMap<_, (Vec<_>, Vec<_>)> = FxHashMap::default();
    for &id in &transitions {
        model[id].action.for_each_use(&mut |used| match used {
            Use::Write(place) => users.entry(place.variable).or_default().0.push(id),
            Use::Evaluate(it) => {
                if let Some(variable) = left_of(it, &[Less, LessOrEqual, Greater, GreaterOrEqual]) {
                    users.entry(variable).or_default().1.push(id);
                }
            }
            _ => {}
        });
    }
    transitions.retain(|&id| {
        let Action::Assign(counter, value) = &model[id].action else {
            return false;
        };
        left_of(value, &[Add, Subtract]) == Some(counter.variable)
            && users
                .get(&counter.variable)
                .is_some_and(|(writers, comparers)| {
                    writers.iter().all(|&it| it == id) && comparers.iter().any(|&it| it != id)
                })
    });
    transitions
}
