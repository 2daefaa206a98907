//! Every state of a model, found with the interpreter that replays trails.

use super::cycles::{Edge, components};
use indexmap::IndexSet;
use pml_engine::{
    Check, Effects, Move, NEVER_STOP, Pid, Problem, Run, Snapshot, Subject, enumerate_states,
};
use pml_model::{Action, Model, Question, TransitionId};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A set of pids.
pub type Pids = u64;
/// A set of places in [`Graph::statements`].
pub type Statements = u128;

/// What happens in a step, besides the change of state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Events {
    pub movers: Pids,
    pub executed: Statements,
    pub accept: bool,
    pub progress: bool,
    pub assertion: bool,
    /// A run-time error, or the violation of a trace assertion.
    pub failure: bool,
    /// The step goes on for ever, from where it could not have ended.
    pub trapped: bool,
}

pub struct State {
    pub depth: usize,
    /// A run-time error has no target.
    pub steps: Vec<(Events, Option<usize>)>,
    pub enabled: Pids,
    pub valid_end: bool,
    /// Whether a constraint is false, so that it has no steps.
    pub is_cut: bool,
    pub accept: bool,
    pub progress: bool,
    /// For each property, the values of its propositions.
    pub values: Vec<Vec<bool>>,
}

pub struct Graph {
    /// In breadth-first order.
    pub states: Vec<State>,
    /// How many there are for a check that looks at no label.
    pub unlabelled_states: usize,
    /// Those that some step executes, if they were asked for.
    pub statements: IndexSet<(Pid, TransitionId)>,
}

impl Graph {
    /// None if there are more states than `most`, more processes than a set of pids holds, or the model
    /// or a proposition cannot be evaluated.
    pub fn explore(subject: Subject, most: usize) -> Option<Self> {
        Self::of(
            subject.model,
            Run::start(subject, Check::Safety, &NEVER_STOP).ok()?,
            most,
            None,
        )
    }

    /// The same, with the statements that each step executes. None, too, if a set cannot hold them.
    pub fn explore_statements(subject: Subject, most: usize) -> Option<Self> {
        let run = Run::start(subject, Check::Safety, &NEVER_STOP).ok()?;
        Self::of(
            subject.model,
            run.following_statements(),
            most,
            Some(IndexSet::new()),
        )
    }

    fn of(
        model: &Model,
        mut run: Run,
        most: usize,
        mut statements: Option<Numbering>,
    ) -> Option<Self> {
        // A state that an endless step leads to is told apart by the labels that its loop passes.
        let start = (run.snapshot(), Events::default());
        let nodes = enumerate_states(start, (most, ()), |(snapshot, repeated)| {
            run.restore(snapshot);
            match run.has_diverged() {
                _ if is_cut(model, &mut run) => Ok(Vec::new()),
                true => Ok(vec![(*repeated, Some((snapshot.clone(), *repeated)))]),
                false => ways(model, &mut run, most, &mut statements).ok_or(()),
            }
        })
        .ok()?;
        let observed = nodes.iter().map(|node| {
            run.restore(&node.state.0);
            run.observed_snapshot()
        });
        let distinct: FxHashSet<_> = observed.collect();
        let unlabelled_states = distinct.len();
        let states = nodes.into_iter().map(|node| {
            run.restore(&node.state.0);
            Some(State {
                steps: node.edges,
                ..observe(model, &mut run, node.depth)?
            })
        });
        Some(Self {
            states: states.collect::<Option<_>>()?,
            unlabelled_states,
            statements: statements.unwrap_or_default(),
        })
    }
}

fn is_cut(model: &Model, run: &mut Run) -> bool {
    let constraints = model.properties.iter().filter(|it| it.is_constraint);
    let mut conditions = constraints.flat_map(|it| it.question.expressions());
    conditions.any(|it| !run.evaluate(it, None).is_ok_and(|value| value != 0))
}

fn observe(model: &Model, run: &mut Run, depth: usize) -> Option<State> {
    let standing = run
        .processes()
        .into_iter()
        .filter(|it| !run.is_diverging(it.pid));
    let places: Vec<_> = standing
        .map(|it| it.location)
        .chain(run.trace_locations())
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
        is_cut: is_cut(model, run),
        enabled: run.enabled().iter().fold(0, |all, it| all | 1 << it.0),
        valid_end: run.processes().iter().all(|it| model[it.location].end),
        accept: places.iter().any(|&at| model[at].accept),
        progress: places.iter().any(|&at| model[at].progress),
    })
}

type Numbering = IndexSet<(Pid, TransitionId)>;

/// A state, and the step that it repeats if it has diverged.
type Target = (Snapshot, Events);

/// Every whole step, once for each way that differs in its events. None if an atomic sequence has
/// more than `most` states.
fn ways(
    model: &Model,
    run: &mut Run,
    most: usize,
    statements: &mut Option<Numbering>,
) -> Option<Vec<(Events, Option<Target>)>> {
    let start = run.snapshot();
    let mut inside = IndexSet::<_, FxBuildHasher>::from_iter([(Events::default(), start.clone())]);
    let (mut ends, mut edges, mut can_end) = (Vec::new(), Vec::new(), Vec::new());
    while let Some((before, state)) = inside.get_index(can_end.len()).cloned() {
        let from = can_end.len();
        can_end.push(false);
        run.restore(&state);
        if run.processes().len() > Pids::BITS as usize {
            return None;
        }
        for chosen in run.moves() {
            run.restore(&state);
            let (own, is_fatal) = take(model, run, chosen, statements)?;
            let events = before.and(own);
            if is_fatal || !run.is_inside_atomic() {
                ends.push((
                    events,
                    (!is_fatal).then(|| (run.snapshot(), Events::default())),
                ));
                can_end[from] = true;
            } else {
                edges.push((from, inside.insert_full((events, run.snapshot())).0, own));
            }
        }
        if inside.len() > most {
            return None;
        }
    }
    while let Some(&(from, ..)) = edges
        .iter()
        .find(|&&(from, to, _)| can_end[to] && !can_end[from])
    {
        can_end[from] = true;
    }
    // A loop that can pass an `accept` label, and one that need pass no `progress` label, are all that
    // a check can ask for.
    for avoids_progress in [false, true] {
        let usable = edges
            .iter()
            .filter(|(.., own)| !(avoids_progress && own.progress));
        let usable: Vec<_> = usable
            .map(|&(from, to, own)| Edge {
                from,
                to,
                accepting: own.accept,
                ..Edge::default()
            })
            .collect();
        for loop_edges in components(&usable).into_iter().filter(|it| !it.is_empty()) {
            let (node, accept) = (loop_edges[0].from, loop_edges.iter().any(|it| it.accepting));
            let events = Events {
                trapped: !can_end[node],
                ..inside[node].0
            };
            run.restore(&start);
            run.diverge(
                (0..Pids::BITS as u8)
                    .filter(|pid| events.movers >> pid & 1 != 0)
                    .map(Pid)
                    .collect(),
            );
            let repeated = Events {
                movers: events.movers,
                accept,
                progress: !avoids_progress,
                ..Events::default()
            };
            ends.push((events, Some((run.snapshot(), repeated))));
        }
    }
    Some(ends)
}

impl Events {
    fn and(self, other: Self) -> Self {
        Self {
            movers: self.movers | other.movers,
            executed: self.executed | other.executed,
            accept: self.accept || other.accept,
            progress: self.progress || other.progress,
            assertion: self.assertion || other.assertion,
            failure: self.failure || other.failure,
            trapped: false,
        }
    }
}

/// Also says whether the run ends in an error.
fn take(
    model: &Model,
    run: &mut Run,
    chosen: Move,
    statements: &mut Option<Numbering>,
) -> Option<(Events, bool)> {
    let traces: Vec<_> = run.trace_locations().collect();
    let Effects {
        faults, executed, ..
    } = run.take(chosen).expect("the move is on offer");
    let mut events = Events {
        assertion: faults.iter().any(|it| it.problem == Problem::Assertion),
        failure: faults.iter().any(|it| it.problem != Problem::Assertion),
        ..Events::default()
    };
    if let Some(numbering) = statements {
        let removal = matches!(model[chosen.transition].action, Action::Exit)
            .then_some((chosen.pid, chosen.transition));
        for statement in executed.into_iter().chain(removal) {
            events.executed |=
                Statements::checked_shl(1, numbering.insert_full(statement).0 as u32)?;
        }
    }
    let pids = || std::iter::once(chosen.pid).chain(chosen.partner.map(|it| it.0));
    pids().for_each(|pid| events.movers |= 1 << pid.0);
    let arrivals = pids().filter_map(|pid| Some(run.processes().get(pid.index())?.location));
    for at in arrivals.chain(run.trace_locations().filter(|at| !traces.contains(at))) {
        events.accept |= model[at].accept;
        events.progress |= model[at].progress;
    }
    Some((events, faults.iter().any(|it| it.problem.is_fatal())))
}
