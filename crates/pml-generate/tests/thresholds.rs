//! Models large enough for what a search turns to only as it grows: compiling, repacking, collapse,
//! compaction, probes and threads. Each case asserts that it got there.

use pml_engine::{
    Check, CheckResult, Execution, Fairness, Options, Progress, Statistics, Subject, SystemClock,
    Threads, Verdict, verify,
};
use pml_generate::{Dialect, generate};
use pml_model::{Input, Model};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static NEVER: AtomicBool = AtomicBool::new(false);

const PLAIN: Options = Options {
    fairness: Fairness::None,
    deadlocks: true,
    assertions: true,
    reduce: false,
    engine: pml_engine::Engine::Explicit,
    symmetry: pml_engine::Symmetry::Off,
    threads: Threads::Exactly(1),
    max_memory: 1 << 28,
    bitstate: None,
    max_violations: 1,
    profile: false,
    execution: Execution::Interpreted,
    audit: false,
    folder: None,
    clock: &SystemClock,
    stop: &NEVER,
    progress: &|_| {},
};

/// What a user gets on two cores.
const USUAL: Options = Options {
    reduce: true,
    threads: Threads::UpTo(2),
    execution: Execution::Tiered,
    ..PLAIN
};

fn load(text: &str) -> Model {
    let input = Input {
        path: "large.pml".into(),
        text: Some(text.into()),
        ..Input::default()
    };
    match pml_model::load(&input) {
        Ok(loaded) => loaded.model,
        Err(refusal) => panic!("{refusal}\n{text}"),
    }
}

fn check(model: &Model, check: Check, options: Options) -> CheckResult {
    let subject = Subject {
        model,
        monitor: None,
    };
    verify(subject, &[check], &options).results.remove(0)
}

fn counts(result: &CheckResult) -> [u64; 3] {
    let it = result.statistics;
    [it.states, it.transitions, it.depth]
}

/// Processes that each count round and round, and keep so many scrambled copies of their count.
/// Each reads its neighbour's count, so that reduction cannot keep the space below a threshold.
#[derive(Clone, Copy)]
struct Counters {
    processes: u32,
    values: u64,
    copies: usize,
}

impl Counters {
    fn model(self, formula: &str) -> Model {
        let Counters {
            processes,
            values,
            copies,
        } = self;
        let factor = i32::MAX as u64 / values - 12_345;
        let copy = |i| {
            let place = format!("cell[_pid * STRIDE + {i}]");
            format!("assert({place} == old * {factor}); {place} = c(_pid) * {factor};")
        };
        let copying = String::from_iter((1..=copies).map(copy));
        let full = Vec::from_iter((0..processes).map(|i| format!("c({i}) == TOP"))).join(" && ");
        load(&format!(
            "#define TOP ({values} - 1)
            #define full ({full})
            #define STRIDE ({copies} + 1)
            #define c(i) cell[(i) * STRIDE]
            int cell[{processes} * STRIDE];
            active [{processes}] proctype count() {{
                byte old;
                do
                :: d_step {{
                    assert(c((_pid + 1) % {processes}) <= TOP);
                    old = c(_pid); c(_pid) = (old + 1) % {values}; {copying} old = 0
                }}
                od
            }}
            ltl asked {{ {formula} }}"
        ))
    }

    fn safety(self, options: Options) -> CheckResult {
        let result = check(&self.model("[] true"), Check::Safety, options);
        assert_eq!(result.verdict, Verdict::Holds);
        result
    }

    /// A search of the whole space, whose counts are known.
    fn count(self, options: Options) -> CheckResult {
        let result = self.safety(Options {
            reduce: false,
            ..options
        });
        let (processes, states) = (u64::from(self.processes), self.values.pow(self.processes));
        assert_eq!(
            counts(&result),
            [states, processes * states, processes * (self.values - 1)]
        );
        result
    }

    fn ask(self, formula: &str, fairness: Fairness, options: Options) -> CheckResult {
        let model = self.model(formula);
        let asked = *Check::stated_by(&model).last().unwrap();
        check(
            &model,
            asked,
            Options {
                fairness,
                ..options
            },
        )
    }

    /// Holds a way of searching to the plain one, and both to verdicts that are plain from the model.
    fn compare(self, options: Options, has_crossed: impl Fn(&CheckResult) -> bool) {
        assert!(has_crossed(&self.count(options)));
        assert!(has_crossed(&self.safety(options)));
        let plain = self.ask(RETURNS, Fairness::Weak, PLAIN);
        assert_eq!(plain.verdict, Verdict::Holds);
        for fairness in [Fairness::Weak, Fairness::Strong] {
            let result = self.ask(
                RETURNS,
                fairness,
                Options {
                    reduce: false,
                    ..options
                },
            );
            assert_eq!(
                (&result.verdict, counts(&result)),
                (&plain.verdict, counts(&plain))
            );
            assert!(has_crossed(&result));
        }
        for (formula, fairness) in [("[] !full", Fairness::None), ("<>[] !full", Fairness::Weak)] {
            let result = self.ask(formula, fairness, options);
            assert_eq!(result.verdict, Verdict::Violated, "{formula}");
            assert!(has_crossed(&result), "{formula}: {:?}", result.statistics);
        }
    }
}

/// It holds just if the first process keeps moving.
const RETURNS: &str = "[]<> (c(0) == 0)";

#[test]
fn repacking_loses_no_state() {
    let counters = Counters {
        processes: 3,
        values: 20,
        copies: 1,
    };
    let audited = Options {
        audit: true,
        ..USUAL
    };
    assert!(counters.count(PLAIN).statistics.techniques.repackings > 0);
    counters.compare(audited, |result| {
        result.statistics.techniques.repackings > 0
    });
}

#[test]
fn collapse_changes_no_count_and_no_verdict() {
    let counters = Counters {
        processes: 4,
        values: 11,
        copies: 5,
    };
    assert!(!counters.count(PLAIN).statistics.techniques.collapse);
    // It starts sooner when memory is short.
    let short = Options {
        max_memory: 3 << 20,
        ..USUAL
    };
    counters.compare(short, |result| result.statistics.techniques.collapse);
    let shared = Options {
        threads: Threads::Exactly(3),
        audit: true,
        ..short
    };
    assert!(counters.count(shared).statistics.techniques.collapse);
}

#[test]
fn compaction_changes_no_count_no_verdict_and_no_length_of_a_trail() {
    let counters = Counters {
        processes: 4,
        values: 18,
        copies: 1,
    };
    let compactions = |result: &CheckResult| result.statistics.techniques.compactions;
    let within = |max_memory, threads| Options {
        reduce: false,
        max_memory,
        threads: Threads::Exactly(threads),
        ..USUAL
    };
    assert_eq!(compactions(&counters.count(PLAIN)), 0);
    for threads in [1, 3] {
        assert!(compactions(&counters.count(within(1 << 20, threads))) > 1);
    }
    let far = "[] !(c(0) == 13 && c(1) == 11 && c(2) == 14 && c(3) == 12)";
    let last = counters.ask(far, Fairness::None, within(1 << 20, 2));
    assert_eq!(last.counterexamples[0].steps.len(), 13 + 11 + 14 + 12);
    assert!(compactions(&last) > 1);

    // Once to go on, and once more to draw the graph.
    let plain = counters.ask(RETURNS, Fairness::Weak, PLAIN);
    let short = within(6 << 20, 2);
    let result = counters.ask(RETURNS, Fairness::Weak, short);
    assert_eq!(
        (&result.verdict, counts(&result)),
        (&Verdict::Holds, counts(&plain))
    );
    assert!(compactions(&result) >= 2);
}

#[test]
fn threads_that_join_midway_change_no_count() {
    let counters = Counters {
        processes: 4,
        values: 18,
        copies: 0,
    };
    let unreduced = Options {
        reduce: false,
        ..USUAL
    };
    assert_eq!(counters.count(PLAIN).statistics.techniques.threads, 1);
    assert_eq!(counters.count(USUAL).statistics.techniques.threads, 2);
    let [plain, threaded] = [PLAIN, unreduced].map(|it| counters.ask(RETURNS, Fairness::Weak, it));
    assert_eq!([&plain.verdict, &threaded.verdict], [&Verdict::Holds; 2]);
    assert_eq!(counts(&plain), counts(&threaded));
    assert_eq!(threaded.statistics.techniques.threads, 2);
}

#[test]
fn probes_that_find_nothing_change_no_count() {
    let counters = Counters {
        processes: 3,
        values: 25,
        copies: 0,
    };
    let audited = Options {
        audit: true,
        ..USUAL
    };
    assert!(counters.count(audited).statistics.techniques.probes > 0);
    let result = counters.ask(RETURNS, Fairness::Weak, audited);
    assert_eq!(result.verdict, Verdict::Holds);
    assert!(result.statistics.techniques.probes > 0);
}

#[test]
fn probes_find_what_lies_below_the_last_level() {
    let counters = Counters {
        processes: 6,
        values: 40,
        copies: 0,
    };
    let far = "(c(0) == TOP && c(1) == TOP)";
    for (formula, fewest_steps) in [(format!("[] !{far}"), 78), (format!("<>[] !{far}"), 80)] {
        let result = counters.ask(&formula, Fairness::None, USUAL);
        assert_eq!(result.verdict, Verdict::Violated, "{formula}");
        assert!(result.counterexamples[0].steps.len() >= fewest_steps);
        assert!(result.statistics.techniques.probes > 0 && result.statistics.depth < 40);
    }
}

/// Thirty particular steps lead to the failure, and any other starts them again.
#[test]
fn probes_find_a_few_particular_steps_among_many_idle_ones() {
    for copies in [0, 4] {
        let scramble = |copy| {
            format!(
                "copy[_pid * 4 + {copy}] = noise[_pid] * {};",
                41_234_567 - 12_346 * copy
            )
        };
        let model = load(&format!(
            "int copy[24]; byte stage, noise[6];
            active [6] proctype p() {{
                do
                :: d_step {{ noise[_pid] = (noise[_pid] + 1) % 50; {} stage = 0 }}
                :: d_step {{ _pid == stage * stage % 7 % 6 -> stage++; assert(stage < 30) }}
                :: d_step {{ noise[_pid] = (noise[_pid] * 3 + 7) % 50; stage = 0 }}
                od
            }}
            active proctype reader() {{ end: copy[noise[0] % 24] == 1 && stage > 30 }}",
            String::from_iter((0..copies).map(scramble)),
        ));
        let result = check(
            &model,
            Check::Safety,
            Options {
                threads: Threads::Exactly(1),
                ..USUAL
            },
        );
        assert_eq!(result.verdict, Verdict::Violated);
        assert_eq!(result.counterexamples[0].steps.len(), 30);
        let Statistics {
            depth, techniques, ..
        } = result.statistics;
        assert!(
            depth < 15 && techniques.collapse == (copies > 0),
            "{:?}",
            result.statistics
        );
    }
}

/// A process that counts for ever makes each routine of a small model hot, in the middle of a search.
#[test]
fn compiling_midway_changes_nothing_in_generated_models() {
    const CLOCK: &str = "byte tick;\nactive proctype clock() { do :: tick = (tick + 1) % 64 od }\n";
    const MOST_STATES: u64 = 20_000;
    let (mut compiled, mut verdicts) = (0, Vec::new());
    for seed in 0..24 {
        let text = generate(seed, Dialect::Full) + CLOCK;
        let (model, stop) = (load(&text), AtomicBool::new(false));
        let plain = Options {
            deadlocks: false,
            assertions: false,
            fairness: Fairness::Weak,
            stop: &stop,
            progress: &|progress| {
                if let Progress::Searching { statistics, .. } = progress {
                    stop.fetch_or(statistics.states > MOST_STATES, Relaxed);
                }
            },
            ..PLAIN
        };
        for asked in Check::stated_by(&model) {
            let expected = check(&model, asked, plain);
            if stop.load(Relaxed) {
                break;
            }
            let tiered = Options {
                execution: Execution::Tiered,
                ..plain
            };
            let result = check(&model, asked, tiered);
            assert_eq!(
                (&result.verdict, counts(&result)),
                (&expected.verdict, counts(&expected)),
                "{asked:?}\n{text}"
            );
            assert_eq!(expected.statistics.techniques.compiled_routines, 0);
            // One routine would be the clock's alone.
            if result.statistics.techniques.compiled_routines > 1 {
                compiled += 1;
                verdicts.push(result.verdict);
            }
        }
    }
    assert!(compiled >= 10, "{compiled}");
    assert!(verdicts.contains(&Verdict::Holds) && verdicts.contains(&Verdict::Violated));
}
