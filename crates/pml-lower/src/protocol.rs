//! How lowered code talks to whoever runs it: notes, and the start of the scratch space.

use crate::{Pid, Problem};
use pml_model::{ProctypeId, TransitionId, VariableId};
use pml_source::Span;

/// The scratch byte that is set when a channel is found full or empty, so that another process
/// could change what the step did.
pub const UNSTABLE: usize = 0;
/// The scratch byte that `timeout` reads.
pub const TIMEOUT: usize = 1;
/// The scratch byte that tells a routine of the pool whose it is.
pub const PID: usize = 2;

/// The host's answer that ends the step with [`HALT`](pml_system::Flags::HALT).
pub const ANSWER_HALT: i32 = -1;
/// The answer to an [`Note::Event`] that the monitor rejects, or to the [`Note::Loop`] of an endless
/// `d_step`.
pub const ANSWER_FAIL: i32 = -2;

/// The monitor's state once it has rejected an event. It reads nothing more, since the rest of that
/// line would mean nothing.
pub const MONITOR_REJECTED: i32 = (1 << 30) - 1;

/// A `d_step` sends a [`Note::Loop`] after this many turns of its loops, and an atomic sequence
/// hands its state to the caller.
pub const LOOP_PERIOD: i32 = 256;

#[derive(Clone, Copy, Debug)]
pub enum Note {
    /// The plan has no room for such a process. The argument is its pid.
    Unplanned(ProctypeId),
    /// A stable process has other constants than the plan's. They are the arguments.
    Misguessed(Pid),
    /// It could matter after all when processes are removed.
    NotAnonymous,
    /// A `d_step` is still running. The arguments are its location, and whether this is its first note.
    Loop,
    /// A `printf` ran. The arguments are the monitor's state and the values; the answer is the
    /// monitor's next state.
    Event(TransitionId),
    /// A statement that is [followed](crate::Followed) ran. The arguments are the pid and the transition.
    Executed,

    // The rest come only from stepwise code.
    /// The record is this step. The arguments are the pid and, in a rendezvous, the sender's pid and
    /// transition.
    Moved(TransitionId),
    /// The argument is the new process's pid.
    Created,
    /// The arguments are the writer's pid, the element, its old value and its new one.
    Wrote(VariableId),
    /// The arguments are the pid, the channel, the position in it, and the fields.
    Message { sent: bool },
    /// The arguments are the values.
    Printed(TransitionId),
    /// The arguments are the pid, or the claim's for no process, and any bad index. The target holds a state if `begun`.
    Fault {
        problem: Problem,
        span: Span,

        transition: Option<TransitionId>,
        begun: bool,
    },
}
