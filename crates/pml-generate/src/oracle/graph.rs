//! Every state of a model, found with the interpreter that replays trails.

use indexmap::IndexSet;
use pml_engine::{Check, Move, Problem, Run, Snapshot, Subject};
use pml_model::{Location, Model, Question};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::sync::atomic::AtomicBool;

/// A set of pids.
pub type Pids = u64;

/// What happens in a step, besides the change of state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Events {
    pub movers: Pids,
    pub accept: bool,
    pub progress: bool,
    pub assertion: bool,
    /// A run-time error, or the violation of a trace assertion.
    pub failure: bool,
}

pub struct State {
    pub depth: usize,
    /// A run-time error has no target.
    pub steps: Vec<(Events, Option<usize>)>,
    pub enabled: Pids,
    pub valid_end: bool,
    pub accept: bool,
    pub progress: bool,
    /// For each property, the values of its propositions.
    pub values: Vec<Vec<bool>>,
}

pub struct Graph {
    /// In breadth-first order.
    pub states: Vec<State>,
    /// Some atomic sequence can go on for ever. Such steps are left out.
    pub has_endless_step: bool,
}

impl Graph {
    /// None if there are more states than `most`, or the model or a proposition cannot be evaluated.
    pub fn explore(subject: Subject, most: usize) -> Option<Self> {
        let (model, stop) = (subject.model, AtomicBool::new(false));
        let mut run = Run::start(subject, Check::Safety, &stop).ok()?;
        let mut numbers = IndexSet::<_, FxBuildHasher>::from_iter([run.snapshot()]);
        let mut graph = Self {
            states: Vec::new(),
            has_endless_step: false,
        };
        let mut depths = vec![0];
        while let Some(snapshot) = numbers.get_index(graph.states.len()).cloned() {
            run.restore(&snapshot);
            let mut state = observe(model, &mut run, depths[graph.states.len()])?;
            for (step, target) in run.steps() {
                graph.has_endless_step |= step.endless;
                numbers.extend(target);
            }
            depths.resize(numbers.len(), state.depth + 1);
            if numbers.len() > most {
                return None;
            }
            let number = |target| {
                numbers
                    .get_index_of(&target)
                    .expect("`Run::steps` finds every target")
            };
            let ways = ways(model, &mut run).into_iter();
            state.steps = ways
                .map(|(events, target)| (events, target.map(number)))
                .collect();
            graph.states.push(state);
        }
        Some(graph)
    }
}

fn observe(model: &Model, run: &mut Run, depth: usize) -> Option<State> {
    let locations: Vec<&Location> = run
        .processes()
        .iter()
        .map(|it| &model[it.location])
        .collect();
    let values = model.properties.iter().map(|property| {
        let propositions = match &property.question {
            Question::Ltl { propositions, .. } => &propositions[..],
            Question::Invariant(it) | Question::Reach(it) => std::slice::from_ref(it),
        };
        propositions
            .iter()
            .map(|it| Some(run.evaluate(it, None).ok()? != 0))
            .collect()
    });
    Some(State {
        depth,
        steps: Vec::new(),
        values: values.collect::<Option<_>>()?,
        enabled: run.moves().iter().fold(0, |all, it| all | 1 << it.pid),
        valid_end: locations.iter().all(|it| it.end),
        accept: locations.iter().any(|it| it.accept),
        progress: locations.iter().any(|it| it.progress),
    })
}

/// `Run::steps` follows one way to each state inside an atomic sequence. This follows all that differ
/// in their events.
fn ways(model: &Model, run: &mut Run) -> Vec<(Events, Option<Snapshot>)> {
    let (mut ends, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(Events::default(), run.snapshot())];
    while let Some((before, from)) = pending.pop() {
        run.restore(&from);
        for chosen in run.moves() {
            run.restore(&from);
            let (events, is_fatal) = take(model, run, chosen, before);
            if is_fatal || !run.is_inside_atomic() {
                ends.push((events, (!is_fatal).then(|| run.snapshot())));
                continue;
            }
            // The sequence may have no end at which to report these.
            if (events.assertion, events.failure) != (before.assertion, before.failure) {
                ends.push((events, None));
            }
            if seen.insert((events, run.snapshot())) {
                pending.push((events, run.snapshot()));
            }
        }
    }
    ends
}

/// Also says whether the run ends in an error.
fn take(model: &Model, run: &mut Run, chosen: Move, mut events: Events) -> (Events, bool) {
    let faults = run.take(chosen).expect("the move is on offer").faults;
    events.assertion |= faults.iter().any(|it| it.problem == Problem::Assertion);
    events.failure |= faults.iter().any(|it| it.problem != Problem::Assertion);
    for pid in std::iter::once(chosen.pid).chain(chosen.partner.map(|it| it.0)) {
        events.movers |= 1 << pid;
        if let Some(process) = run.processes().get(usize::from(pid)) {
            events.accept |= model[process.location].accept;
            events.progress |= model[process.location].progress;
        }
    }
    (events, faults.iter().any(|it| it.problem.is_fatal()))
}
