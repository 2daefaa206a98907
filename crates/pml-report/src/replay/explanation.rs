//! One pass over a counterexample, which diagnoses it and leaves checkpoints behind.

use super::Cursor;
use crate::diagnosis::{
    Diagnosis, Divergence, History, Note, Proposition, Scheduling, statement_use,
};
use crate::qualifiers::for_values;
use crate::view::{Wording, after, count};
use pml_engine::{
    Check, Counterexample, Effects, Fault, Kind, Misfit, NEVER_STOP, Problem, Run, Snapshot, Step,
    Subject,
};
use pml_ltl::Formula;
use pml_model::{Action, Expr, ExprKind, Model, Part, Question, UnaryOp, Watch};
use pml_source::Span;

/// Seeking costs at most this share of a replay, and this many states are kept.
const CHECKPOINTS: usize = 256;

/// A counterexample, re-executed and diagnosed. Every form of output is made from one.
pub struct Explanation<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) counterexample: &'a Counterexample,
    pub(crate) wording: Wording<'a>,
    /// Of a quantified property, the one that the run is about.
    part: Option<&'a Part>,
    pub(crate) propositions: Vec<Proposition<'a>>,
    pub(crate) notes: Vec<Note>,
    /// What fails, or where the first process of a deadlock waits.
    pub(crate) culprit: Option<Span>,
    shortest: bool,
    /// The states after 0, `spacing`, twice `spacing`... steps.
    checkpoints: Vec<Snapshot>,
    spacing: usize,
}

/// What the pass learns besides the propositions' changes.
#[derive(Default)]
struct RunRecord {
    history: History,
    scheduling: Scheduling,
    /// Of the first endless step.
    divergence: Option<Divergence>,
    /// The fault that the counterexample is about.
    fault: Option<Fault>,
    /// Kept only for a monitor.
    printed: Vec<String>,
}

impl<'a> Explanation<'a> {
    /// `shortest` says that no counterexample has fewer steps.
    pub fn new(
        subject: Subject<'a>,
        counterexample: &'a Counterexample,
        shortest: bool,
    ) -> Result<Self, Misfit> {
        let mut explanation = Self {
            subject,
            counterexample,
            wording: Wording::new(subject.model),
            part: pml_engine::part_shown(subject, counterexample),
            propositions: Vec::new(),
            notes: Vec::new(),
            culprit: None,
            shortest,
            checkpoints: Vec::new(),
            spacing: counterexample.steps.len() / CHECKPOINTS + 1,
        };
        explanation.notes = match explanation.start() {
            Ok(mut run) => {
                let observations = explanation.follow(&mut run)?;
                explanation.culprit = explanation.find_culprit(&run, &observations);
                explanation.diagnose(&mut run, &observations)
            }
            Err(fault) => {
                explanation.culprit = Some(fault.span);
                vec![Note::failed_start(&explanation.wording, fault)]
            }
        };
        Ok(explanation)
    }

    /// Each form of the trace then shows the values of these.
    pub fn watching(mut self, watches: &'a [Watch]) -> Self {
        self.wording.watches = watches;
        self
    }

    pub(crate) fn len(&self) -> usize {
        self.counterexample.steps.len()
    }

    pub(crate) fn check_name(&self) -> &str {
        match self.counterexample.kind {
            Kind::Run => "run",
            _ => self.counterexample.check.name(self.subject.model),
        }
    }

    /// Such as "deadlock after 2 steps".
    pub(crate) fn headline(&self) -> String {
        let shortest = if self.shortest && self.len() > 1 {
            " (no trace is shorter)"
        } else {
            ""
        };
        format!(
            "{}{}{shortest}",
            summary(self.counterexample),
            for_values(self.part)
        )
    }

    /// The property that was checked, or the part of it that the run is about.
    fn asked(&self) -> Option<&'a Question> {
        let Check::Property(id) = self.counterexample.check else {
            return None;
        };
        Some(
            self.part
                .map_or(&self.subject.model[id].question, |it| &it.question),
        )
    }

    /// The formula or expression that was checked, as written.
    pub(crate) fn question(&self) -> Option<String> {
        let Check::Property(id) = self.counterexample.check else {
            return None;
        };
        let model = self.subject.model;
        Some(model.text(model[id].span))
    }

    /// Whether the run shows nothing wrong.
    pub(crate) fn is_witness(&self) -> bool {
        matches!(self.counterexample.kind, Kind::Reached | Kind::Run)
    }

    /// The propositions that a step changes, with their new values.
    pub(crate) fn changed_by(&self, step: usize) -> Vec<(String, bool)> {
        let all = self.propositions.iter();
        let changed = all.filter(|each| each.changes.binary_search(&step).is_ok());
        (changed.map(|each| (each.text.clone(), each.after(step)))).collect()
    }

    pub(crate) fn cursor(&self) -> Cursor<'_, 'a> {
        Cursor::new(self, self.start().ok())
    }

    pub(super) fn checkpoint_before(&self, position: usize) -> (usize, &Snapshot) {
        let index = (position / self.spacing).min(self.checkpoints.len() - 1);
        (index * self.spacing, &self.checkpoints[index])
    }

    /// A confirmed counterexample needs no stopping: each of its steps is known to end.
    fn start(&self) -> Result<Run<'a>, Fault> {
        Run::start(self.subject, self.counterexample.check, &NEVER_STOP)
    }

    /// Leaves `run` in the state that the diagnosis is about.
    fn follow(&mut self, run: &mut Run<'a>) -> Result<RunRecord, Misfit> {
        let (model, counterexample) = (self.subject.model, self.counterexample);
        let holds = |run: &mut Run<'a>, expression| {
            run.evaluate_often(expression).is_ok_and(|value| value != 0)
        };
        for (expression, text) in watched(model, counterexample.check, self.asked()) {
            let initially = holds(run, expression);
            self.propositions.push(Proposition {
                expression,
                text,
                initially,
                changes: Vec::new(),
            });
        }
        self.checkpoints.push(run.snapshot());

        let mut seen = RunRecord::default();
        for (taken, step) in counterexample.steps.iter().enumerate() {
            let number = taken + 1;
            if taken > 0 && taken % self.spacing == 0 {
                self.checkpoints.push(run.snapshot());
            }
            if counterexample
                .cycle_start
                .is_some_and(|start| taken >= start)
            {
                seen.scheduling
                    .observe(model, run, taken, &seen.history, step);
            }
            let before = (number == self.len()).then(|| run.snapshot());
            let misfit = |reason| Misfit {
                step: number,
                reason,
            };
            if step.endless && seen.divergence.is_none() {
                seen.divergence = Some(Divergence::new(model, run, number, step).map_err(misfit)?);
            }
            let effects = run.take_step(step).map_err(misfit)?;
            for proposition in &mut self.propositions {
                if holds(run, proposition.expression) != proposition.after(taken) {
                    proposition.changes.push(number);
                }
            }
            if counterexample.kind == Kind::Monitor {
                let printed = effects.iter().flat_map(|effects| &effects.printed);
                seen.printed.push(printed.map(String::as_str).collect());
            }
            match before {
                Some(before) => self.follow_last(run, &before, step, &effects, &mut seen),
                None => seen.record(model, number, step, &effects),
            }
        }
        if let Some(divergence) = &seen.divergence {
            seen.scheduling = Scheduling::diverged(model, run, divergence);
        } else if counterexample.cycle_start == Some(self.len()) {
            seen.scheduling
                .observe(model, run, self.len(), &seen.history, &Step::default());
        }
        Ok(seen)
    }

    /// The last step may go on past the violation, so `run` is taken back to it.
    fn follow_last(
        &self,
        run: &mut Run,
        before: &Snapshot,
        step: &Step,
        effects: &[Effects],
        seen: &mut RunRecord,
    ) {
        let (model, kind) = (self.subject.model, self.counterexample.kind);
        let mut faults = effects
            .iter()
            .enumerate()
            .flat_map(|(at, effects)| effects.faults.iter().map(move |&fault| (at, fault)));
        let found = faults.find(|(_, fault)| kind_of(fault.problem) == kind);
        seen.fault = found.map(|(_, fault)| fault);
        match found {
            Some((at, fault))
                if matches!(
                    fault.problem,
                    Problem::Assertion | Problem::TraceChoice | Problem::Nondeterminism
                ) =>
            {
                run.restore(before);
                for &chosen in &step.moves[..at] {
                    run.take(chosen);
                }
                seen.record(model, self.len(), step, &effects[..at]);
                // At the fault itself, a trace has taken one of its options already.
                if fault.problem == Problem::TraceChoice {
                    return;
                }
                let failing = (self.len(), step.moves[at], &effects[at]);
                let before = run.snapshot();
                seen.history.approach_failure(model, run, &before, failing);
            }
            _ if kind == Kind::Never && self.counterexample.cycle_start.is_none() => {
                run.restore(before)
            }
            _ => seen.record(model, self.len(), step, effects),
        }
    }

    fn find_culprit(&self, run: &Run, seen: &RunRecord) -> Option<Span> {
        let model = self.subject.model;
        if let Some(fault) = seen.fault {
            return Some(fault.transition.map_or(fault.span, |id| model[id].span));
        }
        let is_stuck = self.counterexample.kind == Kind::Deadlock && seen.divergence.is_none();
        let mut locations = run.processes().into_iter().map(|process| process.location);
        let waiting = locations.find(|&at| is_stuck && !model[at].end)?;
        Some(self.wording.standing(waiting))
    }

    /// The formula that was checked, and its propositions by number.
    fn formula(&self) -> Option<(&'a Formula, Vec<&Proposition<'a>>)> {
        let model = self.subject.model;
        let Question::Ltl {
            formula,
            propositions,
        } = self.asked()?
        else {
            return None;
        };
        let followed = propositions.iter().map(|expression| {
            let text = model.show(expression);
            self.propositions.iter().find(|it| it.text == text)
        });
        Some((formula, followed.collect::<Option<_>>()?))
    }

    fn diagnose(&self, run: &mut Run<'a>, seen: &RunRecord) -> Vec<Note> {
        let counterexample = self.counterexample;
        let mut diagnosis = Diagnosis::new(&self.wording, run, &seen.history);
        let asked = match self.asked() {
            Some(Question::Invariant(condition) | Question::Reach(condition)) => Some(condition),
            _ => None,
        };
        // What an endless step changes, it changes only the first time.
        let settled = seen.divergence.as_ref().map_or(0, |it| it.step);
        let cycle_start = counterexample.cycle_start.map(|start| start.max(settled));
        if counterexample.kind == Kind::Ltl
            && let Some((formula, propositions)) = self.formula()
        {
            diagnosis.explain_obligation(formula, propositions, self.len(), cycle_start);
        }
        if let Some(start) = counterexample.cycle_start {
            diagnosis.explain_courses(&self.propositions, start.max(settled));
            let claim = counterexample
                .steps
                .iter()
                .skip(start)
                .flat_map(|step| &step.claim);
            match counterexample.kind {
                Kind::Acceptance => diagnosis.explain_acceptance(&seen.scheduling),
                Kind::NonProgress => diagnosis.explain_lack_of_progress(),
                _ => diagnosis.explain_claim_cycle(claim.copied()),
            }
            match &seen.divergence {
                Some(divergence) => diagnosis.explain_divergence(divergence),
                None => diagnosis.explain_scheduling(&seen.scheduling, || {
                    statement_use(self.subject, counterexample)
                }),
            }
            return diagnosis.finish();
        }
        match (counterexample.kind, seen.fault, asked) {
            (Kind::Monitor, fault, _) if let Some(monitor) = self.subject.monitor => {
                diagnosis.explain_monitor(monitor.specification(), &seen.printed, fault)
            }
            (_, Some(fault), _) => diagnosis.explain_fault(fault),
            (Kind::Deadlock, ..) if let Some(divergence) = &seen.divergence => {
                diagnosis.explain_trap(divergence)
            }
            (Kind::Deadlock, ..) => diagnosis.explain_deadlock(),
            (Kind::Invariant | Kind::Reached, _, Some(condition)) => {
                diagnosis.explain_condition(condition, "")
            }
            (Kind::Never, ..) => {
                let last = counterexample.steps.last();
                diagnosis.explain_claim_end(last.map_or(&[], |step| &step.claim));
            }
            (Kind::RuntimeError, ..) => {
                let watched = self.propositions.iter().map(|each| each.expression);
                diagnosis.explain_property_fault(watched.chain(asked));
            }
            _ => diagnosis.explain_last_values(&self.propositions),
        }
        diagnosis.finish()
    }
}

impl RunRecord {
    fn record(&mut self, model: &Model, number: usize, step: &Step, effects: &[Effects]) {
        for (&chosen, effects) in step.moves.iter().zip(effects) {
            self.history.record(model, number, chosen, effects);
        }
    }
}

pub(crate) fn kind_of(problem: Problem) -> Kind {
    match problem {
        Problem::Assertion => Kind::Assertion,
        Problem::Trace | Problem::TraceChoice | Problem::Notrace => Kind::Trace,
        Problem::Monitor => Kind::Monitor,
        _ => Kind::RuntimeError,
    }
}

/// What happens and how soon, in a few words.
pub(crate) fn summary(counterexample: &Counterexample) -> String {
    let steps = &counterexample.steps;
    if let Some(start) = counterexample.cycle_start {
        let cycle = match counterexample.kind {
            Kind::Acceptance => "an acceptance cycle",
            Kind::NonProgress => "a non-progress cycle",
            _ => "a cycle",
        };
        return match steps.iter().skip(start).any(|step| !step.moves.is_empty()) {
            true => format!(
                "{cycle} of {} {}",
                count(steps.len() - start, "step"),
                after(start)
            ),
            false => format!("a run that stops {}", after(start)),
        };
    }
    let what = match counterexample.kind {
        Kind::Assertion => "an assertion fails",
        Kind::Deadlock => "deadlock",
        Kind::RuntimeError => "a run-time error",
        Kind::Invariant | Kind::Ltl | Kind::Acceptance | Kind::NonProgress => "false",
        Kind::Reached => "reached",
        Kind::Never => "the claim is matched",
        Kind::Trace => "a trace assertion fails",
        Kind::Monitor => "the specification is broken",
        Kind::Run => return count(steps.len(), "step"),
    };
    match counterexample.kind {
        Kind::Deadlock if steps.last().is_some_and(|step| step.endless) => {
            format!("{what} in step {}, which never ends", steps.len())
        }
        Kind::Assertion | Kind::RuntimeError | Kind::Trace if !steps.is_empty() => {
            format!("{what} in step {}", steps.len())
        }
        _ => format!("{what} {}", after(steps.len())),
    }
}

/// The propositions of a formula, or the conditions of a claim, each with its text.
fn watched<'a>(
    model: &'a Model,
    check: Check,
    asked: Option<&'a Question>,
) -> Vec<(&'a Expr, String)> {
    let mut expressions: Vec<&Expr> = Vec::new();
    match check {
        Check::Property(_) if let Some(Question::Ltl { propositions, .. }) = asked => {
            expressions.extend(propositions)
        }
        Check::Never(id) => {
            let actions = model[id].transition_ids().map(|id| &model[id].action);
            let mut pending: Vec<&Expr> = actions
                .filter_map(|action| match action {
                    Action::Condition(condition) => Some(condition),
                    _ => None,
                })
                .collect();
            pending.reverse();
            while let Some(next) = pending.pop() {
                use pml_model::BinaryOp::{And, Or};
                match &next.kind {
                    ExprKind::Unary(UnaryOp::Not, operand) => pending.push(operand),
                    ExprKind::Binary(And | Or, left, right) => pending.extend([&**right, left]),
                    ExprKind::Number(_) => {}
                    _ => expressions.push(next),
                }
            }
        }
        _ => {}
    }
    let mut seen = rustc_hash::FxHashSet::default();
    let named = expressions
        .into_iter()
        .map(|expression| (expression, model.show(expression)));
    named
        .filter(|(_, text)| seen.insert(text.clone()))
        .collect()
}
