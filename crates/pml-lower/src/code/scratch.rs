//! Where things lie in a thread's scratch space.

use crate::{Encoding, Pid, protocol};
use pml_ir::{Address, Space};
use pml_model::TransitionId;

const fn at(offset: u32) -> Address {
    Address::new(Space::Scratch, offset)
}

pub(super) const UNSTABLE: Address = at(protocol::UNSTABLE as u32);
pub(super) const TIMEOUT: Address = at(protocol::TIMEOUT as u32);
pub(super) const PID: Address = at(protocol::PID as u32);
/// Of the rendezvous on offer.
pub(super) const SENDER_FLAGS: Address = at(4);
pub(super) const SENDER_TRANSITION: Address = at(8);
/// The id that [`Code::FIND_CHANNEL`](super::Code::FIND_CHANNEL) is given, and then the kind it finds.
pub(super) const CHANNEL: Address = at(12);
const ASKING: u32 = 16;
const MESSAGES: u32 = ASKING + 256;

/// Whether `enabled(pid)` is being evaluated.
pub(super) fn asking(pid: Pid) -> Address {
    at(ASKING + u32::from(pid.0))
}

pub(super) struct Scratch {
    message_bytes: u32,
    valuation: u32,
    staging: u32,
    coverage: u32,
    end: u32,
}

impl Scratch {
    pub fn new(encoding: &Encoding) -> Self {
        let fields = encoding
            .layout
            .channels
            .iter()
            .map(|channel| channel.ty.fields.len())
            .max()
            .unwrap_or(0);
        let message_bytes = 4 * (fields as u32 + 1);
        let valuation = MESSAGES + 2 * message_bytes;
        let staging = (valuation + 8 * encoding.setup.propositions.len().div_ceil(32) as u32)
            .next_multiple_of(16);
        let coverage = staging + 8 * encoding.layout.state_words as u32;
        let covered = if encoding.setup.coverage {
            encoding.facts.model.transitions.len() as u32
        } else {
            0
        };
        Self {
            message_bytes,
            valuation,
            staging,
            coverage,
            end: coverage + 2 * covered,
        }
    }

    pub fn bytes(&self) -> usize {
        self.end as usize
    }

    /// The rendezvous on offer, as 32-bit numbers: the channel, then the fields.
    pub fn message(&self, probing: bool) -> Address {
        at(MESSAGES + u32::from(probing) * self.message_bytes)
    }

    /// 32 truth values, then 32 marks of run-time errors.
    pub fn valuation(&self, word: u32) -> Address {
        at(self.valuation + 8 * word)
    }

    /// The state after the sender's half of a rendezvous.
    pub fn staging(&self) -> Address {
        at(self.staging)
    }

    pub fn executed(&self, transition: TransitionId) -> Address {
        at(self.coverage + 2 * transition.0)
    }

    pub fn truncated(&self, transition: TransitionId) -> Address {
        self.executed(transition).plus(1)
    }
}
