//! What blocked processes wait for, and whether they wait for each other.

use super::Diagnosis;
use super::influence::{Influence, Need, assigned_variables, find_cycle};
use super::parts::{Fact, locate_channel, quote};
use super::syntax::operands;
use crate::view::join_words;
use pml_engine::{ChannelId, Pid, Process};
use pml_model::{Action, Expr, ExprKind, LocationId, Model, Place, Receive, TransitionId};
use rustc_hash::FxHashSet;

/// A statement, after the location that offers it.
type Guard = (LocationId, TransitionId);

/// What keeps a process from moving.
pub(super) struct Obstacles {
    pub facts: Vec<Fact>,
    needs: Vec<Need>,
}

impl Diagnosis<'_, '_> {
    /// For a state in which nothing can move.
    pub fn explain_deadlock(&mut self) {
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
                let helpers: Vec<_> = helpers.map(|(other, _)| other.pid).collect();
                let holder = self.history.holder(process.pid, need, &helpers);
                waits_for[process.pid.index()].extend(holder.map_or(helpers, |pid| vec![pid]));
            }
        }
        self.list_resting(&processes);
        self.suggest_end_label(&processes);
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

    /// For a process that has no move, while others may have.
    pub fn explain_standstill(&mut self, process: Process) {
        let model = self.wording.model;
        if process.location == model[process.proctype].exit {
            return self.list_resting(&[process]);
        }

        self.explain_wait(0, process, "waits");
    }

    /// Names the guards of a blocked process, and says why each is false.
    pub(super) fn explain_wait(&mut self, depth: usize, process: Process, verb: &str) -> Vec<Need> {
        let model = self.wording.model;
        let name = self.wording.process(process.into());
        let guards = guards(model, process.location);
        let span = match guards[..] {
            [(_, only)] => model[only].span,
            _ => self.wording.standing(process.location),
        };
        let (place, caller) = (self.wording.place(span), self.wording.caller(span));
        let quoted = join_words(
            guards
                .iter()
                .map(|&(_, guard)| quote(self.wording.statement(guard))),
            "or",
        );
        let provided = model[process.proctype].provided.as_ref();
        let held = provided.filter(|clause| self.truth(clause, Some(process.pid)) == Some(false));
        let link = if held.is_some() { "to execute" } else { "for" };
        self.note(
            depth,
            format!("{name} {verb} at {place} {link} {quoted}{caller}"),
        );

        let all = match held {
            Some(clause) => {
                self.note(
                    depth + 1,
                    format!("its `provided` clause, {}, is false", self.quote(clause)),
                );
                vec![self.condition_obstacles(clause, process.pid)]
            }
            None => self.obstacles_of_all(&guards, process.pid),
        };
        let facts = all.iter().flat_map(|each| each.facts.clone()).collect();
        self.state_facts(depth + 1, facts, Some(process.pid));
        let mut seen = FxHashSet::default();
        all.into_iter()
            .flat_map(|each| each.needs)
            .filter(|&need| seen.insert(need))
            .collect()
    }

    /// The run has found that none of the guards can be taken. Only the wording is worked out here.
    fn obstacles_of_all(&mut self, guards: &[Guard], pid: Pid) -> Vec<Obstacles> {
        let (mut all, mut is_one_executable) = (Vec::new(), false);
        for &(source, guard) in guards {
            let action = &self.wording.model[guard].action;
            if is_one_executable && matches!(action, Action::Else) {
                continue;
            }
            if self.run.is_outranked(pid, source, guard) {
                is_one_executable = true;
                let guard = quote(self.wording.statement(guard));
                let text = format!("{guard} gives way to a process of higher priority");
                all.push(Obstacles {
                    facts: vec![Fact::Other(text)],
                    needs: Vec::new(),
                });
            } else {
                all.extend(self.obstacles(action, pid));
            }
        }
        all
    }

    /// Of a statement that is not executable.
    pub(super) fn obstacles(&mut self, action: &Action, pid: Pid) -> Option<Obstacles> {
        match action {
            Action::Condition(condition) => Some(self.condition_obstacles(condition, pid)),
            Action::Send { channel, .. } => self.send_obstacles(channel, pid),
            Action::Receive { receive, .. } => self.receive_obstacles(receive, pid),
            _ => None,
        }
    }

    fn condition_obstacles(&mut self, condition: &Expr, pid: Pid) -> Obstacles {
        let facts = self.deciding_facts(condition, Some(pid));
        let needs = facts.iter().filter_map(|fact| match *fact {
            Fact::Variable(cell) if cell.pid.is_none() => Some(Need::Write(cell)),
            _ => None,
        });
        Obstacles {
            needs: needs.collect(),
            facts,
        }
    }

    fn send_obstacles(&mut self, place: &Place, pid: Pid) -> Option<Obstacles> {
        let id = locate_channel(self.wording.model, self.run, place, Some(pid))?;
        let fact = match self.run.channel(id)?.ty.capacity {
            0 => self.unmet_rendezvous(id, "no process is ready to take this message"),
            _ => Fact::Channel(id),
        };
        Some(Obstacles {
            facts: vec![fact],
            needs: vec![Need::Receive(id)],
        })
    }

    fn receive_obstacles(&mut self, receive: &Receive, pid: Pid) -> Option<Obstacles> {
        let id = locate_channel(self.wording.model, self.run, &receive.channel, Some(pid))?;
        let channel = self.run.channel(id)?;
        let (mut facts, mut need) = (vec![Fact::Channel(id)], Need::Send(id));
        if channel.ty.capacity == 0 {
            let mut offered = self.run.moves().into_iter().filter_map(|each| each.partner);
            let why = match offered.any(|(partner, _)| partner == pid) {
                true => "to fairness only its sender is able to move",
                false => "no process is ready to send a matching message",
            };
            facts = vec![self.unmet_rendezvous(id, why)];
        } else if let Some(first) = self.run.message(id, 0) {
            let name = self.wording.channel(self.run, id);
            facts.push(Fact::Other(if receive.anywhere {
                format!("no message in `{name}` matches")
            } else {
                need = Need::Receive(id);
                let first = self.wording.message(self.run, &channel.ty.fields, &first);
                format!("the first message in `{name}`, {first}, does not match")
            }));
        }
        let poll = Expr {
            kind: ExprKind::Poll(receive.clone()),
            span: receive.channel.span,
        };
        for operand in operands(&poll) {
            facts.extend(self.deciding_facts(operand, Some(pid)));
        }
        Some(Obstacles {
            facts,
            needs: vec![need],
        })
    }

    fn unmet_rendezvous(&self, id: ChannelId, why: &str) -> Fact {
        let name = self.wording.channel(self.run, id);
        Fact::Other(format!("`{name}` is a rendezvous channel, and {why}"))
    }

    fn hopeless(&self, need: Need) -> String {
        let (verb, name) = match need {
            Need::Write(cell) => ("write", self.wording.cell(cell, None)),
            Need::Send(id) => ("send to", self.wording.channel(self.run, id)),
            Need::Receive(id) => ("receive from", self.wording.channel(self.run, id)),
        };
        format!("no other process can still {verb} `{name}`")
    }

    /// A server that outlives its clients is the commonest deadlock that is no fault.
    fn suggest_end_label(&mut self, processes: &[Process]) {
        let model = self.wording.model;
        let (resting, blocked): (Vec<&Process>, _) =
            processes.iter().partition(|it| model[it.location].end);
        let have_ended = resting
            .iter()
            .all(|it| it.location == model[it.proctype].exit);
        if let [server] = blocked[..]
            && have_ended
            && awaits_requests(model, server)
        {
            let name = self.wording.process((*server).into());
            let advice = format!("If {name} may wait there for ever, put `end:` before its loop.");
            self.note(0, advice);
        }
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
fn guards(model: &Model, location: LocationId) -> Vec<Guard> {
    let offered = |at: LocationId| model[at].transitions().map(move |id| (at, id));
    let opened = offered(location).flat_map(|(at, id)| match model[id].action {
        Action::DStep => offered(model[id].target).collect(),
        _ => vec![(at, id)],
    });
    opened.collect()
}

/// Whether the process is at the head of a loop that opens only with receives.
fn awaits_requests(model: &Model, process: &Process) -> bool {
    let guards = Vec::from_iter(
        guards(model, process.location)
            .into_iter()
            .map(|(_, id)| id),
    );
    let receives = |&id: &TransitionId| matches!(model[id].action, Action::Receive { .. });
    let later = model[process.proctype].transition_ids();
    guards.iter().all(receives)
        && later
            .skip_while(|id| !guards.contains(id))
            .any(|id| model[id].target == process.location)
}
