//! Times the searches on native systems: `cargo bench -p pml-search -- [NAME] [THREADS]`.

#[path = "../tests/search/toys.rs"]
mod toys;

use pml_memory::Budget;
use pml_search::*;
use pml_system::*;
use std::sync::atomic::AtomicBool;
use std::time::Instant;
use toys::*;

fn main() {
    let mut arguments = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench");
    let only = arguments.next().unwrap_or_default();
    let threads = arguments
        .next()
        .map_or(1, |threads| threads.parse().expect("a number of threads"));
    let time = |name: &str, system: &dyn DynSystem, method, wanted, cycles| {
        if !name.contains(&only) {
            return;
        }
        let query = Query {
            wanted,
            cycles,
            witnesses_per_goal: 1,
        };
        let settings = Settings {
            method,
            threads: Threads::UpTo(threads),
            budget: &Budget::new(match method {
                Method::Bitstate { .. } => 16 << 20,
                _ => 4 << 30,
            }),
            max_transitions: 40_000_000,
            probes_first: false,
            renamings: None,
            listener: None,
            tasks: &pml_system::NO_TASKS,
            stop: &AtomicBool::new(false),
            progress: &|_| {},
        };
        let start = Instant::now();
        let Outcome {
            end,
            statistics,
            witnesses,
            lasso,
        } = search(system, &query, &settings);
        let seconds = start.elapsed().as_secs_f64();
        let Statistics {
            states,
            transitions,
            bytes,
            ..
        } = statistics;
        let steps = (lasso.map(|lasso| lasso.stem.len() + lasso.cycle.len()))
            .or(witnesses.first().map(|witness| witness.path.len()));
        println!(
            "{name:14} {states:9} states {transitions:10} transitions {:9.2} ms {:6.1} ns each {:5.1} bytes a state  {end:?}, {steps:?} steps",
            seconds * 1e3,
            seconds * 1e9 / transitions as f64,
            bytes as f64 / states as f64,
        );
    };
    let counters = |counters, values, spacing| {
        interleave(Counters {
            counters,
            values,
            spacing,
        })
    };
    let (exhaustive, bitstate) = (Method::Exhaustive, Method::Bitstate { seed: 0 });
    let [none, weak, strong] = [Fairness::None, Fairness::Weak, Fairness::Strong].map(Some);
    let lock = |processes| interleave(FilterLock(processes));
    let table = |philosophers| interleave(Philosophers(philosophers));
    time("tiny", &lock(2), exhaustive, DEADLOCK, weak);
    time("lock", &lock(5), exhaustive, DEADLOCK, None);
    time("philosophers", &table(13), exhaustive, Goals::NONE, None);
    time("wide", &counters(7, 8, 45), exhaustive, Goals::NONE, None);
    time(
        "collapsed",
        &interleave(Scrambled(Philosophers(13))),
        exhaustive,
        Goals::NONE,
        None,
    );
    time(
        "chain",
        &counters(1, 2_000_000, 1),
        exhaustive,
        Goals::NONE,
        None,
    );
    time("safe", &lock(4), exhaustive, DEADLOCK, None);
    time("weak", &lock(4), exhaustive, Goals::NONE, weak);
    time("strong", &lock(4), exhaustive, Goals::NONE, strong);
    time("deadlock", &table(20), exhaustive, DEADLOCK, None);
    time("unfair lasso", &lock(6), exhaustive, Goals::NONE, none);
    time("fair lasso", &table(20), exhaustive, Goals::NONE, weak);
    time("bitstate", &lock(5), bitstate, DEADLOCK, None);
}
