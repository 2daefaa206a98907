//! The model in groups, whose footprints come from watching its code run.
//!
//! Group `number` of a process is the choice of that number, wherever the process is.

use super::{Promela, lock, stepper::Stepper};
use crate::host::Host;
use pml_exec::{Processor, Watch};
use pml_ir::{Access, Library, Routine, RoutineId, Space};
use pml_lower::Code;
use pml_lower::protocol::{Note, PID, TIMEOUT};
use pml_system::{
    Evaluator, Expander, Expansion, Flags, Footprint, Group, GroupEvaluator, GroupExpander,
    GroupedPropositions, GroupedSystem, Halt, Pid, Records, Slot, Status, System, Term, Valuation,
};
use rustc_hash::FxHashMap;
use std::{cell::Cell, ops::Range};

type Lowered = (Routine, Vec<Note>);

pub struct Grouping {
    slots: Vec<Slot>,
    /// For each byte of a state, the number of its slot. The bytes of none are always zero.
    owners: Vec<Option<u32>>,
    /// Of each proposition.
    terms: Vec<Vec<Lowered>>,
}

impl Grouping {
    fn new(code: &Code) -> Self {
        let (encoding, slots) = (&code.encoding, code.encoding.slots());
        let mut owners = vec![None; encoding.layout.state_words * size_of::<u64>()];
        for (slot, number) in slots.iter().zip(0..) {
            owners[slot.offset as usize..slot.end() as usize].fill(Some(number));
        }
        let terms = (0..encoding.setup.propositions.len()).map(|it| code.terms_of(it));
        Self {
            slots,
            owners,
            terms: terms.collect(),
        }
    }

    fn take_footprint(&self, processor: &mut Processor<Code>, out: &mut Footprint) {
        let watch = watch_of(processor);
        let owner = |&byte: &u32| self.owners[byte as usize];
        out.reads.extend(watch.read().iter().filter_map(owner));
        for number in watch.written().iter().filter_map(owner) {
            out.writes.push(number);
            let slot = self.slots[number as usize];
            if !(slot.offset..slot.end()).all(|byte| watch.is_written(byte)) {
                out.reads.push(number);
            }
        }
        let touched = watch.read().iter().chain(watch.written());
        let classed = touched.filter_map(|byte| Some((watch.class(*byte), owner(byte)?)));
        let mut classed: Vec<_> = classed.collect();
        classed.sort_unstable();
        let ties = classed
            .windows(2)
            .filter(|it| it[0].0 == it[1].0 && it[0] != it[1]);
        out.ties.extend(ties.map(|it| (it[0].1, it[1].1)));
        out.route.push(watch.route().len() as i32);
        out.route.extend(watch.route());
        watch.clear();
    }
}

fn watch_of<'p>(processor: &'p mut Processor<Code>) -> &'p mut Watch {
    processor.watch.as_mut().expect("groups run under a watch")
}

impl<'a> Promela<'a> {
    fn grouping(&self) -> &Grouping {
        self.grouping
            .get_or_init(|| Grouping::new(self.program.library()))
    }

    fn watch(&self) -> Option<Box<Watch>> {
        let (code, bytes) = (self.program.library(), self.grouping().owners.len());
        let watch = Watch::new(bytes, code.dimensions().scratch_bytes, code.staging());
        Some(Box::new(watch))
    }
}

impl GroupedSystem for Promela<'_> {
    fn slots(&self) -> &[Slot] {
        &self.grouping().slots
    }

    fn groups(&self) -> Vec<Group> {
        let (encoding, code) = (&self.encoding, self.program.library());
        let mut groups = vec![Group::Stuck];
        for (layout, process) in encoding.layout.processes.iter().zip(0..) {
            let parts = (layout.points(&encoding.facts)).map(|(.., at)| code.parts_of(at));
            for number in 0..parts.max().unwrap_or(1) as u32 {
                groups.push(Group::Steps { process, number });
                if encoding.facts.reads_timeout() {
                    groups.push(Group::OnTimeout { process, number });
                }
            }
        }
        for (proposition, terms) in self.grouping().terms.iter().enumerate() {
            let term = |number| {
                Group::Proposition(Term {
                    proposition,
                    number,
                })
            };
            groups.extend((0..terms.len()).map(term));
        }
        groups
    }

    fn group_expander(&self) -> impl GroupExpander {
        let mut stepper = Stepper::new(self);
        stepper.processor.watch = self.watch();
        GroupStepper {
            stepper,
            group: Group::Stuck,
            parts: FxHashMap::default(),
        }
    }
}

struct GroupStepper<'s, 'a> {
    stepper: Stepper<'s, 'a>,
    group: Group,
    parts: FxHashMap<(RoutineId, usize), Lowered>,
}

impl GroupStepper<'_, '_> {
    /// For the slots that are touched outside routines.
    fn touch(&mut self, slot: Slot, writes: bool) {
        watch_of(&mut self.stepper.processor).note(Access {
            space: Space::Source,
            bytes: slot.offset as usize..slot.end() as usize,
            writes,
        });
    }

    fn pin(&mut self, slot: Slot, state: &[u64]) {
        self.touch(slot, false);
        watch_of(&mut self.stepper.processor).pin(slot.read(state));
    }

    fn fire(
        &mut self,
        pid: Pid,
        number: usize,
        source: &[u64],
        out: &mut Expansion,
    ) -> Result<(), Halt> {
        let model = self.stepper.model;
        let (encoding, code) = (&model.encoding, model.program.library());
        let (layout, process) = (&encoding.layout, encoding.layout.process(pid));
        let is_first = (pid.0, number) == (0, 0);
        // The step that a diverged state repeats belongs to no process.
        if let Some(divergence) = layout.divergence {
            self.pin(divergence, source);
            match layout.divergence(source) {
                Some(_) if is_first => return self.stepper.expand(source, out),
                Some(_) => return Ok(()),
                None => {}
            }
        }
        self.pin(process.counter, source);
        if number == 0 && !model.points.may_rest(pid, source) {
            out.status = Status::Blocked;
        }
        let parts = (encoding.location_of(pid, source)).map_or(0, |at| code.parts_of(at));
        if number >= parts {
            return Ok(());
        }
        let moves = code.moves_of(pid, source);
        let part = (parts > 1).then(|| {
            &*(self.parts.entry((moves, number))).or_insert_with(|| code.part(moves, number))
        });
        let has_begun = Cell::new(false);
        let on_timeout = matches!(self.group, Group::OnTimeout { .. });
        let begin = |stepper: &mut Stepper, out: &mut Expansion| {
            // It begins again to explore a graph, which compares whole states.
            if has_begun.replace(true) {
                watch_of(&mut stepper.processor).tangle();
            }
            stepper.processor.scratch_mut()[TIMEOUT] = on_timeout.into();
            let flags = match part {
                Some(part) => {
                    stepper.processor.scratch_mut()[PID] = pid.0;
                    (stepper.processor).call_once(
                        part,
                        source,
                        &mut out.successors,
                        &mut stepper.host,
                    );
                    stepper.take_in(0, source, out)
                }
                None => stepper.call_process(pid, source, out),
            };
            stepper.processor.scratch_mut()[TIMEOUT] = 0;
            flags
        };
        let flags = begin(&mut self.stepper, out)?;
        if out.successors.is_empty() {
            return Ok(());
        }
        out.status = Status::Running;
        self.stepper.finish_steps(flags, 0, source, out, begin)?;
        out.drop_fatal();
        if out.seen.contains(Flags::ENDLESS) {
            (layout.divergence.into_iter()).for_each(|slot| self.touch(slot, true));
        }
        if let Some(monitor) = layout.observer.filter(|_| encoding.setup.events) {
            self.touch(monitor, false);
            self.touch(monitor, true);
            watch_of(&mut self.stepper.processor).tangle();
        }
        Ok(())
    }
}

impl Expander for GroupStepper<'_, '_> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        out.status = Status::Idle;
        match self.group {
            Group::Steps { process, number } | Group::OnTimeout { process, number } => {
                return self.fire(Pid(process as u8), number as usize, source, out);
            }
            Group::Stuck => out.status = Status::Ended,
            Group::Proposition(_) => {}
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.stepper.persist();
    }
}

impl GroupExpander for GroupStepper<'_, '_> {
    fn select(&mut self, group: Group) {
        self.group = group;
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        (self.stepper.model.grouping()).take_footprint(&mut self.stepper.processor, out);
    }
}

impl GroupedPropositions for Promela<'_> {
    fn group_evaluator(&self) -> impl GroupEvaluator {
        let count = self.encoding.setup.propositions.len();
        let mut processor = Processor::new(self.program.clone());
        processor.watch = self.watch();
        GroupValuer {
            model: self,
            processor,
            host: Host::new(self.conditions.subject, self.conditions.stop),
            no_records: Records::new(self.shape()),
            selected: Vec::new(),
            valuation: vec![Valuation::default(); count.div_ceil(32)],
            ever_true: vec![0; count.div_ceil(32)],
        }
    }
}

struct GroupValuer<'s, 'a> {
    model: &'s Promela<'a>,
    processor: Processor<Code<'a>>,
    host: Host<'a>,
    no_records: Records,
    /// Propositions, each with the numbers of some of its terms.
    selected: Vec<(usize, Range<usize>)>,
    valuation: Vec<Valuation>,
    ever_true: Vec<u32>,
}

impl Evaluator for GroupValuer<'_, '_> {
    fn evaluate(&mut self, state: &[u64]) -> &[Valuation] {
        self.valuation.fill(Valuation::default());
        for (number, terms) in self.selected.iter().cloned() {
            let mut results = self.model.grouping().terms[number][terms]
                .iter()
                .map(|term| {
                    (self.processor).call_once(term, state, &mut self.no_records, &mut self.host)
                });
            let (word, bit) = (number / 32, 1 << (number % 32));
            match results.find(|&result| result != 0).unwrap_or(0) {
                0 => {}
                Code::UNDECIDED => self.valuation[word].errors |= bit,
                _ => self.valuation[word].truths |= bit,
            }
            self.ever_true[word] |= self.valuation[word].truths;
        }
        &self.valuation
    }
}

impl GroupEvaluator for GroupValuer<'_, '_> {
    fn select(&mut self, propositions: impl Iterator<Item = usize>, term: Option<Term>) {
        let terms = &self.model.grouping().terms;
        self.selected.clear();
        (self.selected).extend(propositions.map(|it| (it, 0..terms[it].len())));
        self.selected.sort_unstable_by_key(|it| it.0);
        self.selected.dedup();
        (self.selected).extend(term.map(|it| (it.proposition, it.number..it.number + 1)));
    }

    fn take_footprint(&mut self, out: &mut Footprint) {
        (self.model.grouping()).take_footprint(&mut self.processor, out);
        // A long route is left out, but what a layer does next depends on where it ended.
        let words = self.valuation.iter().flat_map(|it| [it.truths, it.errors]);
        out.route.extend(words.map(u32::cast_signed));
    }
}

impl Drop for GroupValuer<'_, '_> {
    fn drop(&mut self) {
        lock(&self.model.observations).note_true(&self.ever_true);
    }
}
