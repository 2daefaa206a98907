//! The instructions.

use crate::Operator;
use pml_system::{Flags, Pid, Width};
use std::ops::Range;

/// Written either by one instruction that comes before all its uses, or by any number of
/// [`Instruction::Set`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoutineId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Constant(i32),
    Register(Register),
}

impl Operand {
    pub fn constant(self) -> Option<i32> {
        match self {
            Operand::Constant(value) => Some(value),
            Operand::Register(_) => None,
        }
    }
}

impl From<i32> for Operand {
    fn from(value: i32) -> Self {
        Operand::Constant(value)
    }
}

impl From<u32> for Operand {
    fn from(value: u32) -> Self {
        Operand::Constant(value as i32)
    }
}

impl From<Pid> for Operand {
    fn from(pid: Pid) -> Self {
        Operand::Constant(pid.0.into())
    }
}

impl From<Flags> for Operand {
    fn from(flags: Flags) -> Self {
        Operand::Constant(flags.bits().into())
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Operand::Register(register)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The state being expanded.
    Source,
    /// The successor being built.
    Target,
    /// The thread's own bytes, which last from call to call.
    Scratch,
}

/// `offset + index` bytes into a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub space: Space,
    pub offset: u32,
    pub index: Option<Index>,
}

/// Both executors stop at an index that is above `most`, so no state can lead a routine astray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    pub register: Register,
    pub most: u32,
}

impl Address {
    pub const fn new(space: Space, offset: u32) -> Self {
        Self {
            space,
            offset,
            index: None,
        }
    }

    /// The bytes that an access of this length may touch.
    pub fn extent(self, bytes: u32) -> Range<usize> {
        let start = self.offset as usize;
        start
            ..start
                .saturating_add(self.index.map_or(0, |it| it.most as usize))
                .saturating_add(bytes as usize)
    }

    pub const fn plus(self, bytes: u32) -> Self {
        Self {
            offset: self.offset + bytes,
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instruction {
    Set {
        to: Register,
        value: Operand,
    },
    Compute {
        to: Register,
        operator: Operator,
        left: Operand,
        right: Operand,
    },
    Load {
        to: Register,
        width: Width,
        address: Address,
    },
    Store {
        width: Width,
        address: Address,
        value: Operand,
    },
    /// The two ranges may overlap.
    Copy {
        to: Address,
        from: Address,
        bytes: u32,
    },
    Clear {
        address: Address,
        bytes: u32,
    },
    /// Writes the low half of the target's label, and moves on to a new target, whose state is undefined.
    Emit {
        flags: Operand,
    },
    /// Runs the routine at `index` among these, with `source`, which is not the scratch space, as its
    /// source state.
    Call {
        to: Register,
        among: Range<u32>,
        index: Operand,
        source: Space,
    },
    /// Hands the routine's note of this number to the host, and takes its answer.
    Host {
        to: Register,
        note: u32,
        arguments: Vec<Operand>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Terminator {
    Jump(BlockId),
    /// To `yes` if the operator gives anything but 0.
    Branch {
        operator: Operator,
        left: Operand,
        right: Operand,
        yes: BlockId,
        no: BlockId,
    },
    /// The cases are sorted by their values, which are distinct and not negative.
    Switch {
        value: Operand,
        cases: Vec<(i32, BlockId)>,
        otherwise: BlockId,
    },
    Return(Operand),
}

impl Terminator {
    pub(crate) fn for_each_target(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        match self {
            Terminator::Jump(target) => visit(target),
            Terminator::Branch { yes, no, .. } => [no, yes].into_iter().for_each(visit),
            Terminator::Switch {
                cases, otherwise, ..
            } => {
                visit(otherwise);
                cases.iter_mut().for_each(|(_, target)| visit(target));
            }
            Terminator::Return(_) => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// Hardly ever runs.
    pub cold: bool,
}

/// Its blocks are all reachable, and in reverse postorder. Nothing jumps to the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Routine {
    pub blocks: Vec<Block>,
    pub registers: u32,
}

impl Routine {
    pub fn size(&self) -> usize {
        self.blocks
            .iter()
            .map(|block| block.instructions.len() + 1)
            .sum()
    }
}
