//! Pairs each receive with its send, by keeping a copy of every queue.

use crate::view::ActionView;
use pml_engine::ChannelId;
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};

/// A step's further messages share its last row, where a label could belong to any of them.
const MOST_ROWS: usize = 16;

#[derive(Clone, Copy, Serialize)]
struct Point {
    frame: usize,
    /// Within the frame.
    row: usize,
    lane: usize,
}

#[derive(Clone, Serialize)]
pub(super) struct Arrow {
    from: Point,
    /// None if the page shows no receive.
    to: Option<Point>,
    label: String,
}

#[derive(Default)]
pub(super) struct Arrows {
    /// For each message, its arrow, if the page shows its send.
    queues: BTreeMap<ChannelId, VecDeque<Option<usize>>>,
    pub all: Vec<Arrow>,
}

/// The rows of one step: one for each send, receive or rendezvous, so that no two arrows start together.
pub(super) struct Rows {
    pub count: usize,
    /// Where each action starts.
    pub of_actions: Vec<usize>,
}

impl Arrows {
    /// `lanes` has the lane of each action.
    pub fn add_step(&mut self, frame: usize, actions: &[ActionView], lanes: &[usize]) -> Rows {
        let (mut events, mut sender) = (0_usize, None);
        let row_after = |events: usize| events.clamp(1, MOST_ROWS) - 1;
        let (mut of_actions, mut on_last_row) = (Vec::new(), self.all.len());
        for (action, &lane) in actions.iter().zip(lanes) {
            let mut first_row = None;
            for message in &action.messages {
                let (channel, position) = (message.channel, message.position);
                // Within a step, only a rendezvous passes from one process to another.
                let ends_rendezvous = !message.sent && sender.is_some_and(|it| it != lane);
                events += usize::from(!ends_rendezvous);
                sender = message.sent.then_some(lane);
                let row = row_after(events);
                first_row.get_or_insert(row);
                let here = Point { frame, row, lane };
                if message.sent {
                    self.all.push(Arrow {
                        from: here,
                        to: None,
                        label: message.text.clone(),
                    });
                    self.enqueue(channel, position, Some(self.all.len() - 1));
                } else if let Some(arrow) = self.dequeue(channel, position) {
                    self.all[arrow].to = Some(here);
                }
                if events < MOST_ROWS {
                    on_last_row = self.all.len();
                }
            }
            of_actions.push(first_row.unwrap_or(row_after(events)));
        }
        if let sharing @ [_, _, ..] = &mut self.all[on_last_row..] {
            sharing.iter_mut().for_each(|arrow| arrow.label.clear());
        }
        let count = row_after(events) + 1;
        Rows { count, of_actions }
    }

    /// A send or a receive that the page does not show.
    pub fn pass_over(&mut self, sent: bool, channel: ChannelId, position: u32) {
        if sent {
            self.enqueue(channel, position, None);
        } else {
            self.dequeue(channel, position);
        }
    }

    fn enqueue(&mut self, channel: ChannelId, position: u32, arrow: Option<usize>) {
        let queue = self.queues.entry(channel).or_default();
        queue.insert(queue.len().min(position as usize), arrow);
    }

    fn dequeue(&mut self, channel: ChannelId, position: u32) -> Option<usize> {
        self.queues.get_mut(&channel)?.remove(position as usize)?
    }
}
