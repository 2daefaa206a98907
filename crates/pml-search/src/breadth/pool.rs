//! The threads of a search.
//!
//! The calling thread holds the state space's write lock, except while a job runs. Each thread holds
//! a read lock for a whole job, so the hot loop takes none, and one that wakes late delays nobody.

use super::hints::Hints;
use super::report::Report;
use super::space::{Job, StateSpace};
use super::worker::Worker;
use crate::context::Context;
use crate::threads::PANICKED;
use pml_memory::Stack;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, RwLock, RwLockWriteGuard};
use std::thread::{self, Scope, ScopedJoinHandle};

/// Expanders may recurse.
const STACK_BYTES: usize = 64 << 20;
/// Waits are mostly shorter than the time it takes to wake a thread, so a thread first yields.
const YIELDS: usize = 200;

pub struct Shared<'a> {
    context: Context<'a>,
    space: RwLock<StateSpace>,
    jobs_started: AtomicU64,
    is_shut_down: AtomicBool,
}

impl<'a> Shared<'a> {
    pub fn new(context: Context<'a>, space: StateSpace) -> Self {
        Shared {
            context,
            space: RwLock::new(space),
            jobs_started: AtomicU64::new(0),
            is_shut_down: AtomicBool::new(false),
        }
    }

    fn serve(&self, report: &Mutex<Report>) {
        let mut worker = Worker::new(self.context);
        let mut seen = 0;
        while !self.is_shut_down.load(Acquire) {
            let started = || Some(self.jobs_started.load(Acquire)).filter(|&jobs| jobs != seen);
            let Some(jobs) = briefly(started) else {
                thread::park();
                continue;
            };
            seen = jobs;
            if let Ok(space) = self.space.try_read() {
                worker.work(&space, &mut report.lock().expect(PANICKED));
            }
        }
    }
}

fn briefly<T>(attempt: impl Fn() -> Option<T>) -> Option<T> {
    (0..YIELDS).find_map(|_| {
        attempt().or_else(|| {
            thread::yield_now();
            None
        })
    })
}

struct Spawned<'scope> {
    handle: ScopedJoinHandle<'scope, ()>,
    report: Arc<Mutex<Report>>,
}

pub struct Pool<'scope, 'env> {
    shared: &'env Shared<'env>,
    scope: &'scope Scope<'scope, 'env>,
    space: Option<RwLockWriteGuard<'env, StateSpace>>,
    pub worker: Worker<'env>,
    report: Report,
    spawned: Vec<Spawned<'scope>>,
    can_spawn: bool,
    is_parallel: bool,
}

impl<'scope, 'env> Pool<'scope, 'env> {
    pub fn new(shared: &'env Shared<'env>, scope: &'scope Scope<'scope, 'env>) -> Self {
        Pool {
            shared,
            scope,
            space: Some(shared.space.write().expect(PANICKED)),
            worker: Worker::new(shared.context),
            report: Report::new(shared.context.budget()),
            spawned: Vec::new(),
            can_spawn: true,
            is_parallel: false,
        }
    }

    pub fn space(&mut self) -> &mut StateSpace {
        held(&mut self.space)
    }

    /// The calling thread first does `aside`, which may end the job early by returning true.
    pub fn run(&mut self, job: Job, threads: usize, aside: impl FnOnce() -> bool) {
        let space = held(&mut self.space);
        space.job = job;
        *space.pause.get_mut() = false;
        self.is_parallel = threads > 1;
        space.store.contended = self.is_parallel;
        if !self.is_parallel {
            *space.pause.get_mut() = aside();
            return self.worker.work(space, &mut self.report);
        }
        while self.can_spawn && self.spawned.len() + 1 < threads {
            self.spawn();
        }
        let lock = &self.shared.space;
        let space = RwLockWriteGuard::downgrade(self.space.take().expect("no job is running"));
        self.shared.jobs_started.fetch_add(1, Release);
        for other in self.spawned.iter().take(threads - 1) {
            other.handle.thread().unpark();
        }
        if aside() {
            space.pause.store(true, Relaxed);
        }
        self.worker.work(&space, &mut self.report);
        drop(space);
        self.space =
            briefly(|| lock.try_write().ok()).or_else(|| Some(lock.write().expect(PANICKED)));
    }

    fn spawn(&mut self) {
        let shared = self.shared;
        let report = Arc::new(Mutex::new(Report::new(shared.context.budget())));
        let theirs = Arc::clone(&report);
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        match builder.spawn_scoped(self.scope, move || shared.serve(&theirs)) {
            Ok(handle) => self.spawned.push(Spawned { handle, report }),
            Err(_) => self.can_spawn = false,
        }
    }

    /// The calling thread, and those that were started.
    pub fn threads(&self) -> usize {
        1 + self.spawned.len()
    }

    /// Visits the report of each thread that may have worked on the last job.
    pub fn each_report(&mut self, mut visit: impl FnMut(&mut StateSpace, &mut Report)) {
        let space = held(&mut self.space);
        visit(space, &mut self.report);
        if self.is_parallel {
            for other in &self.spawned {
                visit(space, &mut other.report.lock().expect(PANICKED));
            }
        }
    }

    /// Lends the space, the calling thread's worker, and the hints of all threads.
    pub fn with_hints<T>(
        &mut self,
        work: impl FnOnce(&mut StateSpace, &mut Worker<'env>, Hints) -> T,
    ) -> T {
        let theirs = Vec::from_iter(
            self.spawned
                .iter()
                .map(|it| it.report.lock().expect(PANICKED)),
        );
        let reports = theirs.iter().map(|report| &**report).chain([&self.report]);
        let hints = Vec::from_iter(reports.map(|report| &*report.hints));
        work(held(&mut self.space), &mut self.worker, Hints(&hints))
    }

    pub fn forget_hints(&mut self) {
        let budget = self.shared.context.budget();
        self.report.hints = Stack::new(budget);
        for other in &self.spawned {
            other.report.lock().expect(PANICKED).hints = Stack::new(budget);
        }
    }

    /// Drops every expander, so that each hands in what it has noticed. The other threads' hints are lost.
    pub fn renew_workers(&mut self) {
        self.shut_down();
        for other in self.spawned.drain(..) {
            other.handle.join().expect(PANICKED);
        }
        self.shared.is_shut_down.store(false, Relaxed);
        self.worker = Worker::new(self.shared.context);
    }

    pub fn shut_down(&self) {
        self.shared.is_shut_down.store(true, Relaxed);
        self.shared.jobs_started.fetch_add(1, Release);
        for other in &self.spawned {
            other.handle.thread().unpark();
        }
    }
}

fn held<'a>(guard: &'a mut Option<RwLockWriteGuard<StateSpace>>) -> &'a mut StateSpace {
    guard.as_mut().expect("no job is running")
}

impl Drop for Pool<'_, '_> {
    fn drop(&mut self) {
        // A thread that wakes late must not resume the last job.
        if let Some(space) = &mut self.space {
            *space.pause.get_mut() = true;
        }
        self.shut_down();
    }
}
