//! A run that a person steers, from the start of a model or along a trail. It knows no terminal.

mod choices;
mod questions;

pub use questions::{Blocked, Conclusion, Offer, Party};

use crate::diagnosis::{History, Note};
use crate::simulation::{D_STEP_TURNS, End};
use crate::view::Wording;
use crate::{Explanation, Setup, Simulation};
use choices::{Choice, choices};
use pml_engine::{Check, Effects, Move, Run, Snapshot, Step, Subject};
use pml_source::Refusal;
use std::collections::VecDeque;

/// One choice runs on through at most this many statements of an atomic sequence.
const LONGEST_TURN: usize = 10_000;
/// Going back takes again at most this share of a trail, or this many turns.
const CHECKPOINTS: usize = 256;
const LEAST_SPACING: usize = 64;

/// It goes by *turns*: a step of the trail, or a move of the user's with what must follow it.
pub struct Session<'a> {
    setup: &'a Setup,
    subject: Subject<'a>,
    simulation: Simulation<'a>,
    pub(crate) wording: Wording<'a>,
    pub(crate) trail: Option<Explanation<'a>>,
    random: fastrand::Rng,
    run: Run<'a>,

    /// How many steps of the trail come first.
    followed: usize,
    /// The turns after those, each with the number of the step that it is part of.
    own: Vec<(usize, Step)>,
    history: History,
    /// Before turn 0, `spacing`, twice `spacing`...
    checkpoints: Vec<(Snapshot, History)>,
    spacing: usize,

    /// Those of the last turn.
    effects: Vec<Effects>,
    choices: Vec<Choice>,
    end: Option<End>,
}

impl<'a> Session<'a> {
    /// `setup` is what the model was loaded from. A step is a whole atomic sequence here, as in a
    /// trail. The error is that the model fails as it starts.
    pub fn new(setup: &'a Setup, simulation: Simulation<'a>) -> Result<Self, Refusal> {
        Self::start(setup, simulation, None)
    }

    /// [`Session::advance`] then takes the trail's steps, until another move is taken.
    pub fn following(
        setup: &'a Setup,
        simulation: Simulation<'a>,
        trail: Explanation<'a>,
    ) -> Result<Self, Refusal> {
        Self::start(setup, simulation, Some(trail))
    }

    fn start(
        setup: &'a Setup,
        simulation: Simulation<'a>,
        trail: Option<Explanation<'a>>,
    ) -> Result<Self, Refusal> {
        let wording = Wording::new(simulation.model).watching(simulation.watches);
        let (subject, check, length) = match &trail {
            Some(trail) => (trail.subject, trail.counterexample.check, trail.len()),
            None => (simulation.subject(), Check::Safety, 0),
        };
        let run = (simulation.start_as(subject, check))
            .map_err(|fault| Refusal::new(Note::failed_start(&wording, fault).text))?;
        let mut session = Self {
            setup,
            subject,
            simulation,
            wording,
            trail,
            random: fastrand::Rng::with_seed(simulation.seed),
            followed: 0,
            own: Vec::new(),
            history: History::default(),
            checkpoints: vec![(run.snapshot(), History::default())],
            spacing: LEAST_SPACING.max(length / CHECKPOINTS),
            run,
            effects: Vec::new(),
            choices: Vec::new(),
            end: None,
        };
        session.survey();
        Ok(session)
    }

    /// How many steps have been begun.
    pub fn steps(&self) -> usize {
        self.own.last().map_or(self.followed, |&(step, _)| step)
    }

    pub fn is_on_trail(&self) -> bool {
        self.trail.is_some() && self.own.is_empty()
    }

    /// Takes one of [`Session::offers`], and goes on to the end of its atomic sequence or to the
    /// next choice in it. False if there is no such offer.
    pub fn take(&mut self, offer: usize) -> bool {
        let Some(choice) = self.choices.get(offer) else {
            return false;
        };
        let step = self.steps() + usize::from(!self.run.is_inside_atomic());
        let (before, mut turn) = (self.run.snapshot(), Step::default());
        let mut pending = VecDeque::from(choice.moves.clone());
        while let Some(chosen) = pending.pop_front() {
            turn.moves.push(chosen);
            let is_sound = self.run.take(chosen).is_some_and(|it| it.faults.is_empty());
            if is_sound
                && pending.is_empty()
                && self.run.is_inside_atomic()
                && turn.moves.len() < LONGEST_TURN
                && let [only] = self.run.moves()[..]
            {
                pending.push_back(only);
            }
        }
        self.run.restore(&before);
        self.own.push((step, turn));

        if self.trail_ahead().is_some_and(<[Move]>::is_empty) {
            self.rewind(self.followed);
            return self.advance();
        }
        self.execute(self.turns() - 1);
        self.survey();
        true
    }

    /// Takes the trail's next step, which after the last of a cycle is its first. Off a trail, it
    /// takes a random move. False if there is none.
    pub fn advance(&mut self) -> bool {
        let Some(trail) = self.trail.as_ref().filter(|_| self.is_on_trail()) else {
            let offers = self.choices.len() as u32;
            return offers > 0 && {
                let offer = self.random.u32(..offers);
                self.take(offer as usize)
            };
        };
        let next = match trail.counterexample.cycle_start {
            Some(start) if self.followed == trail.len() => start + 1,
            _ => self.followed + 1,
        };
        self.go_to(next)
    }

    /// Goes back by one turn. False at the start.
    pub fn undo(&mut self) -> bool {
        let earlier = self.turns().checked_sub(1);
        earlier.map(|turns| self.rewind(turns)).is_some()
    }

    /// Goes to the state after a step that has been taken, or that lies ahead on the trail which
    /// is being followed. False for any other.
    pub fn go_to(&mut self, step: usize) -> bool {
        if step <= self.steps() {
            let own = self.own.partition_point(|&(number, _)| number <= step);
            self.rewind(step.min(self.followed) + own);
        } else if self.is_on_trail() && self.trail_step(step - 1).is_some() {
            let from = std::mem::replace(&mut self.followed, step);
            (from..step).for_each(|turn| self.execute(turn));
            self.survey();
        } else {
            return false;
        }
        true
    }

    /// Goes to the state after a step of the trail, from wherever the run has strayed to.
    pub fn go_to_trail(&mut self, step: usize) -> bool {
        let exists = self.trail.as_ref().is_some_and(|trail| step <= trail.len());
        if exists && !self.is_on_trail() {
            self.rewind(self.followed);
        }
        exists && self.go_to(step)
    }

    pub(crate) fn statements_of_last_turn(&self) -> usize {
        self.effects.len()
    }

    fn turns(&self) -> usize {
        self.followed + self.own.len()
    }

    fn trail_step(&self, index: usize) -> Option<&'a Step> {
        self.trail.as_ref()?.counterexample.steps.get(index)
    }

    /// What is left of the trail's next step, if the user's moves so far are its first ones.
    fn trail_ahead(&self) -> Option<&'a [Move]> {
        let mut own = self.own.iter().map(|(_, turn)| &turn.moves[..]);
        own.try_fold(
            &self.trail_step(self.followed)?.moves[..],
            <[Move]>::strip_prefix,
        )
    }

    /// With the number of its step.
    fn turn(&self, index: usize) -> (usize, &Step) {
        match index.checked_sub(self.followed) {
            Some(own) => (self.own[own].0, &self.own[own].1),
            None => (index + 1, self.trail_step(index).expect("it was followed")),
        }
    }

    /// Keeps the first turns. The last of them is always taken again, for its effects.
    fn rewind(&mut self, turns: usize) {
        let checkpoint = turns.saturating_sub(1) / self.spacing;
        self.checkpoints.truncate(checkpoint + 1);
        let (snapshot, history) = &self.checkpoints[checkpoint];
        self.run.restore(snapshot);
        self.history = history.clone();
        self.followed = self.followed.min(turns);
        self.own.truncate(turns - self.followed);
        self.effects.clear();
        (checkpoint * self.spacing..turns).for_each(|turn| self.execute(turn));
        self.survey();
    }

    fn execute(&mut self, index: usize) {
        if index == self.checkpoints.len() * self.spacing {
            (self.checkpoints).push((self.run.snapshot(), self.history.clone()));
        }
        let (number, turn) = self.turn(index);
        let turn = turn.clone();
        self.run.take_long_d_step();
        self.effects = if index < self.followed {
            // A step of a trail is known to end.
            self.run.limit_d_steps(u64::MAX);
            let effects = self.run.take_step(&turn);
            effects.expect("the explanation has taken this step before")
        } else {
            self.limit_d_steps();
            let effects = turn.moves.iter().map(|&chosen| self.run.take(chosen));
            effects.map(Option::unwrap_or_default).collect()
        };
        for (&chosen, effects) in turn.moves.iter().zip(&self.effects) {
            (self.history).record(self.subject.model, number, chosen, effects);
        }
    }

    /// Nobody should wait for ever at a prompt.
    fn limit_d_steps(&mut self) {
        let turns = self.simulation.max_steps.unwrap_or(0).max(D_STEP_TURNS);
        self.run.limit_d_steps(turns);
    }

    /// Finds the moves on offer, or why there are none. A trail may pass any failure.
    fn survey(&mut self) {
        self.limit_d_steps();
        let (is_on_trail, steps) = (self.is_on_trail(), self.steps() as u64);
        let (simulation, run) = (&self.simulation, &mut self.run);
        let mut faults = self.effects.iter().map(|effects| &effects.faults);
        let failure = (faults.find_map(|faults| End::of_faults(faults)))
            .or_else(|| End::of_invariants(simulation, run));
        (self.choices, self.end) = (Vec::new(), failure.filter(|_| !is_on_trail));
        if self.end.is_some() || run.has_diverged() {
            return;
        }
        let here = run.snapshot();
        let moves = run.moves();
        if moves.is_empty() {
            self.end = failure.or(Some(End::of_standstill(simulation, run)));
            // A `d_step` that was given up must not keep the trail from going on.
            run.restore(&here);
        } else if simulation.max_steps == Some(steps) && !run.is_inside_atomic() {
            self.end = Some(End::StepLimit);
        } else {
            self.choices = choices(simulation.model, run, moves);
        }
    }
}
