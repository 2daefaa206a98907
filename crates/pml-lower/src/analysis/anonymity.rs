//! Whether anything could tell in which order processes are started, or when they are removed.
//!
//! That shows in `_nr_pr`, in the pids of later processes and the numbers of their channels, in remote
//! references, in a finished process's channels, and at the limits of 255. If the first four are ruled
//! out here, processes are *anonymous*, and two states that differ only in that order are alike. Then
//! a `run` is a private step, and so is the removal of a process from the pool. A stable process is
//! never removed, so that its pid stays its own. Lowered code watches the limits, which a run that
//! removes nobody reaches first. [`Encoding::has_dangling_channel`](crate::Encoding::has_dangling_channel)
//! watches the channels.

use super::{users::prologue, uses::rivals_of_timeout};
use crate::{Facts, Followed, Reduction, Setup};
use pml_model::{Action, Expr, ExprKind, Role, Use};

impl Facts<'_> {
    /// False, too, where nothing would be gained: if one process starts all others in its first steps.
    pub fn allows_anonymity(&self, setup: &Setup) -> bool {
        let model = self.model;
        let alone = prologue(self);
        let runs_late = |at: pml_model::LocationId| {
            !alone.contains(at.index())
                && model[at]
                    .transitions()
                    .any(|id| self.started_by(id).is_some())
        };
        // Fairness may then leave no step private: see `independence`.
        let rivals_timeout = |at| !rivals_of_timeout(model, at).is_empty();
        let Reduction::Order { fair } = setup.reduction else {
            return false;
        };
        // A task belongs to a pid.
        setup.followed == Followed::None
            && !(fair && model.location_ids().any(rivals_timeout))
            && model.location_ids().any(runs_late)
            && !(self.features.observes_scheduling
                || self.observes_scheduling(setup)
                || setup.events)
            && !self.aliases.are_numbers_observed()
            && !self.observes_pids()
            && !self.observes_removal()
    }

    fn observes_pids(&self) -> bool {
        let (model, mut found) = (self.model, false);
        for proctype in self.started() {
            for expression in self.observed_in(proctype) {
                expression.visit(&mut |part| found |= matches!(part.kind, ExprKind::Pid));
            }
        }
        let results = model.transitions.iter().filter_map(|it| match &it.action {
            Action::Run { result, .. } => result.as_ref().map(|place| place.variable),
            _ => None,
        });
        let results: Vec<_> = results.collect();
        // A pid that does not fit is warned of.
        found |= results.iter().any(|&it| model[it].ty.bits() < u8::BITS);
        for expression in self.observed_expressions() {
            expression.for_each_use(&mut |used| found |= matches!(used, Use::Read(place) | Use::Evaluate(Expr { kind: ExprKind::RemoteRead(_, place), .. }) if results.contains(&place.variable)));
        }
        found
    }

    fn observes_removal(&self) -> bool {
        let (model, started) = (self.model, self.started());
        let mut parts = self
            .observed_expressions()
            .flat_map(|it| it.subexpressions());
        let is_marked = |it: &pml_model::Proctype| {
            it.role == Role::Process && (model[it.exit].accept || model[it.exit].progress)
        };
        model.proctypes.iter().any(is_marked)
            || parts.any(|part| match &part.kind {
                ExprKind::At(remote, locations) => {
                    started.contains(&remote.proctype)
                        || locations.contains(&model[remote.proctype].exit)
                }
                ExprKind::RemoteRead(remote, _) => {
                    started.contains(&remote.proctype) || self.may_finish(remote.proctype)
                }
                kind => matches!(kind, ExprKind::ProcessCount),
            })
    }
}
