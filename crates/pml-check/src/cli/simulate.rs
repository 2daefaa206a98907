//! `pml-check simulate`

use super::model::ModelArguments;
use super::{Status, interrupt, terminal};
use pml_check::{Error, Request};
use pml_report::{Ending, Simulation};
use std::io::{self, ErrorKind};
use std::sync::atomic::AtomicBool;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,

    /// Make the same choices as another run with this seed [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Stop after this many steps
    #[arg(long, value_name = "N")]
    steps: Option<u64>,

    /// Show each step, on standard error
    #[arg(long)]
    trace: bool,

    /// Choose each move, or undo it
    #[arg(long)]
    interactive: bool,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let checker = arguments.model.load(Request::safety)?;
    let simulation = |stop| Simulation {
        model: checker.model(),
        // A short one, since people type it back.
        seed: arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)),
        max_steps: arguments.steps,
        trace: arguments.trace,
        stop,
    };
    // At a prompt, Ctrl-C keeps its usual meaning.
    let never = AtomicBool::new(false);
    let ending = if arguments.interactive {
        let (mut input, mut out) = (io::stdin().lock(), anstream::stdout());
        pml_report::simulate_interactively(simulation(&never), &mut input, &mut out)
    } else {
        let (mut output, mut log) = (io::stdout(), anstream::stderr());
        pml_report::simulate(simulation(interrupt::catch()), &mut output, &mut log)
    };
    match ending {
        Ok(Ending::Violation) => Ok(Status::Violated),
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(terminal::unwritable(why)),
        _ => Ok(Status::Success),
    }
}
