//! Types and variables.

use super::{Expr, MtypeId, ProctypeId};
use pml_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bit,
    Bool,
    /// Also `pid`.
    Byte,
    Short,
    Int,
    /// With its width, from 1 to 32 bits.
    Unsigned(u8),
    Mtype(MtypeId),
    Chan,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Type::Bit | Type::Bool => 1,
            Type::Byte | Type::Mtype(_) | Type::Chan => 8,
            Type::Short => 16,
            Type::Int => 32,
            Type::Unsigned(bits) => bits.into(),
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Type::Short | Type::Int)
    }
}

/// The plain `mtype`, which is always the first, or a named one.
#[derive(Clone, Debug, Default)]
pub struct Mtype {
    pub name: Option<String>,
    /// The name of value `n` is at `n - 1`.
    pub values: Vec<String>,
}

/// A scalar, or an array of scalars. A record is one variable for each scalar field, so that
/// `grid[3]` of records with a field `cell[5]` is one variable of 3 by 5 elements.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The declared name, then the names of fields.
    pub path: Vec<Segment>,
    pub ty: Type,
    /// None for a global.
    pub owner: Option<ProctypeId>,
    pub hidden: bool,
    /// What it holds when the model starts, or when its process is created.
    pub initial: Initial,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: String,
    /// Of an array; never 0.
    pub length: Option<u32>,
}

impl Variable {
    /// The length of each array on the path. Elements are numbered with the last index fastest.
    pub fn dimensions(&self) -> impl Iterator<Item = u32> + '_ {
        self.path.iter().filter_map(|segment| segment.length)
    }

    pub fn elements(&self) -> u32 {
        self.dimensions().product()
    }
}

#[derive(Clone, Debug)]
pub enum Initial {
    /// Also for parameters, which `run` then sets.
    Zero,
    /// Element `i` takes value `i % values.len()`. Never empty.
    Values(Vec<Expr>),
    /// Each element names a channel of its own.
    Channels(ChannelType),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChannelType {
    /// 0 for a rendezvous.
    pub capacity: u32,
    /// With records flattened.
    pub fields: Vec<Type>,
}
