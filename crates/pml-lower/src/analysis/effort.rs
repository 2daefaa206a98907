//! Guesses where following private steps would cost more than it saves. No verdict depends on these.

use super::{
    Constants,
    graph::Flow,
    judge::Privacy,
    uses::{Use, action_uses},
};
use crate::{Layout, layout::Actor};
use pml_model::{Action, BinaryOp, Expr, ExprKind, LocationId, Model, TransitionId};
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
            let endless = |cycle: &Vec<_>| {
                cycle
                    .iter()
                    .copied()
                    .filter(|&(_, it)| !counts_to_a_bound(model, it, cycle))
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

/// Whether this is the `i++` of a loop such as `for` and `select` make.
fn counts_to_a_bound(
    model: &Model,
    transition: TransitionId,
    cycle: &[(LocationId, TransitionId)],
) -> bool {
    let Action::Assign(
        counter,
        Expr {
            kind: ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, _),
            ..
        },
    ) = &model[transition].action
    else {
        return false;
    };
    let is_counter =
        |it: &Expr| matches!(&it.kind, ExprKind::Read(place) if place.variable == counter.variable);
    let (mut bounded, mut rewritten) = (false, false);
    for &(_, other) in cycle
        .iter()
        .filter(|&&(_, other)| other != transition && is_counter(left))
    {
        action_uses(&model[other].action, &mut |used| match used {
            Use::Write(place) => rewritten |= place.variable == counter.variable,
            Use::Evaluate(Expr {
                kind: ExprKind::Binary(op, left, _),
                ..
            }) => {
                use BinaryOp::{Greater, GreaterOrEqual, Less, LessOrEqual};
                bounded |=
                    matches!(op, Less | LessOrEqual | Greater | GreaterOrEqual) && is_counter(left);
            }
            _ => {}
        });
    }
    bounded && !rewritten
}
