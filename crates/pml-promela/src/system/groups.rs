//! The model in groups: one for each process and location, and another if `timeout` is read.

use super::{Promela, stepper::Stepper};
use pml_lower::{CLAIM, Encoding, protocol::TIMEOUT};
use pml_system::{
    Expander, Expansion, Flags, Footprint, Group, GroupExpander, GroupedSystem, Halt, Slot,
};

pub struct Grouping {
    slots: Vec<Slot>,
    groups: Vec<Group>,
}

fn number_of(slots: &[Slot], slot: Slot) -> usize {
    slots.partition_point(|it| it.offset < slot.offset)
}

impl Grouping {
    fn new(encoding: &Encoding) -> Self {
        let (slots, mut groups) = (encoding.slots(), Vec::new());
        for on_timeout in [false, true]
            .into_iter()
            .take(1 + usize::from(encoding.facts.reads_timeout()))
        {
            for process in &encoding.layout.processes {
                let counter = number_of(&slots, process.counter);
                groups.extend(process.points(&encoding.facts).map(|(location, ..)| Group {
                    pid: process.pid,
                    counter,
                    location: location as i32,
                    on_timeout,
                }));
            }
        }
        // The step that a diverged state repeats belongs to no process.
        if let Some(divergence) = encoding.layout.divergence {
            let all_marks = [Flags::empty(), Flags::ACCEPT, Flags::PROGRESS, Flags::MARKS];
            groups.extend(all_marks.map(|marks| Group {
                pid: CLAIM,
                counter: number_of(&slots, divergence),
                location: (marks | Flags::ENDLESS).bits().into(),
                on_timeout: false,
            }));
        }
        Self { slots, groups }
    }
}

impl Promela<'_> {
    fn grouping(&self) -> &Grouping {
        self.grouping.get_or_init(|| Grouping::new(&self.encoding))
    }
}

impl GroupedSystem for Promela<'_> {
    fn slots(&self) -> &[Slot] {
        &self.grouping().slots
    }

    fn groups(&self) -> &[Group] {
        &self.grouping().groups
    }

    fn footprint(&self, group: Group) -> Footprint {
        let mut footprint = match group.pid {
            CLAIM => Footprint::default(),
            pid => (self.program.library()).footprint(self.slots(), pid, group.location as u32),
        };
        footprint.reads.insert(group.counter);
        if let Some(divergence) = self.encoding.layout.divergence {
            footprint.reads.insert(number_of(self.slots(), divergence));
            footprint.writes.insert(number_of(self.slots(), divergence));
        }
        footprint
    }

    fn group_expander(&self) -> impl GroupExpander {
        Stepper::new(self)
    }
}

impl GroupExpander for Stepper<'_, '_> {
    fn fire(&mut self, group: Group, state: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        out.clear();
        if group.pid == CLAIM {
            return self.expand(state, out);
        } else if self.model.encoding.layout.divergence(state).is_none() {
            let begin = |stepper: &mut Self, out: &mut Expansion| {
                stepper.processor.scratch_mut()[TIMEOUT] = group.on_timeout.into();
                let flags = stepper.call_process(group.pid, state, out);
                stepper.processor.scratch_mut()[TIMEOUT] = 0;
                flags
            };
            let flags = begin(self, out)?;
            self.finish_steps(flags, 0, state, out, begin)?;
            out.drop_fatal();
        }
        Ok(())
    }
}
