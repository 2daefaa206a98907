//! `pml-check graph`

use super::model::ModelArguments;
use super::{Status, terminal};
use pml_check::{Checker, Error, Request, Settings};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pml-check graph lock.pml --states | dot -Tsvg > lock.svg")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,

    /// Draw every reachable state, with the first counterexample marked
    #[arg(long)]
    states: bool,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    let dot = if arguments.states {
        let checker = arguments.model.load(Request::stated)?;
        state_graph(&checker).map_err(|refusal| Error::new(refusal.to_string()))?
    } else {
        pml_report::control_flow_graph(arguments.model.load(Request::safety)?.model())
    };
    terminal::emit(|out| out.write_all(dot.as_bytes()))?;
    Ok(Status::Success)
}

fn state_graph(checker: &Checker) -> Result<String, pml_report::GraphRefusal> {
    // Drawn first, so that a large model is refused before it is verified.
    let unmarked = pml_report::state_graph(checker.model(), None)?;
    let outcome = checker.verify(&Settings::default());
    let mut found = (outcome.results.iter()).flat_map(|result| &result.counterexamples);
    match found.next() {
        Some(first) => pml_report::state_graph(checker.model(), Some(first)),
        None => Ok(unmarked),
    }
}
