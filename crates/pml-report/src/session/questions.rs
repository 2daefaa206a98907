//! What can be asked of a session where it stands.

use super::Session;
use super::choices::Choice;
use crate::diagnosis::{Diagnosis, Note};
use crate::replay::steps_json;
use crate::simulation::{End, finite};
use crate::view::{Actor, Change, Line, StateView, StepView};
use crate::{Ending, Explanation};
use pml_engine::{Counterexample, Kind, Step, confirm};
use pml_model::Watch;
use pml_source::Refusal;
use serde::Serialize;
use serde_json::Value;

/// A move that can be taken.
#[derive(Clone, Debug, Serialize)]
pub struct Offer {
    /// The process that moves, and then the receiver of a rendezvous.
    pub parties: Vec<Party>,
    /// It is what the trail does next.
    pub follows_trail: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Party {
    pub pid: u8,
    pub process: String,
    pub file: String,
    pub line: u32,
    /// `line 12`, or `lock.h:12`.
    pub place: String,
    pub statement: String,
}

/// A process that has no part in any offer.
#[derive(Clone, Debug, Serialize)]
pub struct Blocked {
    pub pid: u8,
    pub process: String,
    pub file: String,
    pub line: u32,
    /// What it waits for, and then why.
    pub notes: Vec<Note>,
}

/// Why the run, or the trail, is over.
#[derive(Clone, Debug, Serialize)]
pub struct Conclusion {
    pub is_violation: bool,
    pub headline: String,
    pub notes: Vec<Note>,
}

impl Session<'_> {
    pub fn offers(&self) -> Vec<Offer> {
        let ahead = self.trail_ahead().unwrap_or_default();
        let wording = &self.wording;
        let offer = |choice: &Choice| {
            let parties = Actor::in_move(wording.model, choice.moves[0]).map(|(actor, id)| {
                let statement = match choice.selected {
                    Some(write) => {
                        let value = Change::new(wording, &self.run, actor, write).binding;
                        format!("{value}, in {}", wording.model.text(wording.model[id].span))
                    }
                    None => wording.statement(id).to_owned(),
                };
                let line = wording.line(wording.model[id].span);
                Party {
                    pid: actor.pid.0,
                    process: wording.process(actor),
                    file: self.file(line),
                    line: line.number,
                    place: wording.long_place(line),
                    statement,
                }
            });
            Offer {
                parties: parties.collect(),
                follows_trail: ahead.starts_with(&choice.moves),
            }
        };
        self.choices.iter().map(offer).collect()
    }

    /// Whether one process is in the middle of an atomic sequence, and so has all the offers.
    pub fn is_inside_atomic(&mut self) -> bool {
        self.run.is_inside_atomic()
    }

    /// None are listed inside an atomic sequence, or once the run is over.
    pub fn blocked(&mut self) -> Vec<Blocked> {
        if self.choices.is_empty() || self.run.is_inside_atomic() {
            return Vec::new();
        }
        let model = self.subject.model;
        let mut processes = self.run.processes();
        for (actor, _) in self
            .choices
            .iter()
            .flat_map(|it| Actor::in_move(model, it.moves[0]))
        {
            processes.retain(|process| process.pid != actor.pid);
        }
        let explained = processes.into_iter().map(|process| {
            let mut diagnosis = Diagnosis::new(&self.wording, &mut self.run, &self.history);
            diagnosis.explain_standstill(process);
            let notes = diagnosis.finish();
            let line = self.wording.line(self.wording.standing(process.location));
            Blocked {
                pid: process.pid.0,
                process: self.wording.process(process.into()),
                file: self.file(line),
                line: line.number,
                notes,
            }
        });
        explained.collect()
    }

    /// None while the run, or the trail that it follows, goes on.
    pub fn conclusion(&mut self) -> Option<Conclusion> {
        if let Some(trail) = self.finished_trail() {
            return Some(Conclusion {
                is_violation: !trail.is_witness(),
                headline: format!("The trail ends: {}.", trail.headline()),
                notes: trail.notes.clone(),
            });
        }
        let end = self.own_end()?;
        let is_violation = end.ending() == Ending::Violation;
        let notes = if is_violation {
            let found = self.counterexample().ok();
            let explain = |found| Explanation::new(self.subject, found, false).ok();
            (found.as_ref().and_then(explain)).map_or(Vec::new(), |it| it.notes)
        } else {
            let mut diagnosis = Diagnosis::new(&self.wording, &mut self.run, &self.history);
            if end.ending() == Ending::Finished {
                diagnosis.explain_deadlock();
            }
            diagnosis.finish()
        };
        Some(Conclusion {
            is_violation,
            headline: format!("The run {}.", end.phrase(&self.wording, self.steps())),
            notes,
        })
    }

    /// How the run would have ended if it were left here.
    pub fn ending(&self) -> Ending {
        self.end.map_or(Ending::Stopped, End::ending)
    }

    /// The value of an expression, or of a whole array, record or channel. It sees the model's
    /// macros, and a local as `P[pid]:x`.
    pub fn evaluate(&mut self, text: &str) -> Result<String, Refusal> {
        let watch = Watch::new(&self.setup.input, self.subject.model, text)?;
        let values = watch.scalars.iter().map(|it| self.run.evaluate(it, None));
        let values = values.collect();
        Ok(self.wording.watch_value(&self.run, &watch, values))
    }

    /// The last turn, as one of the `steps` of `replay --json`.
    pub fn last_step(&mut self) -> Option<Value> {
        let view = self.step_view(false)?;
        Some(steps_json::step(&self.wording, &view))
    }

    /// As the `final` of `replay --json`.
    pub fn state(&mut self) -> Value {
        let view = self.state_view();
        steps_json::state(&self.wording, &view)
    }

    /// The run so far, confirmed. If it violates nothing, its kind is [`Kind::Run`].
    pub fn counterexample(&self) -> Result<Counterexample, Refusal> {
        if let Some(trail) = self.finished_trail() {
            return Ok(trail.counterexample.clone());
        }
        let end = self.own_end().unwrap_or(End::Stopped);
        if matches!(end, End::LongDStep(_)) {
            return Err(Refusal::new(
                "the run cannot be saved at a `d_step` that was given up",
            ));
        }
        let mut steps: Vec<Step> = Vec::new();
        for (number, turn) in (0..self.turns()).map(|index| self.turn(index)) {
            steps.resize(number, Step::default());
            steps[number - 1].moves.extend(&turn.moves);
            steps[number - 1].endless = turn.endless;
        }
        // A never claim is left behind, with the steps in which only it moved.
        let steps = steps.into_iter().filter(|step| !step.moves.is_empty());
        let found = finite(end.verdict(&self.simulation), steps.collect());
        match confirm(self.subject, &found) {
            Ok(()) => Ok(found),
            Err(misfit) => Err(Refusal::new(format!("the run would not replay: {misfit}"))),
        }
    }

    pub(crate) fn step_view(&mut self, is_brief: bool) -> Option<StepView> {
        let (number, turn) = self.turn(self.turns().checked_sub(1)?);
        let mut view = StepView::new(&self.wording, &self.run, number, turn, &self.effects);
        if let Some(trail) = self.trail.as_ref().filter(|_| self.is_on_trail()) {
            view.propositions = trail.changed_by(number);
        }
        view.watches = self.wording.watched(&mut self.run);
        if is_brief {
            view.abridge(&self.wording, &self.run);
        }
        Some(view)
    }

    pub(crate) fn state_view(&mut self) -> StateView {
        StateView::with_watches(&self.wording, &mut self.run)
    }

    /// The trail, if the session stands at its end and it has something to say there.
    fn finished_trail(&self) -> Option<&Explanation<'_>> {
        let is_finished = |trail: &&Explanation| {
            self.followed == trail.len() && trail.counterexample.kind != Kind::Run
        };
        (self.trail.as_ref().filter(|_| self.is_on_trail())).filter(is_finished)
    }

    /// A never claim may go on in a trail after the processes have stopped.
    fn own_end(&self) -> Option<End> {
        let goes_on = self.is_on_trail() && self.trail_step(self.followed).is_some();
        self.end.filter(|_| !goes_on)
    }

    fn file(&self, line: Line) -> String {
        self.subject.model.sources.name(line.file).to_owned()
    }
}
