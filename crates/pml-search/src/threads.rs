//! Threads for the work between the slices of a search.

use std::sync::Mutex;
use std::thread;

pub const PANICKED: &str = "a search thread panicked";

/// Does each task with one of the workers, each on a thread of its own if the system grants it.
/// The results are in the order of the tasks.
pub fn share_out<W: Send, T: Send, R: Send>(
    workers: &mut [W],
    tasks: Vec<T>,
    work: impl Fn(&mut W, T) -> R + Sync,
) -> Vec<R> {
    let (own, others) = workers.split_first_mut().expect("there is a worker");
    let helpers = tasks.len().saturating_sub(1);
    let tasks = Mutex::new(tasks.into_iter().enumerate());
    let serve = |worker: &mut W| {
        let taken = std::iter::from_fn(|| tasks.lock().expect(PANICKED).next());
        Vec::from_iter(taken.map(|(number, task)| (number, work(worker, task))))
    };
    let mut results = thread::scope(|scope| {
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || serve(worker));
        let helpers = others.iter_mut().take(helpers);
        let helpers = Vec::from_iter(helpers.map(spawn).map_while(Result::ok));
        let mut results = serve(own);
        for helper in helpers {
            results.extend(helper.join().expect(PANICKED));
        }
        results
    });
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
