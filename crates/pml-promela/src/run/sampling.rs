//! Guesses which processes are stable, from a few random runs. A wrong guess only costs a restart.

use crate::{Cell, Check, Move, Pid, Run, Subject};
use fastrand::Rng;
use pml_lower::{Facts, Plan, Stable};
use pml_memory::Budget;
use pml_model::{Action, MAX_PROCESSES, ProctypeId, TransitionId};
use std::collections::BTreeSet;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

const RUNS: usize = 6;
/// A run is given up after this many moves that create no process. One that is the only move counts
/// as 1, and one among several as more.
const MOST_IDLE: usize = 40_000;
const IDLE_CHOICE: usize = 100;
/// Anonymous processes keep so many pids once they have finished, which lets those be stable.
const MOST_LINGERING: usize = 24;
/// Sampling ends when the states that it has made add up to this many bytes, or one is this wide.
const MOST_BYTES: usize = 1 << 30;
const WIDEST: usize = 1 << 20;

/// The model must be known to start without a run-time error.
pub fn sample_plan<'a>(
    subject: Subject<'a>,
    facts: &Arc<Facts<'a>>,
    anonymous: bool,
    stop: &'a AtomicBool,
    budget: &Budget,
) -> Plan {
    let run = Run::with_facts(subject, facts.clone(), Check::Safety, stop);
    let mut run = run.expect("the model starts").without_narration();
    run.limit_records(budget);
    let mut sample = Sample::new(facts, anonymous, &run);
    let (start, mut random) = (run.snapshot(), Rng::with_seed(0));
    for _ in 0..RUNS {
        if !sample.take_run(&mut run, &mut random, stop) {
            break;
        }
        run.restore(&start);
    }
    sample.into_plan()
}

struct Sample<'s, 'a> {
    facts: &'s Facts<'a>,
    /// Its stable processes are those that each pid had first.
    plan: Plan,
    /// The first pid that is not stable, and what has had each pid.
    boundary: usize,
    seen: BTreeSet<(Pid, ProctypeId)>,
    taken: BTreeSet<TransitionId>,
    /// The `run`s that a process could have taken again when its run was given up.
    repeated: BTreeSet<TransitionId>,
    /// Whether another run could have gone otherwise.
    had_choice: bool,
    bytes: usize,
}

impl<'s, 'a> Sample<'s, 'a> {
    fn new(facts: &'s Facts<'a>, anonymous: bool, start: &Run) -> Self {
        let (model, mut plan) = (facts.model, Plan::default());
        plan.anonymous = anonymous;
        for &variable in facts
            .variables(None)
            .iter()
            .filter(|&&it| !facts.is_written(it))
        {
            let read = |element| {
                start.read(Cell {
                    pid: None,
                    variable,
                    element,
                })
            };
            plan.globals.insert(
                variable,
                (0..model[variable].elements()).map(read).collect(),
            );
        }
        let (seen, taken, repeated) = Default::default();
        let mut sample = Self {
            facts,
            plan,
            boundary: MAX_PROCESSES,
            seen,
            taken,
            repeated,
            had_choice: false,
            bytes: 0,
        };
        (start.processes().iter()).for_each(|it| sample.note_birth(start, it.pid));
        sample
    }

    fn note_birth(&mut self, run: &Run, pid: Pid) {
        let Some(process) = run.process(pid) else {
            return;
        };
        let read = |&variable| {
            run.read(Cell {
                pid: Some(pid),
                variable,
                element: 0,
            })
        };
        let values: Vec<_> = self
            .facts
            .constants(process.proctype)
            .iter()
            .map(read)
            .collect();
        self.seen.insert((pid, process.proctype));
        match self.plan.stable.get_mut(pid.index()) {
            Some(stable) if stable.proctype == process.proctype => stable.allow(&values),
            Some(_) => self.boundary = self.boundary.min(pid.index()),
            None => self.plan.stable.push(Stable {
                proctype: process.proctype,
                constants: values.into_iter().map(Some).collect(),
            }),
        }
    }

    /// Goes on while any process can still reach a `run`. Says whether another run is worth taking.
    fn take_run(&mut self, run: &mut Run, random: &mut Rng, stop: &AtomicBool) -> bool {
        let (mut idle, mut births, mut unused) = (0, 0, run.processes().len());
        while idle < MOST_IDLE && births < 2 * MAX_PROCESSES {
            let processes = run.processes();
            let creators: Vec<_> = processes
                .iter()
                .filter(|it| self.facts.may_run(it.location))
                .collect();
            if creators.is_empty() {
                break;
            }
            let moves = run.moves();
            self.bytes += moves.len() * run.state_bytes();
            self.had_choice |= moves.len() > 1;
            idle += if moves.len() > 1 { IDLE_CHOICE } else { 1 };
            let is_spent = self.bytes > MOST_BYTES
                || run.state_bytes() > WIDEST
                || stop.load(Ordering::Relaxed);
            let chosen = self
                .choose(moves, |pid| creators.iter().any(|it| it.pid == pid), random)
                .filter(|_| !is_spent);
            let Some((chosen, effects)) =
                chosen.and_then(|chosen| Some((chosen, run.take(chosen)?)))
            else {
                self.had_choice |= is_spent;
                break;
            };
            for &pid in &effects.created {
                // An anonymous stable process is never removed, so its pid cannot be used again.
                if self.plan.anonymous && pid.index() < unused {
                    self.boundary = self.boundary.min(pid.index());
                }
                unused = unused.max(pid.index() + 1);
                self.note_birth(run, pid);
                self.note_taken(chosen.transition, run, pid);
                (idle, births) = (0, births + 1);
            }
        }
        let creators = run
            .processes()
            .into_iter()
            .map(|it| it.location)
            .filter(|&at| self.facts.may_run(at));
        let creators: BTreeSet<_> = creators.collect();
        self.had_choice |= !creators.is_empty() && !run.moves().is_empty();
        self.repeated.extend(
            creators
                .into_iter()
                .flat_map(|at| self.facts.repeated_runs_from(at)),
        );
        self.had_choice && births < MAX_PROCESSES / 2 && self.bytes <= MOST_BYTES
    }

    /// A `d_step` does not say which of its `run`s it took, so all that start this proctype count.
    fn note_taken(&mut self, transition: TransitionId, run: &Run, child: Pid) {
        let (facts, proctype) = (self.facts, run.process(child).map(|it| it.proctype));
        if facts.started_by(transition).is_some() {
            self.taken.insert(transition);
        } else {
            let all = facts.model[facts.model[transition].owner].transition_ids();
            self.taken
                .extend(all.filter(|&it| facts.started_by(it) == proctype));
        }
    }

    /// Creators mostly go first. Among anonymous processes they always do, as in a search.
    fn choose(
        &self,
        mut moves: Vec<Move>,
        is_creator: impl Fn(Pid) -> bool,
        random: &mut Rng,
    ) -> Option<Move> {
        let (model, anonymous) = (self.facts.model, self.plan.anonymous);
        let is_removal =
            |it: &Move| anonymous && matches!(model[it.transition].action, Action::Exit);
        let removal = moves
            .iter()
            .copied()
            .find(|it| is_removal(it) && it.pid.index() >= MOST_LINGERING);
        moves.retain(|it| !is_removal(it));
        let is_eager = anonymous || random.bool();
        let eager: Vec<_> = moves
            .iter()
            .copied()
            .filter(|it| is_eager && is_creator(it.pid))
            .collect();
        (removal.or_else(|| random.choice(eager))).or_else(|| random.choice(moves))
    }

    fn into_plan(mut self) -> Plan {
        let (facts, model, most) = (self.facts, self.facts.model, self.plan.stable.len());
        let existing: BTreeSet<_> = self.seen.iter().map(|&(_, proctype)| proctype).collect();
        let runs = existing
            .iter()
            .flat_map(|&it| model[it].transition_ids())
            .filter(|&it| facts.started_by(it).is_some());
        // What may come late is planned for now, so that it does not undo a large search.
        let late: Vec<_> = runs
            .filter(|it| {
                self.had_choice && (!self.taken.contains(it) || self.repeated.contains(it))
            })
            .collect();
        let is_late_creator = |it: &Stable| late.iter().any(|&run| model[run].owner == it.proctype);
        if let Some(creator) = self
            .plan
            .stable
            .iter()
            .position(is_late_creator)
            .filter(|_| !self.plan.anonymous)
        {
            // It may get the pid of any younger process that can be removed.
            let lasting = self
                .plan
                .stable
                .iter()
                .rposition(|it| !facts.may_finish(it.proctype));
            self.boundary = self.boundary.min(1 + creator.max(lasting.unwrap_or(0)));
        }
        let pooled = self
            .seen
            .iter()
            .filter(|(pid, _)| pid.index() >= self.boundary)
            .map(|&(_, proctype)| proctype);
        self.plan.pool(
            facts,
            pooled.chain(late.iter().filter_map(|&it| facts.started_by(it))),
        );
        self.plan.cut_stable(facts, self.boundary);
        self.plan.make_room(facts, most + late.len().min(4));
        self.plan
    }
}
