//! The `pml-check` command.

mod cli;

use cli::Status;
use pml_check::{Error, STACK_SIZE};
use std::process::ExitCode;
use std::thread;

fn main() -> ExitCode {
    // Reading a model recurses, and the main thread's stack is as small as 1 MB on some systems.
    let status = match thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(cli::run)
    {
        Ok(worker) => (worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(why) => cli::fail(&Error::new(format!(
            "cannot start a thread with a stack of {} MB: {why}",
            STACK_SIZE >> 20
        ))),
    };
    ExitCode::from(Status::code(status))
}
