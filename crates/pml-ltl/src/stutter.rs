//! Whether an automaton's language ignores repetitions of a letter.
//!
//! It does just if each letter `a` and `aa` are interchangeable in every lasso, in the stem and in the
//! cycle (Arnold 1985; Peled, Wilke and Wolper 1998). Only a word's profile matters to that: which
//! states it leads from and to, and whether by way of an accepting one. Profiles are finitely many.

use crate::Automaton;
use rustc_hash::FxHashSet;
use std::hash::Hash;

const MOST_PROPOSITIONS: usize = 10;
/// The most profiles, or sets of states, times letters.
const MOST_WORK: usize = 20_000;

type States = u32;

/// For each state, the states that the word leads to, and those that it leads to with acceptance.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Profile(Vec<(States, States)>);

impl Profile {
    fn then(&self, next: &Profile) -> Profile {
        let row = |&(reached, accepted)| {
            let (onward, onward_accepted) = next.after(reached);
            (onward, onward_accepted | next.after(accepted).0)
        };
        Profile(self.0.iter().map(row).collect())
    }

    fn after(&self, from: States) -> (States, States) {
        let rows = self
            .0
            .iter()
            .enumerate()
            .filter(|(state, _)| from >> state & 1 != 0);
        rows.fold((0, 0), |all, (_, row)| (all.0 | row.0, all.1 | row.1))
    }

    fn before(&self, to: States) -> States {
        self.0
            .iter()
            .enumerate()
            .map(|(state, row)| States::from(row.0 & to != 0) << state)
            .sum()
    }

    /// The states from which the word, repeated for ever, is accepted.
    fn accepts_from(&self) -> States {
        let mut repeated = self.clone();
        for _ in 0..=States::BITS.ilog2() {
            let twice = repeated.then(&repeated);
            repeated
                .0
                .iter_mut()
                .zip(twice.0)
                .for_each(|(row, more)| *row = (row.0 | more.0, row.1 | more.1));
        }
        repeated.before(
            repeated
                .0
                .iter()
                .enumerate()
                .map(|(state, row)| row.1 & 1 << state)
                .sum(),
        )
    }
}

impl Automaton {
    /// False also if the automaton is too large to tell quickly.
    pub fn is_stutter_invariant(&self) -> bool {
        self.letters()
            .and_then(|letters| ignores_repetition(&letters))
            .unwrap_or(false)
    }

    fn letters(&self) -> Option<Vec<Profile>> {
        let literals = self
            .states
            .iter()
            .flat_map(|state| &state.edges)
            .flat_map(|edge| edge.guard.iter().flatten());
        let propositions = literals
            .map(|literal| literal.proposition + 1)
            .max()
            .unwrap_or(0);
        if propositions > MOST_PROPOSITIONS || self.states.len() > States::BITS as usize {
            return None;
        }
        let profile = |letter: usize| {
            let rows = self.states.iter().map(|state| {
                let allowed = state
                    .edges
                    .iter()
                    .filter(|edge| edge.allows(|proposition| letter >> proposition & 1 != 0));
                let reached = allowed.fold(0, |all, edge| all | 1 << edge.target);
                (reached, if state.accepting { reached } else { 0 })
            });
            Profile(rows.collect())
        };
        Some(
            (0..1 << propositions)
                .map(profile)
                .collect::<FxHashSet<_>>()
                .into_iter()
                .collect(),
        )
    }
}

fn ignores_repetition(letters: &[Profile]) -> Option<bool> {
    let words = closure(letters.iter().cloned(), letters, Profile::then)?;
    let stems = closure([1], letters, |&states, letter| letter.after(states).0)?;
    let futures = closure(
        words.iter().map(Profile::accepts_from),
        letters,
        |&states, letter| letter.before(states),
    )?;
    let are_alike = |one: States, other: States| {
        one == other
            || stems
                .iter()
                .all(|stem| (stem & one == 0) == (stem & other == 0))
    };
    Some(letters.iter().all(|once| {
        let twice = once.then(once);
        futures
            .iter()
            .all(|&future| are_alike(once.before(future), twice.before(future)))
            && words.iter().all(|word| {
                are_alike(
                    word.then(once).accepts_from(),
                    word.then(&twice).accepts_from(),
                )
            })
    }))
}

/// All that `seeds` become under any letters. None if that is too much.
fn closure<T: Clone + Eq + Hash>(
    seeds: impl IntoIterator<Item = T>,
    letters: &[Profile],
    step: impl Fn(&T, &Profile) -> T,
) -> Option<FxHashSet<T>> {
    let (mut all, mut pending) = (FxHashSet::default(), Vec::from_iter(seeds));
    while let Some(item) = pending.pop() {
        if all.insert(item.clone()) {
            if all.len() * letters.len() > MOST_WORK {
                return None;
            }
            pending.extend(letters.iter().map(|letter| step(&item, letter)));
        }
    }
    Some(all)
}

#[cfg(test)]
mod tests {
    use crate::{Formula, Formula::*, translate};
    use std::sync::atomic::AtomicBool;

    fn is_invariant(formula: Formula) -> bool {
        translate(&formula, &AtomicBool::new(false))
            .unwrap()
            .is_stutter_invariant()
    }

    #[test]
    fn only_formulas_that_count_steps_are_sensitive() {
        let [p, q] = [0, 1].map(|number| move || Box::new(Proposition(number)));
        let then = |first, second| Box::new(And(first, Next(second).into()));
        assert!(is_invariant(Until(p(), q())));
        assert!(is_invariant(Always(
            Implies(p(), Eventually(q()).into()).into()
        )));
        assert!(is_invariant(Eventually(then(p(), Not(p()).into()))));
        assert!(!is_invariant(Next(p())));
        assert!(!is_invariant(Eventually(then(p(), p()))));
        // No finite number of repetitions changes this one.
        assert!(!is_invariant(Always(Eventually(then(p(), p())).into())));
    }
}
