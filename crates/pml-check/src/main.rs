//! The `pml-check` command.

mod cli;

use cli::Status;
use pml_check::{Error, STACK_SIZE};
use std::process::ExitCode;
use std::thread;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_one_heap_if_addresses_are_short();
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

/// glibc reserves 64 MB of addresses for each thread's heap. If `ulimit -v` refuses them it spends a
/// page on each allocation, and the process aborts long before a search reaches its own limit.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn share_one_heap_if_addresses_are_short() {
    use rustix::process::{Resource, getrlimit};
    if getrlimit(Resource::As).current.is_some() {
        // SAFETY: it takes no pointer, and no other thread exists yet.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
