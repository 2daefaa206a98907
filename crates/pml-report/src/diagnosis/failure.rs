//! Failed assertions, run-time errors, and never claims that are matched.

use super::parts::{Fact, placed, quote};
use super::syntax::{arguments, subexpressions};
use super::{Diagnosis, History, Note};
use crate::view::{Actor, Wording, join_words};
use pml_engine::{Effects, Fault, Move, Pid, Problem, Run, Snapshot};
use pml_model::{Action, BinaryOp, Expr, ExprKind, Model, Place, Role, TransitionId};

impl History {
    /// Takes `run` from `before` to the moment of the first fault in `chosen`, and
    /// records what the move did up to there.
    pub fn approach_failure(
        &mut self,
        model: &Model,
        run: &mut Run,
        before: &Snapshot,
        (step, chosen, effects): (usize, Move, &Effects),
    ) {
        run.restore(before);
        if let Some(moment) = run.before_failure(chosen) {
            run.restore(&moment);
        }
        let (writes, messages) = effects.before_fault;
        let done = Effects {
            writes: effects.writes[..writes].to_vec(),
            messages: effects.messages[..messages].to_vec(),
            ..Effects::default()
        };
        self.record(model, step, chosen, &done);
    }
}

impl Note {
    /// There is no state yet to take values from.
    pub(crate) fn failed_start(wording: &Wording, fault: Fault) -> Self {
        let (code, place) = (
            quote(&wording.model.text(fault.span)),
            wording.place(fault.span),
        );
        let text = format!(
            "The model cannot start, since {code} at {place} fails: {}",
            fault.problem
        );
        Self { depth: 0, text }
    }
}

impl Diagnosis<'_, '_> {
    pub fn explain_fault(&mut self, fault: Fault) {
        let model = self.wording.model;
        let span = fault.transition.map_or(fault.span, |id| model[id].span);
        let place = self.wording.place(span) + &self.wording.caller(span);
        let code = match fault.transition {
            Some(id) => quote(self.wording.statement(id)),
            None => quote(&model.text(fault.span)),
        };
        let who = fault
            .pid
            .zip(fault.transition)
            .map(|(pid, id)| self.wording.process(Actor::new(model, pid, id)));
        let action = fault.transition.map(|id| &model[id].action);
        match (who, action) {
            (Some(who), Some(Action::Assert(condition))) if fault.problem == Problem::Assertion => {
                self.note(0, format!("{who} fails {code} at {place}"));
                return self.explain_false(1, condition, fault.pid);
            }
            (Some(who), _) => self.note(
                0,
                format!("{who} executes {code} at {place}: {}", fault.problem),
            ),
            (None, _) => self.note(0, format!("{code} at {place} fails: {}", fault.problem)),
        }
        match fault.problem {
            // Inside a `d_step`, the trace may have moved on since the state that the run is in.
            Problem::TraceChoice
                if self
                    .run
                    .moves()
                    .iter()
                    .all(|it| Some(it.transition) != fault.transition) => {}
            Problem::Trace | Problem::TraceChoice | Problem::Notrace => {
                self.point_at_trace(fault.problem)
            }
            Problem::Nondeterminism => self.explain_rival_options(fault),
            Problem::UnsetChannel
                if let Some(channel) = action.and_then(Action::channel)
                    && channel.span == fault.span =>
            {
                self.explain_unset_channel(channel, fault.pid)
            }
            _ => self.explain_operands(action.map(arguments).unwrap_or_default(), fault.pid),
        }
    }

    /// For an expression of a property, which cannot be evaluated.
    pub fn explain_property_fault<'e>(&mut self, expressions: impl Iterator<Item = &'e Expr>) {
        for expression in expressions {
            if let Err(fault) = self.run.evaluate(expression, None) {
                self.explain_fault(fault);
                return self.explain_operands(vec![expression], None);
            }
        }
    }

    /// `moves` are the claim's last ones, and the run is in the state that they saw.
    pub fn explain_claim_end(&mut self, moves: &[TransitionId]) {
        let model = self.wording.model;
        let Some(&last) = moves.last() else {
            return self.note(0, "The claim is at its end from the start.");
        };
        let (code, place) = (
            quote(self.wording.statement(last)),
            self.wording.place(model[last].span),
        );
        match &model[last].action {
            Action::Assert(condition) if self.truth(condition, None) == Some(false) => {
                self.note(0, format!("The claim fails {code} at {place}"));
                self.explain_false(1, condition, None);
            }
            _ => {
                self.note(
                    0,
                    format!("The claim reaches its end through {code} at {place}"),
                );
                let conditions = moves.iter().flat_map(|&id| arguments(&model[id].action));
                self.explain_operands(conditions.collect(), None);
            }
        }
    }

    fn explain_operands(&mut self, expressions: Vec<&Expr>, pid: Option<Pid>) {
        let mut facts: Vec<Fact> = Vec::new();
        for expression in expressions {
            for part in subexpressions(expression) {
                if let ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) =
                    &part.kind
                {
                    facts.extend(self.computed_value(divisor, pid));
                }
            }
            facts.extend(self.deciding_facts(expression, pid));
        }
        self.state_facts(1, facts, pid);
    }

    /// The run is in the state in which a `D_proctype` has a choice.
    fn explain_rival_options(&mut self, fault: Fault) {
        let (wording, model) = (self.wording, self.wording.model);
        let moves = self.run.moves().into_iter();
        let offered = moves.flat_map(|chosen| Actor::in_move(model, chosen));
        let mut options: Vec<_> = offered
            .filter(|(actor, _)| Some(actor.pid) == fault.pid)
            .map(|(_, id)| id)
            .collect();
        options.dedup();
        if options.len() > 1 {
            let placed = options.iter().map(|&id| placed(wording, id));
            self.note(
                1,
                format!("{} are executable at once", join_words(placed, "and")),
            );
        }
        let read = options
            .into_iter()
            .chain(fault.transition)
            .flat_map(|id| arguments(&model[id].action));
        self.explain_operands(read.collect(), fault.pid);
    }

    /// The message has no bearing on this error.
    fn explain_unset_channel(&mut self, channel: &Place, pid: Option<Pid>) {
        let mut facts = Vec::from_iter(self.channel_fact(channel, pid));
        for index in &channel.indices {
            facts.extend(self.deciding_facts(index, pid));
        }
        self.state_facts(1, facts, pid);
    }

    fn point_at_trace(&mut self, problem: Problem) {
        let (wording, model) = (self.wording, self.wording.model);
        for at in self.run.trace_locations().collect::<Vec<_>>() {
            let trace = &model[model[at].owner];
            let allowed = model[at]
                .transitions()
                .map(|id| quote(wording.statement(id)));
            let (start, place) = (
                wording.place(trace.span),
                wording.place(wording.standing(at)),
            );
            let text = match (problem, trace.role) {
                (Problem::Notrace, Role::Notrace) => format!("that assertion starts at {start}"),
                (Problem::Trace, Role::Trace) if at == trace.exit => {
                    format!("the trace that starts at {start} has ended, and allows no more events")
                }
                (Problem::Trace, Role::Trace) => {
                    format!(
                        "the trace is at {place}, and expects {}",
                        join_words(allowed, "or")
                    )
                }
                (Problem::TraceChoice, _) if model[at].choices.len() > 1 => format!(
                    "the trace is at {place}, with the options {}; each event may match only one",
                    join_words(allowed, "and")
                ),
                _ => continue,
            };
            self.note(1, text);
        }
    }
}
