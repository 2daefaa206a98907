//! An atomic sequence that goes on for ever, after which nothing else happens.

use super::Diagnosis;
use super::parts::placed;
use crate::view::{Actor, join_words};
use pml_engine::{Move, Pid, Run, Snapshot, Step};
use pml_model::{Model, TransitionId};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

const SHOWN_OPTIONS: usize = 4;

/// The loop of an endless step.
pub(crate) struct Divergence {
    /// From 1.
    pub step: usize,
    /// Each statement of the loop once, in order.
    pub repeated: Vec<(Actor, TransitionId)>,
    /// The options that the loop passes and never could take, each with a state in which it is passed.
    closed: BTreeMap<TransitionId, (Pid, Snapshot)>,
}

impl Divergence {
    /// `run` is about to take `step`, and stays where it is.
    pub fn new(model: &Model, run: &mut Run, number: usize, step: &Step) -> Result<Self, String> {
        let (lead_in, looped) = step.moves.split_at(run.loop_start(step)?);
        let start = run.snapshot();
        let (mut closed, mut open) = (BTreeMap::new(), FxHashSet::default());
        lead_in.iter().for_each(|&chosen| _ = run.take(chosen));
        for &chosen @ Move { pid, .. } in looped {
            open.extend(run.moves().iter().map(|offered| offered.transition));
            for option in model[run.processes()[pid.index()].location].transitions() {
                closed
                    .entry(option)
                    .or_insert_with(|| (pid, run.snapshot()));
            }
            run.take(chosen);
        }
        run.restore(&start);
        closed.retain(|option, _| !open.contains(option));
        let mut seen = FxHashSet::default();
        let repeated = looped
            .iter()
            .flat_map(|&chosen| Actor::in_move(model, chosen));
        Ok(Self {
            step: number,
            repeated: repeated.filter(|&each| seen.insert(each)).collect(),
            closed,
        })
    }
}

impl Diagnosis<'_, '_> {
    /// For a sequence that no choice leads out of.
    pub fn explain_trap(&mut self, divergence: &Divergence) {
        self.describe_loop(divergence, "can never leave");
        self.note(0, "Nothing interrupts an atomic sequence that does not block, so no other process moves again.");
    }

    /// For a cycle, whose sequence may have a way out that it does not take.
    pub fn explain_divergence(&mut self, divergence: &Divergence) {
        self.describe_loop(divergence, "never leaves");
        self.note(
            0,
            "Nothing interrupts an atomic sequence that does not block, so no other process is \
            enabled and the run is fair. No property sees the states inside it.",
        );
    }

    fn describe_loop(&mut self, divergence: &Divergence, verb: &str) {
        let (wording, model) = (self.wording, self.wording.model);
        let Some(&(actor, _)) = divergence.repeated.first() else {
            return;
        };
        let (name, step) = (wording.process(actor), divergence.step);
        self.note(
            0,
            format!("{name} {verb} the atomic sequence of step {step}"),
        );
        let placed = |id| placed(wording, id);
        let repeated = divergence
            .repeated
            .iter()
            .map(|&(other, id)| match other == actor {
                true => placed(id),
                false => format!("{} in {}", placed(id), wording.process(other)),
            });
        self.note(
            1,
            format!("it repeats {} for ever", join_words(repeated, "and")),
        );
        for (&option, (pid, snapshot)) in divergence.closed.iter().take(SHOWN_OPTIONS) {
            self.note(
                1,
                format!("{} is never executable in that loop", placed(option)),
            );
            self.run.restore(snapshot);
            if let Some(obstacles) = self.obstacles(&model[option].action, *pid) {
                self.state_facts(2, obstacles.facts, Some(*pid));
            }
        }
    }
}
