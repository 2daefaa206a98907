//! Where a channel's messages lie.

use super::{CHANNEL_IDS, place, width_for, width_of};
use crate::{Pid, Slot};
use pml_ir::Width;
use pml_model::{ChannelType, VariableId};

/// A length, then the messages from oldest to newest, then zeros. A rendezvous takes no room.
#[derive(Clone, Copy)]
pub struct ChannelLayout<'m> {
    /// One that stands for a declaration in the pool has an id that no real channel has, and lies in
    /// the pool's first frame.
    pub id: u32,
    pub ty: &'m ChannelType,
    pub offset: u32,
    /// The pid and the number of the instance, for a local.
    pub owner: Option<(Pid, usize)>,
    pub declared: (VariableId, u32),
}

impl ChannelLayout<'_> {
    pub(crate) fn is_pooled(&self) -> bool {
        self.id >= CHANNEL_IDS
    }

    pub(crate) fn length_width(ty: &ChannelType) -> Width {
        width_for(ty.capacity)
    }

    pub(crate) fn message_bytes(ty: &ChannelType) -> u32 {
        ty.fields.iter().map(|&field| width_of(field).bytes()).sum()
    }

    /// The fields of the oldest message, from the start of the channel.
    pub(crate) fn fields(ty: &ChannelType) -> impl Iterator<Item = Slot> {
        let mut next = Self::length_width(ty).bytes();
        ty.fields
            .iter()
            .map(move |&field| place(&mut next, width_of(field)))
    }

    pub(crate) fn bytes(ty: &ChannelType) -> u32 {
        if ty.capacity == 0 {
            0
        } else {
            Self::length_width(ty).bytes() + ty.capacity * Self::message_bytes(ty)
        }
    }

    /// The length, then each field of each message that there is room for.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + '_ {
        let length = (self.ty.capacity > 0).then(|| Slot {
            offset: self.offset,
            width: Self::length_width(self.ty),
        });
        length
            .into_iter()
            .chain((0..self.ty.capacity).flat_map(|position| self.message(position)))
    }

    fn message(&self, position: u32) -> impl Iterator<Item = Slot> + '_ {
        let start = self.offset + position * Self::message_bytes(self.ty);
        Self::fields(self.ty).map(move |field| Slot {
            offset: start + field.offset,
            ..field
        })
    }

    pub fn length(&self, state: &[u64]) -> u32 {
        self.slots()
            .next()
            .map_or(0, |length| length.read(state) as u32)
    }

    pub fn messages(&self, state: &[u64]) -> Vec<Vec<i32>> {
        let positions = 0..self.length(state);
        positions.map(|at| self.message_at(at, state)).collect()
    }

    pub fn message_at(&self, position: u32, state: &[u64]) -> Vec<i32> {
        let fields = self.message(position);
        fields.map(|field| field.read(state)).collect()
    }
}
