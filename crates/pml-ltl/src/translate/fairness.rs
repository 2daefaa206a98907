//! Fairness premises: the conjuncts to which no finite prefix matters, such as `[]<>p` and
//! `[]<>p -> []<>q`. Left as they are, each multiplies the size of the tableau.
//!
//! They may be checked from any later point instead (Babiak et al., "LTL to Büchi automata
//! translation: fast and more deterministic", 2012), so they all wait for one common start.

use super::budget::{ALLOCATION, Result};
use super::guards::{Guard, Guards};
use super::terms::{Mode, Node, Term, Terms};

/// With fewer conjuncts `[]<>guard`, the tableau is small, and reductions gain from seeing them.
const MANY_RECURRING: usize = 3;

/// A term and some guards, such that `term` holds exactly if the new term does and each guard is
/// true infinitely often.
pub fn arrange(term: Term, terms: &mut Terms, guards: &mut Guards) -> Result<(Term, Vec<Guard>)> {
    let (mut premises, mut rest): (Vec<_>, Vec<_>) = conjuncts(term, terms)
        .into_iter()
        .partition(|&term| terms.ignores_prefixes(term));

    let mut recurring: Vec<Guard> = premises
        .iter()
        .filter_map(|&premise| recurring_guard(premise, terms))
        .collect();
    if recurring.len() < MANY_RECURRING {
        recurring.clear();
    } else {
        premises.retain(|&premise| recurring_guard(premise, terms).is_none());
    }
    if premises.is_empty() {
        return Ok((terms.junction(Mode::All, rest), recurring));
    }
    let mut fairness = terms.junction(Mode::All, premises);
    // A plain `[]<>a` has no start to guess, so waiting would only add a state.
    let started = start_now(fairness, terms, guards)?;
    if started != fairness {
        fairness = terms.unary(Mode::Any, started);
    }
    // <>goal && fairness = <>(goal && fairness)
    if let [only] = rest[..]
        && let Some(goal) = terms.under(Mode::Any, only)
    {
        let both = terms.junction(Mode::All, vec![goal, fairness]);
        return Ok((terms.unary(Mode::Any, both), recurring));
    }
    rest.push(fairness);
    Ok((terms.junction(Mode::All, rest), recurring))
}

/// The term's conjuncts, with `[](a && b)` taken as `[]a` and `[]b`, which the tableau can then
/// unfold apart.
fn conjuncts(term: Term, terms: &mut Terms) -> Vec<Term> {
    let mut conjuncts = Vec::new();
    for conjunct in terms.operands(Mode::All, term) {
        match terms.under(Mode::All, conjunct) {
            Some(body) => conjuncts.extend(
                terms
                    .operands(Mode::All, body)
                    .into_iter()
                    .map(|part| terms.unary(Mode::All, part)),
            ),
            None => conjuncts.push(conjunct),
        }
    }
    conjuncts
}

/// The guard, if the term is `[]<>guard`.
fn recurring_guard(term: Term, terms: &Terms) -> Option<Guard> {
    match terms[terms.under(Mode::Any, terms.under(Mode::All, term)?)?] {
        Node::Guard(guard) => Some(guard),
        _ => None,
    }
}

/// Turns each `<>[]a` of a Boolean combination into `[]a`. The result implies the premise, and on
/// a run that satisfies the premise it holds from some point on.
fn start_now(premise: Term, terms: &mut Terms, guards: &mut Guards) -> Result<Term> {
    guards.spend(ALLOCATION)?;
    if let Node::Junction(mode, operands) = terms[premise].clone() {
        let operands = operands
            .iter()
            .map(|&operand| start_now(operand, terms, guards))
            .collect::<Result<_>>()?;
        return Ok(terms.junction(mode, operands));
    }
    Ok(terms.under(Mode::Any, premise).unwrap_or(premise))
}
