//! What a process's steps from one location read and write, taken from the routines that run them.

use super::Code;
use crate::{Pid, Slot};
use pml_ir::{Access, Instruction, RoutineId, Space};
use pml_system::Footprint;
use rustc_hash::FxHashSet;

impl Code<'_> {
    /// `slots` are the encoding's. It covers each routine that is called, or that the step goes on in.
    pub fn footprint(&self, slots: &[Slot], pid: Pid, counter: u32) -> Footprint {
        let mut footprint = Footprint::default();
        let mut touch = |access: Access| {
            let first = slots.partition_point(|slot| slot.end() as usize <= access.bytes.start);
            let end = slots.partition_point(|slot| (slot.offset as usize) < access.bytes.end);
            let set = if access.writes {
                &mut footprint.writes
            } else {
                &mut footprint.reads
            };
            set.extend(first..end);
        };
        let (mut pending, mut seen) = (
            vec![(self.first_routine(pid) + counter)],
            FxHashSet::default(),
        );
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let lowered = self.lower(RoutineId(id));
            for &(pid, counter) in &lowered.continuations {
                pending.push(self.first_routine(pid) + counter);
            }
            for instruction in lowered.routine.instructions() {
                match instruction {
                    Instruction::Call { among, .. } => pending.extend(among.clone()),
                    // A successor starts as a copy of the whole state, which touches nothing.
                    Instruction::Copy { bytes, .. }
                        if *bytes as usize == 8 * self.shape.state_words => {}
                    _ => (instruction.accesses().filter_map(|it| self.in_state(it)))
                        .for_each(&mut touch),
                }
            }
        }
        footprint
    }

    /// The half of a rendezvous that is staged in the scratch space is part of the successor.
    fn in_state(&self, access: Access) -> Option<Access> {
        let staging = self.scratch.staging().offset as usize;
        let bytes = match access.space {
            Space::Source | Space::Target => access.bytes,
            Space::Scratch => access.bytes.start.checked_sub(staging)?..access.bytes.end - staging,
        };
        Some(Access { bytes, ..access })
    }
}
