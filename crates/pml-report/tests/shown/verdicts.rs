use crate::support::{model, plain};
use pml_engine::{Check, CheckResult, Fairness, Shortfall, Statistics, Verdict};
use pml_report::{Verdicts, write_verdicts};
use std::time::Duration;

#[test]
fn an_incomplete_check_says_why_how_far_and_what_next() {
    let model = model("init { skip }");
    let shortfalls = [
        Shortfall::Stopped,
        Shortfall::OutOfMemory,
        Shortfall::Lossy {
            coverage: 0.99999,
            depth_limited: false,
        },
        Shortfall::Lossy {
            coverage: 0.5,
            depth_limited: true,
        },
        Shortfall::RuntimeError,
        Shortfall::AutomatonTooLarge,
        Shortfall::MonitorTooLarge,
        Shortfall::Internal("the reason".to_owned()),
    ];
    let verdicts = [Verdict::Holds]
        .into_iter()
        .chain(shortfalls.map(Verdict::Incomplete));
    let results = Vec::from_iter(verdicts.map(|verdict| CheckResult {
        symmetry: Vec::new(),
        near_miss: None,
        profile: None,
        large_count: None,
        check: Check::Progress,
        verdict,
        statistics: Statistics {
            states: 1_234_567,
            transitions: 7_654_321,
            depth: 89,
            bytes: 1 << 20,
            ..Statistics::default()
        },
        time: Duration::from_millis(1500),
        counterexamples: Vec::new(),
        shortest: false,
        is_partial: false,
    }));
    let verdicts = Verdicts {
        model: &model,
        results: &results,
        fairness: Fairness::Weak,
        ignored: &[],
        warnings: Vec::new(),
        timed_out: true,
    };
    insta::assert_snapshot!(plain(|out| write_verdicts(out, verdicts)));
}
