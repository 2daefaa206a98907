//! A counterexample as the page's script reads it. `script/data.js` declares the same shapes.

use super::arrows::{Arrow, Arrows};
use crate::diagnosis::Note;
use crate::replay::{Explanation, Folding};
use crate::view::{ActionView, Actor, Binding, Line, StateView, StepView};
use pml_engine::CheckResult;
use pml_source::FileId;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// Browsers limit the height of an element, and nobody wants a page of 200 MB.
const FOLDING: Folding = Folding {
    limit: 25_000,
    first: 10_000,
    last: 10_000,
    near_cycle: 2000,
};
/// Of a longer atomic sequence, the two ends are shown.
const SHOWN_ACTIONS: usize = 40;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Trace<'e> {
    check: &'e str,
    /// Which of the page's verdicts it belongs to.
    verdict: Option<usize>,
    headline: String,
    question: Option<String>,
    is_witness: bool,
    notes: &'e [Note],
    cycle_start: Option<usize>,
    lanes: Vec<String>,
    slots: Vec<Slot>,
    frames: Vec<Frame>,
    arrows: Vec<Arrow>,
}

/// An entry in the table of variables.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Slot {
    group: Group,
    name: String,
    /// Variables in different blocks of a process may share a name.
    #[serde(skip)]
    namesakes_before: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
enum Group {
    Propositions,
    Watches,
    Globals,
    Channels,
    #[serde(untagged)]
    Lane(usize),
}

/// A step with the state after it, as a difference from the frame before.
#[derive(Serialize)]
struct Frame {
    step: usize,
    rows: usize,
    actions: Vec<Action>,
    remarks: Vec<String>,
    /// By slot; None once it is gone.
    values: Vec<(usize, Option<String>)>,
    /// By lane; None once its process is gone.
    places: Vec<(usize, Option<Place>)>,
}

/// A file of the page, and a line.
type Place = (usize, u32);

#[derive(Serialize)]
struct Action {
    lane: usize,
    /// Within its frame.
    row: usize,
    place: Place,
    statement: String,
    outcomes: Vec<String>,
    printed: String,
    problems: Vec<String>,
}

struct Builder<'b, 'a> {
    explanation: &'b Explanation<'a>,
    files: &'b mut Vec<FileId>,
    lanes: Vec<Actor>,
    slots: FxHashMap<Slot, usize>,
    values: BTreeMap<usize, String>,
    places: BTreeMap<usize, Place>,
    frames: Vec<Frame>,
    arrows: Arrows,
}

impl<'e> Trace<'e> {
    /// Adds the files that it points into to `files`.
    pub fn new(
        explanation: &'e Explanation,
        results: &[CheckResult],
        files: &mut Vec<FileId>,
    ) -> Self {
        let mut builder = Builder {
            explanation,
            files,
            lanes: Vec::new(),
            slots: FxHashMap::default(),
            values: BTreeMap::new(),
            places: BTreeMap::new(),
            frames: Vec::new(),
            arrows: Arrows::default(),
        };
        builder.follow();
        let mut slots = Vec::from_iter(builder.slots);
        slots.sort_unstable_by_key(|&(_, index)| index);
        let counterexample = explanation.counterexample;
        Self {
            check: explanation.check_name(),
            verdict: (results.iter()).position(|result| result.check == counterexample.check),
            headline: explanation.headline(),
            question: explanation.question(),
            is_witness: explanation.is_witness(),
            notes: &explanation.notes,
            cycle_start: counterexample.cycle_start,
            lanes: builder
                .lanes
                .iter()
                .map(|&actor| explanation.wording.process(actor))
                .collect(),
            slots: slots.into_iter().map(|(slot, _)| slot).collect(),
            frames: builder.frames,
            arrows: builder.arrows.all,
        }
    }
}

impl Builder<'_, '_> {
    fn follow(&mut self) {
        let explanation = self.explanation;
        let mut cursor = explanation.cursor();
        self.add_frame(&StepView::default(), cursor.state());
        for range in FOLDING.ranges(explanation.len(), explanation.counterexample.cycle_start) {
            for _ in cursor.taken()..range.start {
                for message in cursor
                    .advance()
                    .iter()
                    .flatten()
                    .flat_map(|effects| &effects.messages)
                {
                    (self.arrows).pass_over(message.sent, message.channel, message.position);
                }
            }
            while cursor.taken() < range.end
                && let Some(step) = cursor.next()
            {
                self.add_frame(&step, cursor.state());
            }
        }
    }

    fn add_frame(&mut self, step: &StepView, state: StateView) {
        let (values, places) = self.read(step.number, state);
        let lane_of = |action: &ActionView| index_in(&mut self.lanes, action.actor);
        let lanes: Vec<_> = step.actions.iter().map(lane_of).collect();
        let rows = self
            .arrows
            .add_step(self.frames.len(), &step.actions, &lanes);
        let hidden = SHOWN_ACTIONS / 2..step.actions.len().saturating_sub(SHOWN_ACTIONS / 2);
        let shown = step
            .actions
            .iter()
            .enumerate()
            .filter(|(index, _)| !hidden.contains(index));
        let actions = shown
            .map(|(index, action)| self.action(action, lanes[index], rows.of_actions[index]))
            .collect();

        let mut remarks: Vec<_> = step.remarks().collect();
        if !hidden.is_empty() {
            remarks.push(format!(
                "{} statements in the middle are not shown",
                hidden.len()
            ));
        }
        if step.actions.is_empty() {
            let claim = step
                .claim
                .iter()
                .map(|&id| self.explanation.wording.statement(id));
            remarks.extend(claim.map(|statement| format!("the claim takes `{statement}`")));
        }
        self.frames.push(Frame {
            step: step.number,
            rows: rows.count,
            actions,
            remarks,
            values: update(&mut self.values, values),
            places: update(&mut self.places, places),
        });
    }

    fn read(
        &mut self,
        step: usize,
        state: StateView,
    ) -> (BTreeMap<usize, String>, BTreeMap<usize, Place>) {
        let propositions = self.explanation.propositions.iter();
        let propositions = propositions.map(|each| Binding {
            name: each.text.clone(),
            value: each.after(step).to_string(),
        });
        let mut groups = vec![
            (Group::Propositions, propositions.collect()),
            (Group::Watches, state.watches),
            (Group::Globals, state.globals),
            (Group::Channels, state.channels),
        ];
        let mut places = BTreeMap::new();
        for process in state.processes {
            let lane = index_in(&mut self.lanes, process.actor);
            places.insert(lane, self.place(process.line));
            groups.push((Group::Lane(lane), process.locals));
        }
        let mut values = BTreeMap::new();
        for (group, bindings) in groups {
            for Binding { name, value } in bindings {
                let mut slot = Slot {
                    group,
                    name,
                    namesakes_before: 0,
                };
                while self
                    .slots
                    .get(&slot)
                    .is_some_and(|it| values.contains_key(it))
                {
                    slot.namesakes_before += 1;
                }
                let next = self.slots.len();
                values.insert(*self.slots.entry(slot).or_insert(next), value);
            }
        }
        (values, places)
    }

    fn action(&mut self, action: &ActionView, lane: usize, row: usize) -> Action {
        let wording = &self.explanation.wording;
        Action {
            lane,
            row,
            place: self.place(action.line),
            statement: wording.statement(action.transition).to_owned(),
            outcomes: action.outcomes(wording),
            printed: action.printed.clone(),
            problems: action.problems.iter().map(ToString::to_string).collect(),
        }
    }

    fn place(&mut self, line: Line) -> Place {
        (index_in(self.files, line.file), line.number)
    }
}

/// Adds `item` if it is new.
fn index_in<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items
        .iter()
        .position(|each| *each == item)
        .unwrap_or_else(|| {
            items.push(item);
            items.len() - 1
        })
}

/// Makes `known` equal to `now`, and returns what that changed.
fn update<T: Clone + PartialEq>(
    known: &mut BTreeMap<usize, T>,
    now: BTreeMap<usize, T>,
) -> Vec<(usize, Option<T>)> {
    let gone = known
        .keys()
        .filter(|key| !now.contains_key(key))
        .map(|&key| (key, None));
    let changed = now
        .iter()
        .filter(|&(key, value)| known.get(key) != Some(value));
    let changes = gone
        .chain(changed.map(|(&key, value)| (key, Some(value.clone()))))
        .collect();
    *known = now;
    changes
}
