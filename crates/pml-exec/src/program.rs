//! The table of routines, and the policy for compiling them.

#[cfg(feature = "compiler")]
use crate::compiler::{Compiler, Linkage};
use crate::processor::interpreted_entry;
use pml_ir::{Dimensions, Library, Routine, RoutineId};
use std::sync::{
    Mutex, OnceLock,
    atomic::{AtomicPtr, AtomicUsize, Ordering},
};

/// Compiling costs about as much as interpreting this many instructions, for a routine and for each
/// instruction in it. A routine is compiled when it has cost as much as compiling it would.
const COST_OF_ROUTINE: usize = 10_000;
const COST_OF_INSTRUCTION: usize = 600;
/// What an interpreted call costs beyond its instructions.
const COST_OF_CALL: usize = 6;
/// Routines this many times short of being hot are compiled with one that is, to share its pages.
#[cfg(feature = "compiler")]
const WARM: usize = 4;
/// Larger routines stay interpreted: compiling cannot be interrupted, and takes much memory.
const LARGEST_COMPILED: usize = 40_000;

/// How a search runs the model's code. No result depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Execution {
    /// Interpret each piece until it is worth compiling.
    #[default]
    Tiered,
    Interpreted,
    Compiled,
}

pub(crate) struct Lowered<Note> {
    pub routine: Routine,
    pub notes: Vec<Note>,
    work: AtomicUsize,
    /// The work at which it is compiled.
    hot: usize,
}

/// Boxed, since most routines are never called.
type Lazy<Note> = OnceLock<Box<Lowered<Note>>>;

pub struct Program<L: Library> {
    library: L,
    pub(crate) dimensions: Dimensions,
    execution: Execution,
    /// Each is an [`Entry`](crate::abi::Entry).
    pub(crate) entries: Box<[AtomicPtr<()>]>,
    lowered: Box<[Lazy<L::Note>]>,
    /// Lowered, and not yet offered to the compiler.
    waiting: Mutex<Vec<u32>>,
    compiled: AtomicUsize,
    #[cfg(feature = "compiler")]
    compiler: Mutex<Compiler>,
}

impl<L: Library> Program<L> {
    pub fn new(library: L, execution: Execution) -> Self {
        let ids = 0..library.dimensions().routines;
        Self {
            dimensions: library.dimensions(),
            execution,
            entries: ids
                .clone()
                .map(|_| AtomicPtr::new(interpreted_entry::<L> as *mut ()))
                .collect(),
            lowered: ids.map(|_| OnceLock::new()).collect(),
            waiting: Mutex::default(),
            compiled: AtomicUsize::new(0),
            #[cfg(feature = "compiler")]
            compiler: Mutex::default(),
            library,
        }
    }

    pub fn library(&self) -> &L {
        &self.library
    }

    pub(crate) fn lowered(&self, id: u32) -> &Lowered<L::Note> {
        self.lowered[id as usize].get_or_init(|| {
            let (routine, notes) = self.library.routine(RoutineId(id));
            assert!(
                routine.fits(self.dimensions, notes.len()),
                "routine {id} does not fit its library"
            );
            let hot = match self.execution {
                _ if routine.size() > LARGEST_COMPILED => usize::MAX,
                Execution::Tiered => COST_OF_ROUTINE + COST_OF_INSTRUCTION * routine.size(),
                Execution::Interpreted => usize::MAX,
                Execution::Compiled => 0,
            };
            self.waiting
                .lock()
                .expect("no panic holds this lock")
                .push(id);
            Box::new(Lowered {
                routine,
                notes,
                work: AtomicUsize::new(0),
                hot,
            })
        })
    }

    /// Counts interpreted work, and says whether any routine was compiled for it.
    #[inline]
    pub(crate) fn charge(&self, lowered: &Lowered<L::Note>, instructions: usize) -> bool {
        // Threads may lose each other's counts, which only delays compiling.
        let work = lowered.work.load(Ordering::Relaxed) + instructions + COST_OF_CALL;
        lowered.work.store(work, Ordering::Relaxed);
        work >= lowered.hot && self.compile_warm()
    }

    #[cfg(not(feature = "compiler"))]
    fn compile_warm(&self) -> bool {
        false
    }

    /// How many routines run as machine code.
    pub fn compiled(&self) -> usize {
        self.compiled.load(Ordering::Relaxed)
    }

    /// Other threads go on interpreting meanwhile. So does this one, if there is no compiler for the
    /// machine or no memory for code.
    #[cfg(feature = "compiler")]
    #[cold]
    fn compile_warm(&self) -> bool {
        let Ok(mut compiler) = self.compiler.try_lock() else {
            return false;
        };
        let is_warm = |id: &mut u32| {
            let lowered = self.lowered[*id as usize].get();
            lowered.is_some_and(|it| it.work.load(Ordering::Relaxed) >= it.hot / WARM)
        };
        let warm: Vec<_> = self
            .waiting
            .lock()
            .expect("no panic holds this lock")
            .extract_if(.., is_warm)
            .collect();
        let batch = warm.iter().map(|&id| {
            let lowered = self.lowered(id);
            let linkage = Linkage {
                dimensions: self.dimensions,
                entries: self.entries.as_ptr() as usize,
                notes: lowered.notes.as_ptr() as usize,
                note_bytes: size_of::<L::Note>(),
            };
            (&lowered.routine, linkage)
        });
        let Some(code) = compiler.compile(batch) else {
            return false;
        };
        for (&id, code) in warm.iter().zip(code) {
            self.entries[id as usize].store(code.cast_mut().cast(), Ordering::Release);
        }
        self.compiled.fetch_add(warm.len(), Ordering::Relaxed);
        !warm.is_empty()
    }
}
