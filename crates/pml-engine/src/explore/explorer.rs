//! Expands one state of the system together with its observer.
//!
//! The observer moves first, on the state as it is, and then the system takes a step. A system that
//! cannot move repeats its state, except in a search for non-progress cycles.

use super::{
    Findings, OWN_GOAL, Observer, Product, SAFETY_GOAL, Space,
    retrace::Tracer,
    stepper::{LABELS, Stepper},
    urgent::Haste,
};
use crate::host::NEVER_STOP;
use crate::words::{bytes, bytes_mut};
use pml_jit::Program;
use pml_lower::{CLAIM, Code, protocol::flag};
use pml_search::{
    Expander, Expansion, Goals, Halt,
    flag::{ACCEPTING, CYCLIC},
};
use std::sync::Arc;

const SAFETY: Goals = 1 << SAFETY_GOAL;
const OWN: Goals = 1 << OWN_GOAL;

pub struct Explorer<'s, 'a> {
    pub stepper: Stepper<'s, 'a>,
    haste: Haste,
    /// The flags that make a step unsafe.
    pub failures: u32,
    here: Goals,
    enabled: Vec<u64>,
    /// For each 32 propositions, the true ones and the faulty ones.
    pub valuation: Vec<(u32, u32)>,
    /// Records that are set aside while more are emitted.
    aside: Vec<u64>,
    pub findings: Findings,
}

impl<'s, 'a> Explorer<'s, 'a> {
    pub fn new(
        space: &'s Space<'a>,
        program: Arc<Program<Code<'a>>>,
        tracer: Option<Tracer>,
    ) -> Self {
        let words = space.blueprint.setup.propositions.len().div_ceil(32);
        Self {
            stepper: Stepper::new(space, program, tracer),
            haste: Haste::default(),
            failures: flag::FATAL
                | flag::TRACE
                | (u32::from(space.conditions.assertions) * flag::ASSERTION),
            here: 0,
            enabled: vec![0; space.shape.process_words],
            valuation: vec![(0, 0); words],
            aside: Vec::new(),
            findings: Findings {
                ever_true: vec![0; words],
                ..Findings::default()
            },
        }
    }

    /// Appends the system's steps, and says whether it has any, even one that fails.
    #[inline(always)]
    fn system_steps(&mut self, source: &[u64]) -> Result<bool, Halt> {
        let (space, stepper) = (self.stepper.space, &mut self.stepper);
        let start = stepper.end();
        let flags = stepper.call(Code::MOVES, source)?;
        // Fairness must see the state after a timeout, where other timeouts may be disabled.
        let must_store = stepper.result != 0 && space.conditions.fair;
        if stepper.end() == start {
            let deadlocked = space.points.any(bytes(source), |point| !point.end);
            self.findings.deadlocked |= deadlocked;
            self.here |= u64::from(deadlocked && space.conditions.deadlocks) * SAFETY;
            return Ok(false);
        }
        if !self.enabled.is_empty() {
            for record in stepper.processor.records()[start..].chunks_exact(stepper.stride) {
                let pid = flag::first_mover(record[stepper.flag_word]);
                self.enabled[usize::from(pid) / 64] |= 1 << (pid % 64);
            }
        }
        if flags & flag::CONTINUES != 0 {
            stepper.finish_steps(start, source)?;
        }
        if !space.points.hasty.is_empty() && !must_store {
            let is_initial = source.iter().zip(&space.initial).all(|(a, b)| a == b);
            if is_initial || stepper.seen & flag::WAKES != 0 {
                self.haste.hasten(stepper, start, is_initial)?;
            }
        }
        if stepper.seen & flag::FATAL != 0 {
            self.drop_fatal(start);
        }
        Ok(true)
    }

    #[cold]
    fn drop_fatal(&mut self, start: usize) {
        self.findings.fatal = true;
        for at in (start..self.stepper.end())
            .step_by(self.stepper.stride)
            .rev()
        {
            if self.stepper.flags(at) & flag::FATAL != 0 {
                self.stepper.swap_remove(at);
            }
        }
    }

    /// The system's steps, or else the step in which nothing happens.
    #[inline(always)]
    fn steps_or_stutter(&mut self, source: &[u64]) -> Result<(), Halt> {
        if !self.system_steps(source)? {
            let record = &mut self.stepper.parent;
            record[..source.len()].copy_from_slice(source);
            record[source.len()..].fill(0);
            self.stepper.processor.extend(record);
        }
        Ok(())
    }

    /// Gives the records from `start` on their flags for the search.
    #[inline(always)]
    fn mark(&mut self, start: usize, marks: impl Fn(&[u64], u32) -> u64) {
        let (words, stride) = (self.stepper.flag_word, self.stepper.stride);
        for record in self.stepper.processor.records_mut()[start..].chunks_exact_mut(stride) {
            record[words] |= marks(record, record[words] as u32);
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, state: &[u64]) {
        let processor = &mut self.stepper.processor;
        processor.call(Code::PROPOSITIONS, state, &mut self.stepper.host);
        for (word, (valuation, ever_true)) in self
            .valuation
            .iter_mut()
            .zip(&mut self.findings.ever_true)
            .enumerate()
        {
            *valuation = processor.library().valuation(processor.scratch(), word);
            *ever_true |= valuation.0;
        }
    }

    #[cold]
    fn doubt(&mut self, goals: Goals) {
        self.findings.doubtful |= goals;
        self.here |= SAFETY;
    }

    #[inline(always)]
    fn seek_states(&mut self, state: &[u64], sought: usize) {
        self.evaluate(state);
        let (truths, errors) = self.valuation[0];
        let goals = |bits: u32| (u64::from(bits) & ((1 << sought) - 1)) << OWN_GOAL;
        self.here |= goals(truths);
        if goals(errors) != 0 {
            self.doubt(goals(errors));
        }
    }

    fn follow_formula(&mut self, state: &[u64], product: &Product) -> Result<(), Halt> {
        self.evaluate(state);
        let field = self
            .stepper
            .space
            .blueprint
            .layout
            .observer
            .expect("a formula's setup has an observer");
        let (words, stride) = (self.stepper.flag_word, self.stepper.stride);
        let mut steps = None;
        for edge in &product.edges[field.read(bytes(state)) as usize] {
            match edge.is_allowed(&self.valuation) {
                Some(false) => {}
                None => self.doubt(OWN),
                Some(true) if edge.is_final => self.here |= OWN,
                Some(true) => {
                    let start = self.stepper.end();
                    match steps {
                        Some(end) => self.stepper.processor.repeat(end),
                        None => self.steps_or_stutter(state)?,
                    }
                    steps = steps.or(Some(self.stepper.end()));
                    for record in
                        self.stepper.processor.records_mut()[start..].chunks_exact_mut(stride)
                    {
                        field.write(bytes_mut(record), edge.target as i32);
                        record[words] = (record[words] & !(CYCLIC | ACCEPTING)) | edge.flags;
                    }
                }
            }
        }
        self.findings.pruned |= steps.is_none();
        Ok(())
    }

    fn follow_claim(&mut self, state: &[u64], components: &[Option<usize>]) -> Result<(), Halt> {
        let blueprint = &*self.stepper.space.blueprint;
        let (model, slot, words) = (
            blueprint.survey.model,
            blueprint.layout.slot(CLAIM),
            self.stepper.flag_word,
        );
        let location = |state: &[u64]| {
            let id = slot
                .location_at(&blueprint.survey, slot.counter.read(bytes(state)) as u32)
                .expect("a claim is never removed");
            (
                &model[id],
                components[(id.0 - model[model[id].owner].locations.start) as usize],
            )
        };
        let (from, component) = location(state);
        self.findings.pruned = true;
        self.stepper.step_process(CLAIM, state)?;
        let claim_flags = std::mem::take(&mut self.stepper.seen);
        if claim_flags & flag::FATAL != 0 {
            self.doubt(OWN);
            self.drop_fatal(0);
        }
        self.here |= u64::from(from.end || claim_flags & flag::ASSERTION != 0) * OWN;

        let mut moved = std::mem::take(&mut self.aside);
        self.stepper.processor.records().clone_into(&mut moved);
        self.stepper.processor.truncate(0);
        for record in moved.chunks_exact_mut(self.stepper.stride) {
            let (to, next_component) = location(record);
            if to.end {
                self.here |= OWN;
                self.stepper
                    .tracer
                    .iter_mut()
                    .for_each(|tracer| tracer.end_claim(record[words]));
                continue;
            }
            let accepts = from.accept || record[words] as u32 & flag::ACCEPT != 0;
            record[words] &= !(LABELS | u64::from(flag::ENDLESS));
            let start = self.stepper.end();
            self.steps_or_stutter(record)?;
            if component.is_some() && component == next_component {
                self.mark(start, |_, _| CYCLIC | (u64::from(accepts) * ACCEPTING));
            }
        }
        self.aside = moved;
        Ok(())
    }
}

impl Expander for Explorer<'_, '_> {
    fn persist(&mut self) {
        let host = &mut self.stepper.host;
        self.findings.interruption = host.interruption.take();
        (host.stop, host.max_record_bytes) = (&NEVER_STOP, usize::MAX);
    }

    fn expand(&mut self, state: &[u64]) -> Result<Expansion<'_>, Halt> {
        let space = self.stepper.space;
        let state = &state[..self.stepper.flag_word];
        self.stepper.processor.truncate(0);
        (self.stepper.seen, self.here) = (0, 0);
        self.enabled.iter_mut().for_each(|word| *word = 0);
        match space.observer {
            Observer::States { sought } => {
                if !self.valuation.is_empty() {
                    self.seek_states(state, *sought);
                }
                self.system_steps(state)?;
            }
            Observer::Formula(product) => self.follow_formula(state, product)?,
            Observer::Claim { components } => self.follow_claim(state, components)?,
            Observer::Accept => {
                self.steps_or_stutter(state)?;
                let waits = space.points.any(bytes(state), |point| point.accept);
                self.mark(0, |_, flags| {
                    CYCLIC | (u64::from(waits || flags & flag::ACCEPT != 0) * ACCEPTING)
                });
            }
            Observer::Progress => {
                self.system_steps(state)?;
                let waits = space.points.any(bytes(state), |point| point.progress);
                self.mark(0, |_, flags| {
                    u64::from(!waits && flags & flag::PROGRESS == 0) * (CYCLIC | ACCEPTING)
                });
            }
            Observer::Monitor => {
                let monitor = space
                    .conditions
                    .subject
                    .monitor
                    .zip(space.blueprint.layout.observer);
                if !self.system_steps(state)?
                    && monitor
                        .is_some_and(|(it, field)| !it.may_end(field.read(bytes(state)) as u32))
                {
                    self.here |= OWN;
                }
            }
        }
        let seen = self.stepper.seen;
        let next = (u64::from(seen & self.failures != 0) * SAFETY)
            | (u64::from(seen & flag::MONITOR != 0) * OWN);
        Ok(Expansion {
            successors: self.stepper.processor.records(),
            enabled: &self.enabled,
            here: self.here,
            next,
        })
    }
}

impl Drop for Explorer<'_, '_> {
    fn drop(&mut self) {
        let Ok(mut all) = self.stepper.space.findings.lock() else {
            return;
        };
        let (own, stepper) = (&self.findings, &self.stepper);
        all.coverage
            .gather(stepper.processor.library(), stepper.processor.scratch());
        all.ever_true.resize(own.ever_true.len(), 0);
        all.ever_true
            .iter_mut()
            .zip(&own.ever_true)
            .for_each(|(all, own)| *all |= own);
        all.fatal |= own.fatal;
        all.doubtful |= own.doubtful;
        all.deadlocked |= own.deadlocked;
        all.pruned |= own.pruned;
        all.endless.extend(&stepper.endless);
        all.interruption = (all.interruption.or(own.interruption)).or(stepper.host.interruption);
        all.surprises.extend(
            stepper
                .host
                .log
                .entries()
                .map(|entry| (entry.note, entry.arguments.to_vec())),
        );
    }
}
