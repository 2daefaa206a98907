//! Finding processes and channels in the pool, at run time.

use super::{Code, Lowering, lowering::Frame, scratch};
use crate::{ChannelLayout, Pool};
use pml_ir::{Builder, Operand, Operator, Width};
use pml_model::ChannelType;

/// How far the frame of this pid lies from the first.
pub(super) fn shift_of(b: &mut Builder, pool: Pool, pid: Operand) -> Operand {
    let frame = b.compute(Operator::Subtract, pid, pool.first);
    b.compute(Operator::Multiply, frame, pool.frame_bytes)
}

impl Lowering<'_, '_> {
    /// Lowers `body` once, to run for each process of the pool, oldest first, with its counter. The
    /// frame has its pid and shift. Gives the first pid that is free.
    pub(super) fn each_pooled(
        &mut self,
        pool: Pool,
        body: impl FnOnce(&mut Self, Operand),
    ) -> Operand {
        let (pid, head, end) = (self.b.variable(pool.first), self.b.block(), self.b.block());
        self.b.enter(head);
        self.b.jump_if(
            Operator::Equal,
            pid,
            u32::from(pool.first.0) + pool.frames,
            end,
        );
        let shift = shift_of(&mut self.b, pool, pid.into());
        self.within(
            Frame {
                pid: pid.into(),
                shift,
                ..self.frame
            },
            |it| {
                let counter = it.load_own(it.layout.process(pool.first).counter);
                it.b.jump_if(Operator::Equal, counter, 0, end);
                body(it, counter);
            },
        );
        self.b.update(pid, Operator::Add, 1);
        self.b.jump(head);
        self.b.enter(end);
        pid.into()
    }

    /// The first of the pool's declarations that has this type. Its id stands for the type.
    pub(super) fn kind_of(&self, ty: &ChannelType) -> u32 {
        let alike = self
            .layout
            .channels
            .iter()
            .find(|it| it.is_pooled() && it.ty == ty);
        alike.map_or(0, |it| it.id)
    }

    /// The offset of the pool's channel that has this id, and its kind, which is 0 if there is none.
    pub(super) fn look_up_channel(&mut self, id: Operand) -> (Operand, Operand) {
        self.b.store(Width::I32, scratch::CHANNEL, id);
        let offset = self.b.call(
            Code::FIND_CHANNEL.0..Code::FIND_CHANNEL.0 + 1,
            0.into(),
            self.frame.state.space,
        );
        (offset, self.b.load(Width::I32, scratch::CHANNEL))
    }

    /// [`Code::FIND_CHANNEL`], which keeps each use of a channel as short as the types that it may have.
    pub(super) fn find_channel(&mut self) {
        let (id, none) = (self.b.load(Width::I32, scratch::CHANNEL), self.b.block());
        if let Some((pool, last_channel)) = self
            .layout
            .pool
            .and_then(|pool| Some((pool, pool.last_channel?)))
        {
            self.b
                .jump_if(Operator::LessOrEqual, id, pool.channels_before, none);
            self.each_pooled(pool, |it, counter| {
                let last = it.load_own(last_channel);
                it.when(Operator::LessOrEqual, id, last, |it| {
                    let (later, declaration, found) = (
                        it.b.compute(Operator::Subtract, last, id),
                        it.b.variable(0),
                        it.b.block(),
                    );
                    for instance in it
                        .layout
                        .process(pool.first)
                        .instances
                        .iter()
                        .filter(|it| !it.channels.is_empty())
                    {
                        it.when(Operator::Less, counter, instance.counters.end, |it| {
                            let id =
                                it.b.compute(Operator::Subtract, instance.channels.end - 1, later);
                            it.b.set(declaration, id);
                            it.b.jump(found);
                        });
                    }
                    it.b.enter(found);
                    it.describe_channel(declaration.into());
                    it.b.jump(none);
                });
            });
        }
        self.b.enter(none);
        self.b.store(Width::I32, scratch::CHANNEL, 0);
        self.b.finish_with(0);
    }

    /// Returns what the frame's process has for the declaration of this id, or else goes on.
    fn describe_channel(&mut self, declaration: Operand) {
        let pooled = self.layout.channels.iter().filter(|it| it.is_pooled());
        let (cases, next): (Vec<(&ChannelLayout, _)>, _) = (
            pooled.map(|it| (it, self.b.block())).collect(),
            self.b.block(),
        );
        self.b.switch(
            declaration,
            cases
                .iter()
                .map(|&(it, block)| (it.id as i32, block))
                .collect(),
            next,
        );
        for (channel, block) in cases {
            self.b.enter(block);
            self.b
                .store(Width::I32, scratch::CHANNEL, self.kind_of(channel.ty));
            let offset = self
                .b
                .compute(Operator::Add, self.frame.shift, channel.offset);
            self.b.finish_with(offset);
        }
        self.b.enter(next);
    }
}
