//! Where a label that is observed may stand.

use super::Resolver;
use crate::Role;
use crate::flow::{ControlFlowGraph, NodeId, is_special};
use pml_source::{Diagnostic, closest};
use pml_syntax::ast::{BlockKind, Name};

/// A sequence whose first statement is offered from outside, so that no process waits at it.
#[derive(Clone, Copy)]
pub(super) enum Enclosure {
    Block(BlockKind),
    Inline,
    /// What stands before `unless`.
    Guarded,
    Escape,
}

impl Enclosure {
    fn name(self) -> &'static str {
        match self {
            Self::Block(BlockKind::Plain) => "a block",
            Self::Block(BlockKind::Atomic) => "an `atomic`",
            Self::Block(BlockKind::DStep) => "a `d_step`",
            Self::Inline => "an inline",
            Self::Guarded => "the left side of an `unless`",
            Self::Escape => "an escape",
        }
    }

    fn advice(self, label: &str) -> String {
        let before = |form| {
            format!(
                "write `{label}: {form}`; if that opens an option, put the label before the `if` or `do`"
            )
        };
        match self {
            Self::Block(BlockKind::Plain) => before("{ ... }"),
            Self::Block(BlockKind::Atomic) => before("atomic { ... }"),
            Self::Block(BlockKind::DStep) => before("d_step { ... }"),
            Self::Guarded => before("{ ... } unless { ... }"),
            Self::Inline => "put the label before the call, or before the `if` or `do` whose option the call opens".into(),
            Self::Escape => format!("put the label after the escape's condition, as in `unless {{ condition -> {label}: ... }}`"),
        }
    }
}

impl Resolver<'_> {
    /// A label that means something where a process stands at it.
    pub(super) fn is_observed(&self, label: Name) -> bool {
        is_special(self.text(label))
            || self
                .body
                .name
                .is_some_and(|proctype| self.reader.is_watched(proctype, label.symbol))
    }

    pub(super) fn is_owed_fairness(&self, label: Name) -> bool {
        self.current
            .is_some_and(|id| self.model[id].role == Role::Process)
            && (self.model.fair_to.iter()).any(|it| it.label == self.text(label))
    }

    pub(super) fn check_fair_labels(&mut self, cfgs: &[ControlFlowGraph]) {
        if self.has_errors() {
            return;
        }
        let processes =
            (self.model.proctypes.iter().zip(cfgs)).filter(|(it, _)| it.role == Role::Process);
        let labels = processes.flat_map(|(_, cfg)| cfg.labels.iter().map(|it| &*it.text));
        for asked in self.model.fair_to.iter().map(|it| &*it.label) {
            if labels.clone().all(|it| it != asked) {
                let error =
                    Diagnostic::error(format!("no process has a label `{asked}` to be fair to"));
                self.errors
                    .push(error.help(match closest(asked, labels.clone()) {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None => format!(
                            "write `{asked}:` before the statement that must not be starved"
                        ),
                    }));
            }
        }
    }

    /// `start` is the enclosure's first node. The label of a loop is on a later one, where the
    /// loop comes round, so that is accepted, as in SPIN.
    pub(super) fn refuse_opening_labels(&mut self, start: NodeId, enclosure: Enclosure) {
        let labels = std::mem::take(&mut self.cfg.nodes[start].labels).into_iter();
        let (observed, others): (Vec<_>, _) =
            labels.partition(|&label| self.is_observed(self.cfg.labels[label].name));
        self.cfg.nodes[start].labels = others;
        for label in observed.into_iter().map(|label| &self.cfg.labels[label]) {
            let message = format!(
                "the label `{}` cannot open {}",
                label.text,
                enclosure.name()
            );
            let error = Diagnostic::error(message).label(label.name.span, "no process waits here");
            self.errors.push(error.help(enclosure.advice(&label.text)));
        }
    }

    pub(super) fn warn_of_guard_labels(&mut self, labels: &[Name]) {
        for &label in labels {
            if self.is_observed(label) {
                let message = format!(
                    "no process waits at `{}`, the start of an option",
                    self.text(label)
                );
                let effect = if is_special(self.text(label)) {
                    "as in SPIN, it marks the point after this statement"
                } else {
                    ""
                };
                let warning =
                    Diagnostic::warning("label-placement", message).label(label.span, effect);
                self.warnings.push(warning.help(
                    "to mark where the process waits, put the label before the `if` or `do`",
                ));
            }
        }
    }
}
