//! How much memory the searches may take.

mod cgroup;

pub use cgroup::room_in_cgroups;

use pml_model::{Model, Proctype};
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

const MEBIBYTE: u64 = 1 << 20;

/// Enough for a model at every limit on nesting. The command line works on a stack of this size.
pub const STACK_SIZE: usize = pml_model::STACK_SIZE;

/// What comes on top of what a search counts: the program, and the code for each statement of each
/// process, as it is lowered and compiled for a search and again for its trail.
const PROGRAM_BYTES: u64 = 11 * MEBIBYTE;
const STATEMENT_BYTES: u64 = 6 << 10;
const OPERAND_BYTES: u64 = 512;
/// At least this is left beside what the process already holds.
const HEADROOM: u64 = 2 * MEBIBYTE;
/// The program's own code is much of this, so no ceiling is lower.
const LOWEST_CEILING: u64 = 32 * MEBIBYTE;

/// Bytes for the searches of `model`, such that the whole process stays within `limit`, or else
/// within most of the memory that is free. A container's limit and the process's own hold too.
pub fn memory_for_searches(model: &Model, limit: Option<u64>) -> usize {
    let room = Room::measure();
    let code = estimate_code(model);
    // A bitstate search repeats itself only in exactly the same memory, so the estimate comes before
    // what is measured. It may not take all, since most of a huge model may never run.
    let less_own = |total: u64| {
        let own = (PROGRAM_BYTES + code.min(total / 2)).max(room.resident + HEADROOM);
        total.saturating_sub(own).max(MEBIBYTE)
    };
    let most = |bytes: u64| room.resident + bytes - bytes / 10;
    let wanted = limit.or(room.free.map(most));
    let imposed = room.in_container.into_iter().chain(room.in_rlimits);
    let total = imposed.map(most).chain(wanted).min().unwrap_or(u64::MAX);
    usize::try_from(less_own(total)).unwrap_or(usize::MAX)
}

fn estimate_code(model: &Model) -> u64 {
    let of_all_instances = |proctype: &Proctype| {
        let mut bytes = 0;
        for id in proctype.transition_ids() {
            bytes += STATEMENT_BYTES;
            model[id]
                .action
                .visit_expressions(&mut |_| bytes += OPERAND_BYTES);
        }
        bytes * u64::from(proctype.active.max(1))
    };
    model.proctypes.iter().map(of_all_instances).sum()
}

/// The size at which the whole process must be stopped: a little above `limit`, or else just before
/// the system would kill it. It lies above what [`memory_for_searches`] allows for.
pub fn memory_ceiling(limit: Option<u64>) -> u64 {
    let room = Room::measure();
    let nearly_all = |bytes: u64| room.resident + bytes - bytes / 25;
    let wanted = match limit {
        Some(limit) => Some(limit.saturating_add(limit / 25).max(LOWEST_CEILING)),
        None => room.free.map(nearly_all),
    };
    let ceilings = room.in_container.map(nearly_all).into_iter().chain(wanted);
    ceilings.min().unwrap_or(u64::MAX)
}

/// What the process holds, and how many more bytes there are.
struct Room {
    resident: u64,
    free: Option<u64>,
    in_container: Option<u64>,
    in_rlimits: Option<u64>,
}

impl Room {
    fn measure() -> Room {
        let system = this_system();
        let process = (system.as_ref()).and_then(|system| system.processes().values().next());
        Room {
            resident: process.map_or(0, Process::memory),
            free: (system.as_ref().map(System::available_memory)).filter(|&free| free > 0),
            in_container: room_in_cgroups(),
            in_rlimits: room_in_rlimits(process),
        }
    }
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
