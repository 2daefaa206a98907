//! `pml-check completions`

use super::{Status, grammar, terminal};
use pml_check::Error;

#[derive(clap::Args)]
pub struct Arguments {
    shell: clap_complete::Shell,
}

pub fn run(arguments: Arguments) -> Result<Status, Error> {
    // `generate` panics where a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut grammar(), "pml-check", &mut script);
    terminal::emit(|out| out.write_all(&script))?;
    Ok(Status::Success)
}
