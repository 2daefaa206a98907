//! Interprets routines under a [`Watch`].

use super::{Context, Host, Interpreted, Processor};
use crate::{Watch, watch::Cell};
use pml_ir::{
    Access, Address, BlockId, Instruction, Library, Machine, Operand, Routine, RoutineId, Space,
    Terminator, interpret,
};
use pml_system::Records;
use std::ops::Range;

impl<L: Library> Processor<L> {
    #[inline(never)]
    pub(super) fn call_watched(
        &mut self,
        routine: RoutineId,
        source: &[u64],
        out: &mut Records,
        host: &mut dyn Host<L::Note>,
    ) -> i32 {
        self.watch
            .iter_mut()
            .for_each(|it| it.pin(routine.0 as i32));
        let program = self.program.clone();
        let lowered = program.lowered(routine.0);
        self.run_watched(&lowered.routine, &lowered.notes, source, out, host)
    }

    pub(super) fn run_watched(
        &mut self,
        routine: &Routine,
        notes: &[L::Note],
        source: &[u64],
        out: &mut Records,
        host: &mut dyn Host<L::Note>,
    ) -> i32 {
        let mut watch = self.watch.take().expect("the caller saw one");
        let mut is_repeated = false;
        let result = self.run(source, out, host, |context, source| {
            if std::mem::replace(&mut is_repeated, true) {
                watch.tangle();
            }
            // SAFETY: `run` gives a live context, and a source of the right size.
            unsafe { run(&mut *context, &mut watch, routine, notes, source) }
        });
        self.watch = Some(watch);
        result
    }
}

/// # Safety
/// `source` is a whole state.
unsafe fn run<L: Library>(
    context: &mut Context<L>,
    watch: &mut Watch,
    routine: &Routine,
    notes: &[L::Note],
    source: *const u8,
) -> i32 {
    let mut registers = context.frames.pop().unwrap_or_default();
    let inner = Interpreted {
        context,
        notes,
        source,
    };
    let mut machine = Watched {
        inner,
        watch,
        origins: vec![None; routine.registers as usize],
    };
    let (result, _) = interpret(routine, &mut registers, &mut machine);
    watch.pin(result);
    context.frames.push(registers);
    result
}

struct Watched<'a, 'b, L: Library> {
    inner: Interpreted<'a, 'b, L>,
    watch: &'a mut Watch,
    /// For each register, a cell of the class that its value depends on.
    origins: Vec<Option<Cell>>,
}

impl<L: Library> Watched<'_, '_, L> {
    fn origin(&self, operand: Operand) -> Option<Cell> {
        match operand {
            Operand::Constant(_) => None,
            Operand::Register(register) => self.origins[register.0 as usize],
        }
    }

    fn pin(&mut self, operand: Operand, registers: &[i32]) {
        if let Operand::Register(register) = operand {
            self.watch.pin(registers[register.0 as usize]);
        }
    }

    fn access(&mut self, address: Address, bytes: u32, writes: bool, registers: &[i32]) -> Access {
        let mut start = address.offset as usize;
        if let Some(index) = address.index {
            self.pin(index.register.into(), registers);
            // The interpreter is about to refuse one that is larger.
            start += (registers[index.register.0 as usize] as u32).min(index.most) as usize;
        }
        Access {
            space: address.space,
            bytes: start..start + bytes as usize,
            writes,
        }
    }
}

impl<L: Library> Machine for Watched<'_, '_, L> {
    fn read(&self, space: Space) -> &[u8] {
        self.inner.read(space)
    }

    fn write(&mut self, space: Space) -> &mut [u8] {
        self.inner.write(space)
    }

    fn copy(&mut self, to: (Space, usize), from: (Space, Range<usize>)) {
        self.inner.copy(to, from);
    }

    fn emit(&mut self, flags: u32) {
        self.inner.emit(flags);
    }

    fn call(&mut self, routine: RoutineId, source: Space) -> i32 {
        assert_ne!(source, Space::Scratch);
        let (source, context) = (self.inner.extent(source).0, &mut *self.inner.context);
        let lowered = context.program.lowered(routine.0);
        // SAFETY: the source and the target are whole states.
        unsafe {
            run(
                context,
                self.watch,
                &lowered.routine,
                &lowered.notes,
                source,
            )
        }
    }

    fn host(&mut self, note: u32, arguments: &[i32]) -> i32 {
        self.inner.host(note, arguments)
    }

    #[inline(always)]
    fn will_execute(&mut self, instruction: &Instruction, registers: &[i32]) {
        let (to, origin) = match *instruction {
            Instruction::Set { to, value } => (to, self.origin(value)),
            Instruction::Compute {
                to, left, right, ..
            } => (to, self.watch.join(self.origin(left), self.origin(right))),
            Instruction::Load { to, width, address } => {
                let access = self.access(address, width.bytes(), false, registers);
                (to, self.watch.note_number(access, None))
            }
            Instruction::Store {
                width,
                address,
                value,
            } => {
                let access = self.access(address, width.bytes(), true, registers);
                self.watch.note_number(access, self.origin(value));
                return;
            }
            Instruction::Copy { to, from, bytes } => {
                let from = self.access(from, bytes, false, registers);
                let to = self.access(to, bytes, true, registers);
                return self.watch.note_copy(from, to);
            }
            Instruction::Clear { address, bytes } => {
                let access = self.access(address, bytes, true, registers);
                self.watch.note(access);
                return;
            }
            Instruction::Emit { flags } => return self.pin(flags, registers),
            Instruction::Call { to, index, .. } => {
                self.pin(index, registers);
                (to, None)
            }
            Instruction::Host { to, .. } => {
                self.watch.tangle();
                (to, None)
            }
        };
        self.origins[to.0 as usize] = origin;
    }

    #[inline(always)]
    fn will_jump(&mut self, terminator: &Terminator, target: BlockId) {
        match *terminator {
            Terminator::Jump(_) => return,
            Terminator::Branch { left, right, .. } => {
                self.watch.join(self.origin(left), self.origin(right));
            }
            Terminator::Switch { .. } | Terminator::Return(_) => {}
        }
        self.watch.pin(target.0 as i32);
    }
}
