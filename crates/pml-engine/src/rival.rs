//! Shares the time between the two engines, by how each is faring.
//!
//! The symbolic search takes its turns where the explicit one reports progress, so they need no thread
//! between them.

use crate::{Options, Statistics, Techniques, searcher::Effort};
use pml_search::{End, Outcome, Settings};
use pml_symbolic::{BigUint, Search};
use pml_system::{DynSystem, Expander, Expansion, Halt, InvalidState, Shape, System};
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// The explicit search has proved large once its transitions have made this many words of states.
const LARGE_WORDS: u64 = 8_000_000;
/// A narrower state costs about as much.
const FEWEST_WORDS: usize = 4;
/// The symbolic search's time for each second of the explicit one's, until it leads.
const TRIAL_SHARE: f64 = 0.08;
/// Until then it waits, once it has this part of the memory.
const TRIAL_MEMORY: usize = 8;
/// Diagrams grow with the square of a slot's values, and a counter with no bound never stops them.
const HOPELESS_VALUES: usize = 1 << 12;
/// The steps of the walk that looks for reduction, and how many of them it may change and not count.
const WALK: usize = 200;
const FEW_REDUCED: usize = 20;

/// The symbolic search leads if it finds states so many times as fast, and then has this share.
#[derive(Clone, Copy)]
struct Lead {
    pace: u64,
    share: f64,
}

/// Both must find the same states. At a like pace, to share the time would only double it.
const PLAIN_LEAD: Lead = Lead {
    pace: 2,
    share: 6.0,
};
/// Nobody knows how many states a reduction will leave out.
const REDUCED_LEAD: Lead = Lead {
    pace: 1_000_000,
    share: 1.0,
};

/// The symbolic search, which starts when it first has a turn.
pub struct Rival<'r, 's> {
    start: &'r (dyn Fn() -> Search<'s> + Sync),
    options: &'r Options<'r>,
    /// If so, a step that the plan does not cover makes both start again. If not, this one retires.
    shares_plan: bool,
    search: Option<Search<'s>>,
    spent: Duration,
    end: Option<End>,
    /// None until its first turn.
    lead: Option<Lead>,
}

impl<'r, 's> Rival<'r, 's> {
    pub fn new(
        start: &'r (dyn Fn() -> Search<'s> + Sync),
        options: &'r Options<'r>,
        shares_plan: bool,
    ) -> Self {
        Self {
            start,
            options,
            shares_plan,
            search: None,
            spent: Duration::ZERO,
            end: None,
            lead: None,
        }
    }

    /// It must have had a turn.
    pub fn finish(self) -> (End, Search<'s>) {
        (
            self.end.unwrap_or(End::Stopped),
            self.search.expect("it has had a turn"),
        )
    }

    pub fn run_alone(&mut self, most_work: u64, report: impl Fn(Statistics)) {
        let allowance = |search: &Search, _| match search.work() < most_work {
            true => Duration::MAX,
            false => Duration::ZERO,
        };
        self.take_turn(allowance, report);
    }

    /// Searches until it ends, or has spent what `allowance` gives it, which is told what it has spent.
    fn take_turn(
        &mut self,
        allowance: impl Fn(&Search, Duration) -> Duration,
        report: impl Fn(Statistics),
    ) {
        let (options, before) = (self.options, self.spent);
        let (began, search) = (
            options.clock.now(),
            self.search.get_or_insert_with(self.start),
        );
        let spent = || before + (options.clock.now() - began);
        while self.end.is_none() {
            let (allowed, so_far) = (allowance(search, spent()), statistics(search));
            let mut may_go_on = || {
                report(so_far);
                !options.stop.load(Relaxed) && spent() < allowed
            };
            if !may_go_on() {
                break;
            }
            self.end = search.advance(&mut may_go_on).map(|end| match end {
                pml_symbolic::End::Exhausted => End::Exhausted,
                pml_symbolic::End::Answered => End::Answered,
                pml_symbolic::End::OutOfMemory => End::OutOfMemory,
                pml_symbolic::End::Halted => End::Halted,
                pml_symbolic::End::Inconsistent(reason) => End::Inconsistent(reason),
            });
        }
        self.spent = spent();
    }

    /// Takes its share of the time, in turns that grow, since each pause costs it some work.
    fn keep_up(
        &mut self,
        explicit: &dyn DynSystem,
        states: u64,
        elapsed: Duration,
        report: impl Fn(),
    ) {
        if self.end.is_some() {
            return;
        }
        let (theirs, memory) = (elapsed.saturating_sub(self.spent), self.options.max_memory);
        let search = self.search.get_or_insert_with(self.start);
        let lead = *self.lead.get_or_insert_with(|| {
            match self.shares_plan
                && explicit.dyn_shape() == search.system().dyn_shape()
                && is_unreduced(explicit, search.system()) == Ok(true)
            {
                true => PLAIN_LEAD,
                false => REDUCED_LEAD,
            }
        });
        let allowance = |search: &Search, spent: Duration| {
            let to_beat = BigUint::from(states) * lead.pace * spent.max(theirs / 100).as_micros();
            match () {
                () if search.most_values() > HOPELESS_VALUES => Duration::ZERO,
                () if search.states() * theirs.as_micros() > to_beat => theirs.mul_f64(lead.share),
                () if search.bytes() > memory / TRIAL_MEMORY => Duration::ZERO,
                () => theirs.mul_f64(TRIAL_SHARE),
            }
        };
        if allowance(search, self.spent) > self.spent.mul_f64(1.25) {
            self.take_turn(allowance, |_| report());
        }
        if self.end == Some(End::OutOfMemory) || self.has_retired() {
            self.search = None;
        }
    }

    /// Goes on with all the memory, unless it stays behind where the explicit search ran out.
    pub fn take_over(
        &mut self,
        explicit: Statistics,
        elapsed: Duration,
        report: impl Fn(Statistics),
    ) {
        let allowance = |search: &Search, _| match () {
            () if search.most_values() > HOPELESS_VALUES => Duration::ZERO,
            () if *search.states() > BigUint::from(explicit.states) => Duration::MAX,
            () => elapsed + Duration::from_secs(1),
        };
        self.search.iter_mut().for_each(Search::claim_memory);
        self.end = None;
        self.take_turn(allowance, report);
        if !self.options.stop.load(Relaxed) {
            self.end.get_or_insert(End::OutOfMemory);
        }
    }

    pub fn has_decided(&self) -> bool {
        self.end.is_some_and(|end| end != End::OutOfMemory) && !self.has_retired()
    }

    pub fn has_retired(&self) -> bool {
        self.end == Some(End::Halted) && !self.shares_plan
    }
}

/// Whether nearly all states of a walk through the plain system have the same successors in both.
fn is_unreduced(explicit: &dyn DynSystem, plain: &dyn DynSystem) -> Result<bool, Halt> {
    let (shape, mut expanders) = (
        plain.dyn_shape(),
        [explicit, plain].map(|it| it.dyn_expander()),
    );
    let (mut out, mut state) = (Expansion::new(shape), plain.dyn_initial().to_vec());
    let (mut random, mut reduced) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..WALK {
        let [theirs, all] = expanders.each_mut().map(|expander| {
            expander.expand(&state, &mut out)?;
            let states = out.successors.iter().map(|it| shape.state(it).to_vec());
            Ok(states.collect::<BTreeSet<_>>())
        });
        let (theirs, all) = (theirs?, all?);
        reduced += usize::from(theirs != all);
        state = random
            .choice(all)
            .unwrap_or_else(|| plain.dyn_initial().to_vec());
    }
    Ok(reduced <= FEW_REDUCED)
}

pub fn statistics(search: &Search) -> Statistics {
    Statistics {
        states: search.states().try_into().unwrap_or(u64::MAX),
        bytes: search.bytes(),
        techniques: Techniques {
            symbolic: true,
            ..Techniques::default()
        },
        ..Statistics::default()
    }
}

/// The explicit search, which halts if its rival decides first. Each of its states stands for up to
/// `orbit` of the rival's.
pub fn search_against(
    rival: &mut Rival,
    system: &dyn DynSystem,
    effort: &Effort,
    settings: &Settings,
    orbit: u64,
) -> Outcome {
    let (clock, is_over) = (rival.options.clock, &AtomicBool::new(false));
    let (began, rival) = (clock.now(), Mutex::new(rival));
    let words = system.dyn_shape().state_words.max(FEWEST_WORDS) as u64;
    let progress = &|statistics: &Statistics| {
        (settings.progress)(statistics);
        if statistics.transitions >= LARGE_WORDS / words {
            let mut rival = rival.lock().expect("no panic holds this lock");
            let states = statistics.states.saturating_mul(orbit);
            rival.keep_up(system, states, clock.now() - began, || {
                (settings.progress)(statistics)
            });
            is_over.store(rival.has_decided(), Relaxed);
        }
    };
    let (system, settings) = (
        Until {
            inner: system,
            is_over,
        },
        Settings {
            progress,
            ..*settings
        },
    );
    pml_search::search(&system, &effort.query, &settings)
}

/// A system, or an expander of it, that halts once a flag is set.
struct Until<'u, T> {
    inner: T,
    is_over: &'u AtomicBool,
}

impl System for Until<'_, &dyn DynSystem> {
    fn shape(&self) -> Shape {
        self.inner.shape()
    }

    fn initial(&self) -> &[u64] {
        self.inner.initial()
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        self.inner.validate(state)
    }

    fn expander(&self) -> impl Expander {
        Until {
            inner: self.inner.expander(),
            is_over: self.is_over,
        }
    }
}

impl<E: Expander> Expander for Until<'_, E> {
    #[inline(always)]
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        match self.is_over.load(Relaxed) {
            true => Err(Halt),
            false => self.inner.expand(source, out),
        }
    }

    fn persist(&mut self) {
        self.is_over = &pml_promela::NEVER_STOP;
        self.inner.persist();
    }
}
