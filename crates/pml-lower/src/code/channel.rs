//! Finds the channel that a variable names, and what statements and expressions do with it.

use super::{Lowering, scratch};
use crate::{CLAIM, ChannelLayout, Pool, Problem, protocol::Note};
use pml_ir::{Address, BlockId, Operand, Operator, Width};
use pml_model::{ChannelQuery, ChannelType, Expr, Pattern, Place, Receive};
use std::ops::RangeInclusive;

/// A channel at run time. Its type is known.
pub(super) struct Channel<'m> {
    pub ty: &'m ChannelType,
    pub id: Operand,
    pub possible_ids: Vec<u32>,
    /// Its offset in a state, from the least that it may have.
    pub offset: Operand,
    pub offsets: RangeInclusive<u32>,
}

impl<'m> Lowering<'_, 'm> {
    /// Lowers `body` once for each type of channel that `place` may name.
    pub(super) fn with_channel(
        &mut self,
        place: &Place,
        mut body: impl FnMut(&mut Self, &Channel<'m>),
    ) {
        let (id, layout) = (self.read(place), self.layout);
        let possible = self
            .constants()
            .channels(place)
            .filter(|it| it.is_pooled() || id.constant().is_none_or(|id| id == it.id as i32));
        let possible: Vec<_> = possible.collect();
        let alike = |ty: &'m ChannelType, offset: Operand| {
            let same = possible.iter().filter(|it| it.ty == ty);
            let beyond = |it: &ChannelLayout| {
                layout
                    .pool
                    .filter(|_| it.is_pooled())
                    .map_or(0, Pool::most_shift)
            };
            let (first, last) = (
                same.clone().map(|it| it.offset).min(),
                same.clone().map(|it| it.offset + beyond(it)).max(),
            );
            Channel {
                ty,
                id,
                possible_ids: same.map(|it| it.id).collect(),
                offset,
                offsets: first.unwrap_or(0)..=last.unwrap_or(0),
            }
        };
        if let Some(first) = possible.first() {
            let mut only = alike(first.ty, 0.into());
            if let Some(offset) = self
                .offset_of_declared(first, place)
                .or_else(|| self.offset_in_array(id, &possible, place))
            {
                only.offset = offset;
                return self.within(self.frame, |it| body(it, &only));
            }
        }
        let mut types: Vec<&ChannelType> = Vec::new();
        possible
            .iter()
            .for_each(|it| types.extend((!types.contains(&it.ty)).then_some(it.ty)));
        let offset = self.b.register();
        let by_type: Vec<_> = types.iter().map(|ty| alike(ty, offset.into())).collect();
        let by_type: Vec<_> = by_type.into_iter().map(|it| (it, self.b.block())).collect();
        let (unset, next) = (self.b.cold_block(), self.b.block());
        let go_on = |it: &mut Self, ty: &ChannelType, start: Operand| {
            let (channel, block) = by_type
                .iter()
                .find(|(it, _)| it.ty == ty)
                .expect("each type has a block");
            let beyond =
                it.b.compute(Operator::Subtract, start, *channel.offsets.start());
            it.b.set(offset, beyond);
            it.b.jump(*block);
        };
        let (pooled, fixed): (Vec<&ChannelLayout>, Vec<_>) =
            possible.iter().partition(|it| it.is_pooled());
        let (cases, in_pool): (Vec<_>, _) = (
            fixed.into_iter().map(|it| (it, self.b.block())).collect(),
            self.b.block(),
        );
        self.b.switch(
            id,
            cases
                .iter()
                .map(|&(it, block)| (it.id as i32, block))
                .collect(),
            in_pool,
        );
        for (channel, block) in cases {
            self.b.enter(block);
            if let Some((owner, _)) = channel.owner.filter(|_| !self.surely_exists(channel)) {
                let counter = self.load(self.layout.process(owner).counter);
                self.b.jump_if(Operator::Equal, counter, 0, unset);
            }
            go_on(self, channel.ty, channel.offset.into());
        }
        self.b.enter(in_pool);
        if !pooled.is_empty() {
            let (start, kind) = self.look_up_channel(id);
            for ty in types
                .into_iter()
                .filter(|&ty| pooled.iter().any(|it| it.ty == ty))
            {
                self.when(Operator::Equal, kind, self.kind_of(ty), |it| {
                    go_on(it, ty, start)
                });
            }
        }
        self.b.enter(unset);
        self.fail(Problem::UnsetChannel, place.span);
        for (channel, block) in &by_type {
            self.b.enter(*block);
            self.within(self.frame, |it| body(it, channel));
            self.b.jump(next);
        }
        self.b.enter(next);
    }

    /// In the pool, a process's own channels lie in its own frame.
    fn offset_of_declared(&mut self, first: &ChannelLayout, place: &Place) -> Option<Operand> {
        self.layout
            .instance(self.constants().actor?)
            .declared
            .get(&place.variable)?;
        let element = self.element(place);
        let bytes = self
            .b
            .compute(Operator::Multiply, element, ChannelLayout::bytes(first.ty));
        Some(self.b.compute(Operator::Add, bytes, self.frame.shift))
    }

    /// Computes the offset, if the channels are alike and evenly spaced.
    fn offset_in_array(
        &mut self,
        id: Operand,
        possible: &[&ChannelLayout],
        place: &Place,
    ) -> Option<Operand> {
        let first = possible.first()?;
        let stride = possible
            .get(1)
            .map_or(Some(0), |second| second.offset.checked_sub(first.offset))?;
        let regular = possible.iter().zip(0..).all(|(it, n)| {
            it.ty == first.ty
                && it.id == first.id + n
                && it.offset == first.offset + n * stride
                && self.surely_exists(it)
        });
        regular.then(|| {
            let number = self.b.compute(Operator::Subtract, id, first.id);
            self.fail_if(
                Operator::Outside,
                number,
                possible.len() as u32,
                Problem::UnsetChannel,
                place.span,
            );
            if stride == 0 {
                0.into()
            } else {
                self.b.compute(Operator::Multiply, number, stride)
            }
        })
    }

    /// Older processes outlive younger ones.
    fn surely_exists(&self, channel: &ChannelLayout) -> bool {
        let is_older = |owner| self.pid().is_some_and(|pid| owner <= pid && pid != CLAIM);
        !channel.is_pooled() && channel.owner.is_none_or(|(owner, _)| is_older(owner))
    }

    pub(super) fn start_of(&mut self, channel: &Channel) -> Address {
        let first = channel.offsets.start();
        self.b.index(
            self.frame.state.plus(*first),
            channel.offset,
            channel.offsets.end() - first,
        )
    }

    pub(super) fn length(&mut self, channel: &Channel) -> Operand {
        let start = self.start_of(channel);
        self.b.load(ChannelLayout::length_width(channel.ty), start)
    }

    /// Reports that another process could have changed the outcome.
    pub(super) fn mark_unstable(&mut self) {
        if self.is_watchful() {
            self.b.store(Width::U8, scratch::UNSTABLE, 1);
        }
    }

    fn is_watchful(&self) -> bool {
        self.frame
            .actor
            .is_some_and(|actor| self.encoding.independence.is_watchful(actor))
    }

    pub(super) fn query(&mut self, query: ChannelQuery, place: &Place) -> Operand {
        let result = self.b.variable(0);
        self.with_channel(place, |it, channel| {
            let length = if channel.ty.capacity == 0 {
                0.into()
            } else {
                it.length(channel)
            };
            let (operator, edge) = match query {
                ChannelQuery::Len => return it.b.set(result, length),
                ChannelQuery::Empty => (Operator::Equal, 0),
                ChannelQuery::NotEmpty => (Operator::NotEqual, 0),
                ChannelQuery::Full => (Operator::Equal, channel.ty.capacity.max(1)),
                ChannelQuery::NotFull => (Operator::NotEqual, channel.ty.capacity.max(1)),
            };
            if it.is_watchful() {
                it.when(Operator::Equal, length, edge, Self::mark_unstable);
            }
            let answer = it.b.compute(operator, length, edge);
            it.b.set(result, answer);
        });
        result.into()
    }

    pub(super) fn poll(&mut self, receive: &Receive, yes: BlockId, no: BlockId) {
        self.with_channel(&receive.channel, |it, channel| {
            if channel.ty.capacity == 0 {
                return it.fail(Problem::RendezvousPoll, receive.channel.span);
            }
            it.find_message(channel, receive, no);
            let tested = receive
                .patterns
                .iter()
                .rposition(|pattern| matches!(pattern, Pattern::Equal(_)));
            if tested.is_some_and(|last| last >= channel.ty.fields.len()) {
                it.check_field_count(channel, receive.patterns.len());
            }
            it.b.jump(yes);
        });
    }

    pub(super) fn send(&mut self, place: &Place, values: &[Expr], sorted: bool, blocked: BlockId) {
        self.with_channel(place, |it, channel| {
            if channel.ty.capacity == 0 {
                return it.offer_rendezvous(channel, values, blocked);
            }
            let length = it.length(channel);
            it.when(Operator::Equal, length, channel.ty.capacity, |it| {
                it.mark_unstable();
                it.b.jump(blocked);
            });
            if it.is_probing() {
                return it.commit();
            }
            it.check_field_count(channel, values.len());
            let fields: Vec<_> = values
                .iter()
                .zip(&channel.ty.fields)
                .map(|(value, &ty)| it.value_as(value, ty))
                .collect();
            it.commit();
            let position = it.insert_message(channel, length, &fields, sorted);
            it.announce(true, it.frame.pid, channel, position, &fields);
            it.arrive();
        });
    }

    pub(super) fn receive(&mut self, receive: &Receive, keep: bool, blocked: BlockId) {
        if self.frame.listening {
            return self.accept_rendezvous(receive, blocked);
        }
        self.with_channel(&receive.channel, |it, channel| {
            match (channel.ty.capacity, keep) {
                (0, true) => return it.fail(Problem::RendezvousPoll, receive.channel.span),
                (0, false) => return it.b.jump(blocked),
                _ => {}
            }
            let (position, fields) = it.find_message(channel, receive, blocked);
            it.check_field_count(channel, receive.patterns.len());
            it.commit();
            it.bind(channel, &receive.patterns, &fields);
            if !keep {
                it.remove_message(channel, position);
                it.announce(false, it.frame.pid, channel, position, &fields);
            }
            it.arrive();
        });
    }

    pub(super) fn check_field_count(&mut self, channel: &Channel, given: usize) {
        let (given, expected) = (given as u32, channel.ty.fields.len() as u32);
        if given != expected {
            self.fail(
                Problem::FieldCount { given, expected },
                self.statement_span(),
            );
        }
    }

    /// Goes on if the fields match, and else to `mismatch`.
    pub(super) fn require_match(
        &mut self,
        patterns: &[Pattern],
        fields: &[Operand],
        mismatch: BlockId,
    ) {
        for (pattern, &field) in patterns.iter().zip(fields) {
            if let Pattern::Equal(expected) = pattern {
                let expected = self.value(expected);
                self.b
                    .jump_if(Operator::NotEqual, field, expected, mismatch);
            }
        }
    }

    /// From left to right, so that a later index sees an earlier field.
    pub(super) fn bind(&mut self, channel: &Channel, patterns: &[Pattern], fields: &[Operand]) {
        for ((pattern, &field), &ty) in patterns.iter().zip(fields).zip(&channel.ty.fields) {
            if let Pattern::Bind(place) = pattern {
                let element = self.element(place);
                let value = self.convert(field, ty, self.model[place.variable].ty);
                self.write(place.variable, element, value);
            }
        }
    }

    /// Tells the host and the trace assertions of a message.
    pub(super) fn announce(
        &mut self,
        sent: bool,
        pid: Operand,
        channel: &Channel,
        position: Operand,
        fields: &[Operand],
    ) {
        if self.is_stepwise() {
            self.note(
                Note::Message { sent },
                [&[pid, channel.id, position], fields].concat(),
            );
        }
        self.advance_traces(sent, channel.id, fields);
    }
}
