//! What the unit tests share, and searches whose ids start near each power of two that bears on them.

#[allow(dead_code)]
#[path = "../tests/search/toys.rs"]
pub mod toys;

use crate::id::SKIPPED;
use crate::*;
use pml_memory::Budget;
use std::sync::atomic::AtomicBool;
use toys::*;

pub fn settings(budget: &Budget) -> Settings<'_> {
    static NEVER: AtomicBool = AtomicBool::new(false);
    Settings {
        method: Method::Exhaustive,
        threads: Threads::Exactly(1),
        budget,
        max_transitions: u64::MAX,
        probes_first: false,
        renamings: None,
        listener: None,
        tasks: &pml_system::NO_TASKS,
        stop: &NEVER,
        progress: &|_| {},
    }
}

/// Ids, the places of edges and the marks of components all skip these numbers. So tables and nodes
/// change their form in the middle of a search.
#[test]
fn large_ids_and_places_change_nothing() {
    let (lock, table) = (interleave(FilterLock(3)), interleave(Philosophers(8)));
    let mut queries = vec![Query::default()];
    queries.extend(
        [Fairness::None, Fairness::Weak, Fairness::Strong].map(|fairness| Query {
            cycles: Some(fairness),
            ..Query::default()
        }),
    );
    let mut lassos = 0;
    for system in [&lock as &dyn DynSystem, &table] {
        for query in &queries {
            let run = |skipped: u64| {
                SKIPPED.set(skipped);
                let outcome = search(system, query, &settings(&Budget::new(1 << 24)));
                let paths = Vec::from_iter(outcome.witnesses.into_iter().map(|it| it.path));
                let lasso = outcome.lasso.map(|it| (it.stem, it.cycle));
                (outcome.end, outcome.statistics.states, paths, lasso)
            };
            let expected = run(0);
            assert!(expected.1 > 1000 && matches!(expected.0, End::Exhausted | End::Answered));
            lassos += usize::from(expected.3.is_some());
            for (power, below) in [28, 31, 32, 38]
                .into_iter()
                .flat_map(|it| [(it, 20), (it, 900)])
            {
                assert_eq!(run((1 << power) - below), expected, "{power}, {query:?}");
            }
        }
    }
    assert_eq!(lassos, 3);
}
