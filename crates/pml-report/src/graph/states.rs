//! Every reachable state of a small model, with a counterexample marked.

use super::{FONTS, label};
use crate::diagnosis::Note;
use crate::view::{Actor, StateView, Wording};
use pml_engine::{
    Check, Counterexample, NEVER_STOP, Node, Run, Snapshot, Step, Subject, enumerate_states,
};
use pml_model::Model;
use rustc_hash::FxHashSet;

/// Graphviz takes minutes over more, and nobody could read the result.
const MAX_STATES: usize = 500;
const MAX_EDGES: usize = 5000;
/// Inside atomic sequences. They are not drawn, but have to be walked.
const MAX_HIDDEN_STATES: usize = 20_000;
const MAX_D_STEP_TURNS: u64 = 1_000_000;
const STATE_LINES: usize = 16;
const EDGE_LINES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphRefusal {
    #[error(
        "the model has too many states to draw: the limit is {MAX_STATES} states and {MAX_EDGES} steps between them"
    )]
    TooLarge,
    #[error(
        "the model has too many states to draw: the limit inside atomic sequences is {MAX_HIDDEN_STATES}"
    )]
    AtomicTooLarge,
    #[error("the model is too large to draw: a `d_step` loops more than {MAX_D_STEP_TURNS} times")]
    DStepTooLong,
    #[error("{0}")]
    CannotStart(String),
}

/// A step, and the steps of the counterexample that go this way.
struct Edge {
    step: Step,
    marks: Vec<usize>,
}

type State = Node<Snapshot, Edge>;

/// Graphviz for every reachable state. Call it first with no counterexample, so that a large
/// model is refused before it is verified.
pub fn state_graph(
    model: &Model,
    counterexample: Option<&Counterexample>,
) -> Result<String, GraphRefusal> {
    let wording = Wording::new(model);
    let mut run = Run::start(
        Subject {
            model,
            monitor: None,
        },
        Check::Safety,
        &NEVER_STOP,
    )
    .map_err(|fault| GraphRefusal::CannotStart(Note::failed_start(&wording, fault).text))?;
    run.limit_d_steps(MAX_D_STEP_TURNS);
    let mut states = explore(&mut run)?;
    let passed = counterexample.map_or_else(FxHashSet::default, |found| mark(&mut states, found));
    let cycle_start = counterexample.and_then(|found| found.cycle_start);

    let mut lines = vec!["digraph states {".to_owned(), FONTS.to_owned()];
    if let Some(found) = counterexample {
        let title = [
            found.check.name(model).to_owned(),
            crate::replay::summary(found),
        ];
        lines.push(format!(
            "  label={}; labelloc=t; fontcolor=red3",
            label(title)
        ));
    }
    lines.push("  node [shape=box, style=rounded]\n  start [shape=point]; start -> s0".to_owned());
    for (index, state) in states.iter().enumerate() {
        run.restore(&state.state);
        lines.push(node(&wording, &run, index, state, passed.contains(&index)));
        lines.extend(
            state
                .edges
                .iter()
                .map(|each| edge(&wording, index, each, cycle_start)),
        );
    }
    if states
        .iter()
        .flat_map(|state| &state.edges)
        .any(|(_, target)| target.is_none())
    {
        lines.push(
            "  error [label=\"run-time error\", shape=octagon, style=filled, fillcolor=mistyrose]"
                .to_owned(),
        );
    }
    Ok(lines.join("\n") + "\n}\n")
}

fn explore(run: &mut Run) -> Result<Vec<State>, GraphRefusal> {
    let (mut edges, mut hidden) = (0, FxHashSet::default());
    enumerate_states(
        run.snapshot(),
        (MAX_STATES, GraphRefusal::TooLarge),
        |state| {
            hidden.extend(hidden_states(run, state)?);
            if hidden.len() > MAX_HIDDEN_STATES {
                return Err(GraphRefusal::AtomicTooLarge);
            }
            run.restore(state);
            let steps = run.steps();
            edges += steps.len();
            if run.was_cut_short() {
                return Err(GraphRefusal::DStepTooLong);
            } else if edges > MAX_EDGES {
                return Err(GraphRefusal::TooLarge);
            }
            let unmarked = |(step, target)| {
                (
                    Edge {
                        step,
                        marks: Vec::new(),
                    },
                    target,
                )
            };
            Ok(steps.into_iter().map(unmarked).collect())
        },
    )
}

/// The states inside the atomic sequences that start at `from`.
fn hidden_states(
    run: &mut Run,
    from: &Snapshot,
) -> Result<impl Iterator<Item = Snapshot> + use<>, GraphRefusal> {
    let limit = (MAX_HIDDEN_STATES + 1, GraphRefusal::AtomicTooLarge);
    let nodes = enumerate_states(from.clone(), limit, |state| {
        run.restore(state);
        let moves = if run.has_diverged() {
            Vec::new()
        } else {
            run.moves()
        };
        let take = |chosen| {
            run.restore(state);
            run.take(chosen);
            ((), run.is_inside_atomic().then(|| run.snapshot()))
        };
        Ok(moves.into_iter().map(take).collect())
    })?;
    Ok(nodes.into_iter().skip(1).map(|node| node.state))
}

/// Marks the counterexample's edges, and gives the states that it passes.
fn mark(states: &mut [State], counterexample: &Counterexample) -> FxHashSet<usize> {
    let (mut here, mut passed) = (0, FxHashSet::from_iter([0]));
    let steps = counterexample.steps.iter().enumerate();
    for (index, step) in steps.filter(|(_, step)| !step.moves.is_empty()) {
        // A last step may stop at its violation, short of the end of its atomic sequence.
        let mut edges = states[here].edges.iter_mut();
        let Some((edge, target)) = edges.find(|(edge, _)| edge.step.moves.starts_with(&step.moves))
        else {
            break;
        };
        edge.marks.push(index + 1);
        let Some(target) = *target else { break };
        here = target;
        passed.insert(here);
    }
    passed
}

fn node(wording: &Wording, run: &Run, index: usize, state: &State, is_marked: bool) -> String {
    let view = StateView::new(wording, run);
    let processes = view.processes.iter().map(|process| {
        let place = format!(
            "{} at {}",
            wording.process(process.actor),
            wording.short_place(process.line)
        );
        process
            .locals
            .iter()
            .fold(place, |line, local| format!("{line}, {local}"))
    });
    let is_stuck = state.edges.is_empty()
        && run
            .processes()
            .iter()
            .any(|each| !wording.model[each.location].end);
    let heading = match run.has_diverged() {
        true => Some("IN AN ENDLESS ATOMIC SEQUENCE, BEGUN FROM".to_owned()),
        false => is_stuck.then(|| "DEADLOCK".to_owned()),
    };
    let lines = heading
        .into_iter()
        .chain(processes)
        .chain(view.shared().map(ToString::to_string));
    let fill = if is_stuck {
        ", style=\"rounded,filled\", fillcolor=mistyrose"
    } else {
        ""
    };
    let border = if is_marked {
        ", color=red3, penwidth=2"
    } else {
        ""
    };
    format!(
        "  s{index} [label={}{fill}{border}]",
        label(cut(lines, STATE_LINES))
    )
}

fn edge(
    wording: &Wording,
    from: usize,
    (edge, target): &(Edge, Option<usize>),
    cycle_start: Option<usize>,
) -> String {
    let actions = edge
        .step
        .moves
        .iter()
        .flat_map(|&chosen| Actor::in_move(wording.model, chosen));
    let actions = actions
        .map(|(actor, id)| format!(" {}: {}", wording.process(actor), wording.statement(id)));
    let mut lines = cut(actions, EDGE_LINES);
    let mut style = "";
    if let Some(&last) = edge.marks.last() {
        let numbers: Vec<_> = edge.marks.iter().map(ToString::to_string).collect();
        let in_cycle = cycle_start.is_some_and(|start| last > start);
        lines.insert(
            0,
            format!(
                " step {}{}",
                numbers.join(", "),
                if in_cycle { " (cycle)" } else { "" }
            ),
        );
        style = match in_cycle {
            true => ", color=red3, fontcolor=red3, penwidth=4",
            false => ", color=red3, fontcolor=red3, penwidth=2",
        };
    }
    let target = target.map_or("error".to_owned(), |index| format!("s{index}"));
    format!("  s{from} -> {target} [label={}{style}]", label(lines))
}

fn cut(lines: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut lines: Vec<_> = lines.take(most + 1).collect();
    if lines.len() > most {
        lines[most] = "...".to_owned();
    }
    lines
}
