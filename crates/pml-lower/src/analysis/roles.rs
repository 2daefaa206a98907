//! What may yet be done with the channel that a holder names, by its process or by any that the number
//! is passed to.

use super::aliases::{Aliases, Holder};
use super::uses::all_uses;
use crate::Facts;
use pml_model::{
    Action, ExprKind, LocationId, Model, ProctypeId, Receive, Role, TransitionId, Type, Use,
    VariableId,
};
use rustc_hash::FxHashMap;

bitflags::bitflags! {
    /// A use that does more than wait, such as `len` or a receive beside an `else`, has all of these.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Roles: u8 {
        const SEND = 1;
        const RECEIVE = 2;
    }
}

pub(crate) struct FutureRoles {
    /// At any time.
    ever: FxHashMap<Holder, Roles>,
    /// For each proctype, its channel variables.
    variables: Vec<Vec<VariableId>>,
    /// For each location, the roles of each of those from there on.
    ahead: Vec<Vec<Roles>>,
}

impl FutureRoles {
    pub fn new(facts: &Facts) -> Self {
        let (model, aliases) = (facts.model, &facts.aliases);
        let mut ever = FxHashMap::<_, Roles>::default();
        let mut note =
            |variable, roles| *ever.entry(Holder::Variable(variable)).or_default() |= roles;
        all_uses(facts.observed_expressions(), &mut |used| {
            sensed(used)
                .into_iter()
                .for_each(|it| note(it, Roles::all()))
        });
        for at in model.location_ids() {
            for id in model[at].transitions() {
                operation(facts, at, id)
                    .into_iter()
                    .for_each(|(variable, roles)| note(variable, roles));
            }
        }
        spread_back(aliases, &mut ever);
        let is_channel = |it: &VariableId| model[*it].ty == Type::Chan;
        let variables = model
            .proctypes
            .iter()
            .map(|it| it.locals.iter().copied().filter(is_channel).collect());
        let mut all = Self {
            ever,
            variables: variables.collect(),
            ahead: vec![Vec::new(); model.locations.len()],
        };
        let mut passed = FxHashMap::<_, Vec<_>>::default();
        for transfer in &aliases.transfers {
            if let (Some(by), Holder::Variable(variable)) = (transfer.by, transfer.from) {
                passed
                    .entry(by)
                    .or_default()
                    .push((variable, all.ever(transfer.to)));
            }
        }
        model
            .proctype_ids()
            .for_each(|proctype| all.solve(facts, proctype, &passed));
        all
    }

    fn solve(
        &mut self,
        facts: &Facts,
        proctype: ProctypeId,
        passed: &FxHashMap<TransitionId, Vec<(VariableId, Roles)>>,
    ) {
        let (model, variables) = (facts.model, &self.variables[proctype.index()]);
        let numbers: FxHashMap<_, _> = variables.iter().copied().zip(0..).collect();
        let mut predecessors = FxHashMap::<_, Vec<_>>::default();
        for at in model[proctype].location_ids() {
            let mut here = vec![Roles::empty(); variables.len()];
            let mut note = |(variable, roles)| {
                numbers
                    .get(&variable)
                    .into_iter()
                    .for_each(|&it: &usize| here[it] |= roles)
            };
            for id in model[at].transitions() {
                predecessors.entry(model[id].target).or_default().push(at);
                operation(facts, at, id).into_iter().for_each(&mut note);
                passed
                    .get(&id)
                    .into_iter()
                    .flatten()
                    .copied()
                    .for_each(&mut note);
                model[id].action.for_each_use(&mut |used| {
                    sensed(used)
                        .into_iter()
                        .for_each(|it| note((it, Roles::all())))
                });
            }
            self.ahead[at.index()] = here;
        }
        let mut pending: Vec<_> = model[proctype]
            .location_ids()
            .filter(|_| !variables.is_empty())
            .collect();
        while let Some(at) = pending.pop() {
            let later = self.ahead[at.index()].clone();
            for &earlier in predecessors.get(&at).into_iter().flatten() {
                let own = &mut self.ahead[earlier.index()];
                if own
                    .iter()
                    .zip(&later)
                    .any(|(own, &later)| !own.contains(later))
                {
                    own.iter_mut()
                        .zip(&later)
                        .for_each(|(own, &later)| *own |= later);
                    pending.push(earlier);
                }
            }
        }
    }

    pub fn ever(&self, holder: Holder) -> Roles {
        self.ever.get(&holder).copied().unwrap_or_default()
    }

    /// The channel variables of a process at this location, each with its roles.
    #[inline]
    pub fn at(
        &self,
        model: &Model,
        location: LocationId,
    ) -> impl Iterator<Item = (VariableId, Roles)> {
        let variables = &self.variables[model[location].owner.index()];
        variables
            .iter()
            .copied()
            .zip(self.ahead[location.index()].iter().copied())
    }
}

/// A holder has the roles of all that it passes its numbers to.
fn spread_back(aliases: &Aliases, ever: &mut FxHashMap<Holder, Roles>) {
    let mut sources = FxHashMap::<_, Vec<_>>::default();
    (aliases.transfers.iter()).for_each(|it| sources.entry(it.to).or_default().push(it.from));
    let mut pending: Vec<_> = ever.keys().copied().collect();
    while let Some(to) = pending.pop() {
        let roles = ever[&to];
        for &from in sources.get(&to).into_iter().flatten() {
            let own = ever.entry(from).or_default();
            if !own.contains(roles) {
                *own |= roles;
                pending.push(from);
            }
        }
    }
}

fn sensed(used: Use) -> Option<VariableId> {
    let Use::Evaluate(expression) = used else {
        return None;
    };
    match &expression.kind {
        ExprKind::Channel(_, channel) | ExprKind::Poll(Receive { channel, .. }) => {
            Some(channel.variable)
        }
        _ => None,
    }
}

/// The channel variable that a statement sends or receives on, as it is offered here.
fn operation(facts: &Facts, at: LocationId, id: TransitionId) -> Option<(VariableId, Roles)> {
    let (model, action) = (facts.model, &facts.model[id].action);
    let only_waits = model[model[at].owner].role == Role::Process
        && !facts.is_continued(at)
        && model[at].choices.contains(&id)
        && !model[at]
            .transitions()
            .any(|it| matches!(model[it].action, Action::Else));
    let roles = match action {
        Action::Send { sorted: false, .. } if only_waits => Roles::SEND,
        Action::Receive { .. } if only_waits => Roles::RECEIVE,
        _ => Roles::all(),
    };
    Some((action.channel()?.variable, roles))
}
