//! What one step did.

use super::{Actor, Binding, Line, Wording};
use pml_engine::{Cell, ChannelId, Effects, Move, Problem, Run, Step, Write};
use pml_model::TransitionId;

/// A `d_step` may fill a whole array; a list of changes is cut after this many.
const SHOWN_CHANGES: usize = 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct StepView {
    /// From 1.
    pub number: usize,
    pub claim: Vec<TransitionId>,
    pub actions: Vec<ActionView>,
    /// The buffered channels that it used, as they are afterwards.
    pub channels: Vec<Binding>,
    /// The propositions that it changed, with their new values.
    pub propositions: Vec<(String, bool)>,
    pub endless: bool,
    /// The value of each watch afterwards.
    pub watches: Vec<Binding>,
}

/// One statement of one process. A rendezvous has two.
#[derive(Clone, Debug)]
pub(crate) struct ActionView {
    pub actor: Actor,
    pub transition: TransitionId,
    pub line: Line,
    pub changes: Vec<Change>,
    pub messages: Vec<MessageView>,
    pub started: Vec<Actor>,
    pub printed: String,
    pub problems: Vec<Problem>,
    /// If it stands for several statements, what to show of them.
    pub outline: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub cell: Cell,
    pub binding: Binding,
    pub old: i32,
    pub new: i32,
}

#[derive(Clone, Debug)]
pub(crate) struct MessageView {
    pub sent: bool,
    pub channel: ChannelId,
    pub channel_name: String,
    pub position: u32,
    pub fields: Vec<i32>,
    pub text: String,
}

impl StepView {
    /// `run` has just taken `step`, with these effects.
    pub fn new(
        wording: &Wording,
        run: &Run,
        number: usize,
        step: &Step,
        effects: &[Effects],
    ) -> Self {
        let actions = step.moves.iter().zip(effects);
        let actions =
            actions.flat_map(|(&chosen, effects)| actions_of(wording, run, chosen, effects));
        let messages = effects.iter().flat_map(|effects| &effects.messages);
        let mut used: Vec<_> = messages.map(|message| message.channel).collect();
        used.sort_unstable();
        used.dedup();
        let channels = used.into_iter().filter_map(|id| {
            let value = wording.contents(run, id)?;
            Some(Binding {
                name: wording.channel(run, id),
                value,
            })
        });
        Self {
            number,
            claim: step.claim.clone(),
            actions: actions.collect(),
            channels: channels.collect(),
            propositions: Vec::new(),
            endless: step.endless,
            watches: Vec::new(),
        }
    }

    /// A step of a single move.
    pub fn of_move(
        wording: &Wording,
        run: &Run,
        number: usize,
        chosen: Move,
        effects: Effects,
    ) -> Self {
        let step = Step {
            moves: vec![chosen],
            ..Step::default()
        };
        Self::new(wording, run, number, &step, &[effects])
    }

    /// What belongs to the step as a whole, other than its channels' contents, in short phrases.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let propositions = self.propositions.iter();
        propositions
            .map(|(text, value)| format!("`{text}` becomes {value}"))
            .chain(
                self.endless
                    .then(|| "loops inside its atomic sequence for ever".to_owned()),
            )
    }
}

impl Change {
    pub fn new(wording: &Wording, run: &Run, writer: Actor, write: Write) -> Self {
        let Write { cell, old, new } = write;
        let name = wording.cell(cell, Some(writer.pid));
        let value = wording.value(run, wording.model[cell.variable].ty, new);
        Self {
            cell,
            binding: Binding { name, value },
            old,
            new,
        }
    }
}

impl ActionView {
    /// What it did, other than print or fail, in short phrases.
    pub fn outcomes(&self, wording: &Wording) -> Vec<String> {
        let messages = self.messages.iter().map(|message| {
            let (verb, link) = if message.sent {
                ("sends", "to")
            } else {
                ("gets", "from")
            };
            match self.outline {
                Some(_) => format!("{verb} {} {link} {}", message.text, message.channel_name),
                None => format!("{verb} {}", message.text),
            }
        });
        let started = self
            .started
            .iter()
            .map(|&actor| format!("starts {}", wording.process(actor)));
        let changes = self.changes.iter().map(|change| change.binding.to_string());
        let mut all: Vec<_> = messages.chain(started).chain(changes).collect();
        if all.len() > SHOWN_CHANGES + 1 {
            let hidden = all.split_off(SHOWN_CHANGES);
            all.push(format!("and {} more", hidden.len()));
        }
        all
    }
}

fn actions_of(wording: &Wording, run: &Run, chosen: Move, effects: &Effects) -> Vec<ActionView> {
    let model = wording.model;
    let mut actions: Vec<_> = Actor::in_move(model, chosen)
        .map(|(actor, transition)| ActionView {
            actor,
            transition,
            line: wording.line(model[transition].span),
            changes: Vec::new(),
            messages: Vec::new(),
            started: Vec::new(),
            printed: String::new(),
            problems: Vec::new(),
            outline: None,
        })
        .collect();
    // In a rendezvous only the receiver stores, prints or starts anything.
    let last = actions.len() - 1;
    let action_of = |pid| if pid == Some(chosen.pid) { 0 } else { last };

    for message in &effects.messages {
        let channel = run.channel(message.channel);
        let types = channel.map_or(&[][..], |channel| &channel.ty.fields);
        actions[action_of(Some(message.pid))]
            .messages
            .push(MessageView {
                sent: message.sent,
                channel: message.channel,
                channel_name: wording.channel(run, message.channel),
                position: message.position,
                fields: message.fields.clone(),
                text: wording.message(run, types, &message.fields),
            });
    }
    for fault in &effects.faults {
        actions[action_of(fault.pid)].problems.push(fault.problem);
    }

    let action = &mut actions[last];
    action.printed = effects.printed.concat();
    if !effects.created.is_empty() {
        let processes = run.processes().into_iter();
        let started = processes.filter(|process| effects.created.contains(&process.pid));
        action.started = started.map(Actor::from).collect();
    }
    let of_new_process = |cell: Cell| cell.pid.is_some_and(|pid| effects.created.contains(&pid));
    let writes = effects.writes.iter().copied();
    action.changes = net_changes(writes)
        .filter(|write| !of_new_process(write.cell))
        .map(|write| Change::new(wording, run, action.actor, write))
        .collect();
    actions
}

/// One write for each cell that ends up different, in the order of their first writes.
pub(super) fn net_changes(writes: impl Iterator<Item = Write>) -> impl Iterator<Item = Write> {
    let mut net: Vec<Write> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    for write in writes {
        let position = *positions.entry(write.cell).or_insert_with(|| {
            net.push(write);
            net.len() - 1
        });
        net[position].new = write.new;
    }
    net.into_iter().filter(|write| write.old != write.new)
}
