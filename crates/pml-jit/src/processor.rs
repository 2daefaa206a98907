//! One thread's buffers, and the bridge between compiled and interpreted routines.

use crate::{
    Program,
    abi::{Entry, Pointers},
};
use pml_ir::{Library, Machine, Routine, Space, interpret};
use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering},
};

const FIRST_RECORDS: usize = 16;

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
    /// Whole records: those in use, and at least two more.
    buffer: Vec<u64>,
    used_words: usize,
    scratch: Box<[u8]>,
    /// The interpreter's registers, kept for reuse.
    frames: Vec<Vec<i32>>,
}

impl<L: Library> Processor<L> {
    pub fn new(program: Arc<Program<L>>) -> Self {
        Self {
            buffer: vec![0; FIRST_RECORDS * program.dimensions.record_words],
            used_words: 0,
            scratch: vec![0; program.dimensions.scratch_bytes].into(),
            frames: Vec::new(),
            program,
        }
    }

    #[inline]
    pub fn library(&self) -> &L {
        self.program.library()
    }

    /// The records emitted so far, end to end.
    #[inline]
    pub fn records(&self) -> &[u64] {
        &self.buffer[..self.used_words]
    }

    #[inline]
    pub fn records_mut(&mut self) -> &mut [u64] {
        &mut self.buffer[..self.used_words]
    }

    /// Keeps the records in the first `words` words.
    #[inline]
    pub fn truncate(&mut self, words: usize) {
        self.used_words = self.used_words.min(words);
    }

    /// Appends whole records.
    #[inline]
    pub fn extend(&mut self, records: &[u64]) {
        let start = self.make_room(records.len());
        self.buffer[start..self.used_words].copy_from_slice(records);
    }

    /// Appends a copy of the records in the first `words` words.
    #[inline]
    pub fn repeat(&mut self, words: usize) {
        let start = self.make_room(words);
        self.buffer.copy_within(..words, start);
    }

    #[inline]
    fn make_room(&mut self, words: usize) -> usize {
        let end = self.used_words + words;
        while self.buffer.len() < end + 2 * self.program.dimensions.record_words {
            self.buffer.resize(self.buffer.len() * 2, 0);
        }
        std::mem::replace(&mut self.used_words, end)
    }

    #[inline]
    pub fn scratch(&self) -> &[u8] {
        &self.scratch
    }

    #[inline]
    pub fn scratch_mut(&mut self) -> &mut [u8] {
        &mut self.scratch
    }

    /// Runs a routine of the library on a state that it emitted, or on the all-zero state, and
    /// appends what it emits to the records.
    #[inline]
    pub fn call(&mut self, routine: u32, source: &[u64], host: &mut dyn Host<L::Note>) -> i32 {
        // SAFETY: `run` gives a live context, and a source of the right size.
        self.run(source, host, |context, source| unsafe {
            enter(context, routine, source)
        })
    }

    /// As [`Processor::call`], for a routine that is needed once. It is interpreted.
    pub fn call_once(
        &mut self,
        routine: &Routine,
        notes: &[L::Note],
        source: &[u64],
        host: &mut dyn Host<L::Note>,
    ) -> i32 {
        // SAFETY: `run` gives a live context, and a source of the right size.
        self.run(source, host, |context, source| unsafe {
            run_interpreted(context, routine, notes, source).0
        })
    }

    #[inline(always)]
    fn run(
        &mut self,
        source: &[u64],
        host: &mut dyn Host<L::Note>,
        body: impl Fn(*mut Context<L>, *const u8) -> i32,
    ) -> i32 {
        let dimensions = self.program.dimensions;
        assert!(source.len() >= dimensions.state_words);
        loop {
            let last_word = self.buffer.len() - dimensions.record_words;
            let first = self.buffer.as_mut_ptr();
            let pointers = Pointers {
                target: first.wrapping_add(self.used_words).cast(),
                last: first.wrapping_add(last_word).cast(),
                scratch: self.scratch.as_mut_ptr(),
                host: host_entry::<L>,
            };
            let mut context = Context {
                pointers,
                program: &self.program,
                host,
                first,
                frames: &mut self.frames,
            };
            let result = body(&raw mut context, source.as_ptr().cast());
            let used_words = (context.pointers.target as usize - first as usize) / size_of::<u64>();
            if used_words < last_word {
                self.used_words = used_words;
                return result;
            }
            host.forget(self.used_words / dimensions.record_words);
            if !host.allows(2 * size_of_val(&*self.buffer)) {
                return result;
            }
            self.buffer.resize(self.buffer.len() * 2, 0);
        }
    }
}

#[repr(C)]
struct Context<'a, L: Library> {
    pointers: Pointers,
    program: &'a Program<L>,
    host: &'a mut dyn Host<L::Note>,
    first: *const u64,
    frames: &'a mut Vec<Vec<i32>>,
}

impl<L: Library> Context<'_, L> {
    fn answer(&mut self, note: &L::Note, arguments: &[i32]) -> i32 {
        let dimensions = self.program.dimensions;
        let record = (self.pointers.target as usize - self.first as usize)
            / (dimensions.record_words * size_of::<u64>());
        // SAFETY: the target is always a whole record of the buffer.
        let target = unsafe {
            std::slice::from_raw_parts(self.pointers.target.cast(), dimensions.state_words)
        };
        self.host.answer(note, arguments, target, record)
    }
}

/// # Safety
/// The context is live and not otherwise borrowed, and `source` is a whole state. The same holds for
/// the functions below.
#[inline(always)]
unsafe fn enter<L: Library>(context: *mut Context<L>, routine: u32, source: *const u8) -> i32 {
    // SAFETY: the table holds only entries for this context's type, and the library's promise
    // covers what compiled code does.
    unsafe {
        let entry = (*context).program.entries[routine as usize].load(Ordering::Acquire);
        std::mem::transmute::<*mut (), Entry>(entry)(context.cast(), source, routine)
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
        let program = (*context).program;
        let lowered = program.lowered(id);
        if program.charge(lowered, 0) {
            return enter(context, id, source);
        }
        let (result, work) = run_interpreted(context, &lowered.routine, &lowered.notes, source);
        program.charge(lowered, work);
        result
    }
}

unsafe extern "C" fn host_entry<L: Library>(
    pointers: *mut Pointers,
    note: *const (),
    arguments: *const i32,
    count: usize,
) -> i32 {
    // SAFETY: compiled code passes on its context, a note that its program keeps alive, and
    // arguments on its own stack.
    unsafe {
        (*pointers.cast::<Context<L>>())
            .answer(&*note.cast(), std::slice::from_raw_parts(arguments, count))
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
                dimensions.state_words * size_of::<u64>(),
            ),
            Space::Target => (pointers.target, dimensions.state_words * size_of::<u64>()),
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
        // SAFETY: the target is a whole record of the buffer, so it has a flag word.
        unsafe {
            pointers
                .target
                .cast::<u64>()
                .add(dimensions.state_words)
                .write(flags.into())
        };
        pointers.target = pointers
            .target
            .wrapping_add(dimensions.record_words * size_of::<u64>())
            .min(pointers.last);
    }

    #[inline]
    fn call(&mut self, routine: u32, source: Space) -> i32 {
        assert_ne!(source, Space::Scratch);
        let source = self.extent(source).0;
        // SAFETY: the context is lent for the call, and the source is a whole state.
        unsafe { enter(self.context, routine, source) }
    }

    fn host(&mut self, note: u32, arguments: &[i32]) -> i32 {
        self.context.answer(&self.notes[note as usize], arguments)
    }
}
