//! The translator: a chain of passes, each of which keeps the language.
//!
//! `rewrite` simplifies the formula, `tableau` makes a graph of it, and `degeneralize` gives that
//! accepting states. The other passes only improve the result, and give up if it takes too long.

mod budget;
mod degeneralize;
mod export;
mod fairness;
mod graph;
mod guards;
mod implication;
mod merge;
mod numbering;
mod obligation;
mod product;
mod prune;
mod rewrite;
mod simulation;
mod tableau;
mod terms;

use std::sync::atomic::AtomicBool;

pub use budget::TranslationError;
use budget::{BYTES_OF_WORK, MAX_WORK, Result};
use degeneralize::{STRATEGIES, degeneralize};
use export::export;
use graph::Graph;
use guards::Guards;
use prune::{Acceptance, prune};
use rewrite::Rewriter;
use terms::{Term, Terms};

use crate::{Automaton, Formula};

/// The work allowed to a pass that often shrinks large graphs a great deal.
const AMPLE: usize = 20_000_000;
/// The work allowed to a pass that saves a state here and there.
const MODEST: usize = 1_000_000;

/// A small Büchi automaton for exactly the runs that satisfy `formula`.
///
/// Every state is reachable and, unless the formula is unsatisfiable, accepts some run. If the
/// formula's only temporal operators are `X`, `U` and `<>` once negations are pushed inwards, the
/// only accepting state is [universal](Automaton::is_universal). Where determinising is affordable
/// that holds for every co-safety formula, and the state is reached as soon as the verdict is certain.
///
/// # Errors
/// `Stopped` soon after `stop` is set. `TooLarge` beyond 5,000 levels of nesting, 10,000
/// propositions, 100,000 states, or a fixed amount of work that takes about a second and a few
/// hundred megabytes. The deepest formulas need a stack of several megabytes.
pub fn translate(formula: &Formula, stop: &AtomicBool) -> Result<Automaton> {
    translate_within(formula, usize::MAX, stop)
}

/// As [`translate`], in about `bytes` of memory at most.
///
/// # Errors
/// `OutOfMemory` in place of `TooLarge`, if more memory would allow more work.
pub fn translate_within(formula: &Formula, bytes: usize, stop: &AtomicBool) -> Result<Automaton> {
    let work = MAX_WORK.min(bytes / BYTES_OF_WORK);
    match run_passes(formula, &mut Guards::new(work, stop)) {
        Err(TranslationError::TooLarge) if work < MAX_WORK => Err(TranslationError::OutOfMemory),
        result => result,
    }
}

fn run_passes(formula: &Formula, guards: &mut Guards) -> Result<Automaton> {
    let mut terms = Terms::new();
    let [term, negation] = Rewriter::new(&mut terms, guards).lower(formula, 0)?;
    let graph = buchi(term, &mut terms, guards)?;
    let improved = improve(&graph, terms.is_obligation(term), guards, |guards| {
        prune(
            tableau::build(negation, &terms, guards)?,
            Acceptance::OnArcs,
            guards,
        )
    })?;
    // A deterministic graph has to negate guards, which can make them too long to write out.
    if let Some(improved) = improved
        && let Some(automaton) = guards.attempt(AMPLE, |guards| export(&improved, guards))?
    {
        return Ok(automaton);
    }
    export(&graph, guards)
}

/// A state-based graph for a term.
fn buchi(term: Term, terms: &mut Terms, guards: &mut Guards) -> Result<Graph> {
    let (term, recurring) = fairness::arrange(term, terms, guards)?;
    let general = shrink(
        tableau::build(term, terms, guards)?,
        Acceptance::OnArcs,
        guards,
    )?;
    let with = |strategy, guards: &mut Guards| {
        shrink(
            degeneralize(&general, &recurring, strategy, guards)?,
            Acceptance::OnStates,
            guards,
        )
    };
    let mut best = with(STRATEGIES[0], guards)?;
    for &strategy in &STRATEGIES[1..] {
        if best.len() > general.len()
            && let Some(other) = guards.attempt(MODEST, |guards| with(strategy, guards))?
            && other.len() < best.len()
        {
            best = other;
        }
    }
    Ok(best)
}

/// Prunes and reduces a graph until that removes no more states.
fn shrink(graph: Graph, acceptance: Acceptance, guards: &mut Guards) -> Result<Graph> {
    const LARGE: usize = 16;
    let mut graph = prune(graph, acceptance, guards)?;
    // Simulation finds all that bisimulation does, but compares every pair of states.
    if graph.len() > LARGE {
        graph = guards
            .attempt(AMPLE, |guards| simulation::merge_bisimilar(&graph, guards))?
            .unwrap_or(graph);
    }
    loop {
        let reduced =
            guards.attempt(AMPLE, |guards| match simulation::reduce(&graph, guards)? {
                same if same == graph => Ok(same),
                reduced => prune(reduced, acceptance, guards),
            })?;
        match reduced {
            Some(reduced) if reduced.len() < graph.len() => graph = reduced,
            last => return Ok(last.unwrap_or(graph)),
        }
    }
}

/// Looks for a deterministic graph that is no larger, or else for a smaller one.
fn improve(
    graph: &Graph,
    is_obligation: bool,
    guards: &mut Guards,
    complement: impl Fn(&mut Guards) -> Result<Graph>,
) -> Result<Option<Graph>> {
    if graph.len() == 1 && is_obligation {
        return Ok(None);
    }
    let allowance = if is_obligation { AMPLE } else { MODEST };
    let deterministic =
        guards.attempt(allowance, |guards| obligation::determinize(graph, guards))?;
    let deterministic = match deterministic
        .filter(|found| found.accepts_sooner || found.graph.len() <= graph.len())
    {
        Some(found) if is_obligation => return Ok(Some(found.graph)),
        unproved => unproved,
    };
    // What was gained before the allowance ran out is kept.
    let mut best = None;
    guards.attempt(MODEST, |guards| {
        let complement = complement(guards)?;
        if let Some(found) = deterministic
            && !product::intersect(&found.graph, &complement, guards)?
        {
            best = Some(found.graph);
            return Ok(());
        }
        while let Some(merged) =
            merge::merge_one_pair(best.as_ref().unwrap_or(graph), &complement, guards)?
        {
            best = Some(shrink(merged, Acceptance::OnStates, guards)?);
        }
        Ok(())
    })?;
    Ok(best)
}
