//! States that do not depend on a layout.

use super::Run;
use pml_model::{LocationId, ProctypeId};
use pml_system::{Pid, Processes, bytes, bytes_mut};

/// A moment of a run. Equal snapshots are the same state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Snapshot {
    /// The globals, then each process's own values less their final zeros.
    bytes: Vec<u8>,
    /// Each process's location, and how many of the bytes are its own.
    processes: Vec<(LocationId, u32)>,
    holder: Option<Pid>,
    /// Boxed, since it is rare and snapshots are many.
    diverging: Option<Box<Processes>>,
    over: bool,
}

impl Run<'_> {
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_of(&self.state)
    }

    /// Equal for the states that no property can tell apart: a diverging process is at no location.
    pub fn observed_snapshot(&self) -> Snapshot {
        let (model, mut snapshot) = (self.subject.model, self.snapshot());
        for ((location, _), pid) in snapshot.processes.iter_mut().zip((0..).map(Pid)) {
            if self.is_diverging(pid) {
                *location = model[model[*location].owner].entry;
            }
        }
        snapshot
    }

    pub(super) fn snapshot_of(&self, words: &[u64]) -> Snapshot {
        let (state, layout) = (bytes(words), self.layout());
        let mut bytes = state[..layout.shared_bytes as usize].to_vec();
        let processes = layout.processes.iter().map_while(|process| {
            let location = process.location_at(&self.facts, process.counter.read(words) as u32)?;
            let own = &state[process.counter.end() as usize..process.locals.end as usize];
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
            diverging: self.has_diverged().then(|| self.diverging.into()),
            over: self.over,
        }
    }

    fn instance_of(&self, pid: Pid, proctype: ProctypeId) -> Option<usize> {
        let instances = &self.layout().processes.get(pid.index())?.instances;
        instances
            .binary_search_by_key(&proctype, |it| it.proctype)
            .ok()
    }

    /// Goes to a snapshot of any run of the same model and check.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let model = self.subject.model;
        let processes = snapshot.processes.iter().zip((0..).map(Pid));
        let unplanned: Vec<_> = processes
            .map(|(&(at, _), pid)| (pid, model[at].owner))
            .filter(|&(pid, proctype)| self.instance_of(pid, proctype).is_none())
            .collect();
        if !unplanned.is_empty() {
            unplanned
                .into_iter()
                .for_each(|(pid, proctype)| self.admit(pid, proctype));
            self.lay_out();
        }
        let layout = self.layout();
        let mut words = vec![0; layout.state_words];

        let (shared, mut rest) = snapshot.bytes.split_at(layout.shared_bytes as usize);
        bytes_mut(&mut words)[..shared.len()].copy_from_slice(shared);
        for (process, &(location, length)) in layout.processes.iter().zip(&snapshot.processes) {
            let instance = self
                .instance_of(process.pid, model[location].owner)
                .expect("it was admitted");
            let own;
            (own, rest) = rest.split_at(length as usize);
            let counter = process.instances[instance].counters.start + self.facts.rank(location);
            process.counter.write(&mut words, counter as i32);
            bytes_mut(&mut words)[process.counter.end() as usize..][..own.len()]
                .copy_from_slice(own);
        }
        layout.number_channels(&mut words);
        self.diverging = snapshot.diverging.as_deref().copied().unwrap_or_default();
        (self.state, self.holder, self.over, self.offered) =
            (words, snapshot.holder, snapshot.over, None);
    }
}
