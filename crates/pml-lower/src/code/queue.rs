//! The messages in a buffered channel.

use super::{Lowering, channel::Channel};
use crate::ChannelLayout;
use pml_ir::{Address, BlockId, Operand, Operator};
use pml_model::Receive;

/// A queue up to this size is shifted whole, which beats a loop over its messages.
const LONGEST_WHOLE_SHIFT: u32 = 128;

impl Lowering<'_, '_> {
    /// The address from which [`ChannelLayout::fields`] gives the fields of that message.
    fn message(&mut self, channel: &Channel, position: Operand) -> Address {
        let size = ChannelLayout::message_bytes(channel.ty);
        let (bytes, start) = (
            self.b.compute(Operator::Multiply, position, size),
            self.start_of(channel),
        );
        self.b.index(start, bytes, (channel.ty.capacity - 1) * size)
    }

    /// The address of the first byte of that message.
    fn message_start(&mut self, channel: &Channel, position: Operand) -> Address {
        self.message(channel, position)
            .plus(ChannelLayout::length_width(channel.ty).bytes())
    }

    fn move_message(&mut self, channel: &Channel, to: Operand, from: Operand) {
        let (to, from) = (
            self.message_start(channel, to),
            self.message_start(channel, from),
        );
        self.b
            .copy(to, from, ChannelLayout::message_bytes(channel.ty));
    }

    fn load_fields(&mut self, channel: &Channel, position: Operand) -> Vec<Operand> {
        let message = self.message(channel, position);
        ChannelLayout::fields(channel.ty)
            .map(|field| self.b.load(field.width, message.plus(field.offset)))
            .collect()
    }

    fn set_length(&mut self, channel: &Channel, length: Operand) {
        let start = self.start_of(channel);
        self.b
            .store(ChannelLayout::length_width(channel.ty), start, length);
    }

    /// Goes on with the position and the fields of the message that matches, or else to `none`.
    pub(super) fn find_message(
        &mut self,
        channel: &Channel,
        receive: &Receive,
        none: BlockId,
    ) -> (Operand, Vec<Operand>) {
        let (length, exhausted, found) = (self.length(channel), self.b.block(), self.b.block());
        let (position, fields);
        if receive.anywhere {
            let (next, head, mismatch) = (self.b.variable(0), self.b.block(), self.b.block());
            position = next.into();
            self.b.enter(head);
            self.b.jump_if(Operator::Equal, next, length, exhausted);
            fields = self.load_fields(channel, position);
            self.require_match(&receive.patterns, &fields, mismatch);
            self.b.jump(found);
            self.b.enter(mismatch);
            self.b.update(next, Operator::Add, 1);
            self.b.jump(head);
        } else {
            position = 0.into();
            self.b.jump_if(Operator::Equal, length, 0, exhausted);
            fields = self.load_fields(channel, position);
            self.require_match(&receive.patterns, &fields, none);
            self.b.jump(found);
        }
        self.b.enter(exhausted);
        self.mark_unstable();
        self.b.jump(none);
        self.b.enter(found);
        (position, fields)
    }

    pub(super) fn remove_message(&mut self, channel: &Channel, position: Operand) {
        let (bytes, last) = (
            ChannelLayout::message_bytes(channel.ty),
            channel.ty.capacity - 1,
        );
        let length = self.length(channel);
        let shorter = self.b.compute(Operator::Subtract, length, 1);
        self.set_length(channel, shorter);
        let vacated = if position.constant() == Some(0) && last * bytes <= LONGEST_WHOLE_SHIFT {
            let first = self.message_start(channel, position);
            self.b.copy(first, first.plus(bytes), last * bytes);
            last.into()
        } else {
            let (gap, head, end) = (self.b.variable(position), self.b.block(), self.b.block());
            self.b.enter(head);
            self.b.jump_if(Operator::Equal, gap, shorter, end);
            let later = self.b.compute(Operator::Add, gap, 1);
            self.move_message(channel, gap.into(), later);
            self.b.set(gap, later);
            self.b.jump(head);
            self.b.enter(end);
            shorter
        };
        let vacated = self.message_start(channel, vacated);
        self.b.clear(vacated, bytes);
    }

    /// Gives the position of the new message. There is room for it.
    pub(super) fn insert_message(
        &mut self,
        channel: &Channel,
        length: Operand,
        fields: &[Operand],
        sorted: bool,
    ) -> Operand {
        let position = match channel.ty.capacity {
            1 => 0.into(),
            _ if sorted => self.open_gap(channel, length, fields),
            _ => length,
        };
        let message = self.message(channel, position);
        for (field, &value) in ChannelLayout::fields(channel.ty).zip(fields) {
            self.b.store(field.width, message.plus(field.offset), value);
        }
        let longer = self.b.compute(Operator::Add, length, 1);
        self.set_length(channel, longer);
        position
    }

    /// Makes room before the first message that is larger than `fields`.
    fn open_gap(&mut self, channel: &Channel, length: Operand, fields: &[Operand]) -> Operand {
        let (position, scan, not_larger, found) = (
            self.b.variable(0),
            self.b.block(),
            self.b.block(),
            self.b.block(),
        );
        self.b.enter(scan);
        self.b.jump_if(Operator::Equal, position, length, found);
        for (queued, &new) in self
            .load_fields(channel, position.into())
            .into_iter()
            .zip(fields)
        {
            self.b.jump_if(Operator::Greater, queued, new, found);
            self.b.jump_if(Operator::Less, queued, new, not_larger);
        }
        self.b.enter(not_larger);
        self.b.update(position, Operator::Add, 1);
        self.b.jump(scan);
        self.b.enter(found);

        let (gap, shift, end) = (self.b.variable(length), self.b.block(), self.b.block());
        self.b.enter(shift);
        self.b.jump_if(Operator::Equal, gap, position, end);
        let earlier = self.b.compute(Operator::Subtract, gap, 1);
        self.move_message(channel, gap.into(), earlier);
        self.b.set(gap, earlier);
        self.b.jump(shift);
        self.b.enter(end);
        position.into()
    }
}
