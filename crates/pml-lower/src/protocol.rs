//! How lowered code talks to whoever runs it: flag words, notes, and the start of the scratch space.

use crate::{Pid, Problem};
use pml_model::{ProctypeId, TransitionId, VariableId};
use pml_source::Span;

/// The bits of a record's flag word. The lowest two are left to the search.
pub mod flag {
    /// The step is not over: its last mover goes on at once, if it can.
    pub const CONTINUES: u32 = 1 << 2;
    /// The step arrived at an `accept` label, or at a `progress` label.
    pub const ACCEPT: u32 = 1 << 3;
    pub const PROGRESS: u32 = 1 << 4;
    pub const ASSERTION: u32 = 1 << 5;
    pub const TRACE: u32 = 1 << 6;
    pub const MONITOR: u32 = 1 << 7;
    /// A run-time error. The record's state means nothing.
    pub const FATAL: u32 = 1 << 8;
    /// The plan does not cover this step, or the host asked to stop. The state means nothing.
    pub const HALT: u32 = 1 << 9;
    /// Never set by lowered code: the step is an atomic sequence that goes round for ever.
    pub const ENDLESS: u32 = 1 << 10;

    /// The step may have given some process a private step.
    pub const WAKES: u32 = 1 << 11;

    /// Where the pid that began the step is, and the pid that moved last.
    pub const FIRST_SHIFT: u32 = 16;
    pub const LAST_SHIFT: u32 = 24;

    #[inline]
    pub fn first_mover(flags: u64) -> u8 {
        (flags >> FIRST_SHIFT) as u8
    }

    /// The receiver, after a rendezvous.
    #[inline]
    pub fn last_mover(flags: u64) -> u8 {
        (flags >> LAST_SHIFT) as u8
    }
}

/// The scratch byte that is set when a channel is found full or empty, so that another process
/// could change what the step did.
pub const UNSTABLE: usize = 0;

/// The host's answer that ends the step with [`flag::HALT`].
pub const ANSWER_HALT: i32 = -1;
/// The answer to an [`Note::Event`] that the monitor rejects, or to the [`Note::Loop`] of an endless
/// `d_step`.
pub const ANSWER_FAIL: i32 = -2;

/// A `d_step` sends a [`Note::Loop`] after this many turns of its loops, and an atomic sequence
/// hands its state to the caller.
pub const LOOP_PERIOD: i32 = 256;

#[derive(Clone, Copy, Debug)]
pub enum Note {
    /// The plan has no such instance, whose first channel would have this number.
    Unplanned {
        pid: Pid,
        proctype: ProctypeId,
        first_channel: u32,
    },
    /// A process was created. The arguments are its constants, which in specialised code differ from
    /// the plan's.
    Created { pid: Pid, instance: u32 },
    /// A `d_step` is still running. The arguments are its location, and whether this is its first note.
    Loop,
    /// A `printf` ran. The arguments are the monitor's state and the values; the answer is the
    /// monitor's next state.
    Event(TransitionId),

    // The rest come only from stepwise code.
    /// The record is this process's step. In a rendezvous the arguments are the sender's pid and
    /// transition.
    Moved { pid: Pid, transition: TransitionId },
    /// The arguments are the element, its old value and its new one.
    Wrote { pid: Pid, variable: VariableId },
    /// The arguments are the pid, the channel, the position in it, and the fields.
    Message { sent: bool },
    /// The arguments are the values.
    Printed(TransitionId),
    /// The argument, if any, is the bad index. The target holds a state if `begun`.
    Fault {
        problem: Problem,
        span: Span,
        pid: Option<Pid>,
        transition: Option<TransitionId>,
        begun: bool,
    },
}
