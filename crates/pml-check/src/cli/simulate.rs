//! `pml-check simulate`

use super::model::{ModelArguments, show_warnings};
use super::{Status, interrupt, session, terminal};
use clap::ValueHint;
use pml_check::{Check, Checker, Error, Request};
use pml_model::PropertyId;
use pml_report::{Ending, Explanation, Length, Session, Simulation};
use pml_source::Diagnostic;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// How long each of `--runs` is, unless `--steps` says.
const STEPS_OF_TRIAL: u64 = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,

    /// Make the same choices as another run with this seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Stop after this many steps [default: no limit, or 10000 with --runs]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,

    /// Try this many seeds in silence, and save the first run that fails
    #[arg(long, value_name = "N", conflicts_with_all = ["trace", "interactive"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,

    /// Show each step, on standard error
    #[arg(long)]
    trace: bool,

    /// Choose each move, or undo it
    #[arg(long)]
    interactive: bool,

    /// Show each step, with this value; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,

    /// Check this in each state, in place of the model's `[] p` blocks; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    invariant: Vec<String>,

    /// The same, for a block or a formula `[] p`
    #[arg(long, value_name = "NAME|FORMULA")]
    ltl: Vec<String>,

    /// Check none of the model's blocks
    #[arg(long)]
    safety: bool,

    /// A deadlock only ends the run
    #[arg(long, short = 'E')]
    no_deadlock: bool,

    /// Where a saved run goes [default: the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    trail_dir: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let checker = arguments.load()?;
    let invariants = arguments.invariants(&checker)?;
    let seed = arguments.seed.unwrap_or_else(session::random_seed);
    let mut simulation = Simulation {
        invariants: &invariants,
        deadlocks: !arguments.no_deadlock,
        max_steps: arguments.steps.or(arguments.runs.and(Some(STEPS_OF_TRIAL))),
        trace: arguments.trace || !checker.watches().is_empty(),
        ..checker.simulation(seed)
    };
    let folder = arguments.trail_dir.unwrap_or_default();
    // At a prompt, Ctrl-C keeps its usual meaning.
    if !arguments.interactive {
        simulation.stop = interrupt::catch();
    }
    let ending = if let Some(runs) = arguments.runs {
        try_seeds(&checker, simulation, runs, folder)?
    } else if arguments.interactive {
        match Session::new(checker.setup(), simulation) {
            Ok(mut session) => {
                session::interact(&mut session, &checker, &folder)?;
                session.ending()
            }
            // The model fails as it starts, which a plain run explains.
            Err(_) => simulate(simulation)?,
        }
    } else {
        simulate(simulation)?
    };
    Ok(match ending {
        Ending::Violation => Status::Violated,
        _ => Status::Success,
    })
}

impl Arguments {
    fn load(&self) -> Result<Checker, Error> {
        let request = self.model.request().safety();
        let request = (self.watch.iter().map(String::as_str)).fold(request, Request::watch);
        let request = (self.ltl.iter()).fold(request, |request, text| request.ltl(text));
        let request = (self.invariant.iter().map(String::as_str)).fold(request, Request::invariant);
        request.load().inspect(show_warnings)
    }

    /// Those that are named, or else the model's.
    fn invariants(&self, checker: &Checker) -> Result<Vec<PropertyId>, Error> {
        let model = checker.model();
        let named = checker.checks().iter().filter_map(|check| match *check {
            Check::Property(id) => Some(id),
            _ => None,
        });
        let named: Vec<_> = named.collect();
        if let Some(&id) = named.iter().find(|id| !checker.invariants().contains(id)) {
            let error = Diagnostic::error("a simulation can check only a formula `[] p`")
                .label(model[id].span, "no single state decides this")
                .help("leave out `simulate` to verify it");
            return Err(Error::within(&model.sources, error));
        }
        Ok(match named.is_empty() && !self.safety {
            true => checker.invariants().to_vec(),
            false => named,
        })
    }
}

fn simulate(simulation: Simulation) -> Result<Ending, Error> {
    match pml_report::simulate(simulation, &mut io::stdout(), &mut anstream::stderr()) {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(terminal::unwritable(why)),
        ending => Ok(ending.unwrap_or(Ending::Stopped)),
    }
}

fn try_seeds(
    checker: &Checker,
    simulation: Simulation,
    runs: u64,
    folder: PathBuf,
) -> Result<Ending, Error> {
    let trials = pml_report::try_seeds(simulation, runs)
        .map_err(|why| Error::new(format!("a run failed, but does not replay: {why}")))?;
    terminal::show(|out| writeln!(out, "{}", trials.summary))?;
    let Some(found) = &trials.counterexample else {
        return Ok(Ending::Finished);
    };
    // A trail that cannot be written costs no verdict.
    let saved = session::save_run(checker, found, &folder, None);
    let explanation = Explanation::new(checker.subject(), found, false)
        .expect("the run is confirmed")
        .watching(checker.watches());
    let replay = saved.as_deref().ok();
    terminal::show(|out| {
        writeln!(out)?;
        pml_report::write_explanation(out, &explanation, Length::Folded { replay })
    })?;
    if let Err(failure) = &saved {
        terminal::log(&failure.render(true));
    }
    Ok(Ending::Violation)
}
