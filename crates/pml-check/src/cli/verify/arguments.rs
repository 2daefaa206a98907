//! The options of a verification. `--help` shows the common ones, and `--help-all` the rest.

use super::hosts::Across;
use super::sweep::Axis;
use super::warnings::{Kinds, Policy};
use crate::cli::messages::Messages;
use crate::cli::model::ModelArguments;
use crate::cli::trails::TrailFolder;
use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use pml_check::{
    Engine, Execution, FairTo, Fairness, Model, Request, Settings, Threads, memory_for_searches,
};
use pml_report::Word;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MOST_THREADS: u64 = 1024;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub model: ModelArguments,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub pan: Pan,
    #[command(flatten)]
    pub across: Across,
}

#[derive(Args)]
#[command(next_help_heading = "Checks (by default, all that the model states)")]
pub struct Checks {
    /// Assertions, run-time errors and deadlocks
    #[arg(long)]
    safety: bool,

    /// An ltl block, or a formula; repeatable
    #[arg(long, value_name = "NAME|FORMULA")]
    ltl: Vec<String>,

    /// The ltl blocks of this file, in place of the model's
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, hide_short_help = true)]
    properties: Option<PathBuf>,

    /// The model's never claims, or the one named
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "", hide_short_help = true)]
    never: Vec<String>,

    /// The never claims of this file, in place of the model's
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, hide_short_help = true)]
    claim: Option<PathBuf>,

    /// Cycles through accept labels (pan -a)
    #[arg(long, hide_short_help = true)]
    accept: bool,

    /// Cycles that pass no progress label
    #[arg(long, short = 'l')]
    progress: bool,

    /// True in every reachable state; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    invariant: Vec<String>,

    /// True in some state, with the shortest way there
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    reach: Vec<String>,

    /// A --reach with a name, beside the other checks; repeatable
    #[arg(long, value_name = "NAME=EXPR", value_parser = goal, hide_short_help = true)]
    goal: Vec<(String, String)>,

    /// The JSON events that each run prints satisfy this RML specification
    #[arg(long, value_name = "SPEC", value_hint = ValueHint::FilePath, hide_short_help = true)]
    monitor: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = None)]
pub struct Search {
    /// Only runs fair to each process; or =statements
    #[arg(long, short = 'f', value_name = "weak|strong", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "weak", value_parser = word::<Fairness>(), hide_possible_values = true)]
    #[arg(overrides_with = "fair")]
    fair: Option<Fairness>,

    /// Only runs fair to the statement with this label; repeatable
    #[arg(long, value_name = "LABEL[=weak]", hide_short_help = true)]
    pub fair_to: Vec<FairTo>,

    /// A verdict for each value; also NAME=a,b or A,B
    #[arg(long, value_name = "NAME=A..B", value_parser = Axis::parse)]
    pub sweep: Vec<Axis>,

    /// Go no further where this is false; if that cuts anything, nothing "holds"
    #[arg(
        long,
        value_name = "EXPR",
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    constraint: Vec<String>,

    /// Say which variables, channels and processes make the state space large
    #[arg(long, hide_short_help = true)]
    profile: bool,

    /// Do not report deadlocks
    #[arg(long, short = 'E', hide_short_help = true)]
    no_deadlock: bool,

    /// Do not report failed assertions
    #[arg(long, short = 'A', hide_short_help = true)]
    no_assert: bool,

    /// Store every state, with no reduction of any kind
    #[arg(long, hide_short_help = true)]
    no_reduce: bool,

    /// Do not treat processes as interchangeable, but keep the other reductions
    #[arg(long, hide_short_help = true)]
    no_symmetry: bool,

    /// `symbolic` searches on decision diagrams; `auto` tries it once a search is large [default: auto]
    #[arg(long, value_name = "ENGINE", value_parser = word::<Engine>(), hide_short_help = true)]
    engine: Option<Engine>,

    /// Start this many threads at once [default: the cores, once a search gains from them]
    #[arg(long, value_name = "N", hide_short_help = true)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MOST_THREADS))]
    pub threads: Option<u64>,

    /// Such as 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<u64>,

    /// Such as 90s or 2h [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub max_time: Option<Duration>,

    /// Go on to disk in this folder when memory is short, with checkpoints; the same command resumes
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, hide_short_help = true)]
    #[arg(conflicts_with_all = ["bitstate", "sweep"])]
    pub state_dir: Option<PathBuf>,

    /// The time between checkpoints [default: 3m]
    #[arg(long, value_name = "TIME", value_parser = duration, hide_short_help = true)]
    #[arg(requires = "state_dir")]
    pub checkpoint_every: Option<Duration>,

    /// A lossy search in fixed memory: 128 MB, or --max-memory. It never says "holds"
    #[arg(long, hide_short_help = true)]
    pub bitstate: bool,

    /// Vary the hashes and the order of a bitstate search
    #[arg(long, value_name = "N", requires = "bitstate", hide_short_help = true)]
    seed: Option<u64>,

    /// A numbered trail for each violation of each check, up to N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..), hide_short_help = true)]
    pub all_violations: Option<Option<u32>>,

    #[arg(long, hide = true, default_value = "tiered")]
    execution: ExecutionName,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExecutionName {
    Tiered,
    Interpreted,
    Compiled,
}

#[derive(Args)]
#[command(next_help_heading = None)]
pub struct Output {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,

    /// Also write a page with sequence diagrams
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub html: Option<PathBuf>,

    /// A column in each trace, with this value; repeatable
    #[arg(
        long,
        value_name = "EXPR",
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    watch: Vec<String>,

    /// Where trails go [default: the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, hide_short_help = true)]
    pub trail_dir: Option<PathBuf>,

    /// Write no trail
    #[arg(long, hide_short_help = true)]
    pub no_trail: bool,

    /// With --json: each violation has its explanation, as text
    #[arg(long, requires = "json", hide_short_help = true)]
    pub explain: bool,

    #[command(flatten)]
    pub messages: Messages,

    #[command(flatten)]
    kinds: Kinds,
}

#[derive(Args)]
#[command(next_help_heading = "Flags of pan's, beside -f, -l, -E and -A")]
pub struct Pan {
    /// All that the model states, unless a formula or a claim is named
    #[arg(short = 'a', hide_short_help = true)]
    cycles: bool,

    /// The ltl block or never claim of this name, or else --claim FILE
    #[arg(short = 'N', value_name = "NAME|FILE", hide_short_help = true)]
    claims: Vec<String>,

    /// The same as --allow unreached
    #[arg(short = 'n', hide_short_help = true)]
    no_unreached: bool,

    /// Not needed: there is no depth limit
    #[arg(short = 'm', value_name = "N", hide_short_help = true)]
    pub depth: Option<u64>,

    /// Not needed: the state store grows by itself
    #[arg(short = 'w', value_name = "N", hide_short_help = true)]
    pub table_size: Option<u64>,
}

impl Arguments {
    pub fn is_sweep(&self) -> bool {
        !self.search.sweep.is_empty()
    }

    /// None if no trails are written.
    pub fn trail_folder(&self) -> Option<TrailFolder> {
        let folder = self.output.trail_dir.as_deref().unwrap_or(Path::new(""));
        (!self.output.no_trail).then(|| TrailFolder::new(folder, &self.model.path))
    }

    pub fn policy(&self) -> Policy<'_> {
        let by_pan = self.pan.no_unreached.then_some("unreached");
        self.output.kinds.policy().allowing(by_pan)
    }

    pub fn request(&self) -> Request {
        let Self { checks, pan, .. } = self;
        let names_a_claim = [&checks.ltl, &checks.never, &pan.claims]
            .iter()
            .any(|it| !it.is_empty())
            || checks.claim.is_some();
        let switches: [(bool, fn(_) -> _); 4] = [
            (pan.cycles && !names_a_claim, Request::stated),
            (checks.safety, Request::safety),
            (checks.accept, Request::accept),
            (checks.progress, Request::progress),
        ];
        type Add = fn(Request, &str) -> Request;
        let lists: [(&[String], Add); 6] = [
            (&checks.ltl, Request::ltl),
            (&pan.claims, Request::claim),
            (&checks.never, |request, name| {
                Request::never(request, Some(name).filter(|name| !name.is_empty()))
            }),
            (&checks.invariant, Request::invariant),
            (&checks.reach, Request::reach),
            (&self.search.constraint, Request::constraint),
        ];
        let watches = self.output.watch.iter().map(String::as_str);
        let mut request = watches.fold(self.model.request(), Request::watch);
        for (_, add) in switches.into_iter().filter(|&(is_set, _)| is_set) {
            request = add(request);
        }
        for (texts, add) in lists {
            request = texts
                .iter()
                .fold(request, |request, text| add(request, text));
        }
        for (name, expression) in &checks.goal {
            request = request.goal(name, expression);
        }
        for FairTo { label, is_weak } in &self.search.fair_to {
            request = match is_weak {
                true => request.weakly_fair_to(label),
                false => request.fair_to(label),
            };
        }
        let request = checks.properties.iter().fold(request, Request::properties);
        let request = checks.claim.iter().fold(request, Request::claims);
        checks.monitor.iter().fold(request, Request::monitor)
    }
}

impl Search {
    pub fn fairness(&self) -> Fairness {
        self.fair.unwrap_or_default()
    }

    /// The settings that decide what a verdict means.
    pub fn assumptions(&self) -> Settings {
        Settings {
            fairness: self.fairness(),
            deadlocks: !self.no_deadlock,
            assertions: !self.no_assert,
            ..Settings::default()
        }
    }

    /// Call it once the models are loaded, since `--max-memory` counts them too.
    pub fn settings(&self, model: &Model) -> Settings {
        Settings {
            reduce: !self.no_reduce,
            engine: self.engine,
            symmetry: !self.no_symmetry,
            threads: self.threads.map(|count| Threads::Exactly(count as usize)),
            max_memory: self
                .max_memory
                .map(|limit| memory_for_searches(model, Some(limit))),
            max_time: self.max_time,
            profile: self.profile,
            bitstate: self.bitstate.then(|| self.seed.unwrap_or(0)),
            max_violations: match self.all_violations {
                None => 1,
                Some(most) => most.unwrap_or(u32::MAX) as usize,
            },
            execution: match self.execution {
                ExecutionName::Tiered => Execution::Tiered,
                ExecutionName::Interpreted => Execution::Interpreted,
                ExecutionName::Compiled => Execution::Compiled,
            },
            ..self.assumptions()
        }
    }
}

fn word<T: Word + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|each| each.word()))
        .map(|word| T::from_word(&word).expect("it is a possible value"))
}

fn goal(text: &str) -> Result<(String, String), String> {
    let is_plain = |c: char| c.is_alphanumeric() || "_- ".contains(c);
    match text.split_once('=') {
        Some((name @ ("safety" | "accept" | "progress" | "monitor"), _)) => {
            Err(format!("`{name}` is the name of another check"))
        }
        Some((name, rest))
            if !name.is_empty() && name.chars().all(is_plain) && !rest.starts_with('=') =>
        {
            Ok((name.to_owned(), rest.to_owned()))
        }
        _ => Err("expected NAME=EXPR, with a name of letters, digits, `_` and `-`".to_owned()),
    }
}

/// `4G` is 4 GiB, as it is to `ulimit`, Docker and Slurm.
pub fn size(text: &str) -> Result<u64, String> {
    let is_bare_prefix = text.ends_with(|c: char| "KMGTkmgt".contains(c));
    let spelt = format!("{text}{}", if is_bare_prefix { "iB" } else { "" });
    let bytes = spelt.parse::<ByteSize>().ok().map(|size| size.as_u64());
    (bytes.filter(|&bytes| bytes >= bytesize::MB))
        .ok_or_else(|| "expected at least 1M, with a unit, such as 500M or 4G".to_owned())
}

/// A bare number counts seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    // To humantime `5M` is five months, which nobody means.
    let is_calendar = |unit: &str| unit.starts_with(['M', 'y']) || unit.starts_with("mo");
    if text.split(|c: char| !c.is_alphabetic()).any(is_calendar) {
        return Err(
            "expected a time such as 90s, 5m or 2h: minutes are `m`, in lower case".to_owned(),
        );
    }
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    (seconds.or_else(|| humantime::parse_duration(text).ok()))
        .ok_or_else(|| "expected a time such as 90s, 5m or 2h".to_owned())
}
