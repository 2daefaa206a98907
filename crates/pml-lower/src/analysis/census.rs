//! At most how many processes, and how many channels, one run can ever create.

use super::{constants::fold, graph::Flow};
use crate::Facts;
use pml_model::{
    Action, BinaryOp, Expr, ExprKind, LocationId, Model, ProctypeId, Role, TransitionId, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

type Edge = (LocationId, TransitionId);

/// `u32::MAX` stands for no bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub processes: u32,
    pub channels: u32,
}

impl Census {
    const UNBOUNDED: Self = Self {
        processes: u32::MAX,
        channels: u32::MAX,
    };

    pub(super) fn new(facts: &Facts) -> Self {
        let (model, mut known) = (facts.model, FxHashMap::default());
        let globals = Self {
            processes: 0,
            channels: facts.channel_count(None),
        };
        let actives = model
            .proctype_ids()
            .filter(|&id| model[id].role == Role::Process && model[id].active > 0);
        actives.fold(globals, |all, id| {
            all.plus(Self::of(facts, id, &mut known), model[id].active)
        })
    }

    /// Of one process and all that it starts.
    fn of(facts: &Facts, proctype: ProctypeId, known: &mut FxHashMap<ProctypeId, Self>) -> Self {
        if let Some(&census) = known.get(&proctype) {
            return census;
        }
        // What a recursive `run` finds.
        known.insert(proctype, Self::UNBOUNDED);
        let mut census = Self {
            processes: 1,
            channels: facts.channel_count(Some(proctype)),
        };
        for ((_, id), times) in repetitions(facts.model, proctype, is_run) {
            if let Action::Run { proctype, .. } = facts.model[id].action {
                census = census.plus(Self::of(facts, proctype, known), times);
            }
        }
        known.insert(proctype, census);
        census
    }

    fn plus(self, other: Self, times: u32) -> Self {
        Self {
            processes: self
                .processes
                .saturating_add(other.processes.saturating_mul(times)),
            channels: self
                .channels
                .saturating_add(other.channels.saturating_mul(times)),
        }
    }
}

pub(super) fn is_run(action: &Action) -> bool {
    matches!(action, Action::Run { .. })
}

/// At most how often one process can take each wanted statement, from each location that offers it.
pub(super) fn repetitions(
    model: &Model,
    proctype: ProctypeId,
    is_wanted: fn(&Action) -> bool,
) -> FxHashMap<Edge, u32> {
    let locations = model[proctype].location_ids();
    let all: Vec<Edge> = locations
        .flat_map(|at| model[at].transitions().map(move |id| (at, id)))
        .collect();
    let wanted = all.iter().filter(|(_, id)| is_wanted(&model[*id].action));
    let mut times: FxHashMap<Edge, u32> = wanted.map(|&edge| (edge, 1)).collect();
    let mut pending = vec![all.iter().copied().collect::<FxHashSet<_>>()];
    while let Some(edges) = pending.pop().filter(|_| !times.is_empty()) {
        for cycle in Flow::new(model, proctype, |at, id| edges.contains(&(at, id))).cycles() {
            if !cycle.iter().any(|edge| times.contains_key(edge)) {
                continue;
            }
            let counted = counted_loop(model, &all, &cycle);
            for edge in &cycle {
                let turns = counted.map_or(u32::MAX, |(turns, _)| turns);
                times
                    .entry(*edge)
                    .and_modify(|times| *times = times.saturating_mul(turns));
            }
            pending.extend(
                counted.map(|(_, back)| cycle.into_iter().filter(|&edge| edge != back).collect()),
            );
        }
    }
    times
}

/// If the component is a loop such as `for` makes, with constant bounds: its turns, and the edge that
/// counts them.
fn counted_loop(model: &Model, all: &[Edge], cycle: &[Edge]) -> Option<(u32, Edge)> {
    let inside: FxHashSet<_> = cycle.iter().map(|&(at, _)| at).collect();
    let literal = |expression: &Expr| fold(expression, &|_| None);
    let scalar = |expression: &Expr| match &expression.kind {
        ExprKind::Read(place) if place.indices.is_empty() => Some(place.variable),
        _ => None,
    };
    let entries = all
        .iter()
        .filter(|(at, id)| !inside.contains(at) && inside.contains(&model[*id].target));
    let entry = &model[only(entries.map(|&(_, id)| id))?];
    let (Action::Assign(counter, first), head) = (&entry.action, entry.target) else {
        return None;
    };
    let (counter, first) = (counter.variable, literal(first)?);
    let guard = only(
        cycle
            .iter()
            .filter(|&&(at, _)| at == head)
            .map(|&(_, id)| id),
    )?;
    let back = only(
        cycle
            .iter()
            .copied()
            .filter(|&(_, id)| model[id].target == head),
    )?;
    let (Action::Condition(test), Action::Assign(_, next)) =
        (&model[guard].action, &model[back.1].action)
    else {
        return None;
    };
    let last = match &test.kind {
        ExprKind::Binary(BinaryOp::LessOrEqual, left, right) if scalar(left) == Some(counter) => {
            literal(right)?
        }
        ExprKind::Binary(BinaryOp::Less, left, right) if scalar(left) == Some(counter) => {
            literal(right)?.checked_sub(1)?
        }
        _ => return None,
    };
    let counts_up = matches!(&next.kind, ExprKind::Binary(BinaryOp::Add, left, right) if scalar(left) == Some(counter) && literal(right) == Some(1));
    let ty = model[counter].ty;
    let largest = (1_i64 << (ty.bits() - u32::from(ty.is_signed()))) - 1;
    let is_sound = counts_up
        && model[counter].owner.is_some()
        && !inside.contains(&model[model[head].owner].entry)
        && cycle
            .iter()
            .all(|&edge| writes(model, edge.1, counter) == (edge == back))
        && (0..=largest).contains(&first.into())
        && i64::from(last) < largest;
    is_sound.then(|| ((i64::from(last) - i64::from(first) + 1).max(0) as u32, back))
}

fn writes(model: &Model, id: TransitionId, variable: VariableId) -> bool {
    let mut found = false;
    model[id]
        .action
        .for_each_use(&mut |used| found |= used.written() == Some(variable));
    found
}

/// The one value of all the items.
fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
