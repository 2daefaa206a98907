//! Learns the steps of a group by running it.
//!
//! One run stands for every state with the same values in the slots that it read: its *cube*. Each
//! level keeps a pattern of the states that no run stands for yet. A run that touches a slot above its
//! level passes its cube so far up to the level of that slot, so each step is learnt, and later fired,
//! no higher than it must be. Groups run only in reachable states, and each reachable state takes the
//! route of one run of each. So the system sees just the paths through its code that an explicit search
//! would show it.

use super::{
    Break, Explorer, Target,
    routes::{Key, Lot, Piece},
};
use crate::diagram::{ANY, EMPTY, Effect, FULL, KEEP, Node, Operation};
use pml_system::{Group, Status};

/// What a run costs, besides a unit for each slot.
const WORK_OF_RUN: u64 = 200;

/// An open group: the number of its events, and its place among theirs.
#[derive(Clone, Copy)]
struct Lesson {
    events: usize,
    place: usize,
}

impl Explorer<'_, '_> {
    /// Runs the open groups of these events, until none is open in a state of the set.
    #[inline]
    pub(super) fn learn(&mut self, events: usize, set: Node) -> Result<(), Break> {
        for place in 0..self.own.events[events].open.len() {
            let lesson = Lesson { events, place };
            self.sweep(lesson, set, self.open(lesson).1)?;
        }
        Ok(())
    }

    fn open(&self, lesson: Lesson) -> (Group, Node) {
        self.own.events[lesson.events].open[lesson.place]
    }

    /// `open` is the lesson's pattern, given the values above the set. True if it ran the group.
    #[inline(always)]
    fn sweep(&mut self, lesson: Lesson, set: Node, open: Node) -> Result<bool, Break> {
        let forest = &mut self.own.forest;
        match open == EMPTY || set == EMPTY || forest.recall(Operation::Swept, set, open).is_some()
        {
            true => Ok(false),
            false => self.sweep_anew(lesson, set, open),
        }
    }

    fn sweep_anew(&mut self, lesson: Lesson, set: Node, mut open: Node) -> Result<bool, Break> {
        if self.must_pause() {
            return Ok(false);
        } else if set == FULL {
            return self.run(lesson).map(|()| true);
        }
        let (level, mut has_run) = (self.own.forest.level(set), false);
        for place in self.own.forest.places(set) {
            let edge = self.own.forest.edge(place);
            self.values[level] = edge.value;
            let below = self.own.forest.given(open, level, edge.value);
            if self.sweep(lesson, edge.child, below)? {
                open = (self.own.forest).given_all(self.open(lesson).1, &self.values[..level]);
                has_run = true;
            }
        }
        if !self.is_pausing && open != EMPTY {
            self.own.forest.remember(Operation::Swept, set, open, EMPTY);
        }
        Ok(has_run)
    }

    /// Runs the group in the state at hand. It is closed last, so that nothing is lost if memory runs
    /// out on the way.
    fn run(&mut self, lesson: Lesson) -> Result<(), Break> {
        let group = self.open(lesson).0;
        let state = self.model.decode(&self.own.order, &self.values);
        self.model.fire(group, &state)?;
        self.own.forest.work += WORK_OF_RUN + self.values.len() as u64;

        let top = if group.tier() == 0 { lesson.events } else { 0 };
        let (footprint, expansion) = (&self.model.footprint, &self.model.expansion);
        let level_of = |&slot: &u32| self.own.levels[slot as usize];
        let reads = footprint.reads.iter().map(level_of);
        let above =
            (reads.clone().chain(footprint.writes.iter().map(level_of))).find(|&it| it < top);
        let mut tests: Vec<_> = (reads.take_while(|&level| level >= top))
            .map(|level| (level, self.values[level]))
            .collect();
        tests.sort_unstable();
        let lot = match (above, expansion.status) {
            (Some(level), _) => Lot::PassesUp(level),
            _ if !expansion.successors.is_empty() => Lot::Steps(expansion.successors.len()),
            (_, Status::Blocked) => Lot::Blocked,
            (_, status) if status.is_busy() => Lot::Busy,
            _ => Lot::Idle,
        };
        if above.is_none() && !self.model.goals().is_empty() {
            let within = (group.tier().checked_sub(1)).map(|later| self.own.stuck[later]);
            let cube = self.own.forest.cube(&tests)?;
            self.aim_at(Target::new(self.model.goals(), cube, within));
        }

        let parts = self.model.footprint.parts();
        let pieces = self.pieces(&parts, &tests, lot)?;
        let key = Key {
            group,
            top,
            lot,
            route: self.model.footprint.route.clone(),
            parts,
        };
        for piece in self.own.routes.extend(&mut self.own.forest, key, pieces)? {
            self.record(lesson, top, lot, &piece)?;
            let open = &mut self.own.events[lesson.events].open[lesson.place].1;
            *open = self.own.forest.exclude(*open, piece.pattern)?;
        }
        Ok(())
    }

    /// What each part did in the last run, from the top down. There is at least one.
    fn pieces(
        &mut self,
        parts: &[(u32, u32)],
        tests: &[(usize, u32)],
        lot: Lot,
    ) -> Result<Vec<Piece>, Break> {
        let level_of = |slot: u32| self.own.levels[slot as usize];
        let mut members: Vec<_> =
            (parts.iter().map(|&(slot, part)| (part, level_of(slot)))).collect();
        members.sort_unstable();
        let mut parts: Vec<_> = members.chunk_by(|a, b| a.0 == b.0).collect();
        parts.sort_unstable_by_key(|part| part[0].1);
        if parts.is_empty() {
            parts.push(&[]);
        }
        let piece = |part: &[(u32, usize)]| {
            let test = |level| {
                tests
                    .binary_search_by_key(&level, |it| it.0)
                    .ok()
                    .map(|it| tests[it])
            };
            let own: Vec<_> = part.iter().filter_map(|it| test(it.1)).collect();
            let relations = (0..lot.relations()).map(|successor| {
                let effects = part.iter().map(|&(_, level)| Effect {
                    level,
                    from: test(level).map_or(ANY, |it| it.1),
                    to: self.written(level, successor),
                });
                let effects: Vec<_> = effects
                    .filter(|it| (it.from, it.to) != (ANY, KEEP))
                    .collect();
                self.own.forest.step(&effects)
            });
            Ok(Piece {
                relations: relations.collect::<Result<_, _>>()?,
                pattern: self.own.forest.cube(&own)?,
            })
        };
        parts.into_iter().map(piece).collect()
    }

    /// The value at a level of a successor in the last run, or [`KEEP`].
    fn written(&mut self, level: usize, successor: usize) -> u32 {
        let (slot, steps) = (self.own.order[level], &self.model.expansion.successors);
        if steps.is_empty() {
            return KEEP;
        }
        let value = self.model.slots[slot].read(steps.get(successor));
        match self.model.number(slot, value) {
            number if number == self.values[level] => KEEP,
            number => number,
        }
    }

    fn record(&mut self, lesson: Lesson, top: usize, lot: Lot, piece: &Piece) -> Result<(), Break> {
        let (group, forest) = (self.open(lesson).0, &mut self.own.forest);
        let events = &mut self.own.events[lesson.events];
        let known = match lot {
            Lot::Steps(_) => &mut events.steps,
            Lot::Busy => &mut events.busy,
            Lot::Blocked => &mut events.blocked,
            Lot::Idle => return Ok(()),
            Lot::PassesUp(level) => {
                let open = &mut self.own.events[level].open;
                match open.iter_mut().find(|it| it.0 == group) {
                    Some((_, pattern)) => *pattern = forest.include(*pattern, piece.pattern)?,
                    None => open.push((group, piece.pattern)),
                }
                return Ok(());
            }
        };
        for &relation in &piece.relations {
            let relation = forest.raised(relation, top)?;
            *known = forest.union(*known, relation)?;
        }
        Ok(())
    }
}
