//! Decides whether the order of a loop's turns can show.
//!
//! It cannot if the loop lies within one step, every turn runs to its end, and the turns commute.
//! They do if all that the body writes is scratch, or a turn's own element, or an accumulator.

use super::{Code, Op, Part, Term, Values, loops::Loop, values::range_of};
use crate::population::Population;
use petgraph::{algo::is_cyclic_directed, graph::DiGraph};
use pml_model::{Initial, LocationId, TransitionId, VariableId};

pub fn mark_unordered(population: &Population, values: &Values, code: &mut Code, loops: &[Loop]) {
    let model = population.model;
    for found in loops {
        let body = found.body.iter().flat_map(|&at| code.offered(at));
        let turn = Turn {
            population,
            values,
            code,
            found,
            statements: body.collect(),
        };
        let is_unordered = turn.is_within_step()
            && match found.counting.is_choice {
                // A `d_step` takes the first option that it can.
                true => !model[found.head].in_d_step && !model[code.proctype].deterministic,
                false => turn.always_ends() && turn.commutes(),
            };
        for &(id, _) in &found.parts {
            if let Some(Op::Loop(_, counting)) = code.entry(id).as_mut().map(|it| &mut it.op) {
                counting.is_unordered = is_unordered;
            }
        }
    }
}

struct Turn<'t> {
    population: &'t Population<'t>,
    values: &'t Values,
    code: &'t Code<'t>,
    found: &'t Loop,
    statements: Vec<(TransitionId, &'t Term)>,
}

impl Turn<'_> {
    fn is_within_step(&self) -> bool {
        let model = self.population.model;
        let own = self.found.parts.iter().filter(|it| it.1 != Part::Leave);
        let mut all = own
            .map(|it| it.0)
            .chain(self.found.preamble.iter().copied())
            .chain(self.statements.iter().map(|it| it.0));
        // Reduction makes one step of a private `select`, with or without an audit.
        let is_merged = |id: TransitionId| {
            self.found.counting.is_choice
                && model[id].generated
                && self.population.is_merged(self.code.pid, model[id].target)
        };
        self.code.provided.is_none()
            && all.all(|id| model.goes_on(&model[id]) || is_merged(id))
            && (self.found.body.iter()).all(|&at| model[at].escapes.is_empty())
    }

    /// To block in a `d_step` is an error, whichever turn comes first.
    fn always_ends(&self) -> bool {
        let (model, body) = (self.population.model, &self.found.body);
        let first = model[self.code.proctype].locations.start;
        let edges = body.iter().flat_map(|&at| {
            let onward = |(_, it): &(_, &Term)| !matches!(it.op, Op::Loop(Part::Next, _));
            let targets = self.code.offered(at).filter(onward);
            targets.map(move |(id, _)| (at.0 - first, model[id].target.0 - first))
        });
        (body.iter()).all(|&at| model[at].in_d_step || self.never_blocks(at))
            && !is_cyclic_directed(&DiGraph::<(), ()>::from_edges(edges))
    }

    fn never_blocks(&self, at: LocationId) -> bool {
        let offers = |condition: Term| {
            let wanted = Term::new(Op::Condition, vec![condition]);
            self.code.offered(at).any(|(_, it)| *it == wanted)
        };
        self.code.offered(at).any(|(id, it)| match it.op {
            Op::Condition => {
                it.operands[0].value().is_some() || offers(it.operands[0].clone().negated())
            }
            Op::DStep => self.never_blocks(self.population.model[id].target),
            Op::Skip | Op::Else | Op::Assert | Op::Assign | Op::Initialise | Op::Loop(..) => true,
            _ => false,
        })
    }

    fn commutes(&self) -> bool {
        let sees_order = &mut |it: &Term| {
            matches!(
                it.op,
                Op::Event(_) | Op::At(_) | Op::Remote(_) | Op::NoProgress | Op::Run
            )
        };
        let statements = || self.statements.iter().map(|it| it.1);
        let mut written = statements()
            .flat_map(Term::targets)
            .filter_map(Term::variable);
        let mut transfers =
            statements().filter(|it| matches!(it.op, Op::Send { .. } | Op::Receive { .. }));
        !statements().any(|it| it.any(sees_order))
            && written.all(|variable| {
                variable == self.found.counter
                    || self.population.is_dead(variable, self.found.head)
                    || self.are_own(&self.parts(|it| it.variable() == Some(variable)))
                    || self.accumulates(variable)
            })
            && transfers.all(|it| self.is_own_channel(&it.operands[0]))
    }

    fn parts(&self, wanted: impl Fn(&Term) -> bool) -> Vec<&Term> {
        let mut parts = Vec::new();
        for (_, statement) in &self.statements {
            statement.visit(&mut |it| parts.extend(wanted(it).then_some(it)));
        }
        parts
    }

    /// Whether these are elements of one array, which all have the counter in one dimension.
    fn are_own(&self, places: &[&Term]) -> bool {
        let is_counter = |index: &Term| {
            let (base, _) = index.shifted().unwrap_or((index, 0));
            base.variable() == Some(self.found.counter)
        };
        (places[0].operands.iter().enumerate()).any(|(dimension, index)| {
            is_counter(index)
                && (places.iter())
                    .all(|it| it.op == places[0].op && it.operands.get(dimension) == Some(index))
        })
    }

    fn is_own_channel(&self, channel: &Term) -> bool {
        let (population, pid) = (self.population, Some(self.code.pid));
        let names_its_own = |array: VariableId| {
            population.known(pid, array).is_some()
                && matches!(&population.model[array].initial, Initial::Channels(ty) if ty.capacity > 0)
        };
        let ids: Vec<_> = self.values.channels(channel).collect();
        let overlaps = |it: &Term| {
            it.op.is_on_channel()
                && (self.values.channels(&it.operands[0])).any(|id| ids.contains(&id))
        };
        let others = self.parts(overlaps).into_iter().map(|it| &it.operands[0]);
        channel.variable().is_some_and(names_its_own)
            && self.are_own(&[channel].into_iter().chain(others).collect::<Vec<_>>())
    }

    /// Whether every statement that mentions the variable updates it in one way that commutes.
    fn accumulates(&self, variable: VariableId) -> bool {
        let mentions = |term: &Term| term.any(&mut |it| it.variable() == Some(variable));
        let update = |statement: &Term| {
            let (Op::Assign, [place, value]) = (statement.op, &statement.operands[..]) else {
                return None;
            };
            if place.variable() != Some(variable) || place.operands.iter().any(mentions) {
                return None;
            }
            let is_old = |it: &Term| it.op == place.op && it.operands == place.operands;
            let (own, others): (Vec<_>, Vec<_>) =
                value.operands.iter().partition(|it| mentions(it));
            let is_update = match (value.op, &own[..]) {
                (Op::Constant(_), _) => true,
                (Op::And | Op::Or, &[old]) => {
                    // An old value may keep the rest from being evaluated.
                    old.truth_of().is_some_and(is_old)
                        && !(others.iter()).any(|it| self.values.may_fail(it))
                }
                (op, &[old]) => op.neutral().is_some() && is_old(old),
                _ => false,
            };
            let may = |test: &dyn Fn(i64, i64) -> bool| {
                let mut bounds = others.iter().map(|it| self.values.bounds(it));
                bounds.any(|(low, high)| test(low, high))
            };
            let goes_down = value.op == Op::Add && may(&|low, _| low < 0);
            // The result is the same in any order, but the warning of bits lost on the way may not be.
            let ty = self.population.model[variable].ty;
            let (least, most) = range_of(ty);
            let order_shows = ty.bits() < 32
                && match value.op {
                    Op::Add => goes_down && may(&|_, high| high > 0),
                    Op::Multiply => may(&|low, high| low < 0 || high > 1),
                    Op::BitAnd | Op::BitOr => {
                        least < 0 && may(&|low, high| low < least || most < high)
                    }
                    _ => false,
                };
            (is_update && !order_shows).then_some((value.op, goes_down))
        };
        let mut updates = (self.statements.iter())
            .filter(|it| mentions(it.1))
            .map(|it| update(it.1));
        let first = updates.next().flatten();
        first.is_some() && updates.all(|it| it == first)
    }
}
