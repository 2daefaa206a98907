//! Holds the whole process to its limits, whatever it is doing.
//!
//! A search charges a budget and watches a stop flag, so it ends in good order. Other work does
//! not: reading and lowering a model, or following a very long counterexample. So work runs beside
//! a watchdog, with a *fallback*: what to report if it overruns a limit. The process then ends.

mod allocator;

use super::status::Status;
use super::{interrupt, terminal};
use pml_check::{Diagnostic, Shortfall, room_in_cgroups};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const LONGEST_PERIOD: Duration = Duration::from_millis(20);
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);
const CGROUP_PERIOD: Duration = Duration::from_millis(100);
/// No work takes memory faster than this.
const BYTES_A_NANOSECOND: u64 = 2;
/// After a signal, for the work to end in good order, such that it is gone within a second.
const GRACE: Duration = Duration::from_millis(700);
/// Freed for the fallback, in case the system has nothing else left to give.
const RESERVE: usize = 2 << 20;
const STACK_SIZE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    Memory,
    Time,
    Interrupt,
}

pub struct Watchdog {
    /// Of the whole process, in bytes.
    ceiling: u64,
    deadline: Option<Instant>,
    reserve: Mutex<Vec<u8>>,
}

impl Watchdog {
    pub fn new(ceiling: u64, time: Option<Duration>) -> Self {
        Self {
            ceiling,
            deadline: time.and_then(|time| Instant::now().checked_add(time)),
            reserve: Mutex::new(Vec::with_capacity(RESERVE)),
        }
    }

    /// For a command that has no limits of its own, and no verdicts to lose.
    pub fn watch_command<T>(command: impl FnOnce() -> T) -> T {
        Self::new(u64::MAX, None).watch(command, |overrun| {
            terminal::warn(&Diagnostic::error(overrun.words()), &Default::default());
            Status::Incomplete
        })
    }

    /// Does `work`. If it overruns a limit, the process ends with the status of `fallback`, which
    /// runs beside it and so must need no lock that `work` holds while it allocates.
    pub fn watch<T>(
        &self,
        work: impl FnOnce() -> T,
        fallback: impl Fn(Overrun) -> Status + Sync,
    ) -> T {
        self.watch_patiently(|| false, work, fallback)
    }

    /// The same, but while `is_saving`, and for a moment after, neither time nor a first signal ends it.
    pub fn watch_patiently<T>(
        &self,
        is_saving: impl Fn() -> bool + Sync,
        work: impl FnOnce() -> T,
        fallback: impl Fn(Overrun) -> Status + Sync,
    ) -> T {
        let abandon = |overrun| {
            allocator::exempt_this_thread();
            allocator::refuse_all();
            *lock(&self.reserve) = Vec::new();
            std::process::exit(fallback(overrun).code().into())
        };
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel();
            let is_saving = &is_saving;
            let watch = move || self.wait_for_overrun(&ended, is_saving).map(abandon);
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            if builder.spawn_scoped(scope, watch).is_err() {
                abandon(Overrun::Memory);
            }
            let _ceiling = allocator::Ceiling::set(self.ceiling);
            work()
        })
    }

    fn wait_for_overrun(
        &self,
        ended: &Receiver<()>,
        is_saving: impl Fn() -> bool,
    ) -> Option<Overrun> {
        allocator::exempt_this_thread();
        let (mut period, mut cgroups_read) = (SHORTEST_PERIOD, Instant::now());
        let mut spared_until = cgroups_read;
        while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
            let (room, now) = (allocator::room(), Instant::now());
            if room == 0 {
                return Some(Overrun::Memory);
            }
            if now - cgroups_read >= CGROUP_PERIOD {
                cgroups_read = now;
                if self.is_crowded_out() {
                    return Some(Overrun::Memory);
                }
            }
            if is_saving() {
                spared_until = now + GRACE;
            }
            if self
                .deadline
                .is_some_and(|deadline| deadline.max(spared_until) <= now)
            {
                return Some(Overrun::Time);
            }
            if spared_until <= now && interrupt::elapsed().is_some_and(|elapsed| elapsed >= GRACE) {
                return Some(Overrun::Interrupt);
            }
            period = Duration::from_nanos(room / BYTES_A_NANOSECOND)
                .clamp(SHORTEST_PERIOD, LONGEST_PERIOD);
        }
        None
    }

    /// The other users of a cgroup may have grown since the ceiling was chosen.
    fn is_crowded_out(&self) -> bool {
        let taken_in_a_period = CGROUP_PERIOD.as_nanos() as u64 * BYTES_A_NANOSECOND;
        let margin = (self.ceiling / 50).min(taken_in_a_period);
        self.ceiling != u64::MAX && room_in_cgroups().is_some_and(|room| room < margin)
    }
}

/// A panic under a lock is no reason to lose the verdicts.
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
