//! The time limit of a verification, on whichever clock was supplied.

use pml_engine::Clock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(10);

pub struct Deadline<'a> {
    clock: &'a dyn Clock,
    at: Option<Duration>,
    stop: &'a AtomicBool,
    has_stopped: AtomicBool,
}

impl<'a> Deadline<'a> {
    pub fn new(clock: &'a dyn Clock, limit: Option<Duration>, stop: &'a AtomicBool) -> Self {
        Self {
            clock,
            at: limit.and_then(|limit| clock.now().checked_add(limit)),
            stop,
            has_stopped: AtomicBool::new(false),
        }
    }

    /// Sets the stop flag if time is up.
    pub fn check(&self) {
        if self.at.is_some_and(|at| self.clock.now() >= at) && !self.stop.swap(true, Relaxed) {
            self.has_stopped.store(true, Relaxed);
        }
    }

    /// Whether it was this that set the flag.
    pub fn has_stopped(&self) -> bool {
        self.has_stopped.load(Relaxed)
    }

    /// Checks on another thread during `work`. Where there are no threads, as in a browser, only
    /// the checks that `work` makes itself remain.
    pub fn enforce<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.at.is_none() {
            return work();
        }
        self.check();
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                while ended.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                    self.check();
                }
            });
            work()
        })
    }
}
