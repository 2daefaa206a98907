//! Runs that break an RML specification.

use super::Diagnosis;
use super::parts::quote;
use crate::view::Actor;
use pml_engine::Fault;
use pml_monitor::Specification;

impl Diagnosis<'_, '_> {
    /// `fault` is the rejected event; without one, the run ended with something owed.
    pub fn explain_monitor(
        &mut self,
        specification: &Specification,
        printed: &[String],
        fault: Option<Fault>,
    ) {
        let model = self.wording.model;
        let text = match fault.and_then(|fault| fault.pid.zip(fault.transition)) {
            Some((pid, id)) => format!(
                "{} prints an event that the specification rejects, at {}",
                self.wording.process(Actor::new(model, pid, id)),
                self.wording.place(model[id].span) + &self.wording.caller(model[id].span),
            ),
            None => "The run ends, but the specification is not finished".to_owned(),
        };
        self.note(0, text);
        match specification.explain(printed) {
            Ok(report) => {
                for line in report.lines() {
                    self.note(1 + usize::from(line.starts_with(' ')), line.trim_start());
                }
            }
            Err(error) => self.note(
                1,
                format!("the specification itself fails: {}", quote(&error.message)),
            ),
        }
        if fault.is_none() {
            self.explain_deadlock();
        }
    }
}
