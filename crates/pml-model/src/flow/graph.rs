//! From a control-flow graph to locations and transitions.
//!
//! A node is a location if a step leads to it, or if it is a statement that no other location
//! offers. So unreachable statements are kept, and each has a location.

use super::cfg::{ControlFlowGraph, Kind, Node, NodeId};
use crate::{
    Action, Initial, Label, Location, LocationId, Model, ProctypeId, Role, Transition, TransitionId,
};

/// Where a step leads, and whether the process goes on from there without interleaving.
type Landing = (NodeId, bool);

pub(crate) fn add_graph(
    model: &mut Model,
    owner: ProctypeId,
    mut cfg: ControlFlowGraph,
    has_rendezvous: bool,
) {
    let exit = cfg.nodes.len() - 1;
    let entry = settle(&cfg, 0);
    let (is_location, mut landings) = find_locations(&cfg, entry, |action| match action {
        _ if model[owner].provided.is_some() => true,
        Action::Send { channel, .. } => match &model[channel.variable].initial {
            Initial::Channels(channel) => channel.capacity == 0,
            _ => has_rendezvous,
        },
        _ => false,
    });
    if model[owner].role != Role::Process {
        landings[exit] = None;
    }
    let (first_location, first_transition) =
        (model.locations.len() as u32, model.transitions.len() as u32);
    let locations = number(is_location.iter().copied(), first_location, LocationId);
    let transitions = number(
        landings.iter().map(Option::is_some),
        first_transition,
        TransitionId,
    );

    let offered = |node| {
        cfg.offered(node)
            .into_iter()
            .filter(|&step| landings[step].is_some())
    };
    for (id, node) in cfg
        .nodes
        .iter()
        .enumerate()
        .filter(|&(id, _)| is_location[id])
    {
        let steps_of = |node| offered(node).map(|step| transitions[step]).collect();
        model.locations.push(Location {
            owner,
            choices: steps_of(id),
            escapes: escapes(&cfg, id).into_iter().map(steps_of).collect(),
            in_d_step: node.context.d_step.is_some(),
            end: id == exit,
            accept: false,
            progress: false,
            labels: node
                .labels
                .iter()
                .map(|&label| cfg.labels[label].text.clone())
                .collect(),
            span: node.span,
        });
    }
    for (id, node) in cfg
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| !node.labels.is_empty())
    {
        let after = offered(id)
            .filter(|_| node.marks_targets)
            .filter_map(|step| Some(landings[step]?.0));
        for marked in after.chain(is_location[id].then_some(id)) {
            mark(&mut model.locations[locations[marked].index()], node, &cfg);
        }
    }
    if model[owner].role == Role::Process {
        let labels = cfg.labels.iter().map(|label| Label {
            name: label.text.clone(),
            transitions: offered(cfg.guard(label.node))
                .map(|step| transitions[step])
                .collect(),
        });
        model
            .labels
            .extend(labels.filter(|it| !it.transitions.is_empty()));
    }
    for (node, landing) in cfg.nodes.drain(..).zip(landings) {
        if let Some((target, stays_atomic)) = landing {
            let generated = node.generated || matches!(node.kind, Kind::Join);
            let action = if let Kind::Step(action) = node.kind {
                action
            } else {
                Action::Skip
            };
            model.transitions.push(Transition {
                owner,
                action,
                target: locations[target],
                stays_atomic,
                generated,
                span: node.span,
            });
        }
    }
    let proctype = &mut model.proctypes[owner.index()];
    proctype.locations = first_location..model.locations.len() as u32;
    proctype.transitions = first_transition..model.transitions.len() as u32;
    (proctype.entry, proctype.exit) = (locations[entry], locations[exit]);
}

/// Gives the chosen nodes consecutive ids. The entries of the others mean nothing.
fn number<Id>(chosen: impl Iterator<Item = bool>, mut next: u32, id: fn(u32) -> Id) -> Vec<Id> {
    let numbered = chosen.map(|chosen| {
        next += u32::from(chosen);
        id(next - u32::from(chosen))
    });
    numbered.collect()
}

fn mark(location: &mut Location, node: &Node, cfg: &ControlFlowGraph) {
    for label in node.labels.iter().map(|&label| &cfg.labels[label].text) {
        location.end |= label.starts_with("end");
        location.accept |= label.starts_with("accept");
        location.progress |= label.starts_with("progress");
    }
}

/// Which nodes are locations, and where each node that is a step lands.
fn find_locations(
    cfg: &ControlFlowGraph,
    entry: NodeId,
    may_lose_control: impl Fn(&Action) -> bool,
) -> (Vec<bool>, Vec<Option<Landing>>) {
    let nodes = &cfg.nodes;
    let mut is_location: Vec<_> = nodes
        .iter()
        .map(|node| !node.is_free() && !node.is_guard)
        .collect();
    is_location[entry] = true;
    let is_step = |&id: &NodeId| match nodes[id].kind {
        Kind::Step(_) => true,
        Kind::Jump => nodes[id].is_guard,
        Kind::Choice(_) | Kind::Join => false,
    };
    let mut landings = vec![None; nodes.len()];
    let mut pending: Vec<_> = (0..nodes.len()).filter(is_step).collect();
    while let Some(step) = pending.pop() {
        let landing = match cfg.action(step) {
            Some(Action::DStep) => (cfg.guard(step + 1), nodes[step].keeps_atomic),
            Some(Action::Exit) => (step, false),
            action => land(cfg, step, action.is_some_and(&may_lose_control)),
        };
        landings[step] = Some(landing);
        if !std::mem::replace(&mut is_location[landing.0], true) && nodes[landing.0].is_free() {
            pending.push(landing.0);
        }
    }
    (is_location, landings)
}

/// The first statement at or after `node`.
fn settle(cfg: &ControlFlowGraph, mut node: NodeId) -> NodeId {
    while cfg.nodes[node].is_free() {
        node = cfg.nodes[node].next;
    }
    node
}

/// Follows the jumps and joins after `step`.
///
/// Within `atomic`, SPIN takes the last of them before a node that gives up atomicity as a step of
/// its own. That is kept where it can be seen: after a handshake, which takes control from its
/// sender, under a `provided` clause, and at a jump that an escape guards.
fn land(cfg: &ControlFlowGraph, step: NodeId, may_lose_control: bool) -> Landing {
    let mut atomic = cfg.nodes[step].keeps_atomic;
    let mut at = cfg.nodes[step].next;
    while let node = &cfg.nodes[at]
        && node.is_free()
    {
        if atomic && !cfg.nodes[node.next].keeps_atomic {
            let is_guarded = matches!(node.kind, Kind::Jump) && node.context.escape.is_some();
            if (may_lose_control || is_guarded) && cfg.nodes[step].context.d_step.is_none() {
                break;
            }
            atomic = node.keeps_atomic;
        }
        at = node.next;
    }
    (at, atomic)
}

/// The first statements of the escapes at `location`, outermost first. As in SPIN, one that guards
/// any step offered there guards them all, and a later option's outranks an earlier one's.
fn escapes(cfg: &ControlFlowGraph, location: NodeId) -> Vec<NodeId> {
    if cfg.escapes.is_empty() || matches!(cfg.nodes[location].kind, Kind::Join) {
        return Vec::new();
    }
    let mut innermost: Vec<_> = cfg
        .offered(location)
        .into_iter()
        .map(|step| cfg.nodes[step].context.escape)
        .collect();
    innermost.dedup();
    let around =
        |escape| std::iter::successors(escape, |&escape: &usize| cfg.escapes[escape].outer);
    let all: std::collections::BTreeSet<_> = innermost.into_iter().flat_map(around).collect();
    let mut all = Vec::from_iter(all);
    all.sort_by_cached_key(|&escape| {
        let mut nesting: Vec<_> = around(Some(escape)).map(std::cmp::Reverse).collect();
        nesting.reverse();
        nesting
    });
    all.into_iter()
        .map(|escape| settle(cfg, cfg.escapes[escape].first))
        .collect()
}
