//! Holds the symbolic engine to the explicit one: the same verdicts, counts, trails and warnings.

use crate::compare::{Agreement, Disagreement, is_small, load, plain_options, same, warnings};
use pml_engine::{
    Check, CheckResult, Engine, Options, Shortfall, Subject, Verdict, Verification, verify,
};
use std::sync::atomic::AtomicBool;

/// A larger model is passed over: many small ones find more.
const MOST_TRANSITIONS: u64 = 50_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct EngineTally {
    pub models: u64,
    pub too_large: u64,
    /// A case is one check of one model, with some kinds of error switched off.
    pub cases: u64,
    /// Cases that searched every state, how many states they had, and how many warnings.
    pub counted: u64,
    pub states: u64,
    pub warnings: u64,
    pub traced: u64,
}

pub fn compare_engines(text: &str, tally: &mut EngineTally) -> Agreement {
    let (model, stop) = (load(text)?, AtomicBool::new(false));
    let subject = Subject {
        model: &model,
        monitor: None,
    };
    let plain = Options {
        profile: true,
        ..plain_options(&stop)
    };
    let every_state = Options {
        deadlocks: false,
        assertions: false,
        ..plain
    };
    tally.models += 1;
    let checks = Check::stated_by(&model);
    if !is_small(subject, MOST_TRANSITIONS) {
        tally.too_large += 1;
        return Ok(());
    }
    let safety = [(Check::Safety, every_state)].into_iter();
    for (check, options) in safety.chain(checks.into_iter().map(|check| (check, plain))) {
        compare_case(subject, check, options, tally).map_err(|it| Disagreement {
            detail: format!("{}, in {}", it.detail, check.name(&model)),
            ..it
        })?;
    }
    Ok(())
}

fn compare_case(
    subject: Subject,
    check: Check,
    plain: Options,
    tally: &mut EngineTally,
) -> Agreement {
    let mut explicit = None;
    for reduce in [false, true] {
        let options = Options {
            engine: Engine::Symbolic,
            reduce,
            ..plain
        };
        let symbolic = verify(subject, &[check], &options);
        if symbolic.results[0].verdict == Verdict::Incomplete(Shortfall::NotSymbolic) {
            return Ok(());
        }
        let explicit = explicit.get_or_insert_with(|| verify(subject, &[check], &plain));
        let (expected, found) = (&explicit.results[0], &symbolic.results[0]);
        same("symbolic verdict", &expected.verdict, &found.verdict)?;
        let is_internal =
            |it: &CheckResult| matches!(it.verdict, Verdict::Incomplete(Shortfall::Internal(_)));
        same(
            "symbolic fault",
            false,
            symbolic.results.iter().any(is_internal),
        )?;
        let shortest = |it: &CheckResult| it.shortest.then(|| it.counterexamples[0].steps.len());
        if let Some((fewest, steps)) = shortest(expected).zip(shortest(found)) {
            same("symbolic trail", fewest, steps)?;
        }
        tally.cases += 1;
        if !found.counterexamples.is_empty() {
            tally.traced += 1;
            continue;
        }
        let verdicts =
            |it: &Verification| Vec::from_iter(it.results.iter().map(|it| it.verdict.clone()));
        same("symbolic findings", verdicts(explicit), verdicts(&symbolic))?;
        same("symbolic warnings", warnings(explicit), warnings(&symbolic))?;
        same("engine", true, found.statistics.techniques.symbolic)?;
        if !reduce {
            same("symbolic states", expected.states(), found.states())?;
            same("symbolic profile", &expected.profile, &found.profile)?;
            tally.counted += 1;
            tally.states += found.statistics.states;
            tally.warnings += symbolic.warnings.len() as u64;
        }
    }
    Ok(())
}
