//! Decides the suspicions about each check: in the check's own search where that can see the answer,
//! and else by further searches with a small budget. What stays undecided gets no warning.

use super::suspicion::{Hypothesis, Rule, Suspicion, Suspicions};
use crate::job::{Job, SHARING};
use crate::searcher::{Searched, Searcher};
use crate::{Check, CheckResult, Options, Run, Subject, Verdict};
use pml_lower::Facts;
use pml_model::{Expr, Model};
use pml_source::Diagnostic;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A further search may take this share of the transitions of the check that it serves,
const BUDGET_SHARE: u64 = 16;
/// or else this many, which take some milliseconds.
const LEAST_BUDGET: u64 = 100_000;
/// For the automaton of a premise.
const TRANSLATION_BYTES: usize = 32 << 20;

pub struct Vacuity {
    cases: Vec<Case>,
}

struct Case {
    check: Check,
    suspicion: Suspicion,
    /// None while undecided.
    is_proved: Option<bool>,
    /// In transitions.
    budget: u64,
}

impl Case {
    fn new(check: Check, suspicion: Suspicion, budget: u64) -> Self {
        let is_proved = matches!(suspicion.hypothesis, Hypothesis::Evident).then_some(true);
        Self {
            check,
            suspicion,
            is_proved,
            budget,
        }
    }

    /// A claim's search evaluates no propositions.
    fn watched_by(&self, checks: &[Check]) -> Option<&Expr> {
        match (&self.suspicion.hypothesis, self.check) {
            (Hypothesis::Never(condition), Check::Property(_)) if checks.contains(&self.check) => {
                Some(condition)
            }
            _ => None,
        }
    }

    fn open_condition(&self) -> Option<&Expr> {
        match (&self.suspicion.hypothesis, self.is_proved) {
            (Hypothesis::Never(condition) | Hypothesis::NeverApart(condition), None) => {
                Some(condition)
            }
            _ => None,
        }
    }
}

impl Vacuity {
    pub fn new<'a>(
        subject: Subject<'a>,
        facts: &Arc<Facts<'a>>,
        checks: &[Check],
        options: &Options<'a>,
    ) -> Self {
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        let asks = |check: &Check| matches!(check, Check::Property(_) | Check::Never(_));
        if checks.iter().any(asks)
            && let Ok(mut start) =
                Run::with_facts(subject, facts.clone(), Check::Safety, options.stop)
        {
            for &check in checks.iter().filter(|&&check| seen.insert(check)) {
                let suspicions = Suspicions {
                    model: subject.model,
                    check,
                    fairness: options.fairness,
                    start: &mut start,
                };
                cases.extend(
                    suspicions
                        .list()
                        .into_iter()
                        .map(|it| Case::new(check, it, LEAST_BUDGET)),
                );
            }
        }
        Self { cases }
    }

    /// The conditions that the search for these checks should watch for.
    pub fn watched(&self, checks: &[Check]) -> Vec<Expr> {
        let watched = self.cases.iter().filter_map(|case| case.watched_by(checks));
        watched.cloned().collect()
    }

    pub fn learn(&mut self, checks: &[Check], job: &Job, searched: &Searched) {
        let watched = self
            .cases
            .iter_mut()
            .filter(|case| case.watched_by(checks).is_some());
        for (case, proposition) in watched.zip(job.watched.clone()) {
            if searched.symmetry.blurred.contains(&proposition) {
                continue;
            }
            case.is_proved = match searched.observations.was_ever_true(proposition) {
                true => Some(false),
                false => searched.saw_every_state().then_some(true),
            };
        }
    }

    pub fn finish(
        mut self,
        results: &[CheckResult],
        searcher: &mut Searcher,
        options: &Options,
    ) -> Vec<Diagnostic> {
        let model = searcher.facts.model;
        self.cases.retain_mut(|case| {
            let Some(result) = results.iter().find(|it| it.check == case.check) else {
                return false;
            };
            case.budget = case
                .budget
                .max(result.statistics.transitions / BUDGET_SHARE);
            // A `--reach` that fails has no trace to say why.
            result.verdict == Verdict::Holds
                || result.verdict == Verdict::Violated && result.counterexamples.is_empty()
        });
        // With `--no-reduce` too, so that the same budget decides the same suspicions.
        let options = &Options {
            reduce: true,
            symmetry: crate::Symmetry::On,
            max_memory: options.max_memory.min(TRANSLATION_BYTES),
            ..*options
        };
        let mut proved = proved_among(self.cases, model, searcher, options);
        for case in &mut proved {
            if let Some(sharper) = case.suspicion.sharper.take() {
                let sharper = vec![Case::new(case.check, *sharper, case.budget)];
                if let Some(sharper) = proved_among(sharper, model, searcher, options).pop() {
                    *case = sharper;
                }
            }
        }
        most_telling(&proved)
    }
}

fn proved_among(
    mut cases: Vec<Case>,
    model: &Model,
    searcher: &mut Searcher,
    options: &Options,
) -> Vec<Case> {
    let mut open: Vec<_> = cases
        .iter_mut()
        .filter(|case| case.open_condition().is_some())
        .collect();
    for batch in open.chunks_mut(SHARING) {
        let sought = batch
            .iter()
            .filter_map(|case| Some((case.check, case.open_condition()?.clone())));
        let job = Job::of_states(model, sought.collect(), options);
        let budget = batch.iter().map(|case| case.budget).max().unwrap_or(0);
        for (case, is_unmet) in batch.iter_mut().zip(searcher.rule_out(&job, budget)) {
            case.is_proved = Some(is_unmet);
        }
    }
    cases.retain(|case| match &case.suspicion.hypothesis {
        Hypothesis::Holds(formula, propositions) => {
            Job::of_formula(model, case.check, formula, propositions, options)
                .is_ok_and(|job| searcher.rule_out(&job, case.budget) == [true])
        }
        _ => case.is_proved == Some(true),
    });
    cases
}

/// One warning for each slip.
fn most_telling(proved: &[Case]) -> Vec<Diagnostic> {
    let is_implied = |Case {
                          check, suspicion, ..
                      }: &&Case| {
        let others = proved.iter().filter(|other| other.check == *check);
        let mut better = others
            .map(|other| &other.suspicion)
            .filter(|other| other.rule < suspicion.rule);
        let (own, rule) = (&suspicion.warning, suspicion.rule);
        better.any(|Suspicion { warning, .. }| {
            rule == Rule::NothingChanges
                || (warning.severity, warning.span()) == (own.severity, own.span())
        })
    };
    let mut seen = FxHashSet::default();
    let warnings =
        (proved.iter().filter(|case| !is_implied(case))).map(|case| &case.suspicion.warning);
    warnings
        .filter(|it| seen.insert(&it.message))
        .cloned()
        .collect()
}
