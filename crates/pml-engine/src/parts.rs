//! A formula that is a conjunction over `i` is checked part by part. Its automaton would otherwise grow
//! with the range, and it would single out every process.
//!
//! If a swap of two processes keeps the initial state and turns one part into another, then it turns a
//! run that breaks the one into a run that breaks the other. So one part of each class is enough.

use crate::job::{self, Job};
use crate::searcher::Searcher;
use crate::{Check, CheckResult, Options, Shortfall, Symmetry, Verdict};
use petgraph::unionfind::UnionFind;
use pml_lower::{Encoding, Setup};
use pml_ltl::Formula;
use pml_memory::Budget;
use pml_model::{Expr, Model, Question};
use pml_promela::Promela;
use rustc_hash::FxHashMap;

/// One of the searches that a formula takes.
#[derive(Clone, Copy)]
pub struct Turn<'m> {
    /// Among the property's parts.
    pub number: usize,
    pub formula: &'m Formula,
    pub propositions: &'m [Expr],
    is_last: bool,
}

/// The groups of checks that share a search, where a formula in parts comes once for each of its turns.
pub fn searches<'m>(
    searcher: &Searcher<'m>,
    checks: &[Check],
) -> Vec<(Vec<Check>, Option<Turn<'m>>)> {
    let (model, mut searches) = (searcher.facts.model, Vec::new());
    for group in job::groups(model, checks, searcher.options) {
        let mut turns = all_turns(model, group[0]);
        // A list of violations is of all parts, so it takes one search.
        turns.retain(|_| searcher.options.max_violations <= 1);
        if turns.len() > 1 && searcher.options.symmetry != Symmetry::Off {
            let classes = classes(searcher, group[0], &turns);
            let mut seen = rustc_hash::FxHashSet::default();
            turns.retain(|it| seen.insert(classes.find(it.number)));
        }
        match turns.last_mut() {
            Some(last) => last.is_last = true,
            None => searches.push((group.clone(), None)),
        }
        searches.extend(turns.into_iter().map(|it| (group.clone(), Some(it))));
    }
    searches
}

/// None for a check that is made whole. An invariant is, since it needs no automaton.
fn all_turns(model: &Model, check: Check) -> Vec<Turn<'_>> {
    let parts = match check {
        Check::Property(id) if job::sought_state(model, id).is_none() => &model[id].parts[..],
        _ => &[],
    };
    let turns = parts
        .iter()
        .enumerate()
        .filter_map(|(number, part)| match &part.question {
            Question::Ltl {
                formula,
                propositions,
            } => Some(Turn {
                number,
                formula,
                propositions,
                is_last: false,
            }),
            Question::Invariant(_) | Question::Reach(_) => None,
        });
    turns.collect()
}

fn classes(searcher: &Searcher, check: Check, turns: &[Turn]) -> UnionFind<usize> {
    let (model, options) = (searcher.facts.model, searcher.options);
    let mut classes = UnionFind::new(turns.len());
    let (mut propositions, mut ranges) = (Vec::new(), Vec::new());
    for turn in turns {
        ranges.push(propositions.len()..propositions.len() + turn.propositions.len());
        propositions.extend_from_slice(turn.propositions);
    }
    let counts_steps = turns.iter().any(|it| it.formula.uses_next());
    let setup: Setup = Job::setup_for_all(model, check, propositions, counts_steps, options);
    let (constraint, budget) = (setup.constraint, Budget::new(options.max_memory));
    // A swap that keeps the start follows every `run`, so a wrong plan only leaves it unproved.
    let encoding = Encoding::new(searcher.facts.clone(), searcher.sampled_plan(false), setup);
    let system = Promela::new(searcher.conditions(true, &budget), encoding);
    for exchange in pml_symmetry::exchanges(&system.encoding, &system) {
        if constraint.is_some_and(|it| {
            exchange.images[it].is_none_or(|image| Some(image) != exchange.kinds[it])
        }) {
            continue;
        }
        let meaning = |of: &[Option<usize>], number: usize| {
            let kinds: Option<Vec<_>> = of[ranges[number].clone()].iter().copied().collect();
            Some((turns[number].formula, kinds?))
        };
        let by_meaning: FxHashMap<_, _> = (0..turns.len())
            .filter_map(|it| Some((meaning(&exchange.kinds, it)?, it)))
            .collect();
        for number in 0..turns.len() {
            if let Some(&image) =
                meaning(&exchange.images, number).and_then(|it| by_meaning.get(&it))
            {
                classes.union(number, image);
            }
        }
    }
    classes
}

impl Turn<'_> {
    pub fn job(self, model: &Model, check: Check, options: &Options) -> Result<Job, Shortfall> {
        let job = Job::of_formula(model, check, self.formula, self.propositions, options)?;
        Ok(Job {
            part: Some(self.number),
            ..job
        }
        .constrained(model))
    }
}

/// Adds up the results of a formula's turns.
#[derive(Default)]
pub struct Sum {
    so_far: Option<CheckResult>,
    /// Its remaining turns are not needed.
    pub settled: Option<Check>,
}

impl Sum {
    /// Gives the check's result once that is known.
    pub fn add(&mut self, turn: Option<Turn>, mut result: CheckResult) -> Option<CheckResult> {
        let Some(turn) = turn.filter(|_| result.check != Check::Safety) else {
            return Some(result);
        };
        if let Some(mut earlier) = self.so_far.take() {
            if result.verdict == Verdict::Holds && earlier.verdict != Verdict::Holds {
                std::mem::swap(&mut result, &mut earlier);
            }
            let is_large = result.large_count.is_some() || earlier.large_count.is_some();
            result.large_count = is_large.then(|| result.states() + earlier.states());
            let (sum, more) = (&mut result.statistics, earlier.statistics);
            sum.states = sum.states.saturating_add(more.states);
            sum.transitions += more.transitions;
            (sum.depth, sum.bytes) = (sum.depth.max(more.depth), sum.bytes.max(more.bytes));
            result.time += earlier.time;
        }
        // Another part may have a shorter counterexample.
        result.shortest = false;
        if turn.is_last
            || matches!(
                result.verdict,
                Verdict::Violated | Verdict::Incomplete(Shortfall::Stopped)
            )
        {
            self.settled = Some(result.check);
            return Some(result);
        }
        self.so_far = Some(result);
        None
    }
}
