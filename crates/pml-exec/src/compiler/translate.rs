//! One routine, from pml-ir to Cranelift's IR.

use crate::abi::Pointers;
use cranelift_codegen::{
    ir::{
        self, AbiParam, Function, InstBuilder, MemFlagsData, Signature, StackSlotData,
        StackSlotKind, Type, Value,
        condcodes::IntCC,
        types::{I8, I8X16, I16, I32, I64},
    },
    isa::TargetFrontendConfig,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use pml_ir::{
    Address, Dimensions, Instruction, Operand, Operator, Register, Routine, Space, Terminator,
    Width,
};
use std::mem::offset_of;

/// Longer copies and clears are calls.
const LONGEST_INLINE_BYTES: u32 = 192;

/// The addresses that compiled code has built in.
#[derive(Clone, Copy)]
pub struct Linkage {
    pub dimensions: Dimensions,
    pub entries: usize,
    pub notes: usize,
    pub note_bytes: usize,
}

/// The compiler runs on 64-bit machines only, so pointers are `I64`.
pub fn entry_signature(config: TargetFrontendConfig) -> Signature {
    signature(config, &[I64, I64, I32], Some(I32))
}

fn signature(config: TargetFrontendConfig, parameters: &[Type], result: Option<Type>) -> Signature {
    let mut signature = Signature::new(config.default_call_conv);
    signature
        .params
        .extend(parameters.iter().copied().map(AbiParam::new));
    signature.returns.extend(result.map(AbiParam::new));
    signature
}

pub fn translate(
    routine: &Routine,
    linkage: Linkage,
    config: TargetFrontendConfig,
    function: &mut Function,
    reused: &mut FunctionBuilderContext,
) {
    let mut builder = FunctionBuilder::new(function, reused);
    let blocks: Vec<_> = routine
        .blocks
        .iter()
        .map(|_| builder.create_block())
        .collect();
    builder.append_block_params_for_function_params(blocks[0]);
    builder.switch_to_block(blocks[0]);
    let (context, source) = (
        builder.block_params(blocks[0])[0],
        builder.block_params(blocks[0])[1],
    );
    let registers = vec![None; routine.registers as usize];
    let mut translator = Translator {
        builder,
        linkage,
        config,
        context,
        source,
        target: None,
        failed: None,
        blocks,
        registers,
    };
    for (id, block) in routine.blocks.iter().enumerate() {
        if id > 0 {
            translator.builder.switch_to_block(translator.blocks[id]);
        }
        if block.cold && id > 0 {
            translator.builder.set_cold_block(translator.blocks[id]);
        }
        translator.target = None;
        block
            .instructions
            .iter()
            .for_each(|instruction| translator.instruction(instruction));
        translator.terminator(&block.terminator);
    }
    translator.finish_failure();
    translator.builder.seal_all_blocks();
    translator.builder.finalize(config);
}

#[derive(Clone, Copy)]
enum Binding {
    Once(Value),
    Variable(Variable),
}

struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    linkage: Linkage,
    config: TargetFrontendConfig,
    context: Value,
    source: Value,
    /// The context's target pointer, if this block has it at hand.
    target: Option<Value>,
    /// Where a failed check goes, once there is one.
    failed: Option<ir::Block>,
    blocks: Vec<ir::Block>,
    registers: Vec<Option<Binding>>,
}

fn unaligned() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Translator<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Set { to, value } => {
                let value = self.value(value);
                let variable = match self.registers[to.0 as usize] {
                    Some(Binding::Variable(variable)) => variable,
                    _ => self.builder.declare_var(I32),
                };
                self.registers[to.0 as usize] = Some(Binding::Variable(variable));
                self.builder.def_var(variable, value);
            }
            Instruction::Compute {
                to,
                operator,
                left,
                right,
            } => {
                let mut result = self.compute(operator, left, right);
                if self.builder.func.dfg.value_type(result) != I32 {
                    result = self.builder.ins().uextend(I32, result);
                }
                self.define(to, result);
            }
            Instruction::Load { to, width, address } => {
                let (base, offset) = self.address(address);
                let load = self.builder.ins();
                let value = match width {
                    Width::U8 => load.uload8(I32, unaligned(), base, offset),
                    Width::U16 => load.uload16(I32, unaligned(), base, offset),
                    Width::I16 => load.sload16(I32, unaligned(), base, offset),
                    Width::I32 => load.load(I32, unaligned(), base, offset),
                };
                self.define(to, value);
            }
            Instruction::Store {
                width,
                address,
                value,
            } => {
                let (value, (base, offset)) = (self.value(value), self.address(address));
                let store = self.builder.ins();
                match width {
                    Width::U8 => store.istore8(unaligned(), value, base, offset),
                    Width::U16 | Width::I16 => store.istore16(unaligned(), value, base, offset),
                    Width::I32 => store.store(unaligned(), value, base, offset),
                };
            }
            Instruction::Copy { to, from, bytes } => self.copy(to, from, bytes),
            Instruction::Clear { address, bytes } => self.clear(address, bytes),
            Instruction::Emit { flags } => self.emit(flags),
            Instruction::Call {
                to,
                ref among,
                index,
                source,
            } => {
                let index = self.value(index);
                self.require_below(index, among.len() as u32);
                let id = self.builder.ins().iadd_imm_u(index, i64::from(among.start));
                let index = self.builder.ins().uextend(I64, id);
                let offset = self.builder.ins().ishl_imm_u(index, 3);
                let table = self.builder.ins().iconst(I64, self.linkage.entries as i64);
                let cell = self.builder.ins().iadd(table, offset);
                // Another thread may just have compiled it.
                let entry = self
                    .builder
                    .ins()
                    .atomic_load(I64, MemFlagsData::trusted(), cell);
                let source = self.base(source);
                let result = self.call(entry, &[self.context, source, id], Some(I32));
                self.define(to, self.builder.inst_results(result)[0]);
                self.target = None;
            }
            Instruction::Host {
                to,
                note,
                ref arguments,
            } => {
                let result = self.host(note, arguments);
                self.define(to, result);
            }
        }
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match *terminator {
            Terminator::Jump(target) => {
                self.builder.ins().jump(self.blocks[target.0 as usize], &[]);
            }
            Terminator::Branch {
                operator,
                left,
                right,
                yes,
                no,
            } => {
                let condition = self.compute(operator, left, right);
                let (yes, no) = (self.blocks[yes.0 as usize], self.blocks[no.0 as usize]);
                self.builder.ins().brif(condition, yes, &[], no, &[]);
            }
            Terminator::Switch {
                value,
                ref cases,
                otherwise,
            } => {
                let value = self.value(value);
                let mut switch = Switch::new();
                for &(case, target) in cases {
                    switch.set_entry(case as u128, self.blocks[target.0 as usize]);
                }
                switch.emit(&mut self.builder, value, self.blocks[otherwise.0 as usize]);
            }
            Terminator::Return(result) => {
                let result = self.value(result);
                self.builder.ins().return_(&[result]);
            }
        }
    }

    /// A comparison gives an `I8`.
    fn compute(&mut self, operator: Operator, left: Operand, right: Operand) -> Value {
        let may_overflow = right.constant().is_none_or(|divisor| divisor == -1);
        let may_be_zero = right.constant().is_none_or(|divisor| divisor == 0);
        let (left, right) = (self.value(left), self.value(right));
        if may_be_zero && matches!(operator, Operator::Divide | Operator::Remainder) {
            self.require(right);
        }
        let ins = self.builder.ins();
        match operator {
            Operator::Add => ins.iadd(left, right),
            Operator::Subtract => ins.isub(left, right),
            Operator::Multiply => ins.imul(left, right),
            // The smallest number divided by -1 traps in 32 bits, and must wrap.
            Operator::Divide if may_overflow => {
                let left = ins.sextend(I64, left);
                let right = self.builder.ins().sextend(I64, right);
                let quotient = self.builder.ins().sdiv(left, right);
                self.builder.ins().ireduce(I32, quotient)
            }
            Operator::Divide => ins.sdiv(left, right),
            Operator::Remainder => ins.srem(left, right),
            Operator::ShiftLeft => ins.ishl(left, right),
            Operator::ShiftRight => ins.sshr(left, right),
            Operator::And => ins.band(left, right),
            Operator::Or => ins.bor(left, right),
            Operator::Xor => ins.bxor(left, right),
            Operator::Equal => ins.icmp(IntCC::Equal, left, right),
            Operator::NotEqual => ins.icmp(IntCC::NotEqual, left, right),
            Operator::Less => ins.icmp(IntCC::SignedLessThan, left, right),
            Operator::LessOrEqual => ins.icmp(IntCC::SignedLessThanOrEqual, left, right),
            Operator::Greater => ins.icmp(IntCC::SignedGreaterThan, left, right),
            Operator::GreaterOrEqual => ins.icmp(IntCC::SignedGreaterThanOrEqual, left, right),
            Operator::Outside => ins.icmp(IntCC::UnsignedGreaterThanOrEqual, left, right),
        }
    }

    fn copy(&mut self, to: Address, from: Address, bytes: u32) {
        if bytes > LONGEST_INLINE_BYTES {
            let arguments = [
                self.pointer(to),
                self.pointer(from),
                self.builder.ins().iconst(I64, i64::from(bytes)),
            ];
            return self.call_rust(copy_bytes as *const (), &arguments);
        }
        let ((to, to_offset), (from, from_offset)) = (self.address(to), self.address(from));
        // All loads come before all stores, since the ranges may overlap.
        let loaded: Vec<_> = chunks(bytes, I8X16)
            .map(|(ty, at)| {
                (
                    self.builder
                        .ins()
                        .load(ty, unaligned(), from, from_offset + at),
                    at,
                )
            })
            .collect();
        for (value, at) in loaded {
            self.builder
                .ins()
                .store(unaligned(), value, to, to_offset + at);
        }
    }

    fn clear(&mut self, address: Address, bytes: u32) {
        if bytes > LONGEST_INLINE_BYTES {
            let arguments = [
                self.pointer(address),
                self.builder.ins().iconst(I64, i64::from(bytes)),
            ];
            return self.call_rust(clear_bytes as *const (), &arguments);
        }
        let (base, offset) = self.address(address);
        for (ty, at) in chunks(bytes, I64) {
            let zero = self.builder.ins().iconst(ty, 0);
            self.builder
                .ins()
                .store(unaligned(), zero, base, offset + at);
        }
    }

    fn emit(&mut self, flags: Operand) {
        let shape = self.linkage.dimensions.shape;
        let (state_words, record_words) = (shape.state_words, shape.record_words());
        let (flags, target) = (self.value(flags), self.base(Space::Target));
        let (trusted, field) = (
            MemFlagsData::trusted(),
            offset_of!(Pointers, emitted) as i32,
        );
        let emitted = self.builder.ins().load(I32, trusted, self.context, field);
        let emitted = self.builder.ins().bor(emitted, flags);
        self.builder
            .ins()
            .store(trusted, emitted, self.context, field);
        let flags = self.builder.ins().uextend(I64, flags);
        self.builder.ins().store(
            MemFlagsData::trusted(),
            flags,
            target,
            (state_words * 8) as i32,
        );
        let next = self
            .builder
            .ins()
            .iadd_imm_u(target, (record_words * 8) as i64);
        let last = self.context_field(offset_of!(Pointers, last));
        let next = self.builder.ins().umin(next, last);
        self.builder.ins().store(
            MemFlagsData::trusted(),
            next,
            self.context,
            offset_of!(Pointers, target) as i32,
        );
        self.target = Some(next);
    }

    fn host(&mut self, note: u32, arguments: &[Operand]) -> Value {
        let room = StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            4 * (arguments.len() as u32 + 1),
            2,
        );
        let slot = self.builder.create_sized_stack_slot(room);
        let start = self.builder.ins().stack_addr(I64, slot, 0);
        for (index, &argument) in arguments.iter().enumerate() {
            let value = self.value(argument);
            self.builder
                .ins()
                .store(MemFlagsData::trusted(), value, start, 4 * index as i32);
        }
        let note = self.linkage.notes + note as usize * self.linkage.note_bytes;
        let note = self.builder.ins().iconst(I64, note as i64);
        let count = self.builder.ins().iconst(I64, arguments.len() as i64);
        let entry = self.context_field(offset_of!(Pointers, host));
        let call = self.call(entry, &[self.context, note, start, count], Some(I32));
        // A loop may be waiting for an answer that a host which has panicked cannot give.
        let has_failed = self.builder.ins().load(
            I8,
            MemFlagsData::trusted(),
            self.context,
            offset_of!(Pointers, has_failed) as i32,
        );
        let is_well = self.builder.ins().icmp_imm_u(IntCC::Equal, has_failed, 0);
        self.require(is_well);
        self.builder.inst_results(call)[0]
    }

    fn require_below(&mut self, value: Value, limit: u32) {
        let is_below =
            self.builder
                .ins()
                .icmp_imm_u(IntCC::UnsignedLessThan, value, i64::from(limit));
        self.require(is_below);
    }

    /// Goes on if the condition is not 0, and else fails the call.
    fn require(&mut self, condition: Value) {
        let failed = *self
            .failed
            .get_or_insert_with(|| self.builder.create_block());
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], failed, &[]);
        self.builder.switch_to_block(next);
    }

    fn finish_failure(&mut self) {
        let Some(failed) = self.failed else { return };
        self.builder.switch_to_block(failed);
        self.builder.set_cold_block(failed);
        let (yes, zero) = (
            self.builder.ins().iconst(I8, 1),
            self.builder.ins().iconst(I32, 0),
        );
        self.builder.ins().store(
            MemFlagsData::trusted(),
            yes,
            self.context,
            offset_of!(Pointers, has_failed) as i32,
        );
        self.builder.ins().return_(&[zero]);
    }

    fn call_rust(&mut self, function: *const (), arguments: &[Value]) {
        let entry = self.builder.ins().iconst(I64, function as i64);
        self.call(entry, arguments, None);
    }

    fn call(&mut self, entry: Value, arguments: &[Value], result: Option<Type>) -> ir::Inst {
        let types: Vec<_> = arguments
            .iter()
            .map(|&value| self.builder.func.dfg.value_type(value))
            .collect();
        let signature = self
            .builder
            .import_signature(signature(self.config, &types, result));
        self.builder
            .ins()
            .call_indirect(signature, entry, arguments)
    }

    fn context_field(&mut self, offset: usize) -> Value {
        self.builder
            .ins()
            .load(I64, MemFlagsData::trusted(), self.context, offset as i32)
    }

    fn base(&mut self, space: Space) -> Value {
        match (space, self.target) {
            (Space::Source, _) => self.source,
            (Space::Scratch, _) => self.context_field(offset_of!(Pointers, scratch)),
            (Space::Target, Some(target)) => target,
            (Space::Target, None) => {
                let target = self.context_field(offset_of!(Pointers, target));
                *self.target.insert(target)
            }
        }
    }

    fn address(&mut self, address: Address) -> (Value, i32) {
        let mut base = self.base(address.space);
        if let Some(index) = address.index {
            let value = self.value(index.register.into());
            self.require_below(value, index.most + 1);
            let index = self.builder.ins().uextend(I64, value);
            base = self.builder.ins().iadd(base, index);
        }
        (base, address.offset as i32)
    }

    fn pointer(&mut self, address: Address) -> Value {
        let (base, offset) = self.address(address);
        self.builder.ins().iadd_imm_u(base, i64::from(offset))
    }

    fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(value) => self.builder.ins().iconst(I32, i64::from(value as u32)),
            Operand::Register(register) => match self.registers[register.0 as usize] {
                Some(Binding::Once(value)) => value,
                Some(Binding::Variable(variable)) => self.builder.use_var(variable),
                None => unreachable!("a register is written before it is read"),
            },
        }
    }

    fn define(&mut self, register: Register, value: Value) {
        self.registers[register.0 as usize] = Some(Binding::Once(value));
    }
}

/// Covers `bytes` with pieces no wider than `widest`, and gives the type and offset of each.
fn chunks(bytes: u32, widest: Type) -> impl Iterator<Item = (Type, i32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = [widest, I64, I32, I16, I8]
            .into_iter()
            .find(|ty| done + ty.bytes() <= bytes)?;
        done += ty.bytes();
        Some((ty, (done - ty.bytes()) as i32))
    })
}

/// # Safety
/// As for [`std::ptr::copy`].
unsafe extern "C" fn copy_bytes(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::copy(from, to, bytes) }
}

/// # Safety
/// As for [`std::ptr::write_bytes`].
unsafe extern "C" fn clear_bytes(to: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::write_bytes(to, 0, bytes) }
}
