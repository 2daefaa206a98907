//! What a statement or an expression reads and writes, for all analyses to share.

use super::{Action, Expr, ExprKind, Initial, Model, Pattern, Place, ProctypeId, VariableId};

#[derive(Clone, Copy, Debug)]
pub enum Use<'a> {
    /// Of a channel, this is the variable that names it, and not its messages.
    Read(&'a Place),
    Write(&'a Place),
    /// Every element, by a declaration in mid-body.
    WriteAll(VariableId),
    /// Every expression and each of its parts, in case its kind matters. Another process's local
    /// shows only here, as an [`ExprKind::RemoteRead`].
    Evaluate(&'a Expr),
}

impl Use<'_> {
    /// The variable, if this is a write of either kind.
    pub fn written(self) -> Option<VariableId> {
        match self {
            Self::Write(&Place { variable, .. }) | Self::WriteAll(variable) => Some(variable),
            Self::Read(_) | Self::Evaluate(_) => None,
        }
    }
}

impl Expr {
    pub fn for_each_use<'a>(&'a self, visit: &mut impl FnMut(Use<'a>)) {
        visit(Use::Evaluate(self));
        if let ExprKind::Poll(poll) = &self.kind {
            // A poll stores nothing, so the indices of its variables are never evaluated.
            let indices = poll.channel.indices.iter();
            (indices.chain(poll.patterns.iter().filter_map(Pattern::required)))
                .for_each(|operand| operand.for_each_use(visit));
            return visit(Use::Read(&poll.channel));
        }
        self.for_each_operand(&mut |operand| operand.for_each_use(visit));
        if let ExprKind::Read(place) | ExprKind::Channel(_, place) = &self.kind {
            visit(Use::Read(place));
        }
    }
}

impl Pattern {
    fn required(&self) -> Option<&Expr> {
        match self {
            Self::Equal(value) => Some(value),
            Self::Bind(_) | Self::Ignore => None,
        }
    }

    fn target(&self) -> Option<&Place> {
        match self {
            Self::Bind(place) => Some(place),
            Self::Equal(_) | Self::Ignore => None,
        }
    }
}

impl Action {
    /// Reads come before writes. A `run` also evaluates its proctype's [`Model::initialisers`],
    /// which are not visited here.
    pub fn for_each_use<'a>(&'a self, visit: &mut impl FnMut(Use<'a>)) {
        self.for_each_operand(&mut |operand| operand.for_each_use(visit));
        if let Some(channel) = self.channel() {
            visit(Use::Read(channel));
        }
        self.targets().for_each(|place| visit(Use::Write(place)));
        if let Self::Initialise(variable, _) = self {
            visit(Use::WriteAll(*variable));
        }
    }

    /// Where it sends or receives, or where a trace expects that.
    pub fn channel(&self) -> Option<&Place> {
        match self {
            Self::Send { channel, .. } => Some(channel),
            Self::Receive { receive, .. }
            | Self::Event {
                pattern: receive, ..
            } => Some(&receive.channel),
            _ => None,
        }
    }

    /// The places that it stores into, other than by a declaration.
    pub fn targets(&self) -> impl Iterator<Item = &Place> {
        let (place, patterns) = match self {
            Self::Assign(place, _) => (Some(place), &[][..]),
            Self::Run { result, .. } => (result.as_ref(), &[][..]),
            Self::Receive { receive, .. } => (None, &receive.patterns[..]),
            _ => (None, &[][..]),
        };
        (place.into_iter()).chain(patterns.iter().filter_map(Pattern::target))
    }
}

impl Model {
    /// What is evaluated when a process is created.
    pub fn initialisers(&self, proctype: ProctypeId) -> impl Iterator<Item = &Expr> {
        (self[proctype].locals.iter()).flat_map(|&local| self[local].initial.values())
    }

    /// Everything that a proctype's initialisers, `provided` clause and statements touch.
    pub fn for_each_use<'a>(&'a self, proctype: ProctypeId, visit: &mut impl FnMut(Use<'a>)) {
        (self.initialisers(proctype).chain(&self[proctype].provided))
            .for_each(|expression| expression.for_each_use(visit));
        (self[proctype].transition_ids()).for_each(|id| self[id].action.for_each_use(visit));
    }
}

impl Initial {
    pub fn values(&self) -> &[Expr] {
        match self {
            Self::Values(values) => values,
            Self::Zero | Self::Channels(_) => &[],
        }
    }
}
