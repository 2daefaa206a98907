//! How much memory the searches may take.

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

const MEBIBYTE: u64 = 1 << 20;

/// Enough for a model at every limit on nesting. The command line works on a stack of this size.
pub const STACK_SIZE: usize = pml_model::STACK_SIZE;

/// For compiled code, counterexamples and reports, which come on top of what a search counts.
const HEADROOM: u64 = 6 * MEBIBYTE;
const RESIDENT_STEP: u64 = 8 * MEBIBYTE;

/// Bytes for the searches, such that the whole process stays within `limit`, or else within most
/// of the memory that is free. A container's limit and the process's own hold in either case.
pub fn memory_for_searches(limit: Option<u64>) -> usize {
    let system = this_system();
    let process = (system.as_ref()).and_then(|system| system.processes().values().next());
    // It varies a little, and a bitstate search repeats itself only in exactly the same memory.
    let resident = (process.map_or(0, Process::memory)).next_multiple_of(RESIDENT_STEP);
    let most = |bytes: u64| bytes - bytes / 10;

    let free = system.as_ref().map(System::available_memory);
    let wanted = match limit {
        Some(limit) => Some(limit.saturating_sub(resident + limit / 50)),
        None => free.filter(|&free| free > 0).map(most),
    };
    // The cgroup's `free_memory` counts the file cache as used, though the kernel gives it back.
    let cgroup = process.and_then(Process::cgroup_limits);
    let contained = cgroup.map(|cgroup| cgroup.total_memory.saturating_sub(cgroup.rss));
    let imposed = contained.into_iter().chain(room_in_rlimits(process));

    let room = imposed.map(most).chain(wanted).min().unwrap_or(u64::MAX);
    let bytes = room.saturating_sub(HEADROOM).max(room / 2).max(MEBIBYTE);
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

/// Knows the memory and this one process, and scans nothing else.
fn this_system() -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[sysinfo::get_current_pid().ok()?]),
        false,
        ProcessRefreshKind::nothing().with_memory().without_tasks(),
    );
    Some(system)
}

/// What `ulimit -v` and `ulimit -d` leave. Both count a thread's whole stack, touched or not.
#[cfg(unix)]
fn room_in_rlimits(process: Option<&Process>) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    let room = |resource, used: u64| Some(getrlimit(resource).current?.saturating_sub(used));
    let addresses = room(Resource::As, process.map_or(0, Process::virtual_memory));
    let resident = process.map_or(0, Process::memory);
    let data = room(Resource::Data, resident + STACK_SIZE as u64);
    addresses.into_iter().chain(data).min()
}

#[cfg(not(unix))]
fn room_in_rlimits(_: Option<&Process>) -> Option<u64> {
    None
}
