//! `pml-check ltl`

use super::{Status, terminal};
use pml_check::Error;
use pml_source::Sources;
use std::sync::atomic::AtomicBool;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pml-check ltl '!([] (p -> <> q))' --format never")]
pub struct Arguments {
    /// It is translated as written, and not negated
    formula: String,

    #[arg(long, default_value = "hoa")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Hanoi Omega-Automata
    Hoa,
    /// A Promela never claim
    Never,
    /// Graphviz
    Dot,
}

pub fn run(
    Arguments {
        formula: text,
        format,
    }: Arguments,
) -> Result<Status, Error> {
    let (formula, propositions, warnings) = pml_model::parse_formula(&text)?;
    let mut sources = Sources::default();
    sources.add("formula", &text);
    for warning in &warnings {
        terminal::warn(warning, &sources);
    }
    let automaton = pml_ltl::translate(&formula, &AtomicBool::new(false))
        .map_err(|why| Error::new(why.to_string()))?;
    let printed = match format {
        Format::Hoa => automaton.to_hoa(&propositions, &text),
        Format::Never => automaton.to_never(&propositions, &text),
        Format::Dot => automaton.to_dot(&propositions, &text),
    };
    terminal::emit(|out| out.write_all(printed.as_bytes()))?;
    Ok(Status::Success)
}
