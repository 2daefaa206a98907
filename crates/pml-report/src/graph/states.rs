//! Every reachable state of a small model, with a counterexample marked.

use super::{FONTS, label};
use crate::diagnosis::Note;
use crate::view::{Actor, StateView, Wording};
use pml_engine::{Check, Counterexample, NEVER_STOP, Run, Snapshot, Step, Subject};
use pml_model::Model;
use rustc_hash::{FxHashMap, FxHashSet};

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

struct Edge {
    step: Step,
    /// None after a run-time error.
    target: Option<usize>,
    /// The steps of the counterexample that go this way.
    marks: Vec<usize>,
}

struct State {
    snapshot: Snapshot,
    edges: Vec<Edge>,
    is_marked: bool,
}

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
    if let Some(counterexample) = counterexample {
        mark(&mut states, counterexample);
    }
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
        run.restore(&state.snapshot);
        lines.push(node(&wording, &run, index, state));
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
        .any(|edge| edge.target.is_none())
    {
        lines.push(
            "  error [label=\"run-time error\", shape=octagon, style=filled, fillcolor=mistyrose]"
                .to_owned(),
        );
    }
    Ok(lines.join("\n") + "\n}\n")
}

fn explore(run: &mut Run) -> Result<Vec<State>, GraphRefusal> {
    let unexplored = |snapshot| State {
        snapshot,
        edges: Vec::new(),
        is_marked: false,
    };
    let mut states = vec![unexplored(run.snapshot())];
    let mut indices = FxHashMap::from_iter([(run.snapshot(), 0)]);
    let (mut next, mut edges) = (0, 0);
    let mut hidden = FxHashSet::default();
    while next < states.len() {
        add_hidden_states(run, &states[next].snapshot, &mut hidden)?;
        run.restore(&states[next].snapshot);
        for (step, reached) in run.steps() {
            let target = reached.map(|snapshot| {
                *indices.entry(snapshot.clone()).or_insert_with(|| {
                    states.push(unexplored(snapshot));
                    states.len() - 1
                })
            });
            states[next].edges.push(Edge {
                step,
                target,
                marks: Vec::new(),
            });
            edges += 1;
        }
        if run.was_cut_short() {
            return Err(GraphRefusal::DStepTooLong);
        } else if states.len() > MAX_STATES || edges > MAX_EDGES {
            return Err(GraphRefusal::TooLarge);
        }
        next += 1;
    }
    Ok(states)
}

/// Adds the states inside the atomic sequences that start at `from`.
fn add_hidden_states(
    run: &mut Run,
    from: &Snapshot,
    hidden: &mut FxHashSet<Snapshot>,
) -> Result<(), GraphRefusal> {
    let mut pending = vec![from.clone()];
    while let Some(state) = pending.pop() {
        run.restore(&state);
        for chosen in run.moves() {
            run.restore(&state);
            run.take(chosen);
            if run.is_inside_atomic() && hidden.insert(run.snapshot()) {
                pending.push(run.snapshot());
            }
        }
        if hidden.len() > MAX_HIDDEN_STATES {
            return Err(GraphRefusal::AtomicTooLarge);
        }
    }
    Ok(())
}

fn mark(states: &mut [State], counterexample: &Counterexample) {
    let mut here = 0;
    states[here].is_marked = true;
    for (index, step) in counterexample
        .steps
        .iter()
        .enumerate()
        .filter(|(_, step)| !step.moves.is_empty())
    {
        // A last step may stop at its violation, short of the end of its atomic sequence.
        let taken = states[here]
            .edges
            .iter_mut()
            .find(|edge| edge.step.moves.starts_with(&step.moves));
        let Some(edge) = taken else { return };
        edge.marks.push(index + 1);
        let Some(target) = edge.target else { return };
        here = target;
        states[here].is_marked = true;
    }
}

fn node(wording: &Wording, run: &Run, index: usize, state: &State) -> String {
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
    let heading = is_stuck.then(|| "DEADLOCK".to_owned());
    let lines = heading
        .into_iter()
        .chain(processes)
        .chain(view.shared().map(ToString::to_string));
    let fill = if is_stuck {
        ", style=\"rounded,filled\", fillcolor=mistyrose"
    } else {
        ""
    };
    let border = if state.is_marked {
        ", color=red3, penwidth=2"
    } else {
        ""
    };
    format!(
        "  s{index} [label={}{fill}{border}]",
        label(cut(lines, STATE_LINES))
    )
}

fn edge(wording: &Wording, from: usize, edge: &Edge, cycle_start: Option<usize>) -> String {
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
    let target = edge
        .target
        .map_or("error".to_owned(), |index| format!("s{index}"));
    format!("  s{from} -> {target} [label={}{style}]", label(lines))
}

fn cut(lines: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut lines: Vec<_> = lines.take(most + 1).collect();
    if lines.len() > most {
        lines[most] = "...".to_owned();
    }
    lines
}
