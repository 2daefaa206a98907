//! What the search needs to know about each value of each program counter.

use crate::Pid;
use pml_lower::{Blueprint, Field, Slot, Urgency};

#[derive(Clone, Copy)]
pub struct Point {
    pub finished: bool,
    pub end: bool,
    pub accept: bool,
    pub progress: bool,
    pub may_run: bool,
    pub urgency: Urgency,
}

const ABSENT: Point = Point {
    finished: true,
    end: true,
    accept: false,
    progress: false,
    may_run: false,
    urgency: Urgency::Never,
};

pub struct SlotPoints {
    pub pid: Pid,
    counter: Field,
    points: Vec<Point>,
}

impl SlotPoints {
    fn new(blueprint: &Blueprint, slot: &Slot) -> Self {
        let survey = &blueprint.survey;
        let points = slot.points(survey).map(|(_, instance, id)| {
            let at = &survey.model[id];
            let urgency = blueprint.urgency(slot.pid, instance, id);
            Point {
                finished: id == survey.model[at.owner].exit,
                end: at.end,
                accept: at.accept,
                progress: at.progress,
                may_run: survey.may_run(id),
                urgency,
            }
        });
        Self {
            pid: slot.pid,
            counter: slot.counter,
            points: std::iter::once(ABSENT).chain(points).collect(),
        }
    }

    #[inline]
    pub fn at(&self, state: &[u8]) -> Point {
        self.points[self.counter.read(state) as usize]
    }
}

pub struct Points {
    processes: Vec<SlotPoints>,
    /// The slots that have an urgent point.
    pub hasty: Vec<SlotPoints>,
}

impl Points {
    pub fn new(blueprint: &Blueprint) -> Self {
        let all = || {
            blueprint
                .layout
                .slots
                .iter()
                .map(|slot| SlotPoints::new(blueprint, slot))
        };
        let is_hasty = |slot: &SlotPoints| {
            slot.points
                .iter()
                .any(|point| point.urgency != Urgency::Never)
        };
        Self {
            processes: all().collect(),
            hasty: all().filter(is_hasty).collect(),
        }
    }

    /// Whether any process but this one has not finished.
    #[inline]
    pub fn has_company(&self, state: &[u8], pid: Pid) -> bool {
        self.processes
            .iter()
            .rev()
            .any(|slot| slot.pid != pid && !slot.at(state).finished)
    }

    #[inline]
    pub fn any(&self, state: &[u8], test: impl Fn(Point) -> bool) -> bool {
        self.processes.iter().any(|slot| test(slot.at(state)))
    }
}
