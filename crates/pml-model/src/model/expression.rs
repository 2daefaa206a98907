//! Expressions. None has a side effect.

use super::{LocationId, MtypeId, ProctypeId, VariableId};
use pml_source::Span;

pub use pml_syntax::{BinaryOp, ChannelQuery, UnaryOp};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(i32),
    /// A name from an mtype declaration, with its value.
    Symbol(MtypeId, i32),
    /// A global, or a local of the process that evaluates it.
    Read(Place),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `(condition -> then : otherwise)`
    Conditional(Box<[Expr; 3]>),
    Channel(ChannelQuery, Place),
    /// `channel?[...]`; its `Pattern::Bind`s match anything.
    Poll(Receive),
    /// `P[pid]@label`, true at any of these locations.
    At(Remote, Vec<LocationId>),
    /// `P[pid]:variable`. The indices belong to the process that evaluates it.
    RemoteRead(Remote, Place),
    Pid,
    ProcessCount,
    Last,
    Timeout,
    /// `np_`
    NoProgress,
    /// These three take a pid; `_priority` is `Priority(Pid)`.
    Enabled(Box<Expr>),
    PcValue(Box<Expr>),
    Priority(Box<Expr>),
}

/// One element of a variable.
#[derive(Clone, Debug)]
pub struct Place {
    pub variable: VariableId,
    /// One for each dimension.
    pub indices: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Remote {
    pub proctype: ProctypeId,
    /// None means the lowest pid of that proctype.
    pub pid: Option<Box<Expr>>,
}

#[derive(Clone, Debug)]
pub struct Receive {
    pub channel: Place,
    /// With records flattened.
    pub patterns: Vec<Pattern>,
    /// `??`: the oldest message that matches, wherever it is.
    pub anywhere: bool,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// A constant or `eval(...)`.
    Equal(Expr),
    Bind(Place),
    /// `_`
    Ignore,
}
