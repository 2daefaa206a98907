//! The ways in which a check could hold vacuously, each as a hypothesis that any engine can decide.
//!
//! After Beer, Ben-David, Eisner and Rodeh, "Efficient detection of vacuity in temporal model
//! checking" (2001), but only for antecedent failure: a premise that is merely unneeded is no fault.

use super::premises::{self, Premise};
use super::reads::{
    any, binary, distinct_parts, is_about_system, is_inside_atomic, is_written_inside_atomic,
};
use crate::job::as_expression;
use crate::{Check, Fairness, Run};
use pml_ltl::Formula;
use pml_model::{BinaryOp, ChannelQuery, Expr, ExprKind, Model, Question, Remote};
use pml_source::{Diagnostic, Span};

const VACUOUS: &str = "vacuous";
const REMOTE_REFERENCE: &str = "remote-reference";
const SHOWN_VARIABLES: usize = 4;

/// A warning that is due if its hypothesis is proved.
pub struct Suspicion {
    pub rule: Rule,
    pub hypothesis: Hypothesis,
    pub warning: Diagnostic,
    /// A closer account of the same slip, which is worth deciding only if this one is proved.
    pub sharper: Option<Box<Suspicion>>,
}

/// From the most telling to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    NobodyThere,
    FalsePremise,
    NothingChanges,
}

pub enum Hypothesis {
    /// The initial state proves it.
    Evident,
    /// True in no reachable state. It reads only what the check does, so the check's own search can
    /// watch for it with no change to its reduction.
    Never(Expr),
    /// The same, but to watch for it would weaken the check's reduction.
    NeverApart(Expr),
    /// This formula, over these propositions, holds under the check's fairness.
    Holds(Formula, Vec<Expr>),
}

impl Suspicion {
    fn new(rule: Rule, hypothesis: Hypothesis, warning: Diagnostic) -> Self {
        Self {
            rule,
            hypothesis,
            warning,
            sharper: None,
        }
    }
}

/// Finds the suspicions about one check that the initial state does not dispel.
pub struct Suspicions<'r, 'a> {
    pub model: &'a Model,
    pub check: Check,
    pub fairness: Fairness,
    pub start: &'r mut Run<'a>,
}

impl Suspicions<'_, '_> {
    pub fn list(mut self) -> Vec<Suspicion> {
        let model = self.model;
        let (read, premises, span) = match self.check {
            Check::Property(id) => match &model[id].question {
                Question::Ltl {
                    formula,
                    propositions,
                } => (
                    propositions.iter().collect(),
                    premises::of_formula(formula, propositions),
                    model[id].span,
                ),
                Question::Invariant(condition) => {
                    let premises = premises::of_condition(condition).into_iter();
                    (
                        vec![condition],
                        premises.map(|it| (it, false)).collect(),
                        model[id].span,
                    )
                }
                Question::Reach(goal) => return self.nobody_there(&[goal]),
            },
            Check::Never(claim) => {
                let mut read = Vec::new();
                for id in model[claim].transition_ids() {
                    model[id]
                        .action
                        .for_each_operand(&mut |operand| read.push(operand));
                }
                (read, Vec::new(), model[claim].span)
            }
            _ => return Vec::new(),
        };
        let mut all = self.nobody_there(&read);
        for (premise, is_initial) in premises {
            all.extend(self.false_premise(premise, is_initial, span));
        }
        all.extend(self.nothing_changes(&read, span));
        all
    }

    fn name(&self) -> &str {
        self.check.name(self.model)
    }

    fn is_false_at_start(&mut self, condition: &Expr) -> bool {
        self.start.evaluate(condition, None) == Ok(0)
    }

    /// Each label and process that is named.
    fn nobody_there(&mut self, read: &[&Expr]) -> Vec<Suspicion> {
        let model = self.model;
        let named = distinct_parts(model, read).into_iter();
        let suspect = |part: &Expr| match &part.kind {
            _ if !is_about_system(model, part) => None,
            ExprKind::At(remote, locations) if self.is_false_at_start(part) => {
                let message = format!("`{}` is true in no state", model.show(part));
                let mut warning = Diagnostic::warning(VACUOUS, message).at(part.span);
                if !locations.is_empty() && locations.iter().all(|&at| is_inside_atomic(model, at))
                {
                    warning = warning.help(
                        "the label is inside an atomic sequence, where no property sees a process \
                        unless it blocks",
                    );
                }
                Some(Suspicion {
                    sharper: self.no_such_process(remote, part.span).map(Box::new),
                    ..Suspicion::new(Rule::NobodyThere, Hypothesis::Never(part.clone()), warning)
                })
            }
            ExprKind::RemoteRead(remote, _) => self.no_such_process(remote, part.span),
            _ => None,
        };
        named.filter_map(suspect).collect()
    }

    fn no_such_process(&mut self, remote: &Remote, span: Span) -> Option<Suspicion> {
        let proctype = &self.model[remote.proctype];
        let kind = ExprKind::At(remote.clone(), proctype.location_ids().collect());
        let exists = Expr { kind, span };
        let name = &proctype.name;
        let warning = match &remote.pid {
            None => Diagnostic::warning(
                REMOTE_REFERENCE,
                format!("no state has a process of `{name}`"),
            ),
            Some(pid) => {
                let message = format!("process {} is never a `{name}`", self.model.show(pid));
                Diagnostic::warning(REMOTE_REFERENCE, message)
                    .help("the number is a pid, and pids count all processes from 0")
            }
        };
        self.is_false_at_start(&exists).then(|| {
            let hypothesis = Hypothesis::NeverApart(exists);
            Suspicion::new(Rule::NobodyThere, hypothesis, warning.at(span))
        })
    }

    fn false_premise(
        &mut self,
        premise: Premise,
        is_initial: bool,
        whole: Span,
    ) -> Option<Suspicion> {
        let condition = match premise {
            Premise::Condition(condition) => condition.clone(),
            Premise::Formula(premise, propositions) => {
                match as_expression(premise, propositions, whole) {
                    Some(condition) => condition,
                    None => {
                        return Some(self.no_run_satisfies(
                            premise,
                            propositions,
                            is_initial,
                            whole,
                        ));
                    }
                }
            }
        };
        if !self.is_false_at_start(&condition) {
            return None;
        }
        let (text, span) = (self.model.show(&condition), condition.span);
        let (hypothesis, warning) = if is_initial {
            let warning = self.about_premise(&text, "is false in the initial state");
            let help =
                "only that state is asked about; to ask about every state, write `[] (... -> ...)`";
            (Hypothesis::Evident, warning.help(help))
        } else {
            (
                Hypothesis::Never(condition),
                self.about_premise(&text, "is never true"),
            )
        };
        Some(Suspicion::new(
            Rule::FalsePremise,
            hypothesis,
            warning.at(span),
        ))
    }

    fn no_run_satisfies(
        &self,
        premise: &Formula,
        propositions: &[Expr],
        is_initial: bool,
        whole: Span,
    ) -> Suspicion {
        let text = premise.show(&|number| self.model.show(&propositions[number]));
        let mut warning = self.about_premise(
            &text,
            match self.fairness {
                Fairness::None if self.model.fair_to.is_empty() => "is true of no run",
                _ => "is true of no fair run",
            },
        );
        if is_initial && matches!(premise, Formula::Always(inner) if inner.is_temporal_free()) {
            warning = warning.help(
                "`[] p -> q` means `([] p) -> q`; to ask about each `p`, write `[] (p -> q)`",
            );
        }
        let formula = match is_initial {
            true => premise.negated(),
            false => Formula::Always(premise.negated().into()),
        };
        let hypothesis = Hypothesis::Holds(formula, propositions.to_vec());
        Suspicion::new(Rule::FalsePremise, hypothesis, warning.at(whole))
    }

    fn about_premise(&self, premise: &str, failing: &str) -> Diagnostic {
        let message = format!(
            "`{}` holds, but its premise `{premise}` {failing}",
            self.name()
        );
        Diagnostic::warning(VACUOUS, message)
    }

    /// None if the check reads something that has no one value to compare.
    fn nothing_changes(&mut self, read: &[&Expr], span: Span) -> Option<Suspicion> {
        let model = self.model;
        let (mut changes, mut facts) = (Vec::new(), Vec::new());
        for part in distinct_parts(model, read) {
            let variable = match &part.kind {
                _ if !is_about_system(model, part) => return None,
                ExprKind::Read(_)
                | ExprKind::RemoteRead(..)
                | ExprKind::At(..)
                | ExprKind::ProcessCount
                | ExprKind::Last => part.clone(),
                ExprKind::Channel(_, channel)
                | ExprKind::Poll(pml_model::Receive { channel, .. }) => Expr {
                    kind: ExprKind::Channel(ChannelQuery::Len, channel.clone()),
                    span: part.span,
                },
                _ => return None,
            };
            let value = self.start.evaluate(&variable, None).ok()?;
            // Only the contents of an empty channel follow from its length.
            if matches!(part.kind, ExprKind::Poll(_)) && value != 0 {
                return None;
            }
            facts.push(format!("`{}` is {value}", model.show(&variable)));
            let value = Expr {
                kind: ExprKind::Number(value),
                span,
            };
            changes.push(binary(BinaryOp::NotEqual, variable, value));
        }
        let (hypothesis, why) = match (any(&changes), self.check) {
            // A claim may only count steps.
            (None, Check::Never(_)) => return None,
            (None, _) => (Hypothesis::Evident, "it reads no variable".to_owned()),
            (Some(change), _) => {
                let more = if facts.len() > SHOWN_VARIABLES {
                    ", ..."
                } else {
                    ""
                };
                facts.truncate(SHOWN_VARIABLES);
                let why = format!(
                    "nothing that it reads ever changes: {}{more}",
                    facts.join(", ")
                );
                (Hypothesis::Never(change), why)
            }
        };
        let mut warning =
            Diagnostic::warning(VACUOUS, format!("`{}` holds, but {why}", self.name())).at(span);
        if is_written_inside_atomic(model, read) {
            warning = warning
                .help("no property sees a value that an atomic sequence sets and takes back");
        }
        Some(Suspicion::new(Rule::NothingChanges, hypothesis, warning))
    }
}
