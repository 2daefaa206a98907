//! Holds the whole process to its limits, whatever it is doing.
//!
//! A search watches its own limits, and ends in good order. Other work does not: reading and
//! lowering a model, or following a very long counterexample. So the command runs on a thread of
//! its own, and keeps its *last words* up to date: what to report if it is abandoned. When a limit
//! is overrun, the main thread says them and the process ends.

mod allocator;

use super::{Status, fail, terminal};
use pml_check::{Diagnostic, Error, STACK_SIZE, Shortfall};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const LONGEST_NAP: Duration = Duration::from_millis(20);
const SHORTEST_NAP: Duration = Duration::from_millis(2);
/// No work takes memory faster than this.
const BYTES_A_NANOSECOND: u64 = 2;
/// Given back before the last words, in case the system has nothing else left to give.
const BALLAST: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    Memory,
    Time,
    Interrupt,
}

pub type LastWords = Option<Box<dyn FnOnce(Overrun) -> Status + Send>>;

/// Whoever holds this may report.
static LAST_WORDS: Mutex<LastWords> = Mutex::new(None);
static DEADLINE: Mutex<Option<(Instant, Overrun)>> = Mutex::new(None);

/// Runs `command`, until it ends or overruns a limit. The process must end after that.
pub fn supervise(command: fn() -> Status) -> Status {
    allocator::exempt_this_thread(true);
    let ballast = std::hint::black_box(Vec::<u8>::with_capacity(BALLAST));
    let (running, ended) = mpsc::channel::<()>();
    // Reading a model recurses, and the main thread's stack is as small as 1 MB on some systems.
    let worker = thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || {
            let _running = running;
            command()
        });
    let worker = match worker {
        Ok(worker) => worker,
        Err(why) => {
            let size = STACK_SIZE >> 20;
            return fail(&Error::new(format!(
                "cannot start a thread with a stack of {size} MB: {why}"
            )));
        }
    };
    let mut nap = LONGEST_NAP;
    let overrun = loop {
        if ended.recv_timeout(nap) != Err(RecvTimeoutError::Timeout) {
            return (worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        let Some(room) = allocator::room() else {
            break Overrun::Memory;
        };
        match *lock(&DEADLINE) {
            Some((deadline, overrun)) if deadline <= Instant::now() => break overrun,
            _ => nap = Duration::from_nanos(room / BYTES_A_NANOSECOND),
        }
        nap = nap.clamp(SHORTEST_NAP, LONGEST_NAP);
    };
    let mut last_words = lock(&LAST_WORDS);
    allocator::halt_other_threads();
    drop(ballast);
    let status = match last_words.take() {
        Some(say) => say(overrun),
        None => {
            terminal::warn(&Diagnostic::error(overrun.words()), &Default::default());
            Status::Incomplete
        }
    };
    std::mem::forget(last_words);
    status
}

/// The process may hold this many bytes.
pub fn limit_memory(ceiling: u64) {
    allocator::set_ceiling(ceiling);
}

/// The command must end within `time`, or sooner if that was already asked.
pub fn limit_time(time: Duration, overrun: Overrun) {
    let mut deadline = lock(&DEADLINE);
    let new = Instant::now().checked_add(time).map(|at| (at, overrun));
    *deadline = deadline
        .iter()
        .copied()
        .chain(new)
        .min_by_key(|&(at, _)| at);
}

/// They run beside the abandoned threads, so they must need no lock that is held while allocating.
pub fn leave_last_words(say: impl FnOnce(Overrun) -> Status + Send + 'static) {
    undisturbed(|last_words| *last_words = Some(Box::new(say)));
}

/// For output that must be whole, and be made once. It should take little time and memory.
pub fn undisturbed<T>(work: impl FnOnce(&mut LastWords) -> T) -> T {
    let mut last_words = lock(&LAST_WORDS);
    allocator::exempt_this_thread(true);
    let result = work(&mut last_words);
    allocator::exempt_this_thread(false);
    result
}

/// A panic under a lock is no reason to lose the last words.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Overrun {
    pub fn shortfall(self) -> Shortfall {
        match self {
            Overrun::Memory => Shortfall::OutOfMemory,
            Overrun::Time | Overrun::Interrupt => Shortfall::Stopped,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Overrun::Memory => "out of memory",
            Overrun::Time => "out of time",
            Overrun::Interrupt => "interrupted",
        }
    }
}
