//! Which part of a formula a run breaks, and which state of the run called for it.

use super::parts::quote;
use super::{Diagnosis, Proposition};
use pml_ltl::Formula::{self, *};

/// The states of a counterexample, numbered by the steps that lead to them.
struct Lasso<'p, 'a> {
    propositions: Vec<&'p Proposition<'a>>,
    length: usize,
    cycle_start: usize,
}

/// A part of a formula that is false from some state on.
struct Obligation<'f> {
    part: &'f Formula,
    state: usize,
    /// What makes it due in that state: a condition, and the value that it has there.
    trigger: Option<(&'f Formula, bool)>,
    /// Whether the formula asks for other things beside it.
    is_conjunct: bool,
}

impl Lasso<'_, '_> {
    /// The first state of `states` from which `formula` is false.
    fn first_false(
        &self,
        formula: &Formula,
        states: impl IntoIterator<Item = usize>,
    ) -> Option<usize> {
        let value = |state, number: usize| self.propositions[number].after(state);
        let truths = formula.positions_on_lasso(self.length, self.cycle_start, value);
        states.into_iter().find(|&state| !truths.contains(state))
    }

    /// Follows a formula that is false from the start down to its earliest unmet obligation.
    fn blame<'f>(&self, formula: &'f Formula) -> Option<Obligation<'f>> {
        let mut unmet = Obligation {
            part: formula,
            state: self.first_false(formula, [0])?,
            trigger: None,
            is_conjunct: false,
        };
        loop {
            let state = unmet.state;
            unmet.part = match unmet.part {
                part if part.is_temporal_free() => return Some(unmet),
                Always(a) if unmet.trigger.is_none() => {
                    let later = (state..self.length).chain(self.cycle_start..state);
                    unmet.state = self.first_false(a, later)?;
                    a
                }
                And(a, b) => {
                    unmet.is_conjunct = true;
                    if self.first_false(a, [state]).is_some() {
                        a
                    } else {
                        b
                    }
                }
                Implies(a, b) => {
                    unmet.trigger = a
                        .is_temporal_free()
                        .then_some((&**a, true))
                        .or(unmet.trigger);
                    b
                }
                Or(a, b) | Or(b, a) if a.is_temporal_free() => {
                    unmet.trigger = Some(match &**a {
                        Not(condition) => (&**condition, true),
                        condition => (condition, false),
                    });
                    b
                }
                _ => return Some(unmet),
            };
        }
    }
}

impl Diagnosis<'_, '_> {
    /// `propositions` are the formula's, by number. A run with no cycle is one that no continuation
    /// can mend.
    pub fn explain_obligation(
        &mut self,
        formula: &Formula,
        propositions: Vec<&Proposition>,
        steps: usize,
        cycle_start: Option<usize>,
    ) {
        let last = cycle_start.unwrap_or(steps);
        let lasso = Lasso {
            propositions,
            length: steps.max(last + 1),
            cycle_start: last,
        };
        let Some(unmet) = lasso.blame(formula) else {
            return;
        };
        let show = |part: &Formula| quote(&part.show(&|n| lasso.propositions[n].text.clone()));
        let when = match unmet.state {
            0 => "in the initial state".to_owned(),
            step => format!("after step {step}"),
        };
        let text = match (unmet.trigger, cycle_start) {
            // To stay in the last state may break a conjunct that another continuation would not.
            (_, None) if unmet.is_conjunct => return,
            (Some((condition, value)), _) => {
                let outcome = match (unmet.part, cycle_start) {
                    (Eventually(answer), Some(_)) if answer.is_temporal_free() => {
                        format!("and {} never follows", show(answer))
                    }
                    (part, Some(_)) => format!("but {} does not hold there", show(part)),
                    (part, None) => format!("which calls for {}", show(part)),
                };
                format!("{} is {value} {when}, {outcome}", show(condition))
            }
            (None, _) if unmet.is_conjunct => {
                format!("The part that fails is {}, {when}", show(unmet.part))
            }
            (None, _) => return,
        };
        self.note(0, text);
    }
}
