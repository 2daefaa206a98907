//! The reference executor. It checks every access, which makes it the compiler's oracle.

use crate::{Address, BlockId, Instruction, Operand, Routine, RoutineId, Space, Terminator};
use std::ops::Range;

/// What both executors panic with at a bad index or divisor.
pub const OUT_OF_RANGE: &str = "a routine met a value that no valid state holds";

/// The world outside one call of a routine.
pub trait Machine {
    fn read(&self, space: Space) -> &[u8];
    fn write(&mut self, space: Space) -> &mut [u8];
    fn copy(&mut self, to: (Space, usize), from: (Space, Range<usize>));
    fn emit(&mut self, flags: u32);
    fn call(&mut self, routine: RoutineId, source: Space) -> i32;
    fn host(&mut self, note: u32, arguments: &[i32]) -> i32;

    /// Sees each instruction, with the registers, before it runs.
    #[inline(always)]
    fn will_execute(&mut self, _: &Instruction, _: &[i32]) {}

    /// Sees each terminator but a return, with where it goes.
    #[inline(always)]
    fn will_jump(&mut self, _: &Terminator, _: BlockId) {}
}

/// Gives the routine's result, and how many instructions it took.
pub fn interpret(
    routine: &Routine,
    registers: &mut Vec<i32>,
    machine: &mut impl Machine,
) -> (i32, usize) {
    if registers.len() < routine.registers as usize {
        registers.resize(routine.registers as usize, 0);
    }
    let mut frame = Frame(registers);
    let (mut block, mut work) = (&routine.blocks[0], 0);
    loop {
        for instruction in &block.instructions {
            machine.will_execute(instruction, frame.0);
            frame.execute(instruction, machine);
        }
        work += block.instructions.len() + 1;
        let next = match block.terminator {
            Terminator::Jump(target) => target,
            Terminator::Branch {
                operator,
                left,
                right,
                yes,
                no,
            } => {
                if operator.apply(frame.value(left), frame.value(right)) == Some(0) {
                    no
                } else {
                    yes
                }
            }
            Terminator::Switch {
                value,
                ref cases,
                otherwise,
            } => cases
                .binary_search_by_key(&frame.value(value), |&(case, _)| case)
                .map_or(otherwise, |found| cases[found].1),
            Terminator::Return(result) => return (frame.value(result), work),
        };
        machine.will_jump(&block.terminator, next);
        block = &routine.blocks[next.0 as usize];
    }
}

struct Frame<'a>(&'a mut [i32]);

impl Frame<'_> {
    #[inline(always)]
    fn value(&self, operand: Operand) -> i32 {
        match operand {
            Operand::Constant(value) => value,
            Operand::Register(register) => self.0[register.0 as usize],
        }
    }

    #[inline(always)]
    fn start(&self, address: Address) -> usize {
        let index = address.index.map_or(0, |index| {
            let value = self.0[index.register.0 as usize] as u32;
            assert!(value <= index.most, "{OUT_OF_RANGE}");
            value
        });
        address.offset as usize + index as usize
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, machine: &mut impl Machine) {
        let (to, result) = match *instruction {
            Instruction::Set { to, value } => (to, self.value(value)),
            Instruction::Compute {
                to,
                operator,
                left,
                right,
            } => {
                let result = operator.apply(self.value(left), self.value(right));
                (to, result.expect(OUT_OF_RANGE))
            }
            Instruction::Load { to, width, address } => (
                to,
                width.read(&machine.read(address.space)[self.start(address)..]),
            ),
            Instruction::Store {
                width,
                address,
                value,
            } => {
                return width.write(
                    &mut machine.write(address.space)[self.start(address)..],
                    self.value(value),
                );
            }
            Instruction::Copy { to, from, bytes } => {
                let start = self.start(from);
                return machine.copy(
                    (to.space, self.start(to)),
                    (from.space, start..start + bytes as usize),
                );
            }
            Instruction::Clear { address, bytes } => {
                return machine.write(address.space)[self.start(address)..][..bytes as usize]
                    .fill(0);
            }
            Instruction::Emit { flags } => return machine.emit(self.value(flags) as u32),
            Instruction::Call {
                to,
                ref among,
                index,
                source,
            } => {
                let routine = among.clone().nth(self.value(index) as u32 as usize);
                (
                    to,
                    machine.call(RoutineId(routine.expect(OUT_OF_RANGE)), source),
                )
            }
            Instruction::Host {
                to,
                note,
                ref arguments,
            } => {
                let values: Vec<_> = arguments
                    .iter()
                    .map(|&argument| self.value(argument))
                    .collect();
                (to, machine.host(note, &values))
            }
        };
        self.0[to.0 as usize] = result;
    }
}
