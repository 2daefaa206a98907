//! Whether an event has a type, and which variables that binds.

use super::{Input, Stepper};
use crate::{
    data::{Satisfied, Variable, satisfy},
    events::Event,
    program::{Alternative, Base, TestId},
    rewrite::environment::{Binding, Environment},
};

/// The variable of each hole of a shape, and the event's number for the first hole.
type Holes<'a> = (&'a [Variable], usize);

impl Stepper<'_> {
    pub(super) fn matches(&mut self, test: TestId, environment: &Environment) -> bool {
        let alternatives = &self.unfolder.program[test].alternatives;
        (alternatives.iter()).any(|each| self.alternative(test, each, environment, true))
    }

    fn alternative(
        &mut self,
        test: TestId,
        alternative: &Alternative,
        environment: &Environment,
        binds: bool,
    ) -> bool {
        let program = self.unfolder.program;
        let (variables, first): Holes = match (&alternative.base, &mut self.input) {
            (Base::Fits(shape, variables), Input::Event(event)) => match event.fit(program, *shape)
            {
                Some(first) if agree(event, (variables, first), environment) => (variables, first),
                _ => return false,
            },
            (Base::Fits(shape, variables), Input::Fresh(dependencies)) => {
                dependencies.note(*shape, variables, environment);
                return false;
            }
            (Base::NoneOf(excluded), _) => {
                if excluded
                    .iter()
                    .any(|each| self.alternative(test, each, environment, false))
                {
                    return false;
                }
                (&[], 0)
            }
        };
        let holes = (variables, first);
        if !alternative.constraints.is_empty()
            && !self.constrain(test, alternative, holes, environment, binds)
        {
            return false;
        }
        if binds
            && variables
                .iter()
                .any(|&each| !each.is_local() && environment.get(each).is_none())
        {
            self.bind(holes, environment);
        }
        true
    }

    fn constrain(
        &mut self,
        test: TestId,
        alternative: &Alternative,
        (variables, first): Holes,
        environment: &Environment,
        binds: bool,
    ) -> bool {
        let known = |variable| match (environment.value(variable), &self.input) {
            (Some(value), _) => Some(value.clone()),
            (None, Input::Event(event)) => {
                let hole = variables.iter().position(|&each| each == variable)?;
                Some(event.json.value(event.hole(first + hole)))
            }
            (None, Input::Fresh(_)) => None,
        };
        match satisfy(&alternative.constraints, &known) {
            Satisfied::Yes(solved) => {
                for (variable, value) in solved.into_iter().filter(|_| binds) {
                    let origin = self.input.event().map(Event::shared_quoted);
                    self.bindings.push(Binding {
                        variable,
                        value,
                        origin,
                    });
                }
                true
            }
            Satisfied::No => false,
            Satisfied::Unknown => {
                let message = "the constraints of this event type cannot be decided: \
                               they are not linear in their unknowns, have too many cases, \
                               or tie an unknown to a whole number of over 53 bits";
                self.unfolder
                    .fail::<()>(message, Some(self.unfolder.program[test].span));
                false
            }
        }
    }

    fn bind(&mut self, (variables, first): Holes, environment: &Environment) {
        for (hole, &variable) in variables.iter().enumerate() {
            if !variable.is_local()
                && environment.get(variable).is_none()
                && !variables[..hole].contains(&variable)
                && let Some(event) = self.input.event()
            {
                let value = event.json.value(event.hole(first + hole));
                let origin = Some(event.shared_quoted());
                self.bindings.push(Binding {
                    variable,
                    value,
                    origin,
                });
            }
        }
    }
}

/// Whether each hole holds what its variable does, from the environment or from an earlier hole.
#[inline]
fn agree(event: &Event, (variables, first): Holes, environment: &Environment) -> bool {
    variables.iter().enumerate().all(|(hole, &variable)| {
        let at = event.hole(first + hole);
        match environment.value(variable) {
            Some(value) => event.json.covers(at, value),
            None => (variables[..hole].iter().position(|&each| each == variable)).is_none_or(
                |earlier| {
                    event
                        .json
                        .covers(at, &event.json.value(event.hole(first + earlier)))
                },
            ),
        }
    })
}
