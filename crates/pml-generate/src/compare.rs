//! Runs each of a model's checks in several ways, none of which may change the result.

use crate::bounded::BOUND;
use crate::generate::{GOAL, MONITOR};
use crate::oracle::{Answer, Graph};
use crate::statements::is_about_cycles;
use pml_engine::{
    Check, CheckResult, Execution, Fairness, Options, Progress, Shortfall, Subject, Threads,
    Verdict, Verification, verify,
};
use pml_model::{Input, Model, Query, Question};
use pml_monitor::{Automaton, Specification};
use std::{
    fmt, panic,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

/// One case in this many also runs on threads, one compiled and one lossily. These cost the most.
const COSTLY_PERIOD: u64 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub models: u64,
    pub too_large: u64,
    /// Models whose states reduction cut by a third or more.
    pub shrunk: u64,
    pub states: u64,
    /// A case is one check of one model, under one fairness.
    pub cases: u64,
    pub holding: u64,
    pub violated: u64,
    /// Cases that a constraint left with no verdict.
    pub cut: u64,
    /// Cases that the oracle answered, that ran on eight threads, and that ran compiled.
    pub answered: u64,
    pub threaded: u64,
    pub compiled: u64,
    /// Checks whose verdict depends on weak fairness, and on strong fairness.
    pub need_weak: u64,
    pub need_strong: u64,
}

#[derive(Clone, Debug)]
pub struct Disagreement {
    pub about: &'static str,
    pub detail: String,
}

impl Disagreement {
    pub(crate) fn within(self, check: &str, options: &Options) -> Self {
        let detail = format!("{}, in {}", self.detail, describe(check, options));
        Self { detail, ..self }
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.about, self.detail)
    }
}

pub type Agreement<T = ()> = Result<T, Disagreement>;

pub fn same<T: PartialEq + fmt::Debug>(about: &'static str, expected: T, found: T) -> Agreement {
    if expected == found {
        return Ok(());
    }
    Err(Disagreement {
        about,
        detail: format!("expected {expected:?}, found {found:?}"),
    })
}

pub fn load(text: &str) -> Agreement<Model> {
    let queries = [
        Query::Reach(GOAL.into()),
        Query::Invariant(format!("!{GOAL}")),
    ];
    let input = Input {
        path: "generated.pml".into(),
        text: Some(text.into()),
        queries: queries
            .into_iter()
            .filter(|_| text.contains(GOAL))
            .chain(
                text.contains(BOUND)
                    .then(|| Query::Constraint(BOUND.into())),
            )
            .collect(),
        ..Input::default()
    };
    let refused = |refusal: pml_model::Refusal| Disagreement {
        about: "refused",
        detail: refusal.to_string(),
    };
    Ok(pml_model::load(&input).map_err(refused)?.model)
}

/// The explicit search, with no reduction.
pub fn plain_options(stop: &AtomicBool) -> Options<'_> {
    Options {
        fairness: Fairness::None,
        deadlocks: true,
        assertions: true,
        reduce: false,
        symmetry: pml_engine::Symmetry::On,
        engine: pml_engine::Engine::Explicit,
        threads: Threads::Exactly(1),
        max_memory: 1 << 28,
        bitstate: None,
        max_violations: 1,
        profile: false,
        execution: Execution::Interpreted,
        stop,
        audit: false,
        folder: None,
        clock: &pml_engine::SystemClock,
        progress: &|_| {},
    }
}

/// Whether no plain search of what the model states is seen to pass so many transitions.
pub fn is_small(subject: Subject, most_transitions: u64) -> bool {
    let stop = AtomicBool::new(false);
    let progress = &|progress: Progress| {
        if matches!(progress, Progress::Searching { statistics, .. } if statistics.transitions > most_transitions)
        {
            stop.store(true, Relaxed);
        }
    };
    let every_state = Options {
        deadlocks: false,
        assertions: false,
        progress,
        ..plain_options(&stop)
    };
    verify(subject, &Check::stated_by(subject.model), &every_state);
    !stop.load(Relaxed)
}

pub fn warnings(of: &Verification) -> Vec<impl PartialEq + fmt::Debug> {
    (of.warnings.iter().map(|it| (&it.message, it.span()))).collect()
}

/// A model with more than `most_states` is passed over. `turn` chooses the cases that also run in the
/// costly ways; with None, all do.
pub fn compare(text: &str, most_states: usize, turn: Option<u64>, tally: &mut Tally) -> Agreement {
    let model = load(text)?;
    let monitor = text.contains("printf").then(|| {
        Automaton::new(
            &Specification::from_text("generated.rml", MONITOR)
                .expect("the specification is valid"),
        )
    });
    let subject = Subject {
        model: &model,
        monitor: monitor.as_ref(),
    };
    guarded(|| {
        tally.models += 1;
        let Some(graph) = Graph::explore(subject, most_states) else {
            tally.too_large += 1;
            return Ok(());
        };
        Comparison {
            subject,
            graph: &graph,
            turn,
            tally,
        }
        .all_checks()
    })
}

/// An audit reports by a panic.
pub fn guarded(work: impl FnOnce() -> Agreement) -> Agreement {
    panic::catch_unwind(panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Disagreement {
            about: "panic",
            detail: "see above".into(),
        })
    })
}

pub struct Comparison<'a> {
    pub subject: Subject<'a>,
    pub graph: &'a Graph,
    pub turn: Option<u64>,
    pub tally: &'a mut Tally,
}

impl Comparison<'_> {
    fn all_checks(&mut self) -> Agreement {
        let model = self.subject.model;
        let stop = AtomicBool::new(false);
        let plain = plain_options(&stop);
        // With nothing to stop at, the search sees every state, and warns of all that it should.
        let (_, stored) = self.case(
            Check::Safety,
            Options {
                deadlocks: false,
                assertions: false,
                ..plain
            },
        )?;
        self.tally.states += self.graph.states.len() as u64;
        self.tally.shrunk +=
            u64::from(stored.is_some_and(|it| 3 * it <= 2 * self.graph.states.len() as u64));
        self.case(
            Check::Safety,
            Options {
                deadlocks: false,
                ..plain
            },
        )?;

        let mut checks = Check::stated_by(model);
        checks.extend(self.subject.monitor.map(|_| Check::Monitor));
        let mut verdicts = Vec::new();
        for &check in &checks {
            let (verdict, _) = self.case(check, plain)?;
            if is_about_cycles(model, check) {
                let (weak, _) = self.case(
                    check,
                    Options {
                        fairness: Fairness::Weak,
                        ..plain
                    },
                )?;
                let (strong, _) = self.case(
                    check,
                    Options {
                        fairness: Fairness::Strong,
                        ..plain
                    },
                )?;
                self.tally.need_weak += u64::from(weak != verdict);
                self.tally.need_strong += u64::from(strong != weak);
            }
            verdicts.push(verdict);
        }
        let together = verify(
            self.subject,
            &checks,
            &Options {
                reduce: true,
                ..plain
            },
        );
        same(
            "verdicts of all checks together",
            verdicts,
            together.results.into_iter().map(|it| it.verdict).collect(),
        )
    }

    /// Gives the verdict and, if the check holds, the number of reduced states.
    pub fn case(&mut self, check: Check, plain: Options) -> Agreement<(Verdict, Option<u64>)> {
        let turn = self.turn;
        self.turn = turn.map(|turn| turn.wrapping_add(1));
        let is_due = |phase| turn.is_none_or(|turn| turn % COSTLY_PERIOD == phase);
        let reduced = Options {
            reduce: true,
            ..plain
        };
        let audited = |options| Options {
            audit: true,
            ..options
        };
        let either = if turn.is_some_and(|turn| (turn / COSTLY_PERIOD).is_multiple_of(3)) {
            plain
        } else {
            reduced
        };
        let (threaded, compiled) = (is_due(0), is_due(COSTLY_PERIOD / 2));
        let ways = [
            Some(if is_due(2) { audited(plain) } else { plain }),
            Some(audited(reduced)),
            threaded.then_some(Options {
                threads: Threads::Exactly(8),
                ..either
            }),
            compiled.then_some(Options {
                execution: Execution::Compiled,
                ..either
            }),
            is_due(1).then_some(Options {
                bitstate: Some(turn.unwrap_or(0)),
                max_memory: 1 << 22,
                ..either
            }),
        ];
        let answer = self.graph.answer(self.subject.model, check, &plain);
        let mut all: Vec<Verification> = Vec::new();
        for options in ways.into_iter().flatten() {
            all.push(verify(self.subject, &[check], &options));
            self.judge(&all, answer, &options)
                .map_err(|it| it.within(check.name(self.subject.model), &options))?;
        }

        let CheckResult {
            verdict,
            statistics,
            ..
        } = all.swap_remove(1).results.swap_remove(0);
        let tally = &mut *self.tally;
        tally.cases += 1;
        tally.holding += u64::from(verdict == Verdict::Holds);
        tally.violated += u64::from(verdict == Verdict::Violated);
        tally.cut += u64::from(verdict == Verdict::Incomplete(Shortfall::Constraint));
        tally.answered += u64::from(answer.is_some());
        tally.threaded += u64::from(threaded);
        tally.compiled += u64::from(compiled);
        let stored = (verdict == Verdict::Holds).then_some(statistics.states);
        Ok((verdict, stored))
    }

    /// Its search may stop following a run before a constraint does.
    fn has_observer(&self, check: Check) -> bool {
        matches!(check, Check::Property(id) if matches!(self.subject.model[id].question, Question::Ltl { .. }))
    }

    /// Holds the last of `all` to the oracle and to the first, which is unreduced.
    fn judge(&self, all: &[Verification], answer: Option<Answer>, options: &Options) -> Agreement {
        let (plain, last) = (&all[0], &all[all.len() - 1]);
        let (expected, found) = (&plain.results[0], &last.results[0]);
        // A lossy search may miss a run, but what it shows is real.
        if options.bitstate.is_some() && found.counterexamples.is_empty() {
            let is_lossy = matches!(found.verdict, Verdict::Incomplete(Shortfall::Lossy { .. }));
            return same("admission of loss", true, is_lossy);
        }
        let is_cut = self.graph.states.iter().any(|it| it.is_cut);
        if is_cut && matches!(answer, Some(Answer::NoRun)) && !self.has_observer(found.check) {
            same(
                "admission of the cut",
                &Verdict::Incomplete(Shortfall::Constraint),
                &found.verdict,
            )?;
        }
        for result in &last.results {
            if let Verdict::Incomplete(shortfall) = &result.verdict {
                if *shortfall == Shortfall::NoEvent || *shortfall == Shortfall::Constraint && is_cut
                {
                    continue;
                }
                same("shortfall", &Shortfall::RuntimeError, shortfall)?;
                same("run-time error", self.graph.has_runtime_error(), true)?;
            }
        }
        // An undecided check may show the run-time error that is in its way, which is no violation.
        let is_undecided = matches!(found.verdict, Verdict::Incomplete(_));
        if let Some(answer) = answer {
            let shows_run = !is_undecided && !found.counterexamples.is_empty();
            same("oracle's verdict", answer != Answer::NoRun, shows_run)?;
        }
        same("verdict", &expected.verdict, &found.verdict)?;

        let shortest = |it: &CheckResult| it.shortest.then(|| it.counterexamples[0].steps.len());
        let fewest = if let Some(Answer::ShortestRun(steps)) = answer {
            Some(steps)
        } else {
            shortest(expected)
        };
        if let Some((fewest, steps)) = fewest.zip(shortest(found)) {
            same("shortest trail", fewest, steps)?;
        }
        if found.counterexamples.is_empty() && !self.graph.has_runtime_error() {
            let alike = &all[usize::from(options.reduce)].results[0];
            let states = match found.check {
                Check::Safety if !options.reduce => self.graph.unlabelled_states as u64,
                _ => alike.statistics.states,
            };
            same("states", states, found.statistics.states)?;
            same("warnings", warnings(plain), warnings(last))?;
        }
        Ok(())
    }
}

fn describe(check: &str, options: &Options) -> String {
    let Options {
        fairness,
        deadlocks,
        assertions,
        reduce,
        threads,
        execution,
        bitstate,
        ..
    } = options;
    format!(
        "{check} (fairness {fairness:?}, deadlocks {deadlocks}, assertions {assertions}, reduce {reduce}, \
         threads {threads:?}, {execution:?}, bitstate {bitstate:?})"
    )
}
