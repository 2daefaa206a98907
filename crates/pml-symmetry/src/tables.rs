//! Turns proved renamings into what they do to the bytes of a state.

use crate::code::{Holder, Program};
use crate::population::Process;
use crate::proof::Proof;
use crate::renaming::{Map, Renaming};
use indexmap::IndexSet;
use pml_layers::symmetry::{Condition, Exchange, Life, Reference, Sort, Swap, Symmetry};
use pml_lower::CLAIM;
use pml_model::LocationId;
use pml_system::{Slot, bytes};

/// The proofs of a group are consecutive, and each swaps a member with the next.
pub fn symmetry(program: &Program, proofs: &[&Proof]) -> Symmetry {
    let mut tables = Tables {
        program,
        proofs,
        sorts: IndexSet::new(),
        references: Vec::new(),
    };
    tables.add_globals();
    tables.add_messages();
    (program.population.processes.iter()).for_each(|it| tables.add_process(it));
    let swaps = proofs.iter().enumerate().map(|(number, proof)| Swap {
        pids: proof.renaming.pids,
        slots: tables.moved_slots(&proof.renaming),
        values: tables.sorts.iter().map(|it| it[number].clone()).collect(),
    });
    let (swaps, conditions, lives) = (swaps.collect(), tables.conditions(), tables.lives());
    Symmetry::new(swaps, tables.references, conditions, lives)
}

struct Tables<'a> {
    program: &'a Program<'a>,
    proofs: &'a [&'a Proof],
    /// What each swap does to a value of each sort.
    sorts: IndexSet<Vec<Exchange>>,
    references: Vec<Reference>,
}

impl Tables<'_> {
    fn sort(&mut self, exchange: impl Fn(&Proof) -> Exchange) -> Option<Sort> {
        let all: Vec<_> = self.proofs.iter().map(|it| exchange(it)).collect();
        let does_nothing = all.iter().all(|it| *it == Exchange::Values(Vec::new()));
        (!does_nothing).then(|| Sort(self.sorts.insert_full(all).0))
    }

    fn sort_of(&mut self, holder: Holder) -> Option<Sort> {
        if (self.proofs.iter()).all(|it| it.renaming.of(holder) == Map::Same) {
            return None;
        }
        self.sort(|Proof { renaming, .. }| match renaming.of(holder) {
            Map::Bits(a, b) => Exchange::Bits(a as u8, b as u8),
            map => Exchange::Values(renaming.pairs(map).collect()),
        })
    }

    fn refer(
        &mut self,
        slots: impl Iterator<Item = Slot>,
        selector: Option<Slot>,
        sorts: &[Option<Sort>],
    ) {
        if sorts.iter().any(Option::is_some) {
            self.references.extend(slots.map(|slot| Reference {
                slot,
                selector,
                sorts: sorts.to_vec(),
            }));
        }
    }

    /// A tracked global is zero between steps.
    fn add_globals(&mut self) {
        let Program {
            population,
            holders,
            ..
        } = self.program;
        for &global in population.variables(None) {
            if population.known(None, global).is_none() && !population.is_tracked(global) {
                let sort = self.sort_of(holders.whole(global));
                let elements = 0..population.model[global].elements();
                self.refer(
                    elements.map(|it| population.element(None, global, it)),
                    None,
                    &[sort],
                );
            }
        }
    }

    /// The places beyond a channel's length are zero.
    fn add_messages(&mut self) {
        let Program {
            population,
            holders,
            ..
        } = self.program;
        for (channel, id) in population.channels.iter().zip(1..) {
            let Some((&length, messages)) = channel.slots.split_first() else {
                continue;
            };
            let fields = holders.fields(id);
            for (field, &holder) in fields.iter().enumerate() {
                let Some(sort) = self.sort_of(holder) else {
                    continue;
                };
                for (message, position) in messages.chunks(fields.len()).zip(0..) {
                    let lengths = 0..=channel.ty.capacity;
                    let sorts: Vec<_> = lengths.map(|it| (position < it).then_some(sort)).collect();
                    self.refer([message[field]].into_iter(), Some(length), &sorts);
                }
            }
        }
    }

    fn add_process(&mut self, process: &Process) {
        let (
            Program {
                population,
                holders,
                ..
            },
            pid,
        ) = (self.program, Some(process.pid));
        let proctype = &population.model[process.proctype];
        let is_removable = self.is_removable(process);
        for &local in (proctype.locals.iter()).filter(|&&it| population.known(pid, it).is_none()) {
            let holder = |at: LocationId| match population.is_tracked(local) {
                true => holders.live_at(at, local),
                false => (!is_removable || at != proctype.exit).then(|| holders.whole(local)),
            };
            let sorts: Vec<_> = (population.locations(process))
                .map(|at| self.sort_of(holder(at?)?))
                .collect();
            let elements = 0..population.model[local].elements();
            let slots = elements.map(|it| population.element(pid, local, it));
            self.refer(slots, Some(process.counter), &sorts);
        }
        let counter_sort = self.sort(|proof| {
            let moved = population.locations(process).flatten().filter_map(|at| {
                let image = *proof.mirror.locations.get(&at).filter(|&&it| at < it)?;
                Some((
                    population.counter_at(process, at),
                    population.counter_at(process, image),
                ))
            });
            Exchange::Values(moved.collect())
        });
        self.refer([process.counter].into_iter(), None, &[counter_sort]);
    }

    fn moved_slots(&self, renaming: &Renaming) -> Vec<(Slot, Slot)> {
        let Program {
            population,
            holders,
            ..
        } = self.program;
        let counter = |pid| population.processes[population.place_of(pid)].counter;
        let mut slots = vec![(counter(renaming.pids.0), counter(renaming.pids.1))];
        let owners = (population.processes.iter()).map(|it| (Some(it.pid), Some(it.proctype)));
        for (pid, proctype) in [(None, None)].into_iter().chain(owners) {
            let image = pid.map(|it| renaming.pid(it));
            for &variable in population.variables(proctype) {
                let dimensions = &holders.dimensions[variable.index()];
                if (pid != image || renaming.moves_elements(dimensions))
                    && population.known(pid, variable).is_none()
                {
                    let pairs = (0..population.model[variable].elements()).map(|it| {
                        let there =
                            population.element(image, variable, renaming.element(dimensions, it));
                        (population.element(pid, variable, it), there)
                    });
                    slots.extend(pairs.filter(|(here, there)| here.offset < there.offset));
                }
            }
        }
        for &(a, b) in &renaming.channels {
            let of = |id| {
                population
                    .channel(id)
                    .into_iter()
                    .flat_map(|it| it.slots.iter().copied())
            };
            slots.extend(of(a).zip(of(b)));
        }
        slots
    }

    fn is_removable(&self, process: &Process) -> bool {
        let spans = |(older, younger)| (older..=younger).contains(&process.pid);
        (self.proofs.iter()).any(|it| it.removes && spans(it.renaming.pids))
    }

    /// No step has gone on for ever, nobody can `run` a process, and each member has been created.
    fn conditions(&self) -> Vec<Condition> {
        let population = self.program.population;
        let undiverged = population.divergence().map(|slot| Condition {
            slot,
            allowed: vec![true],
        });
        let has_runs = (self.program.codes.iter()).any(|it| population.may_run(it.locations[0]));
        let of_processes = population.processes.iter().map(|process| {
            let must_exist = (self.proofs.iter())
                .any(|it| !it.removes && it.renaming.pid(process.pid) != process.pid);
            let allows = |at: Option<_>| at.map_or(!must_exist, |at| !population.may_run(at));
            let condition = Condition {
                slot: process.counter,
                allowed: population.locations(process).map(allows).collect(),
            };
            (has_runs && condition.allowed.contains(&false)).then_some(condition)
        });
        undiverged
            .into_iter()
            .chain(of_processes.flatten())
            .collect()
    }

    fn lives(&self) -> Vec<Life> {
        let population = self.program.population;
        let processes = population.processes.iter().filter(|it| it.pid != CLAIM);
        let lives = processes
            .skip_while(|it| !self.is_removable(it))
            .map(|process| Life {
                pid: process.pid,
                counter: process.counter,
                finished: self.is_removable(process).then(|| self.finished(process)),
            });
        lives.collect()
    }

    /// The bytes of a process at its closing brace, with only its constants left.
    fn finished(&self, process: &Process) -> Vec<u8> {
        let (population, pid) = (self.program.population, Some(process.pid));
        let (proctype, mut state) = (
            &population.model[process.proctype],
            vec![0; population.state_words()],
        );
        (process.counter).write(&mut state, population.counter_at(process, proctype.exit));
        for &local in &proctype.locals {
            for (&value, element) in population
                .known(pid, local)
                .unwrap_or_default()
                .iter()
                .zip(0..)
            {
                population
                    .element(pid, local, element)
                    .write(&mut state, value);
            }
        }
        bytes(&state)[process.bytes.start as usize..process.bytes.end as usize].to_vec()
    }
}
