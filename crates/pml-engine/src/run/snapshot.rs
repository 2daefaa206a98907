//! States that do not depend on a layout.

use super::Run;
use crate::{
    Pid,
    words::{bytes, bytes_mut},
};
use pml_model::LocationId;

/// A moment of a run. Equal snapshots are the same state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snapshot {
    /// The globals, then each process's own values less their final zeros.
    bytes: Vec<u8>,
    /// Each process's location, and how many of the bytes are its own.
    processes: Vec<(LocationId, u32)>,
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
        let processes = layout.slots.iter().map_while(|slot| {
            let location = slot.location_at(&self.survey, slot.counter.read(state) as u32)?;
            let own = &state[slot.counter.end() as usize..slot.locals.end as usize];
            let length = own
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1);
            bytes.extend(&own[..length]);
            Some((location, length as u32))
        });
        Snapshot {
            processes: processes.collect(),
            bytes,
            holder: self.holder,
            over: self.over,
        }
    }

    /// Goes to a snapshot of any run of the same model and check.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let model = self.subject.model;
        let proctypes = snapshot
            .processes
            .iter()
            .map(|&(location, _)| model[location].owner);
        let instances = self.plan.cover(&self.survey, proctypes);
        if self.plan.outgrows(self.layout()) {
            self.lay_out();
        }

        let layout = self.layout();
        let mut words = vec![0; layout.state_words];
        let state = bytes_mut(&mut words);
        let (shared, mut rest) = snapshot.bytes.split_at(layout.shared_bytes as usize);
        state[..shared.len()].copy_from_slice(shared);
        for ((slot, instance), &(location, length)) in
            layout.slots.iter().zip(instances).zip(&snapshot.processes)
        {
            let own;
            (own, rest) = rest.split_at(length as usize);
            let counter = slot.instances[instance].counters.start + self.survey.rank(location);
            slot.counter.write(state, counter as i32);
            state[slot.counter.end() as usize..][..own.len()].copy_from_slice(own);
        }
        (self.state, self.holder, self.over, self.offered) =
            (words, snapshot.holder, snapshot.over, None);
    }
}
