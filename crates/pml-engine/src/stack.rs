//! The layers that a job's search runs on.

use crate::observer::{Observer, claim_automaton};
use pml_layers::{
    Claim, Constrained, FootprintAudit, IndependenceAudit, Marks, Monitor, PartialOrder, Product,
    Safety, Sampling, Sink, StateGoals, Summary,
};
use pml_promela::Promela;
use pml_system::{DynSystem, Flags, System};
use std::sync::Mutex;

pub struct Stack<'s> {
    pub observer: &'s Observer,
    pub fair: bool,
    pub deadlocks: bool,
    pub assertions: bool,
    /// For the states that are expanded.
    pub sink: Sink<'s>,
    /// Of every expander that has been dropped.
    pub summary: Mutex<Summary>,
}

impl Stack<'_> {
    /// The flags that make a step unsafe.
    pub fn failures(&self) -> Flags {
        Flags::FATAL
            | Flags::TRACE
            | Flags::ASSERTION.when(self.assertions)
            | Flags::TRAPPED.when(self.deadlocks)
    }

    /// Lends `body` the layers over this model. Each observer's are one type, and so one loop.
    pub fn over<T>(&self, model: &Promela, body: impl FnOnce(&dyn DynSystem) -> T) -> T {
        let (mut body, mut result) = (Some(body), None);
        self.build(model, &mut |system| {
            result = body.take().map(|body| body(system))
        });
        result.expect("each stack is lent once")
    }

    fn build(&self, model: &Promela, body: &mut dyn FnMut(&dyn DynSystem)) {
        let (inner, propositions) = (
            &PartialOrder {
                model: &constrained(model),
                fair: self.fair,
            },
            model,
        );
        match self.observer {
            &Observer::States { sought } => self.finish(
                &StateGoals {
                    inner,
                    propositions,
                    sought,
                },
                body,
            ),
            Observer::Formula(automaton) => {
                let slot =
                    (model.encoding.layout.observer).expect("a formula's setup has an observer");
                self.finish(
                    &Product {
                        inner,
                        propositions,
                        automaton,
                        slot,
                    },
                    body,
                );
            }
            Observer::Claim(locations) => {
                let automaton = &claim_automaton(&model.encoding, locations);
                self.finish(
                    &Claim {
                        inner,
                        model,
                        automaton,
                    },
                    body,
                );
            }
            &Observer::Marks(sought) => {
                let marks_in = |state: &[u64]| model.marks_in(state);
                self.finish(
                    &Marks {
                        inner,
                        sought,
                        marks_in,
                    },
                    body,
                );
            }
            Observer::Monitor => {
                let may_end = |state: &[u64]| model.monitor_may_end(state);
                self.finish(&Monitor { inner, may_end }, body);
            }
        }
    }

    fn finish(&self, inner: &impl System, body: &mut dyn FnMut(&dyn DynSystem)) {
        body(&Sampling {
            inner: &self.safety(inner),
            sink: self.sink,
        });
    }

    /// The top layer.
    pub fn safety<'t, S>(&'t self, inner: &'t S) -> Safety<'t, S> {
        Safety {
            inner,
            failures: self.failures(),
            deadlocks: self.deadlocks,
            summary: &self.summary,
        }
    }
}

/// The lowest layer.
pub fn constrained<'s, 'a>(model: &'s Promela<'a>) -> Constrained<'s, Promela<'a>> {
    Constrained {
        inner: model,
        proposition: model.encoding.setup.constraint,
    }
}

/// Lends `body` the system under both audits. Their models are twins of the one that is searched, so
/// that what they try is not taken for what the search saw.
pub fn audited<T>(
    system: &dyn DynSystem,
    model: &Promela,
    body: impl FnOnce(&dyn DynSystem) -> T,
) -> T {
    let inner = &FootprintAudit {
        inner: &system,
        model: &model.twin(true),
    };
    body(&IndependenceAudit {
        inner,
        model: &model.twin(false),
    })
}
