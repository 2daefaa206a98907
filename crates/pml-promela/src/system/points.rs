//! What a search needs to know about each value of each program counter.

use pml_lower::{Ample, Encoding, ProcessLayout};
use pml_model::Location;
use pml_system::{Flags, Pid, Privacy, Slot};
use std::sync::Arc;

#[derive(Clone, Copy)]
struct Point {
    finished: bool,
    end: bool,
    marks: Flags,
    may_run: bool,
    ample: Ample,
}

const NOWHERE: Point = Point {
    finished: true,
    end: true,
    marks: Flags::empty(),
    may_run: false,
    ample: Ample::Never,
};

fn marks_of(location: &Location) -> Flags {
    Flags::ACCEPT.when(location.accept) | Flags::PROGRESS.when(location.progress)
}

struct Counter {
    slot: Slot,
    /// Shared by the processes of the pool.
    points: Arc<[Point]>,
}

impl Counter {
    fn new(encoding: &Encoding, process: &ProcessLayout) -> Self {
        let facts = &encoding.facts;
        let mut points = vec![NOWHERE; process.counter_limit() as usize];
        for (counter, instance, id) in process.points(facts) {
            let at = &facts.model[id];
            points[counter as usize] = Point {
                finished: id == facts.model[at.owner].exit,
                end: at.end,
                marks: marks_of(at),
                may_run: facts.may_run(id),
                ample: encoding.ample(process.pid, instance, id),
            };
        }
        Self {
            slot: process.counter,
            points: points.into(),
        }
    }

    #[inline]
    fn at(&self, state: &[u64]) -> Point {
        self.points[self.slot.read(state) as usize]
    }
}

pub struct Points {
    processes: Vec<Counter>,
    traces: Vec<Counter>,
    has_pool: bool,
    /// The processes that have a private step somewhere.
    pub reducible: Vec<Pid>,
}

impl Points {
    pub fn new(encoding: &Encoding) -> Self {
        let (layout, facts) = (&encoding.layout, &encoding.facts);
        let mut processes: Vec<Counter> = Vec::new();
        for process in &layout.processes {
            let counter = match processes
                .last()
                .filter(|_| layout.pool.is_some_and(|pool| process.pid > pool.first))
            {
                Some(older) => Counter {
                    slot: process.counter,
                    points: older.points.clone(),
                },
                None => Counter::new(encoding, process),
            };
            processes.push(counter);
        }
        let traces = layout.traces.iter().map(|&(trace, slot)| {
            let point = |&at| Point {
                marks: marks_of(&facts.model[at]),
                ..NOWHERE
            };
            Counter {
                slot,
                points: facts.ranked(trace).iter().map(point).collect(),
            }
        });
        let is_reducible = |pid: &Pid| {
            processes[pid.index()]
                .points
                .iter()
                .any(|it| it.ample != Ample::Never)
        };
        Self {
            reducible: layout
                .processes
                .iter()
                .map(|it| it.pid)
                .filter(is_reducible)
                .collect(),
            traces: traces.collect(),
            has_pool: layout.pool.is_some(),
            processes,
        }
    }

    #[inline]
    pub fn privacy(&self, encoding: &Encoding, pid: Pid, state: &[u64]) -> Privacy {
        match self.processes[pid.index()].at(state).ample {
            Ample::Never => Privacy::Shared,
            // Following each choice only pays by sparing its interleavings with others.
            Ample::Always if self.has_company(state, pid) => Privacy::Private,
            Ample::IfNoRunIsLeft if self.processes.iter().any(|it| it.at(state).may_run) => {
                Privacy::Shared
            }
            Ample::IfExclusive if !encoding.is_exclusive(pid, state) => Privacy::Shared,
            Ample::Always | Ample::IfSingle | Ample::IfExclusive | Ample::IfNoRunIsLeft => {
                Privacy::PrivateIfSingle
            }
        }
    }

    /// Those of [`Points::reducible`] that exist, or all of them if there is no pool.
    #[inline]
    pub fn reducible_in(&self, state: &[u64]) -> &[Pid] {
        match self.has_pool {
            true => {
                &self.reducible[..self
                    .reducible
                    .partition_point(|pid| self.processes[pid.index()].slot.read(state) != 0)]
            }
            false => &self.reducible,
        }
    }

    /// Whether any process but this one has not finished.
    #[inline]
    fn has_company(&self, state: &[u64], pid: Pid) -> bool {
        let mut all = self.processes.iter().enumerate().rev();
        all.any(|(other, counter)| other != pid.index() && !counter.at(state).finished)
    }

    pub fn may_rest(&self, pid: Pid, state: &[u64]) -> bool {
        self.processes[pid.index()].at(state).end
    }

    pub fn may_all_rest(&self, state: &[u64]) -> bool {
        self.processes.iter().all(|it| it.at(state).end)
    }

    #[inline]
    pub fn marks(&self, state: &[u64]) -> Flags {
        (self.processes.iter().chain(&self.traces))
            .fold(Flags::empty(), |all, it| all | it.at(state).marks)
    }
}
