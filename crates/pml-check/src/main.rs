//! The `pml-check` command.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_one_heap_if_addresses_are_short();
    ExitCode::from(cli::run().code())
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
