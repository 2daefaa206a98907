//! Writes a routine, folding constants and dropping code that nothing reaches.

use crate::{
    Address, Block, BlockId, Index, Instruction, Operand, Operator, Register, Routine, Space,
    Terminator, tidy::tidy,
};
use pml_system::Width;
use std::ops::Range;

pub struct Builder {
    blocks: Vec<Block>,
    reached: Vec<bool>,
    /// None in code that nothing reaches.
    current: Option<BlockId>,
    registers: u32,
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder = Self {
            blocks: Vec::new(),
            reached: Vec::new(),
            current: None,
            registers: 0,
        };
        builder.current = Some(builder.block());
        builder
    }
}

impl Builder {
    pub fn finish(self) -> Routine {
        debug_assert!(self.current.is_none(), "the last block has no terminator");
        Routine {
            blocks: tidy(self.blocks),
            registers: self.registers,
        }
    }

    pub fn block(&mut self) -> BlockId {
        let terminator = Terminator::Return(0.into());
        self.blocks.push(Block {
            instructions: Vec::new(),
            terminator,
            cold: false,
        });
        self.reached.push(false);
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn cold_block(&mut self) -> BlockId {
        let block = self.block();
        self.blocks[block.0 as usize].cold = true;
        block
    }

    /// Falls through to `block` and goes on there. Only a loop may jump to it after this.
    pub fn enter(&mut self, block: BlockId) {
        self.jump(block);
        self.current = self.reached[block.0 as usize].then_some(block);
    }

    pub fn is_reachable(&self) -> bool {
        self.current.is_some()
    }

    /// A register for [`Builder::set`].
    pub fn variable(&mut self, initial: impl Into<Operand>) -> Register {
        let variable = self.register();
        self.set(variable, initial);
        variable
    }

    pub fn set(&mut self, to: Register, value: impl Into<Operand>) {
        self.push(Instruction::Set {
            to,
            value: value.into(),
        });
    }

    pub fn update(&mut self, variable: Register, operator: Operator, right: impl Into<Operand>) {
        let value = self.compute(operator, variable, right);
        self.set(variable, value);
    }

    pub fn compute(
        &mut self,
        operator: Operator,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) -> Operand {
        use Operator::{Add, Multiply, Or, ShiftLeft, Subtract};
        let (left, right) = (left.into(), right.into());
        match (operator, left.constant(), right.constant()) {
            // A division by zero is in code that its guard has made unreachable.
            (_, Some(left), Some(right)) => operator.apply(left, right).unwrap_or(0).into(),
            (Add | Subtract | Or | ShiftLeft, _, Some(0)) | (Multiply, _, Some(1)) => left,
            (Add | Or, Some(0), _) => right,
            _ => self.define(|to| Instruction::Compute {
                to,
                operator,
                left,
                right,
            }),
        }
    }

    /// `address`, moved on by a number of bytes from 0 to `most`.
    pub fn index(&mut self, address: Address, bytes: Operand, most: u32) -> Address {
        let (bytes, most) = match address.index {
            Some(index) if bytes.constant().is_none() => (
                self.compute(Operator::Add, index.register, bytes),
                index.most + most,
            ),
            _ => (bytes, most),
        };
        match bytes {
            Operand::Constant(bytes) => Address {
                offset: address.offset.wrapping_add(bytes as u32),
                ..address
            },
            Operand::Register(register) => Address {
                index: Some(Index { register, most }),
                ..address
            },
        }
    }

    pub fn load(&mut self, width: Width, address: Address) -> Operand {
        self.define(|to| Instruction::Load { to, width, address })
    }

    pub fn store(&mut self, width: Width, address: Address, value: impl Into<Operand>) {
        self.push(Instruction::Store {
            width,
            address,
            value: value.into(),
        });
    }

    pub fn copy(&mut self, to: Address, from: Address, bytes: u32) {
        if bytes > 0 {
            self.push(Instruction::Copy { to, from, bytes });
        }
    }

    pub fn clear(&mut self, address: Address, bytes: u32) {
        if bytes > 0 {
            self.push(Instruction::Clear { address, bytes });
        }
    }

    pub fn emit(&mut self, flags: impl Into<Operand>) {
        self.push(Instruction::Emit {
            flags: flags.into(),
        });
    }

    pub fn call(&mut self, among: Range<u32>, index: Operand, source: Space) -> Operand {
        self.define(|to| Instruction::Call {
            to,
            among,
            index,
            source,
        })
    }

    pub fn host(&mut self, note: u32, arguments: Vec<Operand>) -> Operand {
        self.define(|to| Instruction::Host {
            to,
            note,
            arguments,
        })
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn branch(
        &mut self,
        operator: Operator,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        yes: BlockId,
        no: BlockId,
    ) {
        let (left, right) = (left.into(), right.into());
        match left.constant().zip(right.constant()) {
            Some((left, right)) => self.jump(if operator.apply(left, right) == Some(0) {
                no
            } else {
                yes
            }),
            None => self.terminate(Terminator::Branch {
                operator,
                left,
                right,
                yes,
                no,
            }),
        }
    }

    /// Jumps if the operator gives anything but 0, and else goes on.
    pub fn jump_if(
        &mut self,
        operator: Operator,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
        target: BlockId,
    ) {
        let next = self.block();
        self.branch(operator, left, right, target, next);
        self.enter(next);
    }

    /// The values must be distinct, and not negative.
    pub fn switch(&mut self, value: Operand, mut cases: Vec<(i32, BlockId)>, otherwise: BlockId) {
        cases.sort_unstable_by_key(|&(case, _)| case);
        match (value, &cases[..]) {
            (Operand::Constant(value), _) => {
                let found = cases.iter().find(|&&(case, _)| case == value);
                self.jump(found.map_or(otherwise, |&(_, target)| target));
            }
            (_, []) => self.jump(otherwise),
            (_, &[(case, target)]) => self.branch(Operator::Equal, value, case, target, otherwise),
            _ => self.terminate(Terminator::Switch {
                value,
                cases,
                otherwise,
            }),
        }
    }

    pub fn finish_with(&mut self, result: impl Into<Operand>) {
        self.terminate(Terminator::Return(result.into()));
    }

    /// A variable that is set later, on every path to its uses.
    pub fn register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    fn define(&mut self, instruction: impl FnOnce(Register) -> Instruction) -> Operand {
        let to = self.register();
        self.push(instruction(to));
        to.into()
    }

    fn push(&mut self, instruction: Instruction) {
        if let Some(block) = self.current {
            self.blocks[block.0 as usize].instructions.push(instruction);
        }
    }

    fn terminate(&mut self, mut terminator: Terminator) {
        if let Some(block) = self.current.take() {
            terminator.for_each_target(|target| self.reached[target.0 as usize] = true);
            self.blocks[block.0 as usize].terminator = terminator;
        }
    }
}
