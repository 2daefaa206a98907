//! What a routine may touch, read from its instructions.

use crate::{Address, Dimensions, Instruction, Routine, Space};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    pub space: Space,
    pub bytes: Range<usize>,
    pub writes: bool,
}

impl Instruction {
    pub fn accesses(&self) -> impl Iterator<Item = Access> + use<> {
        let access = |address: Address, bytes, writes| {
            Some(Access {
                space: address.space,
                bytes: address.extent(bytes),
                writes,
            })
        };
        let accesses = match *self {
            Instruction::Load { width, address, .. } => {
                [access(address, width.bytes(), false), None]
            }
            Instruction::Store { width, address, .. } => {
                [access(address, width.bytes(), true), None]
            }
            Instruction::Copy { to, from, bytes } => {
                [access(from, bytes, false), access(to, bytes, true)]
            }
            Instruction::Clear { address, bytes } => [access(address, bytes, true), None],
            Instruction::Set { .. }
            | Instruction::Compute { .. }
            | Instruction::Emit { .. }
            | Instruction::Call { .. }
            | Instruction::Host { .. } => [None, None],
        };
        accesses.into_iter().flatten()
    }
}

impl Routine {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// Whether it stays within its memory, its library and its notes, on any state at all.
    pub fn fits(&self, dimensions: Dimensions, notes: usize) -> bool {
        let is_allowed = |access: Access| {
            let end = match access.space {
                Space::Source if access.writes => return false,
                Space::Source | Space::Target => dimensions.shape.state_words * size_of::<u64>(),
                Space::Scratch => dimensions.scratch_bytes,
            };
            access.bytes.end <= end.min(i32::MAX as usize)
        };
        self.instructions().all(|instruction| match instruction {
            Instruction::Call { among, source, .. } => {
                among.end <= dimensions.routines && *source != Space::Scratch
            }
            Instruction::Host { note, .. } => (*note as usize) < notes,
            _ => instruction.accesses().all(is_allowed),
        })
    }
}
