//! One run of a model, a statement at a time and with no reduction: for replay and simulation.

mod confirm;
mod divergence;
mod graph;
mod random;
mod removals;
mod sampling;
mod snapshot;
mod statements;
mod steps;
mod view;

pub use confirm::{confirm, confirm_with_facts, part_shown};
pub use graph::{Node, enumerate_states};
pub use random::{Breach, Drawn};
pub use removals::Removals;
pub use sampling::sample_plan;
pub use snapshot::Snapshot;
pub use statements::{Neglect, StatementUse};
pub use view::*;

use crate::{Check, Execution, Fault, Move, Pid, Problem, Subject, host::Host};
use pml_exec::{Processor, Program};
use pml_ir::RoutineId;
use pml_lower::protocol::{Note, PID};
use pml_lower::{
    CLAIM, Code, Encoding, Facts, Followed, Layout, Plan, ProcessLayout, Setup, Style,
};
use pml_memory::Budget;
use pml_model::{LocationId, ProctypeId};
use pml_system::{Flags, Processes, Records, Slot};
use std::cell::OnceCell;
use std::sync::{Arc, atomic::AtomicBool};

pub struct Run<'a> {
    subject: Subject<'a>,
    facts: Arc<Facts<'a>>,
    /// Grows as processes are created.
    plan: Plan,
    setup: Setup,
    style: Style,
    processor: Processor<Code<'a>>,
    /// For each pid, its counter and its first routine. A simulation reads them at every step.
    dispatch: Vec<(Slot, RoutineId)>,
    records: Records,
    /// For the present layout, by the address of an expression that outlives the run.
    evaluations: rustc_hash::FxHashMap<usize, Box<Evaluation>>,
    execution: Execution,
    host: Host<'a>,
    state: Vec<u64>,
    /// Who is inside an atomic sequence, and not blocked.
    holder: Option<Pid>,
    /// Those who move in an atomic sequence that has been taken as endless.
    diverging: Processes,
    /// A run-time error has ended the run.
    over: bool,
    /// A step was given up, at the stop flag or a limit.
    was_cut_short: bool,
    /// Whose moves from this state the records are.
    offered: Option<Turn>,
    /// How many they are, which spares a division.
    offers: usize,
    /// The flags of the last move's record.
    last_flags: Flags,
    /// How many processes there were when they were last counted.
    last_count: usize,
    /// An encoding that knows which values are dead. Only some explanations need it.
    liveness: OnceCell<Box<Encoding<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Everyone,
    Only(Pid),
}

fn processor<'a>(
    facts: &Arc<Facts<'a>>,
    plan: &Plan,
    setup: &Setup,
    style: Style,
    execution: Execution,
) -> Processor<Code<'a>> {
    let code = Code::new(
        Arc::new(Encoding::new(facts.clone(), plan, setup.clone())),
        style,
        0,
    );
    Processor::new(Arc::new(Program::new(code, execution)))
}

fn dispatch(code: &Code) -> Vec<(Slot, RoutineId)> {
    let layout = &code.encoding.layout;
    let nobody = vec![0; layout.state_words];
    let entry = |process: &ProcessLayout| (process.counter, code.moves_of(process.pid, &nobody));
    layout.processes.iter().map(entry).collect()
}

impl<'a> Run<'a> {
    /// `check` says whether a never claim or the monitor runs too. `stop` ends a long `d_step`.
    pub fn start(subject: Subject<'a>, check: Check, stop: &'a AtomicBool) -> Result<Self, Fault> {
        Self::with_facts(subject, Arc::new(Facts::new(subject.model)), check, stop)
    }

    /// Spares the analysis of the model, which all its runs can share.
    pub fn with_facts(
        subject: Subject<'a>,
        facts: Arc<Facts<'a>>,
        check: Check,
        stop: &'a AtomicBool,
    ) -> Result<Self, Fault> {
        let (plan, setup, style) = (
            Plan::new(&facts),
            check.setup(subject.model),
            Style::Stepwise,
        );
        let mut processor = processor(&facts, &plan, &setup, style, Execution::Interpreted);
        let mut host = Host::new(subject, stop);
        let mut state = vec![0; processor.library().encoding.layout.state_words];
        let mut records = Records::new(processor.library().shape);
        processor.call(Code::START, &state, &mut records, &mut host);
        if let Some(fault) = host.log.entries().find_map(|entry| entry.fault()) {
            return Err(fault);
        }
        state.copy_from_slice(records.shape().state(records.get(0)));
        Ok(Self {
            subject,
            facts,
            plan,
            setup,
            style,
            dispatch: dispatch(processor.library()),
            processor,
            records,
            evaluations: Default::default(),
            execution: Execution::Interpreted,
            host,
            state,
            holder: None,
            diverging: Processes::default(),
            over: false,
            was_cut_short: false,
            offered: None,
            offers: 0,
            last_flags: Flags::empty(),
            last_count: 0,
            liveness: OnceCell::new(),
        })
    }

    /// Lets the run compile what it executes often. One that confirms a counterexample never does.
    pub fn accelerated(mut self) -> Self {
        self.execution = Execution::Tiered;
        self.lay_out();
        self
    }

    /// Keeps no writes, messages or printing in the effects of a move.
    pub fn without_narration(mut self) -> Self {
        self.host.log.narrates = false;
        self
    }

    /// Lists in the effects of a move which statements it executed.
    pub fn following_statements(mut self) -> Self {
        self.setup.followed = Followed::All;
        self.lay_out();
        self
    }

    /// Follows the plan. The state keeps its meaning only if the plan has not grown.
    fn lay_out(&mut self) {
        self.processor = processor(
            &self.facts,
            &self.plan,
            &self.setup,
            self.style,
            self.execution,
        );
        self.dispatch = dispatch(self.processor.library());
        self.evaluations.clear();
        self.records = Records::new(self.processor.library().shape);
        self.offered = None;
    }

    /// From now on, the run is over at a state whose moves take more memory than is left.
    pub(crate) fn limit_records(&mut self, budget: &Budget) {
        self.host.charge_to(Some(budget));
    }

    /// From now on, the run is over at a `d_step` that loops about this often.
    pub fn limit_d_steps(&mut self, turns: u64) {
        self.host.max_d_step_turns = turns;
    }

    /// Where a `d_step` has met that limit since this was last asked.
    pub fn take_long_d_step(&mut self) -> Option<LocationId> {
        self.host.long_d_step.take()
    }

    /// Whether a lack of moves may be due to the stop flag or a limit, and not to the model.
    pub fn was_cut_short(&self) -> bool {
        self.was_cut_short
    }

    pub(crate) fn state_bytes(&self) -> usize {
        size_of_val(&*self.state)
    }

    /// What can happen next: only the moves of the process in an atomic sequence, if it has any.
    /// None at the end of a run.
    pub fn moves(&mut self) -> Vec<Move> {
        self.moves_in(self.turn())
    }

    /// None if it is not one of [`Run::moves`]. After a fatal fault the run is over, and its
    /// state is as it was when the faulty statement began.
    pub fn take(&mut self, chosen: Move) -> Option<Effects> {
        let record = self.record_of(chosen)?;
        let mut effects = self.effects(record);
        self.follow(record);
        if self.holder.is_none() && !self.over {
            effects.faults.extend(self.end_line(chosen));
        }
        Some(effects)
    }

    /// Goes to the state of a record.
    #[inline]
    fn follow(&mut self, record: usize) {
        let (shape, emitted) = (self.records.shape(), self.records.get(record));
        let label = shape.label(emitted);
        self.last_flags = label.flags();
        self.over = label.has(Flags::FATAL);
        if !self.over {
            self.state.copy_from_slice(shape.state(emitted));
        } else if let Some(state) = self
            .host
            .log
            .of_record(record)
            .filter_map(|entry| entry.state)
            .last()
        {
            self.state.copy_from_slice(state);
        }
        self.offered = None;
        let mover = label.last_mover();
        self.holder =
            (label.has(Flags::CONTINUES) && self.offer(Turn::Only(mover)) > 0).then_some(mover);
    }

    /// The end of a step ends the line that a monitor is reading.
    fn end_line(&mut self, last: Move) -> Option<Fault> {
        let encoding = &self.processor.library().encoding;
        let monitor = encoding.layout.observer.filter(|_| encoding.setup.events)?;
        self.offered = None;
        let Ok(is_accepted) = self.host.end_line(monitor, &mut self.state) else {
            self.recover();
            return None;
        };
        let (pid, transition) = last.partner.unwrap_or((last.pid, last.transition));
        (!is_accepted).then(|| Fault {
            problem: Problem::Monitor,
            span: self.subject.model[transition].span,
            pid: Some(pid),
            transition: Some(transition),
        })
    }

    /// Whether the last move began an atomic sequence, or went on with one, and it is not blocked.
    pub fn is_inside_atomic(&mut self) -> bool {
        self.holder.is_some()
    }

    /// The state just before the first assertion that fails in `chosen`, even inside a `d_step`.
    pub fn before_failure(&mut self, chosen: Move) -> Option<Snapshot> {
        let record = self.record_of(chosen)?;
        let failure = self
            .host
            .log
            .of_record(record)
            .find(|entry| entry.fault().is_some())?;
        Some(self.snapshot_of(failure.state.unwrap_or(&self.state)))
    }

    /// The processes that fairness regards as enabled. A waiting rendezvous receiver is not, and nobody
    /// is after an endless step.
    pub fn enabled(&mut self) -> Vec<Pid> {
        if self.has_diverged() {
            return Vec::new();
        }
        let mut pids: Vec<_> = self
            .moves_in(Turn::Everyone)
            .iter()
            .map(|it| it.pid)
            .collect();
        pids.dedup();
        pids
    }

    fn layout(&self) -> &Layout<'a> {
        &self.processor.library().encoding.layout
    }

    fn turn(&self) -> Turn {
        self.holder.map_or(Turn::Everyone, Turn::Only)
    }

    fn moves_in(&mut self, turn: Turn) -> Vec<Move> {
        (0..self.offer(turn))
            .filter_map(|record| self.host.log.move_of(record))
            .collect()
    }

    fn record_of(&mut self, chosen: Move) -> Option<usize> {
        let find = |run: &mut Self, turn| {
            (0..run.offer(turn)).find(|&record| run.host.log.move_of(record) == Some(chosen))
        };
        if self.holder.is_some() || !self.has_room_for(chosen.pid) {
            return find(self, self.turn());
        }
        // Only a move that needs `timeout` depends on what the other processes can do.
        let turn = self
            .offered
            .filter(|&turn| turn == Turn::Everyone && chosen.pid != CLAIM)
            .unwrap_or(Turn::Only(chosen.pid));
        find(self, turn).or_else(|| find(self, Turn::Everyone))
    }

    fn has_room_for(&self, pid: Pid) -> bool {
        if pid == CLAIM {
            self.layout().claim.is_some()
        } else {
            pid.index() < self.layout().processes.len()
        }
    }

    /// Makes the records the moves of this turn, and gives their number.
    fn offer(&mut self, turn: Turn) -> usize {
        while self.offered != Some(turn) {
            self.records.truncate(0);
            self.host.log.clear();
            (self.offered, self.offers) = (Some(turn), 0);
            if self.over {
                break;
            }
            let routine = match turn {
                Turn::Everyone => Code::MOVES,
                Turn::Only(pid) => match self.dispatch.get(pid.index()) {
                    Some((counter, first)) => RoutineId(first.0 + counter.read(&self.state) as u32),
                    None => self.processor.library().moves_of(pid, &self.state),
                },
            };
            if let Turn::Only(pid) = turn {
                self.processor.scratch_mut()[PID] = pid.0;
            }
            self.processor
                .call(routine, &self.state, &mut self.records, &mut self.host);
            let (shape, mut halts) = (self.records.shape(), false);
            for record in self.records.iter() {
                halts |= shape.label(record).has(Flags::HALT);
                self.offers += 1;
            }
            if halts || self.host.interruption.is_some() {
                self.recover();
            }
        }
        self.offers
    }

    /// Everything that a `run` may start shares the pool at once, so that few new layouts are needed.
    fn admit(&mut self, pid: Pid, proctype: ProctypeId) {
        self.plan.admit(&self.facts, pid, proctype);
        self.plan.pool(&self.facts, self.facts.started());
    }

    /// After a step that halted: either the plan must grow, or the run cannot go on.
    fn recover(&mut self) {
        let snapshot = self.snapshot();
        let unplanned = self
            .host
            .log
            .entries()
            .filter_map(|entry| match entry.note {
                Note::Unplanned(proctype) => Some((Pid(entry.arguments[0] as u8), proctype)),
                _ => None,
            });
        let unplanned: Vec<_> = unplanned.collect();
        if !unplanned.is_empty() {
            unplanned
                .into_iter()
                .for_each(|(pid, proctype)| self.admit(pid, proctype));
            self.lay_out();
        }
        self.restore(&snapshot);
        self.over = self.host.interruption.take().is_some();
        self.was_cut_short |= self.over;
    }
}
