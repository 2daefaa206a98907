//! One thread's way of running lowered code.
//!
//! A record inherits the history and the movers of the one that it goes on from. Its failures are
//! gathered as soon as it is emitted, so nothing that merges or drops records can lose one.

use super::{Promela, lock};
use crate::{Interruption, host::Host};
use pml_exec::Processor;
use pml_ir::RoutineId;
use pml_lower::{
    CLAIM, Code,
    protocol::{Note, PID, UNSTABLE},
};
use pml_model::LocationId;
use pml_system::{
    Expander, Expansion, Flags, Halt, Label, Pid, ProcessExpander, Shape, Slot, Stability, Status,
    System, tasks,
};
use rustc_hash::FxHashSet;

pub struct Stepper<'s, 'a> {
    pub model: &'s Promela<'a>,
    pub processor: Processor<Code<'a>>,
    pub host: Host<'a>,
    pub shape: Shape,
    /// The slots that few models have, at hand.
    divergence: Option<Slot>,
    monitor: Option<Slot>,
    watches_channels: bool,
    /// What the last routine returned.
    result: i32,
    pub endless: FxHashSet<LocationId>,
    /// Holds a record while the processor goes on from it.
    pub parent: Vec<u64>,
}

impl<'s, 'a> Stepper<'s, 'a> {
    pub fn new(model: &'s Promela<'a>) -> Self {
        let (conditions, encoding) = (model.conditions, &model.encoding);
        let mut host = Host::new(conditions.subject, conditions.stop);
        host.charge_to(Some(conditions.budget));
        host.log.narrates = false;
        Self {
            model,
            processor: Processor::new(model.program.clone()),
            host,
            shape: model.shape(),
            divergence: encoding.layout.divergence,
            monitor: encoding.layout.observer.filter(|_| encoding.setup.events),
            watches_channels: encoding.watches_channels(),
            result: 0,
            endless: FxHashSet::default(),
            parent: vec![0; model.shape().record_words()],
        }
    }

    /// Appends what a routine emits from `source`, which is a state or a whole record. Gives the flags
    /// of the new records.
    #[inline(always)]
    pub fn call(
        &mut self,
        routine: RoutineId,
        source: &[u64],
        out: &mut Expansion,
    ) -> Result<Flags, Halt> {
        let start = out.successors.end();
        self.result = self
            .processor
            .call(routine, source, &mut out.successors, &mut self.host);
        self.take_in(start, source, out)
    }

    /// The rest of [`Stepper::call`], for the records from `start` on.
    #[inline(always)]
    pub fn take_in(
        &mut self,
        start: usize,
        source: &[u64],
        out: &mut Expansion,
    ) -> Result<Flags, Halt> {
        let (shape, flags) = (self.shape, self.processor.emitted());
        if flags.contains(Flags::HALT) || self.host.interruption.is_some() {
            self.host.log.executed.clear();
            return Err(Halt);
        }
        out.seen |= flags;
        let parent = self.label_of(source);
        if shape.process_words > 0 || parent.has(Flags::HISTORY) {
            let movers = source.get(shape.state_words + 1..).unwrap_or_default();
            (out.successors.iter_mut_from(start))
                .for_each(|record| inherit(shape, record, parent, movers));
            if !self.host.log.executed.is_empty() {
                self.note_tasks(out);
            }
        }
        if self.model.tracer.is_some() {
            self.trace(start, parent, out)?;
        }
        Ok(flags)
    }

    #[inline(always)]
    fn label_of(&self, source: &[u64]) -> Label {
        Label::from_word(source.get(self.shape.state_words).copied().unwrap_or(0))
    }

    /// Adds to each new record the tasks that it did, which shows that they are enabled.
    #[inline(never)]
    fn note_tasks(&mut self, out: &mut Expansion) {
        let (shape, encoding) = (self.shape, &self.model.encoding);
        out.enabled_tasks.resize(shape.process_words, 0);
        for (record, pid, id) in self.host.log.executed.drain(..) {
            let record = out.successors.at_mut(record * shape.record_words());
            for task in encoding
                .tasks
                .done_by(pid, encoding.facts.model[id].owner, id)
            {
                tasks::insert(&mut record[shape.state_words + 1..], task);
                tasks::insert(&mut out.enabled_tasks, task);
            }
        }
    }

    #[cold]
    fn trace(&mut self, start: usize, parent: Label, out: &mut Expansion) -> Result<(), Halt> {
        let mut tracer = self.model.tracer().expect("the model traces");
        for (record, number) in out
            .successors
            .iter_mut_from(start)
            .zip(start / self.shape.record_words()..)
        {
            let made = self
                .host
                .log
                .move_of(number)
                .expect("stepwise code names each move");
            if !tracer.extend(parent.origin(), made, self.shape.label_mut(record)) {
                return Err(self.host.halt(Interruption::OutOfMemory));
            }
        }
        self.host.log.truncate(0);
        Ok(())
    }

    /// Appends the records of one process's next statement, or of as much as is lowered with it.
    #[inline(always)]
    pub fn call_process(
        &mut self,
        pid: Pid,
        source: &[u64],
        out: &mut Expansion,
    ) -> Result<Flags, Halt> {
        self.processor.scratch_mut()[PID] = pid.0;
        self.call(self.processor.library().moves_of(pid, source), source, out)
    }

    /// Makes whole steps of the records from `start` on, which have these flags. `begin` emits them
    /// once more from `source`.
    #[inline(always)]
    pub fn finish_steps(
        &mut self,
        flags: Flags,
        start: usize,
        source: &[u64],
        out: &mut Expansion,
        begin: impl Fn(&mut Self, &mut Expansion) -> Result<Flags, Halt>,
    ) -> Result<(), Halt> {
        if flags.contains(Flags::CONTINUES) && !self.unfold(start, out)? {
            out.successors.truncate(start);
            begin(self, out)?;
            self.explore_as_graph(start, source, out)?;
        }
        if self.watches_channels {
            self.watch_channels(start, out)?;
        }
        match self.monitor {
            Some(monitor) => self.end_lines(monitor, start, out),
            None => Ok(()),
        }
    }

    /// Processes are anonymous only while nobody holds a channel of one that has finished.
    #[inline(never)]
    fn watch_channels(&mut self, start: usize, out: &Expansion) -> Result<(), Halt> {
        let mut whole = out
            .successors
            .iter_from(start)
            .filter(|it| !self.shape.label(it).has(Flags::FATAL | Flags::ENDLESS));
        if whole.any(|record| self.model.encoding.has_dangling_channel(record)) {
            self.host.log.push(0, Note::NotAnonymous, &[], &[]);
            return Err(Halt);
        }
        Ok(())
    }

    /// The monitor reads what each step has printed after its last line break.
    #[inline(never)]
    fn end_lines(&mut self, monitor: Slot, start: usize, out: &mut Expansion) -> Result<(), Halt> {
        for record in out.successors.iter_mut_from(start) {
            let label = self.shape.label(record);
            if !label.has(Flags::FATAL) && !self.host.end_line(monitor, record)? {
                out.seen |= Flags::MONITOR;
                if let Some(mut tracer) = self.model.tracer() {
                    tracer.raise(label.origin(), Flags::MONITOR);
                }
            }
        }
        Ok(())
    }
}

/// `movers` is empty for a stored state.
#[inline]
fn inherit(shape: Shape, record: &mut [u64], parent: Label, movers: &[u64]) {
    shape
        .label_mut(record)
        .insert(parent.flags() & Flags::HISTORY);
    let label = shape.label(record);
    for (number, word) in record[shape.state_words + 1..].iter_mut().enumerate() {
        let own = |pid: Pid| u64::from(pid.index() / 64 == number && pid != CLAIM) << (pid.0 % 64);
        *word =
            movers.get(number).unwrap_or(&0) | own(label.first_mover()) | own(label.last_mover());
    }
}

impl Expander for Stepper<'_, '_> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        if self.divergence.is_some()
            && let Some(flags) = self.model.encoding.layout.divergence(source)
        {
            let mut label = self.label_of(source);
            label.insert(flags);
            out.successors.push(self.shape.state(source), label);
            return Ok(());
        }
        let begin =
            |stepper: &mut Self, out: &mut Expansion| stepper.call(Code::MOVES, source, out);
        let flags = self.call(Code::MOVES, source, out)?;
        if out.successors.is_empty() {
            let may_rest = self.model.points.may_all_rest(source);
            out.status = if may_rest {
                Status::Ended
            } else {
                Status::Deadlocked
            };
            return Ok(());
        } else if self.result != 0 {
            out.status = Status::TimedOut;
        }
        if self.shape.process_words > 0 {
            for record in out.successors.iter() {
                out.enabled.insert(self.shape.label(record).first_mover());
            }
        }
        self.finish_steps(flags, 0, source, out, begin)?;
        out.drop_fatal();
        Ok(())
    }

    fn persist(&mut self) {
        lock(&self.model.observations).note(self.host.interruption.take());
        self.host.stop = &crate::NEVER_STOP;
        self.host.charge_to(None);
    }
}

impl ProcessExpander for Stepper<'_, '_> {
    #[inline]
    fn step(&mut self, pid: Pid, source: &[u64], out: &mut Expansion) -> Result<Stability, Halt> {
        self.processor.scratch_mut()[UNSTABLE] = 0;
        let begin =
            |stepper: &mut Self, out: &mut Expansion| stepper.call_process(pid, source, out);
        let start = out.successors.end();
        let flags = self.call_process(pid, source, out)?;
        self.finish_steps(flags, start, source, out, begin)?;
        Ok(match self.processor.scratch()[UNSTABLE] {
            0 => Stability::Stable,
            _ => Stability::Unstable,
        })
    }
}

impl Drop for Stepper<'_, '_> {
    fn drop(&mut self) {
        let mut all = lock(&self.model.observations);
        all.coverage
            .gather(self.processor.library(), self.processor.scratch());
        all.endless.extend(&self.endless);
        all.note(self.host.interruption.take());
        let entries = self.host.log.entries();
        all.surprises
            .extend(entries.map(|entry| (entry.note, entry.arguments.to_vec())));
    }
}
