//! The statements that a cycle starves, and the option that would exclude it.

use super::{Diagnosis, cycle::retry};
use crate::view::{Actor, count};
use pml_engine::{Counterexample, NEVER_STOP, Neglect, Run, StatementUse, Subject};
use pml_model::{Label, TransitionId};
use std::collections::BTreeSet;

/// The moves that are tried in all the states of a cycle. Past that, nothing is said of statements.
const EFFORT: usize = 200_000;
const MOST_NAMED: usize = 3;

/// None if it takes too long to find out.
pub(crate) fn statement_use(subject: Subject, lasso: &Counterexample) -> Option<StatementUse> {
    let run = Run::start(subject, lasso.check, &NEVER_STOP).ok()?;
    let (mut run, mut used) = (
        run.without_narration().following_statements(),
        StatementUse::default(),
    );
    for (taken, step) in lasso.steps.iter().enumerate() {
        let is_in_cycle = taken >= lasso.cycle_start?;
        if is_in_cycle {
            used.note_state(&mut run, EFFORT);
        }
        let effects = run.take_step(step).ok().filter(|_| used.effort <= EFFORT)?;
        if is_in_cycle {
            used.note_step(&effects);
        }
    }
    Some(used)
}

impl Diagnosis<'_, '_> {
    /// Names the labelled statements that are starved. Gives the option that excludes the first.
    pub(super) fn explain_starved_labels(&mut self, used: &StatementUse) -> Option<String> {
        let labels = self.wording.model.labels.iter();
        let starved =
            labels.filter_map(|label| Some((label, *used.neglect_of(&label.transitions).first()?)));
        // These mark places, for another purpose.
        let is_marker = |label: &Label| {
            ["end", "accept"]
                .iter()
                .any(|it| label.name.starts_with(it))
        };
        let starved = Vec::from_iter(
            starved
                .filter(|(label, _)| !is_marker(label))
                .take(MOST_NAMED),
        );
        for &(label, neglect) in &starved {
            self.note_neglect(used, &label.name, label.transitions[0], neglect);
        }
        let (label, neglect) = starved.first()?;
        let strength = if neglect.enabled == used.states {
            "=weak"
        } else {
            ""
        };
        Some(format!("--fair-to {}{strength}", label.name))
    }

    /// Ends the diagnosis of a cycle that is strongly fair to every process.
    pub(super) fn explain_starvation(&mut self, used: &StatementUse) {
        const UNFAIR: &str = "The cycle is fair to every process, but not to every statement.";
        let (model, starved) = (self.wording.model, used.starved());
        if starved.is_empty() {
            return self.note(
                0,
                "The cycle is fair to every process and statement, so no fairness excludes it.",
            );
        } else if let Some(option) = self.explain_starved_labels(used) {
            return self.note(0, format!("{UNFAIR} {}", retry(&option)));
        }
        // What follows a starved statement in its step is starved by that.
        let following = starved.iter().filter(|&&id| model.goes_on(&model[id]));
        let following: BTreeSet<_> = following
            .flat_map(|&id| {
                model[model[id].target]
                    .transitions()
                    .filter(move |&next| next > id)
            })
            .collect();
        for &id in starved.difference(&following).take(MOST_NAMED) {
            self.note_neglect(
                used,
                self.wording.statement(id),
                id,
                used.neglect_of(&[id])[0],
            );
        }
        self.note(
            0,
            format!(
                "{UNFAIR} {} To assume less, label the statement and use `--fair-to`.",
                retry("--fair=statements")
            ),
        );
    }

    fn note_neglect(
        &mut self,
        used: &StatementUse,
        text: &str,
        id: TransitionId,
        neglect: Neglect,
    ) {
        let (wording, model) = (self.wording, self.wording.model);
        let when = match neglect.enabled == used.states {
            true => "all the time".to_owned(),
            false => format!(
                "in {} of its {}",
                neglect.enabled,
                count(used.states, "state")
            ),
        };
        let (who, span) = (
            wording.process(Actor::new(model, neglect.pid, id)),
            model[id].span,
        );
        let (place, caller) = (wording.place(span), wording.caller(span));
        self.note(
            1,
            format!("{who} could execute `{text}` ({place}{caller}) {when}, but never does"),
        );
    }
}
