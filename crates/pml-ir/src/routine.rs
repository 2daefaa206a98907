//! The instructions.

use crate::Operator;

/// Written either by one instruction that comes before all its uses, or by any number of
/// [`Instruction::Set`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockId(pub u32);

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
    pub index: Option<Register>,
}

impl Address {
    pub const fn new(space: Space, offset: u32) -> Self {
        Self {
            space,
            offset,
            index: None,
        }
    }

    pub const fn plus(self, bytes: u32) -> Self {
        Self {
            offset: self.offset + bytes,
            ..self
        }
    }
}

/// How a number lies in memory: little-endian, at any alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    U8,
    U16,
    I16,
    I32,
}

impl Width {
    pub fn bytes(self) -> u32 {
        match self {
            Width::U8 => 1,
            Width::U16 | Width::I16 => 2,
            Width::I32 => 4,
        }
    }

    /// Reads the start of `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> i32 {
        match self {
            Width::U8 => bytes[0].into(),
            Width::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Width::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Width::I32 => i32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// Writes the low bits of `value` to the start of `bytes`.
    #[inline]
    pub fn write(self, bytes: &mut [u8], value: i32) {
        match self {
            Width::U8 => bytes[0] = value as u8,
            Width::U16 | Width::I16 => bytes[..2].copy_from_slice(&(value as u16).to_le_bytes()),
            Width::I32 => bytes[..4].copy_from_slice(&value.to_le_bytes()),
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
    /// Writes the target's flag word, and moves on to a new target, whose state is undefined.
    Emit {
        flags: Operand,
    },
    /// Runs a routine with `source`, which is not the scratch space, as its source state.
    Call {
        to: Register,
        routine: Operand,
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
