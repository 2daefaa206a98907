//! The threads of a search.
//!
//! The calling thread holds the world's write lock, except while a job runs. Each thread holds a
//! read lock for a whole job, so the hot loop takes none, and one that wakes late delays nobody.

use super::worker::{Report, Worker};
use super::world::{Job, World};
use crate::End;
use crate::context::{Context, Fallible};
use crate::store::Id;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, RwLock, RwLockWriteGuard};
use std::thread::{self, Scope, Thread};

/// Expanders may recurse.
const STACK_BYTES: usize = 64 << 20;
/// Waits are mostly shorter than the time it takes to wake a thread, so a thread first yields.
const YIELDS: usize = 200;
const PANICKED: &str = "a search thread panicked";

pub struct Shared<'a> {
    context: Context<'a>,
    world: RwLock<World>,
    jobs_started: AtomicU64,
    dismissed: AtomicBool,
}

impl<'a> Shared<'a> {
    pub fn new(context: Context<'a>, world: World) -> Self {
        Shared {
            context,
            world: RwLock::new(world),
            jobs_started: AtomicU64::new(0),
            dismissed: AtomicBool::new(false),
        }
    }

    fn help(&self, report: &Mutex<Report>) {
        let mut worker = Worker::new(self.context);
        let mut seen = 0;
        while !self.dismissed.load(Acquire) {
            let started = || Some(self.jobs_started.load(Acquire)).filter(|&jobs| jobs != seen);
            let Some(jobs) = briefly(started) else {
                thread::park();
                continue;
            };
            seen = jobs;
            if let Ok(world) = self.world.try_read() {
                worker.work(&world, &mut report.lock().expect(PANICKED));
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

struct Helper {
    thread: Thread,
    report: Arc<Mutex<Report>>,
}

pub struct Crew<'scope, 'env> {
    shared: &'env Shared<'env>,
    scope: &'scope Scope<'scope, 'env>,
    world: Option<RwLockWriteGuard<'env, World>>,
    pub worker: Worker<'env>,
    report: Report,
    helpers: Vec<Helper>,
    can_spawn: bool,
    helped: bool,
}

impl<'scope, 'env> Crew<'scope, 'env> {
    pub fn new(shared: &'env Shared<'env>, scope: &'scope Scope<'scope, 'env>) -> Self {
        Crew {
            shared,
            scope,
            world: Some(shared.world.write().expect(PANICKED)),
            worker: Worker::new(shared.context),
            report: Report::new(shared.context.budget()),
            helpers: Vec::new(),
            can_spawn: true,
            helped: false,
        }
    }

    pub fn world(&mut self) -> &mut World {
        held(&mut self.world)
    }

    /// The calling thread first does `aside`, which may end the job early by returning true.
    pub fn run(&mut self, job: Job, threads: usize, aside: impl FnOnce() -> bool) {
        let world = held(&mut self.world);
        world.job = job;
        *world.pause.get_mut() = false;
        self.helped = threads > 1;
        world.store.contended = self.helped;
        if !self.helped {
            *world.pause.get_mut() = aside();
            return self.worker.work(world, &mut self.report);
        }
        while self.can_spawn && self.helpers.len() + 1 < threads {
            self.spawn();
        }
        let lock = &self.shared.world;
        let world = RwLockWriteGuard::downgrade(self.world.take().expect("no job is running"));
        self.shared.jobs_started.fetch_add(1, Release);
        for helper in self.helpers.iter().take(threads - 1) {
            helper.thread.unpark();
        }
        if aside() {
            world.pause.store(true, Relaxed);
        }
        self.worker.work(&world, &mut self.report);
        drop(world);
        self.world =
            briefly(|| lock.try_write().ok()).or_else(|| Some(lock.write().expect(PANICKED)));
    }

    fn spawn(&mut self) {
        let shared = self.shared;
        let report = Arc::new(Mutex::new(Report::new(shared.context.budget())));
        let theirs = Arc::clone(&report);
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        match builder.spawn_scoped(self.scope, move || shared.help(&theirs)) {
            Ok(handle) => {
                let thread = handle.thread().clone();
                self.helpers.push(Helper { thread, report });
            }
            Err(_) => self.can_spawn = false,
        }
    }

    /// Visits the report of each thread that may have worked on the last job.
    pub fn each_report(&mut self, mut visit: impl FnMut(&mut World, &mut Report)) {
        let world = held(&mut self.world);
        visit(world, &mut self.report);
        if self.helped {
            for helper in &self.helpers {
                visit(world, &mut helper.report.lock().expect(PANICKED));
            }
        }
    }

    /// A state one level above `child`, and the index of `child` among its successors.
    pub fn parent(&mut self, child: Id) -> Fallible<(Id, u32)> {
        let latest = |report: &Report| {
            let after = report.origins.partition_point(|&[first, _]| first <= child);
            report.origins[..after].last().copied()
        };
        let theirs =
            (self.helpers.iter()).map(|helper| latest(&helper.report.lock().expect(PANICKED)));
        let origin = theirs.fold(latest(&self.report), Option::max);
        let [_, first] = origin.ok_or(End::Inconsistent("a stored state has no parent"))?;
        self.worker
            .find_parent(&held(&mut self.world).store, child, first)
    }

    /// The index among the successors of `from` of the one that the graph has as this edge.
    pub fn cyclic_successor(&mut self, from: Id, edge: u32, to: Id) -> Fallible<u32> {
        (self.worker).cyclic_successor(&held(&mut self.world).store, from, edge, to)
    }

    pub fn dismiss(&self) {
        self.shared.dismissed.store(true, Relaxed);
        self.shared.jobs_started.fetch_add(1, Release);
        for helper in &self.helpers {
            helper.thread.unpark();
        }
    }
}

fn held<'a>(guard: &'a mut Option<RwLockWriteGuard<World>>) -> &'a mut World {
    guard.as_mut().expect("no job is running")
}

impl Drop for Crew<'_, '_> {
    fn drop(&mut self) {
        // A helper that wakes late must not resume the last job.
        if let Some(world) = &mut self.world {
            *world.pause.get_mut() = true;
        }
        self.dismiss();
    }
}
