//! The statements that fairness is owed to, as tasks, and the locations that bear on them.
//!
//! Strong fairness to the processes already gives it to most statements. Of a step that is possible
//! again and again, take the first statement that is executed only finitely often. Its process keeps
//! coming to it, or stands there and can move. Either way it leaves again and again, so by another
//! statement. Hence a statement needs a task only if it has a rival, or if it receives a rendezvous,
//! for which its process does not count as enabled.

use super::{
    graph::Flow,
    uses::{reads_timeout, receives},
};
use crate::{Facts, Layout, Pid};
use bit_set::BitSet;
use petgraph::Direction;
use pml_model::{Action, ExprKind, LocationId, ProctypeId, Role, TransitionId, Use};
use pml_system::Tasks;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The statements whose execution is followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Followed {
    #[default]
    None,
    /// Each label that the model is to be fair to is a task.
    Labels,
    /// So is each statement that strong fairness to its process could leave starved.
    Choices,
    /// All are noted, and there are no tasks. This is for a single run.
    All,
}

#[derive(Default)]
pub struct TaskTable {
    pub tasks: Tasks,
    /// For each statement in a task, the places of its tasks among those of its proctype.
    places: FxHashMap<TransitionId, Vec<usize>>,
    /// For each pid and each of its proctypes, the number of the first of those.
    firsts: FxHashMap<(Pid, ProctypeId), usize>,
    /// Where a step may start that does a task, of its own process or of a receiver's.
    watched: BitSet,
}

impl TaskTable {
    pub(crate) fn new(facts: &Facts, layout: &Layout, followed: Followed) -> Self {
        let model = facts.model;
        let labels = model
            .fair_labels()
            .map(|(label, is_weak)| (label.transitions.clone(), is_weak));
        let all: BTreeSet<_> = match followed {
            Followed::None | Followed::All => return Self::default(),
            Followed::Labels => labels.collect(),
            Followed::Choices => labels
                .chain(starvable(facts).map(|it| (vec![it], false)))
                .collect(),
        };
        let (mut table, mut by_proctype) =
            (Self::default(), vec![Vec::new(); model.proctypes.len()]);
        for (statements, is_weak) in all {
            let own = &mut by_proctype[model[statements[0]].owner.index()];
            for id in statements {
                table.places.entry(id).or_default().push(own.len());
            }
            own.push(is_weak);
        }
        let mut by_pid = vec![Vec::new(); layout.processes.len()];
        for (process, own) in layout.processes.iter().zip(&mut by_pid) {
            for proctype in process.instances.iter().map(|it| it.proctype) {
                table.firsts.insert((process.pid, proctype), own.len());
                own.extend(&by_proctype[proctype.index()]);
            }
        }
        table.tasks = Tasks::new(&by_pid);
        for (&(pid, _), first) in &mut table.firsts {
            *first = table.tasks.number(pid, *first);
        }
        table.watch(facts);
        table
    }

    fn watch(&mut self, facts: &Facts) {
        let model = facts.model;
        self.watched = leading_to(facts, |id| self.places.contains_key(&id));
        let listens = |at| listens(facts, LocationId(at as u32));
        if self.watched.iter().any(listens) {
            let sends = leading_to(facts, |id| matches!(model[id].action, Action::Send { .. }));
            self.watched.union_with(&sends);
        }
        // Whether a `d_step` is executable is decided inside it.
        let offered = (self.watched.iter()).flat_map(|at| model.locations[at].transitions());
        let d_steps = offered.filter(|&id| matches!(model[id].action, Action::DStep));
        self.watched
            .extend(Vec::from_iter(d_steps.map(|id| model[id].target.index())));
    }

    /// Statements with equal answers belong to the same tasks.
    pub fn places_of(&self, statement: TransitionId) -> &[usize] {
        self.places.get(&statement).map_or(&[], Vec::as_slice)
    }

    /// The tasks that a process of this type does when it executes the statement.
    pub fn done_by(
        &self,
        pid: Pid,
        proctype: ProctypeId,
        statement: TransitionId,
    ) -> impl Iterator<Item = usize> {
        let first = self.firsts[&(pid, proctype)];
        self.places_of(statement)
            .iter()
            .map(move |place| first + place)
    }

    pub(crate) fn is_watched(&self, location: LocationId) -> bool {
        self.watched.contains(location.index())
    }

    /// If so, any process could enable a task just by running out of steps.
    pub(crate) fn awaits_timeout(&self, facts: &Facts) -> bool {
        let model = facts.model;
        let mut offered = (self.watched.iter()).flat_map(|at| model.locations[at].transitions());
        offered.any(|id| reads_timeout(&model[id].action))
    }
}

fn processes<'m>(facts: &Facts<'m>) -> impl Iterator<Item = ProctypeId> + use<'m> {
    let model = facts.model;
    model
        .proctype_ids()
        .filter(|&id| model[id].role == Role::Process)
}

/// The locations from which a process may come to such a statement within one step.
fn leading_to(facts: &Facts, is_wanted: impl Fn(TransitionId) -> bool) -> BitSet {
    let model = facts.model;
    let before = processes(facts).flat_map(|id| {
        let offering = model[id]
            .location_ids()
            .filter(|&at| model[at].transitions().any(&is_wanted));
        Flow::continuing(model, id).closure(offering, Direction::Incoming)
    });
    before.map(LocationId::index).collect()
}

/// Whether a rendezvous might be received here.
fn listens(facts: &Facts, location: LocationId) -> bool {
    let mut offered = Vec::new();
    receives(facts.model, location, &mut offered);
    facts.features.rendezvous && !offered.is_empty()
}

/// The statements that need a task, some of them twice.
fn starvable(facts: &Facts) -> impl Iterator<Item = TransitionId> {
    let model = facts.model;
    let locations = processes(facts).flat_map(|id| model[id].location_ids());
    let has_rivals =
        |at: LocationId| model[at].transitions().count() > 1 && !is_foregone(facts, at);
    (locations.filter(move |&at| has_rivals(at) || listens(facts, at)))
        .flat_map(|at| model[at].transitions())
}

/// Whether a step starts here with a test of locals or its `else`, as in a `for`. Only one of those is
/// enabled, and it stays so until it is taken.
fn is_foregone(facts: &Facts, location: LocationId) -> bool {
    let (model, at) = (facts.model, &facts.model[location]);
    let mut actions = at.choices.iter().map(|&id| &model[id].action);
    let (Some(Action::Condition(test)), Some(Action::Else), None) =
        (actions.next(), actions.next(), actions.next())
    else {
        return false;
    };
    let mut is_local = true;
    test.for_each_use(&mut |used| {
        is_local &= match used {
            Use::Read(place) => model[place.variable].owner.is_some(),
            Use::Evaluate(part) => matches!(
                part.kind,
                ExprKind::Number(_)
                    | ExprKind::Symbol(..)
                    | ExprKind::Read(_)
                    | ExprKind::Unary(..)
                    | ExprKind::Binary(..)
                    | ExprKind::Pid
            ),
            Use::Write(_) | Use::WriteAll(_) => false,
        }
    });
    is_local && at.escapes.is_empty() && !facts.is_continued(location)
}
