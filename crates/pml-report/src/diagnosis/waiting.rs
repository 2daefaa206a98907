//! What blocked processes wait for, and whether they wait for each other.

use super::Diagnosis;
use super::influence::{Influence, Need, assigned_variables, find_cycle};
use super::parts::{Fact, locate_channel, quote};
use super::syntax::arguments;
use crate::view::join_words;
use pml_engine::{Pid, Process};
use pml_model::{Action, Expr, LocationId, Model, Place, TransitionId};

/// What keeps a process from moving.
#[derive(Default)]
struct Obstacles {
    facts: Vec<Fact>,
    needs: Vec<Need>,
}

impl Diagnosis<'_, '_> {
    /// For a state in which nothing can move.
    pub fn explain_standstill(&mut self) {
        let model = self.wording.model;
        let processes = self.run.processes();
        let assigned = assigned_variables(model);
        let influence = |&process: &Process| Influence::of(model, self.run, process, &assigned);
        let influences: Vec<_> = processes.iter().map(influence).collect();

        let mut waits_for = vec![Vec::new(); processes.len()];
        for &process in processes
            .iter()
            .filter(|process| !model[process.location].end)
        {
            let needs = self.explain_wait(0, process, "waits");
            for need in needs {
                let others = || {
                    processes
                        .iter()
                        .zip(&influences)
                        .filter(|(other, _)| other.pid != process.pid)
                };
                if !others().any(|(_, influence)| influence.may_meet(need)) {
                    self.note(1, self.hopeless(need));
                }
                let helpers = others().filter(|(_, influence)| influence.likely_meets(need));
                let helpers = helpers.map(|(other, _)| other.pid).collect();
                waits_for[usize::from(process.pid)].extend(self.holder_among(helpers, need));
            }
        }
        self.list_resting(&processes);
        if let Some(cycle) = find_cycle(&waits_for) {
            let name = |&at: &usize| self.wording.process(processes[at].into());
            let rest: Vec<_> = cycle[1..].iter().chain(&cycle[..1]).map(name).collect();
            let rest = rest.join(", which waits for ");
            self.note(
                0,
                format!(
                    "This is a circular wait: {} waits for {rest}.",
                    name(&cycle[0])
                ),
            );
        }
    }

    /// Names the guards of a blocked process, and says why each is false.
    pub(super) fn explain_wait(&mut self, depth: usize, process: Process, verb: &str) -> Vec<Need> {
        let (model, pid) = (self.wording.model, Some(process.pid));
        let name = self.wording.process(process.into());
        let guards = guards(model, process.location);
        let span = match guards[..] {
            [only] => model[only].span,
            _ => model[process.location].span,
        };
        let place = self.wording.place_with_caller(span);
        let quoted = join_words(
            guards
                .iter()
                .map(|&guard| quote(self.wording.statement(guard))),
            "or",
        );
        self.note(depth, format!("{name} {verb} at {place} for {quoted}"));

        let mut obstacles = Obstacles::default();
        let provided = model[process.proctype].provided.as_ref();
        if let Some(clause) = provided.filter(|clause| self.truth(clause, pid) == Some(false)) {
            let text = format!("its `provided` clause, {}, is false", self.quote(clause));
            obstacles.facts.push(Fact::Other(text));
            self.add_condition(&mut obstacles, clause, pid);
        }
        for guard in guards {
            self.add_guard(&mut obstacles, &model[guard].action, pid);
        }
        self.state_facts(depth + 1, obstacles.facts, pid);
        let mut seen = rustc_hash::FxHashSet::default();
        obstacles.needs.retain(|&need| seen.insert(need));
        obstacles.needs
    }

    fn add_guard(&mut self, obstacles: &mut Obstacles, guard: &Action, pid: Option<Pid>) {
        match guard {
            Action::Condition(condition) if self.truth(condition, pid) == Some(false) => {
                self.add_condition(obstacles, condition, pid);
            }
            Action::Send { channel, .. } => self.add_channel(obstacles, channel, true, pid),
            Action::Receive { receive, .. } => {
                self.add_channel(obstacles, &receive.channel, false, pid);
                for argument in arguments(guard) {
                    obstacles.facts.extend(self.deciding_facts(argument, pid));
                }
            }
            _ => {}
        }
    }

    fn add_condition(&mut self, obstacles: &mut Obstacles, condition: &Expr, pid: Option<Pid>) {
        let facts = self.deciding_facts(condition, pid);
        obstacles
            .needs
            .extend(facts.iter().filter_map(|fact| match *fact {
                Fact::Variable(cell) if cell.pid.is_none() => Some(Need::Write(cell)),
                _ => None,
            }));
        obstacles.facts.extend(facts);
    }

    fn add_channel(
        &mut self,
        obstacles: &mut Obstacles,
        place: &Place,
        sending: bool,
        pid: Option<Pid>,
    ) {
        let Some(id) = locate_channel(self.wording.model, self.run, place, pid) else {
            return;
        };
        let Some(channel) = self.run.channel(id) else {
            return;
        };
        let name = self.wording.channel(self.run, id);
        if channel.ty.capacity == 0 {
            let partner = if sending {
                "take this message"
            } else {
                "send a matching message"
            };
            let text =
                format!("`{name}` is a rendezvous channel, and no process is ready to {partner}");
            obstacles.facts.push(Fact::Other(text));
        } else {
            obstacles.facts.push(Fact::Channel(id));
        }
        match channel.messages.first() {
            _ if sending => obstacles.needs.push(Need::Receive(id)),
            None => obstacles.needs.push(Need::Send(id)),
            Some(first) => {
                let first = self.wording.message(self.run, &channel.ty.fields, first);
                let text = format!("the first message in `{name}`, {first}, does not match");
                obstacles.facts.push(Fact::Other(text));
            }
        }
    }

    /// The process that last wrote a variable holds it, if it can write it again.
    fn holder_among(&self, helpers: Vec<Pid>, need: Need) -> Vec<Pid> {
        let Need::Write(cell) = need else {
            return helpers;
        };
        match self.history.writer(cell) {
            Some(last) if helpers.contains(&last.actor.pid) => vec![last.actor.pid],
            _ => helpers,
        }
    }

    fn hopeless(&self, need: Need) -> String {
        let (verb, name) = match need {
            Need::Write(cell) => ("write", self.wording.cell(cell, None)),
            Need::Send(id) => ("send to", self.wording.channel(self.run, id)),
            Need::Receive(id) => ("receive from", self.wording.channel(self.run, id)),
        };
        format!("no other process can still {verb} `{name}`")
    }

    /// The processes that are where they may stay.
    fn list_resting(&mut self, processes: &[Process]) {
        let model = self.wording.model;
        let resting = processes
            .iter()
            .filter(|process| model[process.location].end);
        let (ended, labelled): (Vec<&Process>, _) =
            resting.partition(|process| process.location == model[process.proctype].exit);
        for (group, one, many) in [
            (labelled, "rests at an `end` label", "rest at `end` labels"),
            (ended, "has ended", "have ended"),
        ] {
            let names = group
                .iter()
                .map(|&&process| self.wording.process(process.into()));
            let names = join_words(names, "and");
            match group.len() {
                0 => {}
                1 => self.note(0, format!("{names} {one}")),
                _ => self.note(0, format!("{names} {many}")),
            }
        }
    }
}

/// The statements on offer at a location, with each `d_step` opened to its first ones.
fn guards(model: &Model, location: LocationId) -> Vec<TransitionId> {
    let opened = model[location]
        .transitions()
        .flat_map(|id| match model[id].action {
            Action::DStep => model[model[id].target].transitions().collect(),
            _ => vec![id],
        });
    opened.collect()
}
