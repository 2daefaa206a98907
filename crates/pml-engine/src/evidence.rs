//! Works out a confirmed counterexample from each path that a search found.
//!
//! That can take longer than the search, and a limit may end the process meanwhile. So the short
//! ones come first, and each check's first is reported at once.

use crate::job::{Job, kind_of};
use crate::listing::{self, List, Listing};
use crate::retrace::{Ending, Leg, Retracer, untraceable};
use crate::{
    Check, CheckResult, Counterexample, Kind, NEVER_STOP, Options, Progress, Run, Sequence,
    Shortfall, Statistics, Subject, Verdict, observer::Observer, stack::Stack, trail,
    unwind::Unwinder,
};
use pml_layers::symmetry::{Naming, Quotient};
use pml_layers::{OWN_GOAL, SAFETY_GOAL};
use pml_lower::Facts;
use pml_promela::{Promela, confirm_with_facts};
use pml_search::{Lasso, Witness};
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

#[derive(Clone, Copy)]
pub struct Examiner<'e, 'a> {
    pub subject: Subject<'a>,
    pub facts: &'e Arc<Facts<'a>>,
    pub options: &'e Options<'a>,
    pub job: &'e Job,
    /// In the order of their goals.
    pub witnesses: &'e [Witness],
    pub lassos: &'e [Lasso],
    pub statistics: Statistics,
    /// If the search lists the violations of the job's checks.
    pub listing: Option<&'e Listing>,
    pub symmetry: &'e Finding,
    /// Whether a path's length in the search says nothing of its steps.
    pub is_merged: bool,
    pub is_anonymous: bool,
    /// How long the search took. None if its findings are not news.
    pub time: Option<Duration>,
}

impl Examiner<'_, '_> {
    /// What is listed is left out, unless it failed.
    pub fn examine(&self, stack: &Stack, model: &Promela, searched: &dyn DynSystem) -> Evidence {
        let mut groups = Vec::from_iter(
            (self.witnesses.chunk_by(|a, b| a.goal == b.goal)).map(|it| (it[0].goal, it)),
        );
        groups.sort_by_key(|(_, witnesses)| witnesses[0].path.len());
        if !self.lassos.is_empty() && groups.iter().all(|&(goal, _)| goal != OWN_GOAL) {
            groups.push((OWN_GOAL, &[]));
        }
        let mut evidence = Evidence::new();
        if groups.is_empty() {
            return evidence;
        }
        for &(goal, _) in &groups {
            if self.listing.is_none_or(|it| it.is_empty(goal)) {
                self.report(goal, None);
            }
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
            let retracer = &mut Retracer::new(stack, searched, &tracing, traced, unwinder);
            for (goal, witnesses) in groups {
                let found = match self.listing.zip(self.job.check_of(goal)) {
                    Some((listing, check)) => {
                        match self.list(listing, (check, goal), retracer, witnesses) {
                            Ok(()) => continue,
                            Err(shortfall) => {
                                listing.lose_some(goal);
                                Err(shortfall)
                            }
                        }
                    }
                    None => match witnesses.first() {
                        Some(witness) => self.of_witness(retracer, witness),
                        // The shortest lasso of the product need not be the shortest of the model.
                        None => self.first(goal, self.lasso(retracer, &self.lassos[0]), false),
                    },
                };
                evidence.insert(goal, found);
            }
        });
        evidence
    }

    fn is_shortest(&self, &Witness { goal, shortest, .. }: &Witness) -> bool {
        // An observer may hide a shorter way to an assertion.
        let sees_all = goal != SAFETY_GOAL || self.job.check_of(goal) == Some(Check::Safety);
        shortest && sees_all && !self.is_merged
    }

    fn of_witness(&self, retracer: &mut Retracer, witness: &Witness) -> Result<Found, Shortfall> {
        retracer.restart();
        let legs = retracer.follow(&witness.path)?;
        let ending = retracer.finish(witness.goal, 1)?.remove(0);
        let first = self.finite(witness.goal, legs, ending);
        self.first(witness.goal, first, self.is_shortest(witness))
    }

    /// Adds the violations that are new to the check's list.
    fn list(
        &self,
        listing: &Listing,
        (check, goal): (Check, Goal),
        retracer: &mut Retracer,
        witnesses: &[Witness],
    ) -> Result<(), Shortfall> {
        let mut lists = listing.lists();
        let list = lists.entry(goal).or_default();
        let run = Run::with_facts(self.subject, self.facts.clone(), check, &NEVER_STOP);
        let mut run = run.map_err(|_| untraceable())?.without_narration();
        let start = run.snapshot();
        let admits =
            |list: &mut List| listing.admits(list, self.options.stop.load(Ordering::Relaxed));
        let mut enter = |list: &mut List, found: Counterexample| {
            run.restore(&start);
            let identity = listing::identity(&mut run, &found).ok_or_else(untraceable)?;
            if list.identities.contains(&identity) {
                return Ok(());
            }
            let counterexample = match list.counterexamples.len() {
                0 => self
                    .first(goal, Ok(found), false)?
                    .counterexamples
                    .remove(0),
                _ => self.confirmed(Ok(found))?,
            };
            (self.options.progress)(Progress::Violation {
                number: list.counterexamples.len() + 1,
                counterexample: &counterexample,
            });
            list.identities.insert(identity);
            list.counterexamples.push(counterexample);
            Ok::<_, Shortfall>(())
        };
        for witness in witnesses {
            if !list.followed.contains(&witness.path) && admits(list) {
                if list.counterexamples.is_empty() {
                    list.first = Some((witness.path.clone(), false));
                }
                retracer.restart();
                let legs = retracer.follow(&witness.path)?;
                for ending in retracer.finish(goal, listing.room)? {
                    if admits(list) {
                        enter(list, self.finite(goal, legs.clone(), ending)?)?;
                    }
                }
                list.followed.insert(witness.path.clone());
            }
            if let Some((_, shortest)) = list.first.as_mut().filter(|it| it.0 == witness.path) {
                *shortest |=
                    self.is_shortest(witness) && list.counterexamples[0].cycle_start.is_none();
            }
        }
        for lasso in self.lassos.iter().filter(|_| goal == OWN_GOAL) {
            if admits(list) {
                enter(list, self.lasso(retracer, lasso)?)?;
            }
        }
        Ok(())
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
            statistics: self.statistics,
            time,
            symmetry: self.symmetry.groups(),
            is_partial: found.is_none() || self.job.listing.is_some(),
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
        goal: Goal,
        mut legs: Sequence<Leg>,
        ending: Ending,
    ) -> Result<Counterexample, Shortfall> {
        legs.push(ending.last);
        let job = self.job;
        let check = match goal {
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
