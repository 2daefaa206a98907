//! Compiled code does what the interpreter does, on routines that need no model.

use pml_exec::{Execution, Host, Processor, Program};
use pml_ir::{
    Address, Builder, Dimensions, Library, Operand, Operator, Routine, RoutineId, Space, Width,
};
use pml_system::{Records, Shape};
use std::{panic, sync::Arc};

const STATE_WORDS: usize = 64;
const SHAPE: Shape = Shape {
    state_words: STATE_WORDS,
    process_words: 0,
};
const SOURCE: Address = Address::new(Space::Source, 0);
const TARGET: Address = Address::new(Space::Target, 0);

struct OneRoutine<F>(F);

impl<F: Fn(&mut Builder) + Sync> Library for OneRoutine<F> {
    type Note = i32;

    fn dimensions(&self) -> Dimensions {
        Dimensions {
            shape: SHAPE,
            scratch_bytes: 0,
            routines: 1,
        }
    }

    fn routine(&self, _: RoutineId) -> (Routine, Vec<i32>) {
        let mut builder = Builder::default();
        self.0(&mut builder);
        (builder.finish(), vec![100, 200])
    }
}

/// Answers with the sum of the note, the arguments and the record's number.
struct Adder;

impl Host<i32> for Adder {
    fn answer(&mut self, note: &i32, arguments: &[i32], _: &[u64], record: usize) -> i32 {
        assert!(arguments != [13], "unlucky");
        note + arguments.iter().sum::<i32>() + record as i32
    }

    fn forget(&mut self, _: usize) {}

    fn allows(&mut self, _: usize) -> bool {
        true
    }
}

const EXECUTIONS: [Execution; 2] = [Execution::Interpreted, Execution::Compiled];

fn run_with(
    execution: Execution,
    sources: &[[u64; STATE_WORDS]],
    body: impl Fn(&mut Builder) + Sync,
) -> Vec<(i32, Vec<u64>)> {
    let mut processor = Processor::new(Arc::new(Program::new(OneRoutine(body), execution)));
    let results = sources.iter().map(|source| {
        let mut out = Records::new(SHAPE);
        (
            processor.call(RoutineId(0), source, &mut out, &mut Adder),
            out.words().to_vec(),
        )
    });
    results.collect()
}

/// The result and the records for each source, which must not depend on the executor.
fn run(sources: &[[u64; STATE_WORDS]], body: impl Fn(&mut Builder) + Sync) -> Vec<(i32, Vec<u64>)> {
    let [interpreted, compiled] = EXECUTIONS.map(|execution| run_with(execution, sources, &body));
    assert_eq!(interpreted, compiled);
    compiled
}

#[test]
fn arithmetic_wraps_alike_with_constant_and_variable_operands() {
    use Operator::*;
    let edges = [i32::MIN, -7, -1, 0, 1, 3, 33, i32::MAX];
    let arithmetic = [
        Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, And, Or, Xor,
    ];
    let comparisons = [
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        Outside,
    ];
    for operator in arithmetic.into_iter().chain(comparisons) {
        for right in edges
            .into_iter()
            .filter(|&right| operator.apply(1, right).is_some())
        {
            let sources = edges
                .map(|left| [u64::from(left as u32) | u64::from(right as u32) << 32; STATE_WORDS]);
            for constant in [false, true] {
                let results = run(&sources, |b| {
                    let left = b.load(Width::I32, SOURCE);
                    let right = if constant {
                        right.into()
                    } else {
                        b.load(Width::I32, SOURCE.plus(4))
                    };
                    let result = b.compute(operator, left, right);
                    b.finish_with(result);
                });
                let results: Vec<_> = results.iter().map(|(result, _)| Some(*result)).collect();
                assert_eq!(
                    results,
                    edges.map(|left| operator.apply(left, right)),
                    "{operator:?} {right}"
                );
            }
        }
    }
}

#[test]
fn overlapping_copies_and_clears_of_any_length() {
    let source =
        std::array::from_fn(|word| 0x0102_0304_0506_0708_u64.wrapping_mul(word as u64 + 1));
    for bytes in [1, 3, 8, 15, 16, 47, 192, 193, 400] {
        let results = run(&[source], |b| {
            b.copy(TARGET, SOURCE, 8 * STATE_WORDS as u32);
            b.copy(TARGET.plus(5), TARGET.plus(2), bytes);
            b.clear(TARGET.plus(6), bytes / 2);
            b.emit(0);
            b.finish_with(0);
        });
        let mut expected: Vec<_> = source.iter().flat_map(|word| word.to_ne_bytes()).collect();
        expected.copy_within(2..2 + bytes as usize, 5);
        expected[6..6 + bytes as usize / 2].fill(0);
        let emitted: Vec<_> = results[0].1[..STATE_WORDS]
            .iter()
            .flat_map(|word| word.to_ne_bytes())
            .collect();
        assert_eq!(emitted, expected, "{bytes} bytes");
    }
}

#[test]
fn the_buffer_grows_for_a_routine_that_emits_many_records() {
    const RECORDS: i32 = 1_000;
    let results = run(&[[0; STATE_WORDS]], |b| {
        let (count, head, end) = (b.variable(0), b.block(), b.block());
        b.enter(head);
        b.copy(TARGET, SOURCE, 8 * STATE_WORDS as u32);
        let answer = b.host(1, vec![count.into(), Operand::Constant(5)]);
        b.emit(answer);
        b.update(count, Operator::Add, 1);
        b.branch(Operator::Less, count, RECORDS, head, end);
        b.enter(end);
        b.finish_with(count);
    });
    let flags: Vec<_> = results[0]
        .1
        .chunks(STATE_WORDS + 1)
        .map(|record| record[STATE_WORDS])
        .collect();
    assert_eq!(
        flags,
        (0..RECORDS as u64)
            .map(|record| 205 + 2 * record)
            .collect::<Vec<_>>()
    );
}

/// What both executors panic with on a state of this word, which the caller must be able to catch.
fn panic_of(word: u64, body: impl Fn(&mut Builder) + Sync) -> String {
    let [interpreted, compiled] = EXECUTIONS.map(|execution| {
        let call = panic::AssertUnwindSafe(|| run_with(execution, &[[word; STATE_WORDS]], &body));
        let panic = panic::catch_unwind(call).unwrap_err();
        (panic.downcast_ref::<String>().cloned())
            .unwrap_or_else(|| panic.downcast_ref::<&str>().unwrap().to_string())
    });
    assert_eq!(interpreted, compiled);
    compiled
}

#[test]
fn no_state_leads_a_routine_out_of_its_memory_or_its_library() {
    let indexed = |b: &mut Builder| {
        let index = b.load(Width::I32, SOURCE);
        let address = b.index(SOURCE, index, 8);
        let value = b.load(Width::U8, address);
        b.finish_with(value);
    };
    assert_eq!(run(&[[8; STATE_WORDS]], indexed)[0].0, 8);
    let called = |b: &mut Builder| {
        let index = b.load(Width::I32, SOURCE);
        let value = b.call(0..1, index, Space::Source);
        b.finish_with(value);
    };
    let divided = |b: &mut Builder| {
        let divisor = b.load(Width::I32, SOURCE);
        let value = b.compute(Operator::Divide, 1, divisor);
        b.finish_with(value);
    };
    for message in [
        panic_of(9, indexed),
        panic_of(u64::MAX, indexed),
        panic_of(1, called),
        panic_of(u64::MAX, called),
        panic_of(0, divided),
    ] {
        assert_eq!(message, pml_ir::OUT_OF_RANGE);
    }
}

#[test]
fn a_routine_that_could_leave_its_memory_never_runs() {
    let last = 8 * STATE_WORDS as u32 - 1;
    for address in [SOURCE, TARGET.plus(last), Address::new(Space::Scratch, 0)] {
        let message = panic_of(0, |b| {
            b.store(Width::U16, address, 1);
            b.finish_with(0);
        });
        assert_eq!(message, "routine 0 does not fit its library");
    }
}

#[test]
fn a_panic_in_lowering_or_in_the_host_reaches_the_caller() {
    assert_eq!(
        panic_of(0, |_| panic!("no such statement")),
        "no such statement"
    );
    let asks_for_ever = |b: &mut Builder| {
        let head = b.block();
        b.enter(head);
        b.host(0, vec![13.into()]);
        b.jump(head);
    };
    assert_eq!(panic_of(0, asks_for_ever), "unlucky");
}
