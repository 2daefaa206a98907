//! Lassos: what the propositions do, and how fairly the processes are scheduled.

use super::parts::quote;
use super::{Diagnosis, Divergence, History};
use crate::view::{Actor, after, count, join_words};
use pml_engine::{Pid, Run, Snapshot, StatementUse, Step};
use pml_model::{Expr, Location, LocationId, Model, TransitionId};
use std::collections::{BTreeMap, BTreeSet};

/// A part of a formula or a claim, followed along a run.
pub(crate) struct Proposition<'a> {
    pub expression: &'a Expr,
    pub text: String,
    pub initially: bool,
    /// The steps that change it.
    pub changes: Vec<usize>,
}

impl Proposition<'_> {
    pub fn after(&self, step: usize) -> bool {
        let changes = self.changes.partition_point(|&change| change <= step);
        self.initially ^ (changes % 2 == 1)
    }

    fn course(&self, cycle_start: usize) -> String {
        let (text, value) = (quote(&self.text), self.after(usize::MAX));
        let in_cycle = self.changes.iter().filter(|&&step| step > cycle_start);
        match self.changes[..] {
            [] => format!("{text} is {} true", if value { "always" } else { "never" }),
            [only] if only <= cycle_start => {
                format!(
                    "{text} is {} at the start, and {value} for ever after step {only}",
                    !value
                )
            }
            [.., before, last] if last <= cycle_start => format!(
                "{text} becomes {} in step {before}, and is {value} for ever after step {last}",
                !value
            ),
            _ => {
                let steps = join_words(in_cycle.map(usize::to_string), "and");
                format!("{text} changes in every round of the cycle, in steps {steps}")
            }
        }
    }
}

#[derive(Default)]
struct Activity {
    moves: usize,
    enabled: usize,
    /// A state of the cycle in which it is blocked, by its position among those kept.
    blocked_in: Option<usize>,
}

/// Who moves and who could, over the states of a cycle.
#[derive(Default)]
pub(crate) struct Scheduling {
    states: usize,
    activity: BTreeMap<Pid, (Actor, Activity)>,
    /// Each with the number of steps, and the history, that lead to it.
    kept: Vec<(Snapshot, usize, History)>,
    /// Each process with an `accept` label that it stands at or passes.
    accepting: BTreeSet<(Actor, LocationId)>,
    /// The `accept` labels that a `trace` stands at.
    accepting_traces: BTreeSet<LocationId>,
}

impl Scheduling {
    /// `run` has taken `taken` steps, and is about to take `step` of the cycle.
    pub fn observe(
        &mut self,
        model: &Model,
        run: &mut Run,
        taken: usize,
        history: &History,
        step: &Step,
    ) {
        self.states += 1;
        (self.accepting_traces).extend(run.trace_locations().filter(|&at| model[at].accept));
        let enabled = run.enabled();
        let mut keep = false;
        for process in run.processes() {
            let (_, activity) = self
                .activity
                .entry(process.pid)
                .or_insert((process.into(), Activity::default()));
            if enabled.contains(&process.pid) {
                activity.enabled += 1;
            } else if activity.blocked_in.is_none() {
                activity.blocked_in = Some(self.kept.len());
                keep = true;
            }
            if model[process.location].accept {
                self.accepting.insert((process.into(), process.location));
            }
        }
        if keep {
            self.kept.push((run.snapshot(), taken, history.clone()));
        }
        let mut movers = BTreeSet::new();
        for (actor, transition) in step
            .moves
            .iter()
            .flat_map(|&chosen| Actor::in_move(model, chosen))
        {
            movers.insert(actor);
            if model[model[transition].target].accept {
                self.accepting.insert((actor, model[transition].target));
            }
        }
        for actor in movers {
            self.activity
                .entry(actor.pid)
                .or_insert((actor, Activity::default()))
                .1
                .moves += 1;
        }
    }

    /// `run` has taken the endless step, so that only its loop and those who wait are at labels.
    pub fn diverged(model: &Model, run: &Run, divergence: &Divergence) -> Self {
        let waiting = run
            .processes()
            .into_iter()
            .filter(|it| !run.is_diverging(it.pid));
        let passed = (divergence.repeated.iter()).map(|&(actor, id)| (actor, model[id].target));
        let places = waiting.map(|it| (it.into(), it.location)).chain(passed);
        Self {
            accepting: places.filter(|&(_, at)| model[at].accept).collect(),
            accepting_traces: run
                .trace_locations()
                .filter(|&at| model[at].accept)
                .collect(),
            ..Self::default()
        }
    }

    fn anything_moves(&self) -> bool {
        self.activity
            .values()
            .any(|(_, activity)| activity.moves > 0)
    }
}

impl<'d> Diagnosis<'d, '_> {
    pub fn explain_courses(&mut self, propositions: &[Proposition], cycle_start: usize) {
        for proposition in propositions {
            self.note(0, proposition.course(cycle_start));
        }
    }

    /// For a finite run.
    pub fn explain_last_values(&mut self, propositions: &[Proposition]) {
        for proposition in propositions {
            let since = match proposition.changes.last() {
                Some(step) => format!(" after step {step}"),
                None => " from the start".to_owned(),
            };
            self.explain_condition(proposition.expression, &since);
        }
        self.note(
            0,
            "However the run goes on from here, the formula cannot hold.",
        );
    }

    pub fn explain_acceptance(&mut self, scheduling: &Scheduling) {
        let wording = self.wording;
        let processes =
            (scheduling.accepting.iter()).map(|&(actor, at)| (wording.process(actor), at));
        let traces = (scheduling.accepting_traces.iter()).map(|&at| ("The trace".to_owned(), at));
        for (who, location) in processes.chain(traces) {
            let label = self.label(&wording.model[location], "accept");
            self.note(0, format!("{who} is at {label} again and again"));
        }
    }

    pub fn explain_lack_of_progress(&mut self) {
        let labelled = self
            .wording
            .model
            .locations
            .iter()
            .filter(|location| location.progress);
        let labels = join_words(
            labelled.map(|location| self.label(location, "progress")),
            "or",
        );
        if labels.is_empty() {
            self.note(
                0,
                "The model has no `progress` label, so every cycle lacks progress",
            );
        } else {
            self.note(0, format!("The cycle never passes {labels}"));
        }
    }

    /// `moves` are the claim's in the cycle.
    pub fn explain_claim_cycle(&mut self, mut moves: impl Iterator<Item = TransitionId>) {
        let model = self.wording.model;
        if let Some(id) = moves.find(|&id| model[model[id].target].accept) {
            let label = self.label(&model[model[id].target], "accept");
            self.note(0, format!("The claim is at {label} again and again"));
        }
    }

    /// Leaves the run in some state of the cycle.
    pub fn explain_scheduling(
        &mut self,
        scheduling: &'d Scheduling,
        statement_use: impl FnOnce() -> Option<StatementUse>,
    ) {
        if !scheduling.anything_moves() {
            self.note(0, "Nothing can move any more. The last state counts as repeating for ever, which is fair.");
            return self.explain_deadlock();
        }
        self.note(0, "In the cycle:");
        let all = || scheduling.activity.values();
        for (actor, activity) in all().filter(|(_, activity)| activity.moves > 0) {
            self.note(
                1,
                format!(
                    "{} takes {}",
                    self.wording.process(*actor),
                    count(activity.moves, "step")
                ),
            );
        }
        let (mut passed_over, mut overtaken) = (Vec::new(), Vec::new());
        for (actor, activity) in all().filter(|(_, activity)| activity.moves == 0) {
            let name = self.wording.process(*actor);
            let Some(blocked_in) = activity.blocked_in else {
                self.note(1, format!("{name} could move all the time, but never does"));
                passed_over.push(name);
                continue;
            };
            let (snapshot, taken, history) = &scheduling.kept[blocked_in];
            self.run.restore(snapshot);
            self.history = history;
            let process = self.run.processes()[actor.pid.index()];
            if process.location == self.wording.model[process.proctype].exit {
                self.note(1, format!("{name} has ended"));
            } else if activity.enabled == 0 {
                self.explain_wait(1, process, "is blocked throughout, waiting");
            } else {
                let share = format!(
                    "{} of its {}",
                    activity.enabled,
                    count(scheduling.states, "state")
                );
                self.note(1, format!("{name} could move in {share}, but never does"));
                self.explain_wait(
                    2,
                    process,
                    &format!("is blocked {}, waiting", after(*taken)),
                );
                overtaken.push(name);
            }
        }
        if !passed_over.is_empty() {
            let names = join_words(passed_over, "and");
            return self.note(
                0,
                format!("The cycle is unfair to {names}. {}", retry("--fair")),
            );
        }
        match statement_use() {
            used if !overtaken.is_empty() => {
                let option = used.and_then(|it| self.explain_starved_labels(&it));
                let also = option.map_or(String::new(), |it| format!(" So does `{it}`."));
                let (names, retry) = (join_words(overtaken, "and"), retry("--fair=strong"));
                let verdict = "The cycle is weakly fair, but not strongly fair";
                self.note(0, format!("{verdict} to {names}. {retry}{also}"));
            }
            Some(used) => self.explain_starvation(&used),
            None => self.note(0, "The cycle is strongly fair to every process."),
        }
    }

    fn label(&self, location: &Location, prefix: &str) -> String {
        let name = location
            .labels
            .iter()
            .find(|label| label.starts_with(prefix));
        format!(
            "`{}` ({})",
            name.map_or(prefix, String::as_str),
            self.wording.place(location.span)
        )
    }
}

/// One cycle says nothing of the others, so this promises no "holds".
pub(super) fn retry(option: &str) -> String {
    format!("Check again with `{option}`, which excludes this cycle but may find another.")
}
