//! A state as the parts that its author declared, for saying which of them vary most.

use super::{ChannelLayout, ProcessLayout};
use crate::{Encoding, Slot};
use pml_model::{Initial, ProctypeId, VariableId};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// With all of its elements.
    Variable(VariableId),
    /// The messages in all the channels that this variable declares.
    Channel(VariableId),
    /// Where all the processes of this type are.
    Process(ProctypeId),
}

/// Where a part lies. A local has one for each pid that its process may have.
pub struct View {
    pub part: Part,
    /// The process that must exist.
    pub owner: Option<Presence>,
    pub contents: Contents,
}

pub enum Contents {
    Row(Row),
    Locations(Vec<Presence>),
}

/// Like items side by side. Each opens with a number: an element's value, or a channel's length.
#[derive(Clone, Copy)]
pub struct Row {
    first: Slot,
    item_bytes: u32,
    items: u32,
}

/// A pid, as a process of one type.
#[derive(Clone)]
pub struct Presence {
    pub counter: Slot,
    counters: Range<u32>,
    /// If so, processes of other types may have the pid, and the same bytes.
    pub is_pooled: bool,
}

impl Presence {
    /// None if no such process has the pid.
    pub fn counter_in(&self, state: &[u64]) -> Option<u32> {
        Some(self.counter.read(state) as u32).filter(|it| self.counters.contains(it))
    }
}

impl Row {
    pub fn bytes(self) -> Range<usize> {
        let start = self.first.offset as usize;
        start..start + (self.items * self.item_bytes) as usize
    }

    pub fn numbers(self) -> impl Iterator<Item = Slot> {
        (0..self.items).map(move |item| Slot {
            offset: self.first.offset + item * self.item_bytes,
            ..self.first
        })
    }

    pub fn is_one_number(self) -> bool {
        self.bytes().end == self.first.end() as usize
    }
}

impl View {
    /// Whether it is its part's only view, and has a value for each combination of its slots'.
    pub fn is_plain(&self) -> bool {
        match &self.contents {
            Contents::Row(_) => self.owner.is_none(),
            Contents::Locations(all) => all.iter().all(|it| !it.is_pooled),
        }
    }
}

impl Encoding<'_> {
    /// In the order of their parts.
    pub fn views(&self) -> Vec<View> {
        let (layout, mut views) = (&self.layout, Vec::new());
        let globals = layout.channels.iter().filter(|it| it.owner.is_none());
        self.add_views(None, globals.copied(), &mut views);
        let mut locations = BTreeMap::<_, Vec<_>>::new();
        for process in &layout.processes {
            let pool = layout.pool.filter(|_| layout.is_pooled(process.pid));
            let shift = pool.map_or(0, |pool| pool.shift(process.pid));
            for instance in process.instances.iter() {
                let presence = Presence {
                    counter: process.counter,
                    counters: instance.counters.clone(),
                    is_pooled: pool.is_some(),
                };
                let channels = layout.channels_in(instance.channels.clone()).iter();
                let channels = channels.map(|it| ChannelLayout {
                    offset: it.offset + shift,
                    ..*it
                });
                let owner = (process, instance.proctype, &presence);
                self.add_views(Some(owner), channels, &mut views);
                (locations.entry(instance.proctype).or_default()).push(presence);
            }
        }
        views.extend(locations.into_iter().map(|(proctype, all)| View {
            part: Part::Process(proctype),
            owner: None,
            contents: Contents::Locations(all),
        }));
        views.sort_by_key(|view| view.part);
        views
    }

    /// Those of one process's variables and channels, or of the global ones.
    fn add_views<'m>(
        &self,
        owner: Option<(&ProcessLayout, ProctypeId, &Presence)>,
        channels: impl Iterator<Item = ChannelLayout<'m>>,
        views: &mut Vec<View>,
    ) {
        let (facts, model) = (&self.facts, self.facts.model);
        let mut add = |part, first, item_bytes, variable: VariableId| {
            views.push(View {
                part,
                owner: owner.map(|(.., presence)| presence.clone()),
                contents: Contents::Row(Row {
                    first,
                    item_bytes,
                    items: model[variable].elements(),
                }),
            });
        };
        for &id in facts.variables(owner.map(|(_, proctype, _)| proctype)) {
            // One that always names its own channels is known as those.
            if facts.is_written(id) || !matches!(model[id].initial, Initial::Channels(_)) {
                let first = (self.layout).element(model, owner.map(|it| it.0.pid), id, 0);
                add(Part::Variable(id), first, first.width.bytes(), id);
            }
        }
        for channel in channels {
            if let ((id, 0), Some(length)) = (channel.declared, channel.slots().next()) {
                let bytes = ChannelLayout::bytes(channel.ty);
                add(Part::Channel(id), length, bytes, id);
            }
        }
    }
}
