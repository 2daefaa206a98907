//! States that outlive a change of layout.

use super::Run;
use crate::{
    Pid,
    words::{bytes, bytes_mut},
};

/// A moment of a run. Equal snapshots are the same state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snapshot {
    /// The globals; then for each process its counter, the length of the rest, and the rest less its
    /// final zeros. A growing plan changes none of these.
    bytes: Vec<u8>,
    holder: Option<Pid>,
    over: bool,
}

impl Run<'_> {
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_of(&self.state)
    }

    pub(super) fn snapshot_of(&self, state: &[u64]) -> Snapshot {
        let (state, layout) = (bytes(state), self.layout());
        let mut bytes = state[..layout.shared_bytes as usize].to_vec();
        for slot in layout
            .slots
            .iter()
            .take_while(|slot| slot.counter.read(state) != 0)
        {
            let rest = &state[slot.counter.end() as usize..slot.locals.end as usize];
            let rest = &rest[..rest
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1)];
            bytes.extend(slot.counter.read(state).to_le_bytes());
            bytes.extend((rest.len() as u32).to_le_bytes());
            bytes.extend(rest);
        }
        Snapshot {
            bytes,
            holder: self.holder,
            over: self.over,
        }
    }

    /// Goes back, or forward, to a snapshot of this same run.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let layout = self.layout();
        let mut words = vec![0; layout.state_words];
        let state = bytes_mut(&mut words);
        let (shared, mut processes) = snapshot.bytes.split_at(layout.shared_bytes as usize);
        state[..shared.len()].copy_from_slice(shared);
        for slot in &layout.slots {
            let Some((&counter, rest)) = processes.split_first_chunk() else {
                break;
            };
            let Some((&length, rest)) = rest.split_first_chunk() else {
                break;
            };
            let own;
            (own, processes) = rest.split_at(u32::from_le_bytes(length) as usize);
            slot.counter.write(state, i32::from_le_bytes(counter));
            state[slot.counter.end() as usize..][..own.len()].copy_from_slice(own);
        }
        (self.state, self.holder, self.over, self.offered) =
            (words, snapshot.holder, snapshot.over, None);
    }
}
