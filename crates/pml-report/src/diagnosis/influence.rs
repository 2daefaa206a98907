//! Which processes could still give a blocked process what it needs, judged from the statements
//! that lie ahead of them. "None could" is certain; "this one could" is not.

use super::parts::{locate, locate_channel};
use super::syntax::subexpressions;
use pml_engine::{Cell, ChannelId, Pid, Process, Run};
use pml_model::{Action, ExprKind, LocationId, Model, Place, TransitionId, VariableId};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Write(Cell),
    Send(ChannelId),
    Receive(ChannelId),
}

/// What one process may yet do.
#[derive(Default)]
pub(super) struct Influence {
    /// With every index and channel variable at its present value.
    likely: FxHashSet<Need>,
    /// It writes these at an index that may be different by then.
    unsure_writes: FxHashSet<VariableId>,
    unsure_send: bool,
    unsure_receive: bool,
}

impl Influence {
    pub fn of(
        model: &Model,
        run: &mut Run,
        process: Process,
        assigned: &FxHashSet<VariableId>,
    ) -> Self {
        let mut influence = Self::default();
        let pid = Some(process.pid);
        for (transition, by_child) in ahead(model, process.location) {
            let action = &model[transition].action;
            let may_move = |place: &Place| by_child || index_may_change(place, assigned);
            for place in action.targets() {
                if may_move(place) {
                    influence.unsure_writes.insert(place.variable);
                }
                if !by_child {
                    influence
                        .likely
                        .extend(locate(model, run, place, pid).map(Need::Write));
                }
            }
            let (channel, need, unsure): (_, fn(ChannelId) -> Need, _) = match action {
                Action::Send { channel, .. } => (channel, Need::Send, &mut influence.unsure_send),
                Action::Receive { receive, .. } => (
                    &receive.channel,
                    Need::Receive,
                    &mut influence.unsure_receive,
                ),
                _ => continue,
            };
            *unsure |= may_move(channel) || assigned.contains(&channel.variable);
            if !by_child {
                influence
                    .likely
                    .extend(locate_channel(model, run, channel, pid).map(need));
            }
        }
        influence
    }

    pub fn likely_meets(&self, need: Need) -> bool {
        self.likely.contains(&need)
    }

    pub fn may_meet(&self, need: Need) -> bool {
        self.likely_meets(need)
            || match need {
                Need::Write(cell) => self.unsure_writes.contains(&cell.variable),
                Need::Send(_) => self.unsure_send,
                Need::Receive(_) => self.unsure_receive,
            }
    }
}

/// The variables that any statement stores into.
pub(super) fn assigned_variables(model: &Model) -> FxHashSet<VariableId> {
    let mut assigned = FxHashSet::default();
    for transition in &model.transitions {
        (transition.action).for_each_use(&mut |each| assigned.extend(each.written()));
    }
    assigned
}

fn index_may_change(place: &Place, assigned: &FxHashSet<VariableId>) -> bool {
    place
        .indices
        .iter()
        .flat_map(subexpressions)
        .any(|part| match &part.kind {
            ExprKind::Read(read) => assigned.contains(&read.variable),
            ExprKind::Number(_)
            | ExprKind::Symbol(..)
            | ExprKind::Pid
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Conditional(_) => false,
            _ => true,
        })
}

/// The statements reachable from a location, each with whether a process that has yet to be
/// started would execute it.
fn ahead(model: &Model, start: LocationId) -> Vec<(TransitionId, bool)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(start, false)];
    while let Some((location, by_child)) = pending.pop() {
        if !seen.insert((location, by_child)) {
            continue;
        }
        for transition in model[location].transitions() {
            found.push((transition, by_child));
            pending.push((model[transition].target, by_child));
            if let Action::Run { proctype, .. } = model[transition].action {
                pending.push((model[proctype].entry, true));
            }
        }
    }
    found
}

/// The shortest cycle through the first node that lies on one. `edges[n]` lists the successors of `n`.
pub(super) fn find_cycle(edges: &[Vec<Pid>]) -> Option<Vec<usize>> {
    (0..edges.len()).find_map(|start| {
        let mut seen = vec![false; edges.len()];
        let mut paths = std::collections::VecDeque::from([vec![start]]);
        while let Some(path) = paths.pop_front() {
            for next in edges[*path.last()?].iter().map(|&pid| pid.index()) {
                if next == start {
                    return Some(path);
                }
                if !std::mem::replace(&mut seen[next], true) {
                    paths.push_back([&path[..], &[next]].concat());
                }
            }
        }
        None
    })
}
