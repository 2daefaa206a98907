//! Which values will never be read again, so that states which differ only in them are one.
//!
//! A variable is *tracked* if one process's control flow shows all its readers: a local that nobody
//! else reads, or a global that every step writes before it reads it. A tracked variable is zero
//! wherever it is dead. Without reduction only `hidden` variables are tracked.

use super::{facts::stated_propositions, uses::all_uses};
use crate::{Facts, Reduction, Setup};
use bit_set::BitSet;
use pml_model::{ExprKind, LocationId, Model, ProctypeId, Role, TransitionId, Use, VariableId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Liveness {
    tracked: BitSet,
    /// For each proctype, the variables that its sets are numbered by.
    numbered: Vec<(Vec<VariableId>, FxHashMap<VariableId, usize>)>,
    /// For each location, the variables that may be read before they are written.
    live: Vec<BitSet>,
}

impl Liveness {
    pub fn new(facts: &Facts, setup: &Setup) -> Self {
        let model = facts.model;
        let wanted = |id: &VariableId| setup.reduction != Reduction::None || model[*id].hidden;
        let candidates = model
            .variable_ids()
            .filter(wanted)
            .filter(|&id| facts.is_written(id));
        let mut liveness = Self {
            tracked: candidates.map(VariableId::index).collect(),
            ..Self::default()
        };
        if liveness.tracked.is_empty() {
            return liveness;
        }
        liveness.spare_observed(model, setup);
        liveness.live = vec![BitSet::new(); model.locations.len()];
        model
            .proctype_ids()
            .for_each(|proctype| liveness.solve(facts, setup, proctype));

        for location in model
            .location_ids()
            .filter(|&at| facts.is_interruptible(at))
        {
            let (variables, _) = &liveness.numbered[model[location].owner.index()];
            for variable in liveness.live[location.index()]
                .iter()
                .map(|number| variables[number])
            {
                if model[variable].owner.is_none() {
                    liveness.tracked.remove(variable.index());
                }
            }
        }
        liveness
    }

    /// Stops tracking what is read from outside a process's own statements.
    fn spare_observed(&mut self, model: &Model, setup: &Setup) {
        let mut spare = |used: Use, outside: bool| match used {
            Use::Evaluate(pml_model::Expr {
                kind: ExprKind::RemoteRead(_, place),
                ..
            }) => {
                self.tracked.remove(place.variable.index());
            }
            Use::Read(&pml_model::Place { variable, .. })
            | Use::Write(&pml_model::Place { variable, .. })
            | Use::WriteAll(variable)
                if outside =>
            {
                self.tracked.remove(variable.index());
            }
            _ => {}
        };
        // An unreduced state must not depend on the check, since trails are replayed on it.
        let unreduced = setup.reduction == Reduction::None;
        all_uses(
            stated_propositions(model)
                .filter(|_| unreduced)
                .chain(&setup.propositions),
            &mut |used| spare(used, true),
        );
        for id in model.proctype_ids() {
            let role = model[id].role;
            if role != Role::Never || unreduced || setup.claim == Some(id) {
                model.for_each_use(id, &mut |used| spare(used, role != Role::Process));
                all_uses(&model[id].provided, &mut |used| spare(used, true));
                let reads_global = |used: Use| matches!(used, Use::Read(place) if model[place.variable].owner.is_none());
                all_uses(model.initialisers(id), &mut |used| {
                    spare(used, reads_global(used))
                });
            }
        }
    }

    fn solve(&mut self, facts: &Facts, setup: &Setup, id: ProctypeId) {
        let model = facts.model;
        let proctype = &model[id];
        let (mut variables, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |variable: VariableId| {
            self.tracked.contains(variable.index()).then(|| {
                *numbers.entry(variable).or_insert_with(|| {
                    variables.push(variable);
                    variables.len() - 1
                })
            })
        };
        let mut effects = Vec::new();
        for transition in proctype.transition_ids() {
            let (mut read, mut killed) = (Vec::new(), Vec::new());
            model[transition]
                .action
                .for_each_use(&mut |used| match used {
                    Use::Read(place) => read.extend(number(place.variable)),
                    Use::Write(place) => killed.extend(
                        number(place.variable).filter(|_| model[place.variable].elements() == 1),
                    ),
                    Use::WriteAll(variable) => killed.extend(number(variable)),
                    Use::Evaluate(_) => {}
                });
            if setup.ignores_prints() && facts.only_prints(&model[transition].action) {
                read.clear();
            }
            effects.push((read, killed));
        }
        self.numbered.push((variables, numbers));
        if proctype.role != Role::Process {
            return;
        }

        let first = proctype.locations.start as usize;
        let mut predecessors = vec![Vec::new(); proctype.locations.len()];
        for location in proctype.location_ids() {
            model[location]
                .transitions()
                .for_each(|it| predecessors[model[it].target.index() - first].push(location));
        }
        let mut pending: Vec<_> = proctype.location_ids().collect();
        let mut is_pending = vec![true; pending.len()];
        while let Some(location) = pending.pop() {
            is_pending[location.index() - first] = false;
            let mut live = BitSet::new();
            for transition in model[location].transitions() {
                let (read, killed) = &effects[(transition.0 - proctype.transitions.start) as usize];
                let mut before = self.live[model[transition].target.index()].clone();
                killed.iter().for_each(|&number| _ = before.remove(number));
                before.extend(read.iter().copied());
                live.union_with(&before);
            }
            if !live.is_subset(&self.live[location.index()]) {
                self.live[location.index()] = live;
                let waking = predecessors[location.index() - first].iter();
                pending
                    .extend(waking.filter(|at| {
                        !std::mem::replace(&mut is_pending[at.index() - first], true)
                    }));
            }
        }
    }

    pub fn is_tracked(&self, variable: VariableId) -> bool {
        self.tracked.contains(variable.index())
    }

    pub fn is_dead(&self, model: &Model, variable: VariableId, location: LocationId) -> bool {
        self.is_tracked(variable) && {
            let number = self.numbered[model[location].owner.index()]
                .1
                .get(&variable);
            !number.is_some_and(|&number| self.live[location.index()].contains(number))
        }
    }

    /// The variables that are live at `source` and dead after the transition.
    pub fn dying(
        &self,
        model: &Model,
        source: LocationId,
        transition: TransitionId,
    ) -> Vec<VariableId> {
        if self.tracked.is_empty() {
            return Vec::new();
        }
        let (variables, _) = &self.numbered[model[source].owner.index()];
        let dying =
            self.live[source.index()].difference(&self.live[model[transition].target.index()]);
        dying
            .map(|number| variables[number])
            .filter(|&variable| self.is_tracked(variable))
            .collect()
    }
}
