//! One thread's scratch space, and the bridge between compiled and interpreted routines.

mod watched;

use crate::{
    Program, Watch,
    abi::{Entry, Pointers},
};
use pml_ir::{Library, Machine, OUT_OF_RANGE, Routine, RoutineId, Space, interpret};
use pml_system::{Flags, Label, Records};
use std::{
    any::Any,
    mem::ManuallyDrop,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, atomic::Ordering},
};

/// Answers a routine's notes.
pub trait Host<Note> {
    /// `target` is the state being built, which will be record number `record`.
    fn answer(&mut self, note: &Note, arguments: &[i32], target: &[u64], record: usize) -> i32;

    /// The call starts again, so what was noted of records from `first` on will be noted again.
    fn forget(&mut self, first: usize);

    /// Whether the records may take this much memory. If not, the call ends having emitted nothing.
    fn allows(&mut self, bytes: usize) -> bool;
}

pub struct Processor<L: Library> {
    program: Arc<Program<L>>,
    scratch: Box<[u8]>,
    /// The interpreter's registers, kept for reuse.
    frames: Vec<Vec<i32>>,
    emitted: Flags,
    /// While there is one, every routine is interpreted.
    pub watch: Option<Box<Watch>>,
}

impl<L: Library> Processor<L> {
    pub fn new(program: Arc<Program<L>>) -> Self {
        Self {
            scratch: vec![0; program.dimensions.scratch_bytes].into(),
            frames: Vec::new(),
            emitted: Flags::empty(),
            watch: None,
            program,
        }
    }

    #[inline]
    pub fn library(&self) -> &L {
        self.program.library()
    }

    #[inline]
    pub fn scratch(&self) -> &[u8] {
        &self.scratch
    }

    #[inline]
    pub fn scratch_mut(&mut self) -> &mut [u8] {
        &mut self.scratch
    }

    /// The flags of all records of the last call.
    #[inline]
    pub fn emitted(&self) -> Flags {
        self.emitted
    }

    /// Runs a routine of the library, and appends what it emits to `out`.
    ///
    /// # Panics
    /// If the library or the host does, or `source` is so ill-formed that an index is out of range.
    #[inline]
    pub fn call(
        &mut self,
        routine: RoutineId,
        source: &[u64],
        out: &mut Records,
        host: &mut dyn Host<L::Note>,
    ) -> i32 {
        if self.watch.is_some() {
            return self.call_watched(routine, source, out, host);
        }
        // SAFETY: `run` gives a live context, and a source of the right size.
        self.run(source, out, host, |context, source| unsafe {
            enter(context, routine.0, source)
        })
    }

    /// As [`Processor::call`], for a routine that is needed once. It is interpreted.
    pub fn call_once(
        &mut self,
        (routine, notes): &(Routine, Vec<L::Note>),
        source: &[u64],
        out: &mut Records,
        host: &mut dyn Host<L::Note>,
    ) -> i32 {
        if self.watch.is_some() {
            return self.run_watched(routine, notes, source, out, host);
        }
        // SAFETY: `run` gives a live context, and a source of the right size.
        self.run(source, out, host, |context, source| unsafe {
            run_interpreted(context, routine, notes, source).0
        })
    }

    #[inline(always)]
    fn run(
        &mut self,
        source: &[u64],
        out: &mut Records,
        host: &mut dyn Host<L::Note>,
        mut body: impl FnMut(*mut Context<L>, *const u8) -> i32,
    ) -> i32 {
        let shape = self.program.dimensions.shape;
        assert!(source.len() >= shape.state_words && out.shape() == shape);
        loop {
            let (start, buffer) = (out.end(), out.buffer_mut());
            let (first, last_word) = (buffer.as_mut_ptr(), buffer.len() - shape.record_words());
            assert!(start <= last_word);
            let pointers = Pointers {
                target: first.wrapping_add(start).cast(),
                last: first.wrapping_add(last_word).cast(),
                scratch: self.scratch.as_mut_ptr(),
                host: host_entry::<L>,
                emitted: 0,
                has_failed: false,
            };
            let mut context = Context {
                pointers,
                program: &self.program,
                host,
                first,
                frames: &mut self.frames,
                panic: None,
            };
            let result = body(&raw mut context, source.as_ptr().cast());
            if context.pointers.has_failed {
                resume(context.panic);
            }
            // It holds no panic, so there is nothing to drop.
            let Pointers {
                target, emitted, ..
            } = ManuallyDrop::new(context).pointers;
            let end = (target as usize - first as usize) / size_of::<u64>();
            if end < last_word {
                out.lengthen(end - start);
                self.emitted = Label::from_word(emitted.into()).flags();
                return result;
            }
            self.emitted = Flags::empty();
            host.forget(out.len());
            if !host.allows(2 * size_of_val(out.buffer_mut())) {
                return result;
            }
            out.double_buffer();
        }
    }
}

#[cold]
fn resume(panic: Option<Box<dyn Any + Send>>) -> ! {
    match panic {
        Some(panic) => panic::resume_unwind(panic),
        None => panic!("{OUT_OF_RANGE}"),
    }
}

#[repr(C)]
struct Context<'a, L: Library> {
    pointers: Pointers,
    program: &'a Program<L>,
    host: &'a mut dyn Host<L::Note>,
    first: *const u64,
    frames: &'a mut Vec<Vec<i32>>,
    /// Held until the call is back in Rust, since it cannot unwind through compiled code.
    panic: Option<Box<dyn Any + Send>>,
}

impl<L: Library> Context<'_, L> {
    fn answer(&mut self, note: &L::Note, arguments: &[i32]) -> i32 {
        let dimensions = self.program.dimensions;
        let record = (self.pointers.target as usize - self.first as usize)
            / (dimensions.shape.record_words() * size_of::<u64>());
        // SAFETY: the target is always a whole record of the buffer.
        let target = unsafe {
            std::slice::from_raw_parts(self.pointers.target.cast(), dimensions.shape.state_words)
        };
        self.host.answer(note, arguments, target, record)
    }
}

/// # Safety
/// The context is live and not otherwise borrowed, and `source` is a whole state. The same holds for
/// the functions below.
#[inline(always)]
unsafe fn enter<L: Library>(context: *mut Context<L>, routine: u32, source: *const u8) -> i32 {
    // SAFETY: the table holds only entries for this context's type, and only routines that fit are
    // compiled.
    unsafe {
        let entry = (*context).program.entries[routine as usize].load(Ordering::Acquire);
        std::mem::transmute::<*mut (), Entry>(entry)(context.cast(), source, routine)
    }
}

/// Runs the body of an entry, and holds back its panic.
#[inline(always)]
unsafe fn guarded<L: Library>(context: *mut Context<L>, body: impl FnOnce() -> i32) -> i32 {
    // SAFETY: the caller's promise, and `body` borrows the context only while it runs.
    unsafe {
        if (*context).pointers.has_failed {
            return 0;
        }
        panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
            (*context).pointers.has_failed = true;
            (*context).panic.get_or_insert(panic);
            0
        })
    }
}

/// The entry of every routine until it is compiled.
pub(crate) unsafe extern "C" fn interpreted_entry<L: Library>(
    pointers: *mut Pointers,
    source: *const u8,
    id: u32,
) -> i32 {
    let context = pointers.cast::<Context<L>>();
    // SAFETY: entries are called with the context that `Processor::run` made, which starts with the
    // pointers.
    unsafe {
        guarded(context, || {
            let program = (*context).program;
            let lowered = program.lowered(id);
            if program.charge(lowered, 0) {
                return enter(context, id, source);
            }
            let (result, work) = run_interpreted(context, &lowered.routine, &lowered.notes, source);
            program.charge(lowered, work);
            result
        })
    }
}

unsafe extern "C" fn host_entry<L: Library>(
    pointers: *mut Pointers,
    note: *const (),
    arguments: *const i32,
    count: usize,
) -> i32 {
    let context = pointers.cast::<Context<L>>();
    // SAFETY: compiled code passes on its context, a note that its program keeps alive, and
    // arguments on its own stack.
    unsafe {
        guarded(context, || {
            (*context).answer(&*note.cast(), std::slice::from_raw_parts(arguments, count))
        })
    }
}

unsafe fn run_interpreted<L: Library>(
    context: *mut Context<L>,
    routine: &Routine,
    notes: &[L::Note],
    source: *const u8,
) -> (i32, usize) {
    // SAFETY: the caller's promise.
    let context = unsafe { &mut *context };
    let mut registers = context.frames.pop().unwrap_or_default();
    let result = interpret(
        routine,
        &mut registers,
        &mut Interpreted {
            context,
            notes,
            source,
        },
    );
    context.frames.push(registers);
    result
}

struct Interpreted<'a, 'b, L: Library> {
    context: &'a mut Context<'b, L>,
    notes: &'a [L::Note],
    source: *const u8,
}

impl<L: Library> Interpreted<'_, '_, L> {
    #[inline(always)]
    fn extent(&self, space: Space) -> (*mut u8, usize) {
        let (pointers, dimensions) = (&self.context.pointers, &self.context.program.dimensions);
        match space {
            Space::Source => (
                self.source.cast_mut(),
                dimensions.shape.state_words * size_of::<u64>(),
            ),
            Space::Target => (
                pointers.target,
                dimensions.shape.state_words * size_of::<u64>(),
            ),
            Space::Scratch => (pointers.scratch, dimensions.scratch_bytes),
        }
    }
}

impl<L: Library> Machine for Interpreted<'_, '_, L> {
    #[inline(always)]
    fn read(&self, space: Space) -> &[u8] {
        let (start, bytes) = self.extent(space);
        // SAFETY: each extent is live for the whole call, and is written only through `self`.
        unsafe { std::slice::from_raw_parts(start, bytes) }
    }

    #[inline(always)]
    fn write(&mut self, space: Space) -> &mut [u8] {
        assert_ne!(space, Space::Source);
        let (start, bytes) = self.extent(space);
        // SAFETY: as in `read`; the target and the scratch space are the processor's own.
        unsafe { std::slice::from_raw_parts_mut(start, bytes) }
    }

    #[inline]
    fn copy(&mut self, to: (Space, usize), from: (Space, Range<usize>)) {
        let ((target, target_bytes), (origin, origin_bytes)) =
            (self.extent(to.0), self.extent(from.0));
        assert!(
            to.0 != Space::Source
                && to.1 + from.1.len() <= target_bytes
                && from.1.end <= origin_bytes
        );
        // SAFETY: both ranges were just checked.
        unsafe { std::ptr::copy(origin.add(from.1.start), target.add(to.1), from.1.len()) }
    }

    #[inline]
    fn emit(&mut self, flags: u32) {
        let (pointers, dimensions) = (&mut self.context.pointers, &self.context.program.dimensions);
        // SAFETY: the target is a whole record of the buffer, so it has a label.
        unsafe {
            pointers
                .target
                .cast::<u64>()
                .add(dimensions.shape.state_words)
                .write(flags.into())
        };
        pointers.emitted |= flags;
        pointers.target = pointers
            .target
            .wrapping_add(dimensions.shape.record_words() * size_of::<u64>())
            .min(pointers.last);
    }

    #[inline]
    fn call(&mut self, routine: RoutineId, source: Space) -> i32 {
        assert_ne!(source, Space::Scratch);
        let source = self.extent(source).0;
        // SAFETY: the context is lent for the call, and the source is a whole state.
        unsafe { enter(self.context, routine.0, source) }
    }

    fn host(&mut self, note: u32, arguments: &[i32]) -> i32 {
        self.context.answer(&self.notes[note as usize], arguments)
    }
}
