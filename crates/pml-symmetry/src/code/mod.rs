//! Each process's own code, and what is known of it whichever processes are swapped.

mod holders;
mod loops;
mod specialise;
mod term;
mod turns;
mod values;

pub use holders::{Dimension, Holder, Holders};
pub use term::{Counting, Op, Part, Term};
pub use values::{Values, range_of};

use crate::population::Population;
use pml_lower::{Reduction, Setup};
use pml_model::{LocationId, Model, ProctypeId, TransitionId};
use pml_source::Span;
use pml_system::Pid;
use specialise::Specialiser;

/// What one process can do.
pub struct Code<'a> {
    model: &'a Model,
    pub pid: Pid,
    pub proctype: ProctypeId,
    /// For each of the proctype's transitions. None if this process can never take it.
    statements: Vec<Option<Term>>,
    /// Those that it can reach.
    pub locations: Vec<LocationId>,
    pub provided: Option<Term>,
}

pub struct Program<'a> {
    pub population: &'a Population<'a>,
    pub holders: Holders,
    pub values: Values,
    /// For each process of the population.
    pub codes: Vec<Code<'a>>,
    /// Those that the check needs, and those that only a warning may.
    pub propositions: Vec<(Term, Span)>,
    pub watched: Vec<(Term, Span)>,
    /// Whether the check is blind to steps that change nothing that it observes.
    pub ignores_stuttering: bool,
}

impl<'a> Program<'a> {
    pub fn new(
        population: &'a Population<'a>,
        setup: &Setup,
        needed: usize,
        initial: &[u64],
    ) -> Self {
        let mut proctypes: Vec<_> = population.processes.iter().map(|it| it.proctype).collect();
        proctypes.sort_unstable();
        proctypes.dedup();
        let holders = Holders::new(population, &proctypes, &setup.propositions);
        let specialiser = |pid| Specialiser {
            population,
            holders: &holders,
            pid,
            statement: None,
        };
        let mut codes: Vec<_> = (population.processes.iter())
            .map(|it| Code::new(specialiser(Some(it.pid)), it.proctype, setup.events))
            .collect();
        let loops: Vec<_> = (codes.iter_mut())
            .map(|code| loops::recognise(population, code))
            .collect();
        let values = Values::new(specialiser(None), &codes, initial);
        for (code, loops) in codes.iter_mut().zip(loops) {
            turns::mark_unordered(population, &values, code, &loops);
        }
        let mut propositions: Vec<_> = (setup.propositions.iter())
            .map(|it| (specialiser(None).term(it).truth(), it.span))
            .collect();
        Self {
            population,
            holders,
            values,
            codes,
            watched: propositions.split_off(needed),
            propositions,
            ignores_stuttering: matches!(setup.reduction, Reduction::Order { .. }),
        }
    }

    pub fn code(&self, pid: Pid) -> &Code<'a> {
        &self.codes[self.population.place_of(pid)]
    }

    /// Swaps apply once no process can `run` another, so only the locations from there on count.
    pub fn late_locations(&self, code: &Code) -> impl Iterator<Item = LocationId> {
        (code.locations.iter().copied()).filter(|&at| !self.population.may_run(at))
    }

    /// The statements that are offered at those.
    pub fn late_statements<'c>(
        &self,
        code: &'c Code,
    ) -> impl Iterator<Item = (TransitionId, &'c Term)> {
        self.late_locations(code).flat_map(|at| code.offered(at))
    }

    /// The holder of this field, in each family of channels that the term may name.
    pub fn fields(&self, channel: &Term, field: usize) -> Vec<Holder> {
        self.values.fields(&self.holders, channel, field)
    }
}

impl<'a> Code<'a> {
    fn new(specialiser: Specialiser<'_, 'a>, id: ProctypeId, is_monitored: bool) -> Self {
        let model = specialiser.population.model;
        let proctype = &model[id];
        let mut code = Self {
            model,
            pid: specialiser.pid.unwrap_or_default(),
            proctype: id,
            statements: vec![None; proctype.transitions.len()],
            locations: vec![proctype.entry],
            provided: (proctype.provided.as_ref()).map(|it| specialiser.term(it).truth()),
        };
        let mut is_reached = vec![false; proctype.locations.len()];
        let mut is_new = |at: LocationId| {
            !std::mem::replace(
                &mut is_reached[(at.0 - proctype.locations.start) as usize],
                true,
            )
        };
        is_new(proctype.entry);
        let mut next = 0;
        while let Some(&location) = code.locations.get(next) {
            for transition in model[location].transitions() {
                let statement = specialiser.statement(transition, is_monitored);
                if statement.op != Op::Condition || statement.operands[0].value() != Some(0) {
                    *code.entry(transition) = Some(statement);
                    let target = model[transition].target;
                    code.locations.extend(is_new(target).then_some(target));
                }
            }
            next += 1;
        }
        code
    }

    /// The place of a transition among those of its proctype.
    pub fn place_of(&self, transition: TransitionId) -> usize {
        (transition.0 - self.model[self.proctype].transitions.start) as usize
    }

    fn entry(&mut self, transition: TransitionId) -> &mut Option<Term> {
        let place = self.place_of(transition);
        &mut self.statements[place]
    }

    pub fn statement(&self, transition: TransitionId) -> Option<&Term> {
        self.statements[self.place_of(transition)].as_ref()
    }

    /// Escapes and choices alike.
    pub fn offered(&self, at: LocationId) -> impl Iterator<Item = (TransitionId, &Term)> {
        (self.model[at].transitions()).filter_map(|id| Some((id, self.statement(id)?)))
    }

    /// Each location, with each transition that it offers.
    pub fn edges(&self) -> impl Iterator<Item = (LocationId, TransitionId)> {
        (self.locations.iter()).flat_map(|&at| self.offered(at).map(move |(id, _)| (at, id)))
    }

    pub fn may_finish(&self) -> bool {
        self.locations.contains(&self.model[self.proctype].exit)
    }
}
