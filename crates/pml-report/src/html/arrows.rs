//! Pairs each receive with its send, by keeping a copy of every queue.

use pml_engine::ChannelId;
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Copy, Serialize)]
pub(super) struct Point {
    pub frame: usize,
    pub lane: usize,
}

#[derive(Clone, Serialize)]
pub(super) struct Arrow {
    pub from: Point,
    /// None if the page shows no receive.
    pub to: Option<Point>,
    pub label: String,
}

#[derive(Default)]
pub(super) struct Arrows {
    /// For each message, its arrow, if the page shows its send.
    queues: BTreeMap<ChannelId, VecDeque<Option<usize>>>,
    pub all: Vec<Arrow>,
}

impl Arrows {
    pub fn send(&mut self, channel: ChannelId, position: u32, shown: Option<(Point, String)>) {
        let arrow = shown.map(|(from, label)| {
            self.all.push(Arrow {
                from,
                to: None,
                label,
            });
            self.all.len() - 1
        });
        let queue = self.queues.entry(channel).or_default();
        queue.insert(queue.len().min(position as usize), arrow);
    }

    pub fn receive(&mut self, channel: ChannelId, position: u32, shown: Option<Point>) {
        let queue = self.queues.entry(channel).or_default();
        if let Some(Some(arrow)) = queue.remove(position as usize) {
            self.all[arrow].to = shown;
        }
    }
}
