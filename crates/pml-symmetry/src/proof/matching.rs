//! Lays the image of one process's control flow over that of the process that it becomes.
//!
//! Options that are written out for each id change places, and so do the locations within them.

use super::image::Form;
use crate::code::{Code, Op, Program, Term};
use crate::renaming::Renaming;
use pml_model::{Action, LocationId, TransitionId};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};

/// How far along two options may first differ.
const DEEPEST: usize = 24;

/// Where a swap takes each statement and location. It is its own inverse, and one for all processes.
#[derive(Clone, Default)]
pub struct Mirror {
    pub transitions: FxHashMap<TransitionId, TransitionId>,
    pub locations: FxHashMap<LocationId, LocationId>,
}

/// A process, with a form for each of its statements.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    pub code: &'a Code<'a>,
    pub forms: &'a [Option<Form>],
}

/// Locations of different colours cannot be laid over each other.
type Colours = FxHashMap<LocationId, u64>;

/// All that counts of an option, but for where it leads. Options of one rank are a set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    rank: (usize, usize),
    form: Option<Form>,
    stays_atomic: bool,
}

pub struct Matcher<'a> {
    pub program: &'a Program<'a>,
    pub renaming: &'a Renaming,
    pub image: Graph<'a>,
    pub onto: Graph<'a>,
}

impl Matcher<'_> {
    /// Extends the mirror, or else gives a statement that has no counterpart.
    pub fn extend(&self, mirror: &mut Mirror) -> Result<(), Option<TransitionId>> {
        let mut attempt = mirror.clone();
        let outcome = self.walk(&mut attempt, &Default::default());
        if outcome.is_ok() {
            *mirror = attempt;
            return outcome;
        }
        // Options that begin alike must be told apart by how they go on.
        let onto: FxHashSet<_> = self.onto.forms.iter().collect();
        let mut statements = self.program.late_statements(self.image.code);
        match statements
            .find(|it| !onto.contains(&self.image.forms[self.image.code.place_of(it.0)]))
        {
            Some((lone, _)) => Err(Some(lone)),
            None => {
                (self.walk(mirror, &[self.image, self.onto].map(|it| self.colours(it)))).or(outcome)
            }
        }
    }

    fn walk(
        &self,
        mirror: &mut Mirror,
        colours: &[Colours; 2],
    ) -> Result<(), Option<TransitionId>> {
        let model = self.program.population.model;
        let mut pending: Vec<_> = self
            .roots(self.image.code)
            .map(|at| (at, at, None))
            .collect();
        if !self.roots(self.onto.code).eq(pending.iter().map(|it| it.0)) {
            return Err(None);
        }
        let mut seen = FxHashSet::default();
        while let Some((at, onto, arrival)) = pending.pop() {
            if !pair(&mut mirror.locations, at, onto) || !self.are_alike(at, onto) {
                return Err(arrival);
            } else if !seen.insert(at) {
                continue;
            }
            let mut free = self.edges(self.onto, onto);
            for (id, edge) in self.edges(self.image, at) {
                let colour = |side: usize, id: TransitionId| colours[side].get(&model[id].target);
                let suits =
                    |&(other, form): &(_, Edge)| form == edge && colour(0, id) == colour(1, other);
                let usual = *mirror.transitions.get(&id).unwrap_or(&id);
                let found = (free.iter().position(|it| it.0 == usual && suits(it)))
                    .or_else(|| free.iter().position(suits));
                let (other, _) = free.remove(found.ok_or(id)?);
                if !pair(&mut mirror.transitions, id, other) {
                    return Err(Some(id));
                }
                pending.push((model[id].target, model[other].target, Some(id)));
            }
            if let Some(&(spare, _)) = free.first() {
                return Err(Some(spare));
            }
        }
        Ok(())
    }

    /// Where a process may be when it first cannot `run` another.
    fn roots(&self, code: &Code) -> impl Iterator<Item = LocationId> {
        let population = self.program.population;
        let early = code.edges().filter(|&(at, _)| population.may_run(at));
        [population.model[code.proctype].entry]
            .into_iter()
            .chain(early.map(|(_, id)| population.model[id].target))
            .filter(|&at| !population.may_run(at))
    }

    fn are_alike(&self, a: LocationId, b: LocationId) -> bool {
        let Program {
            population,
            holders,
            values,
            ..
        } = self.program;
        let marks = |at: LocationId| {
            let at = &population.model[at];
            (at.in_d_step, at.end, at.accept, at.progress)
        };
        let live = |at: LocationId| {
            (holders.live[at.index()].iter())
                .map(|&(id, it)| (id, self.renaming.of(it), values.held(it)))
        };
        a == b || (marks(a) == marks(b) && live(a).eq(live(b)))
    }

    fn edges(&self, graph: Graph, at: LocationId) -> Vec<(TransitionId, Edge)> {
        let model = self.program.population.model;
        let takes_first = model[at].in_d_step || model[graph.code.proctype].deterministic;
        let is_ordered = takes_first && !exclude_each_other(graph.code, at);
        let mut edges = Vec::new();
        for (level, ids) in model[at]
            .escapes
            .iter()
            .chain([&model[at].choices])
            .enumerate()
        {
            let mut rank = 0;
            for &id in ids.iter().filter(|&&id| graph.code.statement(id).is_some()) {
                // An `else` depends on the options before it.
                let stands_alone = is_ordered || matches!(model[id].action, Action::Else);
                rank += usize::from(stands_alone);
                let edge = Edge {
                    // The choices come last, however many escapes there are.
                    rank: (model[at].escapes.len() - level, rank),
                    form: graph.forms[graph.code.place_of(id)],
                    stays_atomic: model[id].stays_atomic,
                };
                edges.push((id, edge));
                rank += usize::from(stands_alone);
            }
        }
        edges
    }

    fn colours(&self, graph: Graph) -> Colours {
        let model = self.program.population.model;
        let locations = self.program.late_locations(graph.code);
        let edges: Vec<_> = locations.map(|at| (at, self.edges(graph, at))).collect();
        (0..DEEPEST).fold(Colours::default(), |colours, _| {
            let hash = |(id, edge): &(TransitionId, Edge)| {
                let mut hasher = FxHasher::default();
                (edge, colours.get(&model[*id].target)).hash(&mut hasher);
                hasher.finish()
            };
            let colour = |edges: &[_]| edges.iter().map(hash).fold(0, u64::wrapping_add);
            edges
                .iter()
                .map(|(at, edges)| (*at, colour(edges)))
                .collect()
        })
    }
}

/// False if either has another partner.
fn pair<T: Copy + Eq + Hash>(partners: &mut FxHashMap<T, T>, a: T, b: T) -> bool {
    *partners.entry(a).or_insert(b) == b && *partners.entry(b).or_insert(a) == a
}

/// Whether the options compare one term with different constants, so that at most one is executable.
fn exclude_each_other(code: &Code, at: LocationId) -> bool {
    let mut seen: Vec<(&Term, i32)> = Vec::new();
    code.offered(at)
        .filter(|it| it.1.op != Op::Else)
        .all(|(_, option)| {
            if let (
                Op::Condition,
                [
                    Term {
                        op: Op::Equal,
                        operands,
                        ..
                    },
                ],
            ) = (option.op, &option.operands[..])
                && let Some(value) = operands[1].value()
                && seen.iter().all(|it| *it.0 == operands[0] && it.1 != value)
            {
                seen.push((&operands[0], value));
                return true;
            }
            false
        })
}
