//! Moves along a counterexample. No step is kept: each is executed again from a checkpoint.

use super::Explanation;
use crate::view::{StateView, StepView};
use pml_engine::{Effects, Run};

pub(crate) struct Cursor<'e, 'a> {
    explanation: &'e Explanation<'a>,
    /// None if the model fails as it starts.
    run: Option<Run<'a>>,
    /// How many steps have been taken.
    taken: usize,
    is_brief: bool,
}

impl<'e, 'a> Cursor<'e, 'a> {
    pub(super) fn new(explanation: &'e Explanation<'a>, run: Option<Run<'a>>) -> Self {
        Self {
            explanation,
            run,
            taken: 0,
            is_brief: false,
        }
    }

    /// Gives an atomic sequence as one entry for each process in it.
    pub fn brief(self) -> Self {
        Self {
            is_brief: true,
            ..self
        }
    }

    pub fn taken(&self) -> usize {
        self.taken
    }

    /// Goes to the state after `position` steps, or to the last one.
    pub fn seek(&mut self, position: usize) {
        let Some(run) = &mut self.run else { return };
        let (checkpoint, snapshot) = self.explanation.checkpoint_before(position);
        if !(checkpoint..=position).contains(&self.taken) {
            run.restore(snapshot);
            self.taken = checkpoint;
        }
        while self.taken < position && self.advance().is_some() {}
    }

    pub fn advance(&mut self) -> Option<Vec<Effects>> {
        let step = self.explanation.counterexample.steps.get(self.taken)?;
        let effects = self.run.as_mut()?.take_step(step);
        self.taken += 1;
        Some(effects.expect("the explanation has taken this step before"))
    }

    pub fn state(&mut self) -> StateView {
        let wording = &self.explanation.wording;
        let view = |run| StateView::with_watches(wording, run);
        self.run.as_mut().map(view).unwrap_or_default()
    }
}

impl Iterator for Cursor<'_, '_> {
    type Item = StepView;

    fn next(&mut self) -> Option<StepView> {
        let effects = self.advance()?;
        let (explanation, number) = (self.explanation, self.taken);
        let step = &explanation.counterexample.steps[number - 1];
        let mut view = StepView::new(
            &explanation.wording,
            self.run.as_ref()?,
            number,
            step,
            &effects,
        );
        view.propositions = explanation.changed_by(number);
        let run = self.run.as_mut()?;
        view.watches = explanation.wording.watched(run);
        if self.is_brief {
            view.abridge(&explanation.wording, run);
        }
        Some(view)
    }
}
