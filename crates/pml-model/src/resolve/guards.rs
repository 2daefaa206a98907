//! Slips among the first statements of a selection's options.

use super::Resolver;
use crate::flow::NodeId;
use crate::{Action, Use};
use pml_source::Diagnostic;
use rustc_hash::FxHashMap;

impl Resolver<'_> {
    pub(super) fn check_else(&mut self, choice: NodeId) {
        let cfg = &self.cfg;
        let offered = cfg.offered(choice);
        let spans_of = |test: fn(&Action) -> bool| {
            offered
                .iter()
                .filter(move |&&step| cfg.action(step).is_some_and(test))
                .map(|&step| cfg.nodes[step].span)
        };
        let mut elses = spans_of(|action| matches!(action, Action::Else));
        let Some(first) = elses.next() else { return };
        // A `d_step` takes the first option that can run, so there nothing is ambiguous.
        if let Some(second) = elses.next().filter(|_| cfg.context.d_step.is_none()) {
            let error = Diagnostic::error("two `else` options are offered at one point").at(second);
            self.errors.push(error.label(first, "this is the other"));
        } else if let Some(other) =
            spans_of(|action| matches!(action, Action::Send { .. } | Action::Receive { .. })).next()
        {
            let warning = Diagnostic::warning("else-with-channel", "`else` stands beside a send or receive")
                .at(first)
                .label(other, "`else` is taken whenever this cannot run at once")
                .help("a rendezvous receive never holds `else` back; `empty`, `full` or `timeout` may say what is meant");
            self.warnings.push(warning);
        }
    }

    /// `:: x = 1 -> ...` reads as a test, but is always executable. It is taken as meant if the
    /// options choose among values for `x`, or if the value depends on `x`.
    pub(super) fn check_assignment_guards(&mut self, choice: NodeId) {
        if self.body.arrow_assignments.is_empty() {
            return;
        }
        let offered = self.cfg.offered(choice);
        if offered
            .iter()
            .any(|step| self.body.stand_ins.contains(step))
        {
            return;
        }
        let actions = || (offered.iter()).filter_map(|&step| Some((step, self.cfg.action(step)?)));
        let has_else = actions().any(|(_, action)| matches!(action, Action::Else));
        let mut assignments = FxHashMap::<_, usize>::default();
        for target in actions().flat_map(|(_, action)| action.targets()) {
            *assignments.entry(target.variable).or_default() += 1;
        }
        for (step, action) in actions() {
            let Action::Assign(target, value) = action else {
                continue;
            };
            let mut is_meant = assignments[&target.variable] > 1 && !has_else;
            value.for_each_use(&mut |used| {
                is_meant |= matches!(used, Use::Read(place) if place.variable == target.variable);
            });
            if !is_meant && self.body.arrow_assignments.contains(&step) {
                let message = "this option opens with an assignment, not a test";
                let warning = Diagnostic::warning("assignment-guard", message)
                    .label(self.cfg.nodes[step].span, "this is always executable")
                    .help("to compare, write `==`; to assign, write `;` in place of the `->`");
                self.warnings.push(warning);
            }
        }
    }
}
