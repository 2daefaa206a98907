//! A state as a vector of numbers, and which such vectors are well formed.

use super::Bounds;
use crate::{Encoding, ProcessLayout, Slot};
use pml_ir::Width;

use pml_system::{Flags, InvalidState};

impl Encoding<'_> {
    /// In order of offset. In the pool, where proctypes overlay each other, each byte is a slot.
    pub fn slots(&self) -> Vec<Slot> {
        let (facts, layout) = (&*self.facts, &self.layout);
        let elements = |pid, owner| {
            facts.variables(owner).iter().flat_map(move |&variable| {
                (0..facts.model[variable].elements())
                    .map(move |it| layout.element(facts.model, pid, variable, it))
            })
        };
        let mut slots: Vec<_> = elements(None, None).collect();
        slots.extend(
            [layout.last, layout.divergence, layout.observer]
                .into_iter()
                .chain(layout.tallies)
                .flatten(),
        );
        slots.extend(layout.traces.iter().map(|&(_, counter)| counter));
        for process in layout.processes.iter().chain(&layout.claim) {
            slots.push(process.counter);
            slots.extend(process.priority);
            if layout.is_pooled(process.pid) {
                slots.extend(layout.last_channel(process.pid));
                slots.extend(process.locals.clone().map(|offset| Slot {
                    offset,
                    width: Width::U8,
                }));
            } else {
                slots.extend(elements(
                    Some(process.pid),
                    Some(process.instances[0].proctype),
                ));
            }
        }
        slots.extend(
            layout
                .channels
                .iter()
                .filter(|it| !it.is_pooled())
                .flat_map(|it| it.slots()),
        );
        slots.sort_unstable_by_key(|slot| slot.offset);
        slots
    }

    /// Checks all that code uses as an index without testing it first.
    pub fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        let bounds = self.bounds.get_or_init(|| Bounds::new(self));
        if bounds.as_ref().is_some_and(|it| it.admit(state)) {
            debug_assert_eq!(self.validate_in_full(state), Ok(()));
            return Ok(());
        }
        self.validate_in_full(state)
    }

    fn validate_in_full(&self, state: &[u64]) -> Result<(), InvalidState> {
        let layout = &self.layout;
        let require = |holds: bool, fault: &str| {
            holds
                .then_some(())
                .ok_or_else(|| InvalidState(fault.into()))
        };
        require(state.len() == layout.state_words, "it has another length")?;
        let is_below = |slot: Slot, limit: usize| (slot.read(state) as usize) < limit;
        let has_location = |process: &ProcessLayout| {
            let counter = process.counter.read(state) as u32;
            process.location_at(&self.facts, counter).is_some()
                || (layout.divergence(state).is_some() && process.instance_at(counter).is_some())
        };
        let mut absent = layout.processes.iter().skip_while(|it| has_location(it));
        require(
            absent.all(|it| is_below(it.counter, 1)),
            "a process is at no location, or a pid is skipped",
        )?;
        let at_location = |it: &ProcessLayout| {
            it.location_at(&self.facts, it.counter.read(state) as u32)
                .is_some()
        };
        require(
            layout.claim.iter().all(at_location),
            "the claim is at no location",
        )?;
        let mut traces = layout.traces.iter();
        require(
            traces.all(|&(trace, counter)| is_below(counter, self.facts.ranked(trace).len())),
            "a trace is at no location",
        )?;
        let states = self.setup.observer_states as usize;
        require(
            layout.observer.is_none_or(|it| is_below(it, states)),
            "the observer has no such state",
        )?;
        let is_endless = |flags: Flags| flags - Flags::MARKS == Flags::ENDLESS;
        require(
            layout.divergence(state).is_none_or(is_endless),
            "it diverges in no known way",
        )?;
        let mut numbered = state.to_vec();
        layout.number_channels(&mut numbered);
        require(numbered == state, "its channels are numbered wrongly")?;
        let mut live = layout.live_channels(state);
        require(
            live.all(|it| it.length(state) <= it.ty.capacity),
            "a channel holds more messages than it can",
        )
    }
}
