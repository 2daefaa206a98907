//! The variables, channels and processes of one state.

use super::{Actor, Line, Wording};
use pml_engine::{Cell, ChannelId, Pid, Run};
use pml_model::{Initial, VariableId};
use std::fmt;

/// Of a longer array, only this many elements are shown.
const SHOWN_ELEMENTS: u32 = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub name: String,
    pub value: String,
}

impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} = {}", self.name, self.value)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StateView {
    pub globals: Vec<Binding>,
    /// The buffered ones.
    pub channels: Vec<Binding>,
    pub processes: Vec<ProcessView>,
    pub watches: Vec<Binding>,
}

#[derive(Clone, Debug)]
pub(crate) struct ProcessView {
    pub actor: Actor,
    /// Of its next statement.
    pub line: Line,
    pub locals: Vec<Binding>,
}

impl StateView {
    pub fn new(wording: &Wording, run: &Run) -> Self {
        let model = wording.model;
        let globals = model.variable_ids().filter(|&id| model[id].owner.is_none());
        let channels = (1..=u8::MAX)
            .map(ChannelId)
            .take_while(|&id| run.channel(id).is_some())
            .filter_map(|id| {
                let value = wording.contents(run, id)?;
                Some(Binding {
                    name: wording.channel(run, id),
                    value,
                })
            });
        let processes = run.processes().into_iter().map(|process| {
            let locals = model[process.proctype].locals.iter();
            ProcessView {
                actor: process.into(),
                line: wording.line(wording.standing(process.location)),
                locals: locals
                    .flat_map(|&id| bindings(wording, run, Some(process.pid), id))
                    .collect(),
            }
        });
        Self {
            globals: globals
                .flat_map(|id| bindings(wording, run, None, id))
                .collect(),
            channels: channels.collect(),
            processes: processes.collect(),
            watches: Vec::new(),
        }
    }

    pub fn with_watches<'a>(wording: &Wording<'a>, run: &mut Run<'a>) -> Self {
        Self {
            watches: wording.watched(run),
            ..Self::new(wording, run)
        }
    }

    pub fn shared(&self) -> impl Iterator<Item = &Binding> {
        self.globals.iter().chain(&self.channels)
    }
}

/// One for a plain array, and one for each element of anything else.
fn bindings(wording: &Wording, run: &Run, pid: Option<Pid>, id: VariableId) -> Vec<Binding> {
    let variable = &wording.model[id];
    let cells = (0..variable.elements().min(SHOWN_ELEMENTS)).map(|element| Cell {
        pid,
        variable: id,
        element,
    });
    let value = |cell| wording.value(run, variable.ty, run.read(cell));
    let names_own_channel = |cell| {
        let channel = run.channel(ChannelId(run.read(cell) as u8));
        channel.is_some_and(|channel| channel.declared == cell)
    };
    if matches!(variable.initial, Initial::Channels(_)) && cells.clone().all(names_own_channel) {
        return Vec::new();
    }
    match variable.path.as_slice() {
        [array] if array.length.is_some() => {
            let more = (variable.elements() > SHOWN_ELEMENTS).then(|| "...".to_owned());
            let values: Vec<_> = cells.map(value).chain(more).collect();
            vec![Binding {
                name: array.name.clone(),
                value: format!("[{}]", values.join(", ")),
            }]
        }
        _ => cells
            .map(|cell| Binding {
                name: wording.cell(cell, pid),
                value: value(cell),
            })
            .collect(),
    }
}
