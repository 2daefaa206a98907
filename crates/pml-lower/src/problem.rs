//! What can go wrong in a step.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("assertion failed")]
    Assertion,
    #[error("the trace assertion does not allow this event")]
    Trace,
    #[error("the notrace assertion is matched to its end")]
    Notrace,
    #[error("two options of the trace assertion match this event")]
    TraceChoice,
    #[error("the monitor rejects this event")]
    Monitor,
    #[error("division by zero")]
    DivisionByZero,
    #[error("index {index} is outside the array, whose length is {length}")]
    Index { index: i32, length: u32 },
    #[error("this channel variable names no channel")]
    UnsetChannel,
    #[error("the number of fields is {given}, but the channel's messages have {expected}")]
    FieldCount { given: u32, expected: u32 },
    #[error("a rendezvous channel holds no message to poll or copy")]
    RendezvousPoll,
    #[error("a rendezvous cannot happen here, inside a d_step")]
    RendezvousInDStep,
    #[error("a d_step blocks after its first statement")]
    DStepBlocked,
    #[error("the d_step never terminates")]
    DStepEndless,
    #[error("this option and an earlier one can both run, in a D_proctype")]
    Nondeterminism,
    #[error("the limit of 255 processes is reached")]
    TooManyProcesses,
    #[error("the limit of 255 channels is reached")]
    TooManyChannels,
}

impl Problem {
    /// A run-time error, which ends its run.
    pub fn is_fatal(self) -> bool {
        !matches!(
            self,
            Problem::Assertion
                | Problem::Trace
                | Problem::Notrace
                | Problem::TraceChoice
                | Problem::Monitor
        )
    }
}
