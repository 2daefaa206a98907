//! Works out a confirmed counterexample from each path that a search found.
//!
//! That can take longer than the search, and a limit may end the process meanwhile. So the short
//! ones come first, and each check's first is reported at once.

use crate::job::{Job, kind_of};
use crate::retrace::{Leg, Retracer, untraceable};
use crate::{
    Check, CheckResult, Counterexample, Kind, Options, Progress, Sequence, Shortfall, Subject,
    Verdict, observer::Observer, stack::Stack, trail, unwind::Unwinder,
};
use pml_layers::symmetry::{Naming, Quotient};
use pml_layers::{OWN_GOAL, SAFETY_GOAL};
use pml_lower::Facts;
use pml_promela::{Promela, confirm_with_facts};
use pml_search::{Lasso, Outcome, WITNESSES_AFTER_STOP, Witness};
use pml_symmetry::Finding;
use pml_system::{DynSystem, Goal};
use std::collections::BTreeMap;
use std::sync::{Arc, atomic::Ordering};
use std::time::Duration;

/// By goal, where a cycle counts as [`OWN_GOAL`].
pub type Evidence = BTreeMap<Goal, Result<Found, Shortfall>>;

pub struct Found {
    pub counterexamples: Vec<Counterexample>,
    pub shortest: bool,
    /// Whether a limit left some witnesses without a counterexample.
    pub is_partial: bool,
}

pub struct Examiner<'e, 'a> {
    pub subject: Subject<'a>,
    pub facts: &'e Arc<Facts<'a>>,
    pub options: &'e Options<'a>,
    pub job: &'e Job,
    pub outcome: &'e Outcome,
    pub symmetry: &'e Finding,
    /// Whether a path's length in the search says nothing of its steps.
    pub is_merged: bool,
    pub is_anonymous: bool,
    /// How long the search took. None if its findings are not news.
    pub time: Option<Duration>,
}

impl Examiner<'_, '_> {
    pub fn examine(&self, stack: &Stack, model: &Promela, searched: &dyn DynSystem) -> Evidence {
        let mut groups: Vec<_> =
            (self.outcome.witnesses.chunk_by(|a, b| a.goal == b.goal)).collect();
        groups.sort_by_key(|group| group[0].path.len());
        let goals = || groups.iter().map(|group| group[0].goal);
        let lasso = (self.outcome.lasso.as_ref()).filter(|_| goals().all(|goal| goal != OWN_GOAL));
        let mut evidence = Evidence::new();
        if groups.is_empty() && lasso.is_none() {
            return evidence;
        }
        for goal in goals().chain(lasso.map(|_| OWN_GOAL)) {
            self.report(goal, None);
        }
        let tracing = model.tracing();
        let quotient = (self.symmetry.symmetry.as_ref()).map(|it| {
            (
                Quotient::new(&searched, it, None),
                model.twin(false).tracing(),
            )
        });
        stack.over(&tracing, |traced| {
            let unwinder =
                (quotient.as_ref()).map(|(it, model)| Unwinder::new(Naming::new(it), model));
            let mut retracer = Retracer::new(stack, searched, &tracing, traced, unwinder);
            for group in groups {
                evidence.insert(group[0].goal, self.of_witnesses(&mut retracer, group));
            }
            if let Some(lasso) = lasso {
                // The shortest lasso of the product need not be the shortest of the model.
                let found = self.first(OWN_GOAL, self.lasso(&mut retracer, lasso), false);
                evidence.insert(OWN_GOAL, found);
            }
        });
        evidence
    }

    fn of_witnesses(
        &self,
        retracer: &mut Retracer,
        witnesses: &[Witness],
    ) -> Result<Found, Shortfall> {
        let Witness { goal, shortest, .. } = witnesses[0];
        // An observer may hide a shorter way to an assertion.
        let sees_all = goal != SAFETY_GOAL || self.job.check_of(goal) == Some(Check::Safety);
        let shortest = shortest && sees_all && !self.is_merged;
        let mut found = self.first(goal, self.finite(retracer, &witnesses[0]), shortest)?;
        for witness in &witnesses[1..] {
            found.is_partial = found.counterexamples.len() >= WITNESSES_AFTER_STOP
                && self.options.stop.load(Ordering::Relaxed);
            if found.is_partial {
                break;
            }
            let next = self.confirmed(self.finite(retracer, witness))?;
            found.counterexamples.push(next);
        }
        Ok(found)
    }

    fn first(
        &self,
        goal: Goal,
        first: Result<Counterexample, Shortfall>,
        shortest: bool,
    ) -> Result<Found, Shortfall> {
        let first = self.confirmed(first)?;
        let found = Found {
            shortest: shortest && first.cycle_start.is_none(),
            counterexamples: vec![first],
            is_partial: false,
        };
        self.report(goal, Some(&found));
        Ok(found)
    }

    fn confirmed(
        &self,
        counterexample: Result<Counterexample, Shortfall>,
    ) -> Result<Counterexample, Shortfall> {
        let counterexample = counterexample?;
        match confirm_with_facts(self.subject, self.facts.clone(), &counterexample) {
            Ok(()) => Ok(counterexample),
            Err(misfit) => Err(Shortfall::Internal(format!(
                "a counterexample does not re-execute at {misfit}"
            ))),
        }
    }

    /// The result that the goal's check has if nothing more is done for it.
    fn report(&self, goal: Goal, found: Option<&Found>) {
        let Some((check, time)) = self.job.check_of(goal).zip(self.time) else {
            return;
        };
        let mut result = CheckResult {
            statistics: self.outcome.statistics,
            time,
            symmetry: self.symmetry.groups(),
            is_partial: found.is_none() || self.job.lists_violations,
            ..CheckResult::unsearched(check, Verdict::Incomplete(Shortfall::Stopped))
        };
        if let Some(found) = found {
            result.verdict = Verdict::of_goal(self.subject.model, check, true);
            result.counterexamples.clone_from(&found.counterexamples);
            result.shortest = found.shortest;
        }
        (self.options.progress)(Progress::Result(&result));
    }

    fn finite(
        &self,
        retracer: &mut Retracer,
        witness: &Witness,
    ) -> Result<Counterexample, Shortfall> {
        retracer.restart();
        let mut legs = retracer.follow(&witness.path)?;
        let ending = retracer.finish(witness.goal)?;
        legs.push(ending.last);
        let job = self.job;
        let check = match witness.goal {
            SAFETY_GOAL if let Some(goal) = ending.undecided.iter().next() => job.check_of(goal),
            SAFETY_GOAL if matches!(job.observer, Observer::Claim(_)) => job.check_of(OWN_GOAL),
            SAFETY_GOAL => Some(Check::Safety),
            goal => job.check_of(goal),
        };
        let blank = check.map(|check| self.blank(check, ending.kind));
        let finite = |blank: Counterexample| {
            let [legs] = self.with_real_pids(&blank, [legs])?;
            trail::finite(self.subject, self.facts, blank, &legs)
        };
        (blank.and_then(finite)).ok_or_else(untraceable)
    }

    fn lasso(&self, retracer: &mut Retracer, lasso: &Lasso) -> Result<Counterexample, Shortfall> {
        retracer.restart();
        let (stem, cycle) = (
            retracer.follow(&lasso.stem)?,
            retracer.follow_round(&lasso.cycle)?,
        );
        let blank = self.blank(self.job.goals[0].0, None);
        let [stem, cycle] = self
            .with_real_pids(&blank, [stem, cycle])
            .ok_or_else(untraceable)?;
        trail::lasso(self.subject, self.facts, blank, &stem, &cycle).ok_or_else(untraceable)
    }

    fn with_real_pids<const N: usize>(
        &self,
        found: &Counterexample,
        parts: [Sequence<Leg>; N],
    ) -> Option<[Sequence<Leg>; N]> {
        match self.is_anonymous {
            true => trail::with_removals(self.subject, self.facts, found, parts),
            false => Some(parts),
        }
    }

    fn blank(&self, check: Check, kind: Option<Kind>) -> Counterexample {
        Counterexample {
            check,
            fairness: self.options.fairness,
            kind: kind.unwrap_or_else(|| kind_of(self.subject.model, check)),
            steps: Sequence::default(),
            cycle_start: None,
        }
    }
}
